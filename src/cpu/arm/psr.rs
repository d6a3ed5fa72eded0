//! The status register: `NZCV .... .... .... .... .... IFTM MMMM`.

use super::format::Opcode;

pub const CARRY: u32 = 1 << 29;
pub const OVERFLOW: u32 = 1 << 28;
pub const FLAGS: u32 = 0xF000_0000;
pub const CONTROL: u32 = 0xFF;
pub const IRQ_MASKED: u32 = 1 << 7;
pub const THUMB: u32 = 1 << 5;
pub const MODE: u32 = 0x1F;

pub const MODE_USER: u32 = 0x10;
pub const MODE_FIQ: u32 = 0x11;
/// The mode bits of an interrupt handler.
pub const MODE_IRQ: u32 = 0x12;
/// The mode bits of a SWI handler.
pub const MODE_SUPERVISOR: u32 = 0x13;
pub const MODE_ABORT: u32 = 0x17;
pub const MODE_UNDEFINED: u32 = 0x1B;
/// The mode bits of privileged code that uses the user's registers.
pub const MODE_SYSTEM: u32 = 0x1F;

/// Whether the mode bits name one of the seven modes.
pub fn has_valid_mode(psr: u32) -> bool {
    matches!(psr & MODE, 0x10..=0x13 | 0x17 | 0x1B | 0x1F)
}

/// Whether the mode has an SPSR.
pub fn has_spsr(cpsr: u32) -> bool {
    !matches!(cpsr & MODE, MODE_USER | MODE_SYSTEM)
}

/// The bits that an MSR asks to write, less those that the mode may not.
pub fn writable_bits(op: Opcode, cpsr: u32) -> u32 {
    let privileged = cpsr & MODE != MODE_USER;
    (if op.bit(19) { FLAGS } else { 0 }) | if op.bit(16) && privileged { CONTROL } else { 0 }
}

/// Whether the flags satisfy a four-bit condition.
pub fn passes(condition: u32, cpsr: u32) -> bool {
    // Each constant is a truth table, with one bit for each of the 16 values of NZCV.
    const N: u16 = 0xFF00;
    const Z: u16 = 0xF0F0;
    const C: u16 = 0xCCCC;
    const V: u16 = 0xAAAA;
    // EQ, CS, MI, VS, HI, GE, GT, AL. Each odd condition is the opposite of the one before it.
    const EVEN: [u16; 8] = [Z, C, N, V, C & !Z, !(N ^ V), !Z & !(N ^ V), u16::MAX];
    (u32::from(EVEN[(condition >> 1 & 7) as usize] >> (cpsr >> 28)) ^ condition) & 1 != 0
}
