//! Other people's programs, through pipes and `--exec`; digests; JUnit.

use std::process::Command;

use serde_json::json;

use crate::support::{DEMO, Scratch};

/// The program in the manual, compiled as `port`, and with a slip as `slip`.
fn with_ports() -> Scratch {
    let (scratch, page) = (Scratch::new(), include_str!("../../docs/ports.md"));
    let source = page.split("```c").nth(1).unwrap().split("```").next().unwrap();
    for (name, source) in [("port", source.to_owned()), ("slip", source.replace(": 130", ": 131"))]
    {
        scratch.write("port.c", source);
        assert!(
            Command::new("cc")
                .args(["port.c", "-o", name])
                .current_dir(scratch.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    scratch
}

#[test]
fn the_manuals_program_is_the_same_through_a_pipe_and_by_exec() {
    let scratch = with_ports();
    scratch.shell("./port | earwitness compare -i 101 --against -").exits(0).says("1599 events");
    scratch.shell("./slip | earwitness compare -i 101 --against -").exits(1).says("1 cycle late");
    scratch.run("record -i 101 -o goldens/").exits(0);
    scratch
        .shell("earwitness verify goldens --exec './port {id}'")
        .exits(0)
        .says("foreign trace to the cycle");
    scratch.shell("earwitness verify goldens --exec ./slip").exits(1);
    scratch.shell("./port | earwitness diff goldens/101.jsonl.zst -").exits(0);
}

#[test]
fn a_program_that_fails_stalls_or_prints_nothing_never_passes() {
    let scratch = with_ports();
    scratch.run("record -i 101 -o goldens/").exits(0);
    let verify = |command: &str| {
        scratch.shell(&format!("earwitness verify goldens --timeout 2 --exec '{command}'"))
    };
    verify("./port; exit 3").fails_with("the program failed (exit status: 3)");
    verify("./port | head -9; exec sleep 60").fails_with("printed nothing for 2s");
    verify("true").fails_with("the file is empty");
    verify("./port | head -1").exits(1);
}

#[test]
fn a_port_may_print_for_ever() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 0.2 --kinds write -o goldens/").exits(0);
    let mut lines = scratch.record("-i 0 --length 0.2 --kinds write");
    lines.retain(|line| line["kind"] == "write");
    scratch.write_foreign("start.jsonl", &lines);
    let endless = r#"cat start.jsonl; seq 100 99999999 | sed "s/.*/{\"kind\":\"write\",\"frame\":&,\"addr\":1,\"size\":1,\"value\":0}/""#;
    scratch.write("endless.sh", endless);
    scratch
        .shell("earwitness verify goldens --exec 'sh endless.sh'")
        .exits(0)
        .says("(left out: exit status)");
    scratch
        .shell("sh endless.sh | earwitness compare -i 0 --length 0.2 --kinds write --against -")
        .exits(0);
}

#[test]
fn an_id_from_a_golden_is_not_run_by_the_shell() {
    let scratch = Scratch::new();
    let header =
        json!({ "earwitness": 1, "system": "apple2", "timing": "cycle", "item": "1;touch made" });
    scratch.write_lines("goldens/a.jsonl", &[header, json!({ "kind": "toggle", "t": 1 })]);
    scratch
        .shell("earwitness verify goldens --exec 'echo {id}'")
        .fails_with("is not put into a command");
    scratch.shell(r#"earwitness verify goldens --exec 'echo "$EARWITNESS_HEADER"; tail -1 goldens/a.jsonl'"#).exits(0);
    assert_eq!(scratch.names(""), ["goldens"]);
}

#[test]
fn inputs_are_found_in_folders_and_a_missing_one_is_skipped_in_junit() {
    let scratch = Scratch::new();
    scratch.write("game.gba", [DEMO, b"another game"].concat());
    scratch.run("record game.gba -i 2 --length 0.2 -o goldens/<a>&.jsonl").exits(0);
    scratch.run("record -i 8 -o goldens/").exits(0);
    std::fs::create_dir_all(scratch.path("roms/gba")).unwrap();
    scratch.run("verify goldens roms --junit out.xml").exits(2);
    let xml = String::from_utf8(scratch.read("out.xml")).unwrap();
    assert!(xml.contains(r#"tests="2" skipped="1" failures="0" errors="0""#), "{xml}");
    let (_, case) =
        xml.split_once(r#"name="2" classname="goldens/&lt;a&gt;&amp;.jsonl">"#).expect(&xml);
    assert!(case.trim_start().starts_with(r#"<skipped message="no engine"#), "{xml}");

    std::fs::rename(scratch.path("game.gba"), scratch.path("roms/gba/renamed.bin")).unwrap();
    scratch.run("verify goldens roms --junit out.xml").fails_with("--force");
    scratch.run("verify goldens roms --junit out.xml --force").exits(0);
    scratch
        .run("verify goldens roms --junit goldens/8.jsonl.zst --force")
        .fails_with("also an input");
}

#[test]
fn digests_of_every_system_verify_and_hold_no_values() {
    let scratch = Scratch::new();
    scratch.run("record -i 2 -i 104 -i D_STALKS -i CDTOUR --digest -o goldens").exits(0);
    scratch.run("verify goldens").exits(0).says("4 same").says("digests");
    scratch.shell("earwitness verify goldens --exec 'earwitness record -i {id} -o -'").exits(0);
    for line in &scratch.record("-i 2 --digest")[1..] {
        let allowed = ["kind", "t", "frame", "digest", "stamps"];
        assert!(
            line["kind"].is_null()
                || line.as_object().unwrap().keys().all(|key| allowed.contains(&key.as_str()))
        );
    }
    scratch.run("render goldens/2.jsonl.zst -o a.wav").fails_with("holds no sound");
}

#[test]
fn a_digest_finds_the_first_bad_frame_and_its_kind() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 1 --digest -o digest.jsonl").exits(0);
    let mut lines = scratch.record("-i 0 --length 1");
    lines.retain(|line| line["kind"].is_string() && line["kind"] != "dac");
    scratch.write_foreign("port.jsonl", &lines);
    scratch.run("diff digest.jsonl port.jsonl").exits(0);

    let slips = [
        ("write", "value", json!(1)),
        ("mix", "period", json!(7)),
        ("state", "set", json!({ "tempo": 9 })),
    ];
    for (kind, member, value) in slips {
        let mut lines = lines.clone();
        let line = lines
            .iter_mut()
            .find(|it| it["kind"] == kind && it["frame"].as_u64() > Some(20))
            .unwrap();
        line[member] = value;
        let frame = line["frame"].clone();
        scratch.write_foreign("port.jsonl", &lines);
        for files in ["digest.jsonl port.jsonl", "port.jsonl digest.jsonl"] {
            let divergence =
                scratch.run(&format!("diff {files} --json")).exits(1).item()["divergence"].take();
            assert_eq!((&divergence["kind"], &divergence["frame"]), (&json!(kind), &frame));
        }
    }
}

#[test]
fn a_digest_keeps_cycles_and_is_updated_as_a_digest() {
    let scratch = with_ports();
    scratch.run("record -i 101 --digest -o goldens/101.jsonl").exits(0);
    scratch.run("verify goldens --exec ./port").exits(0);
    scratch.run("verify goldens --exec ./slip").exits(1).says("timing differs");

    // A well-sealed golden of another sound, under this one's name.
    let whole = scratch.read("goldens/101.jsonl");
    let renamed = |body: &str| body.replace(r#""item":"104""#, r#""item":"101""#);
    scratch.write("goldens/101.jsonl", scratch.resealed("-i 104 --digest", renamed));
    scratch.run("verify goldens --update").exits(0);
    assert_eq!(scratch.read("goldens/101.jsonl"), whole);
}
