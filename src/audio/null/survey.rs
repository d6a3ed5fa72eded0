//! The first pass: checks the samples, compares them exactly, and sketches their loudness.

#![expect(clippy::float_cmp, reason = "samples are to be compared exactly")]

use std::ops::Range;

use super::line::TimeMap;
use super::recording::{Pcm, Recording, both};
use crate::audio::check_rate;
use crate::error::{Place, Result, bail};
use crate::trace::{MAX_RUN, too_long};

/// The points of a sketch in one second. An hour's sketch takes 7 MB.
pub const SKETCH_RATE: usize = 500;
/// Points on each side that make up the slow trend, which is taken out of a sketch.
const TREND: usize = 32;
/// Sound begins and ends where the loudness passes this fraction of its peak: -40 dB.
const AUDIBLE: f32 = 0.01;
/// Some programs write floats on the scale of 16-bit samples. Far more would overflow an `f32`.
const MAX_SAMPLE: f64 = 1e6;
const CHUNK: usize = 1 << 16;

/// What the first pass learns of a recording.
pub struct Sketch {
    pub rate: u32,
    pub samples: u64,
    pub is_silent: bool,
    /// The quick changes of loudness. They are unaffected by a change of polarity, sides, rate or
    /// phase.
    pub points: Vec<f32>,
    /// The points from the first sound to the last.
    pub sounding: Range<usize>,
    /// The mean energy of a sample within `sounding`.
    pub power: f64,
}

impl Sketch {
    /// Returns the map from the sketch's points to the recording's samples.
    pub fn scale(&self) -> TimeMap {
        TimeMap { offset: 0.0, step: f64::from(self.rate) / SKETCH_RATE as f64 }
    }
}

/// Returns the sketches and, if the rates are equal, the first sample that differs.
pub fn survey(recordings: [&dyn Recording; 2]) -> Result<([Sketch; 2], Option<u64>)> {
    let mut readers = both(recordings, SurveyReader::open)?;
    let (mut first_difference, mut compared) = (None, 0);
    while readers.iter().any(|it| it.has_more || !it.pending.is_empty()) {
        both(readers.each_mut(), SurveyReader::fill)?;
        let [a, b] = readers.each_ref().map(|it| &it.pending[..it.pending.len().min(CHUNK)]);
        if first_difference.is_none() && a != b {
            let equal = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            first_difference = Some(compared + equal as u64);
        }
        compared += CHUNK as u64;
        readers.iter_mut().for_each(|it| drop(it.pending.drain(..it.pending.len().min(CHUNK))));
    }
    let [a, b] = both(readers, SurveyReader::finish)?;
    let first_difference = first_difference.filter(|_| a.rate == b.rate);
    Ok(([a, b], first_difference))
}

struct SurveyReader<'a> {
    name: String,
    pcm: Box<dyn Pcm + 'a>,
    has_more: bool,
    /// The samples that have been sketched but not yet compared.
    pending: Vec<[f64; 2]>,
    samples: u64,
    is_silent: bool,
    energies: Vec<f32>,
}

impl<'a> SurveyReader<'a> {
    fn open(recording: &'a dyn Recording) -> Result<Self> {
        let (name, pcm) = (recording.name(), recording.open()?);
        check_rate(pcm.rate()).at(&name)?;
        let (pending, energies) = Default::default();
        Ok(Self { name, pcm, has_more: true, pending, samples: 0, is_silent: true, energies })
    }

    /// Reads until a chunk is pending, or all that is left.
    fn fill(&mut self) -> Result<()> {
        let (start, rate) = (self.pending.len(), u64::from(self.pcm.rate()));
        while self.has_more && self.pending.len() < CHUNK {
            self.has_more = self.pcm.read(&mut self.pending)?;
        }
        let mut fresh = &self.pending[start..];
        let is_sound = |sample: &[f64; 2]| sample.iter().all(|it| it.abs() <= MAX_SAMPLE);
        if let Some(index) = fresh.iter().position(|it| !is_sound(it)) {
            let at = self.samples + index as u64;
            bail!("{}: sample {at}: it is not a number, or is far beyond full scale", self.name);
        }
        if self.samples / rate > MAX_RUN.as_secs() {
            return Err(too_long("the recording").at(&self.name));
        }
        self.is_silent = self.is_silent && fresh.iter().all(|it| *it == [0.0; 2]);
        // A sample is shared between the points on either side of it, so that the sketch hardly
        // depends on where the points fall.
        let step = SKETCH_RATE as f64 / rate as f64;
        while !fresh.is_empty() {
            let point = self.samples * SKETCH_RATE as u64 / rate;
            let count = ((point + 1) * rate).div_ceil(SKETCH_RATE as u64) - self.samples;
            let (now, rest) = fresh.split_at(fresh.len().min(count as usize));
            let mut share = self.samples as f64 * step - point as f64;
            let (mut total, mut late) = (0.0, 0.0);
            for [left, right] in now {
                let energy = left * left + right * right;
                (total, late, share) = (total + energy, late + energy * share, share + step);
            }
            self.energies.resize(point as usize + 2, 0.0);
            self.energies[point as usize] += (total - late) as f32;
            self.energies[point as usize + 1] += late as f32;
            (self.samples, fresh) = (self.samples + now.len() as u64, rest);
        }
        Ok(())
    }

    fn finish(self) -> Result<Sketch> {
        let Self { name, pcm, samples, is_silent, energies, .. } = self;
        if samples == 0 {
            bail!("{name}: it has no samples");
        }
        let mut loudness = smooth(&smooth(&energies, 1), 1);
        loudness.iter_mut().for_each(|it| *it = it.max(0.0).sqrt());
        let least = AUDIBLE * loudness.iter().copied().fold(0.0, f32::max);
        let sounding = loudness.iter().position(|&it| it > least).unwrap_or(0)
            ..loudness.iter().rposition(|&it| it > least).map_or(0, |last| last + 1);
        let energy: f64 = energies.iter().map(|&it| f64::from(it)).sum();
        let power = energy * SKETCH_RATE as f64 / f64::from(pcm.rate()) / sounding.len() as f64;
        let trend = smooth(&loudness, TREND);
        let points = loudness.iter().zip(trend).map(|(now, trend)| now - trend).collect();
        Ok(Sketch { rate: pcm.rate(), samples, is_silent, points, sounding, power })
    }
}

/// The mean of each value and `radius` more on each side, with zeros beyond the ends.
pub fn smooth(values: &[f32], radius: usize) -> Vec<f32> {
    let around = |n: usize| &values[n.saturating_sub(radius)..values.len().min(n + radius + 1)];
    (0..values.len()).map(|n| around(n).iter().sum::<f32>() / (2 * radius + 1) as f32).collect()
}
