//! The native MP2K driver.
//!
//! It reads the game's data and keeps its own state from the first frame to the last. It runs no
//! guest code and sees no emulator; of the hardware it knows only what the registers read back.
//!
//! A frame is VSync, then each player's ticks (`sequencer`, `commands`, `notes`), the PSG update
//! (`psg`), and the PCM channels' envelopes and samples (`envelope`, `mixer`).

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

use self::hardware::Hardware;
use self::mixer::Ring;
use self::quirk::Quirks;
use super::data::{Data, Song};
use super::profile::Profile;
use super::run::{Frames, frame_start};
use super::state::{Channel, DriverState, Player};
use crate::Result;
use crate::trace::{Body, Event, Mix};

/// Where in the frame the main routine's writes are stamped, in cycles. FireRed's sequencer
/// typically reaches the PSG update about here.
const MAIN_OFFSET_CYCLES: u64 = 4_000;

pub struct Driver {
    data: Data,
    profile: Profile,
    quirks: Quirks,
    state: DriverState,
    hardware: Hardware,
    ring: Ring,
    notes: u64,
}

impl Driver {
    /// Initialises the driver and starts `song`.
    pub fn new(data: Data, profile: &Profile, song: &Song) -> Self {
        let mut state = DriverState::new(profile);
        state.globals.channel_count = profile.mode.channels;
        state.globals.master_volume = profile.mode.master_volume;
        state.globals.reverb = profile.mode.reverb;
        state.players.iter_mut().for_each(|player| player.status = Player::PAUSED);
        for (channel, number) in state.channels[super::state::PCM_CHANNELS..].iter_mut().zip(1..) {
            channel.voice_type = number;
        }
        let mut driver = Self {
            data,
            profile: profile.clone(),
            quirks: Quirks::default(),
            state,
            hardware: Hardware::initialised(profile),
            ring: Ring::default(),
            notes: 0,
        };
        driver.start_song(song);
        driver
    }

    fn vsync(&mut self) {
        let countdown = &mut self.state.globals.dma_countdown;
        if *countdown > 1 {
            *countdown -= 1;
        } else {
            *countdown = self.profile.mode.ring_frames();
            self.hardware.restart_dma();
        }
    }
}

impl Frames for Driver {
    fn run(&mut self, frame: u32, events: &mut Vec<Event>) -> Result<u64> {
        if frame == 0 {
            self.hardware.take_writes(0, events);
            return Ok(0);
        }
        self.vsync();
        self.hardware.take_writes(frame_start(frame), events);
        for player in 0..self.state.players.len() {
            self.run_player(player, |_| {})?;
        }
        let starting = self.state.channels.iter().filter(|channel| channel.is(Channel::STARTING));
        self.notes += starting.count() as u64;
        self.update_psg()?;
        let mix: Mix = self.mix()?;
        let t = frame_start(frame) + MAIN_OFFSET_CYCLES;
        self.hardware.take_writes(t, events);
        events.push(Event::at(t, Body::Mix(mix)));
        Ok(t)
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
