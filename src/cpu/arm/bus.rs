//! What an ARM7TDMI sees of the machine around it.

/// The size of a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// 8 bits.
    Byte = 1,
    /// 16 bits.
    Half = 2,
    /// 32 bits.
    Word = 4,
}

impl Width {
    /// The width of 1, 2 or 4 bytes.
    pub fn from_bytes(bytes: u8) -> Option<Self> {
        [Self::Byte, Self::Half, Self::Word].into_iter().find(|&width| width as u8 == bytes)
    }

    /// 1, 2 or 4.
    pub const fn bytes(self) -> u32 {
        self as u32
    }

    /// The bits that a transfer carries.
    pub const fn mask(self) -> u32 {
        u32::MAX >> (32 - 8 * self.bytes())
    }

    /// `addr` without the low bits, which memory ignores.
    pub const fn align(self, addr: u32) -> u32 {
        addr & !(self.bytes() - 1)
    }
}

/// The manual's N and S cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The address is unrelated to the last one.
    NonSequential,
    /// The address follows the last one.
    Sequential,
}

/// Memory and time. Addresses are aligned to their width, and values have no bits beyond it.
pub trait Bus {
    /// Fetches an opcode, two instructions ahead of the one that executes.
    fn fetch(&mut self, addr: u32, width: Width, access: Access) -> u32;

    /// Reads data.
    fn read(&mut self, addr: u32, width: Width, access: Access) -> u32;

    /// Writes data.
    fn write(&mut self, addr: u32, width: Width, access: Access, value: u32);

    /// Spends I cycles, in which the CPU leaves the bus alone.
    fn internal(&mut self, cycles: u32);

    /// Whether the core must hand control back before its next instruction.
    fn needs_attention(&self) -> bool;
}
