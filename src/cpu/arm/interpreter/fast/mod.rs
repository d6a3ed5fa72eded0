//! The fast tier: threaded code, for instructions in the fast RAM or in ROM.
//!
//! Each instruction is decoded once into an `Op`, whose handler does its work and calls the next.
//! Code that writes to memory need not invalidate any op. Instead, each time slice stays within a
//! window of code, which is first compared with the bytes that its ops were decoded from. During
//! the slice only its own stores can change the window, and a store that would change a decoded
//! instruction is left to the exact tier.

mod compute;
mod decode;
mod flow;
mod memory;
mod pairs;
mod slice;
mod table;

use super::state::Interpreter;
use crate::cpu::arm::{Access, Direct, FAST_RAM, PAGE_BYTES, Width, psr};
use slice::{ArmInRam, ArmInRom, CodeKind, SliceEnd, ThumbInRam, ThumbInRom, TimeSlice};
use table::OpTable;

/// This bounds the depth of the stack, since every op takes at least a cycle. Rust does not promise
/// that a handler's tail call reuses its stack frame, and in an unoptimised build it does not.
const LONGEST_SLICE_CYCLES: u64 = if cfg!(debug_assertions) { 256 } else { 4096 };

/// The instructions that an [`Interpreter`] has decoded.
///
/// Each is checked against memory before it is used, so several machines can use one cache in turn,
/// and a snapshot need not copy it. A new cache allocates nothing until code runs.
pub struct DecodeCache<B> {
    arm_in_ram: OpTable<B>,
    arm_in_rom: OpTable<B>,
    thumb_in_ram: OpTable<B>,
    thumb_in_rom: OpTable<B>,
}

impl<B: Direct> Default for DecodeCache<B> {
    fn default() -> Self {
        Self {
            arm_in_ram: OpTable::EMPTY,
            arm_in_rom: OpTable::EMPTY,
            thumb_in_ram: OpTable::EMPTY,
            thumb_in_rom: OpTable::EMPTY,
        }
    }
}

/// How the fast tier ended. Unless it jumped, the next instruction is for the exact tier.
pub enum FastOutcome {
    /// No instruction was executed.
    Refused,
    Ran,
    /// The last instruction was a branch, which must still be reported to the machine.
    Jumped,
}

impl Interpreter {
    /// Runs decoded instructions for as long as that is sure to be exact.
    #[inline]
    pub(super) fn run_fast<B: Direct>(
        &mut self,
        bus: &mut B,
        cache: &mut DecodeCache<B>,
        breakpoints: &[u32],
    ) -> FastOutcome {
        match (self.pipeline.width(), self.pipeline.pc() >> 24 == FAST_RAM) {
            (Width::Word, true) => {
                self.run_fast_in::<B, ArmInRam>(bus, &mut cache.arm_in_ram, breakpoints)
            }
            (Width::Word, _) => {
                self.run_fast_in::<B, ArmInRom>(bus, &mut cache.arm_in_rom, breakpoints)
            }
            (_, true) => {
                self.run_fast_in::<B, ThumbInRam>(bus, &mut cache.thumb_in_ram, breakpoints)
            }
            (_, false) => {
                self.run_fast_in::<B, ThumbInRom>(bus, &mut cache.thumb_in_rom, breakpoints)
            }
        }
    }

    fn run_fast_in<B: Direct, K: CodeKind>(
        &mut self,
        bus: &mut B,
        table: &mut OpTable<B>,
        breakpoints: &[u32],
    ) -> FastOutcome {
        let (began, mut pc) = (bus.now(), self.pipeline.pc());
        let quiet_until = bus.quiet_until(self.registers.has(psr::IRQ_MASKED));
        let quiet_cycles = quiet_until.saturating_sub(began).min(LONGEST_SLICE_CYCLES);
        let budget = quiet_cycles as i64 - K::slowest_fetch::<B>();
        // If memory changed after the pipeline fetched its opcodes, the exact tier must run the old
        // ones.
        if budget < 0 || opcodes_at::<B, K>(bus, pc) != Some(self.pipeline.slots()) {
            return FastOutcome::Refused;
        }
        let last_start = began + budget as u64;
        let (mut spare, mut next_fetch) = (budget, self.pipeline.next_fetch());
        let mut jump = None;
        while let Some(window) = table.open::<K>(K::page(bus, pc), pc, breakpoints) {
            let mut slice = TimeSlice::new::<K>(bus, table.ops(window), pc, last_start, next_fetch);
            (pc, spare) = slice.run::<K>(&mut self.registers.current, pc, spare);
            let leave = slice.leave;
            match leave {
                SliceEnd::Jump(target) if spare >= K::slowest_refill::<B>() => {
                    let addr = K::WIDTH.align(target);
                    let stays = (target & 1 != 0) == K::IS_THUMB
                        && !breakpoints.contains(&addr)
                        && opcodes_at::<B, K>(slice.bus, addr).is_some();
                    if stays {
                        (pc, spare) = (addr, slice.refill::<K>(addr, spare));
                    } else {
                        jump = Some(target);
                    }
                }
                SliceEnd::Jump(target) => jump = Some(target),
                _ => {}
            }
            next_fetch = slice.next_fetch;
            match leave {
                SliceEnd::Undecoded => table.decode::<K>(K::page(bus, pc), pc),
                SliceEnd::Declined => break,
                _ if spare < 0 || jump.is_some() => break,
                _ => {}
            }
        }
        if spare == budget {
            return FastOutcome::Refused;
        }
        self.resume::<B, K>(bus, last_start.wrapping_add_signed(-spare), pc, next_fetch);
        jump.map_or(FastOutcome::Ran, |target| {
            self.branch_exchange(bus, target);
            FastOutcome::Jumped
        })
    }

    /// Leaves the bus and the pipeline as the exact tier would have, with `pc` next at cycle `now`.
    fn resume<B: Direct, K: CodeKind>(
        &mut self,
        bus: &mut B,
        now: u64,
        pc: u32,
        next_fetch: Access,
    ) {
        let slots = opcodes_at::<B, K>(bus, pc).expect("a window ends two opcodes short of a page");
        self.pipeline.resume(pc, slots, next_fetch);
        bus.resume_at(now, pc + K::WIDTH.bytes(), K::WIDTH);
    }
}

/// The opcode at `pc` and the next, if both are in one page of the memory that `K` runs from.
#[inline]
fn opcodes_at<B: Direct, K: CodeKind>(bus: &B, pc: u32) -> Option<[u32; 2]> {
    let (page, offset) = (K::page(bus, pc), pc as usize % PAGE_BYTES);
    let next = offset + K::WIDTH.bytes() as usize;
    Some([K::WIDTH.read(page, offset)?, K::WIDTH.read(page, next)?])
}
