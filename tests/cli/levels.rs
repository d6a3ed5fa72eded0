//! `--level audible`, `--tolerance` on `mix`, and `--align order`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::patterns::{compare, write_port};
use crate::support::{Cartridge, Scratch};

const NR22: u32 = 0x0400_0069;
const NR24: u32 = 0x0400_006D;

/// Makes an event as a port for a PC has it: no DMA, timers, mix or bookkeeping, and its PCM channels
/// the other way round.
fn as_on_a_pc(event: &mut Value) -> bool {
    const KEPT: [&str; 8] = [
        "status",
        "voice_type",
        "wave",
        "frequency",
        "left_gain",
        "right_gain",
        "samples_left",
        "reverb",
    ];
    if let Some(number) = event["unit"].as_str().and_then(|it| it.strip_prefix("pcm")) {
        event["unit"] = json!(format!("pcm{}", 11 - number.parse::<u8>().unwrap()));
    }
    if let Some(set) = event.get_mut("set").and_then(Value::as_object_mut) {
        set.retain(|field, _| KEPT.contains(&&**field));
    }
    event["kind"] == "state" || event["addr"].as_u64().is_some_and(|it| it < 0x0400_00A0)
}

#[test]
fn a_port_with_its_own_channels_and_no_dma_is_the_same_to_the_ear() {
    let scratch = Scratch::new();
    write_port(&scratch, as_on_a_pc);
    scratch.run(&compare("")).exits(1);
    let ran = scratch.run(&compare("--level Audible --report a.html")).exits(0);
    ran.says("at the level audible by frame").says("left out: mix");
    scratch.run("record -i 1 --length 4 -o goldens/").exits(0);
    scratch.shell("earwitness verify goldens --exec 'cat port.jsonl' --level audible").exits(0);
    scratch.run("diff goldens/1.jsonl.zst port.jsonl --level audible").exits(0);
    scratch.run("verify goldens --level audible").exits(0);
}

#[test]
fn a_silent_song_is_the_same_and_a_field_that_a_port_does_not_give_is_said_to_be_left_out() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    cartridge.set_song(0, &[]);
    scratch.write("game.gba", &cartridge.image);
    scratch.run("compare game.gba -i 0 --level audible").exits(0);
    write_port(&scratch, |event| {
        event.get_mut("set").and_then(Value::as_object_mut).map(|set| set.remove("samples_left"));
        true
    });
    scratch.run(&compare("--level audible")).exits(0).says("left out: mix, pcm.speed");
    scratch
        .run("compare game.gba -i 0 --level audible --against port.jsonl --length 1")
        .exits(1)
        .says("extra voice");
}

#[test]
fn whatever_can_be_heard_of_a_voice_is_a_difference() {
    let scratch = Scratch::new();
    for (field, factor, named) in [
        ("wave", 0.5, "pcm.wave"),
        ("frequency", 1.001, "pcm.frequency"),
        ("left_gain", 0.9, "pcm.left_gain, in its attack"),
        ("right_gain", 1.1, "pcm.right_gain"),
        ("reverb", 0.5, "pcm.reverb"),
        ("samples_left", 1.05, "pcm.speed"),
        ("samples_left", 0.0, "pcm.s"),
        ("status", 0.0, "missing voice"),
    ] {
        write_port(&scratch, |event| {
            if let Some(value) = event.pointer_mut(&format!("/set/{field}")) {
                *value = json!((value.as_f64().unwrap() * factor) as i64);
            }
            as_on_a_pc(event)
        });
        scratch.run(&compare("--level audible --report a.html --force")).exits(1).says(named);
    }
    scratch.run(&compare("--level audible --only pcm.frequency")).exits(1).says("missing voice");
    scratch.run(&compare("--level audible --ignore pcm")).exits(0).says("left out: mix, pcm");
    write_port(&scratch, |event| {
        if let Some(left) = event.pointer_mut("/set/samples_left") {
            *left = json!(left.as_i64().unwrap() + 100);
        }
        true
    });
    scratch.run(&compare("--level audible")).exits(1).says("pcm.start");
}

#[test]
fn a_port_whose_gains_are_always_zero_is_not_judged_by_its_envelopes() {
    let scratch = Scratch::new();
    write_port(&scratch, |event| {
        if let Some(set) = event.get_mut("set").and_then(Value::as_object_mut) {
            set.retain(|field, _| !field.ends_with("_gain"));
        }
        true
    });
    scratch.run(&compare("--level audible")).exits(1).says("missing voice");
}

#[test]
fn a_mixer_that_stores_no_gains_is_heard_by_its_envelopes() {
    let scratch = Scratch::new();
    let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/traces/golden-sun/0.jsonl.zst");
    let text = String::from_utf8(zstd::decode_all(std::fs::File::open(golden).unwrap()).unwrap());
    let mut trace: Vec<Value> =
        text.unwrap().lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    for (unit, status) in [("none", 0), ("pcm", 1)] {
        let events = trace
            .iter_mut()
            .filter(|it| it["unit"].as_str().is_some_and(|it| it.starts_with(unit)));
        events.filter_map(|it| it.pointer_mut("/set/envelope")).for_each(|it| *it = json!(40));
        scratch.write_foreign("port.jsonl", &trace);
        scratch.run(&format!("diff {golden} port.jsonl --level audible")).exits(status);
    }
}

