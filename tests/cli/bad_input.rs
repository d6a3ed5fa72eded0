//! Bad input gets an error that names the cause.

use crate::support::{Cartridge, DEMO, Scratch};

#[test]
fn a_file_that_is_no_cartridge() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "Dear diary".repeat(100));
    scratch.write("empty.gba", "");
    scratch.run("list notes.txt").fails_with("notes.txt: not recognised");
    scratch.run("compare empty.gba").fails_with("empty.gba: not recognised");
    scratch.run("list absent.gba").fails_with("absent.gba: No such file");
    scratch.run("list --driver notes.txt").fails_with("notes.txt: this is no GBA cartridge");
}

#[test]
fn a_cartridge_with_no_mp2k() {
    let scratch = Scratch::new();
    scratch.write("game.gba", [&DEMO[..0xC0], &[0x11; 4096]].concat());
    scratch.run("compare game.gba").fails_with("game.gba: no MP2K sound driver found");
}

#[test]
fn junk_entries_are_reported_and_the_other_songs_go_on() {
    let scratch = Scratch::new();
    for (junk, cause) in [(0x00AA_AAAA, "outside the cartridge"), (0x0800_00A0, "no song")] {
        let mut cartridge = Cartridge::new(&scratch);
        cartridge.set_entry(1, junk, 0);
        scratch.write("game.gba", &cartridge.image);
        let ran = scratch.run("compare game.gba --length 0.5 --json");
        let verdicts: Vec<_> = ran.json()["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["verdict"].clone())
            .collect();
        assert_eq!(verdicts, ["same", "error", "same"]);
        ran.fails_with(cause);
        scratch.run("list game.gba").exits(0).says("1  error: its table entry points at");
    }
}

#[test]
fn a_song_that_loops_without_waiting() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let track = cartridge.looping_track(&[0x85], &[0xBE, 100]);
    cartridge.set_song(0, &[track]);
    scratch.write("game.gba", &cartridge.image);
    for command in [
        "compare",
        "compare --length 5",
        "record --length 5 -o out",
        "render --length 5 --engine native -o out",
    ] {
        scratch.run(&format!("{command} game.gba -i 0")).fails_with("loops without waiting");
    }
    assert!(scratch.names("out").is_empty());
}

#[test]
fn songs_on_which_the_original_runs_wild_are_errors() {
    let scratch = Scratch::new();
    let cases: [(&[u8], &str); 5] = [
        (&[0xCD, 99, 0xB1], "no XCMD 99"),
        (&[0xB9, 0, 200, 1, 0xB1], "MEMACC uses byte 200"),
        (&[0xB2, 0, 0, 0, 2], "outside the cartridge"),
        (&[60, 0xB1], "before any command"),
        (&[0xCD, 2, 5, 0xD4, 60, 0xB1], "PSG channel 5"),
    ];
    for (commands, cause) in cases {
        let mut cartridge = Cartridge::new(&scratch);
        let track = cartridge.append(commands);
        cartridge.set_song(0, &[track]);
        scratch.write("game.gba", &cartridge.image);
        scratch.run("compare game.gba -i 0").fails_with(cause);
    }
}

#[test]
fn bad_options() {
    let scratch = Scratch::new();
    scratch.run("compare -i 999").fails_with("there is no item `999`");
    scratch.run("compare --length soon").fails_with("is no time");
    scratch.run("compare --length 7:00:00").fails_with("limit of 6 hours");
    scratch.run("compare --kinds notes").fails_with("expected one of `cue`");
    scratch.run("render -i 0 --loops 0 -o a.wav").fails_with("--loops");
    scratch.run("render -i 0 --loops 100000 -o a.wav").fails_with("limit of 6 hours");
    scratch.run("render -i 0 -o a.mp3").fails_with("must end in .wav or .flac");
    scratch.run("render -o a.wav").fails_with("do not fit one file");
    assert!(scratch.names(".").is_empty());
}

#[test]
fn a_golden_that_would_take_years_to_reach_is_refused() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let header = r#"{"earwitness":1,"system":"gba","timing":"frame","item":"0"}"#;
    scratch
        .write("far/a.jsonl", format!("{header}\n{}", r#"{"kind":"toggle","frame":4000000000}"#));
    scratch.run("verify far game.gba").fails_with("longer than the limit of 6 hours");
}

#[test]
fn a_bad_line_in_a_trace_is_named_by_file_line_and_cause() {
    let scratch = Scratch::new();
    let cases = [
        (r#"{"kind":"write","frame":0,"addr":1,"size":1}"#, "`value` is missing"),
        (r#"{"kind":"write","frame":0,"addr":1,"size":1,"value":256}"#, "`value` 256 does not fit"),
        (r#"{"kind":"toggle"}"#, "`frame` is missing"),
        (r#"{"kind":"mix","frame":0,"left":"!","right":"","period":1}"#, "`left` is not base64"),
        (r#"{"kind":"chord","frame":0}"#, "unknown variant `chord`"),
        (r#"{"kind":"note","frame":0,"track":0,"key":300,"velocity":1}"#, "`key`: invalid value"),
    ];
    for (line, cause) in cases {
        scratch.write(
            "a.jsonl",
            format!("{{\"earwitness\":1,\"system\":\"gba\",\"timing\":\"frame\"}}\n\n{line}\n"),
        );
        scratch.run("diff a.jsonl a.jsonl").fails_with(&format!("a.jsonl: line 3: {cause}"));
    }
    scratch.write("a.jsonl", r#"{"earwitness":2}"#);
    scratch.run("diff a.jsonl a.jsonl").fails_with("trace format 2 is unknown");
}

#[test]
fn a_file_in_the_wrong_place_is_told_where_it_goes() {
    let scratch = Scratch::new();
    scratch.run("render -i 8 -o a.wav").exits(0);
    scratch.run("list a.wav").fails_with("recordings go to diff or --against");
    scratch.write("disc.bin", [7; 2352]);
    scratch.write("disc.cue", "FILE disc.bin BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00");
    scratch.run("list disc.bin").fails_with("try disc.cue");
    scratch.run("record -i 8 -o a.jsonl").exits(0);
    scratch.run("render a.jsonl --loops 3 -o b.wav").fails_with("one finished run");
    scratch.run("export a.jsonl --engine native -o b.csv").fails_with("one finished run");
}
