//! Songs, voices and waves as they lie in a cartridge.

use std::sync::{Arc, Mutex, MutexGuard};

use super::outside::Outside;
use crate::error::{Error, Result, bail};
use crate::gba::{EWRAM, Image, ROM_BASE, Rom};

/// The most tracks that a song or a player can have.
pub const MAX_TRACKS: u8 = 16;

/// The address space as song data sees it: the cartridge, and what lies [`Outside`] it.
#[derive(Clone)]
pub struct Data {
    pub rom: Rom,
    /// The address of the image's first byte.
    base: u32,
    /// Only the native driver has this. For other readers, addresses outside the cartridge hold 0.
    outside: Option<Arc<Mutex<Outside>>>,
}

impl Data {
    pub fn new(rom: Rom) -> Self {
        Self { rom, base: ROM_BASE, outside: None }
    }

    /// Song data that lies at `base`, and not in a cartridge.
    pub fn at(base: u32, bytes: Vec<u8>) -> Self {
        Self { rom: Rom::new(bytes), base, outside: None }
    }

    /// The cartridge of a GSF, or the program in EWRAM if it is a multiboot one.
    pub fn of_image(image: &Image) -> Self {
        if image.ewram.is_empty() {
            Self::new(image.rom.clone())
        } else {
            Self::at(EWRAM, image.ewram.clone())
        }
    }

    pub fn base(&self) -> u32 {
        self.base
    }

