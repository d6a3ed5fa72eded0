//! Handlers for data processing and multiplication. None of them writes r15.

use super::slice::{CodeKind, Op, Rest, ResumePoint, TimeSlice, handler, is_late};
use crate::cpu::arm::interpreter::alu;
use crate::cpu::arm::interpreter::registers::Registers;
use crate::cpu::arm::{Direct, timing};

/// The form of a second operand. The values 0 to 3 are the `alu`'s four kinds of shift, by 1 to 31.
pub type Form = u8;
pub const REGISTER: Form = 4;
/// An immediate that leaves the carry alone.
pub const IMMEDIATE: Form = 5;
/// An immediate whose top bit is the carry out.
pub const ROTATED_IMMEDIATE: Form = 6;
/// LSR #32, ASR #32 or RRX.
pub const WHOLE_SHIFT: Form = 7;
pub const SHIFT_BY_REGISTER: Form = 8;

handler! {
    #[inline(always)]
    pub fn process<OPERATION: u8, FORM: Form, SETS_FLAGS: bool>(r, slice, spare, op, rest) {
        if FORM == SHIFT_BY_REGISTER && is_late(spare, timing::REGISTER_SHIFT_CYCLES) {
            return slice.decline(op, spare);
        }
        let (value, carry) = (r[op.rm], r.flags.carry);
        let operand = match FORM {
            REGISTER => (value, carry),
            IMMEDIATE => (op.immediate, carry),
            ROTATED_IMMEDIATE => (op.immediate, (op.immediate as i32) < 0),
            WHOLE_SHIFT => alu::shift_by_immediate(op.shift_kind, value, 0, carry),
            SHIFT_BY_REGISTER => alu::shift_by_register(op.shift_kind, value, r[op.rs], carry),
            kind => alu::shift_within_word(kind, value, op.shift_amount.into()),
        };
        let first = r[op.rn];
        let result = alu::operate(OPERATION, &mut r.flags, SETS_FLAGS, first, operand);
        if alu::has_result(OPERATION) {
            r[op.rd] = result;
        }
        let mut spare = slice.fetch::<K>(op, spare);
        if FORM == SHIFT_BY_REGISTER {
            spare = slice.spend::<K>(timing::REGISTER_SHIFT_CYCLES, spare);
        }
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    /// `rd = rm * rs + rn`
    #[inline(always)]
    pub fn multiply<ACCUMULATES: bool, SETS_FLAGS: bool>(r, slice, spare, op, rest) {
        let cycles = timing::multiply_cycles(r[op.rs], ACCUMULATES);
        if is_late(spare, cycles) {
            return slice.decline(op, spare);
        }
        let addend = if ACCUMULATES { r[op.rn] } else { 0 };
        let result = r[op.rm].wrapping_mul(r[op.rs]).wrapping_add(addend);
        r[op.rd] = result;
        if SETS_FLAGS {
            r.flags.set_from_result(result);
        }
        let spare = slice.fetch::<K>(op, spare);
        let spare = slice.spend::<K>(cycles, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    /// `rd:rn = rm * rs + rd:rn`, without flags.
    pub fn multiply_long<SIGNED: bool, ACCUMULATES: bool>(r, slice, spare, op, rest) {
        let cycles = timing::long_multiply_cycles(r[op.rs], SIGNED, ACCUMULATES);
        if is_late(spare, cycles) {
            return slice.decline(op, spare);
        }
        let addend = if ACCUMULATES { u64::from(r[op.rd]) << 32 | u64::from(r[op.rn]) } else { 0 };
        let result = alu::multiply_long(r[op.rm], r[op.rs], SIGNED, addend);
        r[op.rd] = (result >> 32) as u32;
        r[op.rn] = result as u32;
        let spare = slice.fetch::<K>(op, spare);
        let spare = slice.spend::<K>(cycles, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}
