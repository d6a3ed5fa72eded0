//! Offset, drift, gain, polarity and sides, fitted to windows of the waveforms.

use rayon::prelude::*;

use super::coarse::Guess;
use super::line::TimeMap;
use super::math::dot;
use super::outcome::Alignment;
use super::recording::Recording;
use super::ridge::{Correlation, correlate, ridges};
use super::speed::MAX_DRIFT;
use super::survey::Sketch;
use super::windows::{MARGIN_SECONDS, Window, gather};
use crate::error::Result;

/// For each polarity, the highest ridge is refined. So are this many more that are nearly as high
/// and nearest to the coarse line, because a held tone fits almost as well one period later.
const RIDGES: usize = 5;
const NEARLY: f32 = 0.95;
const MAX_STEPS: usize = 24;
/// `NUDGE` is the shift by which a waveform's slope is measured. A move smaller than `SETTLED` ends
/// the search. Both are in samples.
const NUDGE: f64 = 0.02;
const SETTLED: f64 = 1e-5;
/// The least correlation of waveforms that are aligned. Four FireRed songs gave 0.40 to 0.95 against
/// mGBA, whose PSG is in another phase; four pairs of unrelated songs gave 0.04 to 0.17.
const ALIKE: f64 = 0.3;
/// The least correlation that overrules the loudness. In a few seconds of music at another tempo, the
/// notes near one moment line up at any speed, and that can be enough for `ALIKE`.
const NEARLY_EQUAL: f64 = 0.9;
/// The least [`Fitter::likeness_apart`] of recordings that have the same notes. Two other players of
/// seven FireRed songs gave 0.38 to 0.84; five pairs of unrelated songs gave 0.08 to 0.14.
const SAME_NOTES: f32 = 0.25;

#[derive(Clone, Copy)]
struct WaveformFit {
    /// Maps A's samples to B's.
    line: TimeMap,
    /// The factor that scales B to A's level. It is negative if B is inverted.
    factor: f64,
    is_swapped: bool,
    correlation: f64,
    /// The mean logarithm of the windows' residuals, which a few spoiled windows hardly move.
    cost: f64,
}

/// The shift that would best align one window.
struct WindowShift {
    /// The window's middle, in A's samples.
    place: f64,
    weight: f64,
    /// The shift times `weight`.
    weighted_shift: f64,
}

struct Fitter {
    windows: Vec<Window>,
    /// The number of B's samples for each of A's, with no drift.
    step: f64,
    /// B's speed must stay within `MAX_DRIFT` of this.
    speed: f64,
    margin: i64,
    /// A residual too small to matter: -100 dB of the mean window.
    negligible: f64,
}

/// Refines each of the `guesses`, and returns the best. Returns `None` if the waveforms are not
/// alike.
pub fn align(
    recordings: [&dyn Recording; 2],
    sketches: &[Sketch; 2],
    guesses: &[Guess],
) -> Result<Option<Alignment>> {
    let mut fits = Vec::new();
    for guess in guesses {
        fits.extend(fit(recordings, sketches, guess)?);
    }
    // A very short sound fits at any speed. The first guess has the least drift, so another must
    // leave 1 dB less.
    let left = |fit: &WaveformFit| (1.0 - fit.correlation).max(1e-10);
    let best = fits.into_iter().reduce(|a, b| if left(&b) < 0.8 * left(&a) { b } else { a });
    Ok(best.map(|fit| Alignment {
        gain_db: 20.0 * fit.factor.abs().recip().log10(),
        is_inverted: fit.factor < 0.0,
        is_swapped: fit.is_swapped,
        ..Alignment::along(fit.line, sketches.each_ref().map(|it| it.rate), 0.0)
    }))
}

fn fit(
    recordings: [&dyn Recording; 2],
    sketches: &[Sketch; 2],
    &Guess { line, speed, is_doubtful }: &Guess,
) -> Result<Option<WaveformFit>> {
    let Some(fitter) = Fitter::new(recordings, sketches, line, speed)? else { return Ok(None) };
    let Some(straight) = fitter.search(line, false) else { return Ok(None) };
    let swapped = fitter.refine(WaveformFit { is_swapped: true, ..straight });
    let swapped = fitter.search(line, true).into_iter().fold(swapped, better);
    let straight = better(straight, fitter.improve(WaveformFit { is_swapped: false, ..swapped }).0);
    // Near-mono sound fits either way, so a swap must be better by 1 dB.
    let fit = fitter.simplify(if swapped.cost < straight.cost - 0.23 { swapped } else { straight });
    let least = if is_doubtful { NEARLY_EQUAL } else { ALIKE };
    Ok((fit.correlation >= least && !fitter.differs_only_in_tempo(fit)).then_some(fit))
}

