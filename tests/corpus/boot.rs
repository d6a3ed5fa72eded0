//! Cartridges booted normally, against mGBA's rendering of their first 20 s.

use std::ops::Range;
use std::time::Duration;

use earwitness::engine::{File, Setup, Span};
use earwitness::harness::{Library, Playback, Sound};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use crate::path;

const RATE: usize = 48_000;
/// The emulators' BIOS substitutes take different times, so each second is aligned by itself,
/// within this many samples.
const MAX_LAG: usize = RATE / 2;

/// Left and right.
type Sides = [Vec<f64>; 2];

/// Through a 30 Hz high-pass, since the two outputs treat a constant level differently.
fn sides(samples: &[i16]) -> Sides {
    [0, 1].map(|side| {
        let filter = |level: &mut f64, &sample: &i16| {
            *level += (f64::from(sample) - *level) / 256.0;
            Some(f64::from(sample) - *level)
        };
        samples.iter().skip(side).step_by(2).scan(0.0, filter).collect()
    })
}

fn boot(name: &str) -> Sides {
    let setup = Setup::default().with(earwitness::engine::FromPowerOn);
    let library = Library::open(&[File::open(&path(name)).unwrap()], &setup).unwrap();
    let length = Some(Span::Time(Duration::from_secs(21)));
    let playback = Playback { length, ..Playback::default() };
    let mut sound = Sound::of_entry(&library.entry("0").unwrap(), &playback).unwrap();
    let mut pcm = Vec::new();
    while sound.read(&mut pcm).unwrap() {}
    sides(pcm.as_flattened())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

fn spectrum(samples: &[f64], size: usize) -> Vec<Complex<f64>> {
    let (forward, mut padded) = (RealFftPlanner::new().plan_fft_forward(size), samples.to_vec());
    let mut spectrum = forward.make_output_vec();
    padded.resize(size, 0.0);
    forward.process(&mut padded, &mut spectrum).unwrap();
    spectrum
}

/// Magnitudes in steps of 100 ms and 10 Hz: they show a wrong pitch, but not a different phase.
fn spectrogram(samples: &[f64]) -> Vec<f64> {
    samples.chunks(RATE / 10).flat_map(|it| spectrum(it, it.len())).map(Complex::norm).collect()
}

/// Where in `long` the `short` piece fits best.
fn best_fit(long: &[f64], short: &[f64]) -> usize {
    let size = long.len().next_power_of_two();
    let mut product = spectrum(long, size);
    product.iter_mut().zip(spectrum(short, size)).for_each(|(a, b)| *a *= b.conj());
    let mut fit = vec![0.0; size];
    RealFftPlanner::new().plan_fft_inverse(size).process(&mut product, &mut fit).unwrap();
    (0..=long.len() - short.len()).max_by(|&a, &b| fit[a].total_cmp(&fit[b])).unwrap()
}

/// Checks that each side of each of these seconds has mGBA's level, and at least these correlations
/// of the waveform and of the spectrogram.
fn assert_alike(game: &str, seconds: Range<usize>, [least_wave, least_spectral]: [f64; 2]) {
    let wav = hound::WavReader::open(path(&format!("{game}-mgba.wav"))).unwrap();
    let theirs = sides(&wav.into_samples().map(Result::unwrap).collect::<Vec<i16>>());
    let ours = boot(&format!("{game}.gba"));
    for second in seconds {
        let start = second * RATE;
        let around = &ours[0][start - MAX_LAG..start + RATE + MAX_LAG];
        let at = start - MAX_LAG + best_fit(around, &theirs[0][start..][..RATE]);
        for side in [0, 1] {
            let (a, b) = (&ours[side][at..][..RATE], &theirs[side][start..][..RATE]);
            let (wave, spectral) =
                (correlation(a, b), correlation(&spectrogram(a), &spectrogram(b)));
            let (lag, level) = (at as i64 - start as i64, 10.0 * (dot(a, a) / dot(b, b)).log10());
            println!(
                "{game} {second} s, side {side}: lag {lag}, wave {wave:.3}, spectral {spectral:.3}, {level:+.2} dB"
            );
            assert!(wave > least_wave && spectral > least_spectral && level.abs() < 0.6);
        }
    }
}

#[test]
#[ignore = "needs homebrew.gba and homebrew-mgba.wav"]
fn maxmod_sounds_as_it_does_on_mgba() {
    assert_alike("homebrew", 1..20, [0.95, 0.95]);
}

#[test]
#[ignore = "needs firered.gba and firered-mgba.wav"]
fn firered_boots_and_sounds_as_it_does_on_mgba() {
    // Silence comes before each of its two pieces.
    assert_alike("firered", 3..10, [0.95, 0.95]);
    // This one leans on the PSG, whose waves are in a different phase from mGBA's.
    assert_alike("firered", 12..20, [0.6, 0.85]);
}
