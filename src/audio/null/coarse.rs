//! Finds the offset and drift to within a few milliseconds. Probes, which are short pieces of the
//! shorter sketch, are correlated with the longer sketch.

use rayon::prelude::*;

use super::line::TimeMap;
use super::math::{decibels, dot};
use super::outcome::Alignment;
use super::reader::cut;
use super::ridge::{Correlation, between, correlate, ridges};
use super::speed::{FRAME_RATE_RATIO, MAX_DRIFT, SPEEDS};
use super::survey::{SKETCH_RATE, Sketch, smooth};

const PROBES: usize = 16;
/// The length of a probe. Drift would smear a longer one by more than the width of its peak.
const PROBE_POINTS: usize = 3 * SKETCH_RATE;
/// The largest offset that is searched. Together with a probe, the range fits an FFT of 2^19
/// points.
const MAX_LAG: i64 = 8 * 60 * SKETCH_RATE as i64;
/// For each probe, this many of the highest peaks are tried, and as many more that are nearest to
/// the offset at which both first sounds coincide.
const PEAKS: usize = 4;
/// Different passes through a loop match about equally well. A match with this share of the best
/// likeness counts as a tie.
const TIE: f64 = 0.95;
/// The merits that decide which speeds are tried on the waveforms. Copies of eight songs had 0.91 to
/// 1.00 at their own speed, and 0.99 or more over 30 s. Unrelated songs had at most 0.61.
const PLAUSIBLE: f64 = 0.3;
const CONVINCING: f64 = 0.6;
const CERTAIN: f64 = 0.98;
/// In this many points the speeds move 45 ms apart, so only one of them can be certain.
const DECISIVE_POINTS: usize = 10 * SKETCH_RATE;

/// Players that round the times of notes differently move them by up to a frame. For a rough
/// alignment, the sketches are blurred by this many points each way, twice.
const BLUR: usize = 5;
/// How well, and for how many points, blurred sketches must match to rule out luck. Either pair is
/// enough. Unrelated songs reached 0.78 over 5 s, and 0.48 over 30 s.
const ROUGH_MATCHES: [(f64, usize); 2] = [(0.6, 10 * SKETCH_RATE), (0.9, 4 * SKETCH_RATE)];
/// How far one end of a rough alignment may be off, relative to the other: about a frame.
const ROUGH_ERROR_POINTS: f64 = 0.016 * SKETCH_RATE as f64;

/// A map from A's samples to B's, for the waveforms to confirm.
pub struct Guess {
    pub line: TimeMap,
    /// The one of the `SPEEDS` that it is near.
    pub speed: f64,
    /// Whether the loudness leaves less than half as much unexplained at another speed.
    pub is_doubtful: bool,
}

impl Guess {
    fn is_at_equal_speeds(&self) -> bool {
        (self.speed - 1.0).abs() < MAX_DRIFT
    }
}

/// One possible alignment of the sketches.
struct SketchMatch {
    line: TimeMap,
    /// The correlation of the sketches where they overlap.
    likeness: f64,
    /// The number of points in the overlap.
    points: usize,
    /// The share of the shorter sketch's energy that falls where the longer one has sound.
    coverage: f64,
}

impl SketchMatch {
    fn merit(&self) -> f64 {
        self.likeness * self.coverage.sqrt()
    }
}

/// Returns a guess for each speed that the sketches do not rule out, in the order of `SPEEDS`. There
/// is at least one, even if it is a poor match.
pub fn align(sketches: &[Sketch; 2]) -> Vec<Guess> {
    let mut guesses = Vec::new();
    for speed in SPEEDS {
        let found = best(sketches, speed, MAX_DRIFT);
        let guess = Guess { line: found.line, speed, is_doubtful: false };
        if found.merit() >= CERTAIN && found.points >= DECISIVE_POINTS {
            return vec![guess];
        }
        guesses.push((guess, found.merit()));
    }
    let most = guesses.iter().map(|&(_, merit)| merit).fold(0.0, f64::max);
    // Steady sound has no loudness to match, so equal speeds are tried unless another convinces.
    guesses.retain(|(guess, merit)| {
        *merit >= PLAUSIBLE.max(TIE * most) || (guess.is_at_equal_speeds() && most < CONVINCING)
    });
    let is_doubtful = |merit: f64| 1.0 - merit > 2.0 * (1.0 - most);
    guesses.into_iter().map(|(it, merit)| Guess { is_doubtful: is_doubtful(merit), ..it }).collect()
}

/// Returns an alignment by loudness alone, if the match is good and long enough. It leaves the
/// sketches blurred.
pub fn rough(sketches: &mut [Sketch; 2], guesses: &[Guess]) -> Option<Alignment> {
    sketches.iter_mut().for_each(|it| it.points = smooth(&smooth(&it.points, BLUR), BLUR));
    let sketches @ [a, b] = &*sketches;
    // The blur is wider than the smear of any speed, so one search covers them all. In a short
    // recording it understates a large drift, which the guesses' stretched probes do not.
    let searched = best(sketches, 1.0, FRAME_RATE_RATIO - 1.0 + MAX_DRIFT);
    let others = guesses.iter().filter(|it| !it.is_at_equal_speeds()).map(|guess| {
        let line = b.scale().inverse().after(guess.line).after(a.scale());
        let found =
            if is_a_shorter(sketches) { judge(a, b, line) } else { judge(b, a, line.inverse()) };
        SketchMatch { line: guess.line, ..found }
    });
    let found = others.fold(searched, |best, it| if it.merit() > best.merit() { it } else { best });
    let is_met =
        |&(likeness, points): &(f64, usize)| found.likeness >= likeness && found.points >= points;
    let error_ppm = 1e6 * ROUGH_ERROR_POINTS / found.points as f64;
    ROUGH_MATCHES.iter().any(is_met).then(|| Alignment {
        gain_db: decibels(b.power, a.power),
        is_rough: true,
        ..Alignment::along(found.line, [a.rate, b.rate], error_ppm)
    })
}

