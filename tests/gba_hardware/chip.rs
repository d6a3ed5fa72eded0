//! What traces sound like.

use earwitness::audio::{Steps, Stereo};
use earwitness::engine::Chip;
use earwitness::gba::{CLOCK, FRAME_CYCLES, LINE_CYCLES, MIX_LATENCY_SAMPLES, SoundChip};
use earwitness::trace::{Body, Dac, Event, Fifo, Mix, Write};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{NR50, NR52, SOUNDBIAS, SOUNDCNT_H, TICK};

/// A whole number of cycles a sample.
const RATE: u32 = 65_536;
const SAMPLE_CYCLES: u64 = CLOCK.0 / RATE as u64;
const SECOND: u64 = CLOCK.0;
/// The output for one step of the ten-bit DAC.
const STEP: f64 = 0.75 * 32_768.0 / 512.0;
/// The cycle at which [`dac`] plays its sample.
const EDGE: u64 = 51_200;

fn write(t: u64, addr: u32, size: u8, value: u32) -> Event {
    Event::at(t, Body::Write(Write { addr, size, value, pc: None, tick: None, track: None }))
}

fn dac(fifo: Fifo, sample: i8) -> Event {
    Event::at(EDGE, Body::Dac(Dac { fifo, start: EDGE, period: 1, samples: vec![sample as u8] }))
}

/// Feeds no further ahead than the contract demands, and renders `chunk` cycles at a time.
fn render_in_chunks(events: &[Event], end: u64, chunk: u64) -> Vec<Stereo> {
    let (mut chip, mut steps) = (SoundChip::new(), Steps::new(CLOCK, RATE));
    let mut events = events.iter().peekable();
    for until in (0..end).step_by(chunk as usize).chain([end]) {
        while let Some(event) = events.next_if(|e| e.t < Some(until + chip.lookahead_cycles())) {
            chip.feed(event);
        }
        chip.render(until, &mut steps);
    }
    let mut pcm = Vec::new();
    steps.finish(end, &mut pcm);
    pcm
}

fn render(events: &[Event], end: u64) -> Vec<Stereo> {
    render_in_chunks(events, end, end)
}

/// Half a second of the left side, after 16-bit writes at offsets from 0x0400_0000.
fn psg(writes: &[(u32, u32)]) -> Vec<i16> {
    let mut events = vec![write(0, NR52, 1, 0x80), write(0, NR50, 4, 0x0002_FF77)];
    events.extend(writes.iter().map(|&(offset, value)| write(0, 0x0400_0000 + offset, 2, value)));
    render(&events, SECOND / 2).iter().map(|sides| sides[0]).collect()
}

/// Tenths of a second.
fn span(pcm: &[i16], from: usize, to: usize) -> &[i16] {
    &pcm[from * RATE as usize / 10..to * RATE as usize / 10]
}

fn rising_edges(pcm: &[i16]) -> usize {
    pcm.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count()
}

/// The RMS level in DAC steps.
fn loudness(pcm: &[i16]) -> f64 {
    (pcm.iter().map(|&s| f64::from(s).powi(2)).sum::<f64>() / pcm.len() as f64).sqrt() / STEP
}

/// By how many DAC steps each side moves at cycle `t`, with the output's droop undone.
fn jump(pcm: &[Stereo], t: u64) -> [i32; 2] {
    let at = (t / SAMPLE_CYCLES) as usize;
    let leak = std::f64::consts::TAU * 10.0 / f64::from(RATE);
    [0, 1].map(|side| {
        let level = |n: usize| f64::from(pcm[n][side]);
        let droop: f64 = (at - 40..at + 40).map(|n| level(n) * leak).sum();
        ((level(at + 40) - level(at - 40) + droop) / STEP).round() as i32
    })
}

#[test]
fn a_square_has_its_pitch_duty_and_level() {
    for (duty, eighths) in [(0, 1), (1, 2), (2, 4), (3, 6)] {
        // 131,072 / 256 = 512 Hz
        let pcm = psg(&[(0x68, 0xF000 | duty << 6), (0x6C, 0x8000 | (2048 - 256))]);
        let steady = &pcm[16_384 - 8192..][..16_384];
        let high = steady.iter().filter(|&&sample| sample > 0).count();
        assert_eq!((high + 1024) / 2048, eighths);
        if duty == 2 {
            assert_eq!(rising_edges(steady), 128);
            assert!((loudness(steady) - 120.0).abs() < 2.0);
        }
    }
}

