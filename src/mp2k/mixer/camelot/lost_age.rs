//! The mixer of Golden Sun: The Lost Age.
//!
//! It puts out two bytes for each sample, and the DMAs play them at twice the mixing rate. The two
//! are rounded half a step apart, so their mean has 9 bits.

use std::collections::VecDeque;

use super::channels::ChannelLoop;
use super::clip;
use crate::error::{Result, bail};
use crate::mp2k::mixer::envelope::Release;
use crate::mp2k::mixer::interface::{MixInput, Mixer};
use crate::mp2k::mixer::sampler::Sampler;
use crate::mp2k::mixer::synth::Synth;
use crate::mp2k::quirk::Quirks;
use crate::trace::Mix;

const CHANNELS: ChannelLoop = ChannelLoop {
    release: Release::Linear,
    level: |envelope| envelope + envelope / 8,
    skips_silent_channels: true,
    samples_per_pass: 8,
};
/// Half a step of an output byte, on both sides of a sum.
const HALF_STEP: u32 = 0x0040_0040;
const SIGN_BITS: u32 = 0x8000_8000;
/// With fewer channels than this, every sum is raised by half a step, and otherwise only two.
const BUSY_CHANNELS: usize = 4;
const ALWAYS_RAISED_SAMPLES: usize = 2;
/// The left side's echo of the right is a frame and this many samples late.
const CROSS_DELAY_SAMPLES: usize = 176;

pub struct LostAgeMixer {
    /// Never cleared: the output stage leaves the next frame's echo here.
    sums: Vec<u32>,
    /// The first byte of each of the right side's latest samples, oldest first.
    recent_right: VecDeque<u8>,
}

impl Default for LostAgeMixer {
    fn default() -> Self {
        Self { sums: Vec::new(), recent_right: [0; CROSS_DELAY_SAMPLES].into() }
    }
}

impl Mixer for LostAgeMixer {
    fn stores_gains(&self) -> bool {
        false
    }

    fn mix(&mut self, mut input: MixInput<'_>) -> Result<Mix> {
        let samples = input.mode.samples_per_frame();
        if input.segment.len() != 2 * samples {
            bail!("The Lost Age's mixer needs buffers with two bytes for each sample");
        }
        self.sums.resize(samples, 0);
        let is_busy = CHANNELS.run(&mut input, &mut self.sums)? >= BUSY_CHANNELS;
        let raised = if is_busy { ALWAYS_RAISED_SAMPLES } else { samples };
        self.sums[..raised].iter_mut().for_each(|sum| *sum = sum.wrapping_add(HALF_STEP));

        let MixInput { mode, segment, ring, quirks, .. } = input;
        let (right, left) = (&mut ring.right[segment.clone()], &mut ring.left[segment]);
        self.output_stage(right.as_chunks_mut().0, left.as_chunks_mut().0, quirks);
        Ok(Mix { left: left.to_vec(), right: right.to_vec(), period: mode.sample_cycles() / 2 })
    }

    fn has_scanline_limit(&self) -> bool {
        false
    }

    fn has_master_volume(&self) -> bool {
        false
    }

    fn synthesise_period(&self, sampler: Sampler<'_>) -> Result<Option<Vec<i16>>> {
        Ok(Synth::of_note(&sampler).map(Synth::period))
    }
}

impl LostAgeMixer {
    /// Puts a frame's sums out into `right` and `left`, and seeds the next frame's with echo.
    fn output_stage(&mut self, right: &mut [[u8; 2]], left: &mut [[u8; 2]], quirks: Quirks) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (sum, (right, left)) in self.sums.iter_mut().zip(right.iter_mut().zip(left)) {
                    let overwritten = [right[0], left[0]];
                    [*right, *left] = output_bytes(*sum, quirks);
                    *sum = long_echo(overwritten).wrapping_add(short_echo(right[1]));
                }
            },
        );
        self.recent_right.extend(right.iter().map(|bytes| bytes[0]));
        let delayed = self.recent_right.drain(..self.sums.len());
        for (sum, byte) in self.sums.iter_mut().zip(delayed) {
            // A quarter of the byte, on the left side.
            *sum = sum.wrapping_add((byte as i8 as u32) << 21);
        }
    }
}

/// The two bytes of each side (right, left). The original rounds both sides in one word, so a
/// carry or a borrow on the right reaches the left.
#[inline]
fn output_bytes(sum: u32, quirks: Quirks) -> [[u8; 2]; 2] {
    let [right, left] = clip(sum, quirks).map(|side| u32::from(side as u16));
    let clipped = right | left << 16;
    // Only a negative side gets half a step.
    let first = clipped.wrapping_add((clipped & SIGN_BITS) >> 9);
    let second = first.wrapping_sub(HALF_STEP);
    [7, 23].map(|shift| [(first >> shift) as u8, (second >> shift) as u8])
}

/// The share of a sum that comes from the bytes (right, left) of a whole ring ago. Each side takes
/// 53/128 of itself and -8/128 of the other.
#[inline]
fn long_echo(bytes: [u8; 2]) -> u32 {
    let [right, left] = bytes.map(|byte| i32::from(byte as i8));
    ((53 * right - 8 * left) + ((53 * left - 8 * right) << 16)) as u32
}

/// The share of a sum that comes from the right side's second byte of a frame ago: about a quarter,
/// on the right. The original scales the byte as if it had no sign, so -1 gives a positive echo.
#[inline]
fn short_echo(byte: u8) -> u32 {
    (u16::from(byte).wrapping_mul(0x102) as i16 >> 3) as u32
}
