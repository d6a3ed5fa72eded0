//! Camelot's mixer in Golden Sun: The Broken Seal. It has synthesisers, clipping and an echo.
//!
//! The mixer sums into one 32-bit word a sample, the right side in the low half and the left in
//! the high. One multiplication serves both, so a negative right side borrows 1 from the left.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use super::envelope;
use super::interface::{MixInput, Mixer};
use super::sampler::{FRACTION_BITS, ONE_SAMPLE, RESIDUE_MASK, Sampler, fixed_rate};
use super::synth::{SYNTH, Synth};
use crate::error::{Place, Result, bail};
use crate::mp2k::data::{Data, Voice, Wave};
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::{Channel, Pcm};
use crate::trace::Mix;

/// The echo preset in the code that the game boots with.
const FIRST_ECHO: u8 = 2;

pub struct CamelotMixer {
    /// Never cleared: the output stage leaves the next frame's echo here.
    sums: Vec<u32>,
    /// The echo preset, 0 to 4.
    echo: u8,
}

impl Default for CamelotMixer {
    fn default() -> Self {
        Self { sums: Vec::new(), echo: FIRST_ECHO }
    }
}

impl Mixer for CamelotMixer {
    /// Master volume, the song's reverb and the scanline limit play no part.
    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix> {
        let MixInput { data, mode, segment, state, ring, quirks, .. } = input;
        self.sums.resize(mode.samples_per_frame(), 0);
        for index in 0..state.globals.channel_count.into() {
            let (channel, pcm) = (&mut state.channels[index], &mut state.pcm[index]);
            if !channel.in_use() {
                continue;
            }
            let wave = data.wave(channel.wave);
            if envelope::step(channel, pcm, &wave, 0, quirks) {
                let step = mode.step_factor().wrapping_mul(channel.frequency);
                ChannelFrame { data, wave, channel, pcm, step, quirks }
                    .add_to(&mut self.sums, &mut ring.samples)
                    .at(format_args!("PCM channel {index}"))?;
            }
        }
        let (right, left) = (&mut ring.right[segment.clone()], &mut ring.left[segment]);
        output_stage(&mut self.sums, right, left, self.echo, quirks);
        Ok(Mix { left: left.to_vec(), right: right.to_vec(), period: mode.sample_cycles() })
    }

    fn has_scanline_limit(&self) -> bool {
        false
    }

    fn has_master_volume(&self) -> bool {
        false
    }

    fn select_echo(&mut self, preset: u8) {
        self.echo = preset;
    }

    fn synthesise_period(&self, sampler: Sampler<'_>) -> Result<Option<Vec<i16>>> {
        Ok(Synth::of_note(&sampler).map(Synth::period))
    }
}

/// One channel during one frame. It plays a sampled wave, or a pulse, saw or triangle.
struct ChannelFrame<'a> {
    data: &'a Data,
    wave: Wave,
    channel: &'a mut Channel,
    pcm: &'a mut Pcm,
    /// Samples of the wave for each of the output, with 23 fraction bits.
    step: u32,
    quirks: Quirks,
}

