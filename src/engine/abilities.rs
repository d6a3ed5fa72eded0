//! What only some games can do. Each ability is a small trait of its own.

use serde_json::{Map, Value};

use super::{Export, ExportedFile, Length, Synth};
use crate::Result;
use crate::trace::{Correction, Header, Source};

/// The abilities of one game. Set those that it has, and take the rest from `Default`.
#[derive(Clone, Copy, Default)]
pub struct Abilities<'a> {
    /// Its items have tracks that can be muted.
    pub tracks: Option<&'a dyn Tracks>,
    /// Its data can be written in other programs' formats.
    pub exports: Option<&'a dyn Exports>,
    /// It can say which music plays when.
    pub overview: Option<&'a dyn Overviews>,
    /// It is a demo with goldens built in.
    pub goldens: Option<&'a dyn BundledGoldens>,
    /// It has a setting that a capture does not record.
    pub capture_setting: Option<&'a dyn CaptureSettings>,
    /// It can say how its native engine would match a reference.
    pub corrections: Option<&'a dyn Corrections>,
    /// Some of its music is recorded sound, which its traces only cue.
    pub recorded_music: Option<&'a dyn RecordedMusic>,
}

/// See [`Abilities::tracks`].
pub trait Tracks {
    /// The names of the item's tracks, as its [notes](crate::trace::Note) have them.
    fn tracks(&self, id: &str) -> Result<Vec<String>>;
}

/// See [`Abilities::exports`].
pub trait Exports {
    /// The items with these ids in `format`, or else [`Export::refusal`].
    fn export(&self, format: Export, ids: &[String]) -> Result<Vec<ExportedFile>>;
}

/// See [`Abilities::overview`].
pub trait Overviews {
    /// What `list` says beyond the items.
    fn overview(&self) -> Result<Overview>;
}

/// A game's account of which music plays when.
#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// For people.
    pub lines: Vec<String>,
    /// The same for programs: members that join those of `list --json`.
    pub json: Map<String, Value>,
}

/// See [`Abilities::goldens`].
pub trait BundledGoldens {
    /// The item's golden, which stands for an original that cannot be run.
    fn golden(&self, id: &str) -> Option<&'static [u8]>;
}

/// Goldens with their ids.
impl BundledGoldens for &'static [(&'static str, &'static [u8])] {
    fn golden(&self, id: &str) -> Option<&'static [u8]> {
        self.iter().find(|(known, _)| *known == id).map(|&(_, golden)| golden)
    }
}

/// See [`Abilities::capture_setting`].
pub trait CaptureSettings {
    /// The setting, and the values that a capture may have been made with.
    fn capture_setting(&self) -> CaptureSetting;

    /// Starts an item on the native engine, with this value of the setting.
    fn start_with(&self, id: &str, value: u32, length: Length) -> Result<Box<dyn Source>>;
}

/// A setting that a capture does not record, such as the music volume.
#[derive(Clone, Debug)]
pub struct CaptureSetting {
    /// Its name in a header's `options`.
    pub name: &'static str,
    /// The value that the game was opened with.
    pub value: u32,
    /// Whether the user chose that value.
    pub is_given: bool,
    /// The other values, the likeliest first.
    pub others: Vec<u32>,
}

/// See [`Abilities::corrections`].
pub trait Corrections {
    /// What the native engine would need in order to match a reference from which it differs, if
    /// that can be told. `reference` starts the reference afresh.
    fn correction(
        &self,
        id: &str,
        reference: &mut dyn FnMut() -> Result<Box<dyn Source>>,
    ) -> Result<Option<Correction>>;
}

/// See [`Abilities::recorded_music`].
pub trait RecordedMusic {
    /// The sound of the game's run with this header, with its recordings.
    fn synth(&self, header: &Header, rate: u32) -> Result<Box<dyn Synth>>;

    /// Starts an item on the native engine only to be heard, if that is much quicker than an
    /// ordinary start because the header need not hold the hashes of large inputs.
    fn start_to_hear(&self, _id: &str, _length: Length) -> Option<Result<Box<dyn Source>>> {
        None
    }
}
