//! Maniac Mansion's sounds on both engines.

use serde_json::{Value, json};

use crate::support::Scratch;

pub const STAND_IN: &[u8] = include_bytes!("../../roms/apple2/driver.bin");

/// A resource from its type, passes and parameters.
pub fn resource(body: &[u8]) -> Vec<u8> {
    let checksum = body.iter().fold(0, |sum, byte| sum ^ byte);
    [&(body.len() as u16 + 4).to_le_bytes()[..], &[0, checksum], body].concat()
}

/// Our routine with a byte changed that no sound runs, so that it passes for another build.
pub fn another_build() -> Vec<u8> {
    let mut routine = STAND_IN.to_vec();
    let padding = routine.windows(3).position(|bytes| bytes == [0xEA; 3]).unwrap();
    routine[padding] = 0xD8; // CLD takes as long as NOP.
    routine
}

pub fn toggles(lines: &[Value]) -> Vec<u64> {
    lines
        .iter()
        .filter(|line| line["kind"] == "toggle")
        .map(|line| line["t"].as_u64().unwrap())
        .collect()
}

/// Toggles, the first, the last, and the whole length.
fn figures(lines: &[Value]) -> [u64; 4] {
    let toggles = toggles(lines);
    [
        toggles.len() as u64,
        toggles[0],
        toggles[toggles.len() - 1],
        lines[lines.len() - 1]["t"].as_u64().unwrap(),
    ]
}

#[test]
fn scummvms_formulas_give_their_published_figures() {
    let scratch = Scratch::new();
    scratch.write("sweep.hex", "0B000068 0102 0A03325000");
    scratch.write("voices.hex", "0D000014 0401 644B02 003C01 01");
    let cases = [
        ("-i 8", [60, 1_139, 135_561, 135_561]),
        ("-i 9", [84, 789, 144_047, 144_047]),
        ("-i 39", [856, 642, 636_594, 636_594]),
        ("-i 54", [234, 592, 137_943, 137_943]),
        ("sweep.hex", [24, 0, 7_241, 7_608]),
        ("voices.hex", [22, 378, 24_780, 32_004]),
    ];
    for (item, expected) in cases {
        assert_eq!(
            figures(&scratch.record(&format!("{item} --engine native --timing scummvm"))),
            expected,
            "{item}"
        );
    }
}

#[test]
fn a_sweep_takes_as_long_as_on_the_games_code() {
    let scratch = Scratch::new();
    scratch.write("sweep.hex", "0B000068 0102 0A03325000");
    for engine in ["native", "emulated"] {
        assert_eq!(figures(&scratch.record(&format!("sweep.hex --engine {engine}")))[3], 8_139);
    }
}

#[test]
fn a_verdict_says_which_timings_were_measured() {
    let scratch = Scratch::new();
    scratch
        .run("compare -i 8")
        .exits(0)
        .says("native to the cycle against stand-in; toggle; 60 events, 12 notes")
        .says("not measured on the game");
    scratch.run("compare -i 101").exits(0).says("measured on the game's own code");
    scratch.run("compare -i 8 --timing scummvm").exits(1).says("ScummVM's published formulas");
}

#[test]
fn a_silent_sound_is_same_with_no_notes() {
    let scratch = Scratch::new();
    for kind in [0, 6] {
        scratch.write("silent.bin", resource(&[kind, 3]));
        scratch.run("compare silent.bin").exits(0).says("1 event, 0 notes");
    }
}

#[test]
fn a_sweep_that_never_ends_is_reported_and_can_be_cut() {
    let scratch = Scratch::new();
    scratch.write("endless.bin", resource(&[1, 1, 16, 1, 8, 250, 0]));
    scratch.run("compare endless.bin").fails_with("the sound never ends");
    scratch.run("list endless.bin").exits(0).says("never ends");
    scratch.run("compare endless.bin --length 1").exits(0);
}

#[test]
fn noise_without_the_games_routine_needs_the_stand_in_to_be_asked_for() {
    let scratch = Scratch::new();
    scratch.write("noise.bin", resource(&[5, 1, 3]));
    scratch.run("compare noise.bin").fails_with("--stand-in");
    scratch.run("record noise.bin --engine native -o -").fails_with("--stand-in");
    scratch.run("compare noise.bin --stand-in").exits(0).says("60 events");
}

#[test]
fn the_report_gives_each_gaps_difference_and_a_table_that_mends_it() {
    let scratch = Scratch::new();
    scratch.write("wrong.txt", "tones.note = 49\ntones.second = 9");
    let by_scummvm =
        ["8", "9", "39", "54", "101", "104", "105", "54 --length 0.3"].map(|it| (it, "scummvm"));
    for (item, table) in by_scummvm.into_iter().chain([("39", "wrong.txt")]) {
        let ran = scratch.run(&format!("compare -i {item} --timing {table}")).exits(1);
        let lines = ran.out.lines().filter_map(|line| line.strip_prefix("  --timing    "));
        scratch.write("fixed.txt", lines.collect::<Vec<_>>().join("\n"));
        scratch.run(&format!("compare -i {item} --timing fixed.txt")).exits(0);
    }
    scratch
        .run("compare -i 39 --timing wrong.txt")
        .says("tones.second: the reference has -2 cycles, in 428 gaps");
}

