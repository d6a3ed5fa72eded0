//! Resampling and summing as Camelot's mixer does them, which ipatix's HQ mixer took over.
//!
//! These mixers sum into one 32-bit word a sample, with one side in each half. One multiplication
//! serves both, so a negative low half borrows 1 from the high half. A resampled wave has one bit
//! more than its bytes, and is mixed with half the gain.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use super::sampler::{FRACTION_BITS, ONE_SAMPLE, RESIDUE_MASK, Sampler, Traversal, fixed_rate};
use super::synth::{SYNTH, Synth};
use crate::error::{Result, bail};
use crate::mp2k::data::Voice;
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::Pcm;

/// Two gains in one word, the first in the low half.
pub fn pack([low, high]: [u32; 2]) -> u32 {
    low | high << 16
}

/// Adds a channel's samples to the sums. The first gain is for the low half.
pub fn add(sums: &mut [u32], samples: &[i16], scale: Scale, gains: [u32; 2]) {
    let gains = pack(gains.map(|gain| match scale {
        Scale::Resampled => gain.div_ceil(2),
        Scale::Synth(Synth::Saw) => gain / 2,
        Scale::Byte | Scale::Synth(_) => gain,
    }));
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (sum, &sample) in sums.iter_mut().zip(samples) {
                *sum = sum.wrapping_add(gains.wrapping_mul(sample as u32));
            }
        },
    );
}

/// How many samples of its wave a channel passes in `count` samples of the output.
pub fn reach(fraction: u32, step: u32, count: usize) -> u32 {
    ((u64::from(fraction) + count as u64 * u64::from(step)) >> FRACTION_BITS) as u32
}

/// The loop for a frame in which the wave neither ends nor loops.
#[derive(Clone, Copy)]
pub struct FastLoop {
    /// Samples of the wave for each of the output, with 23 fraction bits.
    pub step: u32,
    /// The original's loop is unrolled this many times, a power of two. It always multiplies in the
    /// first of them.
    pub unrolled: usize,
    pub quirks: Quirks,
}

impl FastLoop {
    /// Fills `samples` from `wave`, which must have two bytes more than the frame's [`reach`].
    /// Returns the index in `wave` at which it stops.
    pub fn run(self, samples: &mut [i16], wave: &[u8], fraction: &mut u32) -> usize {
        // The original has a loop for steps below 1, one for steps below 2, and one for the rest.
        // It compares with a sign, so it takes a step of 257 or more for one below 1. The first two
        // move by at most 1 and 2 samples, whatever residue the fraction brings.
        let is_below = |value: u32, samples| (value.wrapping_sub(samples * ONE_SAMPLE) as i32) < 0;
        if is_below(self.step, 1) {
            self.run_with::<0>(samples, wave, fraction, |moved| u32::from(!is_below(moved, 1)))
        } else if is_below(self.step, 2) {
            self.run_with::<1>(samples, wave, fraction, |moved| 2 - u32::from(is_below(moved, 2)))
        } else {
            let whole = |moved: u32| 1 + (moved.wrapping_sub(ONE_SAMPLE) >> FRACTION_BITS);
            self.run_with::<1>(samples, wave, fraction, whole)
        }
    }

    /// From a step of 1 up, the original keeps `LOST_BITS` fewer, and doubles the gain instead.
    fn run_with<const LOST_BITS: u32>(
        self,
        samples: &mut [i16],
        wave: &[u8],
        fraction: &mut u32,
        whole_samples: impl Fn(u32) -> u32,
    ) -> usize {
        let is_stale = self.quirks.keeps(Quirk::ProductIsStale);
        let (mut position, mut value, mut has_advanced) = (0, 0, false);
        for (index, sample) in samples.iter_mut().enumerate() {
            let (next, here) =
                (i32::from(wave[position + 1] as i8), i32::from(wave[position] as i8));
            #[expect(clippy::needless_bitwise_bool, reason = "branches here are unpredictable")]
            let skips_multiply =
                is_stale & has_advanced & (next == here) & (index & (self.unrolled - 1) != 0);
            let product = select_unpredictable(
                skips_multiply,
                value,
                (*fraction as i32).wrapping_mul(next - here),
            );
            value = 2 * here + (product >> (22 + LOST_BITS) << LOST_BITS);
            *sample = value as i16;
            let moved = fraction.wrapping_add(self.step);
            let whole = whole_samples(moved);
            (*fraction, position, has_advanced) =
                (moved % ONE_SAMPLE, position + whole as usize, whole != 0);
        }
        position
    }
}

