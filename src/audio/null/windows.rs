//! The second pass: keeps short windows of A, and the parts of B that should match them.

use std::ops::Range;

use super::line::Line;
use super::survey::Sketch;
use super::tape::{Clip, Sides, Tape};
use super::{Recording, both, centre};
use crate::error::Result;

const WINDOWS: usize = 32;
const WINDOW_SECONDS: f64 = 0.1;
/// The most that the coarse alignment is taken to be out by.
pub const MARGIN_SECONDS: f64 = 0.012;

pub struct Window {
    /// In A's samples.
    pub range: Range<i64>,
    /// Left, then right, each less its mean.
    pub a: Vec<f32>,
    pub b: Clip,
}

impl Window {
    pub fn middle(&self) -> f64 {
        self.range.start.midpoint(self.range.end) as f64
    }

    /// B along `line`, laid out as `a` is.
    pub fn b_along(&self, line: Line, is_swapped: bool) -> Vec<f32> {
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

/// Windows spread over the sound that both have, given the `line` from A's samples to B's. Each is
/// at the sharpest attack near it, since a held note fits as well a period later.
pub fn gather(
    [a, b]: [&dyn Recording; 2],
    [own, other]: &[Sketch; 2],
    line: Line,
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
        let mut tape = Tape::open(recording)?;
        let clip =
            |it: Range<i64>| Ok(Clip { first: it.start, sides: tape.along(Line::IDENTITY, it)? });
        ranges.into_iter().map(clip).collect::<Result<Vec<Clip>>>()
    })?;
    let window = |((range, a), b): ((_, Clip), _)| Window { range, a: flatten(a.sides), b };
    Ok(ranges.into_iter().zip(a).zip(b).map(window).collect())
}
