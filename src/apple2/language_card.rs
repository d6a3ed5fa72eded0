//! $D000-$FFFF: the ROM sockets, and the 16 KiB of RAM that can stand in for them.
//!
//! The switches follow the card's published behaviour. Unverified: none was tried on hardware.

pub(super) const BASE: u16 = 0xD000;
/// The card has two banks below this address.
const BANKED_END: u16 = 0xE000;
const SPAN: usize = 0x3000;
/// Offsets in `cells`: the RAM with bank 2 comes first, then the ROM, then bank 1.
const ROM: usize = SPAN;
const BANK_1: usize = 2 * SPAN;
const CELLS: usize = BANK_1 + (BANKED_END - BASE) as usize;

#[derive(Clone)]
pub(super) struct LanguageCard {
    /// A cell is `None` until it is loaded or written. The machine can therefore tell a call to
    /// missing firmware from a BRK.
    cells: Box<[Option<u8>]>,
    bank_1: bool,
    reads_ram: bool,
    writes_ram: bool,
    /// Whether the last access to the switches was a read of an odd address.
    write_armed: bool,
}

impl LanguageCard {
    /// Starts with bank 2 readable and writable, which is the state after two reads of $C083.
    pub fn new() -> Self {
        Self {
            cells: vec![None; CELLS].into(),
            bank_1: false,
            reads_ram: true,
            writes_ram: true,
            write_armed: true,
        }
    }

    /// Handles an access to $C080-$C08F. The address's low bits are `B-MM`. B selects bank 1, and
    /// RAM is readable if MM is 00 or 11. An even address forbids writing, and two successive reads
    /// of odd addresses allow it.
    pub fn switch(&mut self, address: u16, is_read: bool) {
        let is_odd = address & 1 != 0;
        self.bank_1 = address & 8 != 0;
        self.reads_ram = matches!(address & 3, 0 | 3);
        self.writes_ram = is_odd && (self.writes_ram || is_read && self.write_armed);
        self.write_armed = is_odd && is_read;
    }

    pub fn read(&self, address: u16) -> Option<u8> {
        self.cells[if self.reads_ram { self.in_ram(address) } else { in_rom(address) }]
    }

    pub fn write(&mut self, address: u16, value: u8) {
        if self.writes_ram {
            self.cells[self.in_ram(address)] = Some(value);
        }
    }

    /// Stores `value` in both the ROM and the selected bank, even if the bank is write-protected.
    pub fn load(&mut self, address: u16, value: u8) {
        self.cells[self.in_ram(address)] = Some(value);
        self.cells[in_rom(address)] = Some(value);
    }

    fn in_ram(&self, address: u16) -> usize {
        usize::from(address - BASE) + if self.bank_1 && address < BANKED_END { BANK_1 } else { 0 }
    }
}

fn in_rom(address: u16) -> usize {
    ROM + usize::from(address - BASE)
}
