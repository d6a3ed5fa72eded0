//! Thumb instructions as the ARM instructions that they abbreviate.
//!
//! The ARM7TDMI expands them in the same way. An expanded instruction still differs from ARM code
//! in two ways, which the caller must handle: r15 reads two halfwords ahead, and a branch counts
//! halfwords.

use super::alu::{self, ADD, ASR, CMP, LSL, LSR, MOV, ROR, RSB, SUB};
use crate::cpu::arm::format::Opcode;

const ALWAYS: u32 = 0xE000_0000;
const SETS_FLAGS: u32 = 1 << 20;
const IMMEDIATE: u32 = 1 << 25;
/// An immediate that is rotated right by 30, and so counts words.
const IMMEDIATE_WORDS: u32 = IMMEDIATE | 0xF00;
const SP: u32 = 13;
const PC: u32 = 15;

/// An instruction of either set.
#[derive(Clone, Copy)]
pub enum Expanded {
    Arm(Opcode),
    /// The first half of BL: LR = PC + this many bytes.
    LinkHigh(u32),
    /// The second half of BL, which can also run alone: calls LR + this many bytes.
    LinkLow(u32),
}

pub fn expand(op: Opcode) -> Expanded {
    let field = |at: u32, bits: u32| op.0 >> at & ((1 << bits) - 1);
    let signed = |bits: u32| ((op.0 << (32 - bits)) as i32 >> (32 - bits)) as u32;
    let [rd, rn, rm, r8] = [0, 3, 6, 8].map(|at| field(at, 3));
    let (imm5, imm8, load) = (field(6, 5), field(0, 8), field(11, 1) << 20);
    let transfer = |bits: u32, rd: u32, rn: u32| bits | rn << 16 | rd << 12;
    let word = match op.0 >> 8 {
        0x00..=0x17 => process(MOV, rd, 0, SETS_FLAGS | imm5 << 7 | field(11, 2) << 5 | rn),
        0x18..=0x1F => {
            let operation = if op.bit(9) { SUB } else { ADD };
            process(operation, rd, rn, SETS_FLAGS | (field(10, 1) * IMMEDIATE) | rm)
        }
        0x20..=0x3F => {
            let operation = [MOV, CMP, ADD, SUB][field(11, 2) as usize];
            process(operation, r8, r8, SETS_FLAGS | IMMEDIATE | imm8)
        }
        0x40..=0x43 => low_register_operation(field(6, 4) as u8, rd, rn) | SETS_FLAGS,
        0x44..=0x47 => {
            let (rd, rm) = (field(7, 1) << 3 | rd, field(3, 4));
            match field(8, 2) {
                0 => process(ADD, rd, rd, rm),
                1 => process(CMP, 0, rd, SETS_FLAGS | rm),
                2 => process(MOV, rd, 0, rm),
                _ => 0x012F_FF10 | rm,
            }
        }
        0x48..=0x4F => transfer(0x0590_0000 | imm8 << 2, r8, PC),
        0x50..=0x5F => {
            // STR, STRH, STRB, LDRSB, LDR, LDRH, LDRB, LDRSH.
            const BY_REGISTER: [u32; 8] = [
                0x0780_0000,
                0x0180_00B0,
                0x07C0_0000,
                0x0190_00D0,
                0x0790_0000,
                0x0190_00B0,
                0x07D0_0000,
                0x0190_00F0,
            ];
            transfer(BY_REGISTER[field(9, 3) as usize] | rm, rd, rn)
        }
        0x60..=0x6F => transfer(0x0580_0000 | load | imm5 << 2, rd, rn),
        0x70..=0x7F => transfer(0x05C0_0000 | load | imm5, rd, rn),
        0x80..=0x8F => transfer(0x01C0_00B0 | load | (imm5 >> 3) << 8 | (imm5 & 7) << 1, rd, rn),
        0x90..=0x9F => transfer(0x0580_0000 | load | imm8 << 2, r8, SP),
        0xA0..=0xAF => process(ADD, r8, if op.bit(11) { SP } else { PC }, IMMEDIATE_WORDS | imm8),
        0xB0 => process(if op.bit(7) { SUB } else { ADD }, SP, SP, IMMEDIATE_WORDS | field(0, 7)),
        0xB4 | 0xB5 => 0x092D_0000 | field(8, 1) << 14 | imm8,
        0xBC | 0xBD => 0x08BD_0000 | field(8, 1) << 15 | imm8,
        0xC0..=0xCF => 0x08A0_0000 | load | r8 << 16 | imm8,
        0xD0..=0xDD => {
            return Expanded::Arm(Opcode(field(8, 4) << 28 | 0x0A00_0000 | signed(8) & 0xFF_FFFF));
        }
        0xDF => 0x0F00_0000,
        0xE0..=0xE7 => 0x0A00_0000 | signed(11) & 0xFF_FFFF,
        0xF0..=0xF7 => return Expanded::LinkHigh(signed(11) << 12),
        0xF8.. => return Expanded::LinkLow(field(0, 11) << 1),
        // ARM's undefined instruction.
        _ => 0x0600_0010,
    };
    Expanded::Arm(Opcode(ALWAYS | word))
}

/// `0100 00oo ooss sddd`. Ten of the sixteen have the number of their ARM operation.
fn low_register_operation(number: u8, rd: u32, rs: u32) -> u32 {
    let shift = |kind: u8| process(MOV, rd, 0, rs << 8 | u32::from(kind) << 5 | 0x10 | rd);
    match number {
        2 => shift(LSL),
        3 => shift(LSR),
        4 => shift(ASR),
        7 => shift(ROR),
        9 => process(RSB, rd, rs, IMMEDIATE),
        // Rd is the multiplier, which decides the time.
        13 => rd << 16 | rd << 8 | 0x90 | rs,
        _ => process(number, if alu::has_result(number) { rd } else { 0 }, rd, rs),
    }
}

fn process(operation: u8, rd: u32, rn: u32, rest: u32) -> u32 {
    u32::from(operation) << 21 | rn << 16 | rd << 12 | rest
}
