//! Brings a machine to the first instruction of a program, or of a disk's boot.

use super::options::ProgramOptions;
use crate::apple2::binary::MAX_BYTES;
use crate::apple2::memory::{CARD_RAM, IO};
use crate::apple2::{Binary, Fault, Machine};
use crate::cpu::mos6502::Registers;
use crate::error::{Result, bail};

/// What DOS 3.3 leaves for a program: the top of free memory, and a routine that reconnects DOS to
/// the screen and the keyboard, which here only returns.
const DOS_LEFTOVERS: [(u16, &[u8]); 2] = [(0x0073, &[0x00, 0x96]), (0x03EA, &[0x60])];
/// A boot sector has read the boot ROM by this time, if it is going to. It is about 4 s.
const LOADER_CYCLES: u64 = 4_000_000;
/// Where ProDOS finds the slot and drive that it was loaded from: slot 6, drive 1.
const PRODOS_UNIT: (u16, u8) = (0x0043, 0x60);

/// Bytes to load, and the name of the file or the option that they came from.
#[derive(Clone)]
pub(super) struct Block {
    pub name: String,
    pub address: u16,
    pub bytes: Vec<u8>,
}

impl Block {
    fn check(&self) -> Result<()> {
        let Self { name, address, bytes } = self;
        let (length, end) = (bytes.len(), usize::from(*address) + bytes.len());
        if length == 0 {
            bail!("{name}: there are no bytes to load");
        }
        if end > MAX_BYTES {
            bail!("{name}: {length} bytes loaded at ${address:04X} do not fit in 64 KiB");
        }
        // A dump of memory may reach into I/O space, but no more than that.
        if (IO..CARD_RAM).contains(address) && end <= CARD_RAM.into() {
            bail!("{name}: there is no RAM at ${address:04X}");
        }
        Ok(())
    }

    fn holds(&self, address: u16) -> bool {
        address
            .checked_sub(self.address)
            .is_some_and(|offset| usize::from(offset) < self.bytes.len())
    }
}

/// Blocks of memory, and the registers with which they are called.
pub(super) struct Launch {
    pub blocks: Vec<Block>,
    pub registers: Registers,
}

impl Launch {
    /// Loads `blocks` in order, and then the pokes. The first block is the program.
    pub fn new(mut blocks: Vec<Block>, options: &ProgramOptions) -> Result<Self> {
        let poke = |(address, bytes)| Block { name: "--poke".to_owned(), address, bytes };
        blocks.extend(options.pokes.iter().cloned().map(poke));
        blocks.iter().try_for_each(Block::check)?;
        let Some(Block { name, address, bytes }) = blocks.first() else {
            bail!(Usage, "no program was given")
        };
        let entry = options.entry.unwrap_or(*address);
        if entry < CARD_RAM && !blocks.iter().any(|block| block.holds(entry)) {
            bail!(
                "{name}: the entry ${entry:04X} is outside the {} bytes loaded at ${address:04X}",
                bytes.len()
            );
        }
        let mut registers = Machine::call_registers(entry);
        options.registers.iter().for_each(|&(register, value)| register.set(&mut registers, value));
        Ok(Self { blocks, registers })
    }

    /// Starts it on a machine that is at its prompt.
    pub fn begin(&self, machine: &mut Machine) {
        DOS_LEFTOVERS.iter().for_each(|(address, bytes)| machine.load(*address, bytes));
        self.blocks.iter().for_each(|block| machine.load(block.address, &block.bytes));
        machine.begin_call_with(self.registers);
    }
}

/// Starts a boot. `prodos` is the disk's file of that name, if it has one.
///
/// ProDOS's boot sector copies the real boot ROM's code and patches it, which cannot work with any
/// other code. All that it then does is to load the file PRODOS and jump to it, so we do that.
pub(super) fn begin_boot(machine: &mut Machine, prodos: Option<&Binary>) {
    machine.begin_reset();
    let Some(Binary { address: Some(address), bytes }) = prodos else { return };
    let mut trial = machine.clone();
    if let Err(Fault::RomAsData { address: 0xC600..=0xC6FF, .. }) = trial.run(LOADER_CYCLES) {
        trial.load(*address, bytes);
        trial.load(PRODOS_UNIT.0, &[PRODOS_UNIT.1]);
        trial.jump(Registers { pc: *address, ..trial.registers() });
        *machine = trial;
    }
}
