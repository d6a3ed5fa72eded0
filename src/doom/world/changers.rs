//! MUSINFO's music changers, with the timing that libretro's PrBoom, dsda-doom and Woof share.

use serde::Serialize;

use crate::doom::info::LAST_NUMBER;
use crate::doom::map::{self, Map, Thing};
use crate::doom::wad::WadStack;
use crate::error::{Result, bail};

const DELAY_TICS: u8 = 30;
const PLAYER_START: u32 = 1;
/// The editor number of changer 0. Changers 1 to 64 follow it, and then the changer that takes its
/// number from an argument.
const FIRST_CHANGER: u32 = 14100;
/// Every changer is checked on every tic of a countdown, so their number is limited.
const MAX_CHANGERS: usize = 4096;

#[derive(Clone, Debug, Serialize)]
pub struct Changer {
    /// The changer's index in the map's list of things.
    pub thing: usize,
    /// Its editor number.
    #[serde(rename = "type")]
    pub kind: u32,
    /// The song's number in MUSINFO. 0 is the map's own song.
    pub number: i32,
    pub sector: usize,
    /// The skills, from 1 to 5, on which the changer exists.
    pub skills: Vec<u8>,
    pub single_player: bool,
}

impl Changer {
    pub fn exists_on(&self, skill: u8) -> bool {
        self.single_player && self.skills.contains(&skill)
    }
}

fn number(thing: &Thing) -> Option<i32> {
    let number = i32::try_from(thing.kind.checked_sub(FIRST_CHANGER)?).ok()?;
    // Things in the Doom map format have no arguments, so the argument counts as 0.
    let argument = (number == LAST_NUMBER + 1).then(|| thing.argument.unwrap_or(0));
    argument.or((number <= LAST_NUMBER).then_some(number))
}

/// A map's music changers, and what is needed to know when the player reaches them.
#[derive(Default)]
pub struct MapChangers {
    /// In the order of their things.
    pub changers: Vec<Changer>,
    /// The index of the player's thing, and the sector that it starts in.
    start: Option<(usize, usize)>,
    /// Read only if there are changers.
    pub geometry: Option<Map>,
}

impl MapChangers {
    pub fn read(stack: &WadStack, name: &str) -> Result<Self> {
        match map::things(stack, name)?.iter().filter_map(number).count() {
            0 => return Ok(Self::default()),
            1..=MAX_CHANGERS => {}
            count => {
                bail!(Limit, "{name} has {count} music changers, past the limit of {MAX_CHANGERS}")
            }
        }
        let map = Map::read(stack, name)?;
        let (mut changers, mut start) = (Vec::new(), None);
        for (index, thing) in map.things.iter().enumerate() {
            if let Some(number) = number(thing) {
                changers.push(Changer {
                    thing: index,
                    kind: thing.kind,
                    number,
                    sector: map.sector_at(thing.x, thing.y)?,
                    skills: (1..)
                        .zip(thing.skills)
                        .filter_map(|(skill, spawns)| spawns.then_some(skill))
                        .collect(),
                    single_player: thing.in_single_player,
                });
            } else if thing.kind == PLAYER_START {
                // The last start is the player; earlier ones are "voodoo dolls".
                start = Some((index, map.sector_at(thing.x, thing.y)?));
            }
        }
        Ok(Self { changers, start, geometry: Some(map) })
    }
}

/// The player's sector, and the countdown that all of a map's changers share. A saved game keeps
/// all of this state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChangerState {
    /// The sector that the player is in after moving on the coming tic.
    pub sector: Option<usize>,
    sector_before: Option<usize>,
    /// The changer that last started the countdown, as an index into [`MapChangers::changers`].
    last: Option<usize>,
    countdown_tics: Option<u8>,
}

impl ChangerState {
    pub fn new(level: &MapChangers) -> Self {
        let sector = level.start.map(|(_, sector)| sector);
        Self { sector, sector_before: sector, last: None, countdown_tics: None }
    }

    /// Runs one tic, and returns the changer that fires on it.
    pub fn tic<'a>(&mut self, level: &'a MapChangers, skill: u8) -> Option<&'a Changer> {
        for (index, changer) in level.changers.iter().enumerate() {
            // Things run in the order of their list, so a changer listed before the player sees the
            // player's move one tic late.
            let is_early = level.start.is_some_and(|(player, _)| changer.thing < player);
            let seen = if is_early { self.sector_before } else { self.sector };
            if seen == Some(changer.sector) && self.last != Some(index) && changer.exists_on(skill)
            {
                (self.last, self.countdown_tics) = (Some(index), Some(DELAY_TICS));
            }
        }
        self.sector_before = self.sector;
        self.countdown_tics = self.countdown_tics?.checked_sub(1);
        self.last.filter(|_| self.countdown_tics.is_none()).map(|index| &level.changers[index])
    }
}
