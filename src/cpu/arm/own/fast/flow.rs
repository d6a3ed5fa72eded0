//! Handlers for conditions, branches and whatever else involves the PC.

#![expect(clippy::inline_always, reason = "each handler must end in a jump of its own")]

use super::turn::{Lane, Leave, Op, Place, Rest, Turn, handler};
use crate::cpu::arm::Direct;
use crate::cpu::arm::own::registers::{Reg, Registers};

pub const ALWAYS: u8 = 14;

pub fn decline<'a, B>(
    _: &mut Registers,
    turn: &mut Turn<'a, B>,
    spare: i64,
    op: &'a Op<B>,
    _: Rest<'a, B>,
) -> Place {
    turn.decline(op, spare)
}

handler! {
    pub fn conditional<CONDITION: u8>(r, turn, spare, op, rest) {
        if r.flags.satisfy(CONDITION) {
            return (op.body)(r, turn, spare, op, rest);
        }
        let spare = turn.fetch::<L>(op, spare);
        turn.proceed::<L>(r, spare, op, rest)
    }
}

handler! {
    /// Puts the PC in r15, for a body that reads it.
    pub fn with_pc<WORD_ALIGNED: bool>(r, turn, spare, op, rest) {
        let pc = turn.address(op) + 2 * L::WIDTH.bytes();
        r[Reg::Pc] = if WORD_ALIGNED { pc & !3 } else { pc };
        (op.body)(r, turn, spare, op, rest)
    }
}

handler! {
    /// The immediate is the target's offset from the page, which it may lie outside.
    #[inline(always)]
    pub fn branch<CONDITION: u8>(r, turn, spare, op, rest) {
        let spare = turn.fetch::<L>(op, spare);
        if r.flags.satisfy(CONDITION) {
            return go_to::<B, L>(r, turn, spare, op, op.immediate);
        }
        turn.proceed::<L>(r, spare, op, rest)
    }
}

handler! {
    /// ARM's BL.
    pub fn call<>(r, turn, spare, op, rest) {
        r[Reg::Lr] = turn.address(op) + 4;
        branch::<B, L, ALWAYS>(r, turn, spare, op, rest)
    }
}

handler! {
    /// The first half of Thumb's BL. The immediate is an offset from the page.
    pub fn link_high<>(r, turn, spare, op, rest) {
        r[Reg::Lr] = turn.page.wrapping_add(op.immediate);
        let spare = turn.fetch::<L>(op, spare);
        turn.proceed::<L>(r, spare, op, rest)
    }
}

handler! {
    /// The second half of Thumb's BL.
    pub fn link_low<>(r, turn, spare, op, _) {
        let high = std::mem::replace(&mut r[Reg::Lr], (turn.address(op) + 2) | 1);
        let spare = turn.fetch::<L>(op, spare);
        jump::<B, L>(r, turn, spare, op, high.wrapping_add(op.immediate))
    }
}

handler! {
    /// BX.
    pub fn exchange<>(r, turn, spare, op, _) {
        let (target, spare) = (r[op.rm], turn.fetch::<L>(op, spare));
        if (target & 1 != 0) == L::IS_THUMB {
            return jump::<B, L>(r, turn, spare, op, target);
        }
        turn.leave = Leave::Jump(target);
        turn.leave_after::<L::Plain>(op, spare)
    }
}

handler! {
    /// `mov pc, rm` or `add pc, rn, rm, lsl #amount`, as tables of branches are entered.
    pub fn computed_branch<ADDS: bool>(r, turn, spare, op, _) {
        let base = if ADDS { r[op.rn] } else { 0 };
        let target = base.wrapping_add(r[op.rm].wrapping_shl(op.shift_amount.into()));
        let spare = turn.fetch::<L>(op, spare);
        jump::<B, L>(r, turn, spare, op, target)
    }
}

/// Ends `op` with a branch to `target` that stays in the instruction set.
#[inline(always)]
pub fn jump<'a, B: Direct, L: Lane>(
    registers: &mut Registers,
    turn: &mut Turn<'a, B>,
    spare: i64,
    op: &'a Op<B>,
    target: u32,
) -> Place {
    let offset = L::WIDTH.align(target).wrapping_sub(turn.page);
    go_to::<B, L>(registers, turn, spare, op, offset)
}

#[inline(always)]
fn go_to<'a, B: Direct, L: Lane>(
    registers: &mut Registers,
    turn: &mut Turn<'a, B>,
    spare: i64,
    op: &'a Op<B>,
    offset: u32,
) -> Place {
    let target = turn.page.wrapping_add(offset);
    if spare >= L::slowest_refill::<B>()
        && let Some((next, rest)) = turn.find::<L>(offset)
    {
        let spare = turn.refill::<L>(target, spare);
        return (next.run)(registers, turn, spare, next, rest);
    }
    turn.leave = Leave::Jump(target | u32::from(L::IS_THUMB));
    turn.leave_after::<L::Plain>(op, spare)
}
