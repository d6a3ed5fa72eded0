//! Lengths, loops, fades, files and playback.

use crate::support::{Cartridge, Scratch};

const FRAME_SECONDS: f64 = 280_896.0 / 16_777_216.0;
/// VOICE 0, VOL 100.
const SET_UP: [u8; 4] = [0xBD, 0, 0xBE, 100];

/// Writes `game.gba`, whose song 0 has these tracks, each an intro and a body that loops.
fn with_song(tracks: &[(&[u8], &[u8])]) -> Scratch {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let tracks: Vec<u32> =
        tracks.iter().map(|(intro, body)| cartridge.looping_track(intro, body)).collect();
    cartridge.set_song(0, &tracks);
    scratch.write("game.gba", &cartridge.image);
    scratch
}

/// The frames before the loop, and in it. At the default tempo a frame is a tick.
fn loop_frames(scratch: &Scratch) -> [i64; 2] {
    let item = scratch.run("list game.gba -i 0 --json").exits(0).item();
    let first_frame = 2.0 + 160.0 / 228.0;
    let frames = |name: &str| item["loop"][name].as_f64().unwrap() / FRAME_SECONDS;
    [(frames("start") - first_frame).round(), frames("seconds").round()].map(|it| it as i64)
}

fn peak(samples: &[i16]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).abs()).fold(0.0, f64::max)
}

#[test]
fn a_loop_is_found_to_the_tick() {
    let scratch = with_song(&[(&[0x8A], &[0x85, 0xD4, 60, 100, 0x98])]);
    assert_eq!(loop_frames(&scratch), [10, 29]);
}

#[test]
fn unequal_track_loops_share_their_common_period_unless_it_is_too_long() {
    assert_eq!(loop_frames(&with_song(&[(&[], &[0x86]), (&[], &[0x88])])), [0, 24]);
    assert_eq!(loop_frames(&with_song(&[(&[], &[0x93]), (&[], &[0x97])])), [0, 23]);
}

#[test]
fn a_jump_that_memacc_later_leaves_is_no_loop() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    // Count to 5 in byte 0, ten ticks a pass, and end.
    let start = cartridge.end().to_le_bytes();
    let track =
        cartridge.append(&[&[0x8A, 0xB9, 1, 0, 1, 0xB9, 11, 0, 5][..], &start, &[0xB1]].concat());
    cartridge.set_song(0, &[track]);
    scratch.write("game.gba", &cartridge.image);
    assert!(scratch.run("list game.gba -i 0 --json").item()["loop"].is_null());
}

#[test]
fn what_loops_is_rendered_through_its_loops_and_then_fades() {
    let scratch = with_song(&[(&[&SET_UP[..], &[0xCF, 69, 100]].concat(), &[0xA4])]);
    scratch.run("render game.gba -i 0 --engine native --rate 8000 -o default.wav").exits(0);
    scratch
        .run("render game.gba -i 0 --engine native --rate 8000 --loops 3 --fade 1 -o three.wav")
        .exits(0);
    let seconds = |name| scratch.samples(name).len() as f64 / 16_000.0;
    let (boot, pass) = (FRAME_SECONDS * (2.0 + 160.0 / 228.0), 60.0 * FRAME_SECONDS);
    assert!((seconds("default.wav") - (boot + 2.0 * pass + 10.0)).abs() < 0.001);
    assert!((seconds("three.wav") - (boot + 3.0 * pass + 1.0)).abs() < 0.001);

    let samples = scratch.samples("three.wav");
    let level = |seconds_left: f64| {
        peak(&samples[samples.len() - (seconds_left * 16_000.0) as usize..][..160])
    };
    assert!((level(0.5) / level(1.2) - 0.5).abs() < 0.03);
    assert!(level(0.01) < level(1.2) / 50.0);
}

#[test]
fn length_is_exact_at_any_rate_and_past_the_end() {
    let scratch = Scratch::new();
    for (engine, rate) in [("emulated", 44_100), ("native", 96_000), ("native", 11_025)] {
        scratch
            .run(&format!(
                "render -i 2 --length 8 --engine {engine} --rate {rate} -o a.wav --force"
            ))
            .exits(0);
        assert_eq!(scratch.samples("a.wav").len(), 2 * 8 * rate);
    }
}

