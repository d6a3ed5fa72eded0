//! The emulated engine: the sound-only boot of the game's own driver.
//!
//! The boot sets WAITCNT, calls the initialisation and the song start, and then at each VBlank
//! calls the driver's VSync and main routine. None of the rest of the game runs. A GSF makes those
//! calls by itself, so we only observe it.

use super::cutoff::CutoffWatch;
use super::data::Data;
use super::guest::{Guest, sound_info};
use super::mode::{RING_BYTES, RING_OFFSET};
use super::mute::Mutes;
use super::profile::{LostAgeCode, Profile};
use super::run::{FrameEngine, frame_start};
use super::script::GameAction;
use super::state::{
    Channel, DriverState, Globals, Links, MEMORY_BYTES, MusicPlayer, PCM_CHANNELS, PSG_CHANNELS,
    Pcm, PsgState, Track, TrackId, Wrapper,
};
use crate::cpu::arm::CoreKind;
use crate::error::{Result, bail};
use crate::gba::{Machine, Rom};
use crate::trace::{Body, Event, Mix};

/// A routine takes a fraction of a frame, and initialisation three.
const CALL_LIMIT_FRAMES: u64 = 30;
const PLAYER_MEMORY_POINTER: u32 = 0x18;
/// A channel's right and left volume.
const CHANNEL_VOLUMES: u32 = 0x02;

pub struct Original {
    guest: Guest,
    layout: Layout,
    state: DriverState,
    notes: u64,
    /// Whether the guest calls its driver by itself, as a GSF does. Between frames it then stands
    /// at the entry of its VSync.
    runs_itself: bool,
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
    pub fn new(rom: &Rom, profile: &Profile, core: CoreKind) -> Self {
        let layout = Layout { profile: profile.clone(), channels: Default::default() };
        let guest = Guest {
            machine: Guest::new(rom, profile.code.camelot.as_ref()).machine.with_core(core),
        };
        Self {
            guest,
            layout,
            state: DriverState::new(&profile.players),
            notes: 0,
            runs_itself: false,
        }
    }

    /// Runs a program that starts its own sound, up to its first VSync. Returns the engine and the
    /// song's number. It fails unless the program has started exactly one song on a freshly
    /// initialised driver.
    pub fn of_program(machine: Machine, profile: &Profile, data: &Data) -> Result<(Self, u16)> {
        let mut original = Self {
            guest: Guest { machine },
            runs_itself: true,
            ..Self::new(&data.0, profile, CoreKind::default())
        };
        original.guest.run_to(profile.code.vsync, CALL_LIMIT_FRAMES)?;
        original.find_channels()?;
        original.read_state()?;
        let mut songs = original.state.players.iter().filter(|player| player.song != 0);
        let (Some(player), None, 0) =
            (songs.next(), songs.next(), original.state.globals.psg_counter)
        else {
            bail!(
                "its start-up code does more than start one song and then call the driver at each VBlank"
            );
        };
        let is_playing =
            |&number: &u32| data.song_entry(profile.song_table, number).header == player.song;
        let Some(number) = (0..profile.song_count).find(is_playing) else {
            bail!("its song is not in the song table")
        };
        Ok((original, number as u16))
    }

    fn initialise(&mut self) -> Result<()> {
        self.guest.call(self.layout.profile.code.init, &[], CALL_LIMIT_FRAMES)?;
        self.find_channels()
    }

    fn find_channels(&mut self) -> Result<()> {
        let info = self.layout.profile.sound_info;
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
        Ok(())
    }

    fn perform(&mut self, action: GameAction) -> Result<()> {
        let Profile { code, players, .. } = &self.layout.profile;
        let (routine, arguments) = match action {
            GameAction::Start(number) => (Some(code.song_start), [number.into(), 0, 0]),
            GameAction::Request(request) => {
                (code.camelot.map(|it| it.request), [request.into(), 0, 0])
            }
            GameAction::Call(call) => {
                (code.controls.get(&call.control).copied(), call.arguments(&players[call.player]))
            }
        };
        let Some(routine) = routine else { bail!("the driver lacks the routine for {action:?}") };
        self.guest.call(routine, &arguments, CALL_LIMIT_FRAMES)
    }

