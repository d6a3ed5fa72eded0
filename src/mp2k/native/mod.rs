//! The native MP2K driver.
//!
//! It reads the game's data and keeps its own state from the first frame to the last. It runs no
//! guest code and sees no emulator; of the hardware it knows only what the registers read back.
//!
//! A frame is VSync, then each player's ticks (`sequencer`, `commands`, `notes`), the PSG update
//! (`psg`), and the PCM channels' envelopes and samples (`envelope`, `mixer`). The game acts through
//! `calls`. Golden Sun's mixer and requests are in `camelot`.

mod audition;
mod calls;
mod camelot;
mod commands;
mod envelope;
mod hardware;
mod mixer;
mod notes;
mod pitch;
mod psg;
mod quirk;
mod sampler;
mod sequencer;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::mem::take;

pub use self::{audition::Ran, notes::Sound, sequencer::TICK};

use self::camelot::Camelot;
use self::hardware::Hardware;
use self::mixer::Ring;
use self::quirk::Quirks;
use super::data::Data;
use super::mute::Mutes;
use super::profile::Profile;
use super::revision::{Mixer, Model};
use super::run::{Frames, frame_start};
use super::script::Action;
use super::state::{Channel, DriverState, PCM_CHANNELS, Player, Wrapper};
use crate::Result;
use crate::trace::{Body, Event};

/// Where in the frame the main routine's writes are stamped, in cycles. FireRed's sequencer
/// typically reaches the PSG update about here.
const MAIN_OFFSET_CYCLES: u64 = 4_000;

pub struct Driver {
    data: Data,
    profile: Profile,
    model: Model,
    quirks: Quirks,
    state: DriverState,
    hardware: Hardware,
    ring: Ring,
    camelot: Camelot,
    /// Kept only for an export.
    commands: Option<Vec<Ran>>,
    /// The frames in which the original is known to drop channels, each with the first of them.
    cutoffs: VecDeque<(u32, u8)>,
    notes: u64,
}

impl Driver {
    /// The driver as its initialisation leaves it.
    pub fn new(data: Data, profile: &Profile) -> Self {
        let (mut state, model) = (DriverState::new(profile), profile.revision.model_or_nearest());
        state.globals.channel_count = profile.mode.channels;
        state.globals.master_volume = profile.mode.master_volume;
        state.globals.reverb = profile.mode.reverb;
        state.players.iter_mut().for_each(|player| player.status = Player::PAUSED);
        for (channel, number) in state.channels[PCM_CHANNELS..].iter_mut().zip(1..) {
            channel.voice_type = number;
        }
        if model.mixer == Mixer::Camelot {
            state.wrapper = Wrapper::INITIAL;
        }
        Self {
            data,
            profile: profile.clone(),
            model,
            quirks: Quirks::default(),
            state,
            hardware: Hardware::initialised(profile, model),
            ring: Ring::default(),
            camelot: Camelot::new(profile.mode.samples_per_frame()),
            commands: None,
            cutoffs: VecDeque::new(),
            notes: 0,
        }
    }

    fn vsync(&mut self) {
        if self.model.mixer == Mixer::Camelot {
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
        let cutoff = self.cutoffs.pop_front_if(|cutoff| cutoff.0 <= frame).map(|cutoff| cutoff.1);
        let mut volumes = Vec::new();
        for (index, channel) in self.state.channels[..PCM_CHANNELS].iter_mut().enumerate() {
            if mutes.silences(index, channel) {
                volumes.push((index, take(&mut channel.right), take(&mut channel.left)));
            }
        }
        let mix =
            if self.model.mixer == Mixer::Camelot { self.mix_camelot() } else { self.mix(cutoff) }?;
        for (index, right, left) in volumes {
            let channel = &mut self.state.channels[index];
            (channel.right, channel.left) = (right, left);
        }
        events.extend(cutoff.map(|channel| Event::at(t, Body::Cutoff { channel })));
        events.push(Event::at(t, Body::Mix(mix)));
        Ok(())
    }
}

impl Frames for Driver {
    fn run(
        &mut self,
        frame: u32,
        actions: &[Action],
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

    /// A driver with no scanline limit cannot be talked into dropping channels.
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
