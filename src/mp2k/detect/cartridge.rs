//! Finds each driver in a cartridge, and each song table that it plays.

use super::code::ThumbCode;
use super::left_out::songs_left_out;
use super::tables::{self, PlayerTable};
use super::{Overrides, camelot, controls, library, set_up, song_start, start_up};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::gba::{ROM_BASE, Rom};
use crate::mp2k::data::Data;
use crate::mp2k::emulated::run_inlined_init;
use crate::mp2k::guest::{Guest, IDENT, SOUND_INFO_POINTER, sound_info};
use crate::mp2k::player::PlayerSlot;
use crate::mp2k::profile::{Profile, Routines};
use crate::mp2k::song_table::SongTable;

/// Initialisation takes three frames; a routine that takes longer is something else.
const TRIAL_FRAMES: u64 = 6;
/// Bounds the time spent on a file full of things that look like tables.
const MAX_TABLES: usize = 8;

/// The drivers of a cartridge.
pub struct Found {
    /// One for each song table, and at least one. That with the most music comes first.
    pub profiles: Vec<Profile>,
    /// Songs that the cartridge seems to hold, but that are in none of those tables.
    pub notes: Vec<String>,
}

pub fn find_in_cartridge(rom: &Rom, overrides: &Overrides) -> Result<Found> {
    let data = Data::new(rom.clone());
    let tables::Candidates { mut player_tables, song_tables } = tables::candidates(&data);
    let thumb = ThumbCode::new(rom.bytes(), ROM_BASE);
    if let Some(address) = overrides.player_table {
        player_tables.retain(|table| table.address == address);
        player_tables.resize(1, PlayerTable { address, song_tables: Vec::new() });
    } else {
        player_tables.retain(|table| thumb.literals(table.address).next().is_some());
    }
    let search = Search { data: &data, thumb, overrides, camelot: camelot::find(&data) };
    let (mut profiles, mut first_error) = (Vec::new(), None);
    for table in player_tables.iter().take(MAX_TABLES) {
        match search.profiles(table) {
            Ok(found) => profiles.extend(found),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    if profiles.is_empty() {
        let cause = first_error.unwrap_or_else(|| not_found("it has no player table"));
        // An address is of no use once everything has been found, or has been given already.
        let could_help = cause.kind() == ErrorKind::NotRecognised && !overrides.has_symbols;
        let advice = match (could_help, overrides.has_symbols) {
            (true, _) => ". If the game has one, give --symbols or --address",
            (_, true) => ". The symbols may be those of another build",
            _ => "",
        };
        bail!(NotRecognised, "no MP2K sound driver found: {cause}{advice}");
    }
    profiles.sort_by_cached_key(|profile| std::cmp::Reverse(profile.songs(&data).music()));
    let starts: Vec<u32> = profiles.iter().map(|profile| profile.song_table).collect();
    match overrides.song_table.map(|table| (table, starts.iter().position(|&it| it == table))) {
        Some((_, Some(index))) => profiles[..=index].rotate_right(1),
        Some((song_table, None)) => {
            profiles = vec![Profile { song_table, ..profiles.swap_remove(0) }]
        }
        None => {}
    }
    let is_replaced = !starts.contains(&profiles[0].song_table);
    for profile in &mut profiles {
        // One table may directly follow another.
        let distances = starts.iter().filter_map(|next| next.checked_sub(profile.song_table));
        let to_next = distances.filter(|&it| it > 0 && !is_replaced).min();
        profile.song_count = search.entries(profile.songs(&data), to_next.unwrap_or(u32::MAX) / 8);
    }
    profiles[0].song_count = overrides.songs.unwrap_or(profiles[0].song_count);
    profiles[0].check()?;
    let is_chosen = is_replaced || overrides.songs.is_some();
    let notes = if is_chosen { Vec::new() } else { songs_left_out(&data, &profiles, &song_tables) };
    Ok(Found { profiles, notes })
}

fn not_found(cause: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::NotRecognised, cause.to_string())
}

struct Search<'a> {
    data: &'a Data,
    thumb: ThumbCode<'a>,
    overrides: &'a Overrides,
    camelot: Option<camelot::Found>,
}

