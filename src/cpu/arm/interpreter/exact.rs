//! The exact tier: any instruction, anywhere, one bus cycle at a time.
//!
//! Where the manual calls a use of r15 unpredictable, r15 reads as the next instruction's address.
//! The shim gives the same value.

use super::registers::{Reg, listed};
use super::state::Interpreter;
use super::thumb::{self, Expanded};
use super::{alu, transfer};
use crate::cpu::arm::format::{Arm, BlockFields, Opcode};
use crate::cpu::arm::{Bus, ExitReason, SWI_VECTOR, Width, psr, timing};

/// What an instruction does to the flow of control.
enum ControlFlow {
    Next,
    Branch(u32),
    ExceptionReturn(u32),
    SoftwareInterrupt,
    Undefined,
}

impl Interpreter {
    /// Executes one instruction. Returns `None` if execution simply goes on to the following one.
    pub(super) fn step(&mut self, bus: &mut impl Bus) -> Option<ExitReason> {
        let addr = self.pipeline.pc();
        let fetched = self.pipeline.advance(bus);
        self.registers.current[Reg::Pc] = self.pipeline.pc();
        let instruction = match self.pipeline.width() {
            Width::Word => Expanded::Arm(fetched),
            _ => thumb::expand(fetched),
        };
        let flow = match instruction {
            Expanded::Arm(op) => self.execute(bus, op),
            Expanded::LinkHigh(offset) => {
                self.write_result(Reg::Lr, self.operand(Reg::Pc, 1).wrapping_add(offset))
            }
            Expanded::LinkLow(offset) => {
                let link = self.pipeline.pc() | 1;
                let high = std::mem::replace(&mut self.registers.current[Reg::Lr], link);
                ControlFlow::Branch(high.wrapping_add(offset))
            }
        };
        match flow {
            ControlFlow::Next => None,
            ControlFlow::Branch(target) => {
                self.refill(bus, target);
                Some(ExitReason::Branched)
            }
            ControlFlow::ExceptionReturn(target) => {
                self.refill(bus, target);
                Some(ExitReason::Paused)
            }
            ControlFlow::SoftwareInterrupt => {
                self.enter_exception(bus, psr::MODE_SUPERVISOR, SWI_VECTOR, self.pipeline.pc());
                Some(ExitReason::SoftwareInterrupt { addr })
            }
            ControlFlow::Undefined => Some(ExitReason::Undefined { addr, opcode: fetched.0 }),
        }
    }

    fn execute(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        if !self.registers.current.flags.satisfy(op.condition()) {
            return ControlFlow::Next;
        }
        let format = Arm::of(op);
        let internal_cycles =
            timing::arm_internal_cycles(format, op, |n| self.registers.current[Reg::of(n as u32)]);
        let flow = match format {
            Arm::DataProcessing => self.process_data(op),
            Arm::StatusRead => {
                let status = if op.bit(22) { self.registers.spsr() } else { self.registers.cpsr() };
                self.write_result(Reg::field(op, 12), status)
            }
            Arm::StatusWrite => self.write_status(op),
            Arm::Multiply => self.multiply(op),
            Arm::MultiplyLong => self.multiply_long(op),
            Arm::Swap => self.swap(bus, op),
            Arm::Transfer | Arm::HalfwordTransfer => self.transfer(bus, format, op),
            Arm::BlockTransfer => self.transfer_block(bus, op),
            Arm::Branch => {
                if op.bit(24) {
                    self.registers.current[Reg::Lr] = self.pipeline.pc();
                }
                let distance = op.branch_distance(self.pipeline.width());
                ControlFlow::Branch(self.operand(Reg::Pc, 1).wrapping_add_signed(distance))
            }
            Arm::BranchExchange => {
                let target = self.operand(Reg::field(op, 0), 1);
                self.registers.set_thumb(target & 1 != 0);
                ControlFlow::Branch(target)
            }
            Arm::SoftwareInterrupt => ControlFlow::SoftwareInterrupt,
            Arm::Undefined => ControlFlow::Undefined,
        };
        self.pipeline.internal(bus, internal_cycles);
        flow
    }

