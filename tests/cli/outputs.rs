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

#[cfg(unix)]
#[test]
fn pipes_and_devices_are_written_to_and_never_replaced() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink("/dev/stdout", scratch.path("out.xml")).unwrap();
    let ran = scratch.run("compare -i 8 --junit out.xml --force").exits(0);
    assert!(ran.out.starts_with("<?xml") && ran.out.ends_with("</testsuites>\n"), "{}", ran.out);
    assert!(ran.err.starts_with("same") && scratch.path("out.xml").is_symlink());
    scratch.shell("echo first >log; earwitness compare -i 8 --junit out.xml >>log").exits(0);
    assert!(scratch.read("log").starts_with(b"first\n<?xml"));

    scratch.run("render -i 8 -o a.wav").exits(0);
    let through_fifo =
        "mkfifo fifo; cat fifo >b.wav & earwitness render -i 8 -o fifo; wait; test -p fifo";
    scratch.shell(through_fifo).exits(0);
    scratch.shell("earwitness render -i 8 -o /dev/stdout | cat >c.wav").exits(0);
    assert!(["b.wav", "c.wav"].iter().all(|name| scratch.read(name) == scratch.read("a.wav")));
    scratch.run("record -i 8 -o /dev/null").exits(0);
}

#[test]
fn the_page_and_the_junit_file_cannot_be_one() {
    let scratch = Scratch::new();
    for junit in ["./r.html", "new/../r.html"] {
        let command = format!("compare -i 8 --report r.html --junit {junit} --force");
        scratch.run(&command).fails_with("name the same file");
    }
    assert!(scratch.names("").is_empty());
}

#[test]
fn an_early_error_takes_the_place_of_the_last_runs_verdicts() {
    let scratch = Scratch::new();
    scratch.run("record -i 8 -o goldens").exits(0);
    let text = |name| String::from_utf8(scratch.read(name)).unwrap();
    for failing in ["verify missing", "compare missing", "compare -i 7777", "diff - -"] {
        let reports = "--junit r.xml --report r.html --force";
        scratch.run(&format!("verify goldens {reports}")).exits(0);
        assert!(text("r.xml").contains(r#"errors="0""#) && text("r.html").contains(": same"));
        scratch.run(&format!("{failing} {reports}")).exits(2);
        assert!(text("r.xml").contains(r#"errors="1""#) && text("r.html").contains(": error"));
    }
    // An earlier report is no input, although the search for games opens it.
    scratch.write("sounds.hex", include_bytes!("../../roms/apple2/sounds.hex"));
    scratch.run("verify goldens . --junit r.xml --force").exits(0);
    scratch.shell("earwitness verify goldens --junit r.xml --force --exec 'kill -9 $PPID'; true");
    assert!(text("r.xml").contains("the run did not finish"));
}

#[test]
fn a_playlist_keeps_the_songs_that_were_not_rendered_again() {
    let scratch = Scratch::new();
    scratch.run("render -i 8 -i 9 -i 39 --length 1 -o music").exits(0);
    let entries = || {
        let list = String::from_utf8(scratch.read("music/playlist.m3u")).unwrap();
        list.lines().skip(1).map(|it| it.split(',').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    scratch.run("render -i 54 -i 9 --length 2 -o music --force").exits(0);
    assert_eq!(entries(), "#EXTINF:1 8.wav #EXTINF:2 9.wav #EXTINF:1 39.wav #EXTINF:2 54.wav");
    scratch.run("render -i 8 --length 3 -o music --force").exits(0);
    assert_eq!(entries(), "#EXTINF:3 8.wav #EXTINF:2 9.wav #EXTINF:1 39.wav #EXTINF:2 54.wav");
}
