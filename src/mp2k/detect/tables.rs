//! Recognises player tables and song tables by their shape.

use std::collections::BTreeMap;

use crate::mp2k::data::{Data, MAX_TRACKS};
use crate::mp2k::player::{MAX_PLAYERS, PlayerSlot};
use crate::mp2k::song_table::SongTable;

/// How many words apart the two tables' addresses may lie in a literal pool.
const POOL_REACH: usize = 3;
/// Bounds the time spent on a file full of things that look like tables.
const MAX_TABLES: usize = 256;

/// Something that looks like a player table.
#[derive(Clone, Debug)]
pub struct PlayerTable {
    pub address: u32,
    /// The song tables whose addresses lie close to its own, as they do in the literal pool of a
    /// routine that takes a song's number. The one with the most music comes first.
    pub song_tables: Vec<u32>,
}

/// Everything that some word of the image points at, and that looks like a table.
#[derive(Default)]
pub struct Candidates {
    /// Those with the most music come first, since graphics can look like a short table.
    pub player_tables: Vec<PlayerTable>,
    pub song_tables: Vec<u32>,
}

pub fn candidates(data: &Data) -> Candidates {
    let words = data.rom.bytes().as_chunks::<4>().0;
    let pointer = |word: &[u8; 4]| {
        Some(u32::from_le_bytes(*word)).filter(|&it| it.is_multiple_of(4) && data.contains(it))
    };
    // For each player table, the number of songs with music in each table beside it.
    let mut music: BTreeMap<u32, BTreeMap<u32, usize>> = BTreeMap::new();
    let (mut song_tables, mut pairs) = (Vec::new(), 0);
    for (index, table) in
        words.iter().enumerate().filter_map(|(at, word)| Some((at, pointer(word)?)))
    {
        if player(data, table).is_some_and(|first| first.address != 0)
            && players(data, table).iter().any(PlayerSlot::is_used)
        {
            let (player_count, beside) =
                (players(data, table).len(), music.entry(table).or_default());
            let pool = words[index.saturating_sub(POOL_REACH)..].iter().take(2 * POOL_REACH + 1);
            for songs in pool.filter_map(pointer).filter(|&songs| songs != table) {
                let songs = SongTable { data, address: songs, player_count };
                if pairs < MAX_TABLES && !beside.contains_key(&songs.address) && songs.entries() > 0
                {
                    beside.insert(songs.address, songs.music());
                    pairs += 1;
                }
            }
        } else if song_tables.len() < MAX_TABLES
            && (SongTable { data, address: table, player_count: MAX_PLAYERS }).begins_well()
            && !song_tables.contains(&table)
        {
            song_tables.push(table);
        }
    }
    let mut music = Vec::from_iter(music);
    music.sort_by_key(|(_, beside)| std::cmp::Reverse(beside.values().max().copied()));
    let player_tables = music.into_iter().take(MAX_TABLES).map(|(address, beside)| {
        let mut song_tables: Vec<u32> = beside.keys().copied().collect();
        song_tables.sort_by_key(|table| std::cmp::Reverse(beside[table]));
        PlayerTable { address, song_tables }
    });
    Candidates { player_tables: player_tables.collect(), song_tables }
}

fn player(data: &Data, entry: u32) -> Option<PlayerSlot> {
    let is_ram = |address: u32| address.is_multiple_of(4) && matches!(address >> 24, 2 | 3);
    let [track_count, padding, checks_priority] = data.bytes(entry + 8);
    let field = |at| Some(data.word(at)).filter(|&it| is_ram(it) || (it, track_count) == (0, 0));
    let (address, tracks) = (field(entry)?, field(entry + 4)?);
    let slot = PlayerSlot { address, tracks, track_count, checks_priority: checks_priority != 0 };
    (track_count <= MAX_TRACKS && padding == 0).then_some(slot)
}

/// The entries that look like players. Only running the initialisation shows how many really are.
pub fn players(data: &Data, table: u32) -> Vec<PlayerSlot> {
    without_padding((0..MAX_PLAYERS as u32).map_while(|index| player(data, table + 12 * index)))
}

/// Zeros after a table look like unused players, so those at its end do not count.
pub fn without_padding(players: impl Iterator<Item = PlayerSlot>) -> Vec<PlayerSlot> {
    let mut players: Vec<PlayerSlot> = players.collect();
    players.truncate(players.iter().rposition(|it| it.address != 0).map_or(0, |last| last + 1));
    players
}