/// The loop that watches for the wave's end. `read` gives the two samples to interpolate between,
/// from a position and the length of the move that led there, which is 0 as the frame begins.
/// Returns false if the wave ends.
pub fn slow_loop(
    samples: &mut [i16],
    pcm: &mut Pcm,
    Traversal { step, direction, looping: (loop_start, loop_length) }: Traversal,
    mut read: impl FnMut(u32, u32) -> [u8; 2],
) -> bool {
    let mut pair = read(pcm.position, 0);
    for sample in samples {
        let [here, next] = pair.map(|byte| i32::from(byte as i8));
        *sample = (2 * here + ((pcm.fraction as i32).wrapping_mul(next - here) >> 22)) as i16;
        pcm.fraction = pcm.fraction.wrapping_add(step);
        let whole = pcm.fraction >> FRACTION_BITS;
        if whole == 0 {
            continue;
        }
        pcm.fraction &= RESIDUE_MASK;
        let ran_out = pcm.samples_left <= whole as i32;
        pcm.samples_left = pcm.samples_left.wrapping_sub(whole as i32);
        if !ran_out {
            pcm.position = pcm.position.wrapping_add(whole.wrapping_mul(direction));
        } else if loop_length == 0 {
            return false;
        } else {
            // The original wraps only once, so a step that is longer than the loop runs past the
            // loop's end.
            let overshoot = pcm.samples_left.wrapping_neg() as u32;
            pcm.position = loop_start.wrapping_add(overshoot.wrapping_mul(direction));
            pcm.samples_left = pcm.samples_left.wrapping_add(loop_length);
        }
        pair = read(pcm.position, whole);
    }
    true
}

/// What a channel's samples are, which decides their gain.
#[derive(Clone, Copy)]
pub enum Scale {
    /// A wave's own bytes.
    Byte,
    /// Interpolated, with one bit more.
    Resampled,
    Synth(Synth),
}

impl Sampler<'_> {
    /// Fills `samples`, which start as zeros, from a plain wave or a synthesiser. `unrolled` is as
    /// in [`FastLoop`].
    pub(super) fn play_packed(
        &mut self,
        samples: &mut [i16],
        step_factor: u32,
        unrolled: usize,
    ) -> Result<Scale> {
        let (kind, walk) = (self.channel.voice_type, self.forward_walk(step_factor));
        if kind & Voice::FIXED != 0 {
            self.copy(samples, walk)?;
            Ok(Scale::Byte)
        } else if self.pcm.samples_left == 0 || kind & SYNTH != 0 {
            self.channel.voice_type |= SYNTH;
            let synth = Synth::at(self.data, self.pcm.position);
            synth.fill(samples, self.pcm, walk.step);
            Ok(Scale::Synth(synth))
        } else {
            self.resample(samples, walk, unrolled);
            Ok(Scale::Resampled)
        }
    }

    /// Resamples a plain wave, by the fast loop if it can.
    fn resample(&mut self, samples: &mut [i16], walk: Traversal, unrolled: usize) {
        let (data, mut pcm) = (self.data, *self.pcm);
        let reach = reach(pcm.fraction, walk.step, samples.len());
        let sounds = if pcm.samples_left > reach as i32 {
            let fast = FastLoop { step: walk.step, unrolled, quirks: self.quirks };
            fast.run(samples, &self.bytes(pcm.position, reach + 2), &mut pcm.fraction);
            pcm.samples_left -= reach as i32;
            pcm.position = pcm.position.wrapping_add(reach);
            true
        } else {
            slow_loop(samples, &mut pcm, walk, |position, _| data.pair(position))
        };
        self.end_frame(sounds.then_some(pcm));
    }

    /// Plays a plain wave at the output's rate.
    fn copy(&mut self, samples: &mut [i16], walk: Traversal) -> Result<()> {
        let mut pcm = *self.pcm;
        let sounds = fixed_rate(samples, &mut pcm, walk.looping, self.data);
        if self.pcm.samples_left <= 0 || pcm.samples_left < 0 {
            bail!(
                Unsupported,
                "the original runs wild: a fixed-rate voice starts or loops at or past the end of \
                 the wave at {:#010x}, and the mixer then overwrites its memory",
                self.channel.wave
            );
        }
        self.end_frame(sounds.then_some(pcm));
        Ok(())
    }

    /// `count` bytes of the address space.
    pub(super) fn bytes(&self, address: u32, count: u32) -> Cow<'_, [u8]> {
        let beyond = || (0..count).map(|n| self.data.byte(address.wrapping_add(n))).collect();
        self.data.from(address).get(..count as usize).map_or_else(beyond, Cow::from)
    }
}
