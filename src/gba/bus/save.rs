//! The cartridge's save memory, which starts erased and is never stored.
//!
//! Nothing in a cartridge says which kind it has. It is taken to be SRAM until the program's first
//! write is the one that begins every flash command.

use crate::gba::Rom;

const SRAM_BYTES: usize = 0x8000;
const BANK_BYTES: usize = 0x1_0000;
const SECTOR_BYTES: usize = 0x1000;
const ERASED: u8 = 0xFF;
/// Offset and value of the two writes ahead of each flash command.
const UNLOCK: [(usize, u8); 2] = [(0x5555, 0xAA), (0x2AAA, 0x55)];

#[derive(Clone)]
pub enum Save {
    Untouched,
    Sram(Vec<u8>),
    Flash(Flash),
}

impl Save {
    pub fn read(&self, addr: u32) -> u8 {
        match self {
            Self::Untouched => ERASED,
            Self::Sram(bytes) => bytes[addr as usize % SRAM_BYTES],
            Self::Flash(flash) => flash.read(addr as usize % BANK_BYTES),
        }
    }

    pub fn write(&mut self, addr: u32, value: u8, rom: &Rom) {
        let offset = addr as usize % BANK_BYTES;
        match self {
            Self::Untouched => {
                *self = if (offset, value) == UNLOCK[0] {
                    Self::Flash(Flash::new(rom))
                } else {
                    Self::Sram(vec![ERASED; SRAM_BYTES])
                };
                self.write(addr, value, rom);
            }
            Self::Sram(bytes) => bytes[offset % SRAM_BYTES] = value,
            Self::Flash(flash) => flash.write(offset, value),
        }
    }
}

/// A flash chip whose commands take no time.
#[derive(Clone)]
pub struct Flash {
    bytes: Vec<u8>,
    /// Maker and device. FireRed stays on a blank screen unless it knows them.
    id: [u8; 2],
    bank_start: usize,
    unlock_writes: usize,
    /// The last command, which shapes the next access.
    command: u8,
}

impl Flash {
    const ERASE_CHIP: u8 = 0x10;
    const ERASE_SECTOR: u8 = 0x30;
    const PREPARE_ERASE: u8 = 0x80;
    const IDENTIFY: u8 = 0x90;
    const PROGRAM: u8 = 0xA0;
    const SELECT_BANK: u8 = 0xB0;
    const READ: u8 = 0xF0;

    /// Sanyo's 128 KiB chip if the game has the library for that size, else Panasonic's 64 KiB one.
    fn new(rom: &Rom) -> Self {
        let is_large = rom.bytes().windows(8).step_by(4).any(|text| text == b"FLASH1M_");
        let (id, banks) = if is_large { ([0x62, 0x13], 2) } else { ([0x32, 0x1B], 1) };
        let bytes = vec![ERASED; banks * BANK_BYTES];
        Self { bytes, id, bank_start: 0, unlock_writes: 0, command: Self::READ }
    }

    fn read(&self, offset: usize) -> u8 {
        let id = self.id.get(offset).filter(|_| self.command == Self::IDENTIFY);
        *id.unwrap_or(&self.bytes[self.bank_start + offset])
    }

    fn write(&mut self, offset: usize, value: u8) {
        let at = self.bank_start + offset;
        let unlock_writes = std::mem::take(&mut self.unlock_writes);
        let is_unlocked = unlock_writes == UNLOCK.len();
        match (self.command, value) {
            (Self::PROGRAM, _) => self.bytes[at] = value,
            (Self::SELECT_BANK, _) => {
                self.bank_start = usize::from(value) * BANK_BYTES % self.bytes.len();
            }
            (Self::PREPARE_ERASE, Self::ERASE_CHIP) if is_unlocked => self.bytes.fill(ERASED),
            (Self::PREPARE_ERASE, Self::ERASE_SECTOR) if is_unlocked => {
                self.bytes[at - at % SECTOR_BYTES..][..SECTOR_BYTES].fill(ERASED);
            }
            _ if is_unlocked => return self.command = value,
            _ if (offset, value) == UNLOCK[unlock_writes] => {
                return self.unlock_writes = unlock_writes + 1;
            }
            _ => {}
        }
        self.command = Self::READ;
    }
}
