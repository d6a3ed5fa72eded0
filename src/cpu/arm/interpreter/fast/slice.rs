//! What handlers work with: ops, the window that they run in, and the time that is left.
//!
//! Time is counted down in `spare`: the cycles until the last cycle at which an op may start. An op
//! may start while `spare` is not negative, which leaves time for its fetch. An op that takes
//! longer checks for itself. If time is short it declines, before it has had any effect, and the
//! exact tier runs it.

#![expect(clippy::inline_always, reason = "each handler must end in a jump of its own")]

use std::slice::Iter;

use crate::cpu::arm::interpreter::registers::{Reg, Registers};
use crate::cpu::arm::{Access, Direct, FAST_RAM, PAGE_BYTES, Width};

/// An instruction set and a kind of memory, for which handlers are specialised.
pub trait CodeKind {
    const IS_THUMB: bool;
    const WIDTH: Width = if Self::IS_THUMB { Width::Half } else { Width::Word };
    /// Whether the code is in ROM, where the bus times each fetch. In the fast RAM each is a cycle.
    const IN_ROM: bool;
    /// The same kind of code, with no knowledge of the next instruction. Rare paths share its
    /// handlers.
    type Plain: CodeKind;

    /// The handler of `next`, which follows the op that is done.
    #[inline(always)]
    fn next_handler<B: Direct>(next: &Op<B>) -> Handler<B> {
        next.run
    }

    /// The page that holds `pc`. Empty if `pc` is in another kind of memory.
    #[inline(always)]
    fn page<B: Direct>(bus: &B, pc: u32) -> &[u8] {
        match pc >> 24 {
            _ if Self::IN_ROM => bus.rom_page(pc),
            FAST_RAM => bus.fast_ram(),
            _ => &[],
        }
    }

    #[inline(always)]
    fn slowest_fetch<B: Direct>() -> i64 {
        if Self::IN_ROM { slowest_access::<B>(Self::WIDTH) } else { 1 }
    }

    #[inline(always)]
    fn slowest_refill<B: Direct>() -> i64 {
        2 * Self::slowest_fetch::<B>()
    }
}

/// A plain [`CodeKind`].
pub struct PlainCode<const THUMB: bool, const IN_ROM: bool>;
pub type ArmInRam = PlainCode<false, false>;
pub type ArmInRom = PlainCode<false, true>;
pub type ThumbInRam = PlainCode<true, false>;
pub type ThumbInRom = PlainCode<true, true>;

impl<const THUMB: bool, const IN_ROM: bool> CodeKind for PlainCode<THUMB, IN_ROM> {
    const IS_THUMB: bool = THUMB;
    const IN_ROM: bool = IN_ROM;
    type Plain = Self;
}

#[inline(always)]
pub fn slowest_access<B: Direct>(width: Width) -> i64 {
    (B::SLOWEST_HALFWORD_CYCLES * width.bytes().div_ceil(2)).into()
}

/// Whether an op cannot be sure to end in time, if it takes `cycles` after its fetch.
///
/// The test is a cycle stricter than necessary, so that in the fast RAM it also serves for the next
/// op.
#[inline(always)]
pub fn is_late(spare: i64, cycles: u32) -> bool {
    spare - 1 - i64::from(cycles) < 0
}

/// The address of the instruction that is next, and the cycles to spare.
pub type ResumePoint = (u32, i64);

/// The ops that follow the one executing, to the end of the window.
pub type Rest<'a, B> = Iter<'a, Op<B>>;

/// Executes an op and those after it. The arguments all fit in the host's registers.
pub type Handler<B> =
    for<'a> fn(&mut Registers, &mut TimeSlice<'a, B>, i64, &'a Op<B>, Rest<'a, B>) -> ResumePoint;

/// A decoded instruction. Its handler gives the fields their meaning.
#[repr(align(32))]
pub struct Op<B> {
    pub run: Handler<B>,
    /// What `run` hands over to, if it only tests the condition or prepares r15.
    pub body: Handler<B>,
    pub immediate: u32,
    /// Where the instruction is in its page.
    pub offset: u16,
    pub rd: Reg,
    pub rn: Reg,
    pub rm: Reg,
    pub rs: Reg,
    pub shift_kind: u8,
    pub shift_amount: u8,
    /// For a block transfer: the bytes from its base to its lowest word, and to its new base.
    pub block_start: i8,
    pub block_step: i8,
    pub block_words: u8,
    pub is_decoded: bool,
}

