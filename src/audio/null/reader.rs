//! Reads ranges of a recording, which must be requested in ascending order.

use std::ops::Range;

use super::line::{Sides, TimeMap};
use super::recording::{Pcm, Recording};
use crate::error::Result;

/// Copies `range` of `values`, with zeros beyond their ends.
pub fn cut(values: &[f32], range: Range<i64>) -> Vec<f32> {
    let length = (range.end - range.start) as usize;
    let [start, end] = [range.start, range.end].map(|it| it.clamp(0, values.len() as i64) as usize);
    let mut part = Vec::with_capacity(length);
    part.resize(((-range.start).max(0) as usize).min(length), 0.0);
    part.extend(&values[start..end]);
    part.resize(length, 0.0);
    part
}

/// Some of a recording's samples.
#[derive(Default)]
pub struct Clip {
    pub first: i64,
    pub sides: Sides,
}

impl Clip {
    fn end(&self) -> i64 {
        self.first + self.sides[0].len() as i64
    }

    /// The sound where `line` puts each sample of `range`.
    pub fn along(&self, line: TimeMap, range: &Range<i64>) -> Sides {
        let Range { start, end } = line.reach(range);
        let part = |side: &Vec<f32>| cut(side, start - self.first..end - self.first);
        line.read(range, self.sides.each_ref().map(part))
    }
}

pub struct ForwardReader<'a> {
    pcm: Box<dyn Pcm + 'a>,
    has_more: bool,
    packet: Vec<[f64; 2]>,
    held: Clip,
}

impl<'a> ForwardReader<'a> {
    pub fn open(recording: &'a dyn Recording) -> Result<Self> {
        let pcm = recording.open()?;
        Ok(Self { pcm, has_more: true, packet: Vec::new(), held: Clip::default() })
    }

    /// Like [`Clip::along`]. The samples before `range` are discarded.
    pub fn along(&mut self, line: TimeMap, range: Range<i64>) -> Result<Sides> {
        let (reach, held) = (line.reach(&range), &mut self.held);
        let spent = (reach.start.min(held.end()) - held.first).max(0);
        held.sides.iter_mut().for_each(|side| drop(side.drain(..spent as usize)));
        held.first += spent;
        while self.has_more && held.end() < reach.end {
            self.packet.clear();
            self.has_more = self.pcm.read(&mut self.packet)?;
            let skipped = (reach.start - held.end()).clamp(0, self.packet.len() as i64);
            held.first += skipped;
            for (index, side) in held.sides.iter_mut().enumerate() {
                side.extend(self.packet[skipped as usize..].iter().map(|it| it[index] as f32));
            }
        }
        Ok(held.along(line, &range))
    }
}
