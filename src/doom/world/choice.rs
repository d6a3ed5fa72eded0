//! Chooses the song of a map or a screen. Map info takes priority, then a slot that DEHACKED
//! renamed, then the stock slot.

use std::collections::BTreeSet;

use serde::Serialize;

use super::World;
use super::vanilla::{MapNumber, SLOTS};
use crate::doom::info::EndSequence;
use crate::doom::wad::WadStack;

/// A song, and the reason for it.
#[derive(Clone, Debug, Serialize)]
pub struct SongChoice {
    /// The song's lump, which may be missing from the WADs. `None` if nothing names a song.
    #[serde(rename = "song")]
    pub lump: Option<String>,
    /// `vanilla`, or the lump that chose it.
    pub chosen_by: &'static str,
    pub loops: bool,
    /// The lump that the map info asked for, if it was not used because it does not exist.
    #[serde(skip)]
    pub passed_over: Option<String>,
}

impl SongChoice {
    fn looping(lump: Option<String>, chosen_by: &'static str) -> Self {
        Self { lump, chosen_by, loops: true, passed_over: None }
    }

    pub fn once(self) -> Self {
        Self { loops: false, ..self }
    }

    /// Replaces this choice with `wanted` if that lump exists. Otherwise dsda-doom and Woof fall
    /// back to the game's table, and so do we.
    fn unless(self, stack: &WadStack, wanted: Option<&String>, by: &'static str) -> Self {
        match wanted {
            Some(lump) if stack.find(lump).is_some() => Self::looping(Some(lump.clone()), by),
            _ => Self { passed_over: wanted.cloned(), ..self },
        }
    }

    pub fn playable(&self, stack: &WadStack) -> Option<&String> {
        self.lump.as_ref().filter(|lump| stack.find(lump).is_some())
    }

    /// Describes what is missing. Each string completes a sentence whose subject is the map or
    /// screen.
    pub fn faults(&self, stack: &WadStack) -> Vec<String> {
        let absent = self.lump.iter().filter(|_| self.playable(stack).is_none());
        let lumps = self.passed_over.iter().chain(absent);
        let faults = lumps.map(|lump| format!("asks for {lump}, which is missing"));
        let nameless = self.lump.is_none().then(|| "has no song in the game's table".to_owned());
        faults.chain(nameless).collect()
    }
}

impl World {
    /// Every lump that the table or the info lumps can ask for, in upper case.
    pub fn songs(&self) -> BTreeSet<String> {
        let slots = SLOTS.iter().filter_map(|slot| self.slot(slot).lump);
        slots.chain(self.info.songs().cloned()).collect()
    }

    pub(super) fn slot(&self, slot: &str) -> SongChoice {
        match self.info.renames.get(slot) {
            Some(name) => SongChoice::looping(Some(format!("D_{name}")), "DEHACKED"),
            None => SongChoice::looping(Some(format!("D_{slot}")), "vanilla"),
        }
    }

    pub(super) fn title_song(&self, stack: &WadStack) -> SongChoice {
        // Doom 1 has an arrangement of its own for OPL cards, which hides a PWAD's D_INTRO.
        // Evidence: chocolate-doom/chocolate-doom#954.
        let has_opl_title = self.slot("INTROA").playable(stack).is_some();
        let doom1 = if has_opl_title { "INTROA" } else { "INTRO" };
        self.slot(if self.is_doom2 { "DM2TTL" } else { doom1 }).once()
    }

    pub(super) fn tally_song(&self) -> SongChoice {
        self.slot(if self.is_doom2 { "DM2INT" } else { "INTER" })
    }

    pub(super) fn text_song(&self, stack: &WadStack, text: &EndSequence) -> SongChoice {
        let by = if text.id.is_some() { "DMAPINFO" } else { "UMAPINFO" };
        let usual = self.slot(if self.is_doom2 { "READ_M" } else { "VICTOR" });
        usual.unless(stack, text.music.as_ref(), by)
    }

    pub(super) fn map_song(&self, stack: &WadStack, map: &str) -> SongChoice {
        let slot = MapNumber::of(map).and_then(MapNumber::slot);
        let usual = slot.map_or(SongChoice::looping(None, "vanilla"), |slot| self.slot(slot));
        match self.info.maps.get(map) {
            Some(info) => usual.unless(stack, info.music.as_ref(), info.dialect.name()),
            None => usual,
        }
    }

    /// The song that a changer asks for. `None` if MUSINFO does not list its number.
    pub(super) fn changer_song(
        &self,
        stack: &WadStack,
        map: &str,
        number: i32,
    ) -> Option<SongChoice> {
        if number == 0 {
            return Some(self.map_song(stack, map));
        }
        let lump = self.info.numbered.get(map)?.get(&number)?;
        Some(SongChoice::looping(Some(lump.clone()), "MUSINFO"))
    }
}