/// At 60 frames a second, a click track would be 2.7 s early after ten minutes.
#[test]
fn ten_minutes_keep_the_true_frame_rate() {
    let scratch = with_song(&[(&SET_UP, &[0xD0, 81, 127, 0xA4])]);
    scratch
        .run("render game.gba -i 0 --engine native --length 10:00 --rate 4000 -o a.wav")
        .exits(0);
    let left: Vec<i16> = scratch.samples("a.wav").into_iter().step_by(2).collect();
    let onset =
        |from: usize| from + left[from..].iter().position(|sample| sample.abs() > 1500).unwrap();
    let span = 590.0 * 60.0 * FRAME_SECONDS * 4000.0;
    let last = onset(span as usize - 1000);
    assert!(((last - onset(0)) as f64 - span).abs() < 8.0, "{}", last - onset(0));
}

#[test]
fn both_engines_and_a_stored_trace_sound_the_mixer_alike() {
    let scratch = Scratch::new();
    scratch.run("render -i 1 --length 3 -o direct.wav").exits(0);
    scratch.run("record -i 1 --length 3 -o a.jsonl.zst").exits(0);
    scratch.run("render a.jsonl.zst --length 3 -o stored.wav").exits(0);
    assert_eq!(scratch.samples("direct.wav"), scratch.samples("stored.wav"));

    // Without the PSG's writes, whose phase follows their cycles, only the mixer is heard.
    scratch.run("record -i 1 --length 3 --kinds dac -o dac.jsonl").exits(0);
    scratch
        .write_foreign("mix.jsonl", &scratch.record("-i 1 --length 3 --engine native --kinds mix"));
    let [dac, mix] = ["dac", "mix"].map(|name| {
        scratch.run(&format!("render {name}.jsonl --length 2.9 -o {name}.wav")).exits(0);
        scratch.samples(&format!("{name}.wav"))
    });
    // The latency that `mix` is given is within three samples of the mixer of the true one.
    let residual = |lag: usize| energy(dac.iter().zip(&mix[2 * lag..]).map(|(a, b)| a - b));
    let best = (0..11).map(residual).fold(f64::MAX, f64::min);
    assert!(peak(&dac) > 2000.0 && best < energy(dac.iter().copied()) / 100.0);
}

fn energy(samples: impl Iterator<Item = i16>) -> f64 {
    samples.map(|it| f64::from(it).powi(2)).sum()
}

#[test]
fn flac_holds_the_samples_that_wav_does() {
    let scratch = Scratch::new();
    scratch.run("render -i 2 --engine native -o a.wav").exits(0);
    scratch.run("render -i 2 --engine native --format flac -o folder").exits(0);
    let mut samples = Vec::new();
    let mut flac =
        flac_codec::decode::FlacSampleReader::open(scratch.path("folder/2.flac")).unwrap();
    flac.read_to_end(&mut samples).unwrap();
    assert!(samples.iter().copied().eq(scratch.samples("a.wav").into_iter().map(i32::from)));
}

#[cfg(feature = "sdl")]
#[test]
fn play_gives_sdl_the_samples_that_render_gives() {
    let scratch = Scratch::new();
    // Half as long again as the ring, which is full before the device starts.
    let item = "-i 2 --length 1.5";
    scratch.run(&format!("render {item} -o a.wav")).exits(0);
    let disk = [("SDL_AUDIODRIVER", "disk"), ("SDL_DISKAUDIOFILE", "played.raw")];
    scratch.run_with(&disk, &format!("play {item}")).exits(0);
    let raw = scratch.read("played.raw");
    let played: Vec<i16> =
        raw.as_chunks().0.iter().map(|&bytes| i16::from_ne_bytes(bytes)).collect();
    // SDL writes silence while the device is paused.
    let trim = |samples: &[i16]| {
        let is_sound = |&sample: &i16| sample != 0;
        samples[samples.iter().position(is_sound).unwrap()
            ..=samples.iter().rposition(is_sound).unwrap()]
            .to_vec()
    };
    assert!(trim(&played) == trim(&scratch.samples("a.wav")));
}

#[test]
fn play_with_no_audio_device_points_to_render() {
    Scratch::new()
        .run_with(&[("SDL_AUDIODRIVER", "none")], "play -i 2")
        .fails_with("`earwitness render`");
}
