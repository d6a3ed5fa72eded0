//! What a verdict says, and what can never be "same".

use serde_json::{Value, json};

use crate::support::{Cartridge, DEMO, Scratch};

const SHORT: &str = "-i 0 --length 1";

fn only(kind: &str, lines: &[Value]) -> Vec<Value> {
    lines.iter().filter(|line| line["kind"] == kind).cloned().collect()
}

#[test]
fn the_demos_are_same_and_say_what_they_rest_on() {
    let ran = Scratch::new().run("compare --json").exits(0);
    for item in ran.json()["items"].as_array().unwrap() {
        // Doom's and Redguard's demos, whose ids are names, have no original to stand in for.
        let is_emulated = item["id"].as_str().unwrap().parse::<u32>().is_ok();
        let reference = if is_emulated { "stand-in" } else { "own-recording" };
        assert_eq!((&item["verdict"], &item["reference"]), (&json!("same"), &json!(reference)));
    }
    Scratch::new().run(&format!("compare {SHORT}")).exits(0).says("against stand-in");
}

#[test]
fn a_verdict_gives_its_kinds_timing_events_and_notes() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    // VOICE 0, VOL 100, then three notes and FINE.
    let track =
        cartridge.append(&[0xBD, 0, 0xBE, 100, 0xD3, 60, 100, 0x86, 62, 0x86, 64, 0x86, 0xB1]);
    cartridge.set_song(0, &[track]);
    scratch.write("game.gba", &cartridge.image);
    let item = scratch.run("compare game.gba -i 0 --json").exits(0).item();
    assert_eq!(item["kinds"], json!(["state", "write", "mix"]));
    assert_eq!((&item["timing"], &item["notes"]), (&json!("frame"), &json!(3)));
    let recorded = scratch.record("game.gba -i 0 --kinds state,write,mix");
    assert_eq!(item["events"], recorded.len() - 2);
}

#[test]
fn an_unknown_mixer_records_but_gets_no_verdict_from_a_guess() {
    let scratch = Scratch::new();
    scratch.write("game.gba", crate::mp2k_hacks::with_another_mixer());
    scratch.run("compare game.gba -i 2").fails_with("mixer was not compared");
    scratch.run("render game.gba -i 2 --engine native -o a.wav").fails_with("no native model");
    scratch.run("record game.gba -i 2 -o a.jsonl").exits(0);
    scratch
        .run("compare game.gba --against a.jsonl")
        .exits(0)
        .says("emulated to the cycle against stand-in");
}

#[test]
fn an_empty_song_is_same_with_no_notes() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    cartridge.set_song(1, &[]);
    scratch.write("game.gba", &cartridge.image);
    scratch.run("compare game.gba -i 1").exits(0).says("same").says(" 0 notes");
}

#[test]
fn native_and_foreign_references_are_named_as_such() {
    let scratch = Scratch::new();
    scratch.run(&format!("record {SHORT} --engine native -o own.jsonl")).exits(0);
    scratch.write_foreign("port.jsonl", &scratch.record(&format!("{SHORT} --engine native")));
    scratch.run("diff own.jsonl port.jsonl").exits(0).says("against own-recording");
    scratch.run("diff port.jsonl own.jsonl").exits(0).says("against foreign");
}

#[test]
fn an_unsealed_trace_cannot_claim_to_be_the_original() {
    let scratch = Scratch::new();
    let mut lines = scratch.record(SHORT);
    lines.pop();
    (lines[0]["sealed"], lines[0]["reference"]) = (json!(false), json!("original"));
    scratch.write_lines("a.jsonl", &lines);
    assert_eq!(scratch.run("diff a.jsonl a.jsonl --json").item()["reference"], "foreign");
}

#[test]
fn the_reference_sets_the_length() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 2 --engine native -o long.jsonl").exits(0);
    scratch.run("record -i 0 --length 0.5 --engine native -o short.jsonl").exits(0);
    let item = scratch.run("compare --length 1 --against long.jsonl --json").exits(0).item();
    assert_eq!(item["frames"], 58);
    let item = scratch.run("compare --length 1 --against short.jsonl --json").exits(1).item();
    assert_eq!(item["divergence"]["difference"], "ended-early");
    assert_eq!(item["divergence"]["frame"], 29);
}

