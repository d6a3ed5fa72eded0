//! Gathers what plays when, in the shape of `list --json`.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::World;
use super::changers::{Changer, MapChangers};
use super::choice::SongChoice;
use super::exits::{ExitTarget, MapExit};
use super::routes::EpisodeRoute;
use super::vanilla::MapNumber;
use crate::doom::info::{Dialect, EndSequence};
use crate::doom::map;
use crate::doom::wad::WadStack;

#[derive(Serialize)]
pub struct WadSurvey {
    pub screens: Vec<Screen>,
    pub episodes: Vec<EpisodeRoute>,
    pub maps: Vec<MapReport>,
    pub end_sequences: Vec<TextScreen>,
}

#[derive(Serialize)]
pub struct Screen {
    pub name: String,
    #[serde(flatten)]
    pub song: SongChoice,
}

#[derive(Serialize)]
pub struct MapReport {
    pub name: String,
    pub title: Option<String>,
    #[serde(flatten)]
    pub song: SongChoice,
    pub next: String,
    pub secret_next: Option<String>,
    pub changers: Vec<ChangerReport>,
    pub dmapinfo: Value,
    /// The error that prevented reading the map's changers.
    #[serde(skip)]
    pub error: Option<String>,
    /// The normal exit, and perhaps the secret one.
    #[serde(skip)]
    pub exits: Vec<MapExit>,
}

#[derive(Serialize)]
pub struct ChangerReport {
    #[serde(flatten)]
    pub changer: Changer,
    pub song: Option<String>,
}

#[derive(Serialize)]
pub struct TextScreen {
    pub id: Option<String>,
    pub after: Vec<String>,
    /// Whether the screen follows only the secret exit.
    pub secret: bool,
    #[serde(flatten)]
    pub song: SongChoice,
    pub flat: Option<String>,
    pub text: Option<Vec<String>>,
}

impl TextScreen {
    pub fn description(&self) -> String {
        let name =
            self.id.as_ref().map_or("text".to_owned(), |id| format!("end sequence \"{id}\""));
        let maps = if self.after.is_empty() { "no map".to_owned() } else { self.after.join(", ") };
        format!("{name} after {}{maps}", if self.secret { "the secret exit of " } else { "" })
    }
}

impl World {
    pub(super) fn survey(&self, stack: &WadStack) -> WadSurvey {
        let mut names = map::names(stack);
        names.sort_by_cached_key(|name| (MapNumber::of(name).is_none(), MapNumber::of(name)));
        let maps: Vec<_> = names.par_iter().map(|name| self.map_report(stack, name)).collect();
        let existing: HashSet<&str> = names.iter().map(String::as_str).collect();
        WadSurvey {
            screens: self.screens(stack, &maps),
            episodes: self.routes(stack, &existing),
            end_sequences: self.text_screens(stack, &maps),
            maps,
        }
    }

    fn map_report(&self, stack: &WadStack, name: &str) -> MapReport {
        let (changers, error) = match MapChangers::read(stack, name) {
            Ok(level) => (level.changers, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let with_song = |changer: Changer| {
            let song = self.changer_song(stack, name, changer.number).and_then(|it| it.lump);
            ChangerReport { changer, song }
        };
        let (exit, secret) = (self.exit(stack, name, false), self.secret_exit(stack, name));
        let info = self.info.maps.get(name);
        MapReport {
            name: name.to_owned(),
            title: info.and_then(|info| info.title.clone()),
            song: self.map_song(stack, name),
            next: exit.next.name().to_owned(),
            secret_next: secret.as_ref().map(|exit| exit.next.name().to_owned()),
            changers: changers.into_iter().map(with_song).collect(),
            dmapinfo: match info.map(|info| &info.dialect) {
                Some(Dialect::Dmapinfo(keys)) => json!(keys),
                _ => Value::Null,
            },
            error,
            exits: std::iter::once(exit).chain(secret).collect(),
        }
    }

    fn screens(&self, stack: &WadStack, maps: &[MapReport]) -> Vec<Screen> {
        if maps.is_empty() {
            return Vec::new();
        }
        let mut screens = vec![("title", self.title_song(stack)), ("tally", self.tally_song())];
        for exit in maps.iter().flat_map(|map| &map.exits) {
            let name = exit.next.name();
            if matches!(exit.next, ExitTarget::Bunny | ExitTarget::Cast)
                && screens.iter().all(|&(listed, _)| listed != name)
            {
                screens.push((name, self.next_song(stack, exit)));
            }
        }
        screens.into_iter().map(|(name, song)| Screen { name: name.to_owned(), song }).collect()
    }

    fn text_screens(&self, stack: &WadStack, maps: &[MapReport]) -> Vec<TextScreen> {
        let screen = |text: &EndSequence, after, secret| {
            let EndSequence { id, text: lines, flat, .. } = text.clone();
            TextScreen { id, after, secret, song: self.text_song(stack, text), flat, text: lines }
        };
        let named = self.info.sequences.values().map(|text| {
            let users = maps.iter().filter(|map| map.exits[0].text.id == text.id);
            screen(text, users.map(|map| map.name.clone()).collect(), false)
        });
        let mut screens: Vec<_> = named.collect();
        for map in maps {
            for (exit, secret) in map.exits.iter().zip([false, true]) {
                if exit.has_text && exit.text.id.is_none() {
                    screens.push(screen(&exit.text, vec![map.name.clone()], secret));
                }
            }
        }
        screens
    }
}
