//! The null test, on music that is a formula: a copy at any offset, speed and rate is exact, and
//! owes nothing to the interpolator that is tested.

use std::f64::consts::{PI, TAU};

use earwitness::Result;
use earwitness::audio::null::{
    Alignment, DriftCause, FLOOR_DB, Null, Pcm, Recording, Tolerance, null,
};

const RATE: u32 = 8000;
const NOTE_SECONDS: f64 = 0.19;
/// 60 frames a second over 59.7275.
const AT_60_FPS: f64 = 60.0 * 280_896.0 / 16_777_216.0;
const FRAME_RATE_ERRORS: [(f64, DriftCause); 2] =
    [(AT_60_FPS, DriftCause::BAt60Fps), (1.0 / AT_60_FPS, DriftCause::AAt60Fps)];

#[derive(Clone)]
struct Take {
    rate: u32,
    pcm: Vec<[f64; 2]>,
}

struct Reader<'a>(u32, std::slice::Chunks<'a, [f64; 2]>);

impl Recording for Take {
    fn name(&self) -> String {
        "take".into()
    }

    fn open(&self) -> Result<Box<dyn Pcm + '_>> {
        Ok(Box::new(Reader(self.rate, self.pcm.chunks(1001))))
    }
}

impl Pcm for Reader<'_> {
    fn rate(&self) -> u32 {
        self.0
    }

    fn read(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool> {
        Ok(self.1.next().map(|it| pcm.extend(it)).is_some())
    }
}

impl Take {
    fn of(rate: u32, seconds: f64, sound: impl Fn(f64) -> [f64; 2]) -> Self {
        let samples = 0..(seconds * f64::from(rate)) as u32;
        Self { rate, pcm: samples.map(|n| sound(f64::from(n) / f64::from(rate))).collect() }
    }

    fn map(&self, change: impl Fn(usize, [f64; 2]) -> [f64; 2]) -> Self {
        let pcm = self.pcm.iter().enumerate().map(|(n, &it)| change(n, it)).collect();
        Self { rate: self.rate, pcm }
    }
}

/// `seconds` of notes of random pitch, length, level and side, which repeat after `period` notes.
fn tune(seed: u64, seconds: f64, period: u64) -> impl Fn(f64) -> [f64; 2] + Copy {
    transposed(seed, seconds, period, 1.0)
}

/// A [`tune`] with each frequency multiplied by `factor`.
fn transposed(
    seed: u64,
    seconds: f64,
    period: u64,
    factor: f64,
) -> impl Fn(f64) -> [f64; 2] + Copy {
    move |t| {
        let note = (t / NOTE_SECONDS).floor();
        if note < 0.0 || (note + 1.0) * NOTE_SECONDS > seconds {
            return [0.0; 2];
        }
        let mut state = seed << 32 | (note as u64 % period);
        let [pitch, length, level, side] = [(); 4].map(|()| {
            state = (state ^ state >> 29).wrapping_add(1).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            state = (state ^ state >> 32).wrapping_mul(0x94D0_49BB_1331_11EB);
            (state >> 40) as f64 / f64::from(1 << 24)
        });
        let t = t - note * NOTE_SECONDS;
        let across = (t / NOTE_SECONDS / (0.2 + 0.8 * length)).min(1.0);
        let phase = TAU * factor * (200.0 + 900.0 * pitch) * t;
        let wave = phase.sin() + 0.5 * (2.0 * phase).sin() + 0.3 * (3.0 * phase + 1.0).sin();
        [side, 1.0 - side].map(|it| it * (0.1 + 0.3 * level) * (PI * across).sin().powi(2) * wave)
    }
}

fn song(seconds: f64) -> Take {
    Take::of(RATE, seconds, tune(1, seconds, u64::MAX))
}

fn within_60_db(a: &Take, b: &Take) -> Null {
    null(a, b, Tolerance(Some(-60.0))).unwrap()
}

#[track_caller]
fn assert_found(null: &Null, offset_seconds: f64, drift_ppm: f64) -> Alignment {
    let found = null.alignment.unwrap();
    assert!((found.offset_seconds - offset_seconds).abs() < 2e-7, "{found:?}");
    assert!((found.drift_ppm - drift_ppm).abs() < 0.05, "{found:?}");
    assert!(null.is_same && !null.is_exact, "{:?}", null.worst);
    found
}

