//! The traits that a game system implements.

use serde_json::{Map, Value};

use super::{Artifact, Export, File, Length, Setup, Synth, Tags};
use crate::cpu::arm::CoreKind;
use crate::error::{Result, bail};
use crate::trace::{
    Clock, Correction, EngineKind, Header, Kind, Legend, Reference, Source, Timing,
};

/// A family of games: how their files are recognised, and how their traces sound and read.
pub trait System: Sync {
    /// The `system` of its traces.
    fn name(&self) -> &'static str;

    /// The clock of a trace whose header gives none.
    fn clock(&self) -> Clock;

    /// The clock of one of its traces. PAL and NTSC differ by half a percent; one that is far off
    /// its own would ask for endless work, and is refused.
    fn clock_of(&self, header: &Header) -> Result<Clock> {
        let clock = header.clock.unwrap_or(self.clock());
        if !(0.5..2.0).contains(&(clock.seconds(1) / self.clock().seconds(1))) {
            bail!("the clock of {}/{} Hz is not that of the {}", clock.0, clock.1, self.name());
        }
        Ok(clock)
    }

    /// What files it opens, for the message when none is recognised.
    fn accepts(&self) -> &'static str;

    /// Opens `files`, or returns `None` if they are not this system's.
    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>>;

    /// The bundled demo, or `None` if `setup` asks for another system.
    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>>;

    /// The game that made a trace, from those of `files` and the bundled ones that have the
    /// hashes in its header. `None` if too many are missing for any engine to run.
    fn reopen(&self, header: &Header, files: &[File]) -> Result<Option<Box<dyn Game>>>;

    /// Whether a folder can be among its files.
    fn opens_folders(&self) -> bool {
        false
    }

    /// Whether any of its originals can be run. If not, references come from outside.
    fn is_emulated(&self) -> bool {
        true
    }

    /// Whether its drivers work in frames. If not, a trace must give every event's cycle.
    fn has_frames(&self) -> bool {
        true
    }

    /// The samples a second at which it is heard by default.
    fn rate(&self) -> u32 {
        48_000
    }

    /// The sound hardware at power-on, for the trace with this header. Recorded music that the
    /// trace only cues is sought in `files`.
    fn synth(&self, header: &Header, files: &[File], rate: u32) -> Result<Box<dyn Synth>>;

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

    /// What `list` says beyond the items.
    fn overview(&self) -> Result<Overview> {
        Ok(Overview::default())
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

    /// The names of the item's tracks that can be muted, as its [`crate::trace::Note`]s have them.
    fn tracks(&self, _id: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The items with these ids, in a format that needs the game's data rather than a trace.
    fn export(&self, format: Export, _ids: &[String]) -> Result<Vec<Artifact>> {
        Err(format.refusal())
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

    /// Starts an item natively for its sound alone, where that is much quicker than [`Self::start`]
    /// because the header need not have the hashes of its inputs.
    fn start_to_hear(&self, _id: &str, _length: Length) -> Option<Result<Box<dyn Source>>> {
        None
    }

    /// The bundled golden of a demo's item, which stands for an original that cannot be run.
    fn golden(&self, _id: &str) -> Option<&'static [u8]> {
        None
    }

    /// The same game under the other settings with which a capture may have been made.
    fn alternatives(&self) -> Option<Alternatives> {
        None
    }

    /// The sound hardware at power-on, for its run with this header.
    fn synth(&self, header: &Header, rate: u32) -> Result<Box<dyn Synth>> {
        self.system().synth(header, &[], rate)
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

/// The header of a run that is timed to the cycle, but for its options. An emulated run is taken
/// to be of the original.
pub(crate) fn header_of<'a>(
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
        ..Header::new(game.system().name(), Timing::Cycle)
    })
}

/// The goldens with these ids in a folder of `traces/`, built in.
macro_rules! goldens {
    ($folder:literal: $($id:literal),*) => {
        &[$(($id, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/traces/", $folder, "/", $id, ".jsonl.zst")))),*]
    };
}
pub(crate) use goldens;

/// A setting that a capture does not record, and the game under each of its values.
pub struct Alternatives {
    /// Its name in a header's `options`, such as `music_volume`.
    pub setting: &'static str,
    /// The game's own value.
    pub value: u32,
    /// Whether the user chose that.
    pub is_given: bool,
    /// The other values, the likeliest first.
    pub others: Box<dyn Iterator<Item = (u32, Box<dyn Game>)>>,
}

/// A game's account of what plays when.
#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// For people.
    pub lines: Vec<String>,
    /// The same for programs: members that join those of `list --json`.
    pub json: Map<String, Value>,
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
