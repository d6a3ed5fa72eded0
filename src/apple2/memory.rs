//! RAM and ROM, and which of their pages the CPU sees under the present switches.

use std::ops::Range;

use super::language_card::LanguageCard;
use super::rom::{self, Roms};
use super::switches::{Switch, Switches};
use crate::cpu::mos6502::Model;

/// Offsets in `bytes`. Each bank of RAM keeps its language card's bank 1 at $C000.
const MAIN: usize = 0;
const AUX: usize = 0x1_0000;
const ROM: usize = 0x2_0000;
const BOOT_ROM: usize = ROM + rom::BYTES;
/// Writes to ROM go here.
const DISCARDED: usize = BOOT_ROM + 0x100;
const BYTES: usize = DISCARDED + 0x100;
/// The offset of a page that needs the bus's attention. The bounds check then tells it from memory.
const SPECIAL: u32 = BYTES as u32;

pub(super) const IO: u16 = 0xC000;
pub(super) const CARD_RAM: u16 = 0xD000;
const BOOT_PAGE: usize = 0xC6;

/// What answers when the CPU reads a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    Ram,
    Io,
    EmptySlot,
    /// A ROM of the user's.
    Rom,
    SubstituteRom,
    SubstituteBootRom,
}

#[derive(Clone)]
pub(super) struct Memory {
    bytes: Box<[u8; BYTES]>,
    /// For each page, its offset in `bytes` for each kind of access, or [`SPECIAL`].
    fetches: [u32; 256],
    reads: [u32; 256],
    writes: [u32; 256],
    regions: [Region; 256],
    switches: Switches,
    card: LanguageCard,
    /// The ROM from $D000 up, which a dump may replace.
    rom: Region,
    internal_slot_rom: Region,
    boot_rom: Region,
    has_controller: bool,
    pub is_iie: bool,
}

impl Memory {
    pub fn new(roms: &Roms, model: Model) -> Self {
        let mut bytes: Box<[u8; BYTES]> =
            vec![0; BYTES].try_into().expect("the length is the array's");
        bytes[ROM..BOOT_ROM].copy_from_slice(&roms.main(model));
        bytes[BOOT_ROM..DISCARDED].copy_from_slice(roms.boot());
        let rom = if roms.has_own_main() { Region::Rom } else { Region::SubstituteRom };
        let mut memory = Self {
            bytes,
            fetches: [SPECIAL; 256],
            reads: [SPECIAL; 256],
            writes: [SPECIAL; 256],
            regions: [Region::Ram; 256],
            switches: Switches::AFTER_RESET,
            card: LanguageCard::AFTER_RESET,
            rom,
            internal_slot_rom: rom,
            boot_rom: if roms.has_own_boot() { Region::Rom } else { Region::SubstituteBootRom },
            has_controller: false,
            is_iie: roms.is_iie(),
        };
        memory.map_all();
        memory
    }

    /// A byte of an instruction. `None` in $C000-$CFFF.
    #[inline]
    pub fn fetch(&self, address: u16) -> Option<u8> {
        self.bytes.get(offset(&self.fetches, address)).copied()
    }

    /// A byte of data. `None` in $C000-$CFFF and in the substitute ROM.
    #[inline]
    pub fn read(&self, address: u16) -> Option<u8> {
        self.bytes.get(offset(&self.reads, address)).copied()
    }

    /// The byte that a write changes. `None` in $C000-$CFFF.
    #[inline]
    pub fn cell(&mut self, address: u16) -> Option<&mut u8> {
        self.bytes.get_mut(offset(&self.writes, address))
    }

    /// The byte of RAM or of any ROM. `None` where none answers.
    pub fn peek(&self, address: u16) -> Option<u8> {
        let page = usize::from(address >> 8);
        self.fetch(address).or_else(|| match self.region(address) {
            Region::Io | Region::EmptySlot => None,
            _ if self.is_internal(page) => Some(self.bytes[ROM + usize::from(address - IO)]),
            _ => Some(self.bytes[BOOT_ROM + usize::from(address & 0xFF)]),
        })
    }

    /// The byte of main RAM, which the video reads whatever the CPU sees.
    pub fn main(&self, address: u16) -> u8 {
        self.bytes[MAIN + usize::from(address)]
    }

    #[inline]
    pub fn region(&self, address: u16) -> Region {
        self.regions[usize::from(address >> 8)]
    }

    pub fn switches(&self) -> Switches {
        self.switches
    }

