//! Follows a scenario through maps and screens, and notes each change of song.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use super::World;
use super::changers::{ChangerState, MapChangers};
use super::choice::SongChoice;
use super::exits::{ExitTarget, MapExit};
use crate::doom::TICS_PER_SECOND;
use crate::doom::info::Warnings;
use crate::doom::map::{self, Map};
use crate::doom::wad::WadStack;
use crate::engine::{Scenario, parse_number};
use crate::error::{Result, bail};

const VERBS: &str = "`title`, `map NAME`, `goto X Y`, `sector N`, `exit`, `secret-exit`, \
                     `continue`, `save`, `load` and `end`";

/// The changes of song that a scenario causes.
#[derive(Debug)]
pub struct SongTimeline {
    /// In order of time.
    pub changes: Vec<SongChange>,
    /// The tic of `end`.
    pub end: Option<u64>,
    /// Songs that were asked for and could not be played.
    pub warnings: Vec<String>,
}

/// A song begins, or the music stops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SongChange {
    /// The tic, counted from the start of the scenario at 35 a second.
    pub tic: u64,
    /// A lump that exists, or `None` for silence.
    pub song: Option<String>,
    /// Whether the song starts again at its end.
    pub loops: bool,
}

/// The state of the player's visit to a map. `save` keeps a copy of it.
#[derive(Clone)]
struct MapVisit {
    map: String,
    level: Rc<MapChangers>,
    state: ChangerState,
    song: SongChoice,
}

enum Stage {
    Start,
    Title,
    Map(MapVisit),
    Tally(MapExit),
    Text(MapExit),
    Ending,
}

impl Stage {
    fn description(&self) -> &'static str {
        match self {
            Self::Start => "nothing has begun",
            Self::Title => "the title is showing",
            Self::Map(_) => "the player is in a map",
            Self::Tally(_) => "the tally is showing",
            Self::Text(_) => "a text screen is showing",
            Self::Ending => "the game is over",
        }
    }

    fn visit(&mut self, verb: &str) -> Result<&mut MapVisit> {
        match self {
            Self::Map(visit) => Ok(visit),
            other => bail!("`{verb}` needs the player in a map, but {}", other.description()),
        }
    }
}

struct Playthrough<'a> {
    world: &'a World,
    stack: &'a WadStack,
    skill: u8,
    maps: Vec<String>,
    levels: HashMap<String, Rc<MapChangers>>,
    sector_counts: HashMap<String, usize>,
    /// The next tic to run. A scenario line takes effect before its tic runs.
    tic: u64,
    stage: Stage,
    saved: Option<MapVisit>,
    changes: Vec<SongChange>,
    warnings: Warnings,
}

impl World {
    /// Follows `scenario` as a single player on `skill`, from 1 to 5.
    pub fn follow(&self, stack: &WadStack, scenario: &Scenario, skill: u8) -> Result<SongTimeline> {
        let mut player = Playthrough {
            world: self,
            stack,
            skill,
            maps: map::names(stack),
            levels: HashMap::new(),
            sector_counts: HashMap::new(),
            tic: 0,
            stage: Stage::Start,
            saved: None,
            changes: Vec::new(),
            warnings: Warnings::default(),
        };
        let tics = |time: Duration| {
            (time.as_nanos() * u128::from(TICS_PER_SECOND)).div_ceil(1_000_000_000) as u64
        };
        let end = scenario.walk(tics, |tic, verb, arguments| {
            player.run_until(tic);
            player.act(verb, arguments)
        })?;
        player.run_until(end.unwrap_or(u64::MAX));
        Ok(SongTimeline { changes: player.changes, end, warnings: player.warnings.0 })
    }
}

