//! One instruction at a time: the crate's execution, with the cycles that it leaves out.

use mos6502::cpu::CPU;
use mos6502::instruction::{AddressingMode, Instruction, Nmos6502, OpInput};
use mos6502::registers::{StackPointer, Status};

use super::addressing::{before_carry, next_byte, operand};
use super::{Bus, Model, Registers, Undocumented, decimal, opcodes};

/// What the crate counts for a branch that is not taken.
const UNTAKEN_BRANCH_CYCLES: u64 = 2;

type Handler<B> = fn(&mut Cpu<B>) -> bool;

/// The matrix of `Cpu::handle` on one model, for every pair of the given digits.
macro_rules! handlers {
    (@row $cmos:literal $high:literal [$($low:literal)*]) => {
        [$(Self::handle::<$cmos, $high, $low>),*]
    };
    (@rows $cmos:literal [$($high:literal)*] $lows:tt) => {
        [$(handlers!(@row $cmos $high $lows)),*]
    };
    ($cmos:literal: $($digit:literal)*) => { handlers!(@rows $cmos [$($digit)*] [$($digit)*]) };
}

/// The bus as the crate sees it.
#[derive(Clone)]
struct BusAdapter<B> {
    bus: B,
    /// Set if the next read is that of a read-modify-write. While it works out the new value, the
    /// 6502 writes the old one back, and the 65C02 reads it again.
    modifying: Option<Model>,
    last_written: u8,
}

impl<B: Bus> mos6502::memory::Bus for BusAdapter<B> {
    #[inline(always)]
    fn get_byte(&mut self, address: u16) -> u8 {
        let value = self.bus.read(address);
        if let Some(model) = self.modifying {
            self.modifying = None;
            match model {
                Model::Nmos => self.bus.write(address, value),
                Model::Cmos => _ = self.bus.fetch(address),
            }
        }
        value
    }

    #[inline(always)]
    fn set_byte(&mut self, address: u16, value: u8) {
        self.last_written = value;
        self.bus.write(address, value);
    }
}

/// A 6502 or a 65C02, and the bus that it drives.
#[derive(Clone)]
pub struct Cpu<B: Bus> {
    /// The variant decides only decoding and decimal arithmetic, and the shim does both itself.
    core: CPU<BusAdapter<B>, Nmos6502>,
    model: Model,
}

impl<B: Bus> Cpu<B> {
    /// An NMOS 6502 about to execute address 0. There is no reset sequence.
    pub fn new(bus: B) -> Self {
        Self::of_model(Model::Nmos, bus)
    }

    /// As [`Self::new`], for either processor.
    pub fn of_model(model: Model, bus: B) -> Self {
        let adapter = BusAdapter { bus, modifying: None, last_written: 0 };
        Self { core: CPU::new(adapter, Nmos6502), model }
    }

