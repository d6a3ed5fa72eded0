//! The loop over the PCM channels, which adds each one's frame to the sums.

use crate::error::{Place, Result};
use crate::mp2k::mixer::envelope::{self, Release};
use crate::mp2k::mixer::interface::MixInput;
use crate::mp2k::mixer::packed;
use crate::mp2k::mixer::sampler::Sampler;

/// The points in which the two games' loops differ.
pub struct ChannelLoop {
    pub release: Release,
    /// What multiplies a side's volume, given the envelope.
    pub level: fn(u32) -> u32,
    /// Whether a channel with no gain on either side stands still in its wave.
    pub skips_silent_channels: bool,
    /// The samples in one pass of the fast resampling loop: a power of 2.
    pub samples_per_pass: usize,
}

impl ChannelLoop {
    /// Steps each channel's envelope, and adds its frame to `sums`. Returns how many it added.
    pub fn run(&self, input: &mut MixInput<'_>, sums: &mut [u32]) -> Result<usize> {
        let MixInput { data, mode, state, ring, quirks, .. } = input;
        let mut count = 0;
        for index in 0..state.globals.channel_count.into() {
            let (channel, pcm) = (&mut state.channels[index], &mut state.pcm[index]);
            if !channel.in_use() {
                continue;
            }
            let wave = data.wave(channel.wave);
            if !envelope::step_with(self.release, channel, pcm, &wave, 0, *quirks) {
                continue;
            }
            let level = (self.level)(channel.envelope.into());
            let gains = [channel.right, channel.left].map(|side| (u32::from(side) * level) >> 9);
            if self.skips_silent_channels && gains == [0, 0] {
                continue;
            }
            count += 1;
            let samples = &mut ring.samples;
            samples.clear();
            samples.resize(sums.len(), 0);
            let scale = Sampler { data, wave, channel, pcm, quirks: *quirks }
                .play_packed(samples, mode.step_factor(), self.samples_per_pass)
                .at(format_args!("PCM channel {index}"))?;
            packed::add(sums, samples, scale, gains);
        }
        Ok(count)
    }
}
