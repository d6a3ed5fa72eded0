//! Watches the original's main routine, whoever calls it, and turns what it does into events.

use std::collections::BTreeSet;

use super::cutoff::CutoffWatch;
use super::notes::NoteFollower;
use super::reader::StateReader;
use crate::Result;
use crate::cpu::arm::SP;
use crate::gba::NR52;
use crate::mp2k::data::Data;
use crate::mp2k::guest::{Guest, sound_info};
use crate::mp2k::mute::Mutes;
use crate::mp2k::profile::Profile;
use crate::mp2k::state::{Channel, DriverState};
use crate::trace::{Body, Event, Read};

/// A routine takes a fraction of a frame, and initialisation three.
const CALL_LIMIT_FRAMES: u64 = 30;
/// A channel's right and left volume.
const CHANNEL_VOLUMES: u32 = 0x02;
/// How far below the stack pointer at its entry an early PSG update has the variable that it uses
/// without setting it. Seen in Advance Wars and Super Mario Advance.
const STALE_PACE_DEPTH: u32 = 40;

pub struct Observer {
    pub guest: Guest,
    pub reader: StateReader,
    pub state: DriverState,
    pub notes: u64,
    /// How long a routine may take.
    pub limit_frames: u64,
    /// Present if the run has `note` events.
    pub(super) note_follower: Option<NoteFollower>,
    /// The events of this frame that the machine does not make itself.
    pub(super) pending: Vec<Body>,
    /// The DMA countdown with which the mixer last ran, if its output has yet to be read.
    pub(super) unread_mix: Option<u8>,
}

impl Observer {
    pub fn new(guest: Guest, profile: &Profile) -> Self {
        Self {
            guest,
            reader: StateReader { profile: profile.clone(), channels: Vec::new() },
            state: DriverState::new(&profile.players),
            notes: 0,
            limit_frames: CALL_LIMIT_FRAMES,
            note_follower: None,
            pending: Vec::new(),
            unread_mix: None,
        }
    }

    /// Makes it give the `note` events of the songs in `data`.
    pub fn add_notes(&mut self, data: &Data) {
        self.note_follower = Some(NoteFollower::new(data.clone(), &self.reader.profile));
    }

    /// Runs the main routine from its entry until it returns: to `caller`, or else to the harness.
    /// Returns the guest's count of interruptions as it was when the players had run.
    pub fn run_main(&mut self, caller: Option<u32>, mutes: &Mutes) -> Result<usize> {
        let Self { guest, reader, .. } = self;
        let Profile { sound_info: info, mode, revision, library, .. } = reader.profile;
        guest.machine.log_reads(true);
        let read_state = |guest: &Guest| {
            let mut state = self.state.clone();
            reader.read_state(guest, &mut state).map(|()| state)
        };
        let before = self.note_follower.as_ref().map(|_| read_state(guest)).transpose()?;
        // The PSG update runs after all players and before any envelope, so it is the one moment
        // at which every new note still has its start flag.
        guest.run_to(Some(guest.word(info + sound_info::PSG_UPDATE)), self.limit_frames)?;
        if let Some((follower, before)) = self.note_follower.as_mut().zip(before) {
            self.pending.extend(follower.follow(before, &read_state(guest)?)?);
        }
        let interruptions = guest.interruptions.len();
        self.unread_mix = Some(guest.byte(info + sound_info::DMA_COUNTDOWN));
        let statuses: Vec<u8> = reader.channels.iter().map(|&(_, at)| guest.byte(at)).collect();
        self.notes += statuses.iter().filter(|&it| it & Channel::STARTING != 0).count() as u64;
        let psg = &statuses[reader.pcm_channels().len()..];
        if library.has_stale_psg_pace && psg.iter().any(|&status| status != 0) {
            let addr = guest.machine.register(SP).wrapping_sub(STALE_PACE_DEPTH);
            self.pending.push(Body::Read(Read { addr, value: guest.byte(addr) }));
        }

        let mut volumes = Vec::new();
        for &(index, at) in reader.pcm_channels().iter().filter(|_| !mutes.is_empty()) {
            let channel = Channel::load(guest.ram(at, Channel::BYTES)?, &*reader);
            if mutes.silences(index, &channel) {
                volumes.push((at, u16::from_le_bytes([channel.right, channel.left])));
                guest.machine.poke(at + CHANNEL_VOLUMES, 2, 0);
            }
        }
        let is_limited =
            mode.max_lines != 0 && revision.mixer().is_some_and(|it| it.has_scanline_limit());
        let watch = CutoffWatch::begin(guest, if is_limited { reader.pcm_channels() } else { &[] });
        guest.run_to(caller, self.limit_frames)?;
        for (at, both) in volumes {
            guest.machine.poke(at + CHANNEL_VOLUMES, 2, both.into());
        }

        // NR52 changes with time, so each read of it counts. Open bus is read over and over.
        let (mut reads, mut seen) = (guest.machine.log_reads(false), BTreeSet::new());
        reads.retain(|&read| read.addr == NR52 || seen.insert(read));
        if !revision.is_modelled() {
            let now = reader
                .pcm_channels()
                .iter()
                .map(|&(_, addr)| Read { addr, value: guest.byte(addr) });
            reads.extend(
                now.zip(statuses).filter(|(now, before)| now.value != *before).map(|(now, _)| now),
            );
        }
        self.pending.extend(reads.into_iter().map(Body::Read));
        self.pending.extend(watch.end(guest).map(|channel| Body::Cutoff { channel }));
        Ok(interruptions)
    }

    /// Reads what the mixer wrote, before another call can change it. We do not know where an
    /// unknown mixer keeps its output; the `dac` events have what it played.
    pub fn read_mix(&mut self) -> Result<()> {
        let is_known = self.reader.profile.revision.is_modelled();
        if let Some(countdown) = self.unread_mix.take().filter(|_| is_known) {
            self.pending.push(Body::Mix(self.reader.read_mix(&self.guest, countdown)?));
        }
        Ok(())
    }

    /// Reads the state, appends the frame's events, and returns the cycle.
    pub fn end_frame(&mut self, events: &mut Vec<Event>) -> Result<u64> {
        self.read_mix()?;
        self.reader.read_state(&self.guest, &mut self.state)?;
        self.guest.machine.take_events(events);
        let now = self.guest.machine.now();
        events.extend(self.pending.drain(..).map(|body| Event::at(now, body)));
        Ok(now)
    }
}
