//! Band-limited synthesis of a signal that moves in steps.
//!
//! Every chip here holds a level between changes. Adding a low-passed step for each change gives
//! that signal at any sample rate, with no aliasing and no drift.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use super::Stereo;
use crate::trace::Clock;

/// Output samples that one step touches. With `BETA`, the pass band ends at 0.40 of the rate and
/// the stop band, 96 dB down, begins at half of it.
const TAPS: usize = 64;
const BETA: f64 = 9.6;
const CUTOFF: f64 = 0.452;
/// Positions between two samples that have their own kernel; others are interpolated.
const PHASE_BITS: u32 = 7;
const PHASES: usize = 1 << PHASE_BITS;
/// Corner of the high-pass that stands for the output's coupling capacitor.
const DC_CORNER_HZ: f64 = 10.0;

/// Per phase: how much of a unit step arrives in each sample, and the change to the next phase.
static KERNELS: LazyLock<Vec<[[f32; TAPS]; 2]>> = LazyLock::new(|| {
    let step = unit_step();
    let at = |tap: usize, phase: usize| {
        (tap * PHASES).checked_sub(phase).map_or(0.0, |i| step[i.min(step.len() - 1)])
    };
    let rise = |tap: usize, phase: usize| at(tap + 1, phase) - at(tap, phase);
    (0..PHASES)
        .map(|phase| {
            [
                std::array::from_fn(|tap| rise(tap, phase) as f32),
                std::array::from_fn(|tap| (rise(tap, phase + 1) - rise(tap, phase)) as f32),
            ]
        })
        .collect()
});

/// The running integral of a Kaiser-windowed sinc, `PHASES` points a sample, from 0 to 1.
fn unit_step() -> Vec<f64> {
    let bessel = |x: f64| {
        (1..30)
            .scan(1.0, |term, k| {
                *term *= (x / (2.0 * f64::from(k))).powi(2);
                Some(*term)
            })
            .sum::<f64>()
            + 1.0
    };
    let points = (TAPS - 1) * PHASES;
    let mut step = vec![0.0];
    for i in 0..points {
        let across = (2 * i + 1) as f64 / points as f64 - 1.0;
        let angle = PI * CUTOFF * across * (TAPS - 1) as f64;
        step.push(step[i] + angle.sin() / angle * bessel(BETA * (1.0 - across * across).sqrt()));
    }
    step.iter().map(|level| level / step[points]).collect()
}

/// Collects level changes, stamped in cycles, and yields PCM.
///
/// ```
/// use earwitness::{audio::Steps, trace::Clock};
///
/// let mut steps = Steps::new(Clock(1_000_000, 1), 48_000);
/// steps.add(10_000, [0.5, -0.5]);
/// let mut pcm = Vec::new();
/// steps.read(20_000, &mut pcm);
/// assert_eq!(pcm[400], [0, 0]);
/// assert!(pcm[490][0] > 15_000 && pcm[490][1] < -15_000);
/// ```
pub struct Steps {
    /// Samples a cycle, with 64 fraction bits.
    samples_per_cycle: u128,
    /// The change of level in each sample not yet read, per side. Slot `n` is sample
    /// `n - LEAD`, so that a step at cycle 0 has room for its first half.
    rises: [Vec<f32>; 2],
    first_slot: u64,
    level: [f32; 2],
    leak: f32,
}

const LEAD: u64 = TAPS as u64 / 2 - 1;

impl Steps {
    /// Silence, to be read at `rate` samples a second.
    pub fn new(clock: Clock, rate: u32) -> Self {
        Self {
            samples_per_cycle: ((u128::from(rate) * u128::from(clock.1)) << 64)
                .div_ceil(u128::from(clock.0)),
            rises: [Vec::new(), Vec::new()],
            first_slot: 0,
            level: [0.0; 2],
            leak: (-TAU * DC_CORNER_HZ / f64::from(rate)).exp() as f32,
        }
    }

    /// The whole samples in `cycles`.
    pub fn samples(&self, cycles: u64) -> u64 {
        ((u128::from(cycles) * self.samples_per_cycle) >> 64) as u64
    }

    /// Changes the level by `delta` (left, right; full scale is 1) at cycle `t`, which is not
    /// before the last `read`.
    pub fn add(&mut self, t: u64, delta: [f32; 2]) {
        let position = u128::from(t) * self.samples_per_cycle;
        let slot = ((position >> 64) as u64).saturating_sub(self.first_slot) as usize;
        let fraction = position as u64;
        let [kernel, slope] = &KERNELS[(fraction >> (64 - PHASE_BITS)) as usize];
        let between = ((fraction << PHASE_BITS) >> 40) as u32 as f32 / (1 << 24) as f32;
        self.reserve(slot + TAPS);
        let [left, right] = &mut self.rises;
        let sides = left[slot..slot + TAPS].iter_mut().zip(&mut right[slot..slot + TAPS]);
        for ((left, right), (rise, slope)) in sides.zip(kernel.iter().zip(slope)) {
            let rise = rise + slope * between;
            *left += rise * delta[0];
            *right += rise * delta[1];
        }
    }

    /// Appends the samples that no step at or after cycle `until` can change.
    pub fn read(&mut self, until: u64, pcm: &mut Vec<Stereo>) {
        self.read_slots(self.samples(until), pcm);
    }

    /// Appends all that is left of the samples before cycle `end`; no step may follow.
    pub fn finish(&mut self, end: u64, pcm: &mut Vec<Stereo>) {
        self.read_slots(self.samples(end) + LEAD, pcm);
    }

    fn reserve(&mut self, slots: usize) {
        if self.rises[0].len() < slots {
            self.rises.iter_mut().for_each(|side| side.resize(slots + 4 * TAPS, 0.0));
        }
    }

    fn read_slots(&mut self, end_slot: u64, pcm: &mut Vec<Stereo>) {
        let count = end_slot.saturating_sub(self.first_slot) as usize;
        self.reserve(count);
        let start = pcm.len();
        let [left, right] = &mut self.rises;
        let (mut level, leak) = (self.level, self.leak);
        pcm.extend(left.drain(..count).zip(right.drain(..count)).map(|(left, right)| {
            // The tiny offset keeps a dying level out of the denormals, which are slow.
            level = [level[0] * leak + (left + 1e-20), level[1] * leak + (right + 1e-20)];
            level.map(|side| (side * 32768.0 + 0.5f32.copysign(side)) as i16)
        }));
        self.level = level;
        let before_zero = (LEAD.saturating_sub(self.first_slot) as usize).min(count);
        pcm.drain(start..start + before_zero);
        self.first_slot += count as u64;
    }
}
