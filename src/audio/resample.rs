//! Converts the sample rate of PCM, with the same low-pass filter that band-limits steps.

use std::array::from_fn;

use super::Stereo;
use super::kernel::{BLOCK, PHASE_BITS, PHASES, TAPS, sinc_table};
use super::steps::to_sample;
use crate::Result;

/// Pulls samples from a source as far as its output needs them. At equal rates it changes nothing.
pub struct Resampler {
    /// The sample rates of the input and of the output.
    rates: [u64; 2],
    /// The number of input samples that make one output sample. It is a multiple of `BLOCK`.
    taps: usize,
    /// `taps` weights for each phase, and for phase 0 of the next sample. Empty at equal rates.
    rows: Vec<f32>,
    /// The input that is still needed, by side, beginning with half a row of silence.
    sides: [Vec<f32>; 2],
    /// Where the next output's row begins in `sides`, in units of 1 / the output's rate.
    position: u64,
    pulled: Vec<Stereo>,
}

impl Resampler {
    /// The most that the source is read ahead of the output: half a row at the lowest rate.
    pub const LOOKAHEAD: std::time::Duration = std::time::Duration::from_millis(50);

    /// Creates a resampler from `from` samples a second to `to`.
    pub fn new(from: u32, to: u32) -> Self {
        // The filter spans as many samples of the lower rate as fit whole blocks of the input.
        let stretch = (f64::from(from) / f64::from(to)).max(1.0);
        let taps = (TAPS as f64 * stretch / BLOCK as f64).round() as usize * BLOCK;
        // The weights also scale 16-bit input to a full scale of 1.
        let weights = sinc_table(taps, PHASES, taps as f64 / stretch);
        let weights = weights.map(|weight| (weight / 32768.0) as f32);
        Self {
            rates: [from.into(), to.into()],
            taps,
            rows: if from == to { Vec::new() } else { weights.collect() },
            sides: [vec![0.0; taps / 2 - 1], vec![0.0; taps / 2 - 1]],
            position: 0,
            pulled: Vec::new(),
        }
    }

    /// Appends `count` samples. `source` appends exactly as many as it is asked for.
    pub fn pull(
        &mut self,
        count: usize,
        pcm: &mut Vec<Stereo>,
        source: impl FnOnce(usize, &mut Vec<Stereo>) -> Result<()>,
    ) -> Result<()> {
        let [from, to] = self.rates;
        if from == to {
            return source(count, pcm);
        }
        let end = self.position + count as u64 * from;
        let spent = (end / to) as usize;
        self.pulled.clear();
        source((spent + self.taps).saturating_sub(self.sides[0].len()), &mut self.pulled)?;
        let start = pcm.len();
        pcm.resize(start + count, [0; 2]);
        pulp::Arch::new().dispatch(ResampleLoop { resampler: self, pcm: &mut pcm[start..] });
        self.sides.iter_mut().for_each(|side| drop(side.drain(..spent)));
        self.position = end % to;
        Ok(())
    }
}

/// The inner loop, which is compiled once for each instruction set. Sums are made in a fixed order,
/// so every CPU gives the same samples.
struct ResampleLoop<'a> {
    resampler: &'a mut Resampler,
    pcm: &'a mut [Stereo],
}

impl pulp::WithSimd for ResampleLoop<'_> {
    type Output = ();

    #[expect(
        clippy::inline_always,
        reason = "it must be compiled within each instruction set's caller"
    )]
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Resampler { rates: [from, to], taps, ref rows, ref mut sides, position, ref pulled } =
            *self.resampler;
        for (index, side) in sides.iter_mut().enumerate() {
            side.extend(pulled.iter().map(|sample| f32::from(sample[index])));
        }
        // The position has 32 fraction bits. It is computed afresh for each call, so rounding
        // errors never add up.
        let (mut at, step) = ((position << 32) / to, (from << 32) / to);
        // Sums are kept by lane until a block of samples is done. Adding the lanes up in the same
        // loop would keep the compiler from vectorising it.
        for block in self.pcm.chunks_mut(BLOCK) {
            let mut sums = [[[0.0; BLOCK]; 2]; BLOCK];
            for sums in &mut sums[..block.len()] {
                let (first, fraction) = ((at >> 32) as usize, at as u32);
                let phase = (fraction >> (32 - PHASE_BITS)) as usize;
                let between = (fraction << PHASE_BITS >> 8) as f32 / (1 << 24) as f32;
                let (early, late) =
                    (blocks(rows, phase * taps, taps), blocks(rows, (phase + 1) * taps, taps));
                let (left, right) =
                    (blocks(&sides[0], first, taps), blocks(&sides[1], first, taps));
                let [mut to_left, mut to_right] = [[0.0; BLOCK]; 2];
                for index in 0..early.len() {
                    let (early, late, left, right) =
                        (early[index], late[index], left[index], right[index]);
                    let weights: [f32; BLOCK] =
                        from_fn(|n| early[n] + (late[n] - early[n]) * between);
                    to_left = from_fn(|n| to_left[n] + weights[n] * left[n]);
                    to_right = from_fn(|n| to_right[n] + weights[n] * right[n]);
                }
                *sums = [to_left, to_right];
                at += step;
            }
            for (sample, sums) in block.iter_mut().zip(&sums) {
                *sample = total(sums);
            }
        }
    }
}

#[inline]
fn blocks(values: &[f32], first: usize, count: usize) -> &[[f32; BLOCK]] {
    values[first..][..count].as_chunks().0
}

/// Adds up the lanes of each side. If this is inlined, the compiler uses gather instructions, which
/// triple the cost of a sample.
#[inline(never)]
fn total(sides: &[[f32; BLOCK]; 2]) -> Stereo {
    sides.each_ref().map(|lanes| {
        let four: [f32; 4] =
            from_fn(|n| (lanes[n] + lanes[n + 8]) + (lanes[n + 4] + lanes[n + 12]));
        to_sample((four[0] + four[2]) + (four[1] + four[3]))
    })
}