impl Playthrough<'_> {
    fn run_until(&mut self, end: u64) {
        while self.tic < end
            && let Stage::Map(visit) = &mut self.stage
        {
            let before = visit.state;
            if let Some(changer) = visit.state.tic(&visit.level, self.skill) {
                let (map, number) = (visit.map.clone(), changer.number);
                let subject = format!("{map}'s changer number {number}");
                match self.world.changer_song(self.stack, &map, number) {
                    Some(song) if song.playable(self.stack).is_some() || number == 0 => {
                        visit.song = song.clone();
                        self.play(&song, &subject);
                    }
                    Some(song) => self.warn(&song, &subject),
                    None => self.warnings.add(format!("{subject} is not in MUSINFO")),
                }
            } else if visit.state == before {
                // If this tic changed nothing, no later tic will until the next scenario line.
                break;
            }
            self.tic += 1;
        }
        self.tic = end;
    }

    fn act(&mut self, verb: &str, arguments: &[&str]) -> Result<()> {
        match (verb, arguments) {
            ("title", []) => self.show(Stage::Title, &self.world.title_song(self.stack)),
            ("map", [name]) => self.enter(&name.to_uppercase())?,
            ("goto", [x, y]) => {
                let visit = self.stage.visit(verb)?;
                let fixed = |text| parse_number(text, -32768..=32767).map(|it| (it as i32) << 16);
                let (x, y) = (fixed(x)?, fixed(y)?);
                let sector = visit.level.geometry.as_ref().map(|map| map.sector_at(x, y));
                visit.state.sector = sector.transpose()?;
            }
            ("sector", [number]) => self.move_to(number)?,
            ("exit" | "secret-exit", []) => {
                let map = &self.stage.visit(verb)?.map;
                let exit = self.world.exit(self.stack, map, verb == "secret-exit");
                if exit.has_tally {
                    self.show(Stage::Tally(exit), &self.world.tally_song());
                } else {
                    self.after_tally(exit)?;
                }
            }
            ("continue", []) => match &self.stage {
                Stage::Tally(exit) => self.after_tally(exit.clone())?,
                Stage::Text(exit) => self.after_text(&exit.clone())?,
                other => bail!("`continue` leaves a tally or a text, but {}", other.description()),
            },
            ("save", []) => self.saved = Some(self.stage.visit(verb)?.clone()),
            ("load", []) => match self.saved.clone() {
                Some(visit) => self.resume(visit),
                None => bail!("`load` comes before any `save`"),
            },
            _ => bail!("`{}` is not one of {VERBS}", [&[verb], arguments].concat().join(" ")),
        }
        Ok(())
    }

    fn move_to(&mut self, sector: &str) -> Result<()> {
        let visit = self.stage.visit("sector")?;
        let known = visit.level.geometry.as_ref().map(|map| map.sectors);
        let count = match known.or(self.sector_counts.get(&visit.map).copied()) {
            Some(count) => count,
            None => Map::read(self.stack, &visit.map)?.sectors,
        };
        self.sector_counts.insert(visit.map.clone(), count);
        let sector = parse_number(sector, 0..=i64::from(u32::MAX))? as usize;
        if sector >= count {
            bail!("{} has no sector {sector}: it has {count}, counted from 0", visit.map);
        }
        visit.state.sector = Some(sector);
        Ok(())
    }

    fn enter(&mut self, map: &str) -> Result<()> {
        if !self.levels.contains_key(map) {
            if !self.maps.iter().any(|name| name == map) {
                bail!("there is no map {map}");
            }
            self.levels.insert(map.to_owned(), MapChangers::read(self.stack, map)?.into());
        }
        let (level, song) = (self.levels[map].clone(), self.world.map_song(self.stack, map));
        self.resume(MapVisit {
            map: map.to_owned(),
            state: ChangerState::new(&level),
            level,
            song,
        });
        Ok(())
    }

    fn resume(&mut self, visit: MapVisit) {
        self.play(&visit.song, &visit.map);
        self.stage = Stage::Map(visit);
    }

    fn after_tally(&mut self, exit: MapExit) -> Result<()> {
        if !exit.has_text {
            return self.after_text(&exit);
        }
        let song = self.world.text_song(self.stack, &exit.text);
        self.show(Stage::Text(exit), &song);
        Ok(())
    }

    fn after_text(&mut self, exit: &MapExit) -> Result<()> {
        let stage = match &exit.next {
            ExitTarget::Map(map) => return self.enter(map),
            ExitTarget::Menu => Stage::Title,
            ExitTarget::Picture | ExitTarget::Bunny | ExitTarget::Cast => Stage::Ending,
        };
        self.show(stage, &self.world.next_song(self.stack, exit));
        Ok(())
    }

    fn show(&mut self, stage: Stage, song: &SongChoice) {
        self.play(song, &format!("when {}, the game", stage.description()));
        self.stage = stage;
    }

    /// Asking for the song that is playing does not restart it.
    fn play(&mut self, choice: &SongChoice, subject: &str) {
        self.warn(choice, subject);
        let song = choice.playable(self.stack);
        if song != self.changes.last().and_then(|change| change.song.as_ref()) {
            self.changes.push(SongChange {
                tic: self.tic,
                song: song.cloned(),
                loops: choice.loops,
            });
        }
    }

    fn warn(&mut self, choice: &SongChoice, subject: &str) {
        for fault in choice.faults(self.stack) {
            self.warnings.add(format!("{subject} {fault}"));
        }
    }
}
