//! One instruction at a time: the crate's execution, with the cycles that it leaves out.

use mos6502::cpu::CPU;
use mos6502::instruction::{AddressingMode, Instruction, Nmos6502, OpInput};
use mos6502::registers::{StackPointer, Status};

use super::addressing::{before_carry, fetch, operand};
use super::{Bus, Registers, Undocumented, decimal, opcodes};

/// What the crate counts for a branch that is not taken.
const UNTAKEN_BRANCH_CYCLES: u64 = 2;

type Handler<B> = fn(&mut Cpu<B>) -> bool;

/// The matrix of `Cpu::handle` for every pair of the given digits.
macro_rules! handlers {
    (@row $high:literal [$($low:literal)*]) => { [$(Self::handle::<$high, $low>),*] };
    (@rows [$($high:literal)*] $lows:tt) => { [$(handlers!(@row $high $lows)),*] };
    ($($digit:literal)*) => { handlers!(@rows [$($digit)*] [$($digit)*]) };
}

/// The bus as the crate sees it.
#[derive(Clone)]
struct BusAdapter<B> {
    bus: B,
    /// The next read is that of a read-modify-write, which writes the old value back while it
    /// works out the new one.
    modifying: bool,
}

impl<B: Bus> mos6502::memory::Bus for BusAdapter<B> {
    fn get_byte(&mut self, address: u16) -> u8 {
        let value = self.bus.read(address);
        if self.modifying {
            self.modifying = false;
            self.bus.write(address, value);
        }
        value
    }

    fn set_byte(&mut self, address: u16, value: u8) {
        self.bus.write(address, value);
    }
}

/// An NMOS 6502 and the bus that it drives.
#[derive(Clone)]
pub struct Cpu<B: Bus> {
    core: CPU<BusAdapter<B>, Nmos6502>,
}

impl<B: Bus> Cpu<B> {
    /// A CPU about to execute address 0. There is no reset sequence.
    pub fn new(bus: B) -> Self {
        Self { core: CPU::new(BusAdapter { bus, modifying: false }, Nmos6502) }
    }

    /// The bus.
    pub fn bus(&self) -> &B {
        &self.core.memory.bus
    }

    /// The bus, to change.
    pub fn bus_mut(&mut self) -> &mut B {
        &mut self.core.memory.bus
    }

    /// The address of the next opcode.
    pub fn pc(&self) -> u16 {
        self.core.registers.program_counter
    }

    /// Every register.
    pub fn registers(&self) -> Registers {
        let core = &self.core.registers;
        Registers {
            pc: core.program_counter,
            s: core.stack_pointer.0,
            a: core.accumulator,
            x: core.index_x,
            y: core.index_y,
            p: (core.status - Status::PS_UNUSED - Status::PS_BRK).bits(),
        }
    }

    /// Sets every register.
    pub fn set_registers(&mut self, registers: Registers) {
        let core = &mut self.core.registers;
        core.program_counter = registers.pc;
        core.stack_pointer = StackPointer(registers.s);
        core.accumulator = registers.a;
        core.index_x = registers.x;
        core.index_y = registers.y;
        core.status = Status::from_bits_truncate(registers.p);
    }

    /// Executes one instruction and returns its opcode. An undocumented one takes the cycle of its
    /// fetch and changes no register.
    #[inline]
    pub fn step(&mut self) -> Result<u8, Undocumented> {
        let address = self.pc();
        let opcode = self.bus_mut().read(address);
        let is_executed = Self::HANDLERS.as_flattened()[usize::from(opcode)](self);
        is_executed.then_some(opcode).ok_or(Undocumented { address, opcode })
    }

    /// A copy of `handle` for each opcode, in which the compiler settles the decoding, the
    /// addressing mode and which dummy accesses apply.
    const HANDLERS: [[Handler<B>; 16]; 16] = handlers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

