//! A cartridge as a GSF set: a library with our start-up code, and a miniGSF for each song.

use rayon::prelude::*;

use super::startup::{self, FirstFrame, Patched};
use super::{artifact, stem};
use crate::engine::{DEFAULT_FADE, ExportedFile, Game, Length};
use crate::error::Result;
use crate::gba::{CLOCK, ROM_BASE, write_gsf};
use crate::mp2k::profile::Profile;
use crate::mp2k::table::Table;
use crate::text::format_millis;
use crate::trace::{EngineKind, for_each_event};

/// The number of loops that GSF sets usually have. `render` has the same default.
const LOOPS: u32 = 2;

/// Returns the library, and then a miniGSF for each of `ids`, which are songs of `table`.
pub fn set(game: &dyn Game, table: &Table, ids: &[String]) -> Result<Vec<ExportedFile>> {
    let Table { prefix, data, profile } = table;
    let (stem, Patched { image, choice_address }) =
        (stem(data, prefix), Patched::new(table, 0, FirstFrame::NextVBlank)?);
    let song = |id: &str| {
        let choice = startup::choice(profile, table.song(id)?.0);
        let (cycles, fade) = length(game, profile, id)?;
        let millis = (1000 * cycles).div_ceil(CLOCK.0);
        let mut tags = vec![
            ("_lib", format!("{stem}.gsflib")),
            ("game", data.rom.title()),
            ("length", format_millis(millis)),
            ("fade", fade.to_string()),
        ];
        tags.extend(game.tags(id).name.map(|title| ("title", title)));
        write_gsf(choice_address, &choice, &tags)
    };
    let (library, songs): (_, Vec<ExportedFile>) = rayon::join(
        || artifact(&stem, "gsflib", write_gsf(ROM_BASE, &image, &[])),
        || ids.par_iter().map(|id| artifact(id, "minigsf", song(id))).collect(),
    );
    Ok([library].into_iter().chain(songs).collect())
}

/// Returns the cycles before the fade, and the fade's length in seconds. A song that does not loop
/// is run until it is silent.
fn length(game: &dyn Game, profile: &Profile, id: &str) -> Result<(u64, u64)> {
    let item = game.item(id, LOOPS)?;
    if item.looping.is_some() {
        return Ok((item.cycles, DEFAULT_FADE.as_secs()));
    }
    let is_modelled = profile.check_is_modelled().is_ok();
    let engine = if is_modelled { EngineKind::Native } else { EngineKind::Emulated };
    let mut source = game.start(id, engine, Length::Loops(LOOPS))?;
    source.keep_only(&[]);
    Ok((for_each_event(&mut *source, |_| Ok(()))?.t.unwrap_or(item.cycles), 0))
}
