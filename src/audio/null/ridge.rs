//! Correlations at several places, and the straight lines that run through their peaks.
//!
//! Music repeats itself, so one place has many peaks. Only the true offset and drift meet a peak at
//! every place.

use std::cell::RefCell;

use realfft::RealFftPlanner;

use super::line::TimeMap;

thread_local!(static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new()));

/// Returns the dot product of `probe` with each slice of `field` that has the same length.
pub fn correlate(probe: &[f32], field: &[f32]) -> Vec<f32> {
    let size = field.len().next_power_of_two();
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|it| (it.plan_fft_forward(size), it.plan_fft_inverse(size)));
    let [mut product, conjugate] = [field, probe].map(|values| {
        let (mut input, mut output) = (forward.make_input_vec(), forward.make_output_vec());
        input[..values.len()].copy_from_slice(values);
        forward.process(&mut input, &mut output).expect("the plan made the buffers");
        output
    });
    product.iter_mut().zip(conjugate).for_each(|(it, by)| *it *= by.conj() / size as f32);
    let mut sums = inverse.make_output_vec();
    inverse.process(&mut product, &mut sums).expect("the spectrum is of real, finite values");
    sums.truncate(field.len() - probe.len() + 1);
    sums
}

/// Interpolates `values` linearly at `position`. Beyond their ends the result is 0.
pub fn between(values: &[f32], position: f64) -> f32 {
    let index = position as i64 as usize;
    match values.get(index..).filter(|_| position >= 0.0) {
        Some(&[early, late, ..]) => early + (late - early) * (position - index as f64) as f32,
        _ => 0.0,
    }
}

/// How well the sound around `place` matches at each lag from `first_lag` on.
pub struct Correlation {
    pub place: f64,
    pub first_lag: f64,
    pub values: Vec<f32>,
}

/// A local maximum of a [`Correlation`].
pub struct Peak {
    pub lag: f64,
    pub height: f32,
}

/// A straight line through several correlations.
pub struct Ridge {
    pub line: TimeMap,
    /// The sum of the correlations' values along the line.
    pub height: f32,
}

impl Correlation {
    /// Returns each peak that is above `share` of the highest, highest first.
    pub fn peaks(&self, share: f32) -> Vec<Peak> {
        let least = share * self.values.iter().copied().fold(0.0, f32::max);
        let peak = |(index, &[early, top, late]): (usize, &[f32; 3])| {
            (top > least && top > early && top >= late).then(|| {
                // The top of the parabola through the three.
                let shift = 0.5 * (late - early) / ((top - early) + (top - late));
                Peak { lag: self.first_lag + (index + 1) as f64 + f64::from(shift), height: top }
            })
        };
        let mut peaks: Vec<_> = self.values.array_windows().enumerate().filter_map(peak).collect();
        peaks.sort_by(|a, b| b.height.total_cmp(&a.height));
        peaks
    }
}

/// Finds the highest ridge through each of the `starts` (a place and a lag). The `curves` must be
/// in order of place. The highest ridge comes first, and no two ridges stay within `apart` of each
/// other. The slopes that are tried lie within `max_slope` of `usual_slope`.
pub fn ridges(
    curves: &[Correlation],
    starts: impl Iterator<Item = (f64, f64)>,
    usual_slope: f64,
    max_slope: f64,
    apart: f64,
) -> Vec<Ridge> {
    let ends = [curves.first(), curves.last()].map(|it| it.map_or(0.0, |it| it.place));
    let unit = 0.5 / (ends[1] - ends[0]).max(1.0);
    let through = |(place, lag): (f64, f64)| {
        let ridge = |slope: f64| {
            let height = |it: &Correlation| {
                between(&it.values, lag + (it.place - place) * slope - it.first_lag)
            };
            let line = TimeMap { offset: lag - place * slope, step: 1.0 + slope };
            Ridge { height: curves.iter().map(height).sum(), line }
        };
        // Among ridges of equal height, the slope nearest to the usual one wins.
        let slopes = (1..=(max_slope / unit) as i32).flat_map(|n| [n, -n]);
        let others = slopes.map(|n| ridge(usual_slope + f64::from(n) * unit));
        others.fold(ridge(usual_slope), |best, it| if it.height > best.height { it } else { best })
    };
    let mut all: Vec<Ridge> = starts.map(through).collect();
    all.sort_by(|a, b| b.height.total_cmp(&a.height));
    let mut distinct: Vec<Ridge> = Vec::new();
    for ridge in all {
        let is_near =
            |to: TimeMap| ends.iter().all(|&x| (to.at(x) - ridge.line.at(x)).abs() < apart);
        if !distinct.iter().any(|it| is_near(it.line)) {
            distinct.push(ridge);
        }
    }
    distinct
}
