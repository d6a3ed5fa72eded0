//! The step synthesiser, measured in the frequency domain.

use earwitness::audio::Steps;
use earwitness::trace::Clock;
use realfft::RealFftPlanner;

const CLOCK: Clock = Clock(1 << 24, 1);

/// The second second of a square wave at half of full scale, as the level of each whole Hz.
fn spectrum(hz: u64, rate: u32) -> Vec<f64> {
    let clock = Clock(2 * hz * 1009, 1);
    let (mut steps, mut pcm) = (Steps::new(clock, rate), Vec::new());
    for edge in 0..6 * hz {
        steps.add(edge * 1009, [if edge % 2 == 0 { 1.0 } else { -1.0 }; 2]);
    }
    steps.finish(3 * clock.0, &mut pcm);
    let rate = rate as usize;
    let mut signal: Vec<f64> =
        pcm[rate..2 * rate].iter().map(|it| f64::from(it[0]) / 32768.0).collect();
    let fft = RealFftPlanner::new().plan_fft_forward(rate);
    let mut bins = fft.make_output_vec();
    fft.process(&mut signal, &mut bins).unwrap();
    bins.iter().map(|bin| 2.0 * bin.norm() / rate as f64).collect()
}

#[test]
fn square_waves_have_no_alias_within_90_db_of_their_fundamental_and_no_dc() {
    let fundamental = 2.0 / std::f64::consts::PI;
    for rate in [44_100, 48_000] {
        for hz in [101, 439, 1_013, 3_163, 7_351, 7_919, 8_011, 12_007, 16_001, 19_997] {
            let bins = spectrum(hz, rate);
            let aliases = bins.iter().zip(0..).filter(|(_, bin)| bin % (2 * hz) != hz);
            let worst = aliases.map(|it| *it.0).fold(0.0, f64::max);
            assert!(20.0 * (worst / fundamental).log10() < -90.0, "{hz} Hz at {rate}: {worst}");
            assert!(hz > 17_000 || (bins[hz as usize] / fundamental - 1.0).abs() < 0.01);
        }
    }
}

#[test]
fn reading_in_pieces_gives_the_same_samples() {
    let render = |piece: u64| {
        let (mut steps, mut pcm) = (Steps::new(CLOCK, 44_100), Vec::new());
        for t in (0..1_000_000).step_by(977) {
            if t % piece == 0 {
                steps.read(t, &mut pcm);
            }
            steps.add(t, [0.01, if t % 2 == 0 { 0.3 } else { -0.3 }]);
        }
        steps.finish(1_000_000, &mut pcm);
        pcm
    };
    assert_eq!(render(1).len(), 2628);
    assert_eq!(render(1), render(u64::MAX));
}
