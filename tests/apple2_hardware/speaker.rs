//! Toggles to PCM, measured on the output of real loops.

use std::f64::consts::PI;

use earwitness::apple2::{NTSC, Speaker, Stop};
use earwitness::audio::{Steps, Stereo};
use earwitness::engine::Chip;
use earwitness::trace::{Body, Event};
use realfft::RealFftPlanner;

use crate::support::{CODE, with_code};

const RATES: [u32; 2] = [44_100, 48_000];

/// One second, after half a second of settling, of a loop that toggles every `gap_cycles`.
fn square_wave(gap_cycles: usize, rate: u32) -> Vec<Stereo> {
    let mut code = vec![0x2C, 0x30, 0xC0]; // BIT $C030
    let mut spare_cycles = gap_cycles - 7;
    if spare_cycles % 2 == 1 {
        code.extend([0x24, 0x00]); // BIT $00
        spare_cycles -= 3;
    }
    code.extend(vec![0xEA; spare_cycles / 2]); // NOP
    code.push(0x4C); // JMP
    code.extend(CODE.to_le_bytes());

    let (mut machine, mut speaker) = (with_code(&code), Speaker::new());
    let (mut steps, mut events, mut pcm) = (Steps::new(NTSC, rate), Vec::new(), Vec::new());
    for until in (0..1_600_000).step_by(17_030) {
        assert_eq!(machine.run(until), Ok(Stop::Reached));
        machine.take_events(&mut events);
        events.drain(..).for_each(|event| speaker.feed(&event));
        speaker.render(until, &mut steps);
        steps.read(until, &mut pcm);
    }
    pcm[rate as usize / 2..][..rate as usize].to_vec()
}

/// The level at each whole Hz. The tones fall between bins, so this takes a sin^8 window, whose
/// leakage is more than 130 dB down beyond `LOBE_HZ`.
fn spectrum(second: &[Stereo]) -> Vec<f64> {
    let window = |n: usize| (PI * n as f64 / second.len() as f64).sin().powi(8);
    let gain: f64 = (0..second.len()).map(window).sum();
    let mut signal: Vec<f64> =
        second.iter().enumerate().map(|(n, it)| f64::from(it[0]) / 32768.0 * window(n)).collect();
    let fft = RealFftPlanner::new().plan_fft_forward(second.len());
    let mut bins = fft.make_output_vec();
    fft.process(&mut signal, &mut bins).unwrap();
    bins.iter().map(|bin| 2.0 * bin.norm() / gain).collect()
}

const LOBE_HZ: f64 = 12.0;

#[test]
fn square_waves_from_100_hz_to_20_khz_have_no_alias_within_90_db_and_no_dc() {
    // That of a square wave which swings by 0.5.
    let fundamental = 1.0 / PI;
    for rate in RATES {
        for gap_cycles in (25..=80).chain([101, 161, 255, 510, 1_160, 2_551, 5_103]) {
            let hz = 1.0 / NTSC.seconds(2 * gap_cycles as u64);
            let pcm = square_wave(gap_cycles, rate);
            assert!(pcm.iter().all(|[left, right]| left == right));
            let bins = spectrum(&pcm);
            let is_harmonic = |bin: u32| (f64::from(bin) % (2.0 * hz) - hz).abs() < LOBE_HZ;
            let aliases = bins.iter().zip(0..).filter(|&(_, bin)| !is_harmonic(bin));
            let worst = aliases.map(|it| *it.0).fold(0.0, f64::max);
            let worst_db = 20.0 * (worst / fundamental).log10();
            println!("{worst_db:.1} dB: {hz:.0} Hz at {rate}");
            assert!(worst_db < -90.0);
            assert!(hz > 17_000.0 || (bins[hz.round() as usize] / fundamental - 1.0).abs() < 0.07);
        }
    }
}

#[test]
fn ultrasonic_loops_are_silent() {
    for rate in RATES {
        // 72.9 kHz, the fastest such loop, down to 24.3 kHz. None takes 8 cycles.
        for gap_cycles in (7..=21).filter(|&gap| gap != 8) {
            let loudest = square_wave(gap_cycles, rate).iter().map(|it| it[0].abs()).max();
            assert_eq!(loudest, Some(0), "{gap_cycles} cycles at {rate}");
        }
    }
}

/// Feeds `stamps` once 1,000 cycles have been rendered.
fn render(stamps: &[Option<u64>]) -> Vec<Stereo> {
    let (mut speaker, mut steps, mut pcm) = (Speaker::new(), Steps::new(NTSC, 48_000), Vec::new());
    speaker.render(1_000, &mut steps);
    steps.read(1_000, &mut pcm);
    stamps.iter().for_each(|&t| speaker.feed(&Event { t, frame: None, body: Body::Toggle }));
    speaker.render(10_000, &mut steps);
    steps.finish(10_000, &mut pcm);
    pcm
}

#[test]
fn stamps_that_are_missing_late_repeated_or_far_off_do_no_harm() {
    let click = render(&[Some(1_000)]);
    assert!(click.iter().any(|it| it[0] > 16_000));
    assert_eq!(render(&[None, Some(0), Some(u64::MAX)]), click);
    assert_eq!(render(&vec![Some(1_000); 100_001]), click);
    assert_eq!(render(&[Some(1_000), Some(5_000), Some(2_000)]), click);
}