impl<B> Op<B> {
    pub fn undecoded(offset: usize) -> Self {
        let run: Handler<B> = |_, slice, spare, op, _| slice.leave(SliceEnd::Undecoded, op, spare);
        Self {
            run,
            body: run,
            immediate: 0,
            offset: offset as u16,
            rd: Reg::R0,
            rn: Reg::R0,
            rm: Reg::R0,
            rs: Reg::R0,
            shift_kind: 0,
            shift_amount: 0,
            block_start: 0,
            block_step: 0,
            block_words: 0,
            is_decoded: false,
        }
    }

    /// Makes the op be decoded again before it next runs. Its fields are kept for any pair that it
    /// ends.
    pub fn forget_handler(&mut self) {
        self.run = Self::undecoded(0).run;
    }
}

/// Why a time slice ended.
#[derive(Clone, Copy)]
pub enum SliceEnd {
    /// The window or the time ran out.
    Finished,
    /// The next instruction has yet to be decoded.
    Undecoded,
    /// The next instruction is for the exact tier.
    Declined,
    /// The last instruction branched here, and the pipeline must still be refilled. Bit 0 selects
    /// Thumb.
    Jump(u32),
}

/// An uninterrupted run of ops within one window.
pub struct TimeSlice<'a, B> {
    pub bus: &'a mut B,
    pub window: &'a [Op<B>],
    /// Where the window begins and ends in its page.
    pub window_offset: u32,
    window_end: u32,
    /// A store needs a closer check within this many bytes of the window's start: the window and
    /// two fetches.
    pub guarded_bytes: u32,
    /// The address of the page.
    pub page: u32,
    /// The cycle at which `spare` is zero.
    last_start: u64,
    /// Not updated for code in the fast RAM, where N and S fetches take the same time.
    pub next_fetch: Access,
    /// The region and width of the latest slow load, and its cycles. Kept for code in the fast RAM.
    pub known_load: (u32, u32),
    pub leave: SliceEnd,
}

impl<B> TimeSlice<'_, B> {
    #[inline(always)]
    pub fn address(&self, op: &Op<B>) -> u32 {
        self.page + u32::from(op.offset)
    }

    /// Ends the slice without executing `op`.
    #[cold]
    #[inline(never)]
    pub fn leave(&mut self, why: SliceEnd, op: &Op<B>, spare: i64) -> ResumePoint {
        self.leave = why;
        (self.address(op), spare)
    }

    #[inline(always)]
    pub fn decline(&mut self, op: &Op<B>, spare: i64) -> ResumePoint {
        self.leave(SliceEnd::Declined, op, spare)
    }
}

impl<'a, B: Direct> TimeSlice<'a, B> {
    #[inline(always)]
    pub fn new<K: CodeKind>(
        bus: &'a mut B,
        window: &'a [Op<B>],
        pc: u32,
        last_start: u64,
        next_fetch: Access,
    ) -> Self {
        Self {
            bus,
            window,
            window_offset: window[0].offset.into(),
            window_end: u32::from(window[0].offset) + window.len() as u32 * K::WIDTH.bytes(),
            guarded_bytes: (window.len() as u32 + 2) * K::WIDTH.bytes(),
            page: pc & !(PAGE_BYTES as u32 - 1),
            last_start,
            next_fetch,
            known_load: (0, 0),
            leave: SliceEnd::Finished,
        }
    }

    /// Runs from `pc`, which is in the window.
    #[inline(always)]
    pub fn run<K: CodeKind>(
        &mut self,
        registers: &mut Registers,
        pc: u32,
        spare: i64,
    ) -> ResumePoint {
        let (op, rest) = self.find::<K>(pc - self.page).expect("the window was opened there");
        (op.run)(registers, self, spare, op, rest)
    }