#[test]
fn an_envelope_moves_one_level_each_period() {
    // Seven ticks of 64 Hz are 0.109 s.
    for (envelope, levels) in [(0xF7, [14.0, 12.0]), (0x1F, [2.0, 4.0])] {
        let pcm = psg(&[(0x68, envelope << 8 | 0x80), (0x6C, 0x8700)]);
        for (start, level) in [10_000, 24_000].into_iter().zip(levels) {
            assert!((loudness(&pcm[start..][..2048]) / 8.0 - level).abs() < 0.3);
        }
    }
}

#[test]
fn a_length_ends_the_note() {
    // 26/256 s
    let pcm = psg(&[(0x68, 0xF080 | (64 - 26)), (0x6C, 0xC700)]);
    assert!(loudness(span(&pcm, 0, 1)) > 100.0 && loudness(span(&pcm, 2, 5)) < 1.0);
}

#[test]
fn a_descending_sweep_lowers_the_pitch() {
    // Halving every 7/128 s takes the frequency to nearly 0, which is 64 Hz.
    let pcm = psg(&[(0x60, 0x79), (0x62, 0xF080), (0x64, 0x8700)]);
    assert!(rising_edges(span(&pcm, 0, 1)) > 25);
    assert!((6..=7).contains(&rising_edges(span(&pcm, 4, 5))));
}

#[test]
fn the_wave_channel_plays_the_bank_that_was_not_selected_for_writing() {
    let play = |bank: u32, volume| {
        let high_half = (0x90..0x98).step_by(2).map(|offset| (offset, 0xFFFF));
        let start = [(0x70, 0x80 | bank), (0x72, volume), (0x74, 0x8000 | (2048 - 256))];
        psg(&high_half.chain(start).collect::<Vec<_>>())[8200..][..16_384].to_vec()
    };
    // 65,536 / 256 = 256 Hz, or half of that over both banks.
    assert_eq!(rising_edges(&play(0x40, 0x2000)), 64);
    assert_eq!(rising_edges(&play(0x60, 0x2000)), 32);
    for (bank, volume, level) in [(0x40, 0x4000, 7.0), (0x40, 0x8000, 11.0), (0, 0x2000, 0.0)] {
        assert!((loudness(&play(bank, volume)) / 8.0 - level).abs() < 0.2);
    }
}

#[test]
fn only_narrow_noise_repeats_after_127_shifts() {
    let repeats = |narrow: u32| {
        // A shift every 1024 cycles, which is four samples.
        let pcm = psg(&[(0x78, 0xF000), (0x7C, 0x8041 | narrow)]);
        assert!(loudness(span(&pcm, 2, 5)) > 100.0);
        (20_000..21_000).all(|n| pcm[n].abs_diff(pcm[n + 4 * 127]) < 4)
    };
    assert_eq!([8, 0].map(repeats), [true, false]);
}

#[test]
fn noise_stands_still_at_shifts_14_and_15() {
    // The narrow register's first high bit takes seven shifts, which is 0.44 s at a shift of 15.
    let is_heard =
        |shift: u32| loudness(&psg(&[(0x78, 0xF000), (0x7C, 0x8008 | shift << 4)])) > 0.0;
    assert_eq!([13, 14, 15].map(is_heard), [true, false, false]);
}

#[test]
fn the_rules_of_sweep_and_length_are_heard() {
    let swept = |first, then| psg(&[(0x60, first), (0x62, 0xF080), (0x64, 0x8400), (0x60, then)]);
    assert_eq!(swept(0x00, 0x11), swept(0x00, 0x00));
    assert!(loudness(&swept(0x09, 0x09)) > 100.0);
    assert!(swept(0x09, 0x01).iter().all(|&sample| sample == 0));
    // The extra clock ends a length of 1 at once.
    let cut = psg(&[(0x68, 0xF0BF), (0x6C, 0x8700), (0x6C, 0x4700)]);
    assert!(cut.iter().all(|&sample| sample == 0));
}

