//! Where files go, and what protects those that exist.

use crate::support::{DEMO, Scratch};

#[test]
fn recordings_are_byte_identical_whatever_the_jobs_and_the_folder() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    scratch.write("elsewhere/game.gba", DEMO);
    scratch.run("record game.gba --length 2 --jobs 1 -o one").exits(0);
    scratch.run("record elsewhere/game.gba --length 2 --jobs 3 -o three").exits(0);
    assert_eq!(scratch.names("one"), ["0.jsonl.zst", "1.jsonl.zst", "2.jsonl.zst"]);
    for name in scratch.names("one") {
        assert_eq!(scratch.read(&format!("one/{name}")), scratch.read(&format!("three/{name}")));
    }
}

#[test]
fn both_arm_cores_record_the_same_bytes() {
    let scratch = Scratch::new();
    for item in ["-i 0", "--boot"] {
        let record = |cores: &str| {
            scratch.run(&format!("record {item} --length 2 {cores} -o -")).exits(0).out
        };
        assert!(
            record("--core own") == record("--core armv4t-emu")
                && record("--cross-check") == record("--core own")
        );
    }
}

#[test]
fn plain_compressed_and_piped_traces_hold_the_same_text() {
    let scratch = Scratch::new();
    let piped = scratch.run("record -i 2 --length 1 -o -").exits(0).out.into_bytes();
    scratch.run("record -i 2 --length 1 -o a.JSONL").exits(0);
    scratch.run("record -i 2 --length 1 -o a.jsonl.zst").exits(0);
    assert_eq!(scratch.read("a.JSONL"), piped);
    assert_eq!(zstd::decode_all(&scratch.read("a.jsonl.zst")[..]).unwrap(), piped);
}

#[test]
fn an_existing_file_is_replaced_only_with_force() {
    let scratch = Scratch::new();
    for (command, name) in [("record", "a.jsonl"), ("render", "a.wav")] {
        scratch.write(name, "precious");
        let command = format!("{command} -i 0 --length 0.2 -o {name}");
        scratch.run(&command).fails_with("--force replaces it");
        assert_eq!(scratch.read(name), b"precious");
        scratch.run(&format!("{command} --force")).exits(0);
        assert!(scratch.read(name).len() > 1000);
    }
    assert_eq!(scratch.names("."), ["a.jsonl", "a.wav"]);
}

#[test]
fn a_failure_halfway_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::new();
    let trace = scratch.run("record -i 0 --length 2 -o -").out;
    scratch.write("cut.jsonl", &trace[..trace.len() / 2]);
    scratch.write("a.wav", "precious");
    scratch.run("render cut.jsonl -o a.wav --force").fails_with("cut.jsonl: line");
    assert_eq!(scratch.read("a.wav"), b"precious");
    assert_eq!(scratch.names("."), ["a.wav", "cut.jsonl"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    scratch.run("record game.gba -i 2 -o ./game.gba --force").fails_with("also an input");
    assert_eq!(scratch.read("game.gba"), DEMO);
}
