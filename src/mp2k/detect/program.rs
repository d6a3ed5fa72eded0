//! Finds the driver of a program that calls it by itself, as a GSF does.
//!
//! The program runs an instruction at a time, and each call that it makes is judged by what it did
//! to the driver's structures. So neither the shape of the start-up code matters, nor what an
//! optimiser has cleared: whatever runs is still there.

use super::code::ThumbCode;
use super::{camelot, controls, library, set_up, tables};
use crate::cpu::arm::{LR, PC, SP};
use crate::error::{Error, Result, bail};
use crate::gba::{FRAME_CYCLES, Image, Stop};
use crate::mp2k::data::Data;
use crate::mp2k::emulated::{PATIENCE_FRAMES, Role};
use crate::mp2k::guest::{Guest, IDENT, PLAYER_IDENT, SOUND_INFO_POINTER, VSYNC_OFF, sound_info};
use crate::mp2k::player::{MAX_PLAYERS, PlayerSlot};
use crate::mp2k::profile::{LostAgeCode, Profile, Routines};
use crate::mp2k::revision::Revision;

/// The offset in a player of the one that was opened before it.
const PREVIOUS_PLAYER: u32 = 0x3C;
const IME: u32 = 0x0400_0208;
/// Calls into the BIOS, and interrupts, begin below this.
const BIOS_END: u32 = 0x4000;
/// A routine's own branches before it uses its stack are shorter than this many bytes.
const SHORT_BRANCH: u32 = 0x20;
/// Calls that never return are forgotten beyond this depth.
const MAX_DEPTH: usize = 64;

pub struct ProgramDriver {
    pub profile: Profile,
    /// The entry of each routine that the program may call.
    pub routines: Vec<(u32, Role)>,
}

/// The part of the driver by whose changes a routine is known.
#[derive(Clone, Copy)]
struct Signs {
    lock: u32,
    dma_countdown: u8,
    psg_counter: u8,
    has_players: bool,
}

impl Signs {
    fn of(guest: &Guest) -> Self {
        let info = guest.word(SOUND_INFO_POINTER);
        let at = |offset| info.wrapping_add(offset);
        Self {
            lock: guest.lock(),
            dma_countdown: guest.byte(at(sound_info::DMA_COUNTDOWN)),
            psg_counter: guest.byte(at(sound_info::PSG_COUNTER)),
            has_players: guest.word(at(sound_info::NEWEST_PLAYER)) != 0,
        }
    }
}

/// A call that has yet to return.
struct OpenCall {
    entry: u32,
    return_address: u32,
    stack_pointer: u32,
    arguments: [u32; 2],
    /// The word that the first argument pointed at.
    first_word: u32,
    before: Signs,
    /// How many events the machine had made.
    earlier_events: usize,
}

impl OpenCall {
    fn new(guest: &Guest) -> Self {
        let register = |n| guest.machine.register(n);
        Self {
            entry: register(PC),
            return_address: register(LR) & !1,
            stack_pointer: register(SP),
            arguments: [0, 1].map(register),
            first_word: guest.word(register(0)),
            before: Signs::of(guest),
            earlier_events: guest.machine.pending_events().len(),
        }
    }

    /// What the call has done, now that it has returned.
    fn role(&self, guest: &Guest) -> Option<Role> {
        let (before, after, [first, second]) = (self.before, Signs::of(guest), self.arguments);
        let rate_index =
            guest.byte(guest.word(SOUND_INFO_POINTER).wrapping_add(sound_info::RATE_INDEX));
        let is_player = guest.word(first.wrapping_add(PLAYER_IDENT)) == IDENT;
        Some(match (before.lock, after.lock) {
            (VSYNC_OFF.., 0) if !before.has_players && after.has_players => Role::Init,
            (0 | 1, lock) if lock == before.lock + VSYNC_OFF => Role::VSyncOff,
            (lock, 0 | 1) if lock == after.lock + VSYNC_OFF => Role::VSyncOn,
            (0, 0) if after.psg_counter != before.psg_counter => Role::Main,
            (0 | 1, _) if ![0, before.dma_countdown].contains(&after.dma_countdown) => Role::VSync,
            (0, 0) if is_player && self.first_word != second && guest.word(first) == second => {
                Role::Start
            }
            (0, 0) if !after.has_players && first >> 16 & 0xFF0F == u32::from(rate_index) => {
                Role::Mode
            }
            _ => return None,
        })
    }
}

/// What watching a program has shown.
#[derive(Default)]
struct Watch {
    routines: Vec<(u32, Role)>,
    /// The machine as the initialisation left it, with only the events of that pending.
    booted: Option<Guest>,
    has_own_start: bool,
}

impl Watch {
    fn entry(&self, role: Role) -> Option<u32> {
        self.routines.iter().find(|&&(_, known)| known == role).map(|&(entry, _)| entry)
    }

