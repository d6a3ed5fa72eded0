//! Songs as the driver takes them: MUS and MIDI as one list of timed commands.

mod export;
mod midi;
mod mus;

pub use self::export::to_midi;
use super::wad::{Lump, SongFormat, Stack};
use crate::error::{Place, Result, bail};
use crate::opl::CLOCK;
use crate::trace::{MAX_RUN, too_long};

/// Long MIDI lumps have a few hundred KiB.
const MAX_BYTES: u64 = 4 << 20;
/// The channel of the drums, as MIDI numbers it from 0.
pub const DRUMS: u8 = 9;

/// What a song asks of a channel. Every number is below 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Press {
        key: u8,
        velocity: u8,
    },
    Release {
        key: u8,
    },
    Program(u8),
    /// With MIDI's number.
    Controller {
        number: u8,
        value: u8,
    },
    /// MIDI's 14 bits, of which 0x2000 is the centre.
    Bend(u16),
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub tick: u32,
    /// From the song's start, rounded down.
    pub micros: u64,
    pub channel: u8,
    pub command: Command,
}

/// A MUS or MIDI song.
#[derive(Debug, Default)]
pub struct Score {
    pub steps: Vec<Step>,
    /// To the end of its longest track.
    pub micros: u64,
}

impl Score {
    fn has_notes(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.command, Command::Press { .. }))
    }
}

/// Any lump that can be played.
pub enum Song {
    Score(Score),
    /// Recorded sound, which the driver has no part in.
    Sampled {
        micros: u64,
    },
}

impl Song {
    /// Chocolate Doom starts a score again this long after its end.
    const LOOP_GAP_MICROS: u64 = 5_000;

    pub fn read(stack: &Stack, lump: &Lump) -> Result<Self> {
        let place = stack.place(lump);
        let parse = match stack.song_format(lump)? {
            Some(SongFormat::Sampled(_)) => {
                let decoder = stack.decoder(lump)?;
                let rate = u128::from(decoder.rate());
                let micros = (u128::from(decoder.measure()?) * u128::from(CLOCK.0)).div_ceil(rate);
                return Ok(Self::Sampled { micros: within_limit(micros).at(place)? });
            }
            Some(SongFormat::Mus) => mus::parse,
            Some(SongFormat::Midi) => midi::parse,
            None => bail!("{place}: this is not MUS, MIDI, Ogg, FLAC, MP3 or WAV"),
        };
        if lump.size > MAX_BYTES {
            bail!("{place}: the song is larger than the limit of {} MiB", MAX_BYTES >> 20);
        }
        parse(&stack.read(lump)?).map(Self::Score).at(place)
    }

    /// Its score, if that has a note to play.
    pub fn score(&self) -> Option<&Score> {
        if let Self::Score(score) = self { Some(score).filter(|it| it.has_notes()) } else { None }
    }

    /// The length of one pass.
    pub fn micros(&self) -> u64 {
        match self {
            Self::Score(Score { micros, .. }) | Self::Sampled { micros } => *micros,
        }
    }

    /// From the start of one pass to that of the next.
    pub fn period_micros(&self) -> u64 {
        self.micros() + if matches!(self, Self::Score(_)) { Self::LOOP_GAP_MICROS } else { 0 }
    }
}

fn within_limit(micros: u128) -> Result<u64> {
    u64::try_from(micros)
        .ok()
        .filter(|&it| it <= CLOCK.cycles(MAX_RUN))
        .ok_or_else(|| too_long("the song"))
}
