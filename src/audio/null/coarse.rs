//! Offset and drift to within a few milliseconds, from the sketches.

use rayon::prelude::*;

use super::line::Line;
use super::ridge::{Curve, between, correlate, ridges};
use super::survey::{SKETCH_RATE, Sketch, smooth};
use super::tape::cut;
use super::{Alignment, MAX_DRIFT, decibels, dot};

const PROBES: usize = 16;
/// Drift smears a longer probe by more than the width of its peak.
const PROBE_POINTS: usize = 3 * SKETCH_RATE;
/// The largest offset that is sought. With a probe, it fits an FFT of 2^19.
const MAX_LAG: i64 = 8 * 60 * SKETCH_RATE as i64;
/// Of each probe, the highest peaks, and as many nearest to where the first sounds meet.
const PEAKS: usize = 4;
/// Passes through a loop match about equally: within this share of each other.
const TIE: f64 = 0.95;

/// Players that round the times of notes differently move them by up to a frame. For a rough
/// alignment, the sketches are blurred by this many points each way, twice.
const BLUR: usize = 5;
/// How well and how long blurred sketches must match, to rule out luck.
const ROUGH_LIKENESS: f64 = 0.6;
const ROUGH_POINTS: usize = 10 * SKETCH_RATE;

/// One way to lay the sketches together.
struct Match {
    line: Line,
    /// The correlation of the sketches where they overlap.
    likeness: f64,
    /// The points of that overlap.
    points: usize,
    /// The share of the shorter's energy that falls where the longer has sound.
    coverage: f64,
}

/// The likeliest line from A's samples to B's, however unlikely.
pub fn align(sketches: &[Sketch; 2]) -> Line {
    best(sketches).line
}

/// An alignment by loudness alone, if that is convincing.
pub fn rough(mut sketches: [Sketch; 2]) -> Option<Alignment> {
    sketches.iter_mut().for_each(|it| it.points = smooth(&smooth(&it.points, BLUR), BLUR));
    let (found, [a, b]) = (best(&sketches), &sketches);
    (found.likeness >= ROUGH_LIKENESS && found.points >= ROUGH_POINTS).then(|| Alignment {
        gain_db: decibels(b.power, a.power),
        is_rough: true,
        ..Alignment::along(found.line, [a.rate, b.rate])
    })
}

/// Its line is from A's samples to B's.
fn best([a, b]: &[Sketch; 2]) -> Match {
    let is_a_shorter = a.sounding.len() <= b.sounding.len();
    let found = if is_a_shorter { seek(a, b) } else { seek(b, a) };
    let line = if is_a_shorter { found.line } else { found.line.inverse() };
    Match { line: b.scale().after(line).after(a.scale().inverse()), ..found }
}

/// Its line is from the points of `short` to those of `long`.
fn seek(short: &Sketch, long: &Sketch) -> Match {
    let length = short.sounding.len().min(PROBE_POINTS);
    let spare = short.sounding.len() - length;
    let mut starts: Vec<usize> =
        (0..PROBES).map(|n| short.sounding.start + spare * n / (PROBES - 1)).collect();
    starts.dedup();
    let curves: Vec<Curve> = starts
        .par_iter()
        .map(|&start| curve(&short.points[start..][..length], start as i64, &long.points))
        .collect();
    let meeting = long.sounding.start as f64 - short.sounding.start as f64;
    let starts = curves.iter().flat_map(|curve| {
        let mut peaks = curve.peaks(0.6);
        let highest = peaks.len().min(PEAKS);
        peaks[highest..].sort_by(|a, b| (a.0 - meeting).abs().total_cmp(&(b.0 - meeting).abs()));
        peaks.into_iter().take(2 * PEAKS).map(|(lag, _)| (curve.place, lag))
    });
    let lines = ridges(&curves, starts, MAX_DRIFT, 2.0);
    let mut matches: Vec<Match> = lines.par_iter().map(|it| judge(short, long, it.1)).collect();
    let merit = |it: &Match| it.likeness * it.coverage.sqrt();
    matches.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    // In looped music only the ends tell the passes apart, so of the ties the fullest wins.
    let best = matches.first().map_or(0.0, |it| it.likeness);
    matches.retain(|it| it.likeness >= TIE * best);
    let fullest = matches.iter().map(|it| it.coverage).fold(0.0, f64::max);
    let chosen = matches.into_iter().find(|it| it.coverage >= 0.999 * fullest);
    chosen.unwrap_or_else(|| judge(short, long, Line { offset: meeting, step: 1.0 }))
}

/// The normalised correlation of `probe`, which is from point `start` on, with `points`.
fn curve(probe: &[f32], start: i64, points: &[f32]) -> Curve {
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
    Curve { place: (start + length / 2) as f64, first_lag: (first - start) as f64, values }
}

fn judge(short: &Sketch, long: &Sketch, line: Line) -> Match {
    let [start, end] = [long.sounding.start, long.sounding.end]
        .map(|it| (line.inverse().at(it as f64).round() as usize).min(short.points.len()));
    let own = &short.points[start..end];
    let other: Vec<f32> = (start..end).map(|n| between(&long.points, line.at(n as f64))).collect();
    let energy = dot(own, own);
    Match {
        line,
        likeness: dot(own, &other) / (energy * dot(&other, &other)).sqrt().max(f64::MIN_POSITIVE),
        points: own.len(),
        coverage: energy / dot(&short.points, &short.points).max(f64::MIN_POSITIVE),
    }
}
