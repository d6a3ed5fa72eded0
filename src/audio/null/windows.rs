//! The second pass: keeps short windows of A, and the parts of B that should match them.

use std::ops::Range;

use super::line::{Sides, TimeMap};
use super::math::centre;
use super::reader::{Clip, ForwardReader};
use super::recording::{Recording, both};
use super::survey::Sketch;
use crate::error::Result;

const WINDOWS: usize = 32;
const WINDOW_SECONDS: f64 = 0.1;
/// The largest error that the coarse alignment is assumed to have.
pub const MARGIN_SECONDS: f64 = 0.012;

pub struct Window {
    /// The window's position, in A's samples.
    pub range: Range<i64>,
    /// A's left samples and then its right ones, each with the mean subtracted.
    pub a: Vec<f32>,
    pub b: Clip,
}

impl Window {
    pub fn middle(&self) -> f64 {
        self.range.start.midpoint(self.range.end) as f64
    }

    /// Returns B resampled along `line`, in the same layout as `a`.
    pub fn b_along(&self, line: TimeMap, is_swapped: bool) -> Vec<f32> {
        let mut sides = self.b.along(line, &self.range);
        if is_swapped {
            sides.reverse();
        }
        flatten(sides)
    }
}

fn flatten(mut sides: Sides) -> Vec<f32> {
    sides.iter_mut().for_each(|side| centre(side));
    sides.concat()
}

/// Returns windows spread over the sound that both recordings have. `line` maps A's samples to B's.
/// Each window is centred on the sharpest attack nearby, since a held note fits equally well one
/// period later.
pub fn gather(
    [a, b]: [&dyn Recording; 2],
    [own, other]: &[Sketch; 2],
    line: TimeMap,
) -> Result<Vec<Window>> {
    let back = own.scale().inverse().after(line.inverse()).after(other.scale());
    let [start, end] = [other.sounding.start, other.sounding.end]
        .map(|it| (back.at(it as f64) as usize).clamp(own.sounding.start, own.sounding.end));
    let samples = |seconds: f64| (seconds * f64::from(own.rate)) as i64;
    let (half, room) = (samples(WINDOW_SECONDS / 2.0), samples(3.0 * MARGIN_SECONDS) + 64);
    let place = |n: usize| {
        let part = start + (end - start) * n / WINDOWS..start + (end - start) * (n + 1) / WINDOWS;
        let point = part.max_by(|&a, &b| own.points[a].total_cmp(&own.points[b]))?;
        let middle = own.scale().at(point as f64) as i64;
        Some(middle - half..middle + half)
    };
    let ranges: Vec<Range<i64>> = (0..WINDOWS).filter_map(place).collect();
    let reaches = ranges.iter().map(|it| line.reach(&(it.start - room..it.end + room))).collect();
    let [a, b] = both([(a, ranges.clone()), (b, reaches)], |(recording, ranges)| {
        let mut reader = ForwardReader::open(recording)?;
        let clip = |it: Range<i64>| {
            Ok(Clip { first: it.start, sides: reader.along(TimeMap::IDENTITY, it)? })
        };
        ranges.into_iter().map(clip).collect::<Result<Vec<Clip>>>()
    })?;
    let window = |((range, a), b): ((_, Clip), _)| Window { range, a: flatten(a.sides), b };
    Ok(ranges.into_iter().zip(a).zip(b).map(window).collect())
}
