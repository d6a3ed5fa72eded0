//! What differs from one game's MP2K to another's. A trace's header stores it, so that the native
//! driver can be compared with a golden without the game.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::data::MAX_TRACKS;
use super::mode::Mode;
use super::player::{Control, PlayerSlot};
use super::revision::Revision;
use super::state::{Track, TrackId};
use crate::error::{Result, bail};

pub const MAX_PLAYERS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub revision: Revision,
    pub mode: Mode,
    /// The address of SoundInfo, which the DMA source registers reveal.
    pub sound_info: u32,
    pub players: Vec<PlayerSlot>,
    pub song_table: u32,
    pub song_count: u32,
    pub code: Routines,
}

/// Where the original's routines are. Bit 0 of an address marks Thumb code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routines {
    pub init: u32,
    pub song_start: u32,
    pub vsync: u32,
    pub main: u32,
    /// The table that `song_start` reads, unless it is pointed at another.
    pub song_table: u32,
    /// The calls on a player that the game's linker kept.
    pub controls: BTreeMap<Control, u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camelot: Option<CamelotCode>,
}

/// Golden Sun's additional code. Its `init`, `vsync` and `main` are also the game's own, not the
/// library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CamelotCode {
    /// The code that the game copies to IWRAM at boot: from, to, and bytes.
    pub block: [u32; 3],
    pub request: u32,
    /// The music for which a request picks echo preset 3 in place of 2.
    pub long_echo_songs: [u8; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_age: Option<LostAgeCode>,
}

impl CamelotCode {
    pub fn echo_for(self, music: u16) -> u8 {
        if self.long_echo_songs.contains(&(music as u8)) { 3 } else { 2 }
    }
}

/// The further steps of The Lost Age's VBlank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostAgeCode {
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

    /// Refuses values that no driver could run with, since a profile may come from a file.
    pub fn check(&self) -> Result<()> {
        self.mode.check()?;
        if !(1..=MAX_PLAYERS).contains(&self.players.len())
            || self.players.iter().any(|player| player.track_count > MAX_TRACKS)
        {
            bail!("a driver has 1 to {MAX_PLAYERS} players of at most {MAX_TRACKS} tracks");
        }
        if (self.code.camelot.is_some() || self.revision.library.has_game_wrapper)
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
