//! Songs in other programs' formats. `docs/mp2k-exports.md` says what each carries over.
//!
//! `score` records what the native sequencer does. From that, `midi` makes a MIDI file, and `font`
//! makes the instruments that it needs. `gsf` and `rom` leave the playing to the game's own driver,
//! which the code of `startup` calls.

mod controls;
mod envelope;
mod font;
pub mod gsf;
mod midi;
mod piece;
pub mod rom;
mod samples;
mod score;
mod sf2;
mod startup;

use rayon::prelude::*;

use self::font::Font;
pub use self::piece::Piece;
use self::score::Score;
pub use self::startup::check as check_can_start;
use super::data::Data;
use crate::engine::ExportedFile;
use crate::error::Result;

/// A MIDI file for each of `ids`.
pub fn midi(ids: &[String], piece: impl Fn(&str) -> Result<Piece> + Sync) -> Vec<ExportedFile> {
    let file = |id| piece(id).and_then(|piece| midi::write(&piece, &Score::of(&piece)?));
    ids.par_iter().map(|id| artifact(id, "mid", file(id))).collect()
}

/// One SoundFont for all of `ids`, and an error for each song that it cannot play in full. The
/// songs are of the table with this `prefix`.
pub fn sound_font(
    ids: &[String],
    prefix: &str,
    piece: impl Fn(&str) -> Result<Piece>,
) -> Vec<ExportedFile> {
    let (mut font, mut name, mut artifacts) = (Font::default(), None, Vec::new());
    for id in ids {
        let added = piece(id).and_then(|piece| {
            name.get_or_insert_with(|| stem(&piece.data, prefix));
            font.add(&piece, &Score::of(&piece)?)
        });
        artifacts.extend(added.err().map(|error| artifact(id, "sf2", Err(error))));
    }
    if let Some(name) = name.filter(|_| !font.is_empty() || artifacts.is_empty()) {
        artifacts.insert(0, artifact(&name, "sf2", font.write(&name)));
    }
    artifacts
}

fn artifact(id: &str, extension: &'static str, bytes: Result<Vec<u8>>) -> ExportedFile {
    ExportedFile { id: id.to_owned(), stem: id.to_owned(), extension, bytes }
}

/// The name of a file that serves a whole song table, which has this `prefix`.
fn stem(data: &Data, prefix: &str) -> String {
    let title = data.rom.title().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let title = if title.is_empty() { "game" } else { &title };
    if prefix.is_empty() { title.to_owned() } else { format!("{title}_{prefix}") }
}
