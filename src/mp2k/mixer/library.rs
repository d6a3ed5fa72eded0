//! The software mixer: reverb, then each PCM channel, into a ring of signed bytes a side.

use super::quirk::Quirk;
use super::sampler::Sampler;
use super::{Driver, envelope};
use crate::error::{Place, Result};
use crate::mp2k::profile::RING_BYTES;
use crate::mp2k::revision::Mixer;
use crate::trace::Mix;

pub struct Ring {
    pub right: [u8; RING_BYTES],
    pub left: [u8; RING_BYTES],
    /// One channel's samples for the frame. Only their low 16 bits reach the output.
    pub samples: Vec<i16>,
}

impl Default for Ring {
    fn default() -> Self {
        Self { right: [0; RING_BYTES], left: [0; RING_BYTES], samples: Vec::new() }
    }
}

impl Driver {
    /// `cutoff` is the first channel that the original had no time for.
    pub(super) fn mix(&mut self, cutoff: Option<u8>) -> Result<Mix> {
        let mode = self.profile.mode;
        let globals = self.state.globals;
        let segment = mode.segment(globals.dma_countdown);
        let seed = self.reverb(segment.clone());
        let mut mix = Mix { left: seed.clone(), right: seed, period: mode.sample_cycles() };

        let is_mono = self.model.mixer == Mixer::Mono;
        for index in 0..globals.channel_count.min(cutoff.unwrap_or(u8::MAX)).into() {
            let (channel, pcm) = (&mut self.state.channels[index], &mut self.state.pcm[index]);
            if !channel.in_use() {
                continue;
            }
            let wave = self.data.wave(channel.wave);
            let offset = if self.model.has_pokemon_extras { pcm.samples_left as u32 } else { 0 };
            if !envelope::step(channel, pcm, &wave, offset, self.quirks) {
                continue;
            }
            let level = ((u32::from(globals.master_volume) + 1) * u32::from(channel.envelope)) >> 4;
            let [right, left] = [channel.right, channel.left].map(|side| u32::from(side) * level);
            if is_mono {
                pcm.right_gain = ((right + left) >> 9) as u8;
            } else {
                [pcm.right_gain, pcm.left_gain] = [right, left].map(|side| (side >> 8) as u8);
            }

            let samples = &mut self.ring.samples;
            samples.clear();
            samples.resize(segment.len(), 0);
            let reader = Sampler { data: &self.data, wave, channel, pcm, quirks: self.quirks };
            reader
                .fill(samples, mode.step_factor(), self.model.has_pokemon_extras)
                .at(format_args!("PCM channel {index}"))?;
            let wraps = self.quirks.keeps(Quirk::MixerWraps);
            add(&mut mix.right, samples, pcm.right_gain, wraps);
            // With equal sides, the stereo reverb is the mono revision's too.
            add(
                &mut mix.left,
                samples,
                if is_mono { pcm.right_gain } else { pcm.left_gain },
                wraps,
            );
        }
        self.ring.right[segment.clone()].copy_from_slice(&mix.right);
        self.ring.left[segment].copy_from_slice(&mix.left);
        Ok(mix)
    }

    /// What both sides start from: the sum of the two oldest frames in the ring, scaled.
    fn reverb(&self, segment: std::ops::Range<usize>) -> Vec<u8> {
        let globals = self.state.globals;
        let next = if globals.dma_countdown == 2 {
            0..segment.len()
        } else {
            segment.end..segment.end + segment.len()
        };
        let Ring { right, left, .. } = &self.ring;
        let taps = [&right[segment.clone()], &left[segment], &right[next.clone()], &left[next]];
        let adds_one = u8::from(self.quirks.keeps(Quirk::ReverbAddsOneIfNegative));
        let mut seed = vec![0; taps[0].len()];
        let [a, b, c, d] = taps.map(|tap| &tap[..seed.len()]);
        for (n, seed) in seed.iter_mut().enumerate() {
            let sum = i16::from(a[n] as i8)
                + i16::from(b[n] as i8)
                + i16::from(c[n] as i8)
                + i16::from(d[n] as i8);
            let value = ((i32::from(sum) * i32::from(globals.reverb)) >> 9) as u8;
            *seed = value.wrapping_add(adds_one & value >> 7);
        }
        seed
    }
}

fn add(side: &mut [u8], samples: &[i16], gain: u8, wraps: bool) {
    for (sum, &sample) in side.iter_mut().zip(samples) {
        let scaled = (sample.wrapping_mul(gain.into()) >> 8) as i8;
        let old = *sum as i8;
        *sum = if wraps { old.wrapping_add(scaled) } else { old.saturating_add(scaled) } as u8;
    }
}