    /// Returns the first channel that the mixer dropped, if it ran out of scanlines.
    fn vblank(&mut self, mutes: &Mutes) -> Result<Option<u8>> {
        let Self { guest, layout, notes, .. } = self;
        let Profile { code, sound_info: info, mode, revision, .. } = &layout.profile;
        let lost_age = code.camelot.and_then(|camelot| camelot.lost_age);
        if !self.runs_itself {
            guest.call(code.vsync, &[], CALL_LIMIT_FRAMES)?;
            if let Some(LostAgeCode { countdown_copy, ramps, .. }) = lost_age {
                guest.machine.poke(
                    countdown_copy,
                    1,
                    guest.byte(info + sound_info::DMA_COUNTDOWN).into(),
                );
                guest.call(ramps, &[], CALL_LIMIT_FRAMES)?;
            }
            guest.machine.begin_call(code.main, &[]);
        }
        // The PSG update runs after all players and before any envelope, so it is the one moment
        // at which every new note still has its start flag.
        guest.run_to(guest.word(info + sound_info::PSG_UPDATE), CALL_LIMIT_FRAMES)?;
        let starting =
            layout.channels.iter().filter(|&&at| guest.byte(at) & Channel::STARTING != 0);
        *notes += starting.count() as u64;
        let mut volumes = Vec::new();
        let count = if mutes.is_empty() { 0 } else { PCM_CHANNELS };
        for (index, &at) in layout.channels[..count].iter().enumerate() {
            let channel = Channel::load(guest.ram(at, Channel::BYTES)?, &*layout);
            if mutes.silences(index, &channel) {
                volumes.push((at, u16::from_le_bytes([channel.right, channel.left])));
                guest.machine.poke(at + CHANNEL_VOLUMES, 2, 0);
            }
        }
        let is_limited = mode.max_lines != 0 && revision.is_modelled();
        let watch = CutoffWatch::begin(
            guest,
            &layout.channels[..if is_limited { mode.channels.into() } else { 0 }],
        );
        if self.runs_itself {
            guest.run_to(code.vsync, CALL_LIMIT_FRAMES)?;
        } else {
            guest.finish_call(CALL_LIMIT_FRAMES)?;
        }
        if let Some(LostAgeCode { output, .. }) = lost_age {
            guest.call(output, &[], CALL_LIMIT_FRAMES)?;
        }
        for (at, both) in volumes {
            guest.machine.poke(at + CHANNEL_VOLUMES, 2, both.into());
        }
        Ok(watch.end(guest))
    }

    fn read_state(&mut self) -> Result<()> {
        let Self { guest, layout, state, .. } = self;
        let (layout, profile) = (&*layout, &layout.profile);
        if profile.revision.library.has_game_wrapper {
            let address = profile.sound_info.wrapping_sub(Wrapper::BYTES as u32);
            state.wrapper = Wrapper::load(guest.ram(address, Wrapper::BYTES)?, layout);
        }
        state.globals = Globals::load(guest.ram(profile.sound_info, 0x10)?, layout);
        for (index, slot) in profile.players.iter().enumerate() {
            state.players[index] =
                MusicPlayer::load(guest.ram(slot.address, MusicPlayer::BYTES)?, layout);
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
                Some(psg) => state.psg[psg] = PsgState::load(bytes, layout),
                None => state.pcm[index] = Pcm::load(bytes, layout),
            }
        }
        Ok(())
    }

    fn read_mix(&self, is_mono: bool) -> Result<Mix> {
        let Profile { mode, sound_info, .. } = self.layout.profile;
        let segment = mode.segment(self.state.globals.dma_countdown);
        let side = |ring: usize| {
            let start = sound_info + RING_OFFSET + (ring * RING_BYTES + segment.start) as u32;
            self.guest.ram(start, segment.len()).map(<[u8]>::to_vec)
        };
        Ok(Mix { right: side(0)?, left: side((!is_mono).into())?, period: mode.sample_cycles() })
    }
}

impl FrameEngine for Original {
    fn run(
        &mut self,
        frame: u32,
        actions: &[GameAction],
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<u64> {
        if !self.runs_itself {
            if frame == 0 {
                self.initialise()?;
            }
            actions.iter().try_for_each(|&action| self.perform(action))?;
        }
        let cutoff = if frame == 0 { None } else { self.vblank(mutes)? };
        self.read_state()?;
        self.guest.machine.take_events(events);
        let now = self.guest.machine.now();
        events.extend(cutoff.map(|channel| Event::at(now, Body::Cutoff { channel })));
        // We do not know where an unknown mixer keeps its output. The `dac` events have what it
        // played.
        if let Some(mixer) = self.layout.profile.revision.mixer().filter(|_| frame > 0) {
            events.push(Event::at(now, Body::Mix(self.read_mix(mixer.is_mono())?)));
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
        if !self.runs_itself {
            machine.idle(machine.next_vblank().max(frame_start(frame + 1)));
        }
        machine.take_events(events);
        machine.now()
    }
}