    /// The cycles after the fetch of an opcode, given as its two digits. False if undocumented.
    fn handle<const HIGH: u8, const LOW: u8>(&mut self) -> bool {
        let Some((instruction, mode)) = opcodes::decode(HIGH << 4 | LOW) else { return false };
        self.core.registers.program_counter = self.pc().wrapping_add(1);
        if instruction == Instruction::JSR {
            self.jump_to_subroutine();
        } else {
            let CPU { registers, memory, .. } = &mut self.core;
            let input = operand(instruction, mode, registers, &mut memory.bus);
            self.execute(instruction, mode, input);
        }
        true
    }

    #[inline(always)]
    fn execute(&mut self, instruction: Instruction, mode: AddressingMode, input: OpInput) {
        let is_decimal = self.core.registers.status.contains(Status::PS_DECIMAL_MODE)
            && matches!(instruction, Instruction::ADC | Instruction::SBC);
        match input {
            OpInput::UseImplied if opcodes::pulls(instruction) => self.pull(instruction),
            OpInput::UseRelative(offset) => self.branch(instruction, offset),
            OpInput::UseImmediate(value) if is_decimal => self.decimal(instruction, value),
            OpInput::UseAddress { address, .. } if is_decimal => {
                let value = self.bus_mut().read(address);
                self.decimal(instruction, value);
            }
            OpInput::UseAddress { .. } if opcodes::modifies(instruction) => {
                self.core.memory.modifying = true;
                self.core.execute_instruction((instruction, mode, input));
            }
            _ => self.core.execute_instruction((instruction, mode, input)),
        }
    }

    /// The stack is read while S is stepped, and RTS reads the pulled address while it adds 1.
    fn pull(&mut self, instruction: Instruction) {
        self.read_stack();
        self.core.execute_instruction((instruction, AddressingMode::Implied, OpInput::UseImplied));
        if instruction == Instruction::RTS {
            let pulled = self.pc().wrapping_sub(1);
            self.bus_mut().read(pulled);
        }
    }

    /// A taken branch reads the opcode that it skips, then the wrong page if it must carry.
    #[inline(always)]
    fn branch(&mut self, instruction: Instruction, offset: u16) {
        let next = self.pc();
        // The PC cannot tell whether a branch by 0 was taken; the crate's count can.
        self.core.cycles = 0;
        let input = OpInput::UseRelative(offset);
        self.core.execute_instruction((instruction, AddressingMode::Relative, input));
        if self.core.cycles > UNTAKEN_BRANCH_CYCLES {
            self.bus_mut().read(next);
            let early = before_carry(next, self.pc());
            if early != self.pc() {
                self.bus_mut().read(early);
            }
        }
    }

    fn decimal(&mut self, instruction: Instruction, value: u8) {
        let a = self.core.registers.accumulator;
        let carry = self.core.registers.status.contains(Status::PS_CARRY);
        let input = OpInput::UseImmediate(value);
        self.core.execute_instruction((instruction, AddressingMode::Immediate, input));
        let status = &mut self.core.registers.status;
        if instruction == Instruction::ADC {
            decimal::correct_sum(status, a, value, carry);
        } else {
            decimal::correct_difference(status, a, value, carry);
        }
    }

    /// The target's high byte is fetched last, so a push can overwrite it. The crate fetches it
    /// first.
    fn jump_to_subroutine(&mut self) {
        let low = fetch(&mut self.core.registers, &mut self.core.memory.bus);
        self.read_stack();
        let CPU { registers, memory, .. } = &mut self.core;
        for byte in registers.program_counter.to_be_bytes() {
            memory.bus.write(registers.stack_pointer.to_u16(), byte);
            registers.stack_pointer.decrement();
        }
        registers.program_counter = u16::from_le_bytes([low, fetch(registers, &mut memory.bus)]);
    }

    fn read_stack(&mut self) {
        let top = self.core.registers.stack_pointer.to_u16();
        self.bus_mut().read(top);
    }
}
