//! The native MP2K driver.
//!
//! It reads the game's data and keeps its own state from the first frame to the last. It runs no
//! guest code and sees no emulator; of the hardware it knows only what the registers read back.
//!
//! A frame is VSync, then each player's ticks (`sequencer`, `commands`, `notes`), the PSG update
//! (`psg`), and the revision's [`Mixer`]. The game acts through `calls`, and in Golden Sun through
//! `requests`.

mod calls;
mod command_log;
mod commands;
mod hardware;
mod notes;
mod pitch;
mod psg;
mod requests;
mod sequencer;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::mem::take;

pub use self::{notes::ResolvedVoice, sequencer::TICK};

use self::hardware::Hardware;
use super::data::Data;
use super::mixer::{MixInput, Mixer, Ring};
use super::mute::Mutes;
use super::profile::Profile;
use super::quirk::Quirks;
use super::revision::LibraryVersion;
use super::run::{FrameEngine, frame_start};
use super::script::GameAction;
use super::state::{Channel, DriverState, MusicPlayer, PCM_CHANNELS, Track, TrackId, Wrapper};
use crate::Result;
use crate::trace::{Body, Event};

/// Where in the frame the main routine's writes are stamped, in cycles. FireRed's sequencer
/// typically reaches the PSG update about here.
const MAIN_OFFSET_CYCLES: u64 = 4_000;

/// A command that a track has run.
pub struct ExecutedCommand {
    pub id: TrackId,
    pub tick: u32,
    /// The command's byte, even if the data left it out and so repeated the running command.
    pub command: u8,
    /// The track's state after the command.
    pub track: Track,
}

pub struct NativeEngine {
    data: Data,
    profile: Profile,
    library: LibraryVersion,
    quirks: Quirks,
    state: DriverState,
    hardware: Hardware,
    ring: Ring,
    mixer: Box<dyn Mixer>,
    /// The log of commands, which is kept only for an export.
    commands: Option<Vec<ExecutedCommand>>,
    /// The frames in which the original is known to drop channels, each with the first of them.
    cutoffs: VecDeque<(u32, u8)>,
    notes: u64,
}

impl NativeEngine {
    /// The driver as its initialisation leaves it.
    pub fn new(data: Data, profile: &Profile) -> Self {
        let (library, mixer) = (profile.revision.library, profile.revision.mixer_or_nearest());
        let mut state = DriverState::new(&profile.players);
        state.globals.channel_count = profile.mode.channels;
        state.globals.master_volume = profile.mode.master_volume;
        state.globals.reverb = profile.mode.reverb;
        state.players.iter_mut().for_each(|player| player.status = MusicPlayer::PAUSED);
        for (channel, number) in state.channels[PCM_CHANNELS..].iter_mut().zip(1..) {
            channel.voice_type = number;
        }
        if library.has_game_wrapper {
            state.wrapper = Wrapper::INITIAL;
        }
        Self {
            data,
            profile: profile.clone(),
            library,
            quirks: Quirks::default(),
            state,
            hardware: Hardware::initialised(profile, mixer.is_mono()),
            ring: Ring::default(),
            mixer,
            commands: None,
            cutoffs: VecDeque::new(),
            notes: 0,
        }
    }

    fn vsync(&mut self) {
        if self.library.has_game_wrapper {
            self.ramp();
        }
        let countdown = &mut self.state.globals.dma_countdown;
        if *countdown > 1 {
            *countdown -= 1;
        } else {
            *countdown = self.profile.mode.ring_frames();
            self.hardware.restart_dma();
        }
    }

    fn main(&mut self, frame: u32, t: u64, mutes: &Mutes, events: &mut Vec<Event>) -> Result<()> {
        for player in 0..self.state.players.len() {
            self.run_player(player, |_| {})?;
        }
        let starting = self.state.channels.iter().filter(|channel| channel.is(Channel::STARTING));
        self.notes += starting.count() as u64;
        self.update_psg()?;
        self.hardware.take_writes(events);
        let cutoff =
            self.cutoffs.pop_front_if(|(due, _)| *due <= frame).map(|(_, channel)| channel);
        let mut volumes = Vec::new();
        for (index, channel) in self.state.channels[..PCM_CHANNELS].iter_mut().enumerate() {
            if mutes.silences(index, channel) {
                volumes.push((index, take(&mut channel.right), take(&mut channel.left)));
            }
        }
        let mix = self.mixer.mix(MixInput {
            data: &self.data,
            mode: self.profile.mode,
            state: &mut self.state,
            ring: &mut self.ring,
            quirks: self.quirks,
            cutoff,
        })?;
        for (index, right, left) in volumes {
            let channel = &mut self.state.channels[index];
            (channel.right, channel.left) = (right, left);
        }
        events.extend(cutoff.map(|channel| Event::at(t, Body::Cutoff { channel })));
        events.push(Event::at(t, Body::Mix(mix)));
        Ok(())
    }
}

impl FrameEngine for NativeEngine {
    fn run(
        &mut self,
        frame: u32,
        actions: &[GameAction],
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<u64> {
        self.hardware.advance(frame_start(frame));
        actions.iter().try_for_each(|&action| self.perform(action))?;
        if frame == 0 {
            self.hardware.take_writes(events);
            return Ok(0);
        }
        self.vsync();
        let t = frame_start(frame) + MAIN_OFFSET_CYCLES;
        self.hardware.advance(t);
        self.main(frame, t, mutes, events)?;
        Ok(t)
    }

    /// A driver with no scanline limit never drops channels, whatever the other trace says.
    fn expect_cutoff(&mut self, frame: u32, channel: u8) {
        if self.profile.mode.max_lines != 0 {
            self.cutoffs.push_back((frame, channel));
        }
    }

    fn state(&self) -> &DriverState {
        &self.state
    }

    fn notes(&self) -> u64 {
        self.notes
    }

    fn finish(&mut self, frame: u32, _: &mut Vec<Event>) -> u64 {
        frame_start(frame + 1)
    }
}
