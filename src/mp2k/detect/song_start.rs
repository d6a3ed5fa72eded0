//! Tries a routine as the library's song start, which takes a song's number.

use super::code::ThumbCode;
use crate::error::{Result, bail};
use crate::gba::ROM_BASE;
use crate::mp2k::data::Data;
use crate::mp2k::guest::{Guest, PLAYER_STATUS};
use crate::mp2k::player::PlayerSlot;
use crate::mp2k::song_table::SongTable;

/// How many songs a routine is asked for, to learn which table it reads.
const SAMPLE_SONGS: u32 = 64;

/// Calls `routine` with a song's number, and returns the player that it started and that song's
/// header. The other arguments are 0, since a hack's routine may take more, as CrystalDust's does.
fn start(
    guest: &mut Guest,
    routine: u32,
    number: u32,
    players: &[PlayerSlot],
) -> Result<Option<(usize, u32)>> {
    guest.call(routine, &[number, 0, 0], 1)?;
    let started =
        players.iter().position(|it| it.is_used() && guest.word(it.address + PLAYER_STATUS) == 0);
    Ok(started.map(|player| (player, guest.word(players[player].address))))
}

/// As [`start`], but only if it starts the same song again. Similar routines do nothing if the song
/// is already playing, and this rules them out.
fn start_twice(
    guest: &mut Guest,
    routine: u32,
    number: u32,
    players: &[PlayerSlot],
) -> Option<(usize, u32)> {
    let first = start(guest, routine, number, players).ok()??;
    guest.machine.poke(players[first.0].address + PLAYER_STATUS, 4, 1);
    start(guest, routine, number, players).ok()?.filter(|&second| second == first)
}

/// Whether `routine` gives a song of `table` to its player.
pub fn starts_song(
    guest: &mut Guest,
    routine: u32,
    table: SongTable,
    players: &[PlayerSlot],
) -> Option<()> {
    let SongTable { data, address, player_count } = table;
    let song =
        |number| Some((number, data.song(data.song_entry(address, number), player_count).ok()?));
    let (number, song) = (0..table.entries())
        .filter_map(song)
        .filter(|(_, it)| players[it.player].is_used())
        .min_by_key(|(_, it)| it.tracks.is_empty())?;
    (start_twice(guest, routine, number, players)? == (song.player, song.header)).then_some(())
}

/// The table that `routine` reads, wherever it looks that up: the one place in the cartridge that has
/// the headers which it starts, in their order.
pub fn table_read_by(
    booted: &Guest,
    routine: u32,
    data: &Data,
    players: &[PlayerSlot],
) -> Option<u32> {
    // A table may begin with filler.
    (0..2).find_map(|number| start_twice(&mut booted.clone(), routine, number, players))?;
    let start = |number| {
        let started = start(&mut booted.clone(), routine, number, players).ok()?;
        Some(started.map(|(_, header)| (number, header)))
    };
    let started = (0..SAMPLE_SONGS).map_while(start).flatten();
    let songs: Vec<(u32, u32)> = started.filter(|&(_, header)| data.contains(header)).collect();
    let &(number, header) = songs.first()?;
    let tables = data.find(&header.to_le_bytes()).map(|entry| entry.wrapping_sub(8 * number));
    let mut tables = tables.filter(|&table| {
        songs.iter().all(|&(n, header)| data.song_entry(table, n).header == header)
    });
    tables.find(|table| data.find(&table.to_le_bytes()).next().is_some())
}

/// Makes the code in `image` that loads the song table `from` load the table `to`.
pub fn redirect_song_table(image: &mut [u8], from: u32, to: u32) -> Result<()> {
    let literals: Vec<usize> = ThumbCode::new(image, ROM_BASE).literals(from).collect();
    if literals.is_empty() {
        bail!("no Thumb code loads the song table at {from:#010x}, so it cannot be replaced");
    }
    literals.into_iter().for_each(|at| image[at..][..4].copy_from_slice(&to.to_le_bytes()));
    Ok(())
}
