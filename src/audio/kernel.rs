//! The low-pass filter: tables of a windowed sinc, and of its response to a step in level.

use std::f64::consts::{PI, TAU};
use std::sync::{Arc, Mutex, PoisonError};

/// Output samples over which a step rises. With `BETA`, the pass band ends at 0.40 of the rate and
/// the stop band, 96 dB down, begins at half of it.
pub const TAPS: usize = 64;
const BETA: f64 = 9.6;
pub const CUTOFF: f64 = 0.452;
/// Positions between two samples that have their own row; others are interpolated. With 7 bits no
/// alias exceeds -90 dB (`tests/band_limit.rs`). In theory each bit fewer costs 12 dB.
pub const PHASE_BITS: u32 = 7;
pub const PHASES: usize = 1 << PHASE_BITS;
/// Corner of the high-pass that stands for the output's coupling capacitor.
const DC_CORNER_HZ: f64 = 10.0;

/// Samples are worked on in blocks of this many, the floats in the widest vector register.
pub const BLOCK: usize = 16;
/// The blocks that a step's rise can touch.
pub const SPAN_BLOCKS: usize = TAPS / BLOCK + 1;
/// The length of a row. It holds a block of silence, so that reading can start at any sample of a
/// block; then the blocks of the rise; then the first sample after them.
const ROW: usize = BLOCK + SPAN_BLOCKS * BLOCK + 1;

/// The response to a unit step, low-passed and high-passed.
pub struct Kernel {
    rate: u32,
    /// One row for each phase, and an extra row for phase 0 of the next sample.
    pub rows: [[f32; ROW]; PHASES + 1],
    /// The fraction of a level that the high-pass leaves after each sample of a block, and after
    /// the whole block.
    pub decay: [f32; BLOCK + 1],
}

impl Kernel {
    /// Returns the kernel for `rate`. Building one takes longer than rendering a short sound, so
    /// the latest is cached.
    pub fn at(rate: u32) -> Arc<Self> {
        static LATEST: Mutex<Option<Arc<Kernel>>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|kernel| kernel.rate != rate);
        latest.get_or_insert_with(|| Arc::new(Self::new(rate))).clone()
    }

    fn new(rate: u32) -> Self {
        let (step, leak) = (unit_step(), (-TAU * DC_CORNER_HZ / f64::from(rate)).exp());
        let row = |phase: usize| {
            let at = |tap: usize| {
                (tap * PHASES).checked_sub(phase).map_or(0.0, |i| step[i.min(step.len() - 1)])
            };
            let (mut row, mut level) = ([0.0; ROW], 0.0);
            for (tap, sample) in row[BLOCK..].iter_mut().enumerate() {
                level = level * leak + at(tap + 1) - at(tap);
                *sample = level as f32;
            }
            row
        };
        Self {
            rate,
            rows: std::array::from_fn(row),
            decay: std::array::from_fn(|n| leak.powi(n as i32) as f32),
        }
    }
}

/// A Kaiser-windowed sinc, unscaled. `across` is the position in the window, from -1 to 1.
/// `samples` is the window's width in samples of the rate whose band is to be passed.
fn low_pass(across: f64, samples: f64) -> f64 {
    let bessel = |x: f64| {
        (1..30)
            .scan(1.0, |term, k| {
                *term *= (x / (2.0 * f64::from(k))).powi(2);
                Some(*term)
            })
            .sum::<f64>()
            + 1.0
    };
    let angle = PI * CUTOFF * across * samples;
    let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
    sinc * bessel(BETA * (1.0 - across * across).sqrt())
}

/// Returns the weights that interpolate between samples: `phases + 1` rows of `taps` weights.
///
/// Row `n` is for the position `n / phases` of a sample past the middle, and its weights add up to 1.
/// `samples` sets the cutoff, as for [`low_pass`].
pub fn sinc_table(taps: usize, phases: usize, samples: f64) -> impl Iterator<Item = f64> {
    let half = (taps / 2) as f64;
    (0..=phases).flat_map(move |phase| {
        let across = |tap| (tap as f64 + 1.0 - half - phase as f64 / phases as f64) / half;
        let row: Vec<f64> = (0..taps).map(|tap| low_pass(across(tap), samples)).collect();
        let sum: f64 = row.iter().sum();
        row.into_iter().map(move |weight| weight / sum)
    })
}

/// The running integral of [`low_pass`], `PHASES` points a sample, from 0 to 1.
fn unit_step() -> Vec<f64> {
    let points = (TAPS - 1) * PHASES;
    let mut step = vec![0.0];
    for i in 0..points {
        let across = (2 * i + 1) as f64 / points as f64 - 1.0;
        step.push(step[i] + low_pass(across, (TAPS - 1) as f64));
    }
    step.iter().map(|level| level / step[points]).collect()
}
