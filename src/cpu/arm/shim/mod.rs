//! `armv4t_emu` with a pipeline, timing, and corrections where it differs from an ARM7TDMI.
//!
//! The crate executes one opcode at a time from a `BusAdapter`. Each correction is made beside the
//! instruction that needs it, and has a test in `tests/gba_hardware/cpu.rs`. Opcodes on which the crate
//! would panic never reach it.

mod adapter;
mod arm;
mod thumb;

use armv4t_emu::{Cpu, Mode, reg};

use super::format::{BlockFields, Opcode};
use super::timing::Pipeline;
use super::{Bus, Core, Direct, ExitReason, IRQ_VECTOR, LR, PC, SWI_VECTOR, Width, psr};
use adapter::BusAdapter;

/// An ARM7TDMI built on the `armv4t_emu` crate.
#[derive(Clone)]
pub struct Shim {
    cpu: Cpu,
    pipeline: Pipeline,
}

/// What an instruction did to the flow of control. The target of a branch is in the crate's PC.
#[derive(Clone, Copy)]
enum ControlFlow {
    Next,
    Branch,
    ExceptionReturn,
    SoftwareInterrupt,
    Undefined,
}

impl ControlFlow {
    fn branch_if(taken: bool) -> Self {
        if taken { Self::Branch } else { Self::Next }
    }
}

impl Default for Shim {
    fn default() -> Self {
        let mut shim = Self { cpu: Cpu::new(), pipeline: Pipeline::EMPTY };
        shim.set_cpsr(psr::MODE_SYSTEM);
        shim
    }
}

impl Core for Shim {
    type Cache<B: Direct> = ();

    fn register(&self, n: usize) -> u32 {
        if n == PC { self.pipeline.pc() } else { self.get(n) }
    }

    fn set_register(&mut self, n: usize, value: u32) {
        self.cpu.reg_set(self.cpu.mode(), n as u8 & 15, value);
    }

    fn cpsr(&self) -> u32 {
        self.cpu.reg_get(Mode::User, reg::CPSR)
    }

    fn set_cpsr(&mut self, value: u32) {
        self.replace_cpsr_bits(!psr::THUMB, value);
    }

    fn jump(&mut self, bus: &mut impl Bus, target: u32) {
        self.replace_cpsr_bits(psr::THUMB, (target & 1) * psr::THUMB);
        self.refill(bus, target);
    }

    fn interrupt(&mut self, bus: &mut impl Bus) -> bool {
        let taken = self.cpsr() & psr::IRQ_MASKED == 0;
        if taken {
            let link = self.pipeline.pc().wrapping_add(4);
            self.pipeline.advance(bus);
            self.enter_exception(bus, psr::MODE_IRQ, IRQ_VECTOR, link);
        }
        taken
    }

    fn run(&mut self, bus: &mut impl Bus) -> ExitReason {
        loop {
            let addr = self.pipeline.pc();
            let op = self.pipeline.advance(bus);
            self.set_crate_pc(addr);
            let flow = match self.pipeline.width() {
                Width::Word => self.execute_arm(bus, op),
                _ => self.execute_thumb(bus, op),
            };
            match flow {
                ControlFlow::Next if bus.needs_attention() => return ExitReason::Paused,
                ControlFlow::Next => {}
                ControlFlow::Branch => {
                    self.refill(bus, self.crate_pc());
                    return ExitReason::Branched;
                }
                ControlFlow::ExceptionReturn => {
                    self.refill(bus, self.crate_pc());
                    return ExitReason::Paused;
                }
                ControlFlow::SoftwareInterrupt => {
                    self.enter_exception(bus, psr::MODE_SUPERVISOR, SWI_VECTOR, self.pipeline.pc());
                    return ExitReason::SoftwareInterrupt { addr };
                }
                ControlFlow::Undefined => return ExitReason::Undefined { addr, opcode: op.0 },
            }
        }
    }
}

impl Shim {
    pub(super) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Takes over the opcodes that another core has fetched, and their instruction set.
    pub(super) fn adopt(&mut self, pipeline: Pipeline) {
        self.replace_cpsr_bits(psr::THUMB, u32::from(pipeline.width() == Width::Half) * psr::THUMB);
        self.pipeline = pipeline;
    }

    fn get(&self, n: usize) -> u32 {
        self.cpu.reg_get(self.cpu.mode(), n as u8 & 15)
    }

