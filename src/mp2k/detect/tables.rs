//! Recognises the player table and the song table by their shape.

use crate::gba::ROM_BASE;
use crate::mp2k::data::{Data, MAX_TRACKS};
use crate::mp2k::player::PlayerSlot;
use crate::mp2k::profile::MAX_PLAYERS;

/// How many words apart the two tables' addresses may lie in a literal pool.
const POOL_REACH: usize = 3;
/// A table goes on past this many bad entries in a row, if a good one follows.
const MAX_GAP: u32 = 32;
/// The same for entries of zeros, which is what an optimised GSF keeps of the songs it lacks.
const MAX_ZEROED_GAP: u32 = 2048;
const MAX_PAIRS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TablePair {
    pub players: u32,
    pub songs: u32,
}

/// Pairs of tables whose addresses lie close together, as they do in the literal pool of each
/// routine that takes a song's number. Pairs with the most songs come first, since graphics can
/// look like a short table.
pub fn pairs(data: &Data) -> Vec<TablePair> {
    let words = data.0.bytes().as_chunks::<4>().0;
    let size = data.0.bytes().len() as u32;
    let pointer = |word: &[u8; 4]| {
        Some(u32::from_le_bytes(*word))
            .filter(|a| a.is_multiple_of(4) && a.wrapping_sub(ROM_BASE) < size)
    };
    let mut pairs = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let Some(table) = pointer(word) else { continue };
        if player(data, table).is_none_or(|first| first.track_count == 0) {
            continue;
        }
        let player_count = players(data, table).len();
        let pool = words[index.saturating_sub(POOL_REACH)..].iter().take(2 * POOL_REACH + 1);
        for songs in pool.filter_map(pointer) {
            let pair = TablePair { players: table, songs };
            if songs != table && pairs.iter().all(|&(known, _)| known != pair) {
                let count = song_count(data, songs, player_count);
                let has_tracks = |&number: &u32| {
                    data.song(data.song_entry(songs, number), player_count)
                        .is_ok_and(|it| !it.tracks.is_empty())
                };
                pairs.extend((count > 0).then(|| (pair, (0..count).filter(has_tracks).count())));
            }
        }
        if pairs.len() >= MAX_PAIRS {
            break;
        }
    }
    pairs.sort_by_key(|&(_, song_count)| std::cmp::Reverse(song_count));
    pairs.into_iter().map(|(pair, _)| pair).collect()
}

fn player(data: &Data, entry: u32) -> Option<PlayerSlot> {
    let is_ram = |address: &u32| address.is_multiple_of(4) && matches!(address >> 24, 2 | 3);
    let address = Some(data.word(entry)).filter(is_ram)?;
    let tracks = Some(data.word(entry + 4)).filter(is_ram)?;
    let [track_count, padding, checks_priority] = data.bytes(entry + 8);
    let slot = PlayerSlot { address, tracks, track_count, checks_priority: checks_priority != 0 };
    (track_count <= MAX_TRACKS && padding == 0).then_some(slot)
}

/// The entries that look like players. Only running the initialisation shows how many really are.
pub fn players(data: &Data, table: u32) -> Vec<PlayerSlot> {
    (0..MAX_PLAYERS as u32).map_while(|index| player(data, table + 12 * index)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EntryKind {
    Song,
    /// Shaped like an entry, but its song is junk.
    Broken,
    Zeroed,
    Other,
}

fn entry(data: &Data, table: u32, number: u32, player_count: usize) -> EntryKind {
    let entry = data.song_entry(table, number);
    if (entry.header, entry.player, entry.player_again) == (0, 0, 0) {
        EntryKind::Zeroed
    } else if entry.player >= player_count || entry.player_again >= MAX_PLAYERS {
        EntryKind::Other
    } else if entry.header.is_multiple_of(4)
        && data.contains(entry.header)
        && data.song(entry, player_count).is_ok()
    {
        EntryKind::Song
    } else if entry.player == entry.player_again && entry.header != 0 {
        EntryKind::Broken
    } else {
        EntryKind::Other
    }
}

/// The number of entries in a song table. A table has no end mark, and ROM hacks leave junk in it.
/// We end it after its last song and any broken entries that directly follow, so that those are
/// reported.
pub fn song_count(data: &Data, table: u32, player_count: usize) -> u32 {
    let (mut count, mut junk, mut zeroed) = (0, 0, 0);
    for number in 0..1 << 16 {
        match entry(data, table, number, player_count) {
            EntryKind::Song => (count, junk, zeroed) = (number + 1, 0, 0),
            EntryKind::Zeroed => zeroed += 1,
            EntryKind::Broken if number == count && count > 0 => {
                (count, junk) = (count + 1, junk + 1)
            }
            EntryKind::Broken | EntryKind::Other => junk += 1,
        }
        if junk > MAX_GAP || zeroed > MAX_ZEROED_GAP {
            break;
        }
    }
    count
}
