//! What happens in a run. `docs/trace-format.md` gives the stored form.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A system's clock as an exact ratio: `.0` cycles take `.1` seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock(pub u64, pub u64);

impl Clock {
    /// For people to read; nothing that feeds a trace uses it.
    pub fn seconds(self, cycles: u64) -> f64 {
        cycles as f64 * self.1 as f64 / self.0 as f64
    }

    /// The whole samples in `cycles`, at `rate` samples a second.
    pub fn samples(self, cycles: u64, rate: u32) -> u64 {
        let scaled = (u128::from(cycles) * u128::from(self.1)).saturating_mul(rate.into());
        (scaled / u128::from(self.0)).try_into().unwrap_or(u64::MAX)
    }

    /// The cycles that begin within `time`.
    pub fn cycles(self, time: std::time::Duration) -> u64 {
        let scaled = time.as_nanos().saturating_mul(self.0.into());
        scaled.div_ceil(u128::from(self.1) * 1_000_000_000).try_into().unwrap_or(u64::MAX)
    }
}

/// One line of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Whole cycles from the start. Only a foreign trace timed by frame may lack it.
    pub t: Option<u64>,
    /// The driver's frame, where it has frames.
    pub frame: Option<u32>,
    /// What happened.
    pub body: Body,
}

impl Event {
    /// An event at cycle `t`, in no frame.
    pub fn at(t: u64, body: Body) -> Self {
        Self { t: Some(t), frame: None, body }
    }

    /// The event's kind.
    pub fn kind(&self) -> Kind {
        match self.body {
            Body::Cue(_) => Kind::Cue,
            Body::Call(_) => Kind::Call,
            Body::Read(_) => Kind::Read,
            Body::Cutoff { .. } => Kind::Cutoff,
            Body::Note(_) => Kind::Note,
            Body::State(_) => Kind::State,
            Body::Write(_) => Kind::Write,
            Body::Toggle => Kind::Toggle,
            Body::Mix(_) => Kind::Mix,
            Body::Dac(_) => Kind::Dac,
            Body::Digest(Digest { kind, .. }) => kind,
        }
    }
}

/// What an event says, apart from when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// The game's music logic acted.
    Cue(Cue),
    /// A program called its sound driver.
    Call(Call),
    /// The original read a value that a native driver cannot work out.
    Read(Read),
    /// The original ran out of scanlines, and left channels unmixed.
    Cutoff {
        /// The first PCM channel in use that it did not reach.
        channel: u8,
    },
    /// The sequencer started or released a note.
    Note(NoteEvent),
    /// Fields of a track or channel changed.
    State(State),
    /// The driver wrote a sound register.
    Write(Write),
    /// A one-bit speaker flipped.
    Toggle,
    /// A software mixer produced a frame of samples.
    Mix(Mix),
    /// Samples left a hardware FIFO.
    Dac(Dac),
    /// Stands for all of a frame's events of one kind.
    Digest(Digest),
}

impl Body {
    /// Whether two events say the same, whenever they say it.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        fn equal_if_both<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        match (self, other) {
            (Self::Write(a), Self::Write(b)) => {
                (a.addr, a.size, a.value) == (b.addr, b.size, b.value)
                    && equal_if_both(a.tick, b.tick)
            }
            (Self::Digest(a), Self::Digest(b)) => {
                (a.kind, a.values) == (b.kind, b.values) && equal_if_both(a.ticks, b.ticks)
            }
            (a, b) => a == b,
        }
    }

    /// Whether it gives the song's own tick, or a hash of that.
    pub(super) fn has_tick(&self) -> bool {
        matches!(
            self,
            Self::Write(Write { tick: Some(_), .. }) | Self::Digest(Digest { ticks: Some(_), .. })
        )
    }

    /// The hash of its events' cycles, if it is a digest that has one.
    pub(crate) fn stamps(&self) -> Option<u64> {
        if let Self::Digest(digest) = self { digest.stamps } else { None }
    }
}

