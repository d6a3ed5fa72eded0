//! The player's calls, and the channels that the original drops.

use serde_json::{Value, json};

use crate::support::{DEMO, Scratch, history};

/// The native trace of a scenario on the demo cartridge, once the engines are known to agree.
fn follow(scenario: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("s.txt", scenario);
    scratch.run("compare --scenario s.txt").exits(0).says("same      scenario");
    scratch.record("--scenario s.txt --engine native")
}

#[test]
fn each_call_acts_in_its_frame_on_the_tracks_that_it_names() {
    let lines = follow(
        "0 start 1\n10t tempo 512\n11t volume 128\n12t pitch 0 0x2 -384\n13t pan -40\n\
         14t mod-depth 30\n15t lfo-speed 0 1 70\n0.5 stop\n40t end",
    );
    let changes = [
        ("player0", "tempo_scale", 10, 512),
        ("player0.track0", "api_volume", 11, 32),
        ("player0.track1", "api_key_shift", 12, -2),
        ("player0.track1", "api_fine", 12, 128),
        ("player0.track2", "api_pan", 13, -40),
        ("player0.track1", "lfo_depth", 14, 30),
        ("player0.track0", "lfo_speed", 15, 70),
    ];
    for (unit, field, frame, value) in changes {
        assert_eq!(
            history(&lines, unit, field).iter().position(|&it| it == value),
            Some(frame),
            "{field}"
        );
    }
    assert_eq!(history(&lines, "player0.track0", "api_fine")[20], 0);
    let status = history(&lines, "player0", "status");
    assert_eq!((status.iter().skip(1).position(|it| it >> 31 == 1), status.len()), (Some(29), 41));
}

#[test]
fn a_fade_takes_sixteen_steps_and_the_run_ends_with_its_silence() {
    let lines = follow("0 start 0\n20t fade 3");
    let status = history(&lines, "player0", "status");
    assert_eq!(status.iter().position(|&it| it == 1 << 31), Some(20 + 16 * 3 - 1));
    assert!(status.len() < 150);
}

#[test]
fn a_bad_line_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let cases = [
        ("0 start 3", "there is no song 3"),
        ("0 request 1", "only Golden Sun has requests"),
        ("0 echo 1", "only Golden Sun: The Broken Seal has echo presets"),
        ("0 volume 0 128", "give the player, a mask of tracks and the value"),
        ("0 pan 128", "is not from -128 to 127"),
        ("0 stop 2", "the player: `2` is not from 0 to 1"),
        ("0 fade", "this needs a value"),
        ("0 key", "the verbs are start, request, stop, fade"),
    ];
    for (text, cause) in cases {
        scratch.write("s.txt", text);
        scratch.run("compare game.gba --scenario s.txt").fails_with(cause);
    }
}

#[test]
fn the_native_driver_takes_cutoffs_from_the_reference_and_the_verdict_says_so() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/traces/ruby"),
        scratch.path("ruby"),
    )
    .unwrap();
    scratch
        .run("verify ruby")
        .exits(0)
        .says("frames cut off")
        .says("takes that from the reference");
    assert_eq!(
        scratch.run("verify ruby/random/29.jsonl.zst --json").item()["kinds"][0],
        json!("cutoff")
    );
}
