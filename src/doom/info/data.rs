//! The data that the info lumps are parsed into.

use std::collections::BTreeMap;

use serde::Serialize;

pub const DMAPINFO: &str = "DMAPINFO";
pub const UMAPINFO: &str = "UMAPINFO";
/// The highest number that MUSINFO can list.
pub const LAST_NUMBER: i32 = 64;
const MAX_WARNINGS: usize = 100;

/// All that the lumps say. Names of maps and lumps are in upper case.
#[derive(Debug, Default)]
pub struct Info {
    /// MUSINFO: for each map, the lump of each number.
    pub numbered: BTreeMap<String, BTreeMap<i32, String>>,
    /// DEHACKED: the new name of a slot. Neither has its `D_`.
    pub renames: BTreeMap<String, String>,
    pub maps: BTreeMap<String, MapInfo>,
    pub episodes: Vec<Episode>,
    /// Whether these replace the stock episodes, or follow them.
    pub clears_episodes: bool,
    /// DMAPINFO's end sequences, by id in upper case.
    pub sequences: BTreeMap<String, EndSequence>,
    pub warnings: Warnings,
}

impl Info {
    /// The lumps that are asked for by their whole names.
    pub fn songs(&self) -> impl Iterator<Item = &String> {
        let of_maps = self.maps.values().flat_map(|map| match &map.dialect {
            Dialect::Dmapinfo(_) => [&map.music, &None],
            Dialect::Umapinfo(keys) => [&map.music, &keys.text_music],
        });
        let named = of_maps.chain(self.sequences.values().map(|it| &it.music)).flatten();
        named.chain(self.numbered.values().flat_map(BTreeMap::values))
    }
}

/// A `map` block of either dialect.
#[derive(Debug)]
pub struct MapInfo {
    pub title: Option<String>,
    pub music: Option<String>,
    pub next: Option<String>,
    pub secret_next: Option<String>,
    pub dialect: Dialect,
}

/// What only one dialect can say of a map.
#[derive(Debug)]
pub enum Dialect {
    Dmapinfo(DmapinfoKeys),
    Umapinfo(UmapinfoKeys),
}

impl Dialect {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Dmapinfo(_) => DMAPINFO,
            Self::Umapinfo(_) => UMAPINFO,
        }
    }
}

/// The fields are named after the keys.
#[derive(Debug, Default, Serialize)]
pub struct DmapinfoKeys {
    pub episodenumber: i32,
    pub mapnumber: i32,
    pub endsequence: Option<String>,
    /// In seconds.
    pub par: Option<i32>,
    pub sky1: Option<String>,
    pub sky1_speed: Option<f64>,
    pub map07special: bool,
}

#[derive(Debug, Default)]
pub struct UmapinfoKeys {
    pub ending: Option<GameEnding>,
    pub skips_tally: bool,
    /// For the normal and the secret exit. No lines at all stand for `clear`.
    pub texts: [Option<Vec<String>>; 2],
    pub text_music: Option<String>,
    pub backdrop: Option<String>,
}

/// How UMAPINFO ends the game after a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameEnding {
    /// `endgame = false`.
    Never,
    /// `endgame = true`: as this episode does in vanilla.
    Usual,
    Picture,
    Bunny,
    Cast,
}

#[derive(Clone, Debug)]
pub struct Episode {
    pub first: String,
    pub name: Option<String>,
}

/// A text screen.
#[derive(Clone, Debug, Default)]
pub struct EndSequence {
    /// As its author wrote it. Only DMAPINFO names them.
    pub id: Option<String>,
    /// `None` is the game's own text.
    pub text: Option<Vec<String>>,
    pub flat: Option<String>,
    pub music: Option<String>,
}

/// Distinct messages, and no more than can be read.
#[derive(Debug, Default)]
pub struct Warnings(pub Vec<String>);

impl Warnings {
    pub fn add(&mut self, message: String) {
        if self.0.len() == MAX_WARNINGS {
            self.0.push(format!("warnings after the first {MAX_WARNINGS} are left out"));
        } else if self.0.len() < MAX_WARNINGS && !self.0.contains(&message) {
            self.0.push(message);
        }
    }
}