/// What a trace keeps of events that may not be published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    /// The kind of the events that it stands for.
    pub kind: Kind,
    /// The hash of what they say.
    pub values: u64,
    /// The hash of their cycles, where those are exact.
    pub stamps: Option<u64>,
    /// The hash of the song's ticks, where writes have them. Compared if both sides have it.
    pub ticks: Option<u64>,
}

/// An act of the game's music logic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    /// What it does.
    pub action: Action,
    /// To which song or sound.
    pub item: Option<String>,
    /// With which value.
    pub value: Option<u32>,
}

/// What a [`Cue`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Action {
    Play,
    Stop,
    Pause,
    Resume,
    Volume,
    StopEffects,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A call that a program made to its sound driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// What was called, such as `start`.
    pub routine: String,
    /// Its arguments.
    pub arguments: Vec<u32>,
}

/// A byte that the original read from hardware, or from an address that has no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    /// Its address.
    pub addr: u32,
    /// Its value.
    pub value: u8,
}

/// The start or the release of a note as the song has it, whether or not a channel is free to play it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoteEvent {
    /// The song's track. Any numbering will do.
    pub track: u16,
    /// The key as it is written, with no transposition or bend; 60 is middle C.
    pub key: u8,
    /// How hard it is struck, or 0 for its release.
    pub velocity: u8,
}

impl fmt::Display for NoteEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { track, key, velocity: 0 } => write!(f, "track {track} releases key {key}"),
            Self { track, key, velocity } => {
                write!(f, "track {track} plays key {key} at velocity {velocity}")
            }
        }
    }
}

/// New values of some fields of one part of a driver. Every field is 0 until it is first set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// The part, such as `player0.track3`.
    pub unit: Arc<str>,
    /// Field names and their new values.
    pub set: Vec<(Cow<'static, str>, i64)>,
}

/// A write to a sound register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    /// The register's address.
    pub addr: u32,
    /// Bytes written: 1, 2 or 4.
    pub size: u8,
    /// The value, with no bits beyond `size`.
    pub value: u32,
    /// The address of the writing instruction. Reported, never compared.
    pub pc: Option<u32>,
    /// The song's own tick, where it has ticks apart from frames. Compared if both sides have it.
    pub tick: Option<u32>,
    /// The song's track whose command caused it, where `state` does not tell. Never compared.
    pub track: Option<u8>,
}

/// One frame of a software mixer's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mix {
    /// Signed bytes.
    pub left: Vec<u8>,
    /// Signed bytes, as many as `left`.
    pub right: Vec<u8>,
    /// Cycles a sample.
    pub period: u32,
}

/// Evenly spaced samples that left a FIFO. The event is stamped at or after the last of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dac {
    /// Which FIFO.
    pub fifo: Fifo,
    /// The cycle of the first sample.
    pub start: u64,
    /// Cycles from one sample to the next.
    pub period: u32,
    /// Signed bytes.
    pub samples: Vec<u8>,
}

/// One of the GBA's two sample queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fifo {
    /// 0x0400_00A0.
    A,
    /// 0x0400_00A4.
    B,
}

/// The kinds of event, causes ahead of their effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// See [`Cue`].
    Cue,
    /// See [`Call`].
    Call,
    /// See [`Read`].
    Read,
    /// See [`Body::Cutoff`].
    Cutoff,
    /// See [`NoteEvent`].
    Note,
    /// See [`State`].
    State,
    /// See [`Write`].
    Write,
    /// See [`Body::Toggle`].
    Toggle,
    /// See [`Mix`].
    Mix,
    /// See [`Dac`].
    Dac,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Self; 10] = [
        Self::Cue,
        Self::Call,
        Self::Read,
        Self::Cutoff,
        Self::Note,
        Self::State,
        Self::Write,
        Self::Toggle,
        Self::Mix,
        Self::Dac,
    ];

    /// Whether its events are inputs of the original, which are all that a native driver may be
    /// told. They are never hashed, and a recording always keeps them.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Call | Self::Read | Self::Cutoff)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Kind {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(&name.trim().to_lowercase()))
    }
}