    /// The op that is `offset` bytes into the page, if it is in the window.
    #[inline(always)]
    pub fn find<K: CodeKind>(&self, offset: u32) -> Option<(&'a Op<B>, Rest<'a, B>)> {
        let index = offset.wrapping_sub(self.window_offset) / K::WIDTH.bytes();
        let (op, rest) = self.window.get(index as usize..)?.split_first()?;
        Some((op, rest.iter()))
    }

    /// Goes on from `op`, which is done.
    #[inline(always)]
    pub fn proceed<K: CodeKind>(
        &mut self,
        registers: &mut Registers,
        spare: i64,
        op: &Op<B>,
        mut rest: Rest<'a, B>,
    ) -> ResumePoint {
        // The two exits are kept apart, or the compiler merges their tests into code that takes
        // twice as long.
        if spare < 0 {
            return self.leave_after::<K::Plain>(op, spare);
        }
        match rest.next() {
            Some(next) => K::next_handler(next)(registers, self, spare, next, rest),
            None => self.leave_window(spare),
        }
    }

    /// Ends the slice after the window's last op.
    #[cold]
    #[inline(never)]
    fn leave_window(&self, spare: i64) -> ResumePoint {
        (self.page + self.window_end, spare)
    }

    /// Ends the slice after `op`.
    #[cold]
    #[inline(never)]
    pub fn leave_after<K: CodeKind>(&self, op: &Op<B>, spare: i64) -> ResumePoint {
        (self.address(op) + K::WIDTH.bytes(), spare)
    }

    /// Spends the first cycle of `op`, as `Pipeline::advance` does.
    #[inline(always)]
    pub fn fetch<K: CodeKind>(&mut self, op: &Op<B>, spare: i64) -> i64 {
        if !K::IN_ROM {
            return spare - 1;
        }
        let access = std::mem::replace(&mut self.next_fetch, Access::Sequential);
        self.fetch_from_rom::<K>(self.address(op) + 2 * K::WIDTH.bytes(), access, spare)
    }

    /// Spends the fetches of a branch, as `Pipeline::refill` does.
    #[inline(always)]
    pub fn refill<K: CodeKind>(&mut self, target: u32, spare: i64) -> i64 {
        if !K::IN_ROM {
            return spare - 2;
        }
        self.next_fetch = Access::Sequential;
        let spare = self.fetch_from_rom::<K>(target, Access::NonSequential, spare);
        self.fetch_from_rom::<K>(target + K::WIDTH.bytes(), Access::Sequential, spare)
    }

    /// Spends I cycles or cycles in the fast RAM, after either of which the next fetch is N.
    #[inline(always)]
    pub fn spend<K: CodeKind>(&mut self, cycles: u32, spare: i64) -> i64 {
        if K::IN_ROM {
            self.next_fetch = Access::NonSequential;
        }
        spare - i64::from(cycles)
    }

    /// Spends a data access to plain memory.
    #[inline(always)]
    pub fn access<K: CodeKind>(
        &mut self,
        addr: u32,
        width: Width,
        access: Access,
        spare: i64,
    ) -> i64 {
        let cycles = self.bus.data_cycles(self.now(spare), addr, width, access);
        self.spend::<K>(cycles, spare)
    }

    #[inline(always)]
    fn fetch_from_rom<K: CodeKind>(&mut self, addr: u32, access: Access, spare: i64) -> i64 {
        spare - i64::from(self.bus.fetch_cycles(self.now(spare), addr, K::WIDTH, access))
    }

    #[inline(always)]
    fn now(&self, spare: i64) -> u64 {
        self.last_start.wrapping_sub(spare as u64)
    }
}

/// Defines a [`Handler`] that is generic over the bus `B`, the kind of code `K` and any constants.
macro_rules! handler {
    (
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident<$($constant:ident: $type:ty),*>
        ($registers:pat, $slice:pat, $spare:pat, $op:pat, $rest:pat) $body:block
    ) => {
        $(#[$attribute])*
        $visibility fn $name<'a, B: Direct, K: CodeKind, $(const $constant: $type),*>(
            $registers: &mut Registers,
            $slice: &mut TimeSlice<'a, B>,
            $spare: i64,
            $op: &'a Op<B>,
            $rest: Rest<'a, B>,
        ) -> ResumePoint $body
    };
}
pub(super) use handler;