    /// A register as it is read once the PC has moved `fetches` beyond the next instruction.
    fn operand(&self, reg: Reg, fetches: u32) -> u32 {
        let ahead = if reg == Reg::Pc { fetches * self.pipeline.width().bytes() } else { 0 };
        self.registers.current[reg].wrapping_add(ahead)
    }

    /// Rn where an immediate is added to it. Thumb code then sees the PC aligned to a word.
    fn base(&self, op: Opcode) -> u32 {
        let rn = Reg::field(op, 16);
        self.operand(rn, 1) & if rn == Reg::Pc { !3 } else { !0 }
    }

    fn field(&self, op: Opcode, at: u32) -> u32 {
        self.registers.current[Reg::field(op, at)]
    }

    fn write_result(&mut self, rd: Reg, value: u32) -> ControlFlow {
        self.registers.current[rd] = value;
        if rd == Reg::Pc { ControlFlow::Branch(value) } else { ControlFlow::Next }
    }

    /// `.... 00Io oooS nnnn dddd ssss ssss ssss`
    fn process_data(&mut self, op: Opcode) -> ControlFlow {
        let [rm, rd, rn] = [0, 12, 16].map(|at| Reg::field(op, at));
        let carry = self.registers.current.flags.carry;
        let (kind, amount) = alu::shift_fields(op);
        let (a, b) = if op.bit(25) {
            let (value, carry_out) = alu::immediate(op);
            (self.base(op), (value, carry_out.unwrap_or(carry)))
        } else if op.bit(4) {
            // Reading Rs takes a cycle, in which the PC moves on.
            let b = alu::shift_by_register(kind, self.operand(rm, 2), self.field(op, 8), carry);
            (self.operand(rn, 2), b)
        } else {
            (self.operand(rn, 1), alu::shift_by_immediate(kind, self.operand(rm, 1), amount, carry))
        };
        let operation = alu::operation(op);
        let restores = op.bit(20) && rd == Reg::Pc;
        let flags = &mut self.registers.current.flags;
        let result = alu::operate(operation, flags, op.bit(20) && !restores, a, b);
        if restores {
            self.registers.restore_cpsr();
        }
        match (alu::has_result(operation), restores) {
            (true, false) => self.write_result(rd, result),
            (true, true) => ControlFlow::ExceptionReturn(result),
            (false, false) => ControlFlow::Next,
            (false, true) => {
                // The pipeline is not refilled, so it goes on holding ARM code.
                self.registers.set_thumb(false);
                ControlFlow::Next
            }
        }
    }

    /// `.... 00I1 0R10 f..c .... ssss ssss ssss`
    fn write_status(&mut self, op: Opcode) -> ControlFlow {
        let value = if op.bit(25) { alu::immediate(op).0 } else { self.field(op, 0) };
        let mask = psr::writable_bits(op, self.registers.cpsr());
        if op.bit(22) {
            self.registers.set_spsr(self.registers.spsr() & !mask | value & mask);
        } else {
            self.registers.replace_cpsr_bits(mask & !psr::THUMB, value);
        }
        ControlFlow::Next
    }

    /// `.... 0000 00AS dddd nnnn ssss 1001 mmmm`
    ///
    /// Unverified: hardware leaves a by-product of its Booth multiplier in C; we keep C.
    fn multiply(&mut self, op: Opcode) -> ControlFlow {
        let addend = if op.bit(21) { self.field(op, 12) } else { 0 };
        let result = self.field(op, 0).wrapping_mul(self.field(op, 8)).wrapping_add(addend);
        if op.bit(20) {
            self.registers.current.flags.set_from_result(result);
        }
        self.write_result(Reg::field(op, 16), result)
    }

