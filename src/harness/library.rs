//! Recognises the user's files, and picks items from them.

use std::path::Path;

use super::cross_check::{Cores, CrossCheck};
use super::recording::is_recording;
use super::stored::is_trace;
use crate::cpu::arm::CoreKind;
use crate::doom::Doom;
use crate::engine::{File, Game, Length, Setup, System};
use crate::error::{Error, Result, bail};
use crate::mp2k::Mp2k;
use crate::redguard::Redguard;
use crate::scumm::AppleII;
use crate::trace::{EngineKind, Header, Legend, Plain, Source};

/// Adding a system takes one more entry here. Those that have a signature go ahead of the
/// Apple II, whose files have none.
const SYSTEMS: &[&dyn System] = &[&Mp2k, &Doom, &Redguard, &AppleII];

/// The system whose traces have this header.
pub(crate) fn system_of(header: &Header) -> Result<&'static dyn System> {
    let system = SYSTEMS.iter().find(|system| system.name().eq_ignore_ascii_case(&header.system));
    system.copied().ok_or_else(|| Error::new(format!("the system `{}` is unknown", header.system)))
}

pub(super) fn legend_of(header: &Header) -> Box<dyn Legend> {
    system_of(header).map_or(Box::new(Plain), System::legend)
}

/// One game, or all the bundled demos.
pub struct Library {
    games: Vec<Box<dyn Game>>,
    cores: Cores,
}

impl Library {
    fn of(games: Vec<Box<dyn Game>>) -> Self {
        Self { games, cores: Cores::default() }
    }

    /// Has its items run on these ARM cores.
    #[must_use]
    pub fn with_cores(self, cores: Cores) -> Self {
        Self { cores, ..self }
    }

    /// Recognises `files` by their contents. With none, opens the bundled demos.
    pub fn open(files: &[File], setup: &Setup) -> Result<Self> {
        let Some(first) = files.first() else { return Self::demos(setup) };
        let folder = files.iter().find(|file| file.is_folder());
        for system in SYSTEMS.iter().filter(|system| folder.is_none() || system.opens_folders()) {
            if let Some(game) = system.open(files, setup)? {
                return Ok(Self::of(vec![game]));
            }
        }
        if let Some(folder) = folder {
            bail!(
                "{}: this folder holds no cue sheet; give a game's files by name",
                folder.path().display()
            );
        }
        let name = first.path().display();
        if is_trace(first) {
            bail!(
                "{name}: this looks like a trace, not a game; traces go to diff, verify, render, play, export or --against"
            );
        }
        if is_recording(first) {
            bail!("{name}: this is a recording, not a game; recordings go to diff or --against");
        }
        if let Some(cue) = ["cue", "ins"]
            .map(|it| first.path().with_extension(it))
            .iter()
            .find(|it| it.is_file() && *it != first.path())
        {
            bail!("{name}: a disc image is opened by its cue sheet; try {}", cue.display());
        }
        let accepted: Vec<&str> = SYSTEMS.iter().map(|system| system.accepts()).collect();
        bail!("{name}: not recognised; expected {}", accepted.join(", or "))
    }

    /// The demos to which `setup` applies. A scenario goes to the first that can follow it.
    fn demos(setup: &Setup) -> Result<Self> {
        let demos = SYSTEMS.iter().filter_map(|system| system.demo(setup).transpose());
        if setup.scenario.is_none() {
            let games = demos.collect::<Result<Vec<_>>>()?;
            if games.is_empty() {
                bail!("these options apply to none of the bundled demos; give FILES");
            }
            return Ok(Self::of(games));
        }
        let mut causes = Vec::new();
        for demo in demos {
            match demo {
                Ok(game) => return Ok(Self::of(vec![game])),
                Err(error) => causes.push(error.to_string()),
            }
        }
        causes.dedup();
        bail!("no bundled demo can follow the scenario: {}", causes.join("; or "))
    }

    /// As [`Self::open`], for one file on disk and no options.
    pub fn open_path(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(&[File::open(path.as_ref())?], &Setup::default())
    }

    /// Its games.
    pub fn games(&self) -> impl Iterator<Item = &dyn Game> {
        self.games.iter().map(Box::as_ref)
    }

    /// Every item.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        self.games()
            .flat_map(|game| {
                game.ids().into_iter().map(move |id| Entry { game, id, cores: self.cores })
            })
            .collect()
    }

    /// The item with this id. Letter case and leading zeros do not matter.
    pub fn entry(&self, id: &str) -> Result<Entry<'_>> {
        let wanted = id.trim().parse::<u32>().map_or(id.trim().to_owned(), |n| n.to_string());
        let mut entries = self.entries();
        let find =
            |id: &str| entries.iter().position(|it| it.id.to_uppercase() == id.to_uppercase());
        let Some(index) = find(id).or_else(|| find(&wanted)) else {
            let example =
                entries.first().map(|it| format!(", such as {}", it.id)).unwrap_or_default();
            bail!(
                "there is no item `{id}`; `earwitness list` shows the {} that there are{example}",
                entries.len()
            )
        };
        Ok(entries.swap_remove(index))
    }

    /// The items with these ids, each once; with no ids, all.
    pub fn select(&self, ids: &[String]) -> Result<Vec<Entry<'_>>> {
        let mut entries = if ids.is_empty() { self.entries() } else { Vec::new() };
        for id in ids {
            let entry = self.entry(id)?;
            if entries.iter().all(|known| known.id != entry.id) {
                entries.push(entry);
            }
        }
        if entries.is_empty() {
            bail!("the files hold no item");
        }
        Ok(entries)
    }
}

/// A song or sound of a game.
#[derive(Clone)]
pub struct Entry<'a> {
    /// Its game.
    pub game: &'a dyn Game,
    /// Its id there.
    pub id: String,
    /// What runs its original, where that is ARM code.
    pub cores: Cores,
}

impl Entry<'_> {
    /// Its name, where it has one.
    pub fn name(&self) -> Option<String> {
        self.game.name(&self.id)
    }

    /// Whether it is an item of `game`.
    pub fn belongs_to(&self, game: &dyn Game) -> bool {
        std::ptr::addr_eq(self.game, game)
    }

    /// Starts it on `engine`; by default, on the emulated one where there is one.
    pub fn start(&self, engine: Option<EngineKind>, length: Length) -> Result<Box<dyn Source>> {
        let default = || match self.game.check_engine(EngineKind::Emulated) {
            Ok(()) => EngineKind::Emulated,
            Err(_) => EngineKind::Native,
        };
        let on = |core| self.game.start_on(&self.id, core, length);
        match (engine.unwrap_or_else(default), self.cores) {
            (EngineKind::Emulated, Cores::One(core)) => on(core),
            (EngineKind::Emulated, Cores::CrossChecked) => {
                Ok(Box::new(CrossCheck([on(CoreKind::Interpreter)?, on(CoreKind::Armv4tEmu)?])))
            }
            (engine, _) => self.game.start(&self.id, engine, length),
        }
    }
}
