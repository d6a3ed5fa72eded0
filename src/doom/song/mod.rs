//! Reads songs. MUS and MIDI both become a list of timed messages.

mod export;
mod midi;
mod mus;
mod score;

pub use self::export::to_midi;
pub use self::score::{ChannelMessage, DRUMS, DmxScore, ScoreEvent};
use super::wad::{Lump, SongFormat, WadStack};
use crate::error::{Place, Result, bail};
use crate::opl::CLOCK;
use crate::trace::midi::within_limit;

/// Long MIDI lumps have a few hundred KiB.
const MAX_BYTES: u64 = 4 << 20;
impl DmxScore {
    /// Parses a MUS song or a Standard MIDI File of format 0 or 1. The first bytes tell which.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match SongFormat::of(bytes) {
            Some(SongFormat::Mus) => mus::parse(bytes),
            Some(SongFormat::Midi) => midi::parse(bytes),
            _ => bail!("this is neither MUS nor MIDI"),
        }
    }
}

/// Any lump that can be played.
pub enum SongLump {
    Score(DmxScore),
    /// Recorded sound, which plays without the driver.
    Sampled {
        micros: u64,
    },
}

impl SongLump {
    /// Chocolate Doom starts a score again this long after its end.
    const LOOP_GAP_MICROS: u64 = 5_000;

    pub fn read(stack: &WadStack, lump: &Lump) -> Result<Self> {
        let place = stack.place(lump);
        match stack.song_format(lump)? {
            Some(SongFormat::Sampled(_)) => {
                let decoder = stack.decoder(lump)?;
                let rate = u128::from(decoder.rate());
                let micros = (u128::from(decoder.measure()?) * u128::from(CLOCK.0)).div_ceil(rate);
                return Ok(Self::Sampled { micros: within_limit(micros).at(place)? });
            }
            Some(SongFormat::Mus | SongFormat::Midi) => {}
            None => bail!("{place}: this is not MUS, MIDI, Ogg, FLAC, MP3 or WAV"),
        }
        if lump.size > MAX_BYTES {
            bail!(Limit, "{place}: the song is larger than the limit of {} MiB", MAX_BYTES >> 20);
        }
        DmxScore::parse(&stack.read(lump)?).map(Self::Score).at(place)
    }

    /// The song's score, or `None` if it is a recording or has no notes.
    pub fn score(&self) -> Option<&DmxScore> {
        if let Self::Score(score) = self { Some(score).filter(|it| it.has_notes()) } else { None }
    }

    /// The length of one pass.
    pub fn micros(&self) -> u64 {
        match self {
            Self::Score(DmxScore { micros, .. }) | Self::Sampled { micros } => *micros,
        }
    }

    /// The time from the start of one pass to the start of the next.
    pub fn period_micros(&self) -> u64 {
        self.micros() + if matches!(self, Self::Score(_)) { Self::LOOP_GAP_MICROS } else { 0 }
    }
}