#[test]
fn without_a_tolerance_only_equal_samples_are_the_same() {
    let a = song(10.0);
    let verdict = |b: &Take| null(&a, b, Tolerance(None)).unwrap();
    assert!(verdict(&a).is_same && verdict(&a).is_exact);
    // The least bit of a 32-bit file, beyond the first chunk that is compared.
    let nudged = verdict(&a.map(|n, [l, r]| [l, r + f64::from(n == 70_000) / 2f64.powi(31)]));
    assert_eq!((nudged.is_same, nudged.first_difference), (false, Some(70_000)));
    assert!((nudged.moment() - 8.75).abs() < 1e-9);
    let longer = verdict(&Take { pcm: [&a.pcm[..], &[[0.0; 2]]].concat(), ..a });
    assert_eq!((longer.is_same, longer.first_difference), (false, Some(80_000)));
    assert!(longer.depth_db <= FLOOR_DB);
    assert!(!verdict(&Take { rate: RATE + 1, ..a.clone() }).is_same);
}

#[test]
fn a_late_quiet_fast_copy_is_recognised() {
    let (a, music, delay) = (song(10.0), tune(1, 10.0, u64::MAX), 100.37 / f64::from(RATE));
    let gain = 10f64.powf(-3.0 / 20.0);
    let b = Take::of(RATE, 10.1, |t| music((t - delay) * 1.000_05).map(|it| it * gain));
    let result = within_60_db(&a, &b);
    let found = assert_found(&result, delay, 50.0);
    assert!((found.gain_db + 3.0).abs() < 0.001 && !found.is_inverted, "{found:?}");
    assert!(result.depth_db < -85.0, "{}", result.depth_db);
    assert!(!null(&a, &b, Tolerance(None)).unwrap().is_same);

    let (rate, [a, b]) = result.excerpt(&a, &b, -0.5..2.0).unwrap();
    assert_eq!((rate, a.len(), b.len()), (RATE, 20_000, 20_000));
    assert!(a.iter().any(|it| it[0] > 1000));
    assert!(a.as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn any_rates_are_compared() {
    let music = tune(2, 3.0, u64::MAX);
    for [a, b] in [[44_100, 48_000], [48_000, 32_768], [8000, 96_000]] {
        let b = Take::of(b, 3.2, |t| music((t - 0.0123) * 0.9997).map(|it| -it));
        let result = within_60_db(&Take::of(a, 3.0, music), &b);
        assert!(assert_found(&result, 0.0123, -300.0).is_inverted);
    }
}

#[test]
fn offsets_of_over_a_minute_are_found_either_way() {
    let (a, music) = (song(5.0), tune(1, 5.0, u64::MAX));
    let b = Take::of(RATE, 80.0, |t| music(t - 70.000_03));
    assert_found(&within_60_db(&a, &b), 70.000_03, 0.0);
    assert_found(&within_60_db(&b, &a), -70.000_03, 0.0);
}

#[test]
fn a_short_loop_is_followed_through_ten_minutes_of_drift() {
    let music = tune(3, 600.0, 8);
    let b = Take::of(RATE, 604.0, |t| music((t - 3.3) * 1.001));
    assert_found(&within_60_db(&Take::of(RATE, 600.0, music), &b), 3.3, 1000.0);
}

#[test]
fn a_copy_at_the_other_frame_rate_nulls_and_its_cause_is_named() {
    for (seconds, period) in [(0.6, u64::MAX), (5.0, u64::MAX), (120.0, 8)] {
        let music = tune(3, seconds, period);
        let a = Take::of(RATE, seconds, music);
        for (speed, cause) in FRAME_RATE_ERRORS {
            let b = Take::of(RATE, seconds + 1.0, |t| music((t - 0.3) * speed));
            let found = assert_found(&within_60_db(&a, &b), 0.3, (speed - 1.0) * 1e6);
            assert_eq!(found.drift_cause, Some(cause), "{seconds} s");
            assert!(!null(&a, &b, Tolerance(None)).unwrap().is_same);
        }
    }
}

#[test]
fn the_other_frame_rate_at_the_right_pitch_is_named_and_never_the_same() {
    for seconds in [5.0, 60.0] {
        for (speed, cause) in FRAME_RATE_ERRORS {
            // Low notes still resemble each other when their pitch is 0.46% off.
            for pitch in [1.0, 0.1] {
                let a = Take::of(RATE, seconds, transposed(1, seconds, u64::MAX, pitch));
                let music = transposed(1, seconds, u64::MAX, pitch / speed);
                let b = Take::of(RATE, seconds + 1.0, |t| music((t - 0.3) * speed));
                let result = null(&a, &b, Tolerance(Some(-1.0))).unwrap();
                let found = result.alignment.unwrap();
                assert!(found.is_rough && !result.is_same, "{seconds} s, {pitch}: {found:?}");
                assert!((found.offset_seconds - 0.3).abs() < 0.01, "{found:?}");
                assert_eq!(found.drift_cause, Some(cause), "{seconds} s, {pitch}: {found:?}");
            }
        }
    }
}

#[test]
fn other_drifts_are_not_blamed_on_the_frame_rate() {
    let (a, music) = (song(30.0), tune(1, 30.0, u64::MAX));
    for (speed, is_same) in [(1.001, true), (1.0023, false), (1.004, true), (1.01, false)] {
        let result = within_60_db(&a, &Take::of(RATE, 31.0, |t| music((t - 0.3) * speed)));
        assert_eq!(result.is_same, is_same, "{speed}: {:?}", result.alignment);
        assert_eq!(result.alignment.and_then(|it| it.drift_cause), None, "{speed}");
    }
}

#[test]
fn other_music_has_no_alignment_at_any_frame_rate() {
    for (seed, seconds) in [(4, 5.0), (5, 5.0), (6, 5.0), (7, 20.0)] {
        let other = tune(seed, seconds, u64::MAX);
        for (speed, _) in FRAME_RATE_ERRORS {
            let b = Take::of(RATE, seconds, |t| other(t * speed));
            let result = null(&song(seconds), &b, Tolerance(Some(-1.0))).unwrap();
            assert!(
                !result.is_same && result.alignment.is_none(),
                "{seed}: {:?}",
                result.alignment
            );
        }
    }
}

#[test]
fn other_notes_in_the_same_rhythm_are_not_blamed_on_the_frame_rate() {
    let other = transposed(1, 20.0, u64::MAX, 1.19);
    let result = within_60_db(&song(20.0), &Take::of(RATE, 20.0, |t| other(t * AT_60_FPS)));
    assert!(result.alignment.is_none(), "{:?}", result.alignment);
}

#[test]
fn a_click_or_a_lost_note_does_not_average_away() {
    let a = song(200.0);
    let click = a.map(|n, [l, r]| [l + 0.05 * f64::from(n == 800_000), r]);
    let lost = a.map(|n, it| if (760_000..761_520).contains(&n) { [0.0; 2] } else { it });
    for (b, db, seconds) in [(click, -60.0, 99.98..100.01), (lost, -20.0, 94.98..95.19)] {
        let result = null(&a, &b, Tolerance(Some(db))).unwrap();
        assert!(result.depth_db < db && !result.is_same, "{}", result.depth_db);
        assert!(seconds.contains(&result.moment()), "{}", result.moment());
    }
}

/// `take` with other music from 4 s to 6 s.
fn with_other_music(take: &Take) -> Take {
    let other = Take::of(RATE, 6.0, tune(9, 6.0, u64::MAX));
    take.map(|n, it| if (32_000..48_000).contains(&n) { other.pcm[n] } else { it })
}

#[test]
fn nothing_loud_that_both_have_hides_other_music() {
    // The level of the music, and what is added to each sample.
    type Case = (f64, fn(usize) -> f64);
    let cases: [Case; 8] = [
        (1.0, |n| 9.9e5 * f64::from(n == 8000)),
        (1.0, |n| 9.9e5 * f64::from(n % 4000 == 77)),
        (1.0, |n| 9.9e5 * f64::from(n < 24_000) * (n as f64).sin()),
        (3e-5, |n| f64::from(n == 8000)),
        (1e-3, |n| f64::from((8000..12_000).contains(&n)) * (n as f64).sin()),
        (1e-3, |_| 0.9),
        (1e-4, |n| 0.9 * f64::from(n > 8050)),
        (1.0, |n| 9.9e5 * f64::from(n > 8050)),
    ];
    let music = song(10.0);
    for (index, (level, extra)) in cases.into_iter().enumerate() {
        let spoiled = |take: &Take| take.map(|n, it| it.map(|it| level * it + extra(n)));
        let (a, b) = (spoiled(&music), spoiled(&with_other_music(&music)));
        for [a, b] in [[&a, &b], [&b, &a]] {
            let result = null(a, b, Tolerance(Some(-20.0))).unwrap();
            assert!(!result.is_same, "case {index}: {:?}", result.worst);
        }
    }
}

#[test]
fn a_click_hides_nothing_beside_it_or_in_silence() {
    let music = song(10.0);
    let note = music.pcm.iter().position(|it| it[0] > 0.1).unwrap();
    let click = |take: &Take| take.map(|n, it| if n % 4000 == note % 4000 { [1e6; 2] } else { it });
    // The 20 ms that have the first click.
    let gap = music.map(|n, it| if n / 160 == note / 160 { [0.0; 2] } else { it });
    assert!(!within_60_db(&click(&music), &click(&gap)).is_same);
    let silence = music.map(|_, _| [0.0; 2]);
    assert!(!within_60_db(&click(&silence), &click(&with_other_music(&silence))).is_same);
}

#[test]
fn rounding_under_a_large_offset_hides_nothing() {
    // An `f32` near 900,000 moves in steps of 1/16, and the hum is less than half of that.
    let a = song(10.0).map(|_, it| it.map(|it| 9e5 + (it * 16.0).round() / 16.0));
    assert!(!within_60_db(&a, &a.map(|n, it| it.map(|it| it + 0.03 * (n as f64).sin()))).is_same);
}

#[test]
fn a_copy_is_still_the_same_with_a_click_or_as_one_sound_that_dies_away() {
    let a = song(10.0).map(|n, it| if n == 8000 { [1e6; 2] } else { it });
    let late = Take { pcm: [&[[0.0; 2]; 100][..], &a.pcm].concat(), ..a };
    assert_found(&within_60_db(&a, &late), 100.0 / f64::from(RATE), 0.0);

    let chirp = |t: f64| (TAU * (300.0 + 900.0 * t) * t).sin();
    let a = Take::of(RATE, 10.0, |t| [0.8 * (-6.0 * t).exp() * chirp(t); 2]);
    let rounded = a.map(|_, it| it.map(|it| (it * 32_768.0).round() / 32_768.0));
    assert!(within_60_db(&a, &rounded).is_same && within_60_db(&rounded, &a).is_same);
}

#[test]
fn sound_outside_the_overlap_is_residual() {
    let a = song(20.0);
    for (part, offset) in [(0..150_000, 0.0), (8000..160_000, -1.0), (80_000..96_000, -10.0)] {
        let b = Take { pcm: a.pcm[part].into(), ..a };
        for (result, offset) in [(within_60_db(&a, &b), offset), (within_60_db(&b, &a), -offset)] {
            assert!((result.alignment.unwrap().offset_seconds - offset).abs() < 1e-6);
            assert!(!result.is_same && result.worst.unwrap().depth_db > -1.0);
        }
    }
}

#[test]
fn silence_and_other_music_have_no_alignment() {
    let (a, silence) = (song(20.0), Take::of(RATE, 20.0, |_| [0.0; 2]));
    let other = Take::of(RATE, 20.0, tune(9, 20.0, u64::MAX));
    let offset = |take: &Take| take.map(|_, it| it.map(|it| 0.9 + it / 1000.0));
    let short = Take::of(RATE, 1.0, |_| [0.0; 2]);
    for (a, b) in [(&a, &silence), (&silence, &a), (&a, &other), (&silence, &short)] {
        let result = null(a, b, Tolerance(Some(-1.0))).unwrap();
        assert!(!result.is_same && result.alignment.is_none(), "{:?}", result.alignment);
    }
    assert!(!null(&offset(&a), &offset(&other), Tolerance(Some(-20.0))).unwrap().is_same);
}

#[test]
fn swapped_sides_and_mono_differ_from_stereo() {
    let a = song(5.0);
    let swapped = within_60_db(&a, &a.map(|_, [l, r]| [r, l]));
    assert!(swapped.alignment.unwrap().is_swapped && swapped.depth_db < -100.0 && !swapped.is_same);
    let mono = a.map(|_, [l, r]| [l.midpoint(r); 2]);
    let result = within_60_db(&a, &mono);
    assert!(result.alignment.unwrap().offset_samples.abs() < 0.01 && !result.is_same);
    let quiet = within_60_db(&mono, &mono.map(|_, it| it.map(|it| it / 2.0)));
    assert!(!assert_found(&quiet, 0.0, 0.0).is_swapped);
}

#[test]
fn treble_that_only_one_can_hold_is_residual_in_its_band() {
    let music = tune(1, 3.0, u64::MAX);
    let bright = Take::of(48_000, 3.0, |t| music(t).map(|it| it + 0.002 * (TAU * 1e4 * t).sin()));
    for result in [within_60_db(&song(3.0), &bright), within_60_db(&bright, &song(3.0))] {
        assert!(!result.is_same);
        let loud = result.by_band.iter().filter(|it| it.residual_db > -55.0);
        assert_eq!(loud.map(|it| it.hz.clone()).collect::<Vec<_>>(), [8000.0..16_000.0]);
    }
}

#[test]
fn a_tone_at_half_the_rate_cannot_hide_between_samples() {
    let music = tune(1, 3.0, u64::MAX);
    let b = Take::of(RATE, 3.5, |t| {
        let swell = 0.01 * (PI * t / 3.5).sin().powi(2);
        music(t - 0.5 / 8000.0).map(|it| it + swell * (PI * 8000.0 * t).cos())
    });
    let result = null(&song(3.0), &b, Tolerance(Some(-40.0))).unwrap();
    assert!(result.alignment.is_some() && !result.is_same, "{:?}", result.worst);
}

#[test]
fn tiny_and_odd_recordings_get_a_verdict() {
    let shapes: [fn(f64) -> f64; 4] =
        [|_| 0.5, |t| f64::from(t == 0.0), |t| 9e5 * (3e3 * t).cos(), |t| 1e-30 * (3e3 * t).cos()];
    let mut takes = Vec::new();
    for (rate, seconds) in [(1000, 0.001), (RATE, 0.001), (RATE, 0.3)] {
        takes.extend(shapes.map(|shape| Take::of(rate, seconds, |t| [shape(t); 2])));
    }
    for (n, a) in takes.iter().enumerate() {
        for (m, b) in takes.iter().enumerate() {
            let result = null(a, b, Tolerance(None)).unwrap();
            assert!(result.depth_db.is_finite() && result.moment().is_finite(), "{n} {m}");
            assert_eq!(result.is_same, a.rate == b.rate && a.pcm == b.pcm);
        }
    }
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let (a, empty) = (song(1.0), song(0.0));
    let error = |a: &Take, b: &Take, db| null(a, b, Tolerance(db)).unwrap_err().to_string();
    assert_eq!(error(&empty, &empty, None), "take: it has no samples");
    for value in [f64::NAN, f64::INFINITY, -2e6] {
        let broken = a.map(|n, it| if n == 77 { [0.0, value] } else { it });
        for other in [&a, &broken] {
            let error = error(other, &broken, Some(-60.0));
            assert!(error.starts_with("take: sample 77: it is not a number"), "{error}");
        }
    }
    for db in [60.0, 0.0, -150.0, f64::NAN] {
        assert!(error(&a, &a, Some(db)).ends_with("is not from -120 to -1"));
    }
}

#[test]
fn a_mono_beep_is_placed_by_its_ends() {
    for hz in [433.0, 866.0, 1234.0] {
        let beep = move |t: f64| {
            let gate = (PI / 2.0 * (t.min(0.14 - t) / 0.004).clamp(0.0, 1.0)).sin().powi(2);
            [0.3 * gate * ((TAU * hz * t).sin() + (3.0 * TAU * hz * t).sin() / 3.0); 2]
        };
        let b = Take::of(48_000, 0.2, |t| beep(t - 0.020_84));
        let found = assert_found(&within_60_db(&Take::of(48_000, 0.14, beep), &b), 0.020_84, 0.0);
        assert!(!found.is_swapped && !found.is_inverted);
    }
}
