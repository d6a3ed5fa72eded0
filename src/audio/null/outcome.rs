//! The result of a null test, and the tolerance by which it is judged.

use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use super::line::{Sides, TimeMap};
use super::reader::ForwardReader;
use super::recording::Recording;
use super::speed::DriftCause;
use crate::audio::Stereo;
use crate::audio::steps::to_sample;
use crate::error::Result;

/// A depth in dB, below zero. Recordings whose null is at least this deep everywhere also count as
/// "same".
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance(pub Option<f64>);

impl Tolerance {
    /// The subtraction is in `f32`, whose rounding could hide a difference much below -120 dB.
    pub(super) const RANGE_DB: RangeInclusive<f64> = -120.0..=-1.0;
}

/// The offset, gain, polarity and drift of B relative to A.
#[derive(Serialize, Clone, Copy, Debug, Default)]
pub struct Alignment {
    /// Where A's first sample falls in B, in B's samples: positive if B is late.
    pub offset_samples: f64,
    /// The same offset, in B's seconds.
    pub offset_seconds: f64,
    /// B's level relative to A's.
    pub gain_db: f64,
    /// Whether B's polarity is inverted.
    pub is_inverted: bool,
    /// Whether B's left is A's right.
    pub is_swapped: bool,
    /// Positive if B plays fast.
    pub drift_ppm: f64,
    /// What explains the drift, if it is of a known size.
    pub drift_cause: Option<DriftCause>,
    /// Whether only the loudness lines up, to some milliseconds, and not the waveforms. Polarity
    /// and sides are then unknown, and the recordings are never the same.
    pub is_rough: bool,
}

impl Alignment {
    /// The inverse of [`Self::line`]. Adding 0.0 turns a negative zero into a positive one.
    /// `error_ppm` is how far off the line's slope may be.
    pub(super) fn along(line: TimeMap, [a, b]: [u32; 2], error_ppm: f64) -> Self {
        let drift_ppm = (f64::from(b) / f64::from(a) / line.step - 1.0) * 1e6;
        Self {
            offset_samples: line.offset + 0.0,
            offset_seconds: line.offset / f64::from(b) + 0.0,
            drift_ppm,
            drift_cause: DriftCause::of(drift_ppm, error_ppm),
            ..Self::default()
        }
    }

    /// Returns the map from A's sample positions to B's.
    pub(super) fn line(&self, [a, b]: [u32; 2]) -> TimeMap {
        let step = f64::from(b) / f64::from(a) / (1.0 + self.drift_ppm / 1e6);
        TimeMap { offset: self.offset_samples, step }
    }

    /// Gives B the level, polarity and sides of A.
    pub(super) fn correct(&self, sides: &mut Sides) {
        let sign = if self.is_inverted { -1.0 } else { 1.0 };
        let factor = (sign * 10f64.powf(-self.gain_db / 20.0)) as f32;
        sides.iter_mut().flatten().for_each(|sample| *sample *= factor);
        if self.is_swapped {
            sides.reverse();
        }
    }
}

/// The depth of the null in a range of A's time. Times before A's start are negative.
#[derive(Serialize, Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Stretch {
    pub seconds: Range<f64>,
    /// The residual relative to the level in this range, or to the overall level if that is higher.
    /// A click raises neither level by much.
    pub depth_db: f64,
}

/// The null in a range of frequencies.
#[derive(Serialize, Clone, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Band {
    pub hz: Range<f64>,
    /// The residual in the band, relative to A's level in the band.
    pub depth_db: f64,
    /// The residual in the band, relative to A's level in all bands.
    pub residual_db: f64,
}

/// The result of [`null`](super::null). In each pair, A comes first and B second.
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
    /// The residual relative to the level, from the earlier start to the later end.
    pub depth_db: f64,
    /// The worst 20 ms. `None` if exact.
    pub worst: Option<Stretch>,
    /// The depth in at most 100 equal parts of the time. Empty if exact.
    pub over_time: Vec<Stretch>,
    /// The depth in each octave. Empty if exact.
    pub by_band: Vec<Band>,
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

    /// Returns A's rate, and `seconds` of A and of the aligned B at that rate. Each is silent
    /// beyond its ends.
    pub fn excerpt(
        &self,
        a: &dyn Recording,
        b: &dyn Recording,
        seconds: Range<f64>,
    ) -> Result<(u32, [Vec<Stereo>; 2])> {
        let (rate, alignment) = (self.rates[0], self.alignment.unwrap_or_default());
        let sample = |seconds: f64| (seconds * f64::from(rate)).round() as i64;
        let range = sample(seconds.start)..sample(seconds.end).max(sample(seconds.start));
        let a = ForwardReader::open(a)?.along(TimeMap::IDENTITY, range.clone())?;
        let mut b = ForwardReader::open(b)?.along(alignment.line(self.rates), range)?;
        alignment.correct(&mut b);
        let join = |[left, right]: Sides| {
            left.into_iter().zip(right).map(|(l, r)| [l, r].map(to_sample)).collect()
        };
        Ok((rate, [a, b].map(join)))
    }
}
