//! Which song a map or a screen has. Strongest first: map info, a renamed slot, the stock slot.

use serde::Serialize;

use super::World;
use super::vanilla::Number;
use crate::doom::info::Sequence;
use crate::doom::wad::Stack;

/// A song, and the reason for it.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    /// It need not exist. `None` if nothing names one.
    #[serde(rename = "song")]
    pub lump: Option<String>,
    /// `vanilla`, or the lump that chose it.
    pub chosen_by: &'static str,
    pub loops: bool,
    /// What the map info asked for in vain, since no such lump exists.
    #[serde(skip)]
    pub passed_over: Option<String>,
}

impl Choice {
    fn looping(lump: Option<String>, chosen_by: &'static str) -> Self {
        Self { lump, chosen_by, loops: true, passed_over: None }
    }

    pub fn once(self) -> Self {
        Self { loops: false, ..self }
    }

    /// `wanted` in place of this, if it exists; dsda-doom and Woof drop to the table otherwise.
    fn unless(self, stack: &Stack, wanted: Option<&String>, by: &'static str) -> Self {
        match wanted {
            Some(lump) if stack.find(lump).is_some() => Self::looping(Some(lump.clone()), by),
            _ => Self { passed_over: wanted.cloned(), ..self },
        }
    }

    pub fn playable(&self, stack: &Stack) -> Option<&String> {
        self.lump.as_ref().filter(|lump| stack.find(lump).is_some())
    }

    /// What is missing, as the ends of sentences about the map or screen.
    pub fn faults(&self, stack: &Stack) -> Vec<String> {
        let absent = self.lump.iter().filter(|_| self.playable(stack).is_none());
        let lumps = self.passed_over.iter().chain(absent);
        let faults = lumps.map(|lump| format!("asks for {lump}, which is missing"));
        let nameless = self.lump.is_none().then(|| "has no song in the game's table".to_owned());
        faults.chain(nameless).collect()
    }
}

impl World {
    pub(super) fn slot(&self, slot: &str) -> Choice {
        match self.info.renames.get(slot) {
            Some(name) => Choice::looping(Some(format!("D_{name}")), "DEHACKED"),
            None => Choice::looping(Some(format!("D_{slot}")), "vanilla"),
        }
    }

    pub(super) fn title_song(&self, stack: &Stack) -> Choice {
        // Doom 1 has an arrangement of its own for OPL cards, which hides a PWAD's D_INTRO.
        // Evidence: chocolate-doom/chocolate-doom#954.
        let has_opl_title = self.slot("INTROA").playable(stack).is_some();
        let doom1 = if has_opl_title { "INTROA" } else { "INTRO" };
        self.slot(if self.is_doom2 { "DM2TTL" } else { doom1 }).once()
    }

    pub(super) fn tally_song(&self) -> Choice {
        self.slot(if self.is_doom2 { "DM2INT" } else { "INTER" })
    }

    pub(super) fn text_song(&self, stack: &Stack, text: &Sequence) -> Choice {
        let by = if text.id.is_some() { "DMAPINFO" } else { "UMAPINFO" };
        let usual = self.slot(if self.is_doom2 { "READ_M" } else { "VICTOR" });
        usual.unless(stack, text.music.as_ref(), by)
    }

    pub(super) fn map_song(&self, stack: &Stack, map: &str) -> Choice {
        let slot = Number::of(map).and_then(Number::slot);
        let usual = slot.map_or(Choice::looping(None, "vanilla"), |slot| self.slot(slot));
        match self.info.maps.get(map) {
            Some(info) => usual.unless(stack, info.music.as_ref(), info.dialect.name()),
            None => usual,
        }
    }

    /// What a changer asks for. `None` if MUSINFO does not list its number.
    pub(super) fn changer_song(&self, stack: &Stack, map: &str, number: i32) -> Option<Choice> {
        if number == 0 {
            return Some(self.map_song(stack, map));
        }
        let lump = self.info.numbered.get(map)?.get(&number)?;
        Some(Choice::looping(Some(lump.clone()), "MUSINFO"))
    }
}
