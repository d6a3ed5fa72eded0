//! The song that is being exported, and the constants that the formats share.

use std::collections::HashSet;

use crate::gba::{CLOCK, FRAME_CYCLES};
use crate::mp2k::data::{Data, SongHeader};
use crate::mp2k::profile::Profile;
use crate::mp2k::script;

pub const FRAME_SECONDS: f64 = FRAME_CYCLES as f64 / CLOCK.0 as f64;
/// The bank that a SoundFont keeps for channel 10.
pub const PERCUSSION_BANK: usize = 128;

/// A song, with all that it takes to play it.
pub struct Piece {
    pub data: Data,
    pub profile: Profile,
    pub song: SongHeader,
    pub title: Option<String>,
}

impl Piece {
    /// Voice tables are numbered in the order in which the song table first uses them, so a
    /// song's bank does not depend on what is exported with it.
    pub(super) fn bank(&self) -> usize {
        let songs = (0..self.profile.song_count)
            .filter_map(|number| script::song(&self.data, &self.profile, number as u16).ok());
        let tables = songs.filter(|song| !song.tracks.is_empty()).map(|song| song.bank);
        let earlier: HashSet<u32> = tables.take_while(|&table| table != self.song.bank).collect();
        earlier.len() + usize::from(earlier.len() >= PERCUSSION_BANK)
    }
}
