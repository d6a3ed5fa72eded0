//! Calls the original's routines on an emulated machine, and looks at its RAM.

use super::mode::{RING_BYTES, RING_OFFSET};
use super::profile::CamelotCode;
use crate::error::{Error, Result, bail};
use crate::gba::{FRAME_CYCLES, Machine, Rom, Stop};

/// Where the library keeps the address of its SoundInfo.
pub const SOUND_INFO_POINTER: u32 = 0x0300_7FF0;
/// "Smsh": SoundInfo and each player hold it while they are open and unlocked.
pub const IDENT: u32 = 0x6873_6D53;
/// The offset of `IDENT` in a player.
pub const PLAYER_IDENT: u32 = 0x34;
/// The size of SoundInfo with one ring, as in the mono revision.
const SOUND_INFO_BYTES: usize = RING_OFFSET as usize + RING_BYTES;
pub const WAITCNT: u32 = 0x0400_0204;
/// What nearly every game sets: 3 + 1 wait states on the cartridge, and prefetch.
pub const USUAL_WAIT_STATES: u32 = 0x4014;

/// Offsets in SoundInfo that are not part of the traced state.
pub mod sound_info {
    pub const DMA_COUNTDOWN: u32 = 0x04;
    pub const RATE_INDEX: u32 = 0x08;
    pub const PSG_COUNTER: u32 = 0x0A;
    pub const MAX_LINES: u32 = 0x0C;
    pub const PSG_CHANNELS: u32 = 0x1C;
    pub const PSG_UPDATE: u32 = 0x28;
    pub const PCM_CHANNELS: u32 = 0x50;
}

#[derive(Clone)]
pub struct Guest {
    pub machine: Machine,
}

impl Guest {
    /// A machine that is ready for the first call of the sound-only boot.
    pub fn new(rom: &Rom, camelot: Option<&CamelotCode>) -> Self {
        const IWRAM_BYTES: u32 = 0x8000;
        let mut machine = Machine::new(rom.clone());
        if let Some(&CamelotCode { block: [from, to, bytes], .. }) = camelot {
            for offset in (0..bytes.min(IWRAM_BYTES)).step_by(4) {
                machine.poke(to.wrapping_add(offset), 4, rom.read32(from.wrapping_add(offset)));
            }
        }
        machine.poke(WAITCNT, 2, USUAL_WAIT_STATES);
        Self { machine }
    }

    /// Calls a routine, which must return within `frames`.
    pub fn call(&mut self, routine: u32, args: &[u32], frames: u64) -> Result<()> {
        self.machine.begin_call(routine, args);
        self.finish_call(frames)
    }

    /// Runs on until the call that has been begun returns.
    pub fn finish_call(&mut self, frames: u64) -> Result<()> {
        self.run(None, frames)
    }

    /// Runs on until the guest enters `routine`.
    pub fn run_to(&mut self, routine: u32, frames: u64) -> Result<()> {
        self.run(Some(routine), frames)
    }

    fn run(&mut self, goal: Option<u32>, frames: u64) -> Result<()> {
        self.machine.set_breakpoint(goal);
        match (
            self.machine.run(self.machine.now() + frames * FRAME_CYCLES).map_err(Error::from)?,
            goal,
        ) {
            (Stop::Breakpoint, _) | (Stop::Returned, None) => Ok(()),
            (Stop::Returned, Some(goal)) => {
                bail!(Emulation, "the driver returned without calling {:#010x}", goal & !1)
            }
            (Stop::Reached, _) => bail!(
                Emulation,
                "the driver is still busy after {frames} frames, at {:#010x}; the song probably loops without waiting",
                self.machine.register(15)
            ),
        }
    }

    pub fn ram(&self, address: u32, bytes: usize) -> Result<&[u8]> {
        let ram = self.machine.peek(address, bytes);
        ram.ok_or_else(|| Error::new(format!("the driver's data at {address:#010x} is not in RAM")))
    }

    /// A byte of RAM; 0 elsewhere.
    pub fn byte(&self, address: u32) -> u8 {
        self.machine.peek(address, 1).map_or(0, |bytes| bytes[0])
    }

    /// A word of RAM; 0 elsewhere.
    pub fn word(&self, address: u32) -> u32 {
        let bytes = self.machine.peek(address, 4).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    /// The address of SoundInfo, if the driver has been initialised.
    pub fn sound_info(&self) -> Option<u32> {
        let address = self.word(SOUND_INFO_POINTER);
        (self.word(address) == IDENT && self.ram(address, SOUND_INFO_BYTES).is_ok())
            .then_some(address)
    }
}
