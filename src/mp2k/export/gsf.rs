//! A cartridge as a GSF set: a library with our start-up code, and a miniGSF for each song.

use rayon::prelude::*;

use super::{artifact, startup, stem};
use crate::engine::{DEFAULT_FADE, ExportedFile, Game, Length};
use crate::error::{Result, bail};
use crate::gba::{CLOCK, ROM_BASE, ROM_LIMIT, write_gsf};
use crate::mp2k::profile::Profile;
use crate::mp2k::table::Table;
use crate::text::format_millis;
use crate::trace::{EngineKind, for_each_event};

/// The number of loops that GSF sets usually have. `render` has the same default.
const LOOPS: u32 = 2;
/// A run of this many equal bytes at the end of a cartridge is treated as padding.
const PADDING_BYTES: usize = 0x1_0000;
/// The space reserved for the start-up code, which needs less.
const STARTUP_BYTES: usize = 0x400;

/// Returns the library, and then a miniGSF for each of `ids`, which are songs of `table`.
pub fn set(game: &dyn Game, table: &Table, ids: &[String]) -> Result<Vec<ExportedFile>> {
    let Table { prefix, data, profile } = table;
    if profile.code.is_init_inlined {
        bail!(
            Unsupported,
            "this game has no routine that only initialises its sound, and a GSF needs one"
        );
    }
    let (stem, (image, origin)) = (stem(data, prefix), patched(data.rom.bytes(), profile)?);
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
        write_gsf(origin, &bytes(&choice), &tags)
    };
    let (library, songs): (_, Vec<ExportedFile>) = rayon::join(
        || artifact(&stem, "gsflib", write_gsf(ROM_BASE, &image, &[])),
        || ids.par_iter().map(|id| artifact(id, "minigsf", song(id))).collect(),
    );
    Ok([library].into_iter().chain(songs).collect())
}

/// The image with start-up code in its padding or after its end, and that code's address.
fn patched(cartridge: &[u8], profile: &Profile) -> Result<(Vec<u8>, u32)> {
    let mut image = cartridge[..cartridge.len().min(ROM_LIMIT)].to_vec();
    let padding = image.iter().rev().take_while(|&byte| Some(byte) == image.last()).count();
    let end = image.len() - if padding >= PADDING_BYTES { STARTUP_BYTES } else { 0 };
    let offset = end.next_multiple_of(4);
    let origin = ROM_BASE + offset as u32;
    let (words, entry) = startup::assemble(profile, origin);
    let code = bytes(&words);
    if offset + code.len() > ROM_LIMIT {
        bail!("the cartridge is full, so there is no room for a GSF's start-up code");
    }
    image.resize(image.len().max(offset + code.len()), 0);
    image[offset..][..code.len()].copy_from_slice(&code);
    image[..4].copy_from_slice(&startup::branch(ROM_BASE, entry).to_le_bytes());
    Ok((image, origin))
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

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
