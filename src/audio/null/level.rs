//! The level that a residual is measured against.
//!
//! It is not simply A's energy. One sample can hold more than all the music, and a null measured
//! against that looks deep whatever the music does. So each 2 ms counts only up to a ceiling, which
//! is set by how loud the sound is for much of its time.

use super::dot;

/// Blocks in a stretch.
const BLOCKS: usize = 10;
/// The ceiling is the lowest of these: a factor on the energy that a share of the sounding blocks
/// exceed. 10 dB over the loudest tenth leaves the attacks of notes alone. 30 dB over the median
/// does that for a sound that dies away, and still limits a burst that is longer than a tenth.
const CEILINGS: [(f64, f32); 2] = [(0.1, 10.0), (0.5, 1000.0)];
/// This many blocks never set the ceiling, even if nothing else sounds. Resampled from 8 kHz, a
/// click spreads over five.
const CLICK_BLOCKS: usize = 10;
/// The mean square from which a block sounds: -80 dBFS, which is well over the dither of 16 bits.
const SOUNDING: f32 = 1e-8;

/// Energies in one stretch, over both sides. An offset that nobody hears is left out of them.
#[derive(Clone, Default)]
pub struct Level {
    whole: f64,
    blocks: [f32; BLOCKS],
    /// The residual of each block, which is how sound that only B has is seen.
    residuals: [f32; BLOCKS],
    /// The most that rounding to `f32` can hide, on top of the offset.
    pub rounding: f64,
}

impl Level {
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
pub fn ceiling<'a>(levels: impl Iterator<Item = &'a Level>, length: usize) -> f32 {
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
