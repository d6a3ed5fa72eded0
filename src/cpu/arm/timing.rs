//! Which bus cycles an instruction makes, after the data sheet's "Instruction cycle operations".
//!
//! Every instruction fetches, then moves its data, then spends its internal cycles, and then
//! refills the pipeline if it wrote the PC.

use super::format::{Arm, Opcode, Thumb};
use super::{Access, Bus, Width};

/// The two opcodes fetched ahead, and whether the next cycles continue a burst.
#[derive(Clone)]
pub struct Pipeline {
    /// The address of `slots[0]`, which executes next.
    pc: u32,
    width: Width,
    slots: [u32; 2],
    next_fetch: Access,
    next_data: Access,
}

impl Pipeline {
    pub const EMPTY: Self = Self {
        pc: 0,
        width: Width::Word,
        slots: [0; 2],
        next_fetch: Access::NonSequential,
        next_data: Access::NonSequential,
    };

    pub fn pc(&self) -> u32 {
        self.pc
    }

    /// The size of an instruction.
    pub fn width(&self) -> Width {
        self.width
    }

    /// An instruction's first cycle: fetches two ahead, and yields the opcode to execute.
    #[inline]
    pub fn advance(&mut self, bus: &mut impl Bus) -> Opcode {
        let size = self.width.bytes();
        let fetched = bus.fetch(self.pc.wrapping_add(2 * size), self.width, self.next_fetch);
        let opcode = Opcode(self.slots[0]);
        self.slots = [self.slots[1], fetched];
        self.pc = self.pc.wrapping_add(size);
        self.next_fetch = Access::Sequential;
        self.next_data = Access::NonSequential;
        opcode
    }

    /// A write to the PC costs N + S, and drops the target's low bits.
    pub fn refill(&mut self, bus: &mut impl Bus, target: u32, width: Width) {
        self.pc = width.align(target);
        self.width = width;
        self.slots = [
            bus.fetch(self.pc, width, Access::NonSequential),
            bus.fetch(self.pc.wrapping_add(width.bytes()), width, Access::Sequential),
        ];
        self.next_fetch = Access::Sequential;
    }

    #[inline]
    pub fn read(&mut self, bus: &mut impl Bus, addr: u32, width: Width) -> u32 {
        let access = self.data_access();
        bus.read(width.align(addr), width, access)
    }

    #[inline]
    pub fn write(&mut self, bus: &mut impl Bus, addr: u32, width: Width, value: u32) {
        let access = self.data_access();
        bus.write(width.align(addr), width, access, value);
    }

    /// The fetch after an internal cycle is N on the GBA, whose cartridge forgets its burst.
    #[inline]
    pub fn internal(&mut self, bus: &mut impl Bus, cycles: u32) {
        if cycles != 0 {
            bus.internal(cycles);
            self.next_fetch = Access::NonSequential;
        }
    }

    /// An instruction's first data access is N and the rest are S; the fetch after them is N.
    fn data_access(&mut self) -> Access {
        self.next_fetch = Access::NonSequential;
        std::mem::replace(&mut self.next_data, Access::Sequential)
    }
}

/// The I cycles of an ARM instruction, given the registers as they are before it.
#[inline]
pub fn arm_internal_cycles(format: Arm, op: Opcode, register: impl Fn(usize) -> u32) -> u32 {
    let accumulate = u32::from(op.bit(21));
    match format {
        Arm::DataProcessing => u32::from(!op.bit(25) && op.bit(4)),
        Arm::Transfer | Arm::HalfwordTransfer | Arm::BlockTransfer => u32::from(op.bit(20)),
        Arm::Swap => 1,
        Arm::Multiply => multiply_cycles(register(op.register(8)), true) + accumulate,
        Arm::MultiplyLong => multiply_cycles(register(op.register(8)), op.bit(22)) + accumulate + 1,
        _ => 0,
    }
}

/// The I cycles of a Thumb instruction, given the registers as they are before it.
#[inline]
pub fn thumb_internal_cycles(format: Thumb, op: Opcode, register: impl Fn(usize) -> u32) -> u32 {
    match format {
        Thumb::ShiftByRegister | Thumb::Load | Thumb::LoadHalfword => 1,
        Thumb::PushPop | Thumb::BlockTransfer => u32::from(op.bit(11)),
        Thumb::Multiply => multiply_cycles(register(op.low_register(0)), true),
        _ => 0,
    }
}

/// The multiplier is consumed a byte a cycle, until only zeros (or, if signed, ones) are left.
fn multiply_cycles(multiplier: u32, signed: bool) -> u32 {
    let significant = if signed && (multiplier as i32) < 0 { !multiplier } else { multiplier };
    4 - (significant | 1).leading_zeros() / 8
}
