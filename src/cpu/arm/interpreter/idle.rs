//! Skips the iterations of a loop that only waits, with no change to the timing.
//!
//! One iteration is executed and watched. If it wrote nothing and left every register unchanged,
//! then each later iteration is the same until a value that it read changes or an event is due.

use super::alu;
use super::registers::Reg;
use super::state::Interpreter;
use super::thumb::Expanded;
use crate::cpu::arm::format::{Arm, Opcode};
use crate::cpu::arm::{Access, Bus, Direct, ExitReason, Width};

/// The most instructions that a loop may have and still be watched.
pub const LONGEST_LOOP: u32 = 8;

/// A bus that records until which cycle the accesses made through it could be repeated with no
/// effect.
struct WatchedBus<'a, B> {
    bus: &'a mut B,
    steady_until: u64,
}

impl<B: Direct> Bus for WatchedBus<'_, B> {
    fn fetch(&mut self, addr: u32, width: Width, access: Access) -> u32 {
        self.bus.fetch(addr, width, access)
    }

    fn read(&mut self, addr: u32, width: Width, access: Access) -> u32 {
        self.steady_until = self.steady_until.min(self.bus.steady_until(addr));
        self.bus.read(addr, width, access)
    }

    fn write(&mut self, addr: u32, width: Width, access: Access, value: u32) {
        self.steady_until = 0;
        self.bus.write(addr, width, access, value);
    }

    fn internal(&mut self, cycles: u32) {
        self.bus.internal(cycles);
    }

    fn needs_attention(&self) -> bool {
        self.bus.needs_attention()
    }
}

impl Interpreter {
    /// Runs one iteration of a short loop, and skips as many more as are sure to be the same. The
    /// pipeline has just been refilled at the head of the loop.
    ///
    /// `quiet_until` must be taken before the branch. DMA during a refill leaves the cartridge's
    /// prefetcher ahead, which makes the following iteration shorter than the rest.
    pub(super) fn watch_loop(&mut self, bus: &mut impl Direct, quiet_until: u64) -> ExitReason {
        let (head, began) = (self.pipeline.pc(), bus.now());
        let steady_until = quiet_until.min(bus.steady_until(head));
        if steady_until <= began {
            return ExitReason::Branched;
        }
        let before = self.registers.clone();
        let mut watch = WatchedBus { bus, steady_until };
        let exit = loop {
            match self.step(&mut watch) {
                Some(exit) => break exit,
                None if watch.bus.now() >= watch.steady_until => return ExitReason::Paused,
                None if watch.needs_attention() => return ExitReason::Paused,
                None if self.pipeline.pc().wrapping_sub(head) > 4 * LONGEST_LOOP => {
                    return ExitReason::Paused;
                }
                None => {}
            }
        };
        let (ended, steady_until) = (watch.bus.now(), watch.steady_until);
        // Between instructions r15 means nothing.
        self.registers.current[Reg::Pc] = before.current[Reg::Pc];
        if exit == ExitReason::Branched && self.pipeline.pc() == head && self.registers == before {
            let period = ended - began;
            // The last cycles before the limit are always executed, never skipped.
            let iterations = steady_until.saturating_sub(ended + 1) / period;
            if iterations != 0 {
                bus.repeat_refill(ended + iterations * period, head, self.pipeline.width());
            }
        }
        exit
    }
}

/// Whether a loop with this body seems only to wait: it stores nothing, and no iteration uses a
/// register that the previous one wrote. This only decides which loops are worth watching.
pub fn looks_idle(body: impl Iterator<Item = Expanded>) -> bool {
    let (mut inputs, mut written) = (0, 0);
    for instruction in body {
        let Expanded::Arm(op) = instruction else { return false };
        let Some((reads, writes)) = registers_used(op) else { return false };
        inputs |= reads & !written;
        written |= writes;
    }
    inputs & written == 0
}

/// The sets of registers that `op` reads and writes, if it may be part of an idle loop.
fn registers_used(op: Opcode) -> Option<(u32, u32)> {
    let field_if = |used: bool, at: u32| u32::from(used) << op.register(at);
    match Arm::of(op) {
        Arm::DataProcessing => {
            let operation = alu::operation(op);
            let reads = field_if(alu::has_first_operand(operation), 16) | field_if(!op.bit(25), 0);
            Some((reads, field_if(alu::has_result(operation), 12)))
        }
        format @ (Arm::Transfer | Arm::HalfwordTransfer)
            if op.bit(20) && op.bit(24) && !op.bit(21) =>
        {
            let by_register = super::transfer::immediate_offset(format, op).is_none();
            Some((field_if(true, 16) | field_if(by_register, 0), field_if(true, 12)))
        }
        Arm::Branch if !op.bit(24) => Some((0, 0)),
        _ => None,
    }
}
