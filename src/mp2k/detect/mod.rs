//! Finds MP2K in a cartridge, whichever compiler built it.
//!
//! The library's code is not matched against a signature. `tables` finds the player and song
//! tables by their shape, and `code` the routines that load their addresses. Each candidate routine
//! is then run on an emulated machine, and accepted only if it does what that routine must do.

mod camelot;
mod code;
mod controls;
mod mixer;
mod overrides;
mod tables;

pub use overrides::Overrides;

use self::code::ThumbCode;
use super::data::Data;
use super::guest::{Guest, IDENT, PLAYER_IDENT, SOUND_INFO_POINTER, sound_info};
use super::mode::{Mode, RING_OFFSET};
use super::player::PlayerSlot;
use super::profile::{Profile, Routines};
use super::revision::Revision;
use super::state::{Globals, MusicPlayer, NoLinks};
use crate::error::{Error, Result, bail};
use crate::gba::{ROM_BASE, Rom};
use crate::trace::Body;

/// Initialisation takes three frames; a routine that takes longer is something else.
const TRIAL_FRAMES: u64 = 6;
/// These bound the time spent on a file full of things that look like tables or routines.
const MAX_TABLES: usize = 4;
const MAX_TRIALS: usize = 160;
const SOUNDBIAS_HIGH: u32 = 0x0400_0089;

pub fn profile(rom: &Rom, overrides: &Overrides) -> Result<Profile> {
    let data = Data(rom.clone());
    let mut pairs = tables::pairs(&data);
    if let Some(players) = overrides.player_table {
        pairs.retain(|pair| pair.players == players);
    }
    if let (Some(players), Some(songs)) = (overrides.player_table, overrides.song_table) {
        pairs.push(tables::TablePair { players, songs });
    }
    let camelot = camelot::find(&data);
    let search = DriverSearch { thumb: ThumbCode::new(rom.bytes()), data, overrides, camelot };
    let mut first_error = None;
    for &pair in pairs.iter().take(MAX_TABLES) {
        match search.profile(pair) {
            Ok(profile) => return Ok(profile),
            Err(error) => first_error.get_or_insert(error),
        };
    }
    let cause =
        first_error.unwrap_or_else(|| Error::new("it has no player table with a song table"));
    bail!(
        NotRecognised,
        "no MP2K sound driver found: {cause}. If the game has one, give --symbols or --address"
    )
}

/// Makes the routines in `image` that take a song's number read `table`.
pub fn redirect_song_table(image: &mut [u8], code: &Routines, table: u32) -> Result<()> {
    for routine in [code.song_start].into_iter().chain(code.camelot.map(|it| it.request)) {
        let Some(offset) = code::literal_of(image, routine, code.song_table) else {
            bail!("the routine at {:#010x} does not load the song table", routine & !1);
        };
        image[offset..][..4].copy_from_slice(&table.to_le_bytes());
    }
    Ok(())
}

struct DriverSearch<'a> {
    data: Data,
    thumb: ThumbCode<'a>,
    overrides: &'a Overrides,
    camelot: Option<camelot::Found>,
}