#[test]
fn diff_finds_a_shorter_trace_on_either_side() {
    let scratch = Scratch::new();
    let lines = scratch.record(&format!("{SHORT} --engine native"));
    scratch.write_foreign("whole.jsonl", &lines);
    let cut = lines.iter().position(|line| line["frame"] == 30).unwrap();
    scratch.write_foreign("cut.jsonl", &lines[..cut]);
    scratch.run("diff whole.jsonl cut.jsonl").exits(1).says("the candidate stops");
    scratch.run("diff cut.jsonl whole.jsonl").exits(1).says("the reference stops");
}

#[test]
fn a_kind_that_the_candidate_lacks_differs_unless_it_is_left_out() {
    let scratch = Scratch::new();
    scratch.write_foreign("writes.jsonl", &only("write", &scratch.record(SHORT)));
    let against = format!("compare {SHORT} --against writes.jsonl");
    scratch.run(&against).exits(1).says("the candidate has no state or mix").says("--kinds write");
    let item = scratch.run(&format!("{against} --kinds write --json")).exits(0).item();
    assert_eq!(item["kinds"], json!(["write"]));
}

#[test]
fn a_kind_that_the_reference_lacks_is_not_compared_or_claimed() {
    let scratch = Scratch::new();
    scratch.write_foreign("mix.jsonl", &only("mix", &scratch.record(SHORT)));
    scratch.run(&format!("record {SHORT} -o all.jsonl")).exits(0);
    assert_eq!(
        scratch.run("diff mix.jsonl all.jsonl --json").exits(0).item()["kinds"],
        json!(["mix"])
    );
}

#[test]
fn two_emulated_runs_are_compared_to_the_cycle_and_on_dac() {
    let scratch = Scratch::new();
    scratch.run(&format!("record {SHORT} -o a.jsonl")).exits(0);
    let item = scratch.run("compare --length 1 --against a.jsonl --json").exits(0).item();
    assert_eq!(
        (&item["timing"], &item["kinds"]),
        (&json!("cycle"), &json!(["state", "write", "mix", "dac"]))
    );
    scratch.run(&format!("record {SHORT} --kinds state,write,mix -o b.jsonl")).exits(0);
    scratch.run("diff a.jsonl b.jsonl").exits(1).says("the candidate has no dac");
}

#[test]
fn no_events_compared_is_never_same() {
    let scratch = Scratch::new();
    scratch.write_foreign("none.jsonl", &[]);
    scratch.run("diff none.jsonl none.jsonl").fails_with("no events to compare");
    scratch.run(&format!("compare {SHORT} --kinds toggle")).fails_with("no events to compare");
    scratch.run(&format!("compare {SHORT} --kinds dac")).fails_with("no events to compare");
    scratch.run(&format!("compare {SHORT} --against none.jsonl")).exits(1);
}

#[test]
fn an_empty_cut_or_damaged_trace_is_never_same() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 2 -o good.jsonl").exits(0);
    scratch.run("record -i 0 --length 2 -o good.jsonl.zst").exits(0);
    let (text, packed) =
        (String::from_utf8(scratch.read("good.jsonl")).unwrap(), scratch.read("good.jsonl.zst"));
    let without_line = |n: usize| {
        text.split_inclusive('\n')
            .enumerate()
            .filter(|it| it.0 != n)
            .map(|it| it.1)
            .collect::<String>()
    };
    let last = text.lines().count() - 1;
    let late = text.rfind("\"period\":1254").unwrap();
    let cases = [
        (Vec::new(), "empty"),
        (without_line(last).into_bytes(), "its last line is missing"),
        (without_line(last - 1).into_bytes(), "damaged"),
        (text[..text.len() - 30].into(), "cut short"),
        (
            [&text[..late], &text[late..].replace("1254", "1255")].concat().into_bytes(),
            "do not match its hash",
        ),
        (text.replace("\"stand-in\"", "\"original\"").into_bytes(), "do not match its hash"),
        (text.repeat(2).into_bytes(), "goes on after its seal"),
        (packed[..packed.len() - 1].to_vec(), "damaged"),
        (packed[..packed.len() / 2].to_vec(), "damaged"),
    ];
    for (bytes, message) in cases {
        scratch.write("bad/0.jsonl", bytes);
        // The damage lies past the one second that `compare` needs.
        for command in [
            "diff bad/0.jsonl bad/0.jsonl",
            "diff good.jsonl bad/0.jsonl",
            "compare -i 0 --length 1 --against bad/0.jsonl",
            "verify bad",
        ] {
            let ran = scratch.run(command);
            assert!(!ran.out.contains("same"), "{command}: {}", ran.out);
            ran.fails_with(message);
        }
    }
}

