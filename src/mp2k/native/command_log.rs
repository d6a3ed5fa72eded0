//! What exports learn from the driver: the commands that it runs, and the samples of a wave.

use super::camelot::voices;
use super::quirk::Quirks;
use super::sampler::{ONE_SAMPLE, Sampler};
use super::{Driver, envelope};
use crate::Result;
use crate::mp2k::data::{Voice, Wave};
use crate::mp2k::state::{Channel, Pcm, Track, TrackId};

/// A command that a track has run.
pub struct Ran {
    pub id: TrackId,
    pub tick: u32,
    /// Also where the data left it to the running command.
    pub command: u8,
    /// As the command left it.
    pub track: Track,
}

impl Driver {
    /// The commands run since the last call. None is kept before the first.
    pub fn take_commands(&mut self) -> Vec<Ran> {
        self.commands.replace(Vec::new()).unwrap_or_default()
    }

    pub(super) fn log_command(&mut self, id: TrackId, command: u8) {
        if let Some(commands) = &mut self.commands {
            let tick = self.state.players[id.player].ticks;
            commands.push(Ran { id, tick, command, track: *self.state.track(id) });
        }
    }

    /// The first `count` samples of a PCM voice at its wave's own rate, decoded and in the order
    /// in which they are played.
    pub fn audition(&self, voice: Voice, count: usize) -> Result<Vec<i16>> {
        let (wave, mut channel, mut pcm) = self.begin_audition(voice);
        let mut samples = vec![0; count];
        let (channel, pcm) = (&mut channel, &mut pcm);
        let reader = Sampler { data: &self.data, wave, channel, pcm, quirks: self.quirks };
        reader.fill(&mut samples, ONE_SAMPLE, self.model.has_pokemon_extras)?;
        Ok(samples)
    }

    /// Frames of one of Camelot's synthesisers, on the scale of a wave's samples.
    pub fn audition_synth(&self, voice: Voice, frames: usize, length: usize) -> Result<Vec<i16>> {
        let (wave, mut channel, mut pcm) = self.begin_audition(voice);
        // A gain of 2, which the saw can still halve.
        (channel.right, channel.envelope) = (128, 8);
        let mut sums = vec![0; frames * length];
        for frame in sums.chunks_mut(length) {
            let (channel, pcm, quirks) = (&mut channel, &mut pcm, self.quirks);
            voices::Voice { data: &self.data, wave, channel, pcm, step: ONE_SAMPLE, quirks }
                .add_to(frame, &mut Vec::new())?;
        }
        Ok(sums.into_iter().map(|sum| sum as i16 / 2).collect())
    }

    fn begin_audition(&self, voice: Voice) -> (Wave, Channel, Pcm) {
        let (wave, mut pcm) = (self.data.wave(voice.wave), Pcm::default());
        let mut channel = Channel {
            status: Channel::STARTING,
            voice_type: voice.kind,
            wave: voice.wave,
            frequency: 1,
            ..Channel::default()
        };
        envelope::step(&mut channel, &mut pcm, &wave, 0, Quirks::default());
        (wave, channel, pcm)
    }
}
