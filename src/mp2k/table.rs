//! One song table of a cartridge, with the driver that plays it. Most cartridges have only one.

use std::sync::Arc;

use super::bank::SongBank;
use super::data::{Data, SongHeader};
use super::detect;
use super::profile::Profile;
use super::script;
use crate::engine::File;
use crate::error::{Result, bail};
use crate::gba::{Bios, Rom};

/// One for each letter.
pub const MAX_TABLES: usize = 26;

pub struct Table {
    /// What the ids of its songs begin with: nothing for a cartridge's first table, and then `B`, `C`
    /// and so on.
    pub prefix: String,
    pub data: Data,
    pub profile: Profile,
}

/// The prefix of the table with this index.
pub fn prefix(index: usize) -> String {
    let letter = ('A'..='Z').nth(index).filter(|_| index > 0);
    letter.map(String::from).unwrap_or_default()
}

/// An id's prefix, and the rest.
pub fn split_id(id: &str) -> (&str, &str) {
    id.split_at(id.starts_with(|it: char| it.is_ascii_uppercase()).into())
}

impl Table {
    /// Puts the image together. With a bank, its songs take the place of the game's.
    pub fn new(
        file: Option<&File>,
        bank: Option<&SongBank>,
        bios: Option<Bios>,
        mut profile: Profile,
        prefix: String,
    ) -> Result<Self> {
        profile.check()?;
        let mut image = file.map(File::bytes).transpose()?.cloned().unwrap_or_default();
        if let Some(bank) = bank {
            (profile.song_table, profile.song_count) = (bank.song_table, bank.song_count);
            profile.check()?;
            image = bank.map_into(&image, &profile)?.into();
        }
        if file.is_some() && profile.song_table != profile.code.song_table {
            let image = Arc::make_mut(&mut image);
            detect::redirect_song_table(image, profile.code.song_table, profile.song_table)?;
        }
        Ok(Self { prefix, data: Data::new(Rom::new(image).with_bios(bios)), profile })
    }

    fn is_filler(&self, number: u32) -> bool {
        self.profile.songs(&self.data).is_filler(number)
    }

    /// The ids of its entries, apart from filler.
    pub fn ids(&self) -> impl Iterator<Item = String> {
        let numbers = (0..self.profile.song_count).filter(|&number| !self.is_filler(number));
        numbers.map(|number| format!("{}{number}", self.prefix))
    }

    /// Says which entries are filler, if any are.
    pub fn filler_note(&self) -> Option<String> {
        const RUNS_SHOWN: usize = 4;
        let filler: Vec<u32> =
            (0..self.profile.song_count).filter(|&it| self.is_filler(it)).collect();
        let runs = filler.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{0}{first} to {0}{last}", self.prefix),
            _ => format!("{}{}", self.prefix, run[0]),
        });
        let runs: Vec<String> = runs.collect();
        let more = if runs.len() > RUNS_SHOWN { " and more" } else { "" };
        (!filler.is_empty()).then(|| {
            format!(
                "the song table has filler in {} of its entries, and those are left out: {}{more}",
                filler.len(),
                runs[..runs.len().min(RUNS_SHOWN)].join(", ")
            )
        })
    }

    /// The number and the header of the song with this id.
    pub fn song(&self, id: &str) -> Result<(u16, SongHeader)> {
        let Ok(number) = split_id(id).1.parse() else {
            bail!(NoSuchItem, "there is no song `{id}`")
        };
        Ok((number, script::song(&self.data, &self.profile, number)?))
    }

    /// Where the entry with this id points, whether or not a song is there.
    pub fn header_address(&self, id: &str) -> Option<u32> {
        let number =
            split_id(id).1.parse().ok().filter(|&it: &u32| it < self.profile.song_count)?;
        let entry = self.data.from(self.profile.song_table + 8 * number);
        entry.first_chunk().copied().map(u32::from_le_bytes)
    }

    /// What detection found, as names and values for `list`.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let Profile { code, song_table, .. } = &self.profile;
        let [init, start, vsync, main] =
            [code.init, code.song_start, code.vsync, code.main].map(|address| address & !1);
        let init = if code.is_init_inlined { String::new() } else { format!("init={init:#010x} ") };
        let addresses = format!(
            "{init}song-start={start:#010x} vsync={vsync:#010x} main={main:#010x} song-table={song_table:#010x}"
        );
        [self.profile.details(), vec![("addresses", addresses)]].concat()
    }
}
