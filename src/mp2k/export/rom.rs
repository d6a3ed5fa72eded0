//! A cartridge that plays one song by itself from power-on, for another emulator to run.

use super::artifact;
use super::startup::{FirstFrame, Patched};
use crate::engine::{ExportedFile, Game, Length};
use crate::error::Result;
use crate::gba::{FRAME_CYCLES, LINE_CYCLES, complete_header, frame_start};
use crate::mp2k::table::Table;
use crate::trace::{Body, EngineKind};

/// Returns the cartridge for `id`, which is a song of `table`.
pub fn cartridge(game: &dyn Game, table: &Table, id: &str) -> ExportedFile {
    let image = table.song(id).and_then(|(number, _)| {
        let mut image = Patched::new(table, number, first_frame(game, id)?)?.image;
        complete_header(&mut image);
        Ok(image)
    });
    artifact(id, "gba", image)
}

/// Runs the song's frame 0 to see when it is done. That fails if the game's code does not start the
/// song, whose cartridge would be silent.
fn first_frame(game: &dyn Game, id: &str) -> Result<FirstFrame> {
    let mut events = Vec::new();
    game.start(id, EngineKind::Emulated, Length::Endless)?.advance(&mut events)?;
    // The state is read when the song start has returned.
    let done = events.iter().find(|it| matches!(it.body, Body::State(_))).and_then(|it| it.t);
    let since_line_159 = done.and_then(|done| (done + LINE_CYCLES).checked_sub(frame_start(1)));
    let is_in_line_159 = since_line_159.is_some_and(|it| it % FRAME_CYCLES < LINE_CYCLES);
    Ok(if is_in_line_159 { FirstFrame::Line160 } else { FirstFrame::NextVBlank })
}
