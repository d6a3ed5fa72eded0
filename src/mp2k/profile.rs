//! What differs from one game's MP2K to another's. A trace's header carries it, so the native
//! driver can be held to a golden without the game.

use serde::{Deserialize, Serialize};

use super::revision::Revision;
use super::script::Control;
use super::state::{PCM_CHANNELS, Track, TrackId};
use crate::error::{Result, bail};
use crate::gba::FRAME_CYCLES;
use std::collections::BTreeMap;

pub const MAX_PLAYERS: usize = 32;
pub const MAX_TRACKS: u8 = 16;
/// Each side's ring of mixed samples. The right one starts at `RING_OFFSET` in SoundInfo.
pub const RING_BYTES: usize = 0x630;
pub const RING_OFFSET: u32 = 0x350;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub revision: Revision,
    pub mode: Mode,
    /// The address of SoundInfo, which the DMA source registers reveal.
    pub sound_info: u32,
    pub players: Vec<PlayerSlot>,
    pub song_table: u32,
    pub song_count: u32,
    pub code: Code,
}

/// The mode that initialisation leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    pub channels: u8,
    pub master_volume: u8,
    pub reverb: u8,
    /// 1 to 12.
    pub rate_index: u8,
    /// 9 to 6.
    pub dac_bits: u8,
    /// The scanlines after which the mixer drops its remaining channels; 0 for no limit.
    pub max_lines: u8,
}

impl Mode {
    const SAMPLES_PER_FRAME: [usize; 12] =
        [96, 132, 176, 224, 264, 304, 352, 448, 528, 608, 672, 704];

    pub fn check(self) -> Result<()> {
        let Mode { channels, master_volume, reverb, rate_index, dac_bits, .. } = self;
        if !(1..=PCM_CHANNELS).contains(&channels.into())
            || !(1..=12).contains(&rate_index)
            || !(6..=9).contains(&dac_bits)
            || master_volume > 15
            || reverb > 127
        {
            bail!("the driver's mode is impossible: {self:?}");
        }
        Ok(())
    }

    pub fn samples_per_frame(self) -> usize {
        Self::SAMPLES_PER_FRAME[usize::from(self.rate_index) - 1]
    }

    pub fn sample_cycles(self) -> u32 {
        (FRAME_CYCLES / self.samples_per_frame() as u64) as u32
    }

    /// The driver's own idea of its rate, from 59.7275 frames a second.
    pub fn rate_hz(self) -> u32 {
        (597_275 * self.samples_per_frame() as u32 + 5_000) / 10_000
    }

    /// What a channel's frequency in Hz is multiplied by to give a step with 23 fraction bits.
    pub fn step_factor(self) -> u32 {
        ((1 << 24) / self.rate_hz() + 1) >> 1
    }

    /// How many frames fit the ring.
    pub fn ring_frames(self) -> u8 {
        (RING_BYTES / self.samples_per_frame()) as u8
    }

    /// Where in the ring the mixer writes, given the DMA countdown: one frame ahead of the DMA.
    pub fn segment(self, dma_countdown: u8) -> std::ops::Range<usize> {
        let index = match dma_countdown {
            0 | 1 => 0,
            countdown => self.ring_frames().saturating_sub(countdown - 1),
        };
        let start = usize::from(index) * self.samples_per_frame();
        start..start + self.samples_per_frame()
    }
}

/// An entry of the player table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerSlot {
    pub address: u32,
    /// The address of its first track. Ties between notes are broken by track addresses.
    pub tracks: u32,
    pub track_count: u8,
    /// Whether a playing song refuses one of lower priority.
    pub checks_priority: bool,
}

/// Where the original's routines are. Bit 0 of an address marks Thumb code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub init: u32,
    pub song_start: u32,
    pub vsync: u32,
    pub main: u32,
    /// The table that `song_start` reads, unless it is pointed at another.
    pub song_table: u32,
    /// The calls on a player that the game's linker kept.
    pub controls: BTreeMap<Control, u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camelot: Option<Camelot>,
}

/// What Golden Sun has besides. Its `init`, `vsync` and `main` are the game's own too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Camelot {
    /// The code that the game copies to IWRAM at boot: from, to, and bytes.
    pub block: [u32; 3],
    pub request: u32,
    /// The music for which a request picks echo preset 3 in place of 2.
    pub long_echo_songs: [u8; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_age: Option<LostAge>,
}

impl Camelot {
    pub fn echo_for(self, music: u16) -> u8 {
        if self.long_echo_songs.contains(&(music as u8)) { 3 } else { 2 }
    }
}

/// The further steps of The Lost Age's VBlank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostAge {
    /// Where the mixer looks for the DMA countdown.
    pub countdown_copy: u32,
    pub ramps: u32,
    pub output: u32,
}

impl Profile {
    /// The player with the most tracks, which is the music's.
    pub fn largest_player(&self) -> usize {
        (0..self.players.len())
            .rev()
            .max_by_key(|&index| self.players[index].track_count)
            .unwrap_or(0)
    }

    pub fn track_address(&self, id: TrackId) -> u32 {
        self.players[id.player].tracks.wrapping_add((id.track * Track::BYTES) as u32)
    }

    /// Refuses what no driver could run with, since a profile may come from a file.
    pub fn check(&self) -> Result<()> {
        self.mode.check()?;
        if !(1..=MAX_PLAYERS).contains(&self.players.len())
            || self.players.iter().any(|player| player.track_count > MAX_TRACKS)
        {
            bail!("a driver has 1 to {MAX_PLAYERS} players of at most {MAX_TRACKS} tracks");
        }
        if (self.code.camelot.is_some() || self.revision == Revision::GoldenSun)
            && self.players.len() < 8
        {
            bail!("Golden Sun's requests need 8 players");
        }
        if self.song_count > 1 << 16 {
            bail!("a song table has at most 65536 entries");
        }
        Ok(())
    }
}
