//! Learns a driver's routines by watching a program call them.
//!
//! The program runs an instruction at a time, and each call that it makes is judged by what it did
//! to the driver's structures. So neither the shape of the start-up code matters, nor what an
//! optimiser has cleared: whatever runs is still there.

use super::library;
use crate::cpu::arm::{LR, PC, SP};
use crate::error::{Error, Result, bail};
use crate::gba::{FRAME_CYCLES, Stop};
use crate::mp2k::emulated::{PATIENCE_FRAMES, Role};
use crate::mp2k::guest::{Guest, SOUND_INFO_POINTER, VSYNC_OFF, sound_info};
use crate::mp2k::player::MAX_PLAYERS;

/// The offset in a player of the one that was opened before it.
const PREVIOUS_PLAYER: u32 = 0x3C;
/// Calls into the BIOS, and interrupts, begin below this.
const BIOS_END: u32 = 0x4000;
/// A routine's own branches before it uses its stack are shorter than this many bytes.
const SHORT_BRANCH: u32 = 0x20;
/// Calls that never return are forgotten beyond this depth.
const MAX_DEPTH: usize = 64;
/// Running an instruction at a time is slow. A program usually needs six such frames.
const MAX_WATCHED_FRAMES: u32 = 24;

/// The roles that a program must use, and what it does by using them.
const NEEDED: [(Role, &str); 4] = [
    (Role::Init, "initialise an MP2K driver"),
    (Role::Start, "start a song"),
    (Role::VSync, "call the driver's VSync"),
    (Role::Main, "call the driver's main routine"),
];

/// The addresses of the players that are open, the newest first.
pub fn player_chain(guest: &Guest) -> impl Iterator<Item = u32> {
    let newest = guest.word(guest.word(SOUND_INFO_POINTER).wrapping_add(sound_info::NEWEST_PLAYER));
    let previous = |player: &u32| Some(guest.word(player.wrapping_add(PREVIOUS_PLAYER)));
    std::iter::successors(Some(newest), previous).take_while(|&it| it != 0).take(2 * MAX_PLAYERS)
}

/// The part of the driver by whose changes a routine is known.
#[derive(Clone, Copy)]
struct Signs {
    has_sound_info: bool,
    lock: u32,
    dma_countdown: u8,
    psg_counter: u8,
    rate_index: u8,
    has_players: bool,
    /// The first player found that has a song, and that song's header.
    song: Option<(u32, u32)>,
}

impl Signs {
    fn of(guest: &Guest) -> Self {
        let info = guest.word(SOUND_INFO_POINTER);
        let byte = |offset| guest.byte(info.wrapping_add(offset));
        Self {
            has_sound_info: info != 0,
            lock: guest.lock(),
            dma_countdown: byte(sound_info::DMA_COUNTDOWN),
            psg_counter: byte(sound_info::PSG_COUNTER),
            rate_index: byte(sound_info::RATE_INDEX),
            has_players: player_chain(guest).next().is_some(),
            song: player_chain(guest).map(|it| (it, guest.word(it))).find(|&(_, song)| song != 0),
        }
    }

    /// Whether a routine with this role has been called, or is being called.
    fn show(self, role: Role) -> bool {
        match role {
            Role::Init => self.has_sound_info,
            Role::VSync => self.dma_countdown != 0,
            Role::Main => self.psg_counter != 0,
            _ => self.song.is_some(),
        }
    }
}

/// A call that has yet to return.
struct OpenCall {
    entry: u32,
    return_address: u32,
    stack_pointer: u32,
    arguments: (u32, u32),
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
            arguments: (register(0), register(1)),
            before: Signs::of(guest),
            earlier_events: guest.machine.pending_events().len(),
        }
    }

    /// What the call has done, now that it has returned.
    fn role(&self, after: Signs) -> Option<Role> {
        let (before, (first, _)) = (self.before, self.arguments);
        let has_started = before.song.is_none() && after.song.is_some();
        Some(match (before.lock, after.lock) {
            (VSYNC_OFF.., 0) if !before.has_players && after.has_players => Role::Init,
            (0 | 1, lock) if lock == before.lock + VSYNC_OFF => Role::VSyncOff,
            (lock, 0 | 1) if lock == after.lock + VSYNC_OFF => Role::VSyncOn,
            (0, 0) if has_started && after.song == Some(self.arguments) => Role::Start,
            // A compiler may have merged that routine into the one that takes a song's number.
            (0, 0) if has_started && u16::try_from(first).is_ok() => Role::StartNumber,
            (0, 0) if after.psg_counter != before.psg_counter => Role::Main,
            (0, 0) if !after.has_players && first >> 16 & 0xFF0F == u32::from(after.rate_index) => {
                Role::Mode
            }
            (0 | 1, _) if ![0, before.dma_countdown].contains(&after.dma_countdown) => Role::VSync,
            _ => return None,
        })
    }
}

