//! Compares two mixers' output by how little is left when one is subtracted from the other.
//!
//! The samples of a frame are taken to span that frame, whatever their rate. The candidate's are read at
//! the moments of the reference's, with no filter: MP2K's mixers sample their waves with none either,
//! so a mixer at a higher rate passes through the very values that the original has.

use super::MixNull;
use super::groups::Stamp;
use crate::trace::{Body, Event};

/// An 8-bit mixer rounds each channel down, so it lies half a step low for each of up to 16 channels.
const FORGIVEN_OFFSET: f64 = 8.0;
/// It changes as channels start and stop. One that swung further from frame to frame would be a hum.
const FORGIVEN_OFFSET_CHANGE: f64 = 2.0;
/// What is reported for a complete null, and the negative of it for sound against silence.
const COMPLETE_DB: f64 = -200.0;

/// The mean squares of one frame, in steps of a signed byte.
#[derive(Clone, Copy)]
struct Powers {
    level: f64,
    residual: f64,
}

pub(super) struct MixSubtraction {
    tolerance_db: f64,
    /// The most that the residual's power may be, over the level's.
    allowed: f64,
    frames: u32,
    /// The offset that was forgiven in the last frame, on each side.
    offsets: [Option<f64>; 2],
    sums: Powers,
    /// The frames that fail by their own level. A quiet one is judged by the overall level, which is
    /// known only at the end.
    doubtful: Vec<(Stamp, Powers)>,
    /// Of the other frames, the largest residual over the frame's own level.
    worst_passed: f64,
    /// The frame with the largest residual.
    loudest: Option<(Stamp, Powers)>,
}

impl MixSubtraction {
    pub fn new(tolerance_db: f64) -> Self {
        Self {
            tolerance_db,
            allowed: 10f64.powf(tolerance_db / 10.0),
            frames: 0,
            offsets: [None; 2],
            sums: Powers { level: 0.0, residual: 0.0 },
            doubtful: Vec::new(),
            worst_passed: 0.0,
            loudest: None,
        }
    }

    /// Takes both sides' `mix` events of a frame. Returns false, and takes nothing, if a side has no
    /// samples in it.
    pub fn add_frame(&mut self, stamp: Stamp, sides: [&[Event]; 2]) -> bool {
        let [a, b] = sides.map(lanes);
        if a[0].is_empty() || b[0].is_empty() {
            return false;
        }
        let [left, right] =
            [0, 1].map(|lane| subtract(&a[lane], &b[lane], &mut self.offsets[lane]));
        let (level, residual) =
            (left.level.midpoint(right.level), left.residual.midpoint(right.residual));
        let powers = Powers { level, residual };
        self.frames += 1;
        self.sums =
            Powers { level: self.sums.level + level, residual: self.sums.residual + residual };
        if residual > self.allowed * level {
            self.doubtful.push((stamp, powers));
        } else if level > 0.0 {
            self.worst_passed = self.worst_passed.max(residual / level);
        }
        if self.loudest.is_none_or(|(_, loudest)| residual > loudest.residual) {
            self.loudest = Some((stamp, powers));
        }
        true
    }

    /// The result, and each frame that fails with its depth in dB, unless no frame was subtracted.
    pub fn finish(self) -> Option<(MixNull, Vec<(Stamp, f64)>)> {
        let level = self.sums.level / f64::from(std::num::NonZero::new(self.frames)?.get());
        let ratio = |powers: Powers| powers.residual / powers.level.max(level);
        let judged = self.doubtful.iter().map(|&(stamp, powers)| (stamp, ratio(powers)));
        let worst = judged.clone().map(|(_, ratio)| ratio).fold(self.worst_passed, f64::max);
        let mut failed: Vec<_> = judged.filter(|&(_, ratio)| ratio > self.allowed).collect();
        let overall = self.sums.residual / self.sums.level;
        if failed.is_empty() && overall > self.allowed {
            failed.extend(self.loudest.map(|(stamp, _)| (stamp, overall)));
        }
        let null = MixNull {
            tolerance_db: self.tolerance_db,
            overall_db: decibels(overall),
            worst_db: decibels(worst),
        };
        Some((null, failed.into_iter().map(|(stamp, ratio)| (stamp, decibels(ratio))).collect()))
    }
}

/// Silence against silence is 0 / 0, and a complete null.
fn decibels(ratio: f64) -> f64 {
    if ratio.is_nan() {
        COMPLETE_DB
    } else {
        (10.0 * ratio.log10()).clamp(COMPLETE_DB, -COMPLETE_DB)
    }
}

/// The left and the right samples of some events.
fn lanes(events: &[Event]) -> [Vec<f64>; 2] {
    let mut lanes = [Vec::new(), Vec::new()];
    for event in events {
        let Body::Mix(mix) = &event.body else { continue };
        for (lane, samples) in lanes.iter_mut().zip([&mix.left, &mix.right]) {
            lane.extend(samples.iter().map(|&sample| f64::from(sample as i8)));
        }
    }
    lanes
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The mean square about the mean. An offset cannot be heard.
fn power(samples: &[f64]) -> f64 {
    let centre = mean(samples.iter().copied());
    mean(samples.iter().map(|sample| (sample - centre).powi(2)))
}

/// `offset` is that which was forgiven in the last frame, and becomes this frame's.
fn subtract(reference: &[f64], candidate: &[f64], offset: &mut Option<f64>) -> Powers {
    let count = reference.len();
    let at = |index: usize| {
        let (whole, part) = (index * candidate.len() / count, index * candidate.len() % count);
        let next = candidate.get(whole + 1).unwrap_or(&candidate[whole]);
        candidate[whole] + (next - candidate[whole]) * part as f64 / count as f64
    };
    let read: Vec<f64> = (0..count).map(at).collect();
    let differences = reference.iter().zip(&read).map(|(a, b)| a - b);
    let wanted = mean(differences.clone()).clamp(-FORGIVEN_OFFSET, FORGIVEN_OFFSET);
    let forgiven = offset.map_or(wanted, |last| {
        wanted.clamp(last - FORGIVEN_OFFSET_CHANGE, last + FORGIVEN_OFFSET_CHANGE)
    });
    *offset = Some(forgiven);
    // What a denser candidate has between those moments shows in how much louder it is than they are.
    let unread = (power(candidate).sqrt() - power(&read).sqrt()).max(0.0);
    let residual = mean(differences.map(|it| (it - forgiven).powi(2))) + unread.powi(2);
    Powers { level: power(reference), residual }
}
