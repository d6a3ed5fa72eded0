//! Finds the offset and drift to within a few milliseconds. Probes, which are short pieces of the
//! shorter sketch, are correlated with the longer sketch.

use rayon::prelude::*;

use super::line::TimeMap;
use super::math::{decibels, dot};
use super::outcome::{Alignment, MAX_DRIFT};
use super::reader::cut;
use super::ridge::{Correlation, between, correlate, ridges};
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

/// Players that round the times of notes differently move them by up to a frame. For a rough
/// alignment, the sketches are blurred by this many points each way, twice.
const BLUR: usize = 5;
/// How well and how long blurred sketches must match, to rule out luck.
const ROUGH_LIKENESS: f64 = 0.6;
const ROUGH_POINTS: usize = 10 * SKETCH_RATE;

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

/// Returns the best map from A's samples to B's, even if it is a poor match.
pub fn align(sketches: &[Sketch; 2]) -> TimeMap {
    best(sketches).line
}

/// Returns an alignment by loudness alone, if the match is good and long enough.
pub fn rough(mut sketches: [Sketch; 2]) -> Option<Alignment> {
    sketches.iter_mut().for_each(|it| it.points = smooth(&smooth(&it.points, BLUR), BLUR));
    let (found, [a, b]) = (best(&sketches), &sketches);
    (found.likeness >= ROUGH_LIKENESS && found.points >= ROUGH_POINTS).then(|| Alignment {
        gain_db: decibels(b.power, a.power),
        is_rough: true,
        ..Alignment::along(found.line, [a.rate, b.rate])
    })
}

/// Returns the best match. Its `line` maps A's samples to B's.
fn best([a, b]: &[Sketch; 2]) -> SketchMatch {
    let is_a_shorter = a.sounding.len() <= b.sounding.len();
    let found = if is_a_shorter { seek(a, b) } else { seek(b, a) };
    let line = if is_a_shorter { found.line } else { found.line.inverse() };
    SketchMatch { line: b.scale().after(line).after(a.scale().inverse()), ..found }
}

/// Returns the best match. Its `line` maps the points of `short` to those of `long`.
fn seek(short: &Sketch, long: &Sketch) -> SketchMatch {
    let length = short.sounding.len().min(PROBE_POINTS);
    let spare = short.sounding.len() - length;
    let mut starts: Vec<usize> =
        (0..PROBES).map(|n| short.sounding.start + spare * n / (PROBES - 1)).collect();
    starts.dedup();
    let curves: Vec<Correlation> = starts
        .par_iter()
        .map(|&start| curve(&short.points[start..][..length], start as i64, &long.points))
        .collect();
    let meeting = long.sounding.start as f64 - short.sounding.start as f64;
    let starts = curves.iter().flat_map(|curve| {
        let mut peaks = curve.peaks(0.6);
        let highest = peaks.len().min(PEAKS);
        peaks[highest..]
            .sort_by(|a, b| (a.lag - meeting).abs().total_cmp(&(b.lag - meeting).abs()));
        peaks.into_iter().take(2 * PEAKS).map(|peak| (curve.place, peak.lag))
    });
    let lines = ridges(&curves, starts, MAX_DRIFT, 2.0);
    let mut matches: Vec<SketchMatch> =
        lines.par_iter().map(|it| judge(short, long, it.line)).collect();
    let merit = |it: &SketchMatch| it.likeness * it.coverage.sqrt();
    matches.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    // In looped music only the ends tell the passes apart, so among ties the greatest coverage
    // wins.
    let best = matches.first().map_or(0.0, |it| it.likeness);
    matches.retain(|it| it.likeness >= TIE * best);
    let fullest = matches.iter().map(|it| it.coverage).fold(0.0, f64::max);
    let chosen = matches.into_iter().find(|it| it.coverage >= 0.999 * fullest);
    chosen.unwrap_or_else(|| judge(short, long, TimeMap { offset: meeting, step: 1.0 }))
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
