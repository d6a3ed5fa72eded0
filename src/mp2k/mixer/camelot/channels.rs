//! The loop over the PCM channels, which adds each one's frame to the sums.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use crate::error::{Place, Result, bail};
use crate::mp2k::data::{Data, Voice, Wave};
use crate::mp2k::mixer::envelope::{self, Release};
use crate::mp2k::mixer::interface::MixInput;
use crate::mp2k::mixer::sampler::{FRACTION_BITS, ONE_SAMPLE, RESIDUE_MASK, fixed_rate};
use crate::mp2k::mixer::synth::{SYNTH, Synth};
use crate::mp2k::quirk::Quirk;
use crate::mp2k::state::{Channel, Pcm};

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
        let stale_mask =
            if quirks.keeps(Quirk::ProductIsStale) { self.samples_per_pass - 1 } else { 0 };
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
            let step = mode.step_factor().wrapping_mul(channel.frequency);
            ChannelFrame { data, wave, channel, pcm, step, stale_mask }
                .add_to(sums, gains, &mut ring.samples)
                .at(format_args!("PCM channel {index}"))?;
        }
        Ok(count)
    }
}

/// One channel during one frame. It plays a sampled wave or a synthesiser.
struct ChannelFrame<'a> {
    data: &'a Data,
    wave: Wave,
    channel: &'a mut Channel,
    pcm: &'a mut Pcm,
    /// Samples of the wave for each of the output, with 23 fraction bits.
    step: u32,
    /// The fast loop can reuse a stale product at a sample whose index has one of these bits.
    stale_mask: usize,
}

impl ChannelFrame<'_> {
    /// Adds the channel's frame to `sums`. `gains` is right, then left. `samples` is scratch space.
    fn add_to(self, sums: &mut [u32], gains: [u32; 2], samples: &mut Vec<i16>) -> Result<()> {
        samples.clear();
        samples.resize(sums.len(), 0);
        let mut moved = *self.pcm;
        let (sounds, [right, left]) = if self.channel.voice_type & Voice::FIXED != 0 {
            if moved.samples_left <= 0 {
                bail!("a fixed-rate voice has no samples; the original overwrites its memory");
            }
            (fixed_rate(samples, &mut moved, self.looping(), self.data), gains)
        } else if moved.samples_left == 0 || self.channel.voice_type & SYNTH != 0 {
            self.channel.voice_type |= SYNTH;
            let synth = Synth::at(self.data, moved.position);
            synth.fill(samples, &mut moved, self.step);
            (true, if synth == Synth::Saw { gains.map(|gain| gain / 2) } else { gains })
        } else {
            (self.interpolate(samples, &mut moved), gains.map(|gain| gain.div_ceil(2)))
        };
        let both = right | left << 16;
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (sum, &sample) in sums.iter_mut().zip(&*samples) {
                    *sum = sum.wrapping_add(both.wrapping_mul(sample as u32));
                }
            },
        );
        if sounds {
            *self.pcm = moved;
        } else {
            self.channel.status = 0;
        }
        Ok(())
    }

    fn looping(&self) -> (u32, i32) {
        self.wave.looping(self.channel.is(Channel::LOOPS))
    }

    /// The sample at `position`, and the slope to the next.
    #[inline]
    fn pair(&self, position: u32) -> (i32, i32) {
        let [here, next] = self.data.pair(position).map(|byte| i32::from(byte as i8));
        (here, next - here)
    }

    /// Returns false if the wave ends.
    fn interpolate(&self, samples: &mut [i16], pcm: &mut Pcm) -> bool {
        let reach = (u64::from(pcm.fraction) + samples.len() as u64 * u64::from(self.step))
            >> FRACTION_BITS;
        if i64::from(pcm.samples_left) > reach as i64 {
            pcm.fraction = self.interpolate_fast(samples, pcm, reach as usize);
            pcm.samples_left -= reach as i32;
            pcm.position = pcm.position.wrapping_add(reach as u32);
            return true;
        }
        let (loop_start, loop_length) = self.looping();
        for sample in samples {
            let (here, slope) = self.pair(pcm.position);
            *sample = (2 * here + ((pcm.fraction as i32).wrapping_mul(slope) >> 22)) as i16;
            pcm.fraction = pcm.fraction.wrapping_add(self.step);
            let whole = pcm.fraction >> FRACTION_BITS;
            if whole == 0 {
                continue;
            }
            pcm.fraction &= RESIDUE_MASK;
            let ran_out = pcm.samples_left <= whole as i32;
            pcm.samples_left = pcm.samples_left.wrapping_sub(whole as i32);
            if !ran_out {
                pcm.position = pcm.position.wrapping_add(whole);
            } else if loop_length == 0 {
                return false;
            } else {
                // The original wraps only once, so a step that is longer than the loop runs past
                // the loop's end.
                pcm.position = loop_start.wrapping_sub(pcm.samples_left as u32);
                pcm.samples_left = pcm.samples_left.wrapping_add(loop_length);
            }
        }
        true
    }

    /// For a frame in which the wave neither ends nor loops, and moves on by `reach` samples.
    /// Returns the new fraction.
    fn interpolate_fast(&self, samples: &mut [i16], pcm: &Pcm, reach: usize) -> u32 {
        let within = self.data.from(pcm.position).get(..reach + 2).map(Cow::from);
        let beyond = || {
            (0..reach as u32 + 2).map(|n| self.data.byte(pcm.position.wrapping_add(n))).collect()
        };
        let wave: &[u8] = &within.unwrap_or_else(beyond);
        // The original has one loop for a step below 1, one for a step below 2, and one for the
        // rest. It compares by the sign of a difference, which goes wrong for a step of 257 or
        // more, and for a fraction that has a residue.
        let reaches = |value: u32, whole: u32| value.wrapping_sub(whole * ONE_SAMPLE) as i32 >= 0;
        let least = u32::from(reaches(self.step, 1));
        let has_any_step = least == 1 && reaches(self.step, 2);
        // From a step of 1 up, it keeps one bit fewer, and doubles the gain instead.
        let lost_bit = least;
        let (mut fraction, mut position) = (pcm.fraction, 0);
        let (mut value, mut has_advanced) = (0, false);
        for (index, sample) in samples.iter_mut().enumerate() {
            let (next, here) =
                (i32::from(wave[position + 1] as i8), i32::from(wave[position] as i8));
            #[expect(clippy::needless_bitwise_bool, reason = "branches here are unpredictable")]
            let skips_multiply = has_advanced & (next == here) & (index & self.stale_mask != 0);
            let product = select_unpredictable(
                skips_multiply,
                value,
                (fraction as i32).wrapping_mul(next - here),
            );
            value = 2 * here + (product >> (22 + lost_bit) << lost_bit);
            *sample = value as i16;
            let moved = fraction.wrapping_add(self.step);
            let whole = if has_any_step {
                1 + (moved.wrapping_sub(ONE_SAMPLE) >> FRACTION_BITS)
            } else {
                least + u32::from(reaches(moved, least + 1))
            };
            has_advanced = whole > 0;
            (fraction, position) = (moved % ONE_SAMPLE, position + whole as usize);
        }
        fraction
    }
}