impl Search<'_> {
    /// Runs the initialisation that opens the players of `table`, after copying `block` to RAM.
    fn initialise(
        &self,
        table: u32,
        players: &[PlayerSlot],
        block: Option<[u32; 3]>,
    ) -> Result<Initialised> {
        // Symbols name the library's routines, which in Golden Sun are not those that run.
        let given = self.camelot.as_ref().map(|it| it.init).or(self.overrides.init);
        let (inits, mut guest) =
            (self.candidates(given, table, 0), Guest::new(&self.data.rom, block));
        let called = first_to_pass("init", &inits, &guest, |guest, routine| {
            guest.call(routine, &[], TRIAL_FRAMES).ok()?;
            (guest.sound_info().is_some() && !set_up::opened(guest, players).is_empty())
                .then_some(())
        });
        match (called, inits.addresses.first()) {
            (Ok((init, booted)), _) => Ok(Initialised { init, is_inlined: false, booted }),
            (Err(_), Some(&init))
                if given.is_none()
                    && self.thumb.literals(IDENT).next().is_some()
                    && run_inlined_init(&mut guest, players).is_ok() =>
            {
                Ok(Initialised { init, is_inlined: true, booted: guest })
            }
            (Err(cause), _) => Err(cause),
        }
    }

    /// The driver that opens the players of `table`, once for each song table that it plays.
    fn profiles(&self, table: &PlayerTable) -> Result<Vec<Profile>> {
        let (players, found) = (tables::players(self.data, table.address), self.camelot.as_ref());
        let camelot = found.map(|it| it.camelot);
        let Initialised { init, is_inlined: is_init_inlined, mut booted } =
            self.initialise(table.address, &players, camelot.map(|it| it.block))?;
        let players = set_up::opened(&booted, &players);

        let mains = self.candidates(
            found.map(|it| it.main).or(self.overrides.main),
            SOUND_INFO_POINTER,
            init,
        );
        let mut main = first_to_pass("main", &mains, &booted, acts_as_main);
        let copied = main
            .as_ref()
            .err()
            .and_then(|_| start_up::copied_code(self.data, init, &booted, &mains.addresses));
        if copied.is_some() {
            booted = self.initialise(table.address, &players, copied)?.booted;
            main = first_to_pass("main", &mains, &booted, acts_as_main);
        }
        let main = main?.0;
        let vsyncs = self.candidates(
            found.map(|it| it.vsync).or(self.overrides.vsync),
            SOUND_INFO_POINTER,
            init,
        );
        let vsync = first_to_pass("vsync", &vsyncs, &booted, acts_as_vsync)?.0;

        let starts = self.song_starts(&booted, table, &players, init)?;
        let (song_start, song_table) = starts[0];
        let mut started = booted.clone();
        let songs = SongTable { data: self.data, address: song_table, player_count: players.len() };
        song_start::starts_song(&mut started, song_start, songs, &players);
        let has_own_start =
            library::has_written_psg(&started, booted.machine.pending_events().len());
        let controls = controls::find(&booted, &players, &self.thumb, init);
        let code = Routines {
            init,
            is_init_inlined,
            song_start,
            vsync,
            main,
            song_table,
            controls,
            camelot,
            copied,
        };
        let profile = set_up::profile(
            &booted,
            self.data,
            players,
            code,
            self.overrides.revision,
            has_own_start,
        )?;
        camelot::check_is_no_decoy(self.data, &profile)?;
        let for_table = |(song_start, song_table)| Profile {
            song_table,
            code: Routines { song_start, song_table, ..profile.code.clone() },
            ..profile.clone()
        };
        Ok(starts.into_iter().map(for_table).collect())
    }

    /// Each song start with the table that it reads. There is at least one.
    fn song_starts(
        &self,
        booted: &Guest,
        table: &PlayerTable,
        players: &[PlayerSlot],
        init: u32,
    ) -> Result<Vec<(u32, u32)>> {
        let start_for = |&address: &u32| {
            let songs = SongTable { data: self.data, address, player_count: players.len() };
            let trial = |guest: &mut Guest, routine| {
                song_start::starts_song(guest, routine, songs, players)
            };
            let routines = self.candidates(self.overrides.song_start, address, init);
            Some((first_to_pass("song-start", &routines, booted, trial).ok()?.0, address))
        };
        // A routine that is given would pass for any table that begins with the same song.
        let beside = &table.song_tables[..table.song_tables.len().min(MAX_TABLES)];
        let is_given = self.overrides.song_start.is_some();
        let mut starts: Vec<_> =
            beside.iter().filter(|_| !is_given).filter_map(start_for).collect();
        // A song start must find the song's player, even if another routine finds the song.
        let routines = self.candidates(self.overrides.song_start, table.address, init);
        for &routine in &routines.addresses {
            if starts.iter().all(|&(known, _)| known != routine) {
                let read = song_start::table_read_by(booted, routine, self.data, players);
                let is_new = |address: &u32| starts.iter().all(|(_, known)| known != address);
                starts.extend(read.filter(is_new).map(|address| (routine, address)));
            }
        }
        if starts.is_empty() {
            starts.extend(self.overrides.song_table.iter().chain(beside).find_map(start_for));
        }
        if starts.is_empty() {
            return Err(routines.failure("song-start"));
        }
        Ok(starts)
    }

    /// The number of entries of a table that has `room` for that many. Junk whose address the code
    /// loads is something else that follows the table, as CrystalDust's table of Game Boy songs does.
    fn entries(&self, songs: SongTable, room: u32) -> u32 {
        /// Each costs two searches of the cartridge.
        const MAX_TRIED: usize = 32;
        let count = songs.entries_within(room);
        let is_loaded = |&number: &u32| {
            let words = [0, 4].map(|offset| songs.address + 8 * number + offset);
            words.into_iter().any(|word| self.thumb.literals(word).next().is_some())
        };
        songs.junk_starts(count).take(MAX_TRIED).find(is_loaded).unwrap_or(count)
    }

    /// The routine that is `given`, or else those that load `literal`, the nearest to `near` first.
    fn candidates(&self, given: Option<u32>, literal: u32, near: u32) -> Candidates {
        let addresses =
            given.map_or_else(|| self.thumb.routines_loading(literal, near), |it| vec![it]);
        Candidates { addresses, given }
    }
}