#[test]
fn a_trace_saved_with_a_bom_crlf_and_blank_lines_keeps_its_seal() {
    let scratch = Scratch::new();
    let text = scratch.run(&format!("record {SHORT} -o -")).out;
    scratch.write("clean.jsonl", &text);
    scratch.write("saved.jsonl", format!("\u{FEFF}{}", text.replace('\n', "\r\n\r\n").trim_end()));
    scratch.run("diff clean.jsonl saved.jsonl").exits(0);
}

#[test]
fn the_report_decodes_a_write_and_names_its_instruction_track_and_commands() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let track = cartridge.append(&[0xBD, 0, 0xBE, 100, 0x8A, 0xE7, 60, 100, 0xA0, 0xB1]);
    cartridge.set_song(0, &[track]);
    scratch.write("game.gba", &cartridge.image);
    let mut lines = scratch.record("game.gba -i 0 --engine native");
    let nr22 =
        lines.iter_mut().find(|line| line["addr"] == 0x0400_0069 && line["frame"] == 11).unwrap();
    nr22["value"] = json!(nr22["value"].as_u64().unwrap() - 0x10);
    scratch.write_foreign("port.jsonl", &lines);
    scratch
        .run("compare game.gba -i 0 --against port.jsonl")
        .exits(1)
        .says("value differs in NR22.volume")
        .says("frame 11, cycle ")
        .says(", 0:00.213")
        .says("last match  NR51 = 0x22")
        .says("NR22 = 0x98 pace=0 up=1 volume=9, written at 0x0800")
        .says("NR22 = 0x88 pace=0 up=1 volume=8")
        .says("player0.track0 on psg2 ran `N24 60 100, W48`")
        .says("(track byte 5)")
        .says("write differs in 1 frame; the traces rejoin at frame 12");
}

#[test]
fn text_from_a_trace_cannot_drive_the_terminal() {
    let scratch = Scratch::new();
    let state =
        |value| json!({ "kind": "state", "frame": 0, "unit": "\u{1b}[2J", "set": { "x": value } });
    scratch.write_foreign("a.jsonl", &[state(1)]);
    scratch.write_foreign("b.jsonl", &[state(2)]);
    assert!(
        !scratch.run("diff a.jsonl b.jsonl").exits(1).says("\\u{1b}[2J").out.contains('\u{1b}')
    );
}

#[test]
fn characters_that_a_terminal_acts_on_are_spelled_out_in_every_form() {
    let (scratch, name) = (Scratch::new(), "a\u{202E}\u{9B}2J");
    let state = |value| json!({ "kind": "state", "frame": 0, "unit": name, "set": { "x": value } });
    scratch.write_foreign("a.jsonl", &[state(1)]);
    scratch.write_foreign("b.jsonl", &[state(2)]);
    scratch.write(name, DEMO);
    for command in [
        "diff a.jsonl b.jsonl",
        "diff a.jsonl b.jsonl --json",
        "export a.jsonl --to text -o -",
        "export a.jsonl --to csv -o -",
        &format!("record {name} -i 0 --length 0.1 -o -"),
        &format!("list {name}/"),
    ] {
        let ran = scratch.run(command);
        let text = ran.out + &ran.err;
        assert!(
            text.contains("202e") && !text.contains(['\u{202E}', '\u{9B}']),
            "{command}: {text}"
        );
    }
    let divergence = scratch.run("diff a.jsonl b.jsonl --json").item()["divergence"].take();
    assert_eq!(divergence["fields"][0]["unit"], name);
}

#[test]
fn dac_is_compared_if_no_mix_stands_for_it_or_if_it_is_named() {
    let scratch = Scratch::new();
    for (item, by_default) in [("--boot", 1), ("-i 0", 0)] {
        let mut lines = scratch.record(&format!("{item} --length 1"));
        for line in lines.iter_mut().filter(|line| line["kind"] == "dac") {
            let samples = line["samples"].as_str().unwrap();
            line["samples"] = samples.replace(|c| c != '=', "A").into();
        }
        scratch.write_foreign("muted.jsonl", &lines);
        let against = format!("compare {item} --length 1 --against muted.jsonl");
        scratch.run(&against).exits(by_default).says("dac");
        scratch.run(&format!("{against} --kinds write,dac")).exits(1).says("dac.samples[");
    }
}