fn is_a_shorter([a, b]: &[Sketch; 2]) -> bool {
    a.sounding.len() <= b.sounding.len()
}

/// Returns the best match in which B's speed is within `max_drift` of `speed`. Its `line` maps A's
/// samples to B's.
fn best(sketches @ [a, b]: &[Sketch; 2], speed: f64, max_drift: f64) -> SketchMatch {
    let is_a_shorter = is_a_shorter(sketches);
    let found = if is_a_shorter {
        seek(a, b, 1.0 / speed, max_drift)
    } else {
        seek(b, a, speed, max_drift)
    };
    let line = if is_a_shorter { found.line } else { found.line.inverse() };
    SketchMatch { line: b.scale().after(line).after(a.scale().inverse()), ..found }
}

/// Returns the best match. Its `line` maps the points of `short` to those of `long`, with a step
/// within `max_drift` of `step`.
fn seek(short: &Sketch, long: &Sketch, step: f64, max_drift: f64) -> SketchMatch {
    let length = short.sounding.len().min(PROBE_POINTS);
    let spare = short.sounding.len() - length;
    let mut starts: Vec<usize> =
        (0..PROBES).map(|n| short.sounding.start + spare * n / (PROBES - 1)).collect();
    starts.dedup();
    let curves: Vec<Correlation> = starts
        .par_iter()
        .map(|&start| curve(&probe(short, start, length, step), start as i64, &long.points))
        .collect();
    let meeting = long.sounding.start as f64 - short.sounding.start as f64;
    let starts = curves.iter().flat_map(|curve| {
        let mut peaks = curve.peaks(0.6);
        let highest = peaks.len().min(PEAKS);
        peaks[highest..]
            .sort_by(|a, b| (a.lag - meeting).abs().total_cmp(&(b.lag - meeting).abs()));
        peaks.into_iter().take(2 * PEAKS).map(|peak| (curve.place, peak.lag))
    });
    let lines = ridges(&curves, starts, step - 1.0, max_drift, 2.0);
    let mut matches: Vec<SketchMatch> =
        lines.par_iter().map(|it| judge(short, long, it.line)).collect();
    matches.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
    // In looped music only the ends tell the passes apart, so among ties the greatest coverage
    // wins.
    let best = matches.first().map_or(0.0, |it| it.likeness);
    matches.retain(|it| it.likeness >= TIE * best);
    let fullest = matches.iter().map(|it| it.coverage).fold(0.0, f64::max);
    let chosen = matches.into_iter().find(|it| it.coverage >= 0.999 * fullest);
    chosen.unwrap_or_else(|| {
        judge(
            short,
            long,
            TimeMap {
                offset: long.sounding.start as f64 - short.sounding.start as f64 * step,
                step,
            },
        )
    })
}

/// Returns `length` points from `start` on, stretched by `step` about their middle.
fn probe(sketch: &Sketch, start: usize, length: usize, step: f64) -> Vec<f32> {
    let middle = (start + length / 2) as f64;
    let point = |n: usize| between(&sketch.points, middle + (n as f64 - middle) / step);
    (start..start + length).map(point).collect()
}

/// Returns the normalised correlation of `probe` with `points`. The probe begins at point `start`
/// of its own sketch.
fn curve(probe: &[f32], start: i64, points: &[f32]) -> Correlation {
    let length = probe.len() as i64;
    let first = (start - MAX_LAG).max(-length - 1);
    let field =
        cut(points, first..(start + MAX_LAG).min(points.len() as i64).max(first) + length + 1);
    let mut values = correlate(probe, &field);
    let square = |index: usize| field.get(index).map_or(0.0, |&it| f64::from(it).powi(2));
    // Without a floor, the FFT's rounding would match well with silence.
    let floor = 1e-4 * dot(&field, &field) * probe.len() as f64 / field.len() as f64;
    let (own, mut there) = (dot(probe, probe), floor + (0..probe.len()).map(square).sum::<f64>());
    for (index, value) in values.iter_mut().enumerate() {
        *value = (f64::from(*value) / (own * there).max(f64::MIN_POSITIVE).sqrt()) as f32;
        there += square(index + probe.len()) - square(index);
    }
    Correlation { place: (start + length / 2) as f64, first_lag: (first - start) as f64, values }
}

fn judge(short: &Sketch, long: &Sketch, line: TimeMap) -> SketchMatch {
    let [start, end] = [long.sounding.start, long.sounding.end]
        .map(|it| (line.inverse().at(it as f64).round() as usize).min(short.points.len()));
    let own = &short.points[start..end];
    let other: Vec<f32> = (start..end).map(|n| between(&long.points, line.at(n as f64))).collect();
    let energy = dot(own, own);
    SketchMatch {
        line,
        likeness: dot(own, &other) / (energy * dot(&other, &other)).sqrt().max(f64::MIN_POSITIVE),
        points: own.len(),
        coverage: energy / dot(&short.points, &short.points).max(f64::MIN_POSITIVE),
    }
}
