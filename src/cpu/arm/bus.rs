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

    /// The little-endian value that is `offset` into `bytes`, if they reach that far.
    #[inline]
    pub fn read(self, bytes: &[u8], offset: usize) -> Option<u32> {
        let bytes = bytes.get(offset..)?;
        Some(match self {
            Self::Byte => (*bytes.first()?).into(),
            Self::Half => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::Word => u32::from_le_bytes(*bytes.first_chunk()?),
        })
    }

    /// Stores the low part of `value`, little-endian, `offset` into `bytes`.
    #[inline]
    pub(super) fn write(self, bytes: &mut [u8], offset: usize, value: u32) {
        let len = self.bytes() as usize;
        bytes[offset..][..len].copy_from_slice(&value.to_le_bytes()[..len]);
    }
}

/// The kind of a bus cycle, which the ARM manual calls N or S.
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

/// The top byte of every address in the RAM whose every access takes one cycle.
pub const FAST_RAM: u32 = 0x03;
/// The size of the fast RAM, which repeats through its region. It is also the size of a page of
/// code.
pub const PAGE_BYTES: usize = 0x8000;

/// A bus that lets a core keep the time itself, for as long as nothing else is due to happen.
///
/// Plain memory is RAM or ROM: reading it has no effect, and gives the bytes that it stores.
/// Methods that take `now` leave the bus's clock alone, and [`resume_at`](Self::resume_at) then
/// sets it.
pub trait Direct: Bus {
    /// The most cycles that an access to plain memory takes, for each halfword or part of one.
    const SLOWEST_HALFWORD_CYCLES: u32;

    /// The present cycle.
    fn now(&self) -> u64;

    /// The first cycle at which the CPU may not have the bus to itself, or must hand control back.
    fn quiet_until(&self, irq_masked: bool) -> u64;

    /// The first cycle at which a read of `addr` may give a new value without any write or event.
    /// This is the present cycle if the read has an effect, or if code at `addr` is not plain
    /// memory.
    fn steady_until(&self, addr: u32) -> u64;

    /// Sets the clock, and records the address and width of the latest opcode fetch.
    fn resume_at(&mut self, now: u64, fetched: u32, width: Width);

    /// Skips iterations of an idle loop. The core has just branched to `target`, and the bus is
    /// left as if the same branch had been made later and had ended at cycle `end`.
    fn repeat_refill(&mut self, end: u64, target: u32, width: Width);

    /// The RAM at [`FAST_RAM`].
    fn fast_ram(&self) -> &[u8; PAGE_BYTES];

    /// The RAM at [`FAST_RAM`].
    fn fast_ram_mut(&mut self) -> &mut [u8; PAGE_BYTES];

    /// The page of ROM that holds `addr`, as far as it is filled. Empty if `addr` is elsewhere.
    fn rom_page(&self, addr: u32) -> &[u8];

    /// What plain memory other than the fast RAM holds at `addr`.
    fn plain(&self, addr: u32, width: Width) -> Option<u32>;

    /// Whether `addr` is in plain RAM other than the fast RAM.
    fn is_slow_ram(&self, addr: u32) -> bool;

    /// Writes to an address for which [`is_slow_ram`](Self::is_slow_ram) is true.
    fn set_slow_ram(&mut self, addr: u32, width: Width, value: u32);

    /// The cycles of an opcode fetch from ROM that begins at `now`.
    fn fetch_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u32;

    /// The cycles of a data access to plain memory that begins at `now`.
    ///
    /// While code runs from the fast RAM, a core may reuse the answer for another N read of the
    /// same width and top address byte. That read takes as long, and changes nothing more in the
    /// bus.
    fn data_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u32;
}