    /// `.... 0000 1UAS hhhh llll ssss 1001 mmmm`
    fn multiply_long(&mut self, op: Opcode) -> ControlFlow {
        let old = u64::from(self.field(op, 16)) << 32 | u64::from(self.field(op, 12));
        let addend = if op.bit(21) { old } else { 0 };
        let result = alu::multiply_long(self.field(op, 0), self.field(op, 8), op.bit(22), addend);
        let registers = &mut self.registers.current;
        if op.bit(20) {
            registers.flags.set_negative_and_zero((result as i64) < 0, result == 0);
        }
        registers[Reg::field(op, 16)] = (result >> 32) as u32;
        self.write_result(Reg::field(op, 12), result as u32)
    }

    /// `.... 0001 0B00 nnnn dddd 0000 1001 mmmm`
    fn swap(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        let datum = transfer::datum(Arm::Swap, op);
        let (addr, width) = (self.field(op, 16), transfer::width(datum));
        let raw = self.pipeline.read(bus, addr, width);
        self.pipeline.write(bus, addr, width, self.field(op, 0) & width.mask());
        self.write_result(Reg::field(op, 12), transfer::loaded(datum, addr, raw))
    }

    /// `.... 01IP UBWL nnnn dddd oooo oooo oooo` or `.... 000P UIWL nnnn dddd oooo 1SH1 oooo`
    fn transfer(&mut self, bus: &mut impl Bus, format: Arm, op: Opcode) -> ControlFlow {
        let offset = transfer::immediate_offset(format, op).unwrap_or_else(|| {
            let (kind, amount) =
                if format == Arm::Transfer { alu::shift_fields(op) } else { (alu::LSL, 0) };
            let carry = self.registers.current.flags.carry;
            alu::shift_by_immediate(kind, self.field(op, 0), amount, carry).0
        });
        let base = self.base(op);
        let moved = if op.bit(23) { base.wrapping_add(offset) } else { base.wrapping_sub(offset) };
        let addr = if op.bit(24) { moved } else { base };
        let (rd, datum) = (Reg::field(op, 12), transfer::datum(format, op));
        let (stored, width) = (self.operand(rd, 2), transfer::width(datum));
        if !op.bit(24) || op.bit(21) {
            self.registers.current[Reg::field(op, 16)] = moved;
        }
        if op.bit(20) {
            let raw = self.pipeline.read(bus, addr, width);
            return self.write_result(rd, transfer::loaded(datum, addr, raw));
        }
        self.pipeline.write(bus, addr, width, stored & width.mask());
        ControlFlow::Next
    }

    /// `.... 100P USWL nnnn llll llll llll llll`
    fn transfer_block(&mut self, bus: &mut impl Bus, op: Opcode) -> ControlFlow {
        const PC_BIT: u32 = 1 << 15;
        let (block, rn) = (BlockFields::arm(op), Reg::field(op, 16));
        // An empty list transfers the PC, but moves the base as a full one does.
        let list = if block.empty { PC_BIT } else { op.0 & 0xFFFF };
        let words = if block.empty { 16 } else { list.count_ones() };
        let base = self.registers.current[rn];
        let (first, step) = transfer::block_offsets(block, words);
        let user_bank = op.bit(22) && list & PC_BIT == 0;
        // The base is written after the first store, and before any load.
        let moved = if block.write_back && !user_bank { step } else { 0 };
        let mut write_back = Some(base.wrapping_add_signed(moved));
        let mut addr = base.wrapping_add_signed(first);
        for reg in listed(list) {
            let stored = if user_bank { *self.registers.user(reg) } else { self.operand(reg, 2) };
            if let Some(value) = write_back.take() {
                self.registers.current[rn] = value;
            }
            if !block.load {
                self.pipeline.write(bus, addr, Width::Word, stored);
            } else if user_bank {
                *self.registers.user(reg) = self.pipeline.read(bus, addr, Width::Word);
            } else {
                self.registers.current[reg] = self.pipeline.read(bus, addr, Width::Word);
            }
            addr = addr.wrapping_add(4);
        }
        let target = self.registers.current[Reg::Pc];
        if block.loads_pc && op.bit(22) {
            self.registers.restore_cpsr();
            ControlFlow::ExceptionReturn(target)
        } else if block.load && list & PC_BIT != 0 {
            ControlFlow::Branch(target)
        } else {
            ControlFlow::Next
        }
    }
}
