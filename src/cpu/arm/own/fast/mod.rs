//! The fast tier: threaded code, for instructions in the fast RAM or in ROM.
//!
//! Each instruction is decoded once into an `Op`, whose handler does its work and calls the next.
//! Writers of memory need not know of this. Instead, a turn is confined to a window of code that
//! is compared, as it opens, with the bytes that its ops were decoded from. During the turn only
//! its own stores can change the window, and they decline to touch a decoded instruction.

mod compute;
mod decode;
mod flow;
mod memory;
mod pairs;
mod table;
mod turn;

use super::Own;
use crate::cpu::arm::{Access, Core, Direct, FAST_RAM, PAGE_BYTES, Width, psr};
use table::Table;
use turn::{ArmInRam, ArmInRom, Lane, Leave, ThumbInRam, ThumbInRom, Turn};

/// Rust does not promise that a handler's last call reuses its frame, and unoptimised it does not.
/// Every op takes a cycle, so this bounds the depth of the stack.
const LONGEST_SPRINT_CYCLES: u64 = if cfg!(debug_assertions) { 256 } else { 4096 };

/// Decoded instructions. They are checked against memory before use, so any number of machines can
/// take turns with one of these, and a snapshot need not copy it.
pub struct Decoded<B> {
    arm_in_ram: Table<B>,
    arm_in_rom: Table<B>,
    thumb_in_ram: Table<B>,
    thumb_in_rom: Table<B>,
}

impl<B: Direct> Default for Decoded<B> {
    fn default() -> Self {
        Self {
            arm_in_ram: Table::new(Width::Word),
            arm_in_rom: Table::new(Width::Word),
            thumb_in_ram: Table::new(Width::Half),
            thumb_in_rom: Table::new(Width::Half),
        }
    }
}

/// How the fast tier ended. Unless it jumped, the next instruction is for the exact tier.
pub enum Sprint {
    /// It executed nothing.
    Refused,
    Ran,
    /// Its last instruction was a branch, which the machine has yet to see.
    Jumped,
}

impl Own {
    /// Runs decoded instructions for as long as that is sure to be exact.
    #[inline]
    pub(super) fn sprint<B: Direct>(
        &mut self,
        bus: &mut B,
        decoded: &mut Decoded<B>,
        breakpoint: Option<u32>,
    ) -> Sprint {
        // No instruction is at an odd address.
        let stop = breakpoint.unwrap_or(1);
        match (self.pipeline.width(), self.pipeline.pc() >> 24 == FAST_RAM) {
            (Width::Word, true) => {
                self.sprint_in::<B, ArmInRam>(bus, &mut decoded.arm_in_ram, stop)
            }
            (Width::Word, _) => self.sprint_in::<B, ArmInRom>(bus, &mut decoded.arm_in_rom, stop),
            (_, true) => self.sprint_in::<B, ThumbInRam>(bus, &mut decoded.thumb_in_ram, stop),
            (_, false) => self.sprint_in::<B, ThumbInRom>(bus, &mut decoded.thumb_in_rom, stop),
        }
    }

    fn sprint_in<B: Direct, L: Lane>(
        &mut self,
        bus: &mut B,
        table: &mut Table<B>,
        breakpoint: u32,
    ) -> Sprint {
        let (began, mut pc) = (bus.now(), self.pipeline.pc());
        let quiet_until = bus.quiet_until(self.registers.has(psr::IRQ_MASKED));
        let quiet_cycles = quiet_until.saturating_sub(began).min(LONGEST_SPRINT_CYCLES);
        let budget = quiet_cycles as i64 - L::slowest_fetch::<B>();
        // A patch may have come too late for the opcodes that are already fetched.
        if budget < 0 || opcodes_at::<B, L>(bus, pc) != Some(self.pipeline.slots()) {
            return Sprint::Refused;
        }
        let last_start = began + budget as u64;
        let (mut spare, mut next_fetch) = (budget, self.pipeline.next_fetch());
        let mut jump = None;
        while let Some(window) = table.open::<L>(L::page(bus, pc), pc, breakpoint) {
            let mut turn = Turn::new::<L>(bus, table.ops(window), pc, last_start, next_fetch);
            (pc, spare) = turn.run::<L>(&mut self.registers.current, pc, spare);
            let leave = turn.leave;
            match leave {
                Leave::Jump(target) if spare >= L::slowest_refill::<B>() => {
                    let addr = L::WIDTH.align(target);
                    let stays = (target & 1 != 0) == L::IS_THUMB
                        && addr != breakpoint
                        && opcodes_at::<B, L>(turn.bus, addr).is_some();
                    if stays {
                        (pc, spare) = (addr, turn.refill::<L>(addr, spare));
                    } else {
                        jump = Some(target);
                    }
                }
                Leave::Jump(target) => jump = Some(target),
                _ => {}
            }
            next_fetch = turn.next_fetch;
            match leave {
                Leave::Undecoded => table.decode::<L>(L::page(bus, pc), pc),
                Leave::Declined => break,
                _ if spare < 0 || jump.is_some() => break,
                _ => {}
            }
        }
        if spare == budget {
            return Sprint::Refused;
        }
        self.resume::<B, L>(bus, last_start.wrapping_add_signed(-spare), pc, next_fetch);
        jump.map_or(Sprint::Ran, |target| {
            self.jump(bus, target);
            Sprint::Jumped
        })
    }

    /// Leaves the bus and the pipeline as the exact tier would have, with `pc` next at cycle `now`.
    fn resume<B: Direct, L: Lane>(&mut self, bus: &mut B, now: u64, pc: u32, next_fetch: Access) {
        let slots = opcodes_at::<B, L>(bus, pc).expect("a window ends two opcodes short of a page");
        self.pipeline.resume(pc, slots, next_fetch);
        bus.resume_at(now, pc + L::WIDTH.bytes(), L::WIDTH);
    }
}

/// The opcode at `pc` and the next, if both are in one page of the lane's memory.
#[inline]
fn opcodes_at<B: Direct, L: Lane>(bus: &B, pc: u32) -> Option<[u32; 2]> {
    let (page, offset) = (L::page(bus, pc), pc as usize % PAGE_BYTES);
    let next = offset + L::WIDTH.bytes() as usize;
    Some([L::WIDTH.read(page, offset)?, L::WIDTH.read(page, next)?])
}
