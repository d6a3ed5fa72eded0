//! The traits that a game system implements.

use super::{Chip, File, Length, Setup, Tags};
use crate::Result;
use crate::cpu::arm::CoreKind;
use crate::trace::{Clock, Correction, EngineKind, Header, Legend, Source};

/// A family of games: how their files are recognised, and how their traces sound and read.
pub trait System: Sync {
    /// The `system` of its traces.
    fn name(&self) -> &'static str;

    /// The clock of a trace whose header gives none.
    fn clock(&self) -> Clock;

    /// What files it opens, for the message when none is recognised.
    fn accepts(&self) -> &'static str;

    /// Opens `files`, or returns `None` if they are not this system's.
    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>>;

    /// The bundled demo, or `None` if `setup` asks for another system.
    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>>;

    /// The game that made a trace, from those of `files` and the bundled ones that have the
    /// hashes in its header. `None` if too many are missing for any engine to run.
    fn reopen(&self, header: &Header, files: &[File]) -> Result<Option<Box<dyn Game>>>;

    /// The sound hardware, at power-on.
    fn chip(&self) -> Box<dyn Chip>;

    /// The cycle at which to sound an event that has only a frame.
    fn frame_start(&self, frame: u32) -> u64;

    /// Names for its traces, where no game is at hand.
    fn legend(&self) -> Box<dyn Legend>;
}

/// One game's sound data, and the engines that can play it.
pub trait Game: Send + Sync {
    /// Its system.
    fn system(&self) -> &'static dyn System;

    /// The sound driver and its revision.
    fn driver(&self) -> String;

    /// The unit of its cycles.
    fn clock(&self) -> Clock {
        self.system().clock()
    }

    /// What detection found, as names and values for people to read.
    fn details(&self) -> Vec<(&'static str, String)>;

    /// What the user should be told before any item is run.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The ids of its songs or sounds.
    fn ids(&self) -> Vec<String>;

    /// The item's name, where it has one.
    fn name(&self, _id: &str) -> Option<String> {
        None
    }

    /// How the item asks to be presented.
    fn tags(&self, _id: &str) -> Tags {
        Tags::default()
    }

    /// The item's type, where the system has several.
    fn item_type(&self, _id: &str) -> Option<String> {
        None
    }

    /// What a reader must know of the native engine to judge a verdict on this item.
    fn remarks(&self, _id: &str) -> Vec<String> {
        Vec::new()
    }

    /// Measures an item, with `loops` passes through its loop.
    fn item(&self, id: &str, loops: u32) -> Result<Item>;

    /// Whether `engine` can run; the error says what it lacks.
    fn check_engine(&self, engine: EngineKind) -> Result<()>;

    /// Starts an item.
    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>>;

    /// Starts an item on the emulated engine with this ARM core, where the system has an ARM.
    fn start_on(&self, id: &str, _core: CoreKind, length: Length) -> Result<Box<dyn Source>> {
        self.start(id, EngineKind::Emulated, length)
    }

    /// Names for its traces, with the song data at hand.
    fn legend(&self) -> Box<dyn Legend>;

    /// What the native engine would need to match a reference from which it differs, where it can
    /// tell. `reference` starts that reference afresh.
    fn correction(
        &self,
        _id: &str,
        _reference: &mut dyn FnMut() -> Result<Box<dyn Source>>,
    ) -> Result<Option<Correction>> {
        Ok(None)
    }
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