#[test]
fn the_psg_counts_by_what_it_plays_and_not_by_its_writes() {
    let scratch = Scratch::new();
    let trace = scratch.record("-i 1 --length 4 --kinds state,write");
    let verdict = |edit: &dyn Fn(&mut Vec<Value>, usize)| {
        let mut trace = trace.clone();
        let is_note = |pair: &[Value]| {
            pair[0]["addr"] == NR22
                && pair[0]["value"].as_u64() > Some(16)
                && pair[1]["addr"] == NR24
        };
        let note = trace.windows(2).position(is_note).unwrap();
        edit(&mut trace, note);
        scratch.write_foreign("port.jsonl", &trace);
        scratch.run(&compare("--level audible"))
    };
    verdict(&|trace, note| trace.insert(note + 1, trace[note + 1].clone())).exits(0);
    verdict(&|trace, note| trace[note]["value"] = json!(0xF0)).exits(1).says("psg2.volume");
    // An envelope counts only from the next trigger.
    verdict(&|trace, note| trace.swap(note, note + 1)).exits(1).says("psg2");
    verdict(&|trace, note| drop(trace.remove(note + 1))).exits(1).says("psg2");
    verdict(&|trace, _| {
        trace
            .iter_mut()
            .filter(|it| it["addr"] == 0x0400_0084)
            .for_each(|it| it["value"] = json!(0))
    })
    .exits(1);
    verdict(&|trace, _| trace.retain(|it| it["kind"] == "state")).exits(1).says("has no write");
    verdict(&|trace, _| trace.retain(|it| it["frame"].as_u64() < Some(100)))
        .exits(1)
        .says("ended early");
}

#[test]
fn a_cartridge_with_no_known_driver_is_never_the_same_by_its_psg_alone() {
    let scratch = Scratch::new();
    scratch.write_foreign("port.jsonl", &scratch.record("--boot --length 1 --kinds write"));
    scratch
        .run("compare --boot --length 1 --against port.jsonl --level audible")
        .exits(1)
        .says("no dac");
}

#[test]
fn dooms_writes_that_change_nothing_cannot_be_heard() {
    let scratch = Scratch::new();
    let mut trace = scratch.record("-i D_RUNNIN --length 2");
    trace.pop();
    trace[0] = json!({ "earwitness": 1, "system": "doom", "timing": "frame" });
    let middle = trace.len() - 20;
    trace.insert(middle, trace[middle].clone());
    scratch.write_lines("port.jsonl", &trace);
    let against = "compare -i D_RUNNIN --length 2 --against port.jsonl";
    scratch.run(against).exits(1);
    scratch.run(&format!("{against} --level audible")).exits(0);
    scratch
        .run(&format!("{against} --align order"))
        .exits(1)
        .says("order")
        .says("the candidate lacks");
    scratch.write_lines("port.jsonl", &trace[..middle / 2]);
    scratch.run(&format!("{against} --align order")).exits(1).says("ended early");
    trace[middle]["value"] = json!(trace[middle]["value"].as_u64().unwrap() ^ 1);
    scratch.write_lines("port.jsonl", &trace);
    scratch.run(&format!("{against} --level audible")).exits(1);
}

/// Replaces each sample of a `mix` event by what `samples` makes of it and the next.
fn remix(event: &mut Value, samples: impl Fn(i32, i32) -> Vec<i32>) -> bool {
    for side in ["left", "right"].into_iter().filter(|_| event["kind"] == "mix").collect::<Vec<_>>()
    {
        let old: Vec<i32> = BASE64_STANDARD
            .decode(event[side].as_str().unwrap())
            .unwrap()
            .into_iter()
            .map(|it| (it as i8).into())
            .collect();
        let new = (0..old.len()).flat_map(|n| samples(old[n], old[(n + 1).min(old.len() - 1)]));
        event[side] = json!(
            BASE64_STANDARD.encode(new.map(|it| it.clamp(-128, 127) as u8).collect::<Vec<_>>())
        );
    }
    true
}

#[test]
fn a_mixer_at_another_rate_with_other_rounding_is_the_same_within_a_tolerance() {
    let scratch = Scratch::new();
    write_port(&scratch, |event| {
        remix(event, |a, b| [0, 1, 2].map(|n| a + (b - a) * n / 3 + 2 + (a & 1)).into())
    });
    scratch.run(&compare("")).exits(1).says("--tolerance");
    let item = scratch.run(&compare("--tolerance -20 --json")).exits(0).item();
    assert!((-40.0..-20.0).contains(&item["mix_null"]["worst_db"].as_f64().unwrap()), "{item}");
    scratch.run(&compare("--tolerance -45 --report a.html")).exits(1).says("it nulls to");
    scratch.run(&compare("--tolerance -20 --ignore mix")).fails_with("--tolerance applies only");
    scratch.run(&compare("--tolerance 0")).fails_with("from -120 to -1 dB");
}