/// Whether a rough alignment holds up. Two songs of nearly the same tempo can match in loudness at
/// some drift, so one that is beyond any clock's must also have the same notes.
pub fn confirms(
    recordings: [&dyn Recording; 2],
    sketches: &[Sketch; 2],
    rough: &Alignment,
) -> Result<bool> {
    if rough.drift_ppm.abs() <= MAX_DRIFT * 1e6 {
        return Ok(true);
    }
    let line = rough.line(sketches.each_ref().map(|it| it.rate));
    let fitter = Fitter::new(recordings, sketches, line, 1.0)?;
    Ok(fitter.is_some_and(|it| {
        [it.step, line.step]
            .into_iter()
            .any(|step| it.likeness_apart(line, step, false) >= SAME_NOTES)
    }))
}

/// Keeps the first of `items`, and the `RIDGES` others whose `distance` is least.
fn favour<T>(items: &mut Vec<T>, distance: impl Fn(&T) -> f64) {
    if let Some(others) = items.get_mut(1..) {
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    }
    items.truncate(1 + RIDGES);
}

fn better(a: WaveformFit, b: WaveformFit) -> WaveformFit {
    if b.cost < a.cost { b } else { a }
}

impl Fitter {
    /// Reads the windows along `line`. Returns `None` if they are silent.
    fn new(
        recordings: [&dyn Recording; 2],
        sketches: &[Sketch; 2],
        line: TimeMap,
        speed: f64,
    ) -> Result<Option<Self>> {
        let [a, b] = sketches;
        let windows = gather(recordings, sketches, line)?;
        let energy = windows.iter().map(|it| dot(&it.a, &it.a)).sum::<f64>();
        Ok((energy != 0.0).then(|| Self {
            step: f64::from(b.rate) / f64::from(a.rate),
            speed,
            margin: (MARGIN_SECONDS * f64::from(a.rate)) as i64,
            negligible: 1e-10 * energy / windows.len() as f64,
            windows,
        }))
    }

    /// The best fit within the margin of `line`.
    fn search(&self, line: TimeMap, is_swapped: bool) -> Option<WaveformFit> {
        let span = self.windows.last()?.middle() - self.windows[0].middle();
        let middle = self.windows[0].middle() + span / 2.0;
        let max_slope = (2.0 * self.margin as f64 / span).min(2.0 * MAX_DRIFT);
        let mut curves: Vec<Correlation> =
            self.windows.par_iter().map(|it| self.curve(it, line, is_swapped)).collect();
        let mut found = Vec::new();
        for factor in [1.0, -1.0] {
            let starts = curves.iter().flat_map(|curve| {
                let mut peaks = curve.peaks(0.8);
                favour(&mut peaks, |peak| peak.lag.abs());
                peaks.into_iter().map(|peak| (curve.place, peak.lag))
            });
            let mut best = ridges(&curves, starts, 0.0, max_slope, 2.0);
            let least = NEARLY * best.first().map_or(0.0, |it| it.height);
            best.retain(|it| it.height >= least);
            favour(&mut best, |it| (it.line.at(middle) - middle).abs());
            found.extend(
                best.into_iter().map(|ridge| (ridge.height, line.after(ridge.line), factor)),
            );
            curves.iter_mut().flat_map(|it| &mut it.values).for_each(|it| *it = -*it);
        }
        let least = NEARLY * found.iter().map(|&(height, ..)| height).fold(0.0, f32::max);
        let fits =
            found.into_iter().filter(|&(height, ..)| height >= least).map(|(_, line, factor)| {
                self.refine(WaveformFit {
                    line,
                    factor,
                    is_swapped,
                    correlation: 0.0,
                    cost: f64::INFINITY,
                })
            });
        fits.reduce(better).filter(|it| it.cost.is_finite())
    }

    /// Whether B has the speed of `fit` but the pitch of A. Its bass and drums then still resemble
    /// A's along the line, but each window by itself matches better when it is not stretched.
    fn differs_only_in_tempo(&self, fit: WaveformFit) -> bool {
        let likeness = |step| self.likeness_apart(fit.line, step, fit.is_swapped);
        (self.step / fit.line.step - 1.0).abs() > MAX_DRIFT
            && likeness(self.step) > likeness(fit.line.step)
    }

    /// The mean correlation of the windows, when each is read with `step` and takes its own best
    /// place within the margin of `line`.
    fn likeness_apart(&self, line: TimeMap, step: f64, is_swapped: bool) -> f32 {
        let peak = |window: &Window| {
            let offset = line.at(window.middle()) - window.middle() * step;
            let curve = self.curve(window, TimeMap { offset, step }, is_swapped);
            curve.values.into_iter().map(f32::abs).fold(0.0, f32::max)
        };
        self.windows.iter().map(peak).sum::<f32>() / self.windows.len() as f32
    }

    fn curve(&self, window: &Window, line: TimeMap, is_swapped: bool) -> Correlation {
        let wide = window.range.start - self.margin..window.range.end + self.margin;
        let (b, (left, right)) =
            (window.b.along(line, &wide), window.a.split_at(window.a.len() / 2));
        let scale = (dot(&window.a, &window.a) * (dot(&b[0], &b[0]) + dot(&b[1], &b[1]))).sqrt();
        let left = correlate(left, &b[usize::from(is_swapped)]);
        let right = correlate(right, &b[usize::from(!is_swapped)]);
        let scaled = |(l, r): (f32, f32)| (f64::from(l + r) / scale.max(f64::MIN_POSITIVE)) as f32;
        let values = left.into_iter().zip(right).map(scaled).collect();
        Correlation { place: window.middle(), first_lag: -self.margin as f64, values }
    }

