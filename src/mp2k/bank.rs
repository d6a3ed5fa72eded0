//! Our own songs, in a form that any game's driver can play. `roms/README.md` gives the format.

use super::data::Data;
use super::profile::Profile;
use crate::engine::File;
use crate::error::{Result, bail};
use crate::gba::{ROM_BASE, ROM_LIMIT, Rom};

const MAGIC: &[u8] = b"EWSONGS1";

/// Songs linked for an address near the top of the cartridge space.
#[derive(Clone)]
pub struct SongBank {
    pub file: File,
    address: u32,
    pub song_count: u32,
    pub song_table: u32,
    names: u32,
}

impl SongBank {
    pub fn bundled() -> File {
        File::new("songs.bin", include_bytes!("../../roms/gba/songs.bin"))
    }

    /// The random songs that some goldens in `traces/` play.
    pub fn bundled_random() -> [File; 3] {
        [
            File::new("random.bin", include_bytes!("../../roms/gba/random.bin")),
            File::new("random-long.bin", include_bytes!("../../roms/gba/random-long.bin")),
            File::new("random-hq.bin", include_bytes!("../../roms/gba/random-hq.bin")),
        ]
    }

    pub fn recognises(file: &File) -> bool {
        file.head().starts_with(MAGIC)
    }

    pub fn new(file: &File) -> Result<Self> {
        let bytes = file.bytes()?;
        let Some(&[_, _, address, count, table, names]) = bytes.as_chunks::<4>().0.first_chunk()
        else {
            bail!("the song bank's header is cut short");
        };
        let [address, song_count, song_table, names] =
            [address, count, table, names].map(u32::from_le_bytes);
        if address.wrapping_sub(ROM_BASE) as usize + bytes.len() > ROM_LIMIT {
            bail!("a song bank at {address:#010x} does not fit the cartridge space");
        }
        Ok(Self { file: file.clone(), address, song_count, song_table, names })
    }

    /// The image of `cartridge`, which may be empty, with the bank mapped in. The bank lies past
    /// the end of all but the largest games. In those it covers data that a sound-only boot never
    /// reads, provided that the driver is not nearby. The bank's player 0 is swapped with the
    /// game's largest player.
    pub fn map_into(&self, cartridge: &[u8], profile: &Profile) -> Result<Vec<u8>> {
        /// The library's code and tables are smaller than this.
        const MARGIN: u32 = 0x8000;
        let (bytes, code) = (self.file.bytes()?, &profile.code);
        let needed = [code.init, code.song_start, code.vsync, code.main, code.song_table];
        let span = self.address - MARGIN..self.address + bytes.len() as u32 + MARGIN;
        if let Some(address) = needed.iter().find(|address| span.contains(*address)) {
            bail!(
                "no room for our songs at {:#010x}: the driver uses {address:#010x}",
                self.address
            );
        }
        let offset = (self.address - ROM_BASE) as usize;
        // Zeroed pages that are never touched cost no memory.
        let mut image = vec![0; cartridge.len().max(offset + bytes.len())];
        image[..cartridge.len()].copy_from_slice(cartridge);
        image[offset..][..bytes.len()].copy_from_slice(bytes);
        let largest = profile.largest_player() as u8;
        let table =
            image.get_mut(self.song_table.wrapping_sub(ROM_BASE) as usize..).unwrap_or_default();
        for [_, _, _, _, player, ..] in
            table.as_chunks_mut::<8>().0.iter_mut().take(self.song_count as usize)
        {
            *player = match *player {
                0 => largest,
                other if other == largest => 0,
                other => other,
            };
        }
        Ok(image)
    }

    pub fn name(&self, image: &Rom, song: u32) -> Option<String> {
        let data = Data::new(image.clone());
        let text = data.from(data.word(self.names.wrapping_add(4 * song)));
        let name = std::ffi::CStr::from_bytes_until_nul(text).ok()?;
        Some(name.to_string_lossy().into_owned())
    }
}
