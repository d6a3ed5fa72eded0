//! The mixer of Golden Sun: The Broken Seal, which has five presets of echo.

use super::channels::ChannelLoop;
use super::clip;
use crate::Result;
use crate::mp2k::mixer::envelope::Release;
use crate::mp2k::mixer::interface::{MixInput, Mixer};
use crate::mp2k::mixer::sampler::Sampler;
use crate::mp2k::mixer::synth::Synth;
use crate::mp2k::quirk::Quirks;
use crate::trace::Mix;

const CHANNELS: ChannelLoop = ChannelLoop {
    release: Release::Exponential,
    level: |envelope| envelope,
    skips_silent_channels: false,
    samples_per_pass: 4,
};
/// The echo preset in the code that the game boots with.
const FIRST_ECHO: u8 = 2;

pub struct BrokenSealMixer {
    /// Never cleared: the output stage leaves the next frame's echo here.
    sums: Vec<u32>,
    /// The echo preset, 0 to 4.
    echo: u8,
}

impl Default for BrokenSealMixer {
    fn default() -> Self {
        Self { sums: Vec::new(), echo: FIRST_ECHO }
    }
}

impl Mixer for BrokenSealMixer {
    fn stores_gains(&self) -> bool {
        false
    }

    fn mix(&mut self, mut input: MixInput<'_>) -> Result<Mix> {
        self.sums.resize(input.mode.samples_per_frame(), 0);
        CHANNELS.run(&mut input, &mut self.sums)?;
        let MixInput { mode, segment, ring, quirks, .. } = input;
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

/// Clips the sums of a frame into `right` and `left`, and seeds the next frame's sums with echo.
/// The echo comes from what `right` and `left` held before.
fn output_stage(sums: &mut [u32], right: &mut [u8], left: &mut [u8], preset: u8, quirks: Quirks) {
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
                let sides = clip(*sum, quirks).map(i32::from);
                (*right, *left) = ((sides[0] >> 7) as u8, (sides[1] >> 7) as u8);
                let [right, left] = echo(preset, sides, [(*taps.0).into(), (*taps.1).into()]);
                *sum = right.wrapping_add(left << 16) as u32;
            }
        },
    );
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
