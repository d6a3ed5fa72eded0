//! The text lumps that have a say in the music: MUSINFO, DMAPINFO, UMAPINFO and DEHACKED.

mod blocks;
mod dehacked;
mod dmapinfo;
mod musinfo;
mod tokens;
mod umapinfo;
mod unread;

use std::collections::BTreeMap;

use serde::Serialize;

use super::wad::{Lump, Stack};
use crate::error::{Place, Result, bail};

/// The highest number that MUSINFO can list.
pub const LAST_NUMBER: i32 = 64;

const MAX_INFO_BYTES: u64 = 1 << 20;
/// Patches that add monsters and weapons are far longer than any map list.
const MAX_PATCH_BYTES: u64 = 16 << 20;
/// Of one name. A stack has about one for each file.
const MAX_LUMPS: usize = 64;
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
    pub sequences: BTreeMap<String, Sequence>,
    pub warnings: Warnings,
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
            Self::Dmapinfo(_) => dmapinfo::LUMP,
            Self::Umapinfo(_) => umapinfo::LUMP,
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
    pub ending: Option<Ending>,
    pub skips_tally: bool,
    /// For the normal and the secret exit. No lines at all stand for `clear`.
    pub texts: [Option<Vec<String>>; 2],
    pub text_music: Option<String>,
    pub backdrop: Option<String>,
}

/// How UMAPINFO ends the game after a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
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
pub struct Sequence {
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

impl Info {
    /// `slots` is the game's table of songs, which DEHACKED can rename.
    pub fn read(stack: &Stack, slots: &[&str]) -> Result<Self> {
        let mut info = Self::default();
        for lump in named(stack, dehacked::LUMP)? {
            // A patch counts its strings in bytes, so each byte has to stay one character.
            let bytes = contents(stack, lump, MAX_PATCH_BYTES).at(stack.place(lump))?;
            let text = encoding_rs::WINDOWS_1252.decode(&bytes).0;
            info.noting(stack, lump, |info| dehacked::read(&text, slots, info))?;
        }
        if let Some(lump) = info.last(stack, musinfo::LUMP)? {
            info.noting(stack, lump, |info| musinfo::read(&text(stack, lump)?, info))?;
        }
        // The ID24 specification's choice: UMAPINFO, and otherwise DMAPINFO.
        let universal = named(stack, umapinfo::LUMP)?;
        for lump in &universal {
            info.noting(stack, lump, |info| umapinfo::read(&text(stack, lump)?, info))?;
        }
        match info.last(stack, dmapinfo::LUMP)? {
            Some(lump) if universal.is_empty() => {
                info.noting(stack, lump, |info| dmapinfo::read(&text(stack, lump)?, stack, info))?
            }
            Some(lump) => info.warnings.add(format!(
                "{}: not read, since UMAPINFO takes its place; a port that prefers DMAPINFO may \
                 play other songs",
                stack.place(lump)
            )),
            None => {}
        }
        for name in unread::LUMPS {
            for lump in named(stack, name)? {
                if let Some(warning) = unread::warning(text(stack, lump)) {
                    info.warnings.add(format!("{}: {warning}", stack.place(lump)));
                }
            }
        }
        Ok(info)
    }

    /// The lumps that are asked for by their whole names.
    pub fn songs(&self) -> impl Iterator<Item = &String> {
        let of_maps = self.maps.values().flat_map(|map| match &map.dialect {
            Dialect::Dmapinfo(_) => [&map.music, &None],
            Dialect::Umapinfo(keys) => [&map.music, &keys.text_music],
        });
        let named = of_maps.chain(self.sequences.values().map(|it| &it.music)).flatten();
        named.chain(self.numbered.values().flat_map(BTreeMap::values))
    }

    /// Runs `read`, and puts the place of `lump` ahead of its error and its warnings.
    fn noting(
        &mut self,
        stack: &Stack,
        lump: &Lump,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (place, earlier) = (stack.place(lump), std::mem::take(&mut self.warnings));
        read(self).at(&place)?;
        for warning in std::mem::replace(&mut self.warnings, earlier).0 {
            self.warnings.add(format!("{place}: {warning}"));
        }
        Ok(())
    }

    /// The last lump of this name, with a warning for each that it hides.
    fn last<'a>(&mut self, stack: &'a Stack, name: &str) -> Result<Option<&'a Lump>> {
        let mut lumps = named(stack, name)?;
        let last = lumps.pop();
        for lump in lumps {
            self.warnings
                .add(format!("{}: not read, since a later one hides it", stack.place(lump)));
        }
        Ok(last)
    }
}

fn named<'a>(stack: &'a Stack, name: &str) -> Result<Vec<&'a Lump>> {
    let lumps: Vec<&Lump> = stack.lumps().iter().filter(|lump| lump.name == name).collect();
    if let Some(lump) = lumps.get(MAX_LUMPS) {
        bail!("{}: more than the limit of {MAX_LUMPS} lumps have this name", stack.place(lump));
    }
    Ok(lumps)
}

fn contents(stack: &Stack, lump: &Lump, max_bytes: u64) -> Result<Vec<u8>> {
    if lump.size > max_bytes {
        bail!("it is larger than the limit of {} MiB", max_bytes >> 20);
    }
    stack.read(lump)
}

fn text(stack: &Stack, lump: &Lump) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&contents(stack, lump, MAX_INFO_BYTES)?).0.into_owned())
}
