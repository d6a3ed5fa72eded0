//! The native MP2K driver.
//!
//! It reads the game's data and keeps its own state from the first frame to the last. It runs no
//! guest code and sees no emulator; of the hardware it knows only what the registers read back.
//!
//! A frame is VSync, then each player's ticks (`sequencer`, `commands`, `notes`), the PSG update
//! (`psg`), and the revision's [`Mixer`]. The game acts through `calls`, and in Golden Sun through
//! `requests`. A GSF's own code acts through `program`. What only the original can know comes in as
//! `inputs`.

mod calls;
mod command_log;
mod commands;
mod hardware;
mod inputs;
mod note_log;
mod notes;
mod pitch;
mod program;
mod psg;
mod requests;
mod sequencer;
#[cfg(test)]
mod tests;

use std::mem::take;

pub use self::{notes::ResolvedVoice, psg::WAVE_VOLUMES, sequencer::TICK};

use self::hardware::Hardware;
use self::inputs::Inputs;
use self::note_log::NoteLog;
use super::data::Data;
use super::library::LibraryVersion;
use super::mixer::{MixInput, Mixer, Ring};
use super::mode::Mode;
use super::mute::Mutes;
use super::profile::Profile;
use super::quirk::Quirks;
use super::run::{FrameEngine, frame_start};
use super::script::GameAction;
use super::state::{
    Channel, ChannelLink, DriverState, MusicPlayer, PCM_CHANNELS, Track, TrackId, Wrapper,
};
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
    /// The mode that initialisation sets. A program may change the one in `profile`.
    initial_mode: Mode,
    library: LibraryVersion,
    quirks: Quirks,
    state: DriverState,
    hardware: Hardware,
    ring: Ring,
    /// Absent if we have no model of it. The original must then say when each note dies.
    mixer: Option<Box<dyn Mixer>>,
    /// The log of commands, which is kept only for an export.
    commands: Option<Vec<ExecutedCommand>>,
    /// Present if the run has `note` events.
    note_log: Option<NoteLog>,
    inputs: Inputs,
    notes: u64,
}

/// The state that initialisation leaves.
fn initial_state(profile: &Profile) -> DriverState {
    let mut state = DriverState::new(&profile.players);
    state.globals.channel_count = profile.mode.channels;
    state.globals.master_volume = profile.mode.master_volume;
    state.globals.reverb = profile.mode.reverb;
    state.players.iter_mut().for_each(|player| player.status = MusicPlayer::PAUSED);
    for (channel, number) in state.channels[PCM_CHANNELS..].iter_mut().zip(1..) {
        channel.voice_type = number;
    }
    if profile.library.has_game_wrapper {
        state.wrapper = Wrapper::playing(profile.golden_sun().first_music());
    }
    state
}

impl NativeEngine {
    /// The driver as its initialisation leaves it. The writes of that come with frame 0.
    pub fn new(data: Data, profile: &Profile) -> Self {
        Self {
            data: data.watched(),
            profile: profile.clone(),
            initial_mode: profile.mode,
            library: profile.library,
            quirks: Quirks::default(),
            state: initial_state(profile),
            hardware: Hardware::new(profile),
            ring: Ring::new(profile.layout),
            mixer: profile.revision.mixer(),
            commands: None,
            note_log: None,
            inputs: Inputs::default(),
            notes: 0,
        }
    }

    /// Makes it give `note` events.
    pub fn log_notes(&mut self) {
        self.note_log = Some(NoteLog::default());
    }

    /// Runs every player for a frame, and returns the `note` events if those are logged.
    fn run_players(&mut self) -> Result<Vec<Body>> {
        self.note_log.iter_mut().for_each(|log| log.release_ended(&self.state));
        for player in 0..self.state.players.len() {
            self.run_player(player, |_| {})?;
        }
        let Some(log) = &mut self.note_log else { return Ok(Vec::new()) };
        log.release_ended(&self.state);
        Ok(log.events.drain(..).map(Body::Note).collect())
    }

    /// Runs only the players, for a frame that begins in `state`. Returns their `note` events, and the
    /// state that they leave. Channels play no part in which notes those are, so all are taken as free.
    pub fn run_players_from(&mut self, state: DriverState) -> Result<(Vec<Body>, &DriverState)> {
        self.state = DriverState { channels: Default::default(), ..state };
        self.state
            .tracks
            .iter_mut()
            .flatten()
            .for_each(|track| track.newest_channel = ChannelLink::NONE);
        let notes = self.run_players()?;
        self.hardware.take_writes(&mut Vec::new());
        Ok((notes, &self.state))
    }

    fn vsync(&mut self) {
        if self.library.has_game_wrapper {
            self.ramp();
        }
        let countdown = &mut self.state.globals.dma_countdown;
        if *countdown > 1 {
            *countdown -= 1;
        } else {
            *countdown = self.profile.ring_frames();
            self.hardware.restart_dma();
        }
    }

    fn main(&mut self, frame: u32, mutes: &Mutes, events: &mut Vec<Event>) -> Result<()> {
        let t = frame_start(frame) + MAIN_OFFSET_CYCLES;
        self.hardware.advance(t);
        events.extend(self.run_players()?.into_iter().map(|note| Event::at(t, note)));
        let starting = self.state.channels.iter().filter(|channel| channel.is(Channel::STARTING));
        self.notes += starting.count() as u64;
        self.update_psg()?;
        self.hardware.take_writes(events);
        let Some(mixer) = &mut self.mixer else {
            for (index, status) in self.inputs.channel_statuses.drain(..) {
                self.state.channels[index].status = status;
            }
            return Ok(());
        };
        let (cutoff, Profile { mode, layout, .. }) = (self.inputs.cutoff.take(), &self.profile);
        let mut volumes = Vec::new();
        for (index, channel) in self.state.channels[..PCM_CHANNELS].iter_mut().enumerate() {
            if mutes.silences(index, channel) {
                volumes.push((index, take(&mut channel.right), take(&mut channel.left)));
            }
        }
        let mix = mixer.mix(MixInput {
            data: &self.data,
            mode: *mode,
            segment: layout.segment(*mode, self.state.globals.dma_countdown),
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
        let calls = self.inputs.begin_frame(
            frame,
            &self.profile,
            &self.data,
            self.state.globals.channel_count,
        )?;
        if calls.is_empty() {
            if frame == 0 {
                self.hardware.initialise(&self.profile);
            }
            actions.iter().try_for_each(|&action| self.perform(action))?;
            if frame > 0 {
                self.vsync();
                self.main(frame, mutes, events)?;
            }
        }
        self.answer_all(&calls, frame, mutes, events)?;
        self.hardware.take_writes(events);
        let t = self.hardware.now();
        if let Some(mut outside) = self.data.outside() {
            events.extend(outside.finish()?.map(|guess| Event::at(t, Body::Read(guess))));
        }
        Ok(t)
    }

    fn add_notes(&mut self) {
        self.log_notes();
    }

    fn tell(&mut self, frame: u32, input: &Body) {
        self.inputs.add(frame, input);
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
