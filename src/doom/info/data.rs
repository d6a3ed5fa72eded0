//! The data that the info lumps are parsed into.

use std::collections::BTreeMap;

use serde::Serialize;

pub const DMAPINFO: &str = "DMAPINFO";
pub const UMAPINFO: &str = "UMAPINFO";
/// The highest number that MUSINFO can list.
pub const LAST_NUMBER: i32 = 64;
const MAX_WARNINGS: usize = 100;

/// Everything that the info lumps say. Names of maps and lumps are in upper case.
#[derive(Debug, Default)]
pub struct Info {
    /// MUSINFO: for each map, the lump of each number.
    pub numbered: BTreeMap<String, BTreeMap<i32, String>>,
    /// DEHACKED: the new name of each renamed song slot. Both names are without the `D_`.
    pub renames: BTreeMap<String, String>,
    pub maps: BTreeMap<String, MapInfo>,
    pub episodes: Vec<Episode>,
    /// Whether `episodes` replace the stock episodes, instead of following them.
    pub clears_episodes: bool,
    /// DMAPINFO's end sequences, by id in upper case.
    pub sequences: BTreeMap<String, EndSequence>,
    pub warnings: Warnings,
}

impl Info {
    /// The songs that the info lumps name in full, rather than by a slot.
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

/// The keys of a map that only one of the dialects has.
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
    /// The texts for the normal and the secret exit. An empty list stands for `clear`.
    pub texts: [Option<Vec<String>>; 2],
    pub text_music: Option<String>,
    pub backdrop: Option<String>,
}

/// How UMAPINFO ends the game after a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameEnding {
    /// `endgame = false`.
    Never,
    /// `endgame = true`: the ending that this episode has in vanilla.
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
    /// The id as its author wrote it. Only DMAPINFO gives text screens an id.
    pub id: Option<String>,
    /// `None` is the game's own text.
    pub text: Option<Vec<String>>,
    pub flat: Option<String>,
    pub music: Option<String>,
}

/// A list of warnings without duplicates, limited to a number that a user can read.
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