/// What watching a program has shown.
pub struct Watch {
    pub routines: Vec<(u32, Role)>,
    /// Whether the song start did what no known library's does.
    pub has_own_start: bool,
    /// If the song was started by its number: that number, and the song's header.
    pub numbered_song: Option<(u32, u32)>,
    open_calls: Vec<OpenCall>,
    /// The link register at the latest branch.
    link: u32,
}

impl Watch {
    /// Runs the program until it has used every routine that it must, or for too long. The routines
    /// that are `known` keep their roles, as Golden Sun's do.
    pub fn run(mut guest: Guest, known: &[(u32, Role)]) -> Result<Self> {
        let (routines, open_calls) = (Vec::new(), Vec::new());
        let mut watch =
            Self { routines, has_own_start: false, numbered_song: None, link: 0, open_calls };
        let mut watched_frames = 0;
        for frame in 1..=u64::from(PATIENCE_FRAMES) {
            let missing: Vec<Role> = NEEDED
                .iter()
                .map(|&(role, _)| role)
                .filter(|&it| watch.entry(it).is_none())
                .collect();
            if missing.is_empty() || watched_frames == MAX_WATCHED_FRAMES {
                break;
            }
            // A call may begin in this frame and have its effect in the next, so look that far ahead.
            let (mut ahead, end) = (guest.clone(), frame * FRAME_CYCLES);
            let has_failed = ahead.machine.run(end + FRAME_CYCLES).is_err();
            if has_failed || missing.iter().any(|&role| Signs::of(&ahead).show(role)) {
                watched_frames += 1;
                watch.step_to(end, &mut guest, known)?;
            } else {
                watch.open_calls.clear();
                guest.machine.run(end).map_err(Error::from)?;
                guest.machine.take_events(&mut Vec::new());
            }
        }
        // A known routine that is still running may be around one that has just been given its role.
        watch.step_to(guest.machine.now() + FRAME_CYCLES / 4, &mut guest, known)?;
        Ok(watch)
    }

    fn entry(&self, role: Role) -> Option<u32> {
        let is_start = |role| matches!(role, Role::Start | Role::StartNumber);
        let found =
            self.routines.iter().find(|&&(_, it)| it == role || (is_start(it) && is_start(role)));
        found.map(|&(entry, _)| entry)
    }

    /// The entry of a routine that the program must have used.
    pub fn needed(&self, role: Role) -> Result<u32> {
        let what = NEEDED.iter().find(|&&(it, _)| it == role).map_or("", |&(_, what)| what);
        let Some(entry) = self.entry(role) else {
            bail!(NotRecognised, "it does not {what} in its first {PATIENCE_FRAMES} frames");
        };
        Ok(entry)
    }

    fn step_to(&mut self, end: u64, guest: &mut Guest, known: &[(u32, Role)]) -> Result<()> {
        while guest.machine.now() < end {
            let from = guest.machine.register(PC);
            if guest.machine.step(end).map_err(Error::from)? == Stop::Returned {
                break;
            }
            let to = guest.machine.register(PC);
            if matches!(to.wrapping_sub(from), 0 | 2 | 4) || to < BIOS_END {
                continue;
            }
            let (calls, link) = (&mut self.open_calls, guest.machine.register(LR) & !1);
            let is_new_link = std::mem::replace(&mut self.link, link) != link;
            let skipped = link.wrapping_sub(from);
            if let Some(depth) = calls.iter().rposition(|call| call.return_address == to) {
                let call = calls.split_off(depth).swap_remove(0);
                self.note_return(&call, guest, known);
            } else if matches!(skipped, 2 | 4) || (is_new_link && skipped <= SHORT_BRANCH) {
                // Handwritten code may return past some data that follows the call.
                calls.drain(..calls.len().saturating_sub(MAX_DEPTH));
                calls.push(OpenCall::new(guest));
            } else if let Some(call) = calls.last_mut()
                && (call.return_address, call.stack_pointer) == (link, guest.machine.register(SP))
                && from.wrapping_sub(call.entry) < SHORT_BRANCH
                && to.abs_diff(from) > SHORT_BRANCH
            {
                // What was called only jumps on to the routine itself.
                *call = OpenCall::new(guest);
            }
        }
        Ok(())
    }

    /// Inner calls return first, so each role goes to the innermost routine that has its effect.
    fn note_return(&mut self, call: &OpenCall, guest: &Guest, known: &[(u32, Role)]) {
        // The library's routines are all Thumb code.
        let (entry, after) = (call.entry | 1, Signs::of(guest));
        let known = known.iter().find(|&&(address, _)| address == entry).map(|&(_, role)| role);
        let new = || call.role(after).filter(|&role| self.entry(role).is_none());
        let Some(role) = known.or_else(new) else { return };
        self.routines.retain(|&(_, other)| other != role);
        self.routines.push((entry, role));
        if matches!(role, Role::Start | Role::StartNumber) {
            self.has_own_start = library::has_written_psg(guest, call.earlier_events);
            let song = after.song.filter(|_| role == Role::StartNumber);
            self.numbered_song = song.map(|(_, header)| (call.arguments.0, header));
        }
    }
}
