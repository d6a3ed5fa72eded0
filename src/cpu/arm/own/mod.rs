//! Our own ARM7TDMI, an interpreter in two tiers.
//!
//! The `exact` tier decodes as it goes and reports every cycle to the bus. The `fast` tier runs
//! pre-decoded instructions and keeps the time itself, and leaves to the exact tier any instruction
//! that is rare, touches a device, or might meet an event. Which tier ran cannot be observed.

mod alu;
mod exact;
mod fast;
mod idle;
mod registers;
mod thumb;
mod transfer;

pub use fast::Decoded;

use super::timing::Pipeline;
use super::{Bus, Core, Direct, Exit, IRQ_VECTOR, PC, Width, psr};
use fast::Sprint;
use registers::{Banked, Reg};

/// An ARM7TDMI that can run from pre-decoded instructions.
#[derive(Clone)]
pub struct Own {
    registers: Banked,
    pipeline: Pipeline,
}

impl Default for Own {
    fn default() -> Self {
        Self { registers: Banked::new(), pipeline: Pipeline::EMPTY }
    }
}

impl Core for Own {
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
        self.registers.set_thumb(target & 1 != 0);
        self.refill(bus, target);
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

    fn run(&mut self, bus: &mut impl Bus) -> Exit {
        loop {
            if let Some(exit) = self.step(bus) {
                return exit;
            }
            if bus.needs_attention() {
                return Exit::Paused;
            }
        }
    }
}

impl Own {
    /// Has the effect of [`Core::run`] called one or more times, but is much faster. It passes over
    /// only branches that land in plain memory, and not on `breakpoint`.
    pub fn run_decoded<B: Direct>(
        &mut self,
        bus: &mut B,
        decoded: &mut Decoded<B>,
        breakpoint: Option<u32>,
    ) -> Exit {
        loop {
            match self.sprint(bus, decoded, breakpoint) {
                Sprint::Jumped => return Exit::Branched,
                Sprint::Ran if bus.needs_attention() => return Exit::Paused,
                Sprint::Ran | Sprint::Refused => {}
            }
            let addr = self.pipeline.pc();
            let quiet_until = bus.quiet_until(self.registers.has(psr::IRQ_MASKED));
            match self.step(bus) {
                Some(Exit::Branched) => {
                    let target = self.pipeline.pc();
                    let longest = idle::LONGEST_LOOP * self.pipeline.width().bytes();
                    let watches = addr.wrapping_sub(target) < longest && breakpoint != Some(target);
                    return if watches {
                        self.watch_loop(bus, quiet_until)
                    } else {
                        Exit::Branched
                    };
                }
                Some(exit) => return exit,
                None if bus.needs_attention() => return Exit::Paused,
                None => {}
            }
        }
    }

    pub(super) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Takes over the opcodes that another core has fetched, and their instruction set.
    pub(super) fn adopt(&mut self, pipeline: Pipeline) {
        self.registers.set_thumb(pipeline.width() == Width::Half);
        self.pipeline = pipeline;
    }

    fn refill(&mut self, bus: &mut impl Bus, target: u32) {
        let width = if self.registers.has(psr::THUMB) { Width::Half } else { Width::Word };
        self.pipeline.refill(bus, target, width);
    }

    fn enter_exception(&mut self, bus: &mut impl Bus, mode: u32, vector: u32, link: u32) {
        let interrupted = self.cpsr();
        self.registers.replace_cpsr_bits(psr::MODE | psr::IRQ_MASKED, mode | psr::IRQ_MASKED);
        self.registers.set_spsr(interrupted);
        self.registers.current[Reg::Lr] = link;
        self.jump(bus, vector);
    }
}