#[test]
fn a_bad_timing_file_is_refused_by_line() {
    let scratch = Scratch::new();
    for (text, cause) in [
        ("\ntones.nte = 4", "line 2: the table has no entry"),
        ("voices.tick = 0", "from 4 to"),
        ("silent 4", "line 1"),
    ] {
        scratch.write("t.txt", text);
        scratch.run("compare --timing t.txt").fails_with(cause);
    }
}

#[test]
fn a_scenario_starts_sounds_in_turn_however_it_was_saved() {
    let scratch = Scratch::new();
    scratch.write("clean.txt", "0 start 105\n0.1 start 105\n5 start 8\n5.05 end\n");
    scratch.write(
        "saved.txt",
        "\u{FEFF}# doors\r\n0\tSTART 105\r\n\r\n0,1  Start 105 # again\r\n0:05 start 8\r\n5.05 END",
    );
    scratch.run("compare --scenario saved.txt").exits(0).says("same      scenario");
    let toggles = |name: &str| toggles(&scratch.record(&format!("--scenario {name}")));
    assert_eq!(toggles("clean.txt"), toggles("saved.txt"));
    assert!(toggles("clean.txt").last().is_some_and(|t| (5_102_422..5_153_446).contains(t)));
    scratch.run("record --scenario clean.txt -o goldens").exits(0);
    scratch.run("verify goldens").exits(0);
}

#[test]
fn a_bad_scenario_is_refused_by_line() {
    let scratch = Scratch::new();
    scratch.write("door.bin", resource(&[3, 1, 5, 30, 0xFF]));
    let cases = [
        ("0 start 7", "line 1: start: there is no sound `7`"),
        ("1 key\n0 key", "line 2: `0` is earlier"),
        ("1 end\n2 key", "line 2: this comes after `end`"),
        ("0 jump", "line 1: on the Apple II"),
        ("soon key", "line 1: `soon` is no time"),
    ];
    for (text, cause) in cases {
        scratch.write("s.txt", text);
        scratch.run("compare door.bin --scenario s.txt").fails_with(&format!("s.txt: {cause}"));
    }
}

/// `loop: BIT $C030; LDA $C000; BPL loop; RTS`, which toggles every 11 cycles until a key.
pub const UNTIL_KEY: [u8; 9] = [0x2C, 0x30, 0xC0, 0xAD, 0x00, 0xC0, 0x10, 0xF8, 0x60];

#[test]
fn a_key_from_a_scenario_reaches_the_games_routine() {
    // A build whose type 6 toggles until a key is pressed.
    let mut routine = another_build();
    let table = routine
        .windows(14)
        .position(|it| it[..2] == it[12..] && it[1] == 0xD0 && it[3] == 0xD0)
        .unwrap();
    for entry in [table, table + 12] {
        routine[entry..entry + 2].copy_from_slice(&[0xF0, 0xD2]);
    }
    routine[0x2F0..][..9].copy_from_slice(&UNTIL_KEY);
    let scratch = Scratch::new();
    scratch.write("dump.bin", routine);
    scratch.write("sound.bin", resource(&[6, 1]));
    scratch.write("s.txt", "0 start 0\n1000t key");
    let lines = scratch.record("sound.bin dump.bin --scenario s.txt");
    assert!((990..1010).contains(&figures(&lines)[2]));
    assert_eq!(lines[0]["reference"], "original");
}

#[test]
fn toggles_past_the_end_of_a_finished_sound_are_a_difference() {
    let scratch = Scratch::new();
    let mut lines = vec![json!({ "earwitness": 1, "system": "apple2", "timing": "cycle" })];
    lines.extend(scratch.record("-i 54").into_iter().filter(|line| line["kind"] == "toggle"));
    scratch.write_lines("port.jsonl", &lines);
    scratch.run("compare -i 54 --against port.jsonl").exits(0);
    lines.push(json!({ "kind": "toggle", "t": 9_000_000 }));
    scratch.write_lines("port.jsonl", &lines);
    scratch.run("compare -i 54 --against port.jsonl").exits(1);
}

#[test]
fn an_option_of_another_system_is_refused() {
    let scratch = Scratch::new();
    scratch.write("game.gba", crate::support::DEMO);
    scratch.write("door.bin", resource(&[3, 1, 5, 30, 0xFF]));
    scratch.run("list game.gba --pal").fails_with("--pal does not apply");
    scratch.run("list door.bin --address songs=1").fails_with("--address does not apply");
}
