//! The contracts between the harness and the games that it runs.
//!
//! | Contract | Knows |
//! |---|---|
//! | [`Platform`] | A machine: its clock, sound hardware, register names and capture formats |
//! | [`Driver`] | A game's sound code: how to recognise its files, and its own [`Options`] |
//! | [`Game`] | One game's items, and how to start one on an engine. The rest are [`Abilities`] |
//! | [`Registry`] | The platforms and drivers in use |

mod abilities;
mod capture;
mod chip;
mod driver;
mod export;
mod file;
pub(crate) mod folder;
mod game;
mod length;
mod platform;
mod registry;
mod scenario;
mod setup;
mod tags;

pub use abilities::{
    Abilities, BundledGoldens, CaptureSetting, CaptureSettings, Corrections, Exports, ModelGap,
    Overview, Overviews, PartialModel, RecordedMusic, Tracks,
};
pub use capture::{CaptureFormat, Fitted, Reduction, StartSides};
pub use chip::{Chip, Stepped, Synth};
pub use driver::Driver;
pub use export::{Export, ExportedFile};
pub(crate) use file::content_lines;
pub use file::{File, Stream};
pub use game::{About, Game, Item, Loop, header_of};
pub use length::{Length, Span, parse_time};
pub use platform::{Platform, SoundPart};
pub use registry::Registry;
pub use scenario::Scenario;
pub(crate) use scenario::parse_number;
pub use setup::{FromPowerOn, OptionTypes, Options, Setup, StandIn, first_given};
pub use tags::Tags;
pub(crate) use tags::{DEFAULT_FADE, MAX_VOLUME, parse_volume};

/// The goldens with these ids in a folder of `traces/`, built in.
#[cfg(any(feature = "doom", feature = "redguard"))]
macro_rules! goldens {
    ($folder:literal: $($id:literal),*) => {
        &[$(($id, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/traces/", $folder, "/", $id, ".jsonl.zst")))),*]
    };
}
#[cfg(any(feature = "doom", feature = "redguard"))]
pub(crate) use goldens;
