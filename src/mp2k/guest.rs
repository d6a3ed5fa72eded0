//! Calls the original's routines on an emulated machine, and looks at its RAM.

use crate::cpu::arm::PC;
use crate::error::{Error, Result, bail};
use crate::gba::{FRAME_CYCLES, Machine, Rom, Stop};

/// Where the library keeps the address of its SoundInfo.
pub const SOUND_INFO_POINTER: u32 = 0x0300_7FF0;
/// "Smsh": SoundInfo and each player hold it while they are open and unlocked.
pub const IDENT: u32 = 0x6873_6D53;
/// What turning VSync off adds to SoundInfo's `IDENT`.
pub const VSYNC_OFF: u32 = 10;
/// The offset of a player's status.
pub const PLAYER_STATUS: u32 = 0x04;
/// The offset of `IDENT` in a player.
pub const PLAYER_IDENT: u32 = 0x34;
/// The offset in a player of its pointer to the MEMACC area.
pub const PLAYER_MEMORY_POINTER: u32 = 0x18;
/// How long a game may take from power-on to the initialisation of its sound: 5 s.
pub const START_UP_FRAMES: u64 = 300;
pub const DMA1_SOURCE: u32 = 0x0400_00BC;
pub const IME: u32 = 0x0400_0208;
pub const WAITCNT: u32 = 0x0400_0204;
/// What nearly every game sets: 3 + 1 wait states on the cartridge, and prefetch.
pub const USUAL_WAIT_STATES: u32 = 0x4014;

/// Offsets in SoundInfo that are not part of the traced state.
pub mod sound_info {
    pub const DMA_COUNTDOWN: u32 = 0x04;
    pub const REVERB: u32 = 0x05;
    pub const MASTER_VOLUME: u32 = 0x07;
    pub const RATE_INDEX: u32 = 0x08;
    pub const PSG_COUNTER: u32 = 0x0A;
    pub const RING_FRAMES: u32 = 0x0B;
    pub const MAX_LINES: u32 = 0x0C;
    pub const PSG_CHANNELS: u32 = 0x1C;
    pub const PLAYER_ROUTINE: u32 = 0x20;
    pub const NEWEST_PLAYER: u32 = 0x24;
    pub const PSG_UPDATE: u32 = 0x28;
}

/// A routine of the driver that an interrupt ran in the middle of another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interruption {
    /// With the number of the machine's pending events at its entry.
    VSync(usize),
    Main,
}

#[derive(Clone)]
pub struct Guest {
    pub machine: Machine,
    /// VSync and the main routine, if an interrupt may call them in the middle of another routine.
    pub interrupt_routines: Option<[u32; 2]>,
    /// Each time that it has done so, and was not locked out.
    pub interruptions: Vec<Interruption>,
}

impl Guest {
    /// A machine that is ready for the first call of the sound-only boot. `block` is code to copy
    /// to RAM first: from, to, and bytes.
    pub fn new(rom: &Rom, block: Option<[u32; 3]>) -> Self {
        const IWRAM_BYTES: u32 = 0x8000;
        let mut machine = Machine::new(rom.clone());
        if let Some([from, to, bytes]) = block {
            for offset in (0..bytes.min(IWRAM_BYTES)).step_by(4) {
                machine.poke(to.wrapping_add(offset), 4, rom.read32(from.wrapping_add(offset)));
            }
        }
        machine.poke(WAITCNT, 2, USUAL_WAIT_STATES);
        Self::of_machine(machine)
    }

    pub fn of_machine(machine: Machine) -> Self {
        Self { machine, interrupt_routines: None, interruptions: Vec::new() }
    }

    /// Calls a routine, which must return within `frames`.
    pub fn call(&mut self, routine: u32, args: &[u32], frames: u64) -> Result<()> {
        self.machine.begin_call(routine, args);
        self.finish_call(frames)
    }

    /// Runs on until the call that has been begun returns.
    pub fn finish_call(&mut self, frames: u64) -> Result<()> {
        self.run_to(None, frames)
    }

    /// Runs on until the guest branches to `goal` or, without one, returns from the call that has
    /// been begun.
    pub fn run_to(&mut self, goal: Option<u32>, frames: u64) -> Result<()> {
        let (goal, deadline) = (goal.map(|it| it & !1), self.machine.now() + frames * FRAME_CYCLES);
        self.machine
            .set_breakpoint(goal.into_iter().chain(self.interrupt_routines.into_iter().flatten()));
        loop {
            match (self.machine.run(deadline).map_err(Error::from)?, goal) {
                (Stop::Breakpoint, _) if Some(self.machine.register(PC)) != goal => {
                    self.note_interruption()
                }
                (Stop::Breakpoint, _) | (Stop::Returned, None) => return Ok(()),
                (Stop::Returned, Some(goal)) => {
                    bail!(Emulation, "the driver returned without calling {goal:#010x}")
                }
                (Stop::Reached, _) => bail!(
                    Emulation,
                    "the driver is still busy after {frames} frames, at {:#010x}; the song probably loops without waiting",
                    self.machine.register(PC)
                ),
            }
        }
    }

    fn note_interruption(&mut self) {
        let entry = self.machine.register(PC);
        if self.interrupt_routines.is_some_and(|[_, main]| main & !1 == entry) {
            // Until the PSG is set up, the main routine leaves no trace.
            let has_psg = |info| self.word(info + sound_info::PSG_CHANNELS) != 0;
            self.interruptions
                .extend(self.sound_info().is_some_and(has_psg).then_some(Interruption::Main));
        } else if self.takes_vsync() {
            self.interruptions.push(Interruption::VSync(self.machine.pending_events().len()));
        }
    }

    pub fn disable_interrupts(&mut self) {
        self.machine.poke(IME, 2, 0);
    }

    /// Copies whole words to RAM.
    pub fn write_words(&mut self, address: u32, bytes: &[u8]) {
        for (address, &word) in (address..).step_by(4).zip(bytes.as_chunks().0) {
            self.machine.poke(address, 4, u32::from_le_bytes(word));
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

    /// How often SoundInfo is locked, plus [`VSYNC_OFF`] if VSync is off. Before the driver has been
    /// initialised, it is some large number.
    pub fn lock(&self) -> u32 {
        self.word(self.word(SOUND_INFO_POINTER)).wrapping_sub(IDENT)
    }

    /// Whether VSync would act if it were called now.
    pub fn takes_vsync(&self) -> bool {
        self.lock() <= 1
    }

    /// The address of SoundInfo, if the driver has been initialised and is not busy.
    pub fn sound_info(&self) -> Option<u32> {
        (self.lock() == 0).then(|| self.word(SOUND_INFO_POINTER))
    }
}
