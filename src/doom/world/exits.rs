//! What follows a map: its tally, text and closing screens, and then the next map.

use super::World;
use super::choice::SongChoice;
use super::vanilla::MapNumber;
use crate::doom::info::{Dialect, DmapinfoKeys, EndSequence, GameEnding, MapInfo, UmapinfoKeys};
use crate::doom::wad::WadStack;

/// Where an exit leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExitTarget {
    Map(String),
    Menu,
    Picture,
    Bunny,
    Cast,
}

impl ExitTarget {
    /// A map's name is in upper case and a screen's in lower case, so the two cannot be confused.
    pub fn name(&self) -> &str {
        match self {
            Self::Map(name) => name,
            Self::Menu => "menu",
            Self::Picture => "end picture",
            Self::Bunny => "bunny scroller",
            Self::Cast => "cast roll",
        }
    }
}

/// One way out of a map. The fields are in the order in which the player sees the screens.
#[derive(Clone, Debug)]
pub struct MapExit {
    pub has_tally: bool,
    pub has_text: bool,
    /// The text screen. An end picture plays this screen's song even if the text is skipped.
    pub text: EndSequence,
    pub next: ExitTarget,
}

impl World {
    pub(super) fn exit(&self, stack: &WadStack, map: &str, secret: bool) -> MapExit {
        match self.info.maps.get(map) {
            None => vanilla(stack, map, secret),
            Some(info) => match &info.dialect {
                Dialect::Dmapinfo(keys) => self.dmapinfo(map, info, keys, secret),
                Dialect::Umapinfo(keys) => self.umapinfo(map, info, keys, secret),
            },
        }
    }

    /// The secret exit, if the rules imply that the map has one. The map's linedefs are not read.
    pub(super) fn secret_exit(&self, stack: &WadStack, map: &str) -> Option<MapExit> {
        let exit = self.exit(stack, map, true);
        let is_meant = match self.info.maps.get(map) {
            Some(info) => {
                let has_own_text =
                    matches!(&info.dialect, Dialect::Umapinfo(keys) if keys.texts[1].is_some());
                info.secret_next.is_some() || has_own_text
            }
            None => {
                MapNumber::of(map).is_some_and(MapNumber::has_secret_exit)
                    && exit.next != self.exit(stack, map, false).next
            }
        };
        is_meant.then_some(exit)
    }

    /// The song of the map or screen that `exit` leads to.
    pub(super) fn next_song(&self, stack: &WadStack, exit: &MapExit) -> SongChoice {
        match &exit.next {
            ExitTarget::Map(map) => self.map_song(stack, map),
            ExitTarget::Menu => self.title_song(stack),
            ExitTarget::Picture => self.text_song(stack, &exit.text),
            ExitTarget::Bunny => self.slot("BUNNY").once(),
            ExitTarget::Cast => self.slot("EVIL"),
        }
    }

    fn dmapinfo(&self, map: &str, info: &MapInfo, keys: &DmapinfoKeys, secret: bool) -> MapExit {
        let next = info.secret_next.as_ref().filter(|_| secret).or(info.next.as_ref());
        let usual =
            usual_screens(map, secret, next.cloned().map_or(ExitTarget::Menu, ExitTarget::Map));
        match keys.endsequence.as_ref().and_then(|id| self.info.sequences.get(id)) {
            Some(sequence) => MapExit { has_text: true, text: sequence.clone(), ..usual },
            None => usual,
        }
    }

    fn umapinfo(&self, map: &str, info: &MapInfo, keys: &UmapinfoKeys, secret: bool) -> MapExit {
        let number = MapNumber::of(map);
        let named = |name: &Option<String>| name.clone().map(ExitTarget::Map);
        let ending = keys.ending.and_then(|ending| match ending {
            GameEnding::Never => None,
            GameEnding::Usual if self.is_doom2 => Some(ExitTarget::Cast),
            GameEnding::Usual => Some(number.map_or(ExitTarget::Picture, closing_screen)),
            GameEnding::Picture => Some(ExitTarget::Picture),
            GameEnding::Bunny => Some(ExitTarget::Bunny),
            GameEnding::Cast => Some(ExitTarget::Cast),
        });
        // Without `nextsecret` a secret exit is a normal one, even on a map that has one in
        // vanilla.
        let own = named(&info.secret_next).filter(|_| secret).or(ending).or(named(&info.next));
        let onward = number.filter(|_| keys.ending == Some(GameEnding::Never));
        let own = own.or(onward.map(|number| ExitTarget::Map(number.next(false).name())));
        let is_rerouted = own.is_some();
        let usual = usual_screens(map, secret, own.unwrap_or_else(|| usual_next(map, false)));
        let is_skipped = keys.skips_tally && !matches!(usual.next, ExitTarget::Map(_));
        let lines = keys.texts[usize::from(secret)].clone();
        let (flat, music) = (keys.backdrop.clone(), keys.text_music.clone());
        MapExit {
            has_tally: (usual.has_tally || is_rerouted) && !is_skipped,
            has_text: lines.as_ref().map_or(usual.has_text, |lines| !lines.is_empty()),
            text: EndSequence { id: None, text: lines, flat, music },
            next: usual.next,
        }
    }
}

fn vanilla(stack: &WadStack, map: &str, secret: bool) -> MapExit {
    // Doom II takes the normal exit if it has no secret maps, as in the German release.
    let is_cut = MapNumber::of(map) == Some(MapNumber::Doom2(15)) && stack.find("MAP31").is_none();
    let secret = secret && !is_cut;
    usual_screens(map, secret, usual_next(map, secret))
}

fn usual_screens(map: &str, secret: bool, next: ExitTarget) -> MapExit {
    let number = MapNumber::of(map);
    MapExit {
        has_tally: number.is_none_or(MapNumber::has_tally),
        has_text: number.is_some_and(|number| number.has_text(secret)),
        text: EndSequence::default(),
        next,
    }
}

fn usual_next(map: &str, secret: bool) -> ExitTarget {
    match MapNumber::of(map) {
        Some(number) if number.ends_game() => closing_screen(number),
        Some(number) => ExitTarget::Map(number.next(secret).name()),
        None => ExitTarget::Menu,
    }
}

fn closing_screen(number: MapNumber) -> ExitTarget {
    match number {
        MapNumber::Doom1(3, _) => ExitTarget::Bunny,
        MapNumber::Doom1(..) => ExitTarget::Picture,
        MapNumber::Doom2(_) => ExitTarget::Cast,
    }
}