#[test]
fn a_named_kind_that_is_not_compared_is_an_error() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("compare {SHORT} --kinds write,toggle"))
        .fails_with("of the kind `toggle`");
    scratch.run(&format!("compare {SHORT} --kinds write,dac")).fails_with("of the kind `dac`");
    scratch.write_foreign("mix.jsonl", &only("mix", &scratch.record(SHORT)));
    scratch.run("diff mix.jsonl mix.jsonl --kinds mix,state").fails_with("of the kind `state`");
    // The reference records cues, and neither side has one.
    scratch.run("compare -i 8 --kinds cue,toggle").exits(0);
}

#[test]
fn a_narrowed_verdict_says_what_it_left_out_in_every_form() {
    let scratch = Scratch::new();
    let command = format!("compare {SHORT} --kinds write");
    scratch
        .run(&format!("{command} --junit a.xml --report a.html"))
        .exits(0)
        .says("write (left out: state, mix)");
    for name in ["a.xml", "a.html"] {
        assert!(String::from_utf8(scratch.read(name)).unwrap().contains("left out: state, mix"));
    }
    assert_eq!(
        scratch.run(&format!("{command} --json")).item()["left_out"],
        json!(["state", "mix"])
    );
}

#[test]
fn a_system_with_no_frames_is_compared_only_by_cycle() {
    let scratch = Scratch::new();
    let mut lines = vec![json!({ "earwitness": 1, "system": "apple2", "timing": "cycle" })];
    lines.extend(only("toggle", &scratch.record("-i 101")));
    for (timing, frame_cycles) in [("cycle", 1_000), ("frame", 17_008)] {
        lines[0]["timing"] = json!(timing);
        lines[1..]
            .iter_mut()
            .for_each(|it| it["frame"] = json!(it["t"].as_u64().unwrap() / frame_cycles));
        scratch.write_lines("port.jsonl", &lines);
        for digest in ["", " --digest"] {
            scratch.run(&format!("record -i 101{digest} -o golden.jsonl --force")).exits(0);
            let ran = scratch.run("diff golden.jsonl port.jsonl");
            if timing == "cycle" {
                drop(ran.exits(0))
            } else {
                ran.fails_with("apple2 has no frames")
            }
        }
    }
}

#[test]
fn a_seal_does_not_make_an_impossible_claim_true() {
    let scratch = Scratch::new();
    let (own, native) = (r#""reference":"own-recording""#, r#""engine":"native""#);
    let (original, emulated) = (r#""reference":"original""#, r#""engine":"emulated""#);
    for (item, engine, cause) in [
        ("D_DM2TTL", native, "no original of `doom` can be run"),
        ("D_DM2TTL", emulated, "no original of `doom` can be run"),
        ("CD3", emulated, "no original of `redguard` can be run"),
        ("8", native, "only the emulated engine"),
        ("0 --length 0.1", emulated, "whose timing is never `frame`"),
    ] {
        let forge = |body: &str| body.replace(own, original).replace(native, engine);
        scratch.write("g/a.jsonl", scratch.resealed(&format!("-i {item} --engine native"), forge));
        for command in ["verify g", "diff g/a.jsonl g/a.jsonl", "compare --against g/a.jsonl"] {
            scratch.run(command).fails_with(cause);
        }
    }
}

#[test]
fn ticks_that_only_some_writes_have_are_said_to_be_left_out() {
    let scratch = Scratch::new();
    let mut lines = vec![json!({ "earwitness": 1, "system": "doom", "timing": "cycle" })];
    lines.extend(only("write", &scratch.record("-i D_DM2TTL")));
    lines[1].as_object_mut().unwrap().remove("tick");
    scratch.write_lines("port.jsonl", &lines);
    for digest in ["", " --digest"] {
        scratch.run(&format!("record -i D_DM2TTL{digest} -o golden.jsonl --force")).exits(0);
        scratch.run("diff golden.jsonl port.jsonl").exits(0).says("(left out: tick)");
    }
}
