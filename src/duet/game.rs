//! A player and its songs, as the harness sees them.

use super::native::TICK;
use super::player::Player;
use super::{DuetToggles, Song};
use crate::apple2::{Apple2, Emulation, Machine, Script, StopCondition, silence_cue};
use crate::engine::{About, File, Game, Item, Length, Platform, Scenario, header_of};
use crate::error::{Error, Result, bail};
use crate::trace::{
    Body, Clock, End, EngineKind, Event, Header, Input, Kind, MAX_RUN, Source, too_long,
};

pub const DRIVER: &str = "Electric Duet";
/// In a header's `options`: the addresses of the player and of the song.
pub const PLAYER_OPTION: &str = "player";
pub const SONG_OPTION: &str = "song";
const BATCH_EVENTS: usize = 4096;

pub struct NamedSong {
    pub id: String,
    pub file: File,
    pub song: Result<Song>,
}

pub struct Songs {
    /// `None` where a golden is played again without the player.
    pub player: Option<Player>,
    pub player_address: u16,
    pub player_file: Input,
    pub items: Vec<NamedSong>,
    pub notes: Vec<String>,
    pub clock: Clock,
    pub scenario: Option<Scenario>,
    pub script: Script,
}

impl Songs {
    fn named(&self, id: &str) -> Result<(&File, &Song)> {
        let Some(named) = self.items.iter().find(|it| it.id == id) else {
            bail!(NoSuchItem, "there is no song `{id}`")
        };
        Ok((&named.file, named.song.as_ref().map_err(Error::clone)?))
    }

    fn native(&self, song: &Song) -> DuetToggles {
        DuetToggles::new(song.clone(), self.script.keys.first().map(|&(cycle, _)| cycle))
    }

    /// Refuses a song that is not cut, if its notes' durations alone are past the limit of a run.
    fn check_length(&self, song: &Song) -> Result<()> {
        /// A unit of duration takes at least this long.
        const UNIT_CYCLES: u64 = 256 * TICK;
        let units: u64 = song.commands.iter().map(|it| u64::from(it[0])).filter(|&it| it > 1).sum();
        if self.script.keys.is_empty() && units * UNIT_CYCLES > self.clock.cycles(MAX_RUN) {
            return Err(too_long("without --length, the song"));
        }
        Ok(())
    }

    /// The length of a song that is not cut, by the native player.
    fn measure(&self, song: &Song) -> Result<u64> {
        self.check_length(song)?;
        let mut toggles = self.native(song);
        toggles.by_ref().for_each(drop);
        Ok(toggles.now())
    }
}

impl Game for Songs {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn driver(&self) -> String {
        DRIVER.to_owned()
    }

    fn clock(&self) -> Clock {
        self.clock
    }

    fn about(&self) -> About {
        let player = format!("at ${:04X}, from {}", self.player_address, self.player_file.name);
        About { details: vec![("player", player)], notes: self.notes.clone() }
    }

    fn ids(&self) -> Vec<String> {
        self.items.iter().map(|it| it.id.clone()).collect()
    }

    fn has_loops(&self) -> bool {
        false
    }

    fn item(&self, id: &str, _: u32) -> Result<Item> {
        let cycles = self.script.end.map_or_else(|| self.measure(self.named(id)?.1), Ok)?;
        Ok(Item { cycles, looping: None })
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine == EngineKind::Emulated && self.player.is_none() {
            bail!(
                Unsupported,
                "it needs the player, {} (SHA-256 {:.12}…)",
                self.player_file.name,
                self.player_file.sha256
            );
        }
        if engine == EngineKind::Native && !Player::is_within_page(self.player_address) {
            bail!(
                Unsupported,
                "the player at ${:04X} crosses a page of memory, which makes its ticks uneven; the native player has no model of that",
                self.player_address
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        let (file, song) = self.named(id)?;
        let cut = length.cycles().or(self.script.end);
        if cut.is_none() {
            self.check_length(song)?;
        }
        let mut header = header_of(self, id, engine, &[Kind::Cue, Kind::Toggle], [file])?;
        header.inputs.insert(0, self.player_file.clone());
        header.inputs.dedup();
        header.options = length.to_options_without_loops();
        header.options.insert(PLAYER_OPTION.to_owned(), self.player_address.into());
        header.options.insert(SONG_OPTION.to_owned(), song.address.into());
        header.options.extend(self.scenario.as_ref().map(Scenario::to_option));
        let Some(player) = self.player.as_ref().filter(|_| engine == EngineKind::Emulated) else {
            return Ok(Box::new(NativeRun {
                header,
                toggles: self.native(song),
                cut,
                has_toggled: false,
            }));
        };
        let mut machine = Machine::new();
        self.script.queue(&mut machine);
        let until = cut
            .map_or(StopCondition::ReturnedBy(self.clock.cycles(MAX_RUN)), StopCondition::AtCycle);
        Ok(Box::new(Emulation::new(header, machine, vec![player.call(song)], until)))
    }
}

/// The native engine.
struct NativeRun {
    header: Header,
    toggles: DuetToggles,
    cut: Option<u64>,
    has_toggled: bool,
}

impl Source for NativeRun {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, cut) = (events.len(), self.cut.unwrap_or(u64::MAX));
        let batch = self.toggles.by_ref().take(BATCH_EVENTS).take_while(|&t| t < cut);
        events.extend(batch.map(|t| Event::at(t, Body::Toggle)));
        self.has_toggled |= events.len() > first;
        if events.len() - first == BATCH_EVENTS {
            return Ok(None);
        }
        let now = self.toggles.now();
        events.extend((!self.has_toggled && now < cut).then(|| silence_cue(now)));
        let (t, is_final) = (self.cut.or(Some(now)), self.cut.is_none());
        Ok(Some(End { t, frame: None, notes: is_final.then(|| self.toggles.notes()), is_final }))
    }
}
