//! Looks for songs that are in none of the tables that were found, so that none is dropped silently.

use crate::mp2k::data::Data;
use crate::mp2k::profile::Profile;
use crate::mp2k::song_table::SongTable;

/// Says where there are songs that `profiles` do not cover. `others` look like song tables.
pub fn songs_left_out(data: &Data, profiles: &[Profile], others: &[u32]) -> Vec<String> {
    let span = |table: u32, count: u32| table..table.saturating_add(8 * count);
    let mut covered: Vec<_> =
        profiles.iter().map(|it| span(it.song_table, it.song_count)).collect();
    let mut notes = Vec::new();
    for &address in others {
        if !covered.iter().any(|span| span.contains(&address)) {
            let count = SongTable { address, ..profiles[0].songs(data) }.entries();
            covered.push(span(address, count));
            notes.extend((count > 0).then(|| format!(
                "what looks like a table of {count} songs at {address:#010x} is not listed, as no \
                 song start was found for it; --address song-table={address:#010x} plays it"
            )));
        }
    }
    for Profile { song_table, song_count, .. } in profiles {
        let is_left_out =
            |number: &u32| !covered.iter().any(|it| it.contains(&(song_table + 8 * number)));
        let strays =
            SongTable { address: *song_table, ..profiles[0].songs(data) }.strays(*song_count);
        notes.extend(strays.filter(is_left_out).last().map(|last| format!(
            "the song table is taken to end at entry {song_count}, where junk begins, but \
             entry {last} looks like a song; --address song-table={song_table:#010x},songs={} lists that far",
            last + 1
        )));
    }
    notes
}
