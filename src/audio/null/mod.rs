//! The null test: lines one recording up with another, subtracts it, and measures what is left.
//!
//! It streams both three times: `survey` compares samples and sketches the loudness, from which
//! `coarse` finds the offset to some milliseconds; `fine` fits short windows of the waveforms; and
//! `measure` subtracts. Only the last decides a verdict, so a bad fit cannot make a false "same".

mod bands;
mod coarse;
mod fine;
mod level;
mod line;
mod measure;
mod ridge;
mod survey;
mod tape;
mod windows;

use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use self::line::Line;
use self::tape::Tape;
use super::steps::to_sample;
use super::{Decoder, Stereo};
use crate::error::{Result, bail};

/// The clocks may differ by this fraction. A crystal is within 100 ppm; a driver that takes the
/// GBA's frame for 1/60 s is 4,550 ppm out, and that must not be forgiven.
const MAX_DRIFT: f64 = 1500e-6;
/// The depth given where nothing is left, since JSON has no infinity.
pub const FLOOR_DB: f64 = -200.0;

/// Sound that can be read from its start any number of times.
pub trait Recording: Sync {
    /// What errors call it.
    fn name(&self) -> String;
    /// Opens it afresh. It must give the same samples each time.
    fn open(&self) -> Result<Box<dyn Pcm + '_>>;
}

/// One pass over a [`Recording`]. Doubles hold 24- and 32-bit samples exactly.
pub trait Pcm: Send {
    /// Samples a second.
    fn rate(&self) -> u32;
    /// Appends samples, of which full scale is 1. Returns false once there are no more.
    fn read(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool>;
}

impl Pcm for Decoder {
    fn rate(&self) -> u32 {
        self.rate()
    }

    fn read(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool> {
        self.read_audited(pcm)
    }
}

/// In dB, negative: a null that is at least this deep everywhere is also "same".
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance(pub Option<f64>);

impl Tolerance {
    /// The subtraction is in `f32`, whose rounding could hide a difference much below -120 dB.
    const RANGE_DB: RangeInclusive<f64> = -120.0..=-1.0;
}

/// How B lies against A.
#[derive(Serialize, Clone, Copy, Debug, Default)]
pub struct Alignment {
    /// Where A's first sample falls in B, in B's samples: positive if B is late.
    pub offset_samples: f64,
    /// The same in B's seconds.
    pub offset_seconds: f64,
    /// B's level over A's.
    pub gain_db: f64,
    /// Whether B is upside down.
    pub is_inverted: bool,
    /// Whether B's left is A's right.
    pub is_swapped: bool,
    /// Positive if B plays fast.
    pub drift_ppm: f64,
    /// Whether only the loudness lines up, to some milliseconds, and not the waveforms. Polarity
    /// and sides are then unknown, and the recordings are never the same.
    pub is_rough: bool,
}

impl Alignment {
    /// The inverse of [`Self::line`]. Adding 0 rids a zero of its sign.
    fn along(line: Line, [a, b]: [u32; 2]) -> Self {
        Self {
            offset_samples: line.offset + 0.0,
            offset_seconds: line.offset / f64::from(b) + 0.0,
            drift_ppm: (f64::from(b) / f64::from(a) / line.step - 1.0) * 1e6,
            ..Self::default()
        }
    }

    /// From A's samples to B's.
    fn line(&self, [a, b]: [u32; 2]) -> Line {
        let step = f64::from(b) / f64::from(a) / (1.0 + self.drift_ppm / 1e6);
        Line { offset: self.offset_samples, step }
    }

    /// Gives B the level, polarity and sides of A.
    fn correct(&self, sides: &mut tape::Sides) {
        let sign = if self.is_inverted { -1.0 } else { 1.0 };
        let factor = (sign * 10f64.powf(-self.gain_db / 20.0)) as f32;
        sides.iter_mut().flatten().for_each(|sample| *sample *= factor);
        if self.is_swapped {
            sides.reverse();
        }
    }
}

/// The null during some of A's seconds, which are negative ahead of its start.
#[derive(Serialize, Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Stretch {
    pub seconds: Range<f64>,
    /// The residual over the level there, or over the overall level if that is higher. A click
    /// raises neither level by much.
    pub depth_db: f64,
}

/// The null in a range of frequencies.
#[derive(Serialize, Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Band {
    pub hz: Range<f64>,
    /// The residual in the band over A's level in it.
    pub depth_db: f64,
    /// The residual in the band over A's level in all bands.
    pub residual_db: f64,
}

