//! The Game Boy Advance as a platform, and the options of any run on it.

use super::{CLOCK, Cores, FRAME_CYCLES, LINE_CYCLES, PsgHearing, SoundChip, decode_write};
use crate::Result;
use crate::engine::{File, Options, Platform, SoundPart, Stepped, Synth};
use crate::trace::{Clock, EventNames, Header, Hearing, Kind, Register, Write};

/// A sound driver's initialisation waits for line 159 twice, so the first VBlank after it is the third.
const FIRST_VBLANK: u64 = 2 * FRAME_CYCLES + 160 * LINE_CYCLES;

/// The `pc` of a write that one of the substitute BIOS's services makes by itself, as RegisterRamReset
/// does. A copy that a game asks for has another, and a real BIOS has only a branch at this address.
const SUBSTITUTE_SERVICE_PC: u32 = 0x18;

/// The cycle at which a frame of a sound-only boot begins, unless an earlier one has overrun.
pub fn frame_start(frame: u32) -> u64 {
    frame.checked_sub(1).map_or(0, |n| FIRST_VBLANK + u64::from(n) * FRAME_CYCLES)
}

/// The Game Boy Advance.
pub struct Gba;

impl Platform for Gba {
    fn name(&self) -> &'static str {
        "gba"
    }

    fn clock(&self) -> Clock {
        CLOCK
    }

    fn is_emulated(&self) -> bool {
        true
    }

    fn frame_start(&self, frame: u32) -> Option<u64> {
        Some(frame_start(frame))
    }

    fn synth(&self, header: &Header, rate: u32) -> Result<Box<dyn Synth>> {
        Ok(Box::new(Stepped::new(SoundChip::new(), header.clock.unwrap_or(CLOCK), rate)))
    }

    fn sound_parts(&self, compared: &[Kind], differing: Option<Kind>) -> Vec<SoundPart> {
        let samples = if compared.contains(&Kind::Mix) && differing != Some(Kind::Dac) {
            SoundPart { source: Some("the mixer"), kinds: &[Kind::Mix] }
        } else {
            SoundPart { source: Some("the FIFOs"), kinds: &[Kind::Dac] }
        };
        vec![samples, SoundPart { source: Some("the PSG"), kinds: &[Kind::Write] }]
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(RegisterNames)
    }
}

pub struct RegisterNames;

impl EventNames for RegisterNames {
    fn register(&self, write: &Write) -> Option<Register> {
        decode_write(write)
    }

    fn register_addresses(&self) -> Vec<u32> {
        [0x0400_0060..0x0400_00A0, 0x0400_00BC..0x0400_00D4, 0x0400_0100..0x0400_0108]
            .into_iter()
            .flatten()
            .collect()
    }

    fn is_from_substitute(&self, write: &Write) -> bool {
        write.pc == Some(SUBSTITUTE_SERVICE_PC)
    }

    fn hearing(&self, _: &Header) -> Option<Box<dyn Hearing>> {
        Some(Box::<PsgHearing>::default())
    }
}

/// The options of any run on the Game Boy Advance.
#[derive(Clone, Debug, Default)]
pub struct GbaOptions {
    /// A BIOS to use in place of the built-in substitute.
    pub bios: Option<File>,
    /// Which ARM core runs the original. Other platforms ignore it.
    pub cores: Cores,
    /// Whether a cartridge in which no driver is found is booted as a console would boot it.
    /// Other platforms ignore it.
    pub may_boot: bool,
}

impl Options for GbaOptions {
    fn first_given(&self) -> Option<&'static str> {
        self.bios.as_ref().map(|_| "--bios")
    }
}
