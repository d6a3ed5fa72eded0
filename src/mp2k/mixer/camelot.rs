//! One channel's frame in Camelot's mixer: a sampled wave, or a pulse, saw or triangle.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use crate::error::{Result, bail};
use crate::mp2k::data::{self, Data, Wave};
use crate::mp2k::native::quirk::{Quirk, Quirks};
use crate::mp2k::native::sampler::{FRACTION_BITS, ONE_SAMPLE, RESIDUE_MASK, fixed_rate};
use crate::mp2k::state::{Channel, Pcm};

/// The bit of the voice type with which the mixer marks a channel whose wave has no samples.
const SYNTH: u8 = 0x40;

pub struct Voice<'a> {
    pub data: &'a Data,
    pub wave: Wave,
    pub channel: &'a mut Channel,
    pub pcm: &'a mut Pcm,
    /// Samples of the wave for each of the output, with 23 fraction bits.
    pub step: u32,
    pub quirks: Quirks,
}

impl Voice<'_> {
    /// `samples` is room to work in.
    pub fn add_to(self, sums: &mut [u32], samples: &mut Vec<i16>) -> Result<()> {
        samples.clear();
        samples.resize(sums.len(), 0);
        let mut moved = *self.pcm;
        let (sounds, gains) = if self.channel.voice_type & data::Voice::FIXED != 0 {
            if moved.samples_left <= 0 {
                bail!("a fixed-rate voice has no samples; the original overwrites its memory");
            }
            (fixed_rate(samples, &mut moved, self.looping(), self.data), self.gains(|gain| gain))
        } else if moved.samples_left == 0 || self.channel.voice_type & SYNTH != 0 {
            self.channel.voice_type |= SYNTH;
            (true, self.synthesise(samples, &mut moved))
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
                // Only once, so a step longer than the loop runs on past its end.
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

    /// The wave's bytes are parameters. The fraction becomes a 32-bit phase, and the count of
    /// samples left the oscillator's other state. Returns the gains.
    fn synthesise(&self, samples: &mut [i16], pcm: &mut Pcm) -> u32 {
        let [_, shape, duty, duty_speed, duty_depth, duty_phase] =
            self.data.bytes(pcm.position).map(u32::from);
        let Pcm { fraction: phase, samples_left: state, .. } = pcm;
        let step = self.step << 3;
        match shape {
            0 => {
                *state = state.wrapping_add((duty_speed << 24) as i32);
                let sweep = state.wrapping_add((duty_phase << 24) as i32);
                let triangle = (sweep ^ (sweep >> 31)) as u32;
                let threshold = (triangle >> 8).wrapping_mul(duty_depth).wrapping_add(duty << 24);
                for sample in samples {
                    *sample = if *phase < threshold { 64 } else { -64 };
                    *phase = phase.wrapping_add(step);
                }
            }
            1 => samples.iter_mut().for_each(|sample| {
                *phase = phase.wrapping_add(step);
                let saw = (*phase >> 24) as i32 - 112 - (*phase >> 26 & 0x1F) as i32;
                *state = saw + (*state >> 1);
                *sample = *state as i16;
            }),
            _ => samples.iter_mut().for_each(|sample| {
                *phase = phase.wrapping_add(step);
                let ramp = (*phase >> 23) as i32;
                *sample = (if ramp < 256 { ramp - 128 } else { 384 - ramp }) as i16;
            }),
        }
        self.gains(|gain| if shape == 1 { gain / 2 } else { gain })
    }
}
