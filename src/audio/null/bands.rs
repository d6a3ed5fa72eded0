//! The energy of a stream of sound, by octave.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::line::Sides;
use super::math::decibels;
use super::outcome::Band;

/// The upper edges of all bands but the last, which ends at half the rate.
const EDGES_HZ: [f64; 9] = [125., 250., 500., 1000., 2000., 4000., 8000., 16_000., 20_000.];

pub struct Spectrum {
    rate: u32,
    fft: Arc<dyn RealToComplex<f32>>,
    /// A sine window. Its squares, half a window apart, add up to 1, so every sample counts
    /// equally.
    window: Vec<f32>,
    pending: Sides,
    energies: Vec<f64>,
}

impl Spectrum {
    pub fn new(rate: u32) -> Self {
        let size = (rate as usize / 25).next_power_of_two();
        Self {
            rate,
            fft: RealFftPlanner::new().plan_fft_forward(size),
            window: (0..size).map(|n| (PI * (n as f32 + 0.5) / size as f32).sin()).collect(),
            pending: [vec![0.0; size / 2], vec![0.0; size / 2]],
            energies: vec![0.0; size / 2 + 1],
        }
    }

    pub fn add(&mut self, sides: &Sides) {
        let Self { fft, window, pending, energies, .. } = self;
        let (mut input, mut output) = (fft.make_input_vec(), fft.make_output_vec());
        let mut scratch = fft.make_scratch_vec();
        for (pending, side) in pending.iter_mut().zip(sides) {
            pending.extend(side);
            let mut spent = 0;
            while let Some(frame) = pending.get(spent..spent + window.len()) {
                input.iter_mut().zip(frame).zip(&*window).for_each(|((to, x), w)| *to = x * w);
                fft.process_with_scratch(&mut input, &mut output, &mut scratch)
                    .expect("the plan made the buffers");
                energies.iter_mut().zip(&output).for_each(|(to, x)| *to += f64::from(x.norm_sqr()));
                spent += window.len() / 2;
            }
            pending.drain(..spent);
        }
    }

    fn finish(mut self) -> Vec<f64> {
        self.add(&[vec![0.0; self.window.len()], vec![0.0; self.window.len()]]);
        self.energies
    }
}

pub fn bands([a, residual]: [Spectrum; 2]) -> Vec<Band> {
    let top = f64::from(a.rate) / 2.0;
    let [a, residual] = [a, residual].map(Spectrum::finish);
    let inner = EDGES_HZ.into_iter().filter(|&it| it < 0.95 * top);
    let edges: Vec<f64> = [0.0].into_iter().chain(inner).chain([top]).collect();
    let band = |&[low, high]: &[f64; 2]| {
        let bin = |hz: f64| (hz / top * a.len() as f64).round() as usize;
        let [own, left] = [&a, &residual].map(|it| it[bin(low)..bin(high)].iter().sum::<f64>());
        Band {
            hz: low..high,
            depth_db: decibels(left, own),
            residual_db: decibels(left, a.iter().sum()),
        }
    };
    edges.array_windows().map(band).collect()
}