impl ChannelFrame<'_> {
    /// Adds the channel's frame to `sums`. `samples` is scratch space.
    fn add_to(self, sums: &mut [u32], samples: &mut Vec<i16>) -> Result<()> {
        samples.clear();
        samples.resize(sums.len(), 0);
        let mut moved = *self.pcm;
        let (sounds, gains) = if self.channel.voice_type & Voice::FIXED != 0 {
            if moved.samples_left <= 0 {
                bail!("a fixed-rate voice has no samples; the original overwrites its memory");
            }
            (fixed_rate(samples, &mut moved, self.looping(), self.data), self.gains(|gain| gain))
        } else if moved.samples_left == 0 || self.channel.voice_type & SYNTH != 0 {
            self.channel.voice_type |= SYNTH;
            let synth = Synth::at(self.data, moved.position);
            synth.fill(samples, &mut moved, self.step);
            (true, self.gains(|gain| if synth == Synth::Saw { gain / 2 } else { gain }))
        } else {
            (self.interpolate(samples, &mut moved), self.gains(|gain| gain.div_ceil(2)))
        };
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (sum, &sample) in sums.iter_mut().zip(&*samples) {
                    *sum = sum.wrapping_add(gains.wrapping_mul(sample as u32));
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

    /// Both sides' gains in one word, each passed through `scale`.
    fn gains(&self, scale: impl Fn(u32) -> u32) -> u32 {
        let gain = |side: u8| scale((u32::from(side) * u32::from(self.channel.envelope)) >> 9);
        gain(self.channel.right) | gain(self.channel.left) << 16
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
        // From a step of 1 up, the original keeps one bit fewer, and doubles the gain instead.
        let lost_bit = u32::from(self.step >= ONE_SAMPLE);
        let is_stale = self.quirks.keeps(Quirk::ProductIsStale);
        let (mut fraction, mut position) = (pcm.fraction, 0);
        let (mut value, mut has_advanced) = (0, false);
        for (index, sample) in samples.iter_mut().enumerate() {
            let (next, here) =
                (i32::from(wave[position + 1] as i8), i32::from(wave[position] as i8));
            #[expect(clippy::needless_bitwise_bool, reason = "branches here are unpredictable")]
            let skips_multiply = is_stale & has_advanced & (next == here) & (index % 4 != 0);
            let product = select_unpredictable(
                skips_multiply,
                value,
                (fraction as i32).wrapping_mul(next - here),
            );
            value = 2 * here + (product >> (22 + lost_bit) << lost_bit);
            *sample = value as i16;
            let moved = fraction.wrapping_add(self.step);
            has_advanced = moved >= ONE_SAMPLE;
            (fraction, position) =
                (moved % ONE_SAMPLE, position + (moved >> FRACTION_BITS) as usize);
        }
        fraction
    }
}

/// Clips the sums of a frame into `right` and `left`, and seeds the next frame's sums with echo.
/// The echo comes from what `right` and `left` held before.
fn output_stage(sums: &mut [u32], right: &mut [u8], left: &mut [u8], preset: u8, quirks: Quirks) {
    let keeps_low_bits = quirks.keeps(Quirk::ClippingKeepsLowBits);
    let tapped = [&*right, &*left].map(|ring| {
        // The original rotates a word of four bytes, so each tap has its predecessor below it.
        let taps =
            |&[a, b, c, d]: &[u8; 4]| [[d, a], [a, b], [b, c], [c, d]].map(i16::from_le_bytes);
        ring.as_chunks().0.iter().map(taps).collect::<Vec<_>>().into_flattened()
    });
    let taps = tapped[0].iter().zip(&tapped[1]);
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for ((sum, (right, left)), taps) in
                sums.iter_mut().zip(right.iter_mut().zip(left)).zip(taps)
            {
                let sides =
                    [clip(*sum as i16, keeps_low_bits), clip((*sum >> 16) as i16, keeps_low_bits)];
                (*right, *left) = ((sides[0] >> 7) as u8, (sides[1] >> 7) as u8);
                let [right, left] = echo(preset, sides, [(*taps.0).into(), (*taps.1).into()]);
                *sum = right.wrapping_add(left << 16) as u32;
            }
        },
    );
}

#[inline]
fn clip(half: i16, keeps_low_bits: bool) -> i32 {
    let low_bits = if keeps_low_bits { half & 0x3F } else { 0 };
    i32::from(match half {
        0x4000.. => 0x3FC0 | low_bits,
        ..-0x4000 => -0x4000 | low_bits,
        _ => half,
    })
}

/// What each side (right, left) starts the next frame with, from this frame's clipped sums and the
/// output of four frames ago. A bias on negative values lets the echo die.
#[inline]
fn echo(preset: u8, sums: [i32; 2], taps: [i32; 2]) -> [i32; 2] {
    let biased = |value: i32, bias| if value < 0 { value + bias } else { value };
    let crossed = |own: [i32; 2], own_shift: u32, other_shift: u32, bias| {
        [0, 1].map(|side| biased((own[side] >> own_shift) + (taps[1 - side] >> other_shift), bias))
    };
    match preset {
        0 => {
            let right = taps[0] >> 4;
            let both = biased(if right < 0 { right } else { right & !0x1F } + (taps[1] >> 4), 32);
            [both + (both >> 1); 2]
        }
        1 => crossed(taps, 3, 4, 48),
        2 => crossed(sums, 2, 3, 40),
        3 => crossed(sums, 3, 2, 72),
        _ => [0; 2],
    }
}