    /// Each word's address at which the image has these bytes.
    pub fn find(&self, bytes: &[u8]) -> impl Iterator<Item = u32> + use<'_> {
        let offsets = memchr::memmem::find_iter(self.rom.bytes(), bytes).into_owned();
        offsets.filter(|offset| offset.is_multiple_of(4)).map(|offset| self.base + offset as u32)
    }

    /// The same data, with a record of its own of what is read outside it.
    pub fn watched(self) -> Self {
        Self { outside: Some(Arc::default()), ..self }
    }

    pub fn outside(&self) -> Option<MutexGuard<'_, Outside>> {
        self.outside.as_ref()?.lock().ok()
    }

    /// The image from `address` on; empty if the address lies outside it.
    #[inline]
    pub fn from(&self, address: u32) -> &[u8] {
        self.rom.bytes().get(address.wrapping_sub(self.base) as usize..).unwrap_or_default()
    }

    pub fn contains(&self, address: u32) -> bool {
        !self.from(address).is_empty()
    }

    #[inline]
    pub fn byte(&self, address: u32) -> u8 {
        self.from(address).first().copied().unwrap_or_else(|| self.byte_outside(address))
    }

    #[cold]
    fn byte_outside(&self, address: u32) -> u8 {
        match address >> 24 {
            0x08..=0x0D => self.rom.read8(address),
            _ => self.outside().map_or(0, |mut outside| outside.read(address)),
        }
    }

    /// A sample and the one after it.
    #[inline]
    pub fn pair(&self, address: u32) -> [u8; 2] {
        self.from(address).first_chunk().copied().unwrap_or_else(|| self.bytes(address))
    }

    pub fn half(&self, address: u32) -> u16 {
        u16::from_le_bytes(self.bytes(address))
    }

    pub fn bytes<const N: usize>(&self, address: u32) -> [u8; N] {
        std::array::from_fn(|i| self.byte(address.wrapping_add(i as u32)))
    }

    /// A word as the CPU loads it: an unaligned address rotates the aligned word.
    pub fn word(&self, address: u32) -> u32 {
        u32::from_le_bytes(self.bytes(address & !3)).rotate_right(8 * (address & 3))
    }

    pub fn song_entry(&self, table: u32, number: u32) -> SongEntry {
        let address = table.wrapping_add(8 * number);
        SongEntry {
            header: self.word(address),
            player: self.half(address.wrapping_add(4)).into(),
            player_again: self.half(address.wrapping_add(6)).into(),
        }
    }

    /// Reads a song's header. It fails if the entry does not point at a valid one.
    pub fn song(&self, entry: SongEntry, player_count: usize) -> Result<SongHeader> {
        let SongEntry { header, player, .. } = entry;
        if self.contains(header) && player >= player_count {
            bail!(
                "its table entry names player {player}, but the last is {}",
                player_count.saturating_sub(1)
            );
        }
        self.song_at(header, player).map_err(|cause| Error::new(format!("its table entry {cause}")))
    }

    /// Reads the header at an address. The error completes a sentence about what points there.
    pub fn song_at(&self, header: u32, player: usize) -> Result<SongHeader> {
        if !self.contains(header) {
            bail!("points at {header:#010x}, outside the cartridge");
        }
        let [track_count, _, priority, reverb] = self.bytes(header);
        let junk = format_args!("points at {header:#010x}, which is no song");
        if track_count > MAX_TRACKS {
            bail!("{junk}: it would have {track_count} tracks");
        }
        let bank = self.word(header + 4);
        let tracks: Vec<u32> =
            (0..track_count.into()).map(|i| self.word(header + 8 + 4 * i)).collect();
        if let Some(stray) = tracks.iter().find(|&&track| !self.contains(track)) {
            bail!("{junk}: a track would lie at {stray:#010x}, outside the cartridge");
        }
        if track_count > 0 && !self.contains(bank) {
            bail!("{junk}: its voices would lie at {bank:#010x}, outside the cartridge");
        }
        Ok(SongHeader { header, player, priority, reverb, bank, tracks })
    }

    pub fn voice(&self, bank: u32, index: u8) -> Voice {
        let address = bank.wrapping_add(12 * u32::from(index));
        let [kind, key, length, pan_sweep] = self.bytes(address);
        let [wave, envelope] = [4, 8].map(|offset| self.word(address.wrapping_add(offset)));
        Voice { kind, key, length, pan_sweep, wave, envelope }
    }

    pub fn wave(&self, address: u32) -> Wave {
        let word = |offset| self.word(address.wrapping_add(offset));
        Wave {
            is_compressed: self.half(address) != 0,
            loops: self.byte(address.wrapping_add(3)) & 0xC0 != 0,
            rate: word(4),
            loop_start: word(8),
            length: word(12),
            samples: address.wrapping_add(16),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SongEntry {
    pub header: u32,
    pub player: usize,
    /// The driver never reads this field, but it helps to tell a song table from other data.
    pub player_again: usize,
}

#[derive(Clone, Debug)]
pub struct SongHeader {
    pub header: u32,
    pub player: usize,
    pub priority: u8,
    /// Applied to the whole driver if bit 7 is set.
    pub reverb: u8,
    pub bank: u32,
    pub tracks: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Voice {
    /// `RSCV FPPP`: rhythm, key split, compressed, reverse, fixed rate, PSG channel (0 is PCM).
    pub kind: u8,
    /// The key at which a drum sounds.
    pub key: u8,
    pub length: u8,
    pub pan_sweep: u8,
    /// A wave, a duty, a noise width, or the bank of a key split or rhythm.
    pub wave: u32,
    /// Attack, decay, sustain and release from the low byte up, or a key split's key map.
    pub envelope: u32,
}

impl Voice {
    pub const PSG: u8 = 0x07;
    pub const FIXED: u8 = 0x08;
    pub const REVERSE: u8 = 0x10;
    pub const COMPRESSED: u8 = 0x20;
    pub const KEY_SPLIT: u8 = 0x40;
    pub const RHYTHM: u8 = 0x80;
}

#[derive(Clone, Copy, Debug)]
pub struct Wave {
    pub is_compressed: bool,
    pub loops: bool,
    /// At key 60, in 1/1024 Hz.
    pub rate: u32,
    pub loop_start: u32,
    pub length: u32,
    pub samples: u32,
}

impl Wave {
    /// The address and length of the loop, if the channel `loops`. A length of 0 ends the note.
    pub fn looping(&self, loops: bool) -> (u32, i32) {
        let length = if loops { self.length.wrapping_sub(self.loop_start) } else { 0 };
        (self.samples.wrapping_add(self.loop_start), length as i32)
    }
}
