//! Where a song table ends, and which of its entries are songs.

use super::command::{TIE, WAIT};
use super::data::Data;
use super::player::MAX_PLAYERS;

/// A table goes on past this many bad entries in a row, not counting filler, if a song follows.
const MAX_GAP: u32 = 32;
/// The entries of zeros that an empty song may follow. An optimised GSF has such gaps.
const MAX_ZEROED_GAP: u32 = 2048;
/// How many entries past the end of a table are searched for songs that may belong to it.
const STRAY_REACH: u32 = 4096;
pub const MAX_ENTRIES: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum EntryKind {
    /// A song whose tracks all begin with a command. Other data hardly ever looks like this.
    Music,
    /// Any other valid entry. Whatever points at a zero byte is a valid song with no tracks.
    Song,
    /// Shaped like an entry, but its song is junk.
    Broken,
    Zeroed,
    Other,
}

#[derive(Clone, Copy)]
pub struct SongTable<'a> {
    pub data: &'a Data,
    pub address: u32,
    pub player_count: usize,
}

impl SongTable<'_> {
    fn kind(self, number: u32) -> EntryKind {
        let Self { data, address, player_count } = self;
        let entry = data.song_entry(address, number);
        if (entry.header, entry.player, entry.player_again) == (0, 0, 0) {
            return EntryKind::Zeroed;
        }
        if entry.player >= player_count || entry.player_again >= MAX_PLAYERS {
            return EntryKind::Other;
        }
        let may_be_song = entry.header.is_multiple_of(4) && data.contains(entry.header);
        let begins_well = |&track: &u32| (WAIT..TIE).contains(&data.byte(track));
        match may_be_song.then(|| data.song(entry, player_count).ok()).flatten() {
            Some(song) if !song.tracks.is_empty() && song.tracks.iter().all(begins_well) => {
                EntryKind::Music
            }
            Some(_) => EntryKind::Song,
            None if entry.player == entry.player_again && entry.header != 0 => EntryKind::Broken,
            None => EntryKind::Other,
        }
    }

    fn is_song(self, number: u32) -> bool {
        matches!(self.kind(number), EntryKind::Music | EntryKind::Song)
    }

    /// Whether an entry only takes up room: it is no song, and it is all zeros, all ones, or the
    /// same as the two entries on one side of it.
    pub fn is_filler(self, number: u32) -> bool {
        let bytes =
            |number: u32| self.data.bytes::<8>(self.address.wrapping_add(number.wrapping_mul(8)));
        let repeats = |offsets: [i32; 2]| {
            offsets.iter().all(|&offset| bytes(number.wrapping_add_signed(offset)) == bytes(number))
        };
        !self.is_song(number)
            && ([[0; 8], [0xFF; 8]].contains(&bytes(number))
                || [[-2, -1], [-1, 1], [1, 2]].into_iter().any(repeats))
    }

    /// The number of entries. A table has no end mark, and ROM hacks leave junk in it. We end it
    /// after its last song and any broken entries that directly follow, so that those are reported.
    pub fn entries(self) -> u32 {
        self.entries_within(MAX_ENTRIES)
    }

    /// As [`Self::entries`], for a table that has room for no more than `room`.
    pub fn entries_within(self, room: u32) -> u32 {
        let (mut count, mut junk, mut filler, mut zeroed) = (0, 0, 0, 0);
        for number in 0..room.min(MAX_ENTRIES) {
            let is_near = junk + filler <= MAX_GAP && zeroed <= MAX_ZEROED_GAP;
            match self.kind(number) {
                EntryKind::Music => (count, junk, filler, zeroed) = (number + 1, 0, 0, 0),
                EntryKind::Song if is_near => (count, junk, filler, zeroed) = (number + 1, 0, 0, 0),
                EntryKind::Zeroed => zeroed += 1,
                _ if self.is_filler(number) => filler += 1,
                EntryKind::Broken if number == count && count > 0 => {
                    (count, junk) = (count + 1, junk + 1)
                }
                _ => junk += 1,
            }
            // Free space that is followed by a table is not the beginning of that table.
            if junk > MAX_GAP
                || (count == 0 && !is_near)
                || !self.data.contains(self.address + 8 * number)
            {
                break;
            }
        }
        count
    }

    /// The entries among the first `count` that are no songs, and that directly follow one.
    pub fn junk_starts(self, count: u32) -> impl Iterator<Item = u32> {
        (1..count).filter(move |&number| self.is_song(number - 1) && !self.is_song(number))
    }

    /// How many of its songs have music.
    pub fn music(self) -> usize {
        (0..self.entries()).filter(|&number| self.kind(number) == EntryKind::Music).count()
    }

    /// The entries after the first `count` that look like more songs, though too much junk lies
    /// before them.
    pub fn strays(self, count: u32) -> impl Iterator<Item = u32> {
        let later = count..MAX_ENTRIES.min(count + STRAY_REACH);
        later.filter(move |&number| self.kind(number) == EntryKind::Music)
    }

    /// Whether its first four entries are songs, and some of them have music.
    pub fn begins_well(self) -> bool {
        (0..4).all(|number| self.is_song(number))
            && (0..4).any(|number| self.kind(number) == EntryKind::Music)
    }
}
