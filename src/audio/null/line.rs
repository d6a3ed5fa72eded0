//! A linear map from one recording's time to another's, and resampling along that map.

use std::array::from_fn;
use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::audio::kernel::{CUTOFF, TAPS, sinc_table};

/// Positions between two samples that have their own row; others are interpolated.
const PHASES: usize = 256;
/// The number of samples that one thread works on at a time.
const SHARE: usize = 4096;

/// The left and right samples, of equal length.
pub type Sides = [Vec<f32>; 2];

/// The synthesiser's sinc, with its cutoff raised to half the rate, because its job here is to
/// delay sound and not to filter it. The response is flat to 0.45 of the rate.
static ROWS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    sinc_table(TAPS, PHASES, (TAPS / 2) as f64 / CUTOFF).map(|weight| weight as f32).collect()
});

/// A straight line: position `x` in one recording is `offset + x * step` in the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeMap {
    pub offset: f64,
    pub step: f64,
}

impl TimeMap {
    pub const IDENTITY: Self = Self { offset: 0.0, step: 1.0 };

    pub fn at(self, x: f64) -> f64 {
        self.offset + x * self.step
    }

    pub fn inverse(self) -> Self {
        Self { offset: -self.offset / self.step, step: 1.0 / self.step }
    }

    /// Returns the map that applies `first` and then `self`.
    pub fn after(self, first: Self) -> Self {
        Self { offset: self.at(first.offset), step: self.step * first.step }
    }

    /// The samples that [`Self::read`] needs for `range`.
    pub fn reach(self, range: &Range<i64>) -> Range<i64> {
        let [start, end] = [range.start, range.end].map(|x| self.at(x as f64).floor() as i64);
        if self.is_whole() {
            start..end
        } else {
            start - TAPS as i64 / 2..end + TAPS as i64 / 2 + 2
        }
    }

    /// Whether the map only shifts by whole samples, and so needs no interpolation.
    pub fn is_whole(self) -> bool {
        self == Self { offset: self.offset.round(), step: 1.0 }
    }

    /// The sound at each position of `range`, given the samples of its [`Self::reach`].
    pub fn read(self, range: &Range<i64>, input: Sides) -> Sides {
        if self.is_whole() {
            return input;
        }
        let lead = (self.reach(range).start + TAPS as i64 / 2 - 1) as f64;
        let [mut left, mut right] = from_fn(|_| vec![0.0; (range.end - range.start) as usize]);
        let shares = left.par_chunks_mut(SHARE).zip(right.par_chunks_mut(SHARE));
        shares.enumerate().for_each(|(index, output)| {
            let offset = self.at((range.start + (index * SHARE) as i64) as f64) - lead;
            let line = Self { offset, ..self };
            pulp::Arch::new().dispatch(InterpolateLoop {
                line,
                input: &input,
                output: output.into(),
            });
        });
        [left, right]
    }
}

/// The inner loop, which is compiled once for each instruction set. `line` gives each output's
/// first tap.
struct InterpolateLoop<'a> {
    line: TimeMap,
    input: &'a Sides,
    output: [&'a mut [f32]; 2],
}

impl pulp::WithSimd for InterpolateLoop<'_> {
    type Output = ();

    #[expect(
        clippy::inline_always,
        reason = "it must be compiled within each instruction set's caller"
    )]
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, simd: S) {
        let (Self { line, input, output: [to_left, to_right] }, rows) =
            (self, ROWS.as_chunks::<TAPS>().0);
        // With 40 fraction bits, the step's rounding error is negligible over `SHARE` samples.
        let [mut at, step] = [line.offset, line.step].map(|it| (it * (1u64 << 40) as f64) as u64);
        for (to_left, to_right) in to_left.iter_mut().zip(to_right) {
            let (first, phase) = ((at >> 40) as usize, (at >> 32) as usize % PHASES);
            let between = simd.splat_f32s((at as u32 >> 8) as f32 / (1 << 24) as f32);
            let early = S::as_simd_f32s(&rows[phase]).0;
            let late = S::as_simd_f32s(&rows[phase + 1]).0;
            let left = S::as_simd_f32s(&input[0][first..][..TAPS]).0;
            let right = S::as_simd_f32s(&input[1][first..][..TAPS]).0;
            let mut sums = [simd.splat_f32s(0.0); 2];
            for n in 0..early.len() {
                let rise = simd.sub_f32s(late[n], early[n]);
                let weights = simd.mul_add_e_f32s(rise, between, early[n]);
                sums[0] = simd.mul_add_e_f32s(weights, left[n], sums[0]);
                sums[1] = simd.mul_add_e_f32s(weights, right[n], sums[1]);
            }
            (*to_left, *to_right) = (simd.reduce_sum_f32s(sums[0]), simd.reduce_sum_f32s(sums[1]));
            at += step;
        }
    }
}
