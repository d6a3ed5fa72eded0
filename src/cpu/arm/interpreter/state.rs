//! The state that both tiers work on, and the changes of control flow that both make.

use super::registers::{Banked, Reg};
use crate::cpu::arm::timing::Pipeline;
use crate::cpu::arm::{Bus, Width, psr};

/// Our ARM7TDMI. On a [`Direct`](crate::cpu::arm::Direct) bus it runs pre-decoded instructions.
#[derive(Clone)]
pub struct Interpreter {
    pub(super) registers: Banked,
    pub(super) pipeline: Pipeline,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self { registers: Banked::new(), pipeline: Pipeline::EMPTY }
    }
}

impl Interpreter {
    /// Branches as BX does: bit 0 of `target` selects Thumb.
    pub(super) fn branch_exchange(&mut self, bus: &mut impl Bus, target: u32) {
        self.registers.set_thumb(target & 1 != 0);
        self.refill(bus, target);
    }

    pub(in crate::cpu::arm) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Takes over the opcodes that another core has fetched, and their instruction set.
    pub(in crate::cpu::arm) fn adopt(&mut self, pipeline: Pipeline) {
        self.registers.set_thumb(pipeline.width() == Width::Half);
        self.pipeline = pipeline;
    }

    pub(super) fn refill(&mut self, bus: &mut impl Bus, target: u32) {
        let width = if self.registers.has(psr::THUMB) { Width::Half } else { Width::Word };
        self.pipeline.refill(bus, target, width);
    }

    pub(super) fn enter_exception(
        &mut self,
        bus: &mut impl Bus,
        mode: u32,
        vector: u32,
        link: u32,
    ) {
        let interrupted = self.registers.cpsr();
        self.registers.replace_cpsr_bits(psr::MODE | psr::IRQ_MASKED, mode | psr::IRQ_MASKED);
        self.registers.set_spsr(interrupted);
        self.registers.current[Reg::Lr] = link;
        self.branch_exchange(bus, vector);
    }
}
