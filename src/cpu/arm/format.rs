//! Instruction formats, told apart as far as timing and control flow need.

use super::{PC, SP, Width};

/// An ARM word or a Thumb halfword.
#[derive(Clone, Copy)]
pub struct Opcode(pub u32);

impl Opcode {
    pub fn bit(self, n: u32) -> bool {
        self.0 >> n & 1 != 0
    }

    /// An ARM instruction's condition.
    pub fn condition(self) -> u8 {
        (self.0 >> 28) as u8
    }

    /// The bytes that B or BL adds to the PC, where its field counts instructions of `width`.
    pub fn branch_distance(self, width: Width) -> i32 {
        ((self.0 << 8) as i32 >> 8) * width.bytes() as i32
    }

    /// The four-bit register field that starts at bit `n`.
    pub fn register(self, n: u32) -> usize {
        (self.0 >> n & 15) as usize
    }

    /// The three-bit register field that starts at bit `n`.
    pub fn low_register(self, n: u32) -> usize {
        (self.0 >> n & 7) as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arm {
    DataProcessing,
    StatusRead,
    StatusWrite,
    Multiply,
    MultiplyLong,
    Swap,
    Transfer,
    HalfwordTransfer,
    BlockTransfer,
    Branch,
    BranchExchange,
    SoftwareInterrupt,
    /// This includes coprocessor instructions, as there is no coprocessor, and unpredictable uses
    /// of r15.
    Undefined,
}

impl Arm {
    #[inline]
    pub fn of(op: Opcode) -> Self {
        let is_pc = |field| op.register(field) == PC;
        let unless = |forbidden, format| if forbidden { Self::Undefined } else { format };
        let writes_back_pc = || is_pc(16) && (!op.bit(24) || op.bit(21));
        // TST, TEQ, CMP and CMN without S would do nothing, so their space is reused.
        let reused = op.0 & 0x0190_0000 == 0x0100_0000;
        match op.0 >> 25 & 7 {
            0 if op.0 & 0xF0 == 0x90 => match op.0 >> 20 & 0x1F {
                0x00..=0x03 => unless(is_pc(16), Self::Multiply),
                0x08..=0x0F => unless(is_pc(16) || is_pc(12), Self::MultiplyLong),
                0x10 | 0x14 => unless(op.0 & 0xF00 != 0 || is_pc(12), Self::Swap),
                _ => Self::Undefined,
            },
            0 if op.0 & 0x90 == 0x90 => {
                let signed_store = !op.bit(20) && op.bit(6);
                let stray_bits = !op.bit(22) && op.0 & 0xF00 != 0;
                unless(signed_store || stray_bits || writes_back_pc(), Self::HalfwordTransfer)
            }
            0 if reused => match op.0 & 0x0020_00F0 {
                0 => unless(is_pc(12), Self::StatusRead),
                0x0020_0000 => unless(is_pc(0), Self::StatusWrite),
                _ => unless(op.0 & 0x0FFF_FFF0 != 0x012F_FF10, Self::BranchExchange),
            },
            0 => unless(op.bit(4) && is_pc(8), Self::DataProcessing),
            1 if reused => unless(!op.bit(21), Self::StatusWrite),
            1 => Self::DataProcessing,
            2 => unless(writes_back_pc(), Self::Transfer),
            3 => unless(op.bit(4) || writes_back_pc(), Self::Transfer),
            4 => unless(is_pc(16), Self::BlockTransfer),
            5 => Self::Branch,
            7 if op.bit(24) => Self::SoftwareInterrupt,
            _ => Self::Undefined,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thumb {
    /// One cycle, no data and no branch. The first half of BL is one of these.
    Simple,
    ShiftByRegister,
    Multiply,
    HighRegister,
    Load,
    LoadHalfword,
    Store,
    PushPop,
    BlockTransfer,
    ConditionalBranch,
    /// B, BX and the second half of BL.
    Branch,
    SoftwareInterrupt,
    Undefined,
}

impl Thumb {
    #[inline]
    pub fn of(op: Opcode) -> Self {
        match op.0 >> 8 {
            0x40..=0x43 => match op.0 >> 6 & 15 {
                2..=4 | 7 => Self::ShiftByRegister,
                13 => Self::Multiply,
                _ => Self::Simple,
            },
            0x00..=0x3F | 0xA0..=0xB0 | 0xF0..=0xF7 => Self::Simple,
            0x44..=0x46 => Self::HighRegister,
            0x5A | 0x5B | 0x5E | 0x5F | 0x88..=0x8F => Self::LoadHalfword,
            0x50..=0x55 | 0x60..=0x67 | 0x70..=0x77 | 0x80..=0x87 | 0x90..=0x97 => Self::Store,
            0x48..=0x9F => Self::Load,
            0xB4 | 0xB5 | 0xBC | 0xBD => Self::PushPop,
            0xC0..=0xCF => Self::BlockTransfer,
            0xD0..=0xDD => Self::ConditionalBranch,
            0xDF => Self::SoftwareInterrupt,
            0x47 | 0xE0..=0xE7 | 0xF8..=0xFF => Self::Branch,
            _ => Self::Undefined,
        }
    }
}

/// LDM, STM, PUSH or POP, in either instruction set.
#[derive(Clone, Copy)]
pub struct BlockFields {
    pub base: usize,
    pub load: bool,
    pub ascending: bool,
    /// The address moves before each transfer.
    pub before: bool,
    pub write_back: bool,
    pub empty: bool,
    pub loads_pc: bool,
}

impl BlockFields {
    /// `.... 100P USWL nnnn llll llll llll llll`
    pub fn arm(op: Opcode) -> Self {
        Self {
            base: op.register(16),
            load: op.bit(20),
            ascending: op.bit(23),
            before: op.bit(24),
            write_back: op.bit(21),
            empty: op.0 & 0xFFFF == 0,
            loads_pc: op.bit(20) && op.bit(15),
        }
    }

    /// `1100 Lnnn llll llll`
    pub fn thumb(op: Opcode) -> Self {
        Self {
            base: op.low_register(8),
            load: op.bit(11),
            ascending: true,
            before: false,
            write_back: true,
            empty: op.0 & 0xFF == 0,
            loads_pc: false,
        }
    }

    /// `1011 L10R llll llll`
    pub fn push_pop(op: Opcode) -> Self {
        let load = op.bit(11);
        Self {
            base: SP,
            load,
            ascending: load,
            before: !load,
            write_back: true,
            empty: op.0 & 0x1FF == 0,
            loads_pc: load && op.bit(8),
        }
    }
}
