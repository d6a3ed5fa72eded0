//! Addresses that the user supplies, directly or through an ELF file's symbols.

use crate::error::{Place, Result, bail};
use crate::gba::{ROM_BASE, ROM_LIMIT};
use crate::mp2k::named::Named;
use crate::mp2k::options::Mp2kOptions;
use crate::mp2k::revision::Revision;
use crate::mp2k::symbols::Symbols;

/// Each name that `--address` takes, and the symbols that decompilations use for it.
const NAMES: [(&str, &[&str]); 7] = [
    ("init", &["m4aSoundInit"]),
    ("song-start", &["m4aSongNumStart"]),
    ("vsync", &["m4aSoundVSync"]),
    ("main", &["SoundMain", "m4aSoundMain"]),
    ("player-table", &["gMPlayTable", "mplay_table"]),
    ("song-table", &["gSongTable", "song_table"]),
    ("songs", &[]),
];

/// The values that the user gave. Those that are `None` are detected.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub init: Option<u32>,
    pub song_start: Option<u32>,
    pub vsync: Option<u32>,
    pub main: Option<u32>,
    pub player_table: Option<u32>,
    pub song_table: Option<u32>,
    /// The number of entries in the song table.
    pub songs: Option<u32>,
    pub revision: Option<Revision>,
    pub has_symbols: bool,
}

impl Overrides {
    /// `symbols` are those of the file in `options`.
    pub fn new(options: &Mp2kOptions, symbols: &Symbols) -> Result<Self> {
        let mut values = match &options.symbols {
            Some(file) => addresses_in(symbols).at(file.path().display())?,
            None => Default::default(),
        };
        for (name, value) in &options.addresses {
            let Some(index) = NAMES.iter().position(|(known, _)| known.eq_ignore_ascii_case(name))
            else {
                bail!(
                    Usage,
                    "--address: `{name}` is unknown; use {}",
                    NAMES.map(|(known, _)| known).join(", ")
                );
            };
            if NAMES[index].0 != "songs" && value.wrapping_sub(ROM_BASE) as usize >= ROM_LIMIT {
                bail!(
                    Usage,
                    "--address: {name}={value:#x} is not in the cartridge, which begins at {ROM_BASE:#010x}"
                );
            }
            values[index] = Some(*value);
        }
        let [init, song_start, vsync, main, player_table, song_table, songs] = values;
        // The library's entry points are all Thumb code, and people write them with bit 0 clear.
        let [init, song_start, vsync, main] = [init, song_start, vsync, main].map(|a| Some(a? | 1));
        let (revision, has_symbols) =
            (options.revision.as_deref().map(revision).transpose()?, options.symbols.is_some());
        Ok(Self {
            init,
            song_start,
            vsync,
            main,
            player_table,
            song_table,
            songs,
            revision,
            has_symbols,
        })
    }
}

fn revision(name: &str) -> Result<Revision> {
    let Some(revision) = Revision::named(name).ok().filter(|it| it.is_modelled()) else {
        let names: Vec<&str> = Revision::modelled_ones().map(Named::name).collect();
        bail!(Usage, "--revision: `{name}` is unknown; use {}", names.join(", "));
    };
    Ok(revision)
}

fn addresses_in(symbols: &Symbols) -> Result<[Option<u32>; NAMES.len()]> {
    let values = NAMES.map(|(_, names)| names.iter().find_map(|name| symbols.address(name)));
    if values.iter().all(Option::is_none) {
        bail!("it has none of MP2K's symbols, such as m4aSoundInit or gSongTable");
    }
    Ok(values)
}
