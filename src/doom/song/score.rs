//! The list of timed messages that both MUS and MIDI songs are parsed into.

use crate::Result;
use crate::opl::CLOCK;
use crate::trace::{MAX_RUN, too_long};

/// The channel of the drums, as MIDI numbers it from 0.
pub const DRUMS: u8 = 9;

/// What a song asks of a channel. Every number is below 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelMessage {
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
pub struct ScoreEvent {
    pub tick: u32,
    /// From the song's start, rounded down.
    pub micros: u64,
    pub channel: u8,
    pub message: ChannelMessage,
}

/// A MUS or MIDI song.
#[derive(Debug, Default)]
pub struct DmxScore {
    pub steps: Vec<ScoreEvent>,
    /// To the end of its longest track.
    pub micros: u64,
}

impl DmxScore {
    pub(super) fn has_notes(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.message, ChannelMessage::Press { .. }))
    }
}

pub fn within_limit(micros: u128) -> Result<u64> {
    u64::try_from(micros)
        .ok()
        .filter(|&it| it <= CLOCK.cycles(MAX_RUN))
        .ok_or_else(|| too_long("the song"))
}