    fn missing(&self) -> Option<&'static str> {
        let needed = [
            (Role::Init, "initialise an MP2K driver"),
            (Role::Start, "start a song"),
            (Role::VSync, "call the driver's VSync"),
            (Role::Main, "call the driver's main routine"),
        ];
        needed.into_iter().find(|&(role, _)| self.entry(role).is_none()).map(|(_, what)| what)
    }

    /// Inner calls return first, so each role goes to the innermost routine that has its effect. The
    /// exception is a routine that is `known` already, as Golden Sun's are.
    fn note_return(&mut self, call: &OpenCall, guest: &Guest, known: &[(u32, Role)]) {
        // The library's routines are all Thumb code.
        let entry = call.entry | 1;
        let known = known.iter().find(|&&(address, _)| address == entry).map(|&(_, role)| role);
        let new = || call.role(guest).filter(|&role| self.entry(role).is_none());
        let Some(role) = known.or_else(new) else { return };
        self.routines.retain(|&(_, other)| other != role);
        self.routines.push((entry, role));
        self.has_own_start |=
            role == Role::Start && library::has_written_psg(guest, call.earlier_events);
        if role == Role::Init {
            let booted = self.booted.insert(guest.clone());
            booted.machine.forget_events(call.earlier_events);
            // The program's interrupt handler would call the driver in the middle of our trials.
            booted.machine.poke(IME, 2, 0);
        }
    }

    /// Runs the program until a frame after it has used every routine that it must.
    fn run(mut guest: Guest, known: &[(u32, Role)]) -> Result<Self> {
        let (mut watch, mut calls) = (Self::default(), Vec::<OpenCall>::new());
        let mut deadline = u64::from(PATIENCE_FRAMES) * FRAME_CYCLES;
        while guest.machine.now() < deadline {
            let from = guest.machine.register(PC);
            if guest.machine.step(deadline).map_err(Error::from)? == Stop::Returned {
                break;
            }
            let [to, link, stack] = [PC, LR, SP].map(|n| guest.machine.register(n) & !1);
            if matches!(to.wrapping_sub(from), 0 | 2 | 4) || to < BIOS_END {
                continue;
            }
            if let Some(depth) = calls.iter().rposition(|call| call.return_address == to) {
                watch.note_return(&calls[depth], &guest, known);
                calls.truncate(depth);
                if watch.missing().is_none() {
                    deadline = deadline.min(guest.machine.now() + FRAME_CYCLES);
                }
            } else if matches!(link.wrapping_sub(from), 2 | 4) {
                calls.drain(..calls.len().saturating_sub(MAX_DEPTH));
                calls.push(OpenCall::new(&guest));
            } else if let Some(call) = calls.last_mut()
                && (call.return_address, call.stack_pointer) == (link, stack)
                && from.wrapping_sub(call.entry) < SHORT_BRANCH
                && to.abs_diff(from) > SHORT_BRANCH
            {
                // What was called only jumps on to the routine itself.
                *call = OpenCall::new(&guest);
            }
        }
        Ok(watch)
    }
}

pub fn find_in_program(
    image: &Image,
    data: &Data,
    assumed: Option<Revision>,
) -> Result<ProgramDriver> {
    if data.find(&IDENT.to_le_bytes()).next().is_none() {
        bail!(NotRecognised, "it has no MP2K driver");
    }
    let found = camelot::find(data);
    let known = found
        .iter()
        .flat_map(|it| [(it.init, Role::Init), (it.vsync, Role::VSync), (it.main, Role::Main)]);
    let watch = Watch::run(Guest::of_machine(image.machine()), &Vec::from_iter(known))?;
    let roles = [Role::Init, Role::Start, Role::VSync, Role::Main].map(|role| watch.entry(role));
    let ([Some(init), Some(song_start), Some(vsync), Some(main)], Some(booted)) =
        (roles, &watch.booted)
    else {
        let what = watch.missing().unwrap_or_default();
        bail!(NotRecognised, "it does not {what} in its first {PATIENCE_FRAMES} frames");
    };
    let Some((table, players)) = players(booted, data) else {
        bail!(NotRecognised, "its players are in no player table");
    };
    // A rip of Golden Sun may call the library's own mixer, which the game never does.
    let camelot = found.filter(|it| it.main == main).map(|it| it.camelot);
    let beside = tables::candidates(data).player_tables.into_iter().find(|it| it.address == table);
    let song_table = beside.and_then(|it| it.song_tables.first().copied()).unwrap_or(0);
    let controls =
        controls::find(booted, &players[0], &ThumbCode::new(data.rom.bytes(), data.base()), init);

    let mut routines = watch.routines.clone();
    routines.extend(controls.iter().map(|(&control, &entry)| (entry, Role::Control(control))));
    routines.extend(camelot.map(|it| (it.request, Role::Request)));
    if let Some(LostAgeCode { ramps, output, .. }) = camelot.and_then(|it| it.lost_age) {
        routines.extend([ramps, output].map(|entry| (entry, Role::FrameStep)));
    }
    let code =
        Routines { init, song_start, vsync, main, song_table, controls, camelot, copied: None };
    let profile = set_up::profile(booted, data, players, code, assumed, watch.has_own_start)?;
    let song_count = profile.songs(data).entries();
    Ok(ProgramDriver { profile: Profile { song_count, ..profile }, routines })
}

/// The table that begins with the player that was opened first, and its players.
fn players(booted: &Guest, data: &Data) -> Option<(u32, Vec<PlayerSlot>)> {
    let newest = booted.word(booted.sound_info()? + sound_info::NEWEST_PLAYER);
    let previous = |player: &u32| {
        Some(booted.word(player.wrapping_add(PREVIOUS_PLAYER))).filter(|&it| it != 0)
    };
    let first = std::iter::successors(Some(newest), previous).take(2 * MAX_PLAYERS).last()?;
    let tables = data
        .find(&first.to_le_bytes())
        .map(|it| (it, set_up::opened(booted, &tables::players(data, it))));
    tables.filter(|(_, players)| !players.is_empty()).max_by_key(|(_, players)| players.len())
}
