//! Songs in other programs' formats. `docs/mp2k-exports.md` says what each carries over.
//!
//! `score` notes what the native sequencer does. From that, `midi` makes a file, and `font` the
//! instruments that it needs. `gsf` leaves the playing to the game's own driver.

mod controls;
mod envelope;
mod font;
pub mod gsf;
mod midi;
mod samples;
mod score;
mod sf2;
mod startup;

use std::collections::HashSet;

use rayon::prelude::*;

use self::font::Font;
use self::score::Score;
use super::data::{Data, Song};
use super::profile::Profile;
use super::script;
use crate::engine::Artifact;
use crate::error::Result;
use crate::gba::{CLOCK, FRAME_CYCLES};

const FRAME_SECONDS: f64 = FRAME_CYCLES as f64 / CLOCK.0 as f64;
/// The bank that a SoundFont keeps for channel 10.
const PERCUSSION_BANK: usize = 128;

/// A song, with all that it takes to play it.
pub struct Piece {
    pub data: Data,
    pub profile: Profile,
    pub song: Song,
    pub title: Option<String>,
}

impl Piece {
    /// Voice tables are numbered in the order in which the song table first uses them, so a
    /// song's bank does not depend on what is exported with it.
    fn bank(&self) -> usize {
        let songs = (0..self.profile.song_count)
            .filter_map(|number| script::song(&self.data, &self.profile, number as u16).ok());
        let tables = songs.filter(|song| !song.tracks.is_empty()).map(|song| song.bank);
        let earlier: HashSet<u32> = tables.take_while(|&table| table != self.song.bank).collect();
        earlier.len() + usize::from(earlier.len() >= PERCUSSION_BANK)
    }
}

/// A MIDI file for each of `ids`.
pub fn midi(ids: &[String], piece: impl Fn(&str) -> Result<Piece> + Sync) -> Vec<Artifact> {
    let file = |id| piece(id).and_then(|piece| midi::write(&piece, &Score::of(&piece)?));
    ids.par_iter().map(|id| artifact(id, "mid", file(id))).collect()
}

/// One SoundFont for all of `ids`, and an error for each song that it cannot play in full.
pub fn sound_font(ids: &[String], piece: impl Fn(&str) -> Result<Piece>) -> Vec<Artifact> {
    let (mut font, mut name, mut artifacts) = (Font::default(), None, Vec::new());
    for id in ids {
        let added = piece(id).and_then(|piece| {
            name.get_or_insert_with(|| stem(&piece.data));
            font.add(&piece, &Score::of(&piece)?)
        });
        artifacts.extend(added.err().map(|error| artifact(id, "sf2", Err(error))));
    }
    if let Some(name) = name.filter(|_| !font.is_empty() || artifacts.is_empty()) {
        artifacts.insert(0, artifact(&name, "sf2", font.write(&name)));
    }
    artifacts
}

fn artifact(id: &str, extension: &'static str, bytes: Result<Vec<u8>>) -> Artifact {
    Artifact { id: id.to_owned(), stem: id.to_owned(), extension, bytes }
}

/// The name of a file that serves the whole cartridge.
fn stem(data: &Data) -> String {
    let stem = data.0.title().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if stem.is_empty() { "game".to_owned() } else { stem }
}
