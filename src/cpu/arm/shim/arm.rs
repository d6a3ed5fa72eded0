//! ARM instructions, and the corrections that each needs.

use super::{ControlFlow, Shim};
use crate::cpu::arm::format::{Arm, BlockFields, Opcode};
use crate::cpu::arm::{Bus, Core, PC, psr, timing};

impl Shim {
    #[inline]
    pub(super) fn execute_arm(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        // Correction: the crate takes condition 15 as "always"; on ARMv4 it is "never".
        if !psr::passes(op.0 >> 28, self.cpsr()) {
            return ControlFlow::Next;
        }
        let format = Arm::of(op);
        let internal_cycles = timing::arm_internal_cycles(format, op, |n| self.get(n));
        let mut flow = ControlFlow::Next;
        match format {
            Arm::DataProcessing => flow = self.data_processing(bus, op),
            Arm::StatusRead => {
                let status = if op.bit(22) { self.spsr() } else { self.cpsr() };
                self.set_register(op.register(12), status);
            }
            Arm::StatusWrite => self.status_write(op),
            // Unverified: hardware leaves a by-product of its Booth multiplier in C; we keep C.
            Arm::Multiply | Arm::MultiplyLong if op.bit(20) => {
                self.step_keeping(bus, op, psr::CARRY | psr::OVERFLOW);
            }
            Arm::Multiply | Arm::MultiplyLong => self.step(bus, op),
            // Correction: a misaligned SWP rotates the loaded word, as LDR does.
            Arm::Swap => self.step_rotating(bus, op, (self.get(op.register(16)) & 3) * 8),
            Arm::Transfer | Arm::HalfwordTransfer => {
                let odd = format == Arm::HalfwordTransfer && self.loads_odd_halfword(op);
                self.step(bus, op);
                if odd {
                    self.correct_odd_halfword(op.register(12), op.bit(6));
                }
                flow = ControlFlow::branch_if(op.bit(20) && op.register(12) == PC);
            }
            Arm::BlockTransfer => {
                let block = BlockFields::arm(op);
                if block.loads_pc && op.bit(22) {
                    self.make_spsr_restorable();
                    self.block_transfer(bus, op, block);
                    flow = ControlFlow::ExceptionReturn;
                } else {
                    flow = self.block_transfer(bus, op, block);
                }
            }
            Arm::Branch | Arm::BranchExchange => {
                self.step(bus, op);
                if format == Arm::BranchExchange && op.register(0) == PC {
                    // Correction: the crate reads the PC as 4 ahead here, not 8.
                    self.set_crate_pc(self.crate_pc().wrapping_add(4));
                }
                flow = ControlFlow::Branch;
            }
            Arm::SoftwareInterrupt => flow = ControlFlow::SoftwareInterrupt,
            Arm::Undefined => flow = ControlFlow::Undefined,
        }
        self.pipeline.internal(bus, internal_cycles);
        flow
    }

    /// `.... 00Io oooS nnnn dddd ssss ssss ssss`
    #[inline]
    fn data_processing(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        /// One bit for each of AND, EOR, TST, TEQ, ORR, MOV, BIC and MVN.
        const LOGICAL: u32 = 0xF303;
        let operation = op.0 >> 21 & 15;
        let writes_pc = op.register(12) == PC;
        if writes_pc && op.bit(20) {
            self.make_spsr_restorable();
            let before = self.cpsr();
            self.step(bus, op);
            if !matches!(operation, 8..=11) {
                return ControlFlow::ExceptionReturn;
            }
            // A comparison with Rd = 15 restores the CPSR but leaves the pipeline as it is.
            self.replace_cpsr_bits(psr::THUMB, before);
            return ControlFlow::Next;
        }
        if op.0 & 0x0210_0F00 == 0x0210_0000 && LOGICAL >> operation & 1 != 0 {
            // An immediate that is not rotated has no carry out.
            self.step_keeping(bus, op, psr::CARRY);
        } else {
            self.step(bus, op);
        }
        ControlFlow::branch_if(writes_pc)
    }

    /// MSR. Correction: the crate panics on invalid mode bits, and where there is no SPSR it
    /// writes the CPSR instead.
    fn status_write(&mut self, op: Opcode) {
        let value = if op.bit(25) {
            (op.0 & 0xFF).rotate_right((op.0 >> 8 & 15) * 2)
        } else {
            self.get(op.register(0))
        };
        let mask = psr::writable_bits(op, self.cpsr());
        if op.bit(22) {
            self.set_spsr(self.spsr() & !mask | value & mask);
        } else {
            self.replace_cpsr_bits(mask & !psr::THUMB, value);
        }
    }

    /// Correction: the crate panics when it restores invalid mode bits, so keep the present mode.
    fn make_spsr_restorable(&mut self) {
        if !psr::has_valid_mode(self.spsr()) {
            self.set_spsr(self.spsr() & !psr::MODE | self.cpsr() & psr::MODE);
        }
    }

    /// `.... 000P UIWL nnnn dddd iiii 1SH1 mmmm`
    fn loads_odd_halfword(&self, op: Opcode) -> bool {
        let offset = match (op.bit(24), op.bit(22)) {
            (false, _) => 0,
            (true, true) => op.0,
            (true, false) => self.get(op.register(0)),
        };
        op.bit(20) && op.bit(5) && (self.get(op.register(16)) ^ offset) & 1 != 0
    }
}