struct Initialised {
    init: u32,
    is_inlined: bool,
    booted: Guest,
}

struct Candidates {
    addresses: Vec<u32>,
    given: Option<u32>,
}

impl Candidates {
    fn failure(&self, name: &str) -> Error {
        match self.given {
            Some(routine) => Error::new(format!(
                "the routine at {:#010x} does not act as `{name}`",
                routine & !1
            )),
            None => not_found(format!("no routine acts as `{name}`")),
        }
    }
}

/// The first candidate that passes `trial` on a copy of `guest`, and that copy after the trial.
fn first_to_pass(
    name: &str,
    candidates: &Candidates,
    guest: &Guest,
    trial: impl Fn(&mut Guest, u32) -> Option<()>,
) -> Result<(u32, Guest)> {
    let passes = |&routine: &u32| {
        let mut guest = guest.clone();
        trial(&mut guest, routine)?;
        // An entry in the middle of a routine can seem to work, but unbalances the stack.
        guest.machine.is_stack_balanced().then_some((routine, guest))
    };
    candidates.addresses.iter().find_map(passes).ok_or_else(|| candidates.failure(name))
}

/// VSync counts the DMA countdown down, and reloads it.
fn acts_as_vsync(guest: &mut Guest, routine: u32) -> Option<()> {
    let info = guest.sound_info()?;
    let countdown = info + sound_info::DMA_COUNTDOWN;
    guest.machine.poke(countdown, 1, 2);
    [1, guest.byte(info + sound_info::RING_FRAMES)].into_iter().try_for_each(|expected| {
        guest.call(routine, &[], 1).ok()?;
        (guest.byte(countdown) == expected).then_some(())
    })
}

/// The main routine calls the PSG update, and leaves the driver unlocked.
fn acts_as_main(guest: &mut Guest, routine: u32) -> Option<()> {
    let info = guest.sound_info()?;
    guest.machine.begin_call(routine, &[]);
    guest.run_to(Some(guest.word(info + sound_info::PSG_UPDATE)), 1).ok()?;
    guest.finish_call(1).ok()?;
    guest.sound_info().map(drop)
}
