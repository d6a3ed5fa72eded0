//! A program in memory, as the BIOS leaves it when it starts the program.

use super::{Machine, ROM_BASE, Rom};

/// Where a multiboot program is loaded.
pub const EWRAM: u32 = 0x0200_0000;

/// What is in memory at the start of a normal boot.
#[derive(Clone)]
pub struct Image {
    /// The cartridge, which is empty for a multiboot program.
    pub rom: Rom,
    /// A multiboot program, from the start of EWRAM.
    pub ewram: Vec<u8>,
    /// The first instruction.
    pub entry: u32,
}

impl Image {
    /// A whole cartridge.
    pub fn of_cartridge(rom: Rom) -> Self {
        Self { rom, ewram: Vec::new(), entry: ROM_BASE }
    }

    /// A console that is about to run the first instruction. It shares the cartridge's bytes.
    pub fn machine(&self) -> Machine {
        let mut machine = Machine::new(self.rom.clone());
        for (addr, &byte) in (EWRAM..).zip(&self.ewram) {
            machine.poke(addr, 1, byte.into());
        }
        machine.begin_call(self.entry, &[]);
        machine
    }
}
