//! The list of timed messages that both MUS and MIDI songs are parsed into.

/// The channel of the drums, as MIDI numbers it from 0.
pub const DRUMS: u8 = 9;

/// A MIDI channel message of a kind that the driver reads. Every `u8` is from 0 to 127.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelMessage {
    /// Starts a note.
    Press {
        /// The MIDI key; 60 is middle C.
        key: u8,
        /// The loudness. A velocity of 0 releases the key.
        velocity: u8,
    },
    /// Ends a note.
    Release {
        /// The MIDI key.
        key: u8,
    },
    /// Selects the channel's instrument.
    Program(u8),
    /// Sets a controller. The driver obeys 7 (volume), 10 (pan, on an OPL3) and 123 (notes off).
    Controller {
        /// The controller's MIDI number.
        number: u8,
        /// The new value.
        value: u8,
    },
    /// Moves the pitch wheel. The value has 14 bits, and 0x2000 is the centre.
    Bend(u16),
}

impl ChannelMessage {
    /// The message without the bits that MIDI has no room for.
    pub(crate) fn masked(self) -> Self {
        match self {
            Self::Press { key, velocity } => {
                Self::Press { key: key & 0x7F, velocity: velocity & 0x7F }
            }
            Self::Release { key } => Self::Release { key: key & 0x7F },
            Self::Program(program) => Self::Program(program & 0x7F),
            Self::Controller { number, value } => {
                Self::Controller { number: number & 0x7F, value: value & 0x7F }
            }
            Self::Bend(wheel) => Self::Bend(wheel & 0x3FFF),
        }
    }
}

/// One message of a [`DmxScore`], with its time and channel.
#[derive(Clone, Copy, Debug)]
pub struct ScoreEvent {
    /// The time in the song's own ticks. MUS has 140 ticks a second.
    pub tick: u32,
    /// The time in microseconds from the start of the song, rounded down.
    pub micros: u64,
    /// The MIDI channel, from 0 to 15.
    pub channel: u8,
    /// The message to send.
    pub message: ChannelMessage,
}

/// A parsed MUS or MIDI song.
#[derive(Clone, Debug, Default)]
pub struct DmxScore {
    /// The events of all tracks, in the order in which the driver plays them.
    pub events: Vec<ScoreEvent>,
    /// The length in microseconds, to the end of the longest track.
    pub micros: u64,
}

impl DmxScore {
    pub(super) fn has_notes(&self) -> bool {
        self.events.iter().any(|event| matches!(event.message, ChannelMessage::Press { .. }))
    }
}