#[test]
fn a_tolerance_forgives_no_gain_click_or_missing_frame() {
    let scratch = Scratch::new();
    write_port(&scratch, |event| remix(event, |a, _| vec![a / 2]));
    scratch.run(&compare("--tolerance -20")).exits(1);
    write_port(&scratch, |event| {
        event["frame"] != 90 || remix(event, |a, b| vec![if a > b { 0 } else { a }])
    });
    scratch.run(&compare("--tolerance -20")).exits(1).says("frame 90").says("rejoin at frame 91");
    // A loud tone between the reference's samples, and an offset that swings from frame to frame.
    write_port(&scratch, |event| remix(event, |a, _| vec![a, a + 60]));
    scratch.run(&compare("--tolerance -20")).exits(1);
    write_port(&scratch, |event| {
        let offset = if event["frame"].as_u64().unwrap() % 2 == 0 { 8 } else { -8 };
        remix(event, |a, _| vec![a + offset])
    });
    scratch.run(&compare("--tolerance -20")).exits(1);
    write_port(&scratch, |event| {
        for side in
            ["left", "right"].into_iter().filter(|_| event["kind"] == "mix").collect::<Vec<_>>()
        {
            let first = BASE64_STANDARD.decode(event[side].as_str().unwrap()).unwrap()[0];
            event[side] = json!(BASE64_STANDARD.encode([first]));
        }
        true
    });
    scratch.run(&compare("--tolerance -20")).exits(1);
    write_port(&scratch, |event| event["frame"] != 90 || event["kind"] != "mix");
    scratch.run(&compare("--tolerance -20")).exits(1).says("frame 90");
}

type Edit<'a> = &'a dyn Fn(&mut Vec<Value>);

/// A cartridge that resets the sound registers through the BIOS, and then starts the demo.
fn with_reset(scratch: &Scratch) {
    let mut cartridge = Cartridge::new(scratch);
    let branch = |from: u32, to: u32| 0xEA00_0000 | (to.wrapping_sub(from + 8) >> 2 & 0xFF_FFFF);
    let start = cartridge.end();
    // mov r0, #0x40; swi RegisterRamReset
    cartridge.append(&crate::boot::bytes(&[
        0xE3A0_0040,
        0xEF01_0000,
        branch(start + 8, 0x0800_00C0),
    ]));
    cartridge.image[..4].copy_from_slice(&branch(0x0800_0000, start).to_le_bytes());
    scratch.write("game.gba", &cartridge.image);
}

#[test]
fn another_emulator_is_compared_by_order_and_without_the_substitute_bioss_writes() {
    let scratch = Scratch::new();
    with_reset(&scratch);
    let ours = scratch.record("game.gba --boot --length 2 --kinds write");
    let last_frame = ours.last().unwrap()["frame"].as_u64().unwrap();
    let verdict = |delay: u64, edit: Edit, options: &str| {
        let reset =
            json!({ "kind": "write", "frame": 0, "addr": 0x0400_0084, "size": 2, "value": 128 });
        let mut theirs: Vec<Value> =
            ours[1..].iter().filter(|it| it["pc"].as_u64() > Some(0x4000)).cloned().collect();
        theirs.iter_mut().for_each(|it| it["frame"] = json!(it["frame"].as_u64().unwrap() + delay));
        theirs.retain(|it| it["frame"].as_u64() <= Some(last_frame));
        theirs.insert(0, reset);
        edit(&mut theirs);
        scratch.write_foreign("theirs.jsonl", &theirs);
        scratch.run(&format!("compare game.gba --boot --length 2 --against theirs.jsonl {options}"))
    };
    verdict(0, &|_| {}, "--kinds write").exits(0).says("the substitute firmware's writes");
    verdict(9, &|_| {}, "--kinds write").exits(1).says("--align order");
    let ran = verdict(9, &|_| {}, "--align order").exits(0);
    ran.says("offset by +9 frames").says("what the offset moves past the end");
    let edits: [Edit; 5] = [
        &|it| it[1]["value"] = json!(1),
        &|it| it.swap(60, 61),
        &|it| drop(it.remove(70)),
        &|it| it.insert(70, it[70].clone()),
        &|it| it.truncate(it.len() - 30),
    ];
    for edit in edits {
        verdict(9, edit, "--align order --all --report a.html --force").exits(1);
    }
    // The offset excuses only the very end, and `--from` passes over an earlier difference.
    verdict(60, &|_| {}, "--align order").exits(1).says("ended early");
    verdict(9, &|it| it[1]["value"] = json!(1), "--align order --from 1")
        .exits(0)
        .says("+9 frames");
    verdict(0, &|_| {}, "--align order --level audible").fails_with("only to the level `exact`");
}

#[test]
fn options_for_traces_are_refused_for_recordings() {
    let scratch = Scratch::new();
    scratch.run("render -i 2 --length 0.2 -o a.wav").exits(0);
    for options in ["--level audible", "--ignore mix", "--all", "--from 1", "--align order"] {
        scratch
            .run(&format!("diff a.wav a.wav {options}"))
            .fails_with("do not apply to recordings");
    }
}
