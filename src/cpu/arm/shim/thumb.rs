//! Thumb instructions, and the corrections that each needs.

use super::{ControlFlow, Shim};
use crate::cpu::arm::format::{BlockFields, Opcode, Thumb};
use crate::cpu::arm::{Bus, Core, PC, psr, timing};

impl Shim {
    #[inline]
    pub(super) fn execute_thumb(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        let format = Thumb::of(op);
        let internal_cycles = timing::thumb_internal_cycles(format, op, |n| self.get(n));
        let mut flow = ControlFlow::Next;
        match format {
            Thumb::Simple | Thumb::ShiftByRegister | Thumb::Load | Thumb::Store => {
                self.step(bus, op);
            }
            Thumb::Multiply => self.step_keeping(bus, op, psr::CARRY),
            Thumb::HighRegister => flow = self.high_register(bus, op),
            Thumb::LoadHalfword => {
                // `0101 1S1m mmnn nddd`, or `1000 1iii iinn nddd` with an even offset.
                let by_register = !op.bit(15);
                let offset = if by_register { self.get(op.low_register(6)) } else { 0 };
                let odd = (self.get(op.low_register(3)) ^ offset) & 1 != 0;
                self.step(bus, op);
                if odd {
                    self.correct_odd_halfword(op.low_register(0), by_register && op.bit(10));
                }
            }
            Thumb::PushPop => flow = self.block_transfer(bus, op, BlockFields::push_pop(op)),
            Thumb::BlockTransfer => flow = self.block_transfer(bus, op, BlockFields::thumb(op)),
            Thumb::ConditionalBranch if !psr::passes(op.0 >> 8 & 15, self.cpsr()) => {}
            Thumb::ConditionalBranch | Thumb::Branch => {
                self.step(bus, op);
                flow = ControlFlow::Branch;
            }
            Thumb::SoftwareInterrupt => flow = ControlFlow::SoftwareInterrupt,
            Thumb::Undefined => flow = ControlFlow::Undefined,
        }
        self.pipeline.internal(bus, internal_cycles);
        flow
    }

    /// ADD, CMP or MOV: `0100 01oo Dsss sddd`.
    fn high_register(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        const CMP_R0_R0: Opcode = Opcode(0x4500);
        let rd_is_pc = op.0 & 0x87 == 0x87;
        let compares = op.bit(8);
        let reads_pc_as_rd = rd_is_pc && !op.bit(9);
        if !reads_pc_as_rd {
            self.step(bus, op);
        } else if op.register(3) != PC {
            // Correction: the crate reads the PC in Rd as 2 ahead, not 4.
            self.set_crate_pc(self.crate_pc().wrapping_add(2));
            self.step(bus, op);
        } else if compares {
            // The same shift would spoil a PC in Rs, but any register equals itself.
            self.step(bus, CMP_R0_R0);
        } else {
            self.set_crate_pc(self.crate_pc().wrapping_add(4).wrapping_mul(2));
        }
        ControlFlow::branch_if(rd_is_pc && !compares)
    }
}