    /// The instruction's own address before the crate executes it, and the next one's after.
    fn crate_pc(&self) -> u32 {
        self.cpu.reg_get(Mode::User, reg::PC)
    }

    fn set_crate_pc(&mut self, value: u32) {
        self.cpu.reg_set(Mode::User, reg::PC, value);
    }

    /// In a mode that has no SPSR, the CPSR.
    fn spsr(&self) -> u32 {
        self.cpu.reg_get(self.cpu.mode(), reg::SPSR)
    }

    fn set_spsr(&mut self, value: u32) {
        if psr::has_spsr(self.cpsr()) {
            self.cpu.reg_set(self.cpu.mode(), reg::SPSR, value);
        }
    }

    /// Invalid mode bits, whose effect is unpredictable, leave the mode as it is.
    fn replace_cpsr_bits(&mut self, mask: u32, bits: u32) {
        self.cpu.reg_set(Mode::User, reg::CPSR, self.cpsr() & !mask | bits & mask);
    }

    fn refill(&mut self, bus: &mut impl Bus, target: u32) {
        let width = if self.cpu.thumb_mode() { Width::Half } else { Width::Word };
        self.pipeline.refill(bus, target, width);
    }

    /// Correction: the crate's own entry clears the FIQ mask.
    fn enter_exception(&mut self, bus: &mut impl Bus, mode: u32, vector: u32, link: u32) {
        let interrupted = self.cpsr();
        self.replace_cpsr_bits(psr::MODE | psr::IRQ_MASKED, mode | psr::IRQ_MASKED);
        self.set_spsr(interrupted);
        self.set_register(LR, link);
        self.jump(bus, vector);
    }

    /// Lets the crate execute `op`.
    #[inline]
    fn step(&mut self, bus: &mut impl Bus, op: Opcode) {
        self.step_rotating(bus, op, 0);
    }

    /// Lets the crate execute `op`, handing it each loaded word rotated right by `rotation` bits.
    #[inline]
    fn step_rotating(&mut self, bus: &mut impl Bus, op: Opcode, rotation: u32) {
        self.cpu.step(&mut BusAdapter {
            bus,
            pipeline: &mut self.pipeline,
            opcode: op.0,
            rotation,
        });
    }

    /// Correction: restores `flags`, which the crate clears in `op` although it should not.
    fn step_keeping(&mut self, bus: &mut impl Bus, op: Opcode, flags: u32) {
        let before = self.cpsr();
        self.step(bus, op);
        self.replace_cpsr_bits(flags, before);
    }

    /// Correction: the crate merely aligns a halfword load. At an odd address LDRH rotates the
    /// halfword through 32 bits, and LDRSH extends the byte that was addressed.
    fn correct_odd_halfword(&mut self, rd: usize, signed: bool) {
        let half = self.get(rd);
        let value = if signed { (half as i32 >> 8) as u32 } else { half.rotate_right(8) };
        self.set_register(rd, value);
    }

    fn block_transfer(
        &mut self,
        bus: &mut impl Bus,
        op: Opcode,
        block: BlockFields,
    ) -> ControlFlow {
        if block.empty {
            return self.empty_block_transfer(bus, block);
        }
        // Correction: the crate rotates words from a misaligned base, so turn them back first.
        let rotation = (self.get(block.base) & 3) * 8;
        self.step_rotating(bus, op, 32 - rotation);
        ControlFlow::branch_if(block.loads_pc)
    }

    /// Correction: an empty list transfers the PC, at the lowest address of a full list's 16 words.
    fn empty_block_transfer(&mut self, bus: &mut impl Bus, block: BlockFields) -> ControlFlow {
        let base = self.get(block.base);
        let moved = base.wrapping_add_signed(if block.ascending { 0x40 } else { -0x40 });
        let lowest = if block.ascending { base } else { moved };
        let addr = lowest.wrapping_add(if block.before == block.ascending { 4 } else { 0 });
        if block.write_back {
            self.set_register(block.base, moved);
        }
        if block.load {
            let target = self.pipeline.read(bus, addr, Width::Word);
            self.set_crate_pc(target);
        } else {
            let pc = self.crate_pc().wrapping_add(3 * self.pipeline.width().bytes());
            self.pipeline.write(bus, addr, Width::Word, pc);
        }
        ControlFlow::branch_if(block.load)
    }
}