    pub fn card(&self) -> LanguageCard {
        self.card
    }

    pub fn set_switches(&mut self, switches: Switches) {
        let old = std::mem::replace(&mut self.switches, switches);
        // Some programs flip the video's switches many times in each line.
        let only_video = [Switch::Text, Switch::Mixed, Switch::Page2, Switch::HighResolution];
        let banking = |switches: Switches| {
            let ignored =
                if switches.is_on(Switch::Store80) { &only_video[..2] } else { &only_video };
            ignored.iter().fold(switches, |switches, &it| switches.with(it, false))
        };
        if banking(old) != banking(switches) {
            self.map_all();
        }
    }

    pub fn switch_card(&mut self, address: u16, is_read: bool) {
        self.card.switch(address, is_read);
        self.map_card();
    }

    pub fn add_controller(&mut self) {
        self.has_controller = true;
        self.map_all();
    }

    /// See [`Machine::load`](super::Machine::load).
    pub fn load(&mut self, address: u16, bytes: &[u8]) {
        let in_card =
            bytes.get(usize::from(CARD_RAM.saturating_sub(address))..).unwrap_or_default();
        let is_dump = address < CARD_RAM;
        if in_card.iter().any(|&byte| byte != 0 || !is_dump) {
            (self.card.reads_ram, self.card.writes_ram) = (true, true);
            self.map_card();
        }
        for (address, &value) in (address..=u16::MAX).zip(bytes) {
            self.cell(address).into_iter().for_each(|cell| *cell = value);
        }
        let whole_card = in_card.first_chunk().filter(|_| address <= CARD_RAM);
        if let Some(dump) = whole_card.filter(|it| self.rom != Region::Rom && rom::has_monitor(it))
        {
            self.bytes[BOOT_ROM - dump.len()..BOOT_ROM].copy_from_slice(dump);
            self.rom = Region::Rom;
        }
    }

    fn bank(&self, switch: Switch) -> usize {
        if self.switches.is_on(switch) { AUX } else { MAIN }
    }

    fn map_all(&mut self) {
        let [low, display] = [Switch::AuxZeroPage, Switch::Page2].map(|it| self.bank(it));
        self.map_ram(0..2, low, low);
        self.map_ram(2..0xC0, self.bank(Switch::ReadAux), self.bank(Switch::WriteAux));
        if self.switches.is_on(Switch::Store80) {
            self.map_ram(4..8, display, display);
            if self.switches.is_on(Switch::HighResolution) {
                self.map_ram(0x20..0x40, display, display);
            }
        }
        self.regions[0xC0] = Region::Io;
        for page in 0xC1..0xD0 {
            self.regions[page] = match page {
                _ if self.is_internal(page) => self.internal_slot_rom,
                BOOT_PAGE if self.has_controller => self.boot_rom,
                _ => Region::EmptySlot,
            };
        }
        self.map_card();
    }

    /// Whether a page of $C100-$CFFF shows the IIe's own ROM.
    fn is_internal(&self, page: usize) -> bool {
        let is_on = |switch| self.switches.is_on(switch);
        self.is_iie
            && (is_on(Switch::InternalSlotRoms)
                || page == 0xC3 && !is_on(Switch::Slot3Rom)
                || page >= 0xC8 && is_on(Switch::InternalExpansionRom))
    }

    fn map_ram(&mut self, pages: Range<usize>, read_bank: usize, write_bank: usize) {
        for page in pages {
            self.fetches[page] = (read_bank + (page << 8)) as u32;
            self.reads[page] = self.fetches[page];
            self.writes[page] = (write_bank + (page << 8)) as u32;
        }
    }

    fn map_card(&mut self) {
        let (bank, card) = (self.bank(Switch::AuxZeroPage), self.card);
        let region = if card.reads_ram { Region::Ram } else { self.rom };
        for page in 0xD0..0x100 {
            let ram = bank + ((page - if card.bank_1 && page < 0xE0 { 0x10 } else { 0 }) << 8);
            let read = if card.reads_ram { ram } else { ROM + ((page - 0xC0) << 8) } as u32;
            self.fetches[page] = read;
            self.reads[page] = if region == Region::SubstituteRom { SPECIAL } else { read };
            self.writes[page] = if card.writes_ram { ram } else { DISCARDED } as u32;
            self.regions[page] = region;
        }
    }
}

#[inline]
fn offset(pages: &[u32; 256], address: u16) -> usize {
    pages[usize::from(address >> 8)] as usize + usize::from(address & 0xFF)
}
