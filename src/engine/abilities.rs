//! What only some games can do. Each ability is a small trait of its own.

use serde_json::{Map, Value};

use super::{Export, ExportedFile, Length, Synth};
use crate::error::{Error, ErrorKind, Result};
use crate::trace::{Correction, Header, Kind, Source, Unmodelled};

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
    /// Its native engine may model too little to play, and yet enough to be compared in part.
    pub partial_model: Option<&'a dyn PartialModel>,
}

/// See [`Abilities::tracks`].
pub trait Tracks {
    /// The names of the item's tracks, as its [notes](crate::trace::Note) have them.
    fn tracks(&self, id: &str) -> Result<Vec<String>>;
}

/// See [`Abilities::exports`].
pub trait Exports {
    /// The items with these ids in `format`, or else [`Export::refusal`]. With no ids, it only
    /// checks that the game can give the format.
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

/// See [`Abilities::partial_model`].
pub trait PartialModel {
    /// What the native engine lacks for this item, if it can be compared without that.
    fn model_gap(&self, id: &str) -> Option<ModelGap>;

    /// Starts the item on what there is of the native engine. Only a comparison can use the result.
    fn start_partial(&self, id: &str, length: Length) -> Result<Box<dyn Source>>;
}

/// What a [`PartialModel`] lacks.
#[derive(Clone, Copy, Debug)]
pub struct ModelGap {
    /// The part that is left out of the comparison.
    pub part: Unmodelled,
    /// Why there is no model of it, and what else the user can do.
    pub explanation: &'static str,
}

impl ModelGap {
    /// Whether the user has narrowed the comparison to `kinds` that do not need the missing part.
    pub fn is_accepted_by(&self, kinds: Option<&[Kind]>) -> bool {
        kinds.is_some_and(|kinds| kinds.iter().all(|kind| self.part.other_kinds.contains(kind)))
    }

    /// The error for a comparison that matched in `events` events, but was not narrowed.
    pub(crate) fn refusal(&self, events: u64) -> Error {
        let Self { part: Unmodelled { name, other_kinds, .. }, explanation } = self;
        let kinds = other_kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(",");
        Error::of_kind(
            ErrorKind::NotComparable,
            format!(
                "the {name} was not compared, and the {events} events that do not depend on it \
                 match. Give --kinds {kinds} to ask for no more than that. {explanation}"
            ),
        )
    }
}
