//! The emulated engine: the sound-only boot of the game's own driver.
//!
//! It sets WAITCNT, calls the initialisation and the song start, and then at each VBlank the
//! driver's VSync and main routine. None of the rest of the game runs.

use super::guest::{Guest, sound_info};
use super::profile::{Profile, RING_BYTES, RING_OFFSET};
use super::run::{Frames, frame_start};
use super::state::{
    Channel, DriverState, Globals, Links, MEMORY_BYTES, PCM_CHANNELS, PSG_CHANNELS, Pcm, Player,
    Psg, Track, TrackId,
};
use crate::error::{Result, bail};
use crate::gba::Rom;
use crate::trace::{Body, Event, Mix};

/// A routine takes a fraction of a frame, and initialisation three.
const CALL_LIMIT_FRAMES: u64 = 30;
const PLAYER_BYTES: usize = 0x40;
const PLAYER_MEMORY_POINTER: u32 = 0x18;

pub struct Original {
    guest: Guest,
    layout: Layout,
    song: u32,
    state: DriverState,
    notes: u64,
}

/// Where the driver's structures lie in RAM.
struct Layout {
    profile: Profile,
    channels: [u32; PCM_CHANNELS + PSG_CHANNELS],
}

impl Links for Layout {
    fn channel(&self, address: u32) -> Option<usize> {
        self.channels.iter().position(|&channel| channel == address)
    }

    fn track(&self, address: u32) -> Option<TrackId> {
        self.profile.players.iter().enumerate().find_map(|(player, slot)| {
            let offset = address.wrapping_sub(slot.tracks) as usize;
            let track = offset / Track::BYTES;
            let is_track = offset.is_multiple_of(Track::BYTES) && track < slot.track_count.into();
            is_track.then_some(TrackId { player, track })
        })
    }
}

impl Original {
    /// Nothing runs until frame 0.
    pub fn new(rom: Rom, profile: &Profile, song: u32) -> Self {
        let layout = Layout { profile: profile.clone(), channels: Default::default() };
        Self { guest: Guest::new(rom), layout, song, state: DriverState::new(profile), notes: 0 }
    }

    fn boot(&mut self) -> Result<()> {
        let Profile { code, sound_info: info, .. } = self.layout.profile;
        self.guest.call(code.init, &[], CALL_LIMIT_FRAMES)?;
        if self.guest.sound_info() != Some(info) {
            bail!("the initialisation did not set up the driver at {info:#010x}");
        }
        let psg = self.guest.word(info + sound_info::PSG_CHANNELS);
        self.layout.channels = std::array::from_fn(|index| {
            let (first, index) = match index.checked_sub(PCM_CHANNELS) {
                Some(index) => (psg, index),
                None => (info + sound_info::PCM_CHANNELS, index),
            };
            first.wrapping_add((index * Channel::BYTES) as u32)
        });
        // The PSG update runs after all players and before any envelope, so it is the one moment
        // at which every new note still has its start flag.
        let psg_update = self.guest.word(info + sound_info::PSG_UPDATE);
        self.guest.machine.set_breakpoint(Some(psg_update));
        self.guest.call(code.song_start, &[self.song], CALL_LIMIT_FRAMES)
    }

    fn vblank(&mut self) -> Result<()> {
        let Self { guest, layout, notes, .. } = self;
        guest.call(layout.profile.code.vsync, &[], CALL_LIMIT_FRAMES)?;
        guest.call_watching(layout.profile.code.main, &[], CALL_LIMIT_FRAMES, |guest| {
            let starting =
                layout.channels.iter().filter(|&&at| guest.byte(at) & Channel::STARTING != 0);
            *notes += starting.count() as u64;
        })
    }

    fn read_state(&mut self) -> Result<()> {
        let Self { guest, layout, state, .. } = self;
        let (layout, profile) = (&*layout, &layout.profile);
        state.globals = Globals::load(guest.ram(profile.sound_info, 0x10)?, layout);
        for (index, slot) in profile.players.iter().enumerate() {
            state.players[index] = Player::load(guest.ram(slot.address, PLAYER_BYTES)?, layout);
            let tracks = guest.ram(slot.tracks, usize::from(slot.track_count) * Track::BYTES)?;
            for (track, bytes) in state.tracks[index].iter_mut().zip(tracks.chunks(Track::BYTES)) {
                *track = Track::load(bytes, layout);
            }
        }
        let memory = guest.word(profile.players[0].address + PLAYER_MEMORY_POINTER);
        state.memory.copy_from_slice(guest.ram(memory, MEMORY_BYTES)?);
        for (index, &address) in layout.channels.iter().enumerate() {
            let bytes = guest.ram(address, Channel::BYTES)?;
            state.channels[index] = Channel::load(bytes, layout);
            match index.checked_sub(PCM_CHANNELS) {
                Some(psg) => state.psg[psg] = Psg::load(bytes, layout),
                None => state.pcm[index] = Pcm::load(bytes, layout),
            }
        }
        Ok(())
    }

    fn read_mix(&self) -> Result<Mix> {
        let Profile { mode, sound_info, .. } = self.layout.profile;
        let (right, left) =
            self.guest.ram(sound_info + RING_OFFSET, 2 * RING_BYTES)?.split_at(RING_BYTES);
        let segment = mode.segment(self.state.globals.dma_countdown);
        let (left, right) = (left[segment.clone()].to_vec(), right[segment].to_vec());
        Ok(Mix { left, right, period: mode.sample_cycles() })
    }
}

impl Frames for Original {
    fn run(&mut self, frame: u32, events: &mut Vec<Event>) -> Result<u64> {
        if frame == 0 { self.boot() } else { self.vblank() }?;
        self.read_state()?;
        self.guest.machine.take_events(events);
        let now = self.guest.machine.now();
        if frame > 0 {
            events.push(Event::at(now, Body::Mix(self.read_mix()?)));
        }
        Ok(now)
    }

    fn state(&self) -> &DriverState {
        &self.state
    }

    fn notes(&self) -> u64 {
        self.notes
    }

    fn finish(&mut self, frame: u32, events: &mut Vec<Event>) -> u64 {
        let machine = &mut self.guest.machine;
        machine.idle(machine.next_vblank().max(frame_start(frame + 1)));
        machine.take_events(events);
        machine.now()
    }
}
