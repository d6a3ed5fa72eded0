//! The barrel shifter, the ALU and the multiplier.
//!
//! Operations and shifts are selected by plain numbers, as in the opcode. The fast tier passes
//! these as constants, so the compiler keeps only the one operation that a handler needs.

#![expect(clippy::inline_always, reason = "selectors only fold away once these are inlined")]

use super::registers::Flags;
use crate::cpu::arm::format::Opcode;

pub const LSL: u8 = 0;
pub const LSR: u8 = 1;
pub const ASR: u8 = 2;
pub const ROR: u8 = 3;

pub const AND: u8 = 0;
pub const EOR: u8 = 1;
pub const SUB: u8 = 2;
pub const RSB: u8 = 3;
pub const ADD: u8 = 4;
pub const ADC: u8 = 5;
pub const SBC: u8 = 6;
pub const RSC: u8 = 7;
pub const TST: u8 = 8;
pub const TEQ: u8 = 9;
pub const CMP: u8 = 10;
pub const CMN: u8 = 11;
pub const ORR: u8 = 12;
pub const MOV: u8 = 13;
pub const BIC: u8 = 14;
pub const MVN: u8 = 15;

/// The operation of a data-processing instruction.
pub fn operation(op: Opcode) -> u8 {
    (op.0 >> 21 & 15) as u8
}

/// Whether an operation writes Rd.
pub const fn has_result(operation: u8) -> bool {
    !matches!(operation, TST..=CMN)
}

/// Whether an operation takes its carry from the shifter.
pub const fn is_logical(operation: u8) -> bool {
    matches!(operation, AND | EOR | TST | TEQ | ORR..=MVN)
}

/// Whether an operation reads Rn.
pub const fn has_first_operand(operation: u8) -> bool {
    !matches!(operation, MOV | MVN)
}

/// The kind of shift and its immediate amount: `aaaa akk0 mmmm`.
pub fn shift_fields(op: Opcode) -> (u8, u32) {
    ((op.0 >> 5 & 3) as u8, op.0 >> 7 & 31)
}

/// An immediate operand, and its carry out if it is rotated: `rrrr iiii iiii`.
pub fn immediate(op: Opcode) -> (u32, Option<bool>) {
    let rotation = (op.0 >> 8 & 15) * 2;
    let value = (op.0 & 0xFF).rotate_right(rotation);
    (value, (rotation != 0).then_some((value as i32) < 0))
}

/// A shift by 1 to 31, with its carry out.
#[inline(always)]
pub fn shift_within_word(kind: u8, value: u32, amount: u32) -> (u32, bool) {
    let carry_bit = if kind == LSL { amount.wrapping_neg() } else { amount.wrapping_sub(1) };
    let shifted = match kind {
        LSL => value.wrapping_shl(amount),
        LSR => value.wrapping_shr(amount),
        ASR => (value as i32).wrapping_shr(amount) as u32,
        _ => value.rotate_right(amount),
    };
    (shifted, value.wrapping_shr(carry_bit) & 1 != 0)
}

/// A shift by the low byte of a register.
#[inline]
pub fn shift_by_register(kind: u8, value: u32, amount: u32, carry: bool) -> (u32, bool) {
    let top = (value as i32) < 0;
    match (kind, amount & 0xFF) {
        (_, 0) => (value, carry),
        (ROR, amount) | (_, amount @ ..32) => shift_within_word(kind, value, amount),
        (ASR, _) => ((value as i32 >> 31) as u32, top),
        (LSL, 32) => (0, value & 1 != 0),
        (LSR, 32) => (0, top),
        _ => (0, false),
    }
}

/// A shift by a five-bit field, in which 0 stands for no shift, LSR #32, ASR #32 or RRX.
#[inline]
pub fn shift_by_immediate(kind: u8, value: u32, amount: u32, carry: bool) -> (u32, bool) {
    match (kind, amount) {
        (LSL, 0) => (value, carry),
        (ROR, 0) => (u32::from(carry) << 31 | value >> 1, value & 1 != 0),
        (_, 0) => shift_by_register(kind, value, 32, carry),
        _ => shift_within_word(kind, value, amount),
    }
}

/// Works out `a operation b`, where `b` comes with the shifter's carry out.
#[inline(always)]
pub fn operate(operation: u8, flags: &mut Flags, sets: bool, a: u32, b: (u32, bool)) -> u32 {
    let (b, shifter_carry) = b;
    let logical = |result| (result, shifter_carry, flags.overflow);
    let (result, carry, overflow) = match operation {
        AND | TST => logical(a & b),
        EOR | TEQ => logical(a ^ b),
        SUB | CMP => subtract(a, b),
        RSB => subtract(b, a),
        ADD | CMN => (a.wrapping_add(b), a.overflowing_add(b).1, overflows(a, b)),
        ADC => add_with_carry(a, b, flags.carry),
        SBC => add_with_carry(a, !b, flags.carry),
        RSC => add_with_carry(b, !a, flags.carry),
        ORR => logical(a | b),
        MOV => logical(b),
        BIC => logical(a & !b),
        _ => logical(!b),
    };
    if sets {
        flags.set_from_result(result);
        (flags.carry, flags.overflow) = (carry, overflow);
    }
    result
}

#[inline(always)]
fn overflows(a: u32, b: u32) -> bool {
    (a as i32).overflowing_add(b as i32).1
}

#[inline(always)]
fn subtract(a: u32, b: u32) -> (u32, bool, bool) {
    (a.wrapping_sub(b), a >= b, (a as i32).overflowing_sub(b as i32).1)
}

#[inline(always)]
fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool, bool) {
    let sum = u64::from(a) + u64::from(b) + u64::from(carry);
    let result = sum as u32;
    (result, sum >> 32 != 0, (((a ^ result) & (b ^ result)) as i32) < 0)
}

/// `a * b + addend` in 64 bits.
#[inline(always)]
pub fn multiply_long(a: u32, b: u32, signed: bool, addend: u64) -> u64 {
    let widen = |value: u32| if signed { value as i32 as u64 } else { u64::from(value) };
    widen(a).wrapping_mul(widen(b)).wrapping_add(addend)
}
