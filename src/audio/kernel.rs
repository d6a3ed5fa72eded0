//! What one step looks like at the output, for each of its positions between two samples.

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
/// A block of silence, so that a row can be read from any sample of a block; then the span; then
/// the first sample after it.
const ROW: usize = BLOCK + SPAN_BLOCKS * BLOCK + 1;

/// The response to a unit step, low-passed and high-passed.
pub struct Kernel {
    rate: u32,
    /// By phase, with one more for the next sample's first.
    pub rows: [[f32; ROW]; PHASES + 1],
    /// What is left of a level after each sample of a block, and after the whole block.
    pub decay: [f32; BLOCK + 1],
}

impl Kernel {
    /// Making one takes longer than rendering a short sound, so the latest is kept.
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

/// A Kaiser-windowed sinc, unscaled. `across` runs from -1 to 1 over `samples` of the rate that
/// it is to fit.
pub fn low_pass(across: f64, samples: f64) -> f64 {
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