    /// Takes Gauss-Newton steps from `fit` for as long as they lower the cost.
    fn refine(&self, fit: WaveformFit) -> WaveformFit {
        let (mut best, mut next) = (WaveformFit { cost: f64::INFINITY, ..fit }, fit);
        for _ in 0..MAX_STEPS {
            let (fit, line) = self.improve(next);
            if (self.step / fit.line.step - self.speed).abs() > MAX_DRIFT || fit.cost >= best.cost {
                break;
            }
            (best, next) = (fit, WaveformFit { line, ..fit });
            let moves = |it: &Window| (line.at(it.middle()) - fit.line.at(it.middle())).abs();
            if self.windows.iter().all(|it| moves(it) < SETTLED) {
                break;
            }
        }
        best
    }

    /// Prefers no drift, a whole-sample offset and unit gain if they fit as well, so that equal
    /// samples cancel exactly.
    fn simplify(&self, mut fit: WaveformFit) -> WaveformFit {
        let middle = self.windows[self.windows.len() / 2].middle();
        let steady = TimeMap { offset: fit.line.at(middle) - middle * self.step, step: self.step };
        let limit = fit.cost + 0.003;
        for line in [steady, TimeMap { offset: steady.offset.round(), ..steady }] {
            let simpler = self.improve(WaveformFit { line, ..fit }).0;
            if simpler.cost <= limit {
                fit = simpler;
            }
        }
        if (fit.factor.abs() - 1.0).abs() < 1e-6 {
            fit.factor = fit.factor.signum();
        }
        fit
    }

    /// Returns `fit` with the gain and cost of its line, and a line that should fit better. Each
    /// window is weighted by the inverse of its residual, so that a wrong note does not bend the
    /// answer.
    fn improve(&self, fit: WaveformFit) -> (WaveformFit, TimeMap) {
        let nudged = TimeMap { offset: fit.line.offset + NUDGE, ..fit.line };
        let sums = |window: &Window| {
            let [b, later] = [fit.line, nudged].map(|it| window.b_along(it, fit.is_swapped));
            let slope: Vec<f32> =
                later.iter().zip(&b).map(|(l, b)| (l - b) / NUDGE as f32).collect();
            let a = &window.a;
            [(a, a), (a, &b), (&b, &b), (a, &slope), (&b, &slope), (&slope, &slope)]
                .map(|(x, y)| dot(x, y))
        };
        let sums: Vec<[f64; 6]> = self.windows.par_iter().map(sums).collect();
        let residual = |&[aa, ab, bb, ..]: &[f64; 6], factor: f64| {
            (aa - 2.0 * factor * ab + factor * factor * bb).max(0.0) + self.negligible
        };
        let [aa, ab, bb] = [0, 1, 2].map(|n| sums.iter().map(|it| it[n]).sum::<f64>());
        // The gain matches the levels. Least squares would turn a poor match down to nothing.
        let mut factor = (aa / bb).sqrt().copysign(fit.factor);
        for _ in 0..8 {
            let total = |n: usize| sums.iter().map(|it| it[n] / residual(it, factor)).sum::<f64>();
            factor = (total(0) / total(2)).sqrt().copysign(factor);
        }
        let logs = sums.iter().map(|it| residual(it, factor).ln());
        let cost =
            if factor.is_normal() { logs.sum::<f64>() / sums.len() as f64 } else { f64::INFINITY };
        let correlation = ab * factor.signum() / (aa * bb).sqrt();

        // Each window has a best shift of its own. A weighted straight line is fitted through
        // these.
        let shifts = self.windows.iter().zip(&sums).map(|(window, sums @ &[.., at, bt, tt])| {
            let weight = 1.0 / residual(sums, factor);
            WindowShift {
                place: window.middle(),
                weight: weight * tt,
                weighted_shift: weight * (at / factor - bt),
            }
        });
        let shifts: Vec<WindowShift> = shifts.collect();
        let total = |term: &dyn Fn(&WindowShift) -> f64| shifts.iter().map(term).sum::<f64>();
        let weight = total(&|it| it.weight);
        let (middle, shift) =
            (total(&|it| it.place * it.weight) / weight, total(&|it| it.weighted_shift) / weight);
        // A window's own length keeps the tilt small where all the sound is in one place.
        let spread =
            total(&|it| it.weight * ((it.place - middle).powi(2) + (self.margin as f64).powi(2)));
        let tilt = total(&|it| it.weighted_shift * (it.place - middle)) / spread;
        let line =
            TimeMap { offset: fit.line.offset + shift - tilt * middle, step: fit.line.step + tilt };
        let is_sane = shift.abs() < self.margin as f64 && tilt.abs() < MAX_DRIFT * self.step;
        (WaveformFit { factor, correlation, cost, ..fit }, if is_sane { line } else { fit.line })
    }
}