#[test]
fn only_switching_the_sound_off_restarts_a_squares_duty_cycle() {
    // The first note is never heard, and lasts `eighths` of its period.
    let second_note = |eighths: u64, enable| {
        let note = |t| [write(t, 0x0400_0068, 2, 0xF080), write(t, 0x0400_006C, 2, 0x8700)];
        let (end, again) = (4096 * eighths + 1, 2 * TICK);
        let pause = [write(end, 0x0400_0069, 1, 0), write(end, NR52, 1, enable)];
        let heard = [write(again, NR52, 1, 0x80), write(again, NR50, 4, 0x0002_FF77)];
        let events = [&[write(0, NR52, 1, 0x80)][..], &note(0), &pause, &heard, &note(again)];
        render(&events.concat(), 4 * TICK)
    };
    assert!(second_note(3, 0x00) == second_note(0, 0x00));
    assert!(second_note(3, 0x80) != second_note(0, 0x80));
}

#[test]
fn fifos_are_routed_scaled_biased_clipped_and_quantised() {
    let heard = |control, bias, [a, b]: [i8; 2]| {
        let setup = [(NR52, 0x80), (SOUNDCNT_H, control), (SOUNDBIAS, bias)];
        let setup = setup.map(|(addr, value)| write(0, addr, 2, value));
        jump(&render(&[&setup[..], &[dac(Fifo::A, a), dac(Fifo::B, b)]].concat(), 2 * EDGE), EDGE)
    };
    assert_eq!(heard(0x210C, 0x200, [10, -20]), [-80, 40]);
    assert_eq!(heard(0x1204, 0x200, [10, -20]), [40, -40]);
    assert_eq!(heard(0x330C, 0x200, [100, 100]), [510, 510]);
    assert_eq!(heard(0x210C, 0x100, [100, -100]), [-256, 400]);
    assert_eq!(heard(0x210C, 0xC200, [7, 3]), [0, 16]);
}

#[test]
fn a_mix_alone_is_heard_in_stereo_from_the_next_vblank() {
    let vblank = 160 * LINE_CYCLES;
    let mix = |t, left: i8, right: i8| {
        let [left, right] = [left, right].map(|sample| vec![sample as u8; 224]);
        Event::at(t, Body::Mix(Mix { left, right, period: 1254 }))
    };
    let events = [mix(vblank, 10, -20), mix(vblank + 2 * FRAME_CYCLES - 1, 30, -20)];
    let pcm = render(&events, 4 * FRAME_CYCLES);
    let start = vblank + FRAME_CYCLES + MIX_LATENCY_SAMPLES * 1254;
    assert_eq!([start, start + FRAME_CYCLES].map(|t| jump(&pcm, t)), [[40, -80], [80, 0]]);

    let with_dac = [&[dac(Fifo::A, 0)][..], &events].concat();
    assert!(render(&with_dac, 4 * FRAME_CYCLES).iter().all(|&sides| sides == [0, 0]));
}

fn any_body() -> impl Strategy<Value = Body> {
    let period = || prop_oneof![0..3000_u32, any::<u32>()];
    let samples = || vec(any::<u8>(), 0..300);
    let addr = prop_oneof![9 => 0x0400_005E..0x0400_00A2_u32, 1 => u32::MAX - 4..];
    let start = prop_oneof![0..4 * FRAME_CYCLES, u64::MAX - 9..];
    prop_oneof![
        1 => Just(write(0, NR52, 1, 0x80).body),
        20 => (addr, 0..6_u8, any::<u32>()).prop_map(|(a, size, value)| write(0, a, size, value).body),
        1 => (samples(), samples(), period())
            .prop_map(|(left, right, period)| Body::Mix(Mix { left, right, period })),
        1 => (any::<bool>(), start, period(), samples()).prop_map(|(a, start, period, samples)| {
            Body::Dac(Dac { fifo: if a { Fifo::A } else { Fifo::B }, start, period, samples })
        }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_events_sound_the_same_in_any_chunks(
        bodies in vec((0..10_000_u64, any_body()), 0..200),
        last in any_body(),
        chunk in 50..50_000_u64,
    ) {
        let mut t = 0;
        let mut events = vec![write(0, NR52, 1, 0x80), write(0, NR50, 4, 0x330E_FF77)];
        for (gap, body) in bodies {
            t += gap;
            events.push(Event::at(t, body));
        }
        let end = 4 * FRAME_CYCLES;
        prop_assert!(render_in_chunks(&events, end, chunk) == render(&events, end));

        let mut chip = SoundChip::new();
        chip.feed(&Event::at(u64::MAX, last));
        chip.render(chunk, &mut Steps::new(CLOCK, RATE));
    }
}
