//! The level that a residual is measured against.
//!
//! The level is not simply A's energy. One sample can hold more energy than all the music, and a
//! null measured against that sample looks deep whatever the music does. Each block of 2 ms
//! therefore counts only up to a ceiling, which is set by how loud the sound is for much of its
//! time.

use super::math::dot;

/// Blocks in a stretch.
const BLOCKS: usize = 10;
/// Each pair is a share and a factor: take the energy that this share of the sounding blocks
/// exceeds, and multiply it by the factor. The ceiling is the lower result. 10 dB over the loudest
/// tenth leaves the attacks of notes alone. 30 dB over the median does the same for a sound that
/// dies away, and still limits a burst that lasts longer than a tenth of the time.
const CEILINGS: [(f64, f32); 2] = [(0.1, 10.0), (0.5, 1000.0)];
/// This many of the loudest blocks never set the ceiling, even if nothing else sounds. A click that
/// was resampled from 8 kHz spreads over five blocks.
const CLICK_BLOCKS: usize = 10;
/// The mean square from which a block sounds: -80 dBFS, which is well over the dither of 16 bits.
const SOUNDING: f32 = 1e-8;

/// The energies in one stretch, summed over both sides. A DC offset, which nobody hears, is left
/// out.
#[derive(Clone, Default)]
pub struct ReferenceLevel {
    whole: f64,
    blocks: [f32; BLOCKS],
    /// The residual of each block. Sound that only B has shows up here.
    residuals: [f32; BLOCKS],
    /// The most energy that rounding to `f32` can hide, given the DC offset.
    pub rounding: f64,
}

impl ReferenceLevel {
    /// Adds one side of a stretch. `ones` is as long as a whole stretch.
    pub fn add(&mut self, a: &[f32], residual: &[f32], ones: &[f32]) {
        let size = ones.len().div_ceil(BLOCKS);
        let sums = |it: &[f32]| [it.len() as f64, dot(it, &ones[..it.len()]), dot(it, it)];
        let blocks: Vec<[f64; 3]> = a.chunks(size).map(sums).collect();
        let [count, sum, squares] = [0, 1, 2].map(|n| blocks.iter().map(|it| it[n]).sum::<f64>());
        self.whole += (squares - sum * sum / count).max(0.0);

        // A click would move the mean, and so raise every block. It does not move the median.
        let mut means: Vec<f64> = blocks.iter().map(|[count, sum, _]| sum / count).collect();
        let offset = *means.select_nth_unstable_by(blocks.len() / 2, f64::total_cmp).1;
        for (energy, [count, sum, squares]) in self.blocks.iter_mut().zip(blocks) {
            *energy += (squares - 2.0 * offset * sum + count * offset * offset).max(0.0) as f32;
        }
        for (energy, left) in self.residuals.iter_mut().zip(residual.chunks(size)) {
            *energy += dot(left, left) as f32;
        }
        self.rounding += count * (offset * f64::from(f32::EPSILON)).powi(2);
    }

    /// A's energy, where no block counts for more than `ceiling`.
    pub fn under(&self, ceiling: f32) -> f64 {
        self.whole.min(self.blocks.iter().map(|it| f64::from(it.min(ceiling))).sum())
    }
}

/// The most energy that a block counts for, among stretches of `length` samples.
pub fn ceiling<'a>(levels: impl Iterator<Item = &'a ReferenceLevel>, length: usize) -> f32 {
    let pairs = levels.flat_map(|level| level.blocks.iter().zip(level.residuals));
    let mut energies: Vec<f32> = pairs.map(|(own, residual)| own.max(residual)).collect();
    let least = SOUNDING * (2 * length / BLOCKS) as f32;
    let sounding = energies.iter().filter(|&&it| it > least).count();
    let limit = |(share, factor): (f64, f32)| {
        let rank = ((share * sounding as f64) as usize).max(CLICK_BLOCKS).min(energies.len() - 1);
        factor * *energies.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1
    };
    CEILINGS.map(limit).into_iter().fold(f32::INFINITY, f32::min)
}
