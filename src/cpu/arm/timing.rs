//! Which bus cycles an instruction makes, after the data sheet's "Instruction cycle operations".
//!
//! Every instruction fetches, then moves its data, then spends its internal cycles, and then
//! refills the pipeline if it wrote the PC.

use super::format::{Arm, Opcode, Thumb};
use super::{Access, Bus, Width};

/// The I cycle in which a load writes its register.
pub const LOAD_CYCLES: u32 = 1;
/// The I cycle in which a shift reads its amount from a register.
pub const REGISTER_SHIFT_CYCLES: u32 = 1;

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

    /// The opcodes at the PC and after it, as they were when they were fetched.
    pub fn slots(&self) -> [u32; 2] {
        self.slots
    }

    /// Whether the next fetch continues a burst.
    pub fn next_fetch(&self) -> Access {
        self.next_fetch
    }

    /// Sets the state after instructions whose cycles the fast tier has already counted.
    pub fn resume(&mut self, pc: u32, slots: [u32; 2], next_fetch: Access) {
        (self.pc, self.slots, self.next_fetch) = (pc, slots, next_fetch);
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
    let multiplier = || register(op.register(8));
    match format {
        Arm::DataProcessing if !op.bit(25) && op.bit(4) => REGISTER_SHIFT_CYCLES,
        Arm::Transfer | Arm::HalfwordTransfer | Arm::BlockTransfer if op.bit(20) => LOAD_CYCLES,
        Arm::Swap => LOAD_CYCLES,
        Arm::Multiply => multiply_cycles(multiplier(), op.bit(21)),
        Arm::MultiplyLong => long_multiply_cycles(multiplier(), op.bit(22), op.bit(21)),
        _ => 0,
    }
}

/// The I cycles of a Thumb instruction, given the registers as they are before it.
#[inline]
pub fn thumb_internal_cycles(format: Thumb, op: Opcode, register: impl Fn(usize) -> u32) -> u32 {
    match format {
        Thumb::ShiftByRegister => REGISTER_SHIFT_CYCLES,
        Thumb::Load | Thumb::LoadHalfword => LOAD_CYCLES,
        Thumb::PushPop | Thumb::BlockTransfer if op.bit(11) => LOAD_CYCLES,
        Thumb::Multiply => multiply_cycles(register(op.low_register(0)), false),
        _ => 0,
    }
}

/// The I cycles of MUL and MLA.
#[inline]
pub fn multiply_cycles(multiplier: u32, accumulates: bool) -> u32 {
    significant_bytes(multiplier, true) + u32::from(accumulates)
}

/// The I cycles of UMULL, UMLAL, SMULL and SMLAL.
#[inline]
pub fn long_multiply_cycles(multiplier: u32, signed: bool, accumulates: bool) -> u32 {
    significant_bytes(multiplier, signed) + u32::from(accumulates) + 1
}

/// The multiplier is consumed a byte a cycle, until only zeros (or, if signed, ones) are left.
#[inline]
fn significant_bytes(multiplier: u32, signed: bool) -> u32 {
    // A table, because the division costs the host three more instructions in every mixer's loop.
    #[rustfmt::skip]
    const BY_TOP_BIT: [u8; 32] = [
        1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2,
        3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4,
    ];
    let ones = if signed { (multiplier as i32 >> 31) as u32 } else { 0 };
    BY_TOP_BIT[((multiplier ^ ones) | 1).ilog2() as usize].into()
}
