//! The first line of a trace: what ran, on what, and how to run it again.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::{Clock, Kind};
use crate::{Error, ErrorKind};

/// The format that this release writes, and the newest that it reads.
pub(super) const VERSION: u32 = 1;

/// Describes a trace. A foreign one needs only `earwitness`, `system` and `timing`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The format's version.
    pub earwitness: u32,
    /// The machine, such as `gba`.
    pub system: String,
    /// The unit of every `t`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    /// Whether each `t` is exact, or only each `frame`.
    pub timing: Timing,
    /// What made the events.
    #[serde(default)]
    pub engine: EngineKind,
    /// The sound driver and its revision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
    /// What a match with this trace proves.
    #[serde(default)]
    pub reference: Reference,
    /// The id of the song or sound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    /// The kinds recorded, whether or not they occurred. Without it: those that occur.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<Kind>>,
    /// The options of the run.
    #[serde(default)]
    pub options: Map<String, Value>,
    /// The files that the run read.
    #[serde(default)]
    pub inputs: Vec<Input>,
    /// What a native driver must know of the original, in the system's own terms.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Value>,
    /// How the run may differ from one on a real machine, in sentences that a verdict repeats.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
    /// Present if the original failed after it had played.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<CutShort>,
    /// Whether its events have been replaced by a hash for each frame and kind.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub digest: bool,
    /// Whether the last line must hold the event count and a hash.
    #[serde(default)]
    pub sealed: bool,
}

impl Header {
    /// The least header that is valid: that of a foreign trace.
    pub fn new(system: &str, timing: Timing) -> Self {
        Self {
            earwitness: VERSION,
            system: system.to_owned(),
            clock: None,
            timing,
            engine: EngineKind::Foreign,
            driver: None,
            reference: Reference::Foreign,
            item: None,
            kinds: None,
            options: Map::new(),
            inputs: Vec::new(),
            profile: None,
            caveats: Vec::new(),
            cut_short: None,
            digest: false,
            sealed: false,
        }
    }

    /// Whether its `kinds` list `kind`, if it has such a list.
    pub fn lists(&self, kind: Kind) -> Option<bool> {
        self.kinds.as_ref().map(|kinds| kinds.contains(&kind))
    }

    /// Adds `kind` to its list of kinds, unless it is there.
    pub fn add_kind(&mut self, kind: Kind) {
        self.kinds.iter_mut().filter(|it| !it.contains(&kind)).for_each(|kinds| kinds.push(kind));
    }

    /// Gives the failure as an error, if the run was cut short.
    pub fn check_whole(&self) -> crate::Result<()> {
        self.cut_short.as_ref().map_or(Ok(()), |it| Err(Error::of_kind(ErrorKind::Emulation, it)))
    }

    /// The header of a trace with no seal. Nothing then vouches for it, so a verdict must not repeat
    /// its claims.
    pub(super) fn unsealed(self) -> Self {
        Self { sealed: false, engine: EngineKind::Foreign, reference: Reference::Foreign, ..self }
    }
}

/// Where and why a run stopped before its end. Its trace holds what was played until then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CutShort {
    /// The cycle of the failure.
    pub t: u64,
    /// The failure's message.
    pub cause: String,
}

impl fmt::Display for CutShort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cut short at cycle {}: {}", self.t, self.cause)
    }
}

/// How exactly a trace is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Timing {
    /// Every event has its true cycle.
    Cycle,
    /// Events have their true frame and order; cycles are nominal or absent.
    Frame,
}

/// What made a trace's events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    /// Guest code on an emulated CPU.
    Emulated,
    /// One of our Rust drivers.
    Native,
    /// Anything else.
    #[default]
    #[serde(other)]
    Foreign,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reference {
    /// The game's own code.
    Original,
    /// Our driver in `roms/`, or a program whose timing rests on a substitute ROM from there.
    StandIn,
    /// An earlier run of the native engine, which only guards against change.
    OwnRecording,
    /// Someone else's trace.
    #[default]
    #[serde(other)]
    Foreign,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A file that a run read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Its name, without folders, which differ between machines.
    pub name: String,
    /// Its SHA-256, in hex.
    pub sha256: String,
}

impl Input {
    /// The SHA-256 of all that `contents` yields, in hex.
    pub(crate) fn hash(contents: impl Read) -> io::Result<String> {
        let (mut reader, mut hash) = (BufReader::with_capacity(1 << 17, contents), Sha256::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hash.update(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok(hex::encode(hash.finalize()))
    }
}