impl DriverSearch<'_> {
    fn profile(&self, pair: tables::TablePair) -> Result<Profile> {
        let mut players = tables::players(&self.data, pair.players);
        let is_open =
            |guest: &Guest, player: &PlayerSlot| guest.word(player.address + PLAYER_IDENT) == IDENT;
        let camelot = self.camelot.as_ref();
        let fresh = Guest::new(&self.data.0, camelot.map(|it| &it.camelot));
        // Symbols name the library's routines, which in Golden Sun are not those that run.
        let init = camelot.map(|it| it.init).or(self.overrides.init);
        let (init, mut booted) =
            self.routine("init", init, pair.players, &fresh, |guest, routine| {
                guest.call(routine, &[], TRIAL_FRAMES).ok()?;
                (guest.sound_info().is_some() && is_open(guest, players.first()?)).then_some(())
            })?;
        let info = booted.word(SOUND_INFO_POINTER);
        players.truncate(players.iter().take_while(|player| is_open(&booted, player)).count());
        let mode = read_mode(&mut booted, info);
        mode.check()?;
        let vsync = self.vsync(&booted, info, mode)?;
        let main = self.main(&booted, info)?;
        let song_start = self.song_start(&booted, pair.songs, &players)?;

        let revision = if self.is_lost_age() {
            Revision::LOST_AGE
        } else if self.data.0.is_stand_in() {
            Revision::POKEMON
        } else {
            mixer::identify(&booted, main)
        };
        camelot::check_is_no_decoy(&self.data, revision)?;
        let controls = controls::find(&booted, &players[0], &self.candidates(IDENT));
        let camelot = camelot.map(|it| it.camelot);
        let song_table = self.overrides.song_table.unwrap_or(pair.songs);
        let count = || tables::song_count(&self.data, song_table, players.len());
        let profile = Profile {
            revision,
            mode,
            sound_info: info,
            song_table,
            song_count: self.overrides.songs.unwrap_or_else(count),
            players,
            code: Routines {
                init,
                song_start,
                vsync,
                main,
                song_table: pair.songs,
                controls,
                camelot,
            },
        };
        profile.check()?;
        Ok(profile)
    }

    fn is_lost_age(&self) -> bool {
        self.camelot.as_ref().is_some_and(|found| found.camelot.lost_age.is_some())
    }

    /// VSync counts the DMA countdown down, and reloads it.
    fn vsync(&self, booted: &Guest, info: u32, mode: Mode) -> Result<u32> {
        let given = self.camelot.as_ref().map(|it| it.vsync).or(self.overrides.vsync);
        let countdown = info + sound_info::DMA_COUNTDOWN;
        let found = self.routine("vsync", given, SOUND_INFO_POINTER, booted, |guest, routine| {
            guest.machine.poke(countdown, 1, 2);
            [1, mode.ring_frames()].into_iter().try_for_each(|expected| {
                guest.call(routine, &[], 1).ok()?;
                (guest.byte(countdown) == expected).then_some(())
            })
        });
        Ok(found?.0)
    }

    /// The main routine runs the PSG update, and mixes silence over what the ring held.
    fn main(&self, booted: &Guest, info: u32) -> Result<u32> {
        let given = self.camelot.as_ref().map(|it| it.main).or(self.overrides.main);
        let has_own_ring = self.is_lost_age();
        let found = self.routine("main", given, SOUND_INFO_POINTER, booted, |guest, routine| {
            guest.machine.poke(info + RING_OFFSET, 1, 0x40);
            guest.call(routine, &[], 1).ok()?;
            let has_mixed = has_own_ring || guest.byte(info + RING_OFFSET) != 0x40;
            (has_mixed && guest.byte(info + sound_info::PSG_COUNTER) != 0).then_some(())
        });
        Ok(found?.0)
    }

    /// The song start gives a player its song. Similar routines do nothing if the song is already
    /// playing, so the trial starts the song twice to rule them out.
    fn song_start(&self, booted: &Guest, table: u32, players: &[PlayerSlot]) -> Result<u32> {
        let song = |number| self.data.song(self.data.song_entry(table, number), players.len());
        let count = tables::song_count(&self.data, table, players.len());
        let valid = (0..count).filter_map(|number| Some((number, song(number).ok()?)));
        let Some((number, trial)) = valid.min_by_key(|(_, song)| song.tracks.is_empty()) else {
            bail!("the table at {table:#010x} holds no song");
        };
        let player = players[trial.player].address;
        let found = self.routine(
            "song-start",
            self.overrides.song_start,
            table,
            booted,
            |guest, routine| {
                (0..2).try_for_each(|_| {
                    guest.call(routine, &[number], 1).ok()?;
                    let state =
                        MusicPlayer::load(guest.ram(player, MusicPlayer::BYTES).ok()?, &NoLinks);
                    guest.machine.poke(player + 0x04, 4, 1);
                    (state.song == trial.header && state.status == 0).then_some(())
                })
            },
        );
        Ok(found?.0)
    }

    fn candidates(&self, literal: u32) -> Vec<u32> {
        let routines =
            self.thumb.routines_loading(literal).map(|offset| (ROM_BASE + offset as u32) | 1);
        routines.take(MAX_TRIALS).collect()
    }

    /// The first routine that loads `literal` and passes `trial` on a copy of `guest`, and that
    /// copy after the trial. If a routine is `given`, it is the only one tried.
    fn routine(
        &self,
        name: &str,
        given: Option<u32>,
        literal: u32,
        guest: &Guest,
        trial: impl Fn(&mut Guest, u32) -> Option<()>,
    ) -> Result<(u32, Guest)> {
        let passes = |routine: u32| {
            let mut guest = guest.clone();
            trial(&mut guest, routine)?;
            // An entry in the middle of a routine can seem to work, but unbalances the stack.
            guest.machine.is_stack_balanced().then_some((routine, guest))
        };
        if let Some(routine) = given {
            return passes(routine).ok_or_else(|| {
                Error::new(format!(
                    "the routine at {:#010x} does not act as `{name}`",
                    routine & !1
                ))
            });
        }
        let found = self.candidates(literal).into_iter().find_map(passes);
        found.ok_or_else(|| Error::new(format!("no routine acts as `{name}`")))
    }
}

/// Reads the mode from a machine that has just been initialised.
fn read_mode(guest: &mut Guest, info: u32) -> Mode {
    let globals =
        guest.ram(info, 0x10).map(|bytes| Globals::load(bytes, &NoLinks)).unwrap_or_default();
    let mut events = Vec::new();
    guest.machine.take_events(&mut events);
    let resolution = events.iter().rev().find_map(|event| match event.body {
        Body::Write(write) if write.addr == SOUNDBIAS_HIGH => Some(write.value as u8 >> 6),
        _ => None,
    });
    Mode {
        channels: globals.channel_count,
        master_volume: globals.master_volume,
        reverb: globals.reverb,
        max_lines: guest.byte(info + sound_info::MAX_LINES),
        rate_index: guest.byte(info + sound_info::RATE_INDEX),
        dac_bits: 9 - resolution.unwrap_or(0),
    }
}