/// What [`null`] finds. Pairs are of A, then B.
#[derive(Serialize, Clone, Debug)]
pub struct Null {
    /// Whether rate, length and samples are all equal.
    pub is_exact: bool,
    /// The verdict.
    pub is_same: bool,
    /// The tolerance in force.
    pub tolerance_db: Option<f64>,
    /// Samples a second.
    pub rates: [u32; 2],
    /// The lengths.
    pub samples: [u64; 2],
    /// Whether every sample is zero.
    pub is_silent: [bool; 2],
    /// At equal rates, the first sample that differs or that only one has, with no alignment.
    pub first_difference: Option<u64>,
    /// `None` if none was found; the recordings are then subtracted as they are.
    pub alignment: Option<Alignment>,
    /// The seconds that each has ahead of the other's start.
    pub unmatched_head_seconds: [f64; 2],
    /// The seconds that each has after the other's end.
    pub unmatched_tail_seconds: [f64; 2],
    /// The residual over the level, from the earlier start to the later end.
    pub depth_db: f64,
    /// The worst 20 ms. `None` if exact.
    pub worst: Option<Stretch>,
    /// In at most 100 equal parts. Empty if exact.
    pub over_time: Vec<Stretch>,
    /// By octave. Empty if exact.
    pub by_band: Vec<Band>,
}

/// Holds recording `b` to recording `a`.
pub fn null(a: &dyn Recording, b: &dyn Recording, tolerance: Tolerance) -> Result<Null> {
    if let Some(db) = tolerance.0.filter(|db| !Tolerance::RANGE_DB.contains(db)) {
        let (least, most) = Tolerance::RANGE_DB.into_inner();
        bail!("a tolerance of {db} dB is not from {least} to {most}");
    }
    let (sketches, first_difference) = survey::survey([a, b])?;
    let rates = sketches.each_ref().map(|it| it.rate);
    let is_exact = rates[0] == rates[1] && first_difference.is_none();
    let mut null = Null {
        is_exact,
        is_same: is_exact,
        tolerance_db: tolerance.0,
        rates,
        samples: sketches.each_ref().map(|it| it.samples),
        is_silent: sketches.each_ref().map(|it| it.is_silent),
        first_difference,
        alignment: is_exact.then(Alignment::default),
        unmatched_head_seconds: [0.0; 2],
        unmatched_tail_seconds: [0.0; 2],
        depth_db: FLOOR_DB,
        worst: None,
        over_time: Vec::new(),
        by_band: Vec::new(),
    };
    if is_exact {
        return Ok(null);
    }
    if !null.is_silent.contains(&true) {
        null.alignment = fine::align([a, b], &sketches, coarse::align(&sketches))?
            .or_else(|| coarse::rough(sketches));
    }
    measure::measure([a, b], &mut null)?;
    let holds = |db| null.depth_db <= db && null.worst.as_ref().is_some_and(|it| it.depth_db <= db);
    null.is_same = null.alignment.is_some_and(|it| !it.is_swapped && !it.is_rough)
        && tolerance.0.is_some_and(holds);
    Ok(null)
}

impl Null {
    /// The moment worth looking at, in A's seconds: the first difference if the recordings are
    /// equal for a while and no tolerance forgives it, and otherwise the worst stretch.
    pub fn moment(&self) -> f64 {
        let is_in_step =
            self.alignment.is_none_or(|it| it.offset_samples == 0.0 && it.gain_db == 0.0);
        let first = self.first_difference.filter(|_| is_in_step && self.tolerance_db.is_none());
        let worst = self.worst.as_ref().map_or(0.0, |it| it.seconds.start.max(0.0));
        first.map_or(worst, |sample| sample as f64 / f64::from(self.rates[0]))
    }

    /// A's rate; and at that rate A, and B aligned to it. Beyond their ends they are silent.
    pub fn excerpt(
        &self,
        a: &dyn Recording,
        b: &dyn Recording,
        seconds: Range<f64>,
    ) -> Result<(u32, [Vec<Stereo>; 2])> {
        let (rate, alignment) = (self.rates[0], self.alignment.unwrap_or_default());
        let sample = |seconds: f64| (seconds * f64::from(rate)).round() as i64;
        let range = sample(seconds.start)..sample(seconds.end).max(sample(seconds.start));
        let a = Tape::open(a)?.along(Line::IDENTITY, range.clone())?;
        let mut b = Tape::open(b)?.along(alignment.line(self.rates), range)?;
        alignment.correct(&mut b);
        let join = |[left, right]: tape::Sides| {
            left.into_iter().zip(right).map(|(l, r)| [l, r].map(to_sample)).collect()
        };
        Ok((rate, [a, b].map(join)))
    }
}

/// One energy over another.
fn decibels(energy: f64, reference: f64) -> f64 {
    if energy == 0.0 {
        return FLOOR_DB;
    }
    (10.0 * (energy / reference).log10()).clamp(FLOOR_DB, -FLOOR_DB)
}

/// Works on A and B at once.
fn both<T: Send, U: Send>([a, b]: [T; 2], work: impl Fn(T) -> Result<U> + Sync) -> Result<[U; 2]> {
    let (a, b) = rayon::join(|| work(a), || work(b));
    Ok([a?, b?])
}

/// The sum of products, in lanes so that it vectorises.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|n| lanes[n] += product((&a[n], &b[n])));
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(product)).sum()
}

/// Takes the mean out of `values`.
fn centre(values: &mut [f32]) {
    let mean = values.iter().map(|&it| f64::from(it)).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|it| *it -= mean as f32);
}
