//! The memory map, and the count of cycles.
//!
//! | Addresses   | What                                       |
//! |-------------|--------------------------------------------|
//! | $0000-$BFFF | RAM                                        |
//! | $C000-$C00F | the keyboard's latch                       |
//! | $C010-$C01F | any access clears the keyboard's strobe    |
//! | $C030-$C03F | any access flips the speaker               |
//! | $C080-$C08F | the language card's switches               |
//! | $C100-$CFFF | the ROMs of cards in the slots, all absent |
//! | $D000-$FFFF | ROM or the language card                   |
//!
//! Where nothing drives the bus, a real machine reads the byte that the video last fetched, and a
//! IIe reports its modes at $C011-$C01F. Here, all such reads give 0.

use super::keyboard::Keyboard;
use super::language_card::{self, LanguageCard};
use crate::cpu::mos6502::Bus;

pub(super) const IO: u16 = 0xC000;
pub(super) const SLOT_ROMS: u16 = 0xC100;

#[derive(Clone)]
pub(super) struct SystemBus {
    /// The cycle of the next access.
    pub now: u64,
    pub keyboard: Keyboard,
    /// The cycles of the speaker's flips that have not been collected.
    pub toggles: Vec<u64>,
    ram: Box<[u8; IO as usize]>,
    card: LanguageCard,
}

impl SystemBus {
    pub fn new() -> Self {
        Self {
            now: 0,
            keyboard: Keyboard::default(),
            toggles: Vec::new(),
            ram: vec![0; IO as usize].try_into().expect("the length is the array's"),
            card: LanguageCard::new(),
        }
    }

    /// The byte of RAM or ROM at `address`. `None` for I/O space and for ROM that is empty.
    pub fn memory(&self, address: u16) -> Option<u8> {
        match address {
            ..IO => Some(self.ram[usize::from(address)]),
            language_card::BASE.. => self.card.read(address),
            _ => None,
        }
    }

    /// The value that a read would give, without taking a cycle or touching a switch.
    pub fn peek(&self, address: u16) -> u8 {
        match address {
            0xC000..=0xC00F => self.keyboard.latch(self.now),
            _ => self.memory(address).unwrap_or(0),
        }
    }

    pub fn load(&mut self, address: u16, value: u8) {
        match address {
            ..IO => self.ram[usize::from(address)] = value,
            language_card::BASE.. => self.card.load(address, value),
            _ => {}
        }
    }

    /// Kept out of line so that an access to memory stays small enough to inline.
    #[cold]
    fn access_io(&mut self, address: u16, is_read: bool) -> u8 {
        match address {
            0xC010..=0xC01F => self.keyboard.clear_strobe(self.now),
            0xC030..=0xC03F => self.toggles.push(self.now),
            0xC080..=0xC08F => self.card.switch(address, is_read),
            _ => {}
        }
        self.peek(address)
    }
}

impl Bus for SystemBus {
    #[inline]
    fn read(&mut self, address: u16) -> u8 {
        let value = match address {
            IO..language_card::BASE => self.access_io(address, true),
            _ => self.memory(address).unwrap_or(0),
        };
        self.now += 1;
        value
    }

    #[inline]
    fn write(&mut self, address: u16, value: u8) {
        match address {
            ..IO => self.ram[usize::from(address)] = value,
            language_card::BASE.. => self.card.write(address, value),
            _ => _ = self.access_io(address, false),
        }
        self.now += 1;
    }
}
