//! The last pass: subtracts B from A, from the earlier start to the later end.

use std::f32::consts::TAU;

use super::bands::{Spectrum, bands};
use super::level::{ReferenceLevel, ceiling};
use super::line::{Sides, TimeMap};
use super::math::{decibels, dot};
use super::outcome::{Null, Stretch, Tolerance};
use super::reader::ForwardReader;
use super::recording::{Recording, both};
use crate::error::Result;

/// Stretches of 20 ms: shorter than a note, so that none is averaged away.
const STRETCHES_A_SECOND: usize = 50;
const STRETCHES_A_CHUNK: usize = 32;
const MAX_PARTS: usize = 100;

struct Energies {
    level: f64,
    residual: f64,
}

/// Fills in the depths and the unmatched ends of `null`, by its alignment.
pub fn measure(recordings: [&dyn Recording; 2], null: &mut Null) -> Result<()> {
    let (alignment, rates) = (null.alignment.unwrap_or_default(), null.rates);
    // The recording with the higher rate is not resampled, so that none of its treble is dropped.
    let (rate, line) = (rates[0].max(rates[1]), alignment.line(rates));
    let lines = if rate == rates[0] {
        [TimeMap::IDENTITY, line]
    } else {
        [line.inverse(), TimeMap::IDENTITY]
    };
    let starts = lines.map(|it| it.inverse().at(0.0));
    let ends = [0, 1].map(|n| lines[n].inverse().at(null.samples[n] as f64));
    let lead = |[a, b]: [f64; 2]| [a - b, b - a].map(|it| it.max(0.0) / f64::from(rate));
    null.unmatched_head_seconds = lead([starts[1], starts[0]]);
    null.unmatched_tail_seconds = lead(ends);
    let (start, end) =
        (starts[0].min(starts[1]).floor() as i64, ends[0].max(ends[1]).ceil() as i64);

    let length = rate as usize / STRETCHES_A_SECOND;
    let mut readers = both(recordings, ForwardReader::open)?;
    let mut spectra = [Spectrum::new(rate), Spectrum::new(rate)];
    let mut stretches = Vec::new();
    for first in (start..end).step_by(length * STRETCHES_A_CHUNK) {
        let range = first..end.min(first + (length * STRETCHES_A_CHUNK) as i64);
        let [a, b] = readers.each_mut();
        let [a, mut residual] = both([(a, lines[0]), (b, lines[1])], |(reader, line)| {
            reader.along(line, range.clone())
        })?;
        let mut hidden = Sides::default();
        if rates[0] == rates[1] && !line.is_whole() {
            let offset = (line.at(first as f64) - first as f64).round();
            hidden = readers[1].along(TimeMap { offset, step: 1.0 }, range)?;
        }
        alignment.correct(&mut hidden);
        alignment.correct(&mut residual);
        for (residual, a) in residual.iter_mut().zip(&a) {
            residual.iter_mut().zip(a).for_each(|(b, a)| *b = a - *b);
        }
        let [own, left] = &mut spectra;
        rayon::scope(|scope| {
            scope.spawn(|_| own.add(&a));
            scope.spawn(|_| left.add(&residual));
            stretches.extend(energies(&a, &residual, &hidden, length));
        });
    }

    let (stretches, usual) = weigh(&stretches, length, (ends[0] - starts[0]) / length as f64);
    let whole = total(&stretches);
    let seconds = |index: usize| {
        lines[0].at(end.min(start + (index * length) as i64) as f64) / f64::from(rates[0])
    };
    let parts = |size: usize| {
        stretches.chunks(size).enumerate().map(move |(index, part)| {
            let Energies { level, residual } = total(part);
            Stretch {
                seconds: seconds(index * size)..seconds((index + 1) * size),
                depth_db: decibels(residual, level.max(usual * part.len() as f64)),
            }
        })
    };
    null.depth_db = decibels(whole.residual, whole.level);
    null.worst = parts(1).reduce(|worst, it| if it.depth_db > worst.depth_db { it } else { worst });
    null.over_time = parts(stretches.len().div_ceil(MAX_PARTS)).collect();
    null.by_band = bands(spectra);
    Ok(())
}

/// The energies of each stretch, and the mean level of the `count` stretches that A lasts.
fn weigh(stretches: &[(ReferenceLevel, f64)], length: usize, count: f64) -> (Vec<Energies>, f64) {
    let ceiling = ceiling(stretches.iter().map(|(level, _)| level), length);
    let usual =
        stretches.iter().map(|(level, _)| level.under(ceiling)).sum::<f64>() / count.max(1.0);
    let energies = |(own, residual): &(ReferenceLevel, f64)| {
        let level = own.under(ceiling);
        // With a large DC offset, rounding may have hidden a difference. That counts as residual if
        // it is large enough for any tolerance to notice.
        let matters = decibels(own.rounding, level.max(usual)) > *Tolerance::RANGE_DB.start();
        Energies { level, residual: if matters { residual.max(own.rounding) } else { *residual } }
    };
    (stretches.iter().map(energies).collect(), usual)
}

/// The level and the residual of each stretch.
///
/// A tone at half the rate is zero midway between its samples, so a shift by part of a sample can
/// hide it. `hidden` is B without that shift, and its energy at half the rate counts as residual.
fn energies(
    a: &Sides,
    residual: &Sides,
    hidden: &Sides,
    length: usize,
) -> Vec<(ReferenceLevel, f64)> {
    let mut stretches = vec![(ReferenceLevel::default(), 0.0); a[0].len().div_ceil(length)];
    let ones = vec![1.0; length];
    for (a, residual) in a.iter().zip(residual) {
        for (((level, sum), a), left) in
            stretches.iter_mut().zip(a.chunks(length)).zip(residual.chunks(length))
        {
            level.add(a, left, &ones);
            *sum += dot(left, left);
        }
    }
    let hann = |n: usize| 1.0 - (TAU * (n as f32 + 0.5) / length as f32).cos();
    let tone: Vec<f32> = (0..length).map(|n| if n % 2 == 0 { hann(n) } else { -hann(n) }).collect();
    for side in hidden {
        for ((_, sum), b) in stretches.iter_mut().zip(side.chunks_exact(length)) {
            *sum += dot(b, &tone).powi(2) / length as f64;
        }
    }
    stretches
}

fn total(stretches: &[Energies]) -> Energies {
    Energies {
        level: stretches.iter().map(|it| it.level).sum(),
        residual: stretches.iter().map(|it| it.residual).sum(),
    }
}
