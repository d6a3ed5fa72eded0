//! Handlers for conditions, branches and whatever else involves the PC.

#![expect(clippy::inline_always, reason = "each handler must end in a jump of its own")]

use super::slice::{CodeKind, Op, Rest, ResumePoint, SliceEnd, TimeSlice, handler};
use crate::cpu::arm::Direct;
use crate::cpu::arm::interpreter::registers::{Reg, Registers};

pub const ALWAYS: u8 = 14;

pub fn decline<'a, B>(
    _: &mut Registers,
    slice: &mut TimeSlice<'a, B>,
    spare: i64,
    op: &'a Op<B>,
    _: Rest<'a, B>,
) -> ResumePoint {
    slice.decline(op, spare)
}

handler! {
    pub fn conditional<CONDITION: u8>(r, slice, spare, op, rest) {
        if r.flags.satisfy(CONDITION) {
            return (op.body)(r, slice, spare, op, rest);
        }
        let spare = slice.fetch::<K>(op, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    /// Puts the PC in r15, for a body that reads it.
    pub fn with_pc<WORD_ALIGNED: bool>(r, slice, spare, op, rest) {
        let pc = slice.address(op) + 2 * K::WIDTH.bytes();
        r[Reg::Pc] = if WORD_ALIGNED { pc & !3 } else { pc };
        (op.body)(r, slice, spare, op, rest)
    }
}

handler! {
    /// The immediate is the target's offset from the page, which it may lie outside.
    #[inline(always)]
    pub fn branch<CONDITION: u8>(r, slice, spare, op, rest) {
        let spare = slice.fetch::<K>(op, spare);
        if r.flags.satisfy(CONDITION) {
            return go_to::<B, K>(r, slice, spare, op, op.immediate);
        }
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    /// ARM's BL.
    pub fn call<>(r, slice, spare, op, rest) {
        r[Reg::Lr] = slice.address(op) + 4;
        branch::<B, K, ALWAYS>(r, slice, spare, op, rest)
    }
}

handler! {
    /// The first half of Thumb's BL. The immediate is an offset from the page.
    pub fn link_high<>(r, slice, spare, op, rest) {
        r[Reg::Lr] = slice.page.wrapping_add(op.immediate);
        let spare = slice.fetch::<K>(op, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    /// The second half of Thumb's BL.
    pub fn link_low<>(r, slice, spare, op, _) {
        let high = std::mem::replace(&mut r[Reg::Lr], (slice.address(op) + 2) | 1);
        let spare = slice.fetch::<K>(op, spare);
        jump::<B, K>(r, slice, spare, op, high.wrapping_add(op.immediate))
    }
}

handler! {
    /// BX.
    pub fn exchange<>(r, slice, spare, op, _) {
        let (target, spare) = (r[op.rm], slice.fetch::<K>(op, spare));
        if (target & 1 != 0) == K::IS_THUMB {
            return jump::<B, K>(r, slice, spare, op, target);
        }
        slice.leave = SliceEnd::Jump(target);
        slice.leave_after::<K::Plain>(op, spare)
    }
}

handler! {
    /// `mov pc, rm` or `add pc, rn, rm, lsl #amount`, as tables of branches are entered.
    pub fn computed_branch<ADDS: bool>(r, slice, spare, op, _) {
        let base = if ADDS { r[op.rn] } else { 0 };
        let target = base.wrapping_add(r[op.rm].wrapping_shl(op.shift_amount.into()));
        let spare = slice.fetch::<K>(op, spare);
        jump::<B, K>(r, slice, spare, op, target)
    }
}

/// Ends `op` with a branch to `target` that stays in the instruction set.
#[inline(always)]
pub fn jump<'a, B: Direct, K: CodeKind>(
    registers: &mut Registers,
    slice: &mut TimeSlice<'a, B>,
    spare: i64,
    op: &'a Op<B>,
    target: u32,
) -> ResumePoint {
    let offset = K::WIDTH.align(target).wrapping_sub(slice.page);
    go_to::<B, K>(registers, slice, spare, op, offset)
}

#[inline(always)]
fn go_to<'a, B: Direct, K: CodeKind>(
    registers: &mut Registers,
    slice: &mut TimeSlice<'a, B>,
    spare: i64,
    op: &'a Op<B>,
    offset: u32,
) -> ResumePoint {
    let target = slice.page.wrapping_add(offset);
    if spare >= K::slowest_refill::<B>()
        && let Some((next, rest)) = slice.find::<K>(offset)
    {
        let spare = slice.refill::<K>(target, spare);
        return (next.run)(registers, slice, spare, next, rest);
    }
    slice.leave = SliceEnd::Jump(target | u32::from(K::IS_THUMB));
    slice.leave_after::<K::Plain>(op, spare)
}
