//! Our own ARM7TDMI, an interpreter in two tiers.
//!
//! The `exact` tier decodes each instruction as it runs, and reports every cycle to the bus. The
//! `fast` tier runs pre-decoded instructions and counts the cycles itself. It hands the exact tier
//! any instruction that is rare, touches a device, or might run into an event. Both give the same
//! results and timing.

mod alu;
mod exact;
mod fast;
mod idle;
mod registers;
mod state;
mod thumb;
mod transfer;

pub use fast::DecodeCache;
pub use state::Interpreter;

use super::{Bus, Core, Direct, ExitReason, IRQ_VECTOR, PC, psr};
use fast::FastOutcome;
use registers::Reg;

impl Core for Interpreter {
    type Cache<B: Direct> = DecodeCache<B>;

    fn register(&self, n: usize) -> u32 {
        if n == PC { self.pipeline.pc() } else { self.registers.current[Reg::of(n as u32)] }
    }

    fn set_register(&mut self, n: usize, value: u32) {
        self.registers.current[Reg::of(n as u32)] = value;
    }

    fn cpsr(&self) -> u32 {
        self.registers.cpsr()
    }

    fn set_cpsr(&mut self, value: u32) {
        self.registers.replace_cpsr_bits(!psr::THUMB, value);
    }

    fn jump(&mut self, bus: &mut impl Bus, target: u32) {
        self.branch_exchange(bus, target);
    }

    fn interrupt(&mut self, bus: &mut impl Bus) -> bool {
        let taken = !self.registers.has(psr::IRQ_MASKED);
        if taken {
            let link = self.pipeline.pc().wrapping_add(4);
            self.pipeline.advance(bus);
            self.enter_exception(bus, psr::MODE_IRQ, IRQ_VECTOR, link);
        }
        taken
    }

    fn run(&mut self, bus: &mut impl Bus) -> ExitReason {
        loop {
            if let Some(exit) = self.step(bus) {
                return exit;
            }
            if bus.needs_attention() {
                return ExitReason::Paused;
            }
        }
    }

    fn run_direct<B: Direct>(
        &mut self,
        bus: &mut B,
        cache: &mut DecodeCache<B>,
        breakpoints: &[u32],
    ) -> ExitReason {
        loop {
            match self.run_fast(bus, cache, breakpoints) {
                FastOutcome::Jumped => return ExitReason::Branched,
                FastOutcome::Ran if bus.needs_attention() => return ExitReason::Paused,
                FastOutcome::Ran | FastOutcome::Refused => {}
            }
            let addr = self.pipeline.pc();
            let quiet_until = bus.quiet_until(self.registers.has(psr::IRQ_MASKED));
            match self.step(bus) {
                Some(ExitReason::Branched) => {
                    let target = self.pipeline.pc();
                    let longest = idle::LONGEST_LOOP * self.pipeline.width().bytes();
                    let watches =
                        addr.wrapping_sub(target) < longest && !breakpoints.contains(&target);
                    return if watches {
                        self.watch_loop(bus, quiet_until)
                    } else {
                        ExitReason::Branched
                    };
                }
                Some(exit) => return exit,
                None if bus.needs_attention() => return ExitReason::Paused,
                None => {}
            }
        }
    }
}
