//! One game's sound data, and the engines that can play it.

use super::{Abilities, File, Length, Platform, Tags};
use crate::Result;
use crate::trace::{Clock, EngineKind, EventNames, Header, Kind, Reference, Source, Timing};

/// What a [`Driver`](super::Driver) makes of a user's files: songs and sounds, which are called
/// items, and two engines to play them. The emulated engine runs the game's own code, and the
/// native engine is a reimplementation in Rust.
pub trait Game: Send + Sync {
    /// The machine that it runs on.
    fn platform(&self) -> &'static dyn Platform;

    /// The name of its sound driver, with the revision.
    fn driver(&self) -> String;

    /// The ids of its items.
    fn ids(&self) -> Vec<String>;

    /// Measures an item, with `loops` passes through its loop.
    fn item(&self, id: &str, loops: u32) -> Result<Item>;

    /// Whether `engine` can run. The error says what it lacks.
    fn check_engine(&self, engine: EngineKind) -> Result<()>;

    /// Starts an item. [`header_of`] makes most of the trace's header.
    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>>;

    /// Whether [`Self::item`] can find a loop. If not, an item need not be measured to be heard.
    fn has_loops(&self) -> bool {
        true
    }

    /// The unit of its cycles.
    fn clock(&self) -> Clock {
        self.platform().clock()
    }

    /// Names for the events of its traces, with the song data at hand.
    fn event_names(&self) -> Box<dyn EventNames> {
        self.platform().event_names()
    }

    /// What the user is told about the whole game.
    fn about(&self) -> About {
        About::default()
    }

    /// How an item is named and presented.
    fn tags(&self, _id: &str) -> Tags {
        Tags::default()
    }

    /// What a reader must know of the native engine to judge a verdict on this item.
    fn remarks(&self, _id: &str) -> Vec<String> {
        Vec::new()
    }

    /// What else it can do.
    fn abilities(&self) -> Abilities<'_> {
        Abilities::default()
    }
}

/// What the user is told about a game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct About {
    /// What detection found, as names and values for `list`.
    pub details: Vec<(&'static str, String)>,
    /// What the user should know before any item is run.
    pub notes: Vec<String>,
}

/// The header of a run that records `kinds` to the cycle, and reads `inputs`. An emulated run is
/// taken to be of the original. The caller adds the `options`.
pub fn header_of<'a>(
    game: &dyn Game,
    id: &str,
    engine: EngineKind,
    kinds: &[Kind],
    inputs: impl IntoIterator<Item = &'a File>,
) -> Result<Header> {
    let is_native = engine == EngineKind::Native;
    Ok(Header {
        clock: Some(game.clock()),
        engine,
        driver: Some(game.driver()),
        reference: if is_native { Reference::OwnRecording } else { Reference::Original },
        item: Some(id.to_owned()),
        kinds: Some(kinds.to_vec()),
        inputs: File::identities(inputs)?,
        sealed: true,
        ..Header::new(game.platform().system(), Timing::Cycle)
    })
}

/// The extent of a song or sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// From the start of a trace to the last command, or to the end of the passes asked for.
    pub cycles: u64,
    /// Its loop, if it never ends.
    pub looping: Option<Loop>,
}

/// The part of an item that repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// From the start of a trace.
    pub start_cycles: u64,
    /// The length of the first pass.
    pub cycles: u64,
}
