//! `verify`, and the goldens in `traces/`.

use serde_json::{Value, json};

use crate::support::{Cartridge, Scratch};

#[test]
fn the_native_driver_matches_every_golden_with_no_game_present() {
    let scratch = Scratch::new();
    let traces = concat!(env!("CARGO_MANIFEST_DIR"), "/traces");
    std::os::unix::fs::symlink(traces, scratch.path("traces")).unwrap();
    let json = scratch.run("verify traces --json").exits(0).json();
    let items = json["items"].as_array().unwrap();
    assert!(items.iter().all(|item| item["verdict"] == "same"));
    assert!(items.iter().filter(|item| item["reference"] == "original").count() >= 25);
}

fn engines(item: &Value) -> Vec<&str> {
    item["engines"].as_array().unwrap().iter().map(|it| it["engine"].as_str().unwrap()).collect()
}

/// A scratch folder with `game.gba`, which is not the bundled cartridge.
fn with_game() -> Scratch {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    cartridge.append(b"another hash");
    scratch.write("game.gba", &cartridge.image);
    scratch
}

#[test]
fn a_golden_runs_on_both_engines_and_finds_its_game_by_hash() {
    let scratch = with_game();
    scratch.run("record game.gba -i 1 --length 1 -o goldens/deep").exits(0);
    scratch.write("renamed.bin", scratch.read("game.gba"));
    let item = scratch.run("verify goldens renamed.bin --json").exits(0).item();
    assert_eq!((&item["id"], engines(&item)), (&json!("1"), vec!["emulated", "native"]));
}

#[test]
fn a_golden_that_no_engine_can_run_is_skipped_and_that_is_trouble() {
    let scratch = with_game();
    scratch.run("record game.gba -i 1 --length 1 -o goldens").exits(0);
    scratch.run("verify goldens").exits(2).says("skipped").says("it needs game.gba");
    assert_eq!(
        scratch.run("verify goldens --allow-missing --json").exits(0).item()["verdict"],
        "skipped"
    );
}

#[test]
fn our_songs_on_a_games_driver_are_verified_natively_without_it() {
    let scratch = with_game();
    scratch.run("record --driver game.gba -i 4 -o goldens").exits(0);
    assert_eq!(engines(&scratch.run("verify goldens --json").exits(0).item()), ["native"]);
    scratch.run("verify goldens").says("emulated engine not run");
    assert_eq!(
        engines(&scratch.run("verify goldens game.gba --json").item()),
        ["emulated", "native"]
    );
}

#[test]
fn a_folder_with_no_goldens_is_trouble() {
    Scratch::new().run("verify .").fails_with("no goldens");
}

/// Stores a well-sealed trace whose events are not what its header's run gives.
fn write_stale_golden(scratch: &Scratch, arguments: &str) {
    use earwitness::trace::{Encoding, Reader, write};
    use sha2::{Digest, Sha256};

    let mut lines = scratch.record(arguments);
    let mut seal = lines.pop().unwrap();
    lines.iter_mut().rfind(|line| line["kind"] == "mix").unwrap()["period"] = json!(1);
    scratch.write_lines("stale", &lines);
    seal["sha256"] = json!(hex::encode(Sha256::digest(scratch.read("stale"))));
    scratch.write_lines("stale", lines.iter().chain([&seal]));
    let mut stored = Vec::new();
    write(&mut Reader::open(&scratch.path("stale")).unwrap(), None, Encoding::Zstd, &mut stored)
        .unwrap();
    scratch.write("goldens/0.jsonl.zst", stored);
}

#[test]
fn update_records_again_with_the_goldens_own_options() {
    let scratch = Scratch::new();
    let options = "-i 0 --length 1 --kinds write,mix";
    write_stale_golden(&scratch, options);
    scratch.run("verify goldens").exits(1);
    scratch.run("verify goldens --update").exits(0).says("updated");
    scratch.run(&format!("record {options} -o fresh.jsonl.zst")).exits(0);
    assert_eq!(scratch.read("goldens/0.jsonl.zst"), scratch.read("fresh.jsonl.zst"));
}

#[test]
fn update_never_replaces_a_drivers_golden_with_the_native_engines() {
    let scratch = with_game();
    write_stale_golden(&scratch, "--driver game.gba -i 0 --length 1");
    let before = scratch.read("goldens/0.jsonl.zst");
    scratch.run("verify goldens --update").exits(1).says("not updated");
    assert_eq!(scratch.read("goldens/0.jsonl.zst"), before);
}

#[test]
fn goldens_are_found_by_their_contents_and_other_files_are_passed_over() {
    let scratch = Scratch::new();
    for name in ["8.jsonl", "9.zst", "39.trace", "54.json"] {
        scratch.run(&format!("record -i {} -o g/{name}", name.split('.').next().unwrap())).exits(0);
    }
    scratch.write("g/plain.txt", scratch.read("g/8.jsonl"));
    scratch.write("g/package.json", r#"{"name": "port", "scripts": {"earwitness": "make"}}"#);
    scratch.write("g/notes.tar.zst", zstd::encode_all(&b"notes"[..], 1).unwrap());
    std::os::unix::fs::symlink("nowhere", scratch.path("g/dangling")).unwrap();
    std::os::unix::fs::symlink(".", scratch.path("g/circle")).unwrap();
    scratch.run("verify g").exits(0).says("5 items: 5 same");

    scratch.write("g/9.zst", "");
    scratch.write("g/39.trace", &scratch.read("g/39.trace")[..30]);
    std::os::unix::fs::symlink("nowhere", scratch.path("g/lost.jsonl")).unwrap();
    scratch.run("verify g").exits(2).says("6 items: 3 same, 3 error");
}

#[test]
fn files_that_fit_no_golden_are_an_error() {
    let scratch = with_game();
    scratch.run("record --driver game.gba -i 4 -o goldens").exits(0);
    scratch.write("roms/wrong.gba", [&scratch.read("game.gba")[..], b"patched"].concat());
    for files in ["roms/wrong.gba", "roms", "roms --allow-missing"] {
        scratch.run(&format!("verify goldens {files}")).fails_with("it needs game.gba");
    }
    scratch.run("verify goldens roms game.gba").exits(0).says("emulated to the cycle");
}

#[test]
fn a_golden_whose_pcm_is_only_in_dac_needs_the_emulator() {
    let scratch = with_game();
    scratch.run("record --driver game.gba -i 4 --kinds write,dac -o goldens").exits(0);
    scratch.run("verify goldens game.gba").exits(0).says("native by frame without dac");
    scratch.run("verify goldens").fails_with("a native driver has none");
    scratch.run("verify goldens --kinds write").exits(0).says("write (left out: dac)");
}

#[test]
fn digests_of_the_first_release_say_that_they_have_no_ticks() {
    let scratch = Scratch::new();
    scratch.write("old.zst", include_bytes!("../../traces/format-1-digests/D_DM2TTL.jsonl.zst"));
    scratch.run("verify old.zst").exits(0).says("write (left out: tick)").says("recorded again");
}