    /// Which processor it is.
    pub fn model(&self) -> Model {
        self.model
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

    /// Executes one instruction and returns its opcode. One that the [model](Model::executes) does
    /// not execute takes the cycle of its fetch and changes no register.
    #[inline]
    pub fn step(&mut self) -> Result<u8, Undocumented> {
        let address = self.pc();
        let opcode = self.bus_mut().fetch(address);
        let handler = Self::HANDLERS[self.model as usize].as_flattened()[usize::from(opcode)];
        handler(self).then_some(opcode).ok_or(Undocumented { address, opcode })
    }

    /// A copy of `handle` for each model and opcode, in which the compiler settles the decoding,
    /// the addressing mode and which dummy accesses apply.
    const HANDLERS: [[[Handler<B>; 16]; 16]; 2] = [
        handlers!(false: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
        handlers!(true: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
    ];

    /// The cycles after the fetch of an opcode, given as its two digits. False if it is not executed.
    fn handle<const CMOS: bool, const HIGH: u8, const LOW: u8>(&mut self) -> bool {
        let Some((instruction, mode)) = opcodes::decode(CMOS, HIGH << 4 | LOW) else {
            return false;
        };
        self.core.registers.program_counter = self.pc().wrapping_add(1);
        match instruction {
            Instruction::NOP1 => {}
            Instruction::JSR => self.jump_to_subroutine(),
            Instruction::BBR(bit) => self.branch_on_bit(bit, false),
            Instruction::BBS(bit) => self.branch_on_bit(bit, true),
            _ => {
                let CPU { registers, memory, .. } = &mut self.core;
                let input = operand::<CMOS>(instruction, mode, registers, &mut memory.bus);
                self.execute::<CMOS>(instruction, mode, input);
            }
        }
        true
    }

    #[inline(always)]
    fn execute<const CMOS: bool>(
        &mut self,
        instruction: Instruction,
        mode: AddressingMode,
        input: OpInput,
    ) {
        use Instruction::{ADC, ARR, INC, ISC, NOPA, ROR, RRA, SBC, USBC};

        let is_decimal = self.core.registers.status.contains(Status::PS_DECIMAL_MODE)
            && matches!(instruction, ADC | SBC | USBC | ARR | RRA | ISC);
        match input {
            OpInput::UseImplied if opcodes::pulls(instruction) => self.pull(instruction),
            OpInput::UseRelative(offset) => self.branch(instruction, offset),
            OpInput::UseAddress { address, .. } if opcodes::does_nothing(instruction) => {
                let last_byte = self.pc().wrapping_sub(1);
                self.bus_mut().fetch(if CMOS && instruction == NOPA { last_byte } else { address });
            }
            OpInput::UseImmediate(value) if is_decimal => {
                self.decimal(instruction, value, if instruction == ADC { 0x7F } else { 0 });
            }
            OpInput::UseAddress { .. } if opcodes::modifies(instruction) => {
                self.core.memory.modifying = Some(if CMOS { Model::Cmos } else { Model::Nmos });
                if is_decimal {
                    let (first, second) = if instruction == RRA { (ROR, ADC) } else { (INC, SBC) };
                    self.core.execute_instruction((first, AddressingMode::Absolute, input));
                    self.decimal(second, self.core.memory.last_written, 0);
                } else {
                    self.core.execute_instruction((instruction, mode, input));
                }
            }
            OpInput::UseAddress { address, .. } if is_decimal => {
                let value = self.bus_mut().read(address);
                self.decimal(instruction, value, address);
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
            self.bus_mut().fetch(pulled);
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
        if self.core.cycles > UNTAKEN_BRANCH_CYCLES || instruction == Instruction::BRA {
            self.bus_mut().fetch(next);
            let early = before_carry(next, self.pc());
            if early != self.pc() {
                self.bus_mut().fetch(early);
            }
        }
    }

    /// BBR and BBS, which the crate executes without their cycles.
    fn branch_on_bit(&mut self, bit: u8, is_set: bool) {
        let CPU { registers, memory: BusAdapter { bus, .. }, .. } = &mut self.core;
        let address = next_byte(registers, bus).into();
        let value = bus.read(address);
        bus.fetch(address);
        let offset = next_byte(registers, bus) as i8;
        if (value >> bit & 1 != 0) == is_set {
            let next = registers.program_counter;
            let target = next.wrapping_add_signed(offset.into());
            bus.fetch(next);
            if before_carry(next, target) != target {
                bus.fetch(next);
            }
            registers.program_counter = target;
        }
    }

    /// The 65C02 takes one more cycle to set its flags, in which it reads `idle_address`.
    fn decimal(&mut self, instruction: Instruction, value: u8, idle_address: u16) {
        let (a, is_cmos) = (self.core.registers.accumulator, self.model == Model::Cmos);
        let carry = self.core.registers.status.contains(Status::PS_CARRY);
        let input = OpInput::UseImmediate(value);
        self.core.execute_instruction((instruction, AddressingMode::Immediate, input));
        let registers = &mut self.core.registers;
        match instruction {
            Instruction::ADC => decimal::correct_sum(registers, is_cmos, a, value, carry),
            Instruction::ARR => decimal::correct_rotation(registers, a & value),
            _ => decimal::correct_difference(registers, is_cmos, a, value, carry),
        }
        if is_cmos {
            self.bus_mut().fetch(idle_address);
        }
    }

    /// The target's high byte is fetched last, so a push can overwrite it. The crate fetches it
    /// first.
    fn jump_to_subroutine(&mut self) {
        let low = next_byte(&mut self.core.registers, &mut self.core.memory.bus);
        self.read_stack();
        let CPU { registers, memory, .. } = &mut self.core;
        for byte in registers.program_counter.to_be_bytes() {
            memory.bus.write(registers.stack_pointer.to_u16(), byte);
            registers.stack_pointer.decrement();
        }
        registers.program_counter =
            u16::from_le_bytes([low, next_byte(registers, &mut memory.bus)]);
    }

    fn read_stack(&mut self) {
        let top = self.core.registers.stack_pointer.to_u16();
        self.bus_mut().fetch(top);
    }
}
