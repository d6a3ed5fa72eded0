//! A small Doom game, and the cues that a scenario gives in it.

use serde_json::Value;

use crate::support::{Ran, Scratch};
use crate::wad::Wad;

/// One note, held for a tenth of a second.
pub const SONG: &[u8] = b"MUS\x1A\x06\0\x10\0\x01\0\0\0\0\0\0\0\x90\x3C\x0E\x00\x3C\x60";

fn iwad(songs: &str, maps: impl Iterator<Item = String>) -> Wad {
    let wad = Wad::iwad().lump("GENMIDI", [&b"#OPL_II#"[..], &[0; 11900]].concat());
    let wad = songs.split(' ').fold(wad, |wad, name| wad.lump(name, SONG));
    maps.fold(wad, |wad, name| wad.map(&name, 1, &[(1, 0)]))
}

/// Has every map, but only the songs that tests reach.
pub fn doom2() -> Wad {
    let songs = "D_DM2TTL D_DM2INT D_READ_M D_EVIL D_RUNNIN D_STALKS D_COUNTD D_THE_DA D_SHAWN \
                 D_RUNNI2 D_DEAD2 D_OPENIN D_ULTIMA ONE TWO D_NEW";
    iwad(songs, (1..=32).map(|map| format!("MAP{map:02}")))
}

pub fn doom1() -> Wad {
    let songs = "D_INTRO D_INTER D_VICTOR D_BUNNY D_E1M1 D_E1M3 D_E1M4 D_E1M8 D_E1M9 D_E3M4 D_E3M8";
    iwad(songs, (0..36).map(|map| format!("E{}M{}", map / 9 + 1, map % 9 + 1)))
}

/// The lines of `scenario` are parted by `; `.
pub fn play(wad: &Wad, scenario: &str, options: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("game.wad", wad.bytes());
    scratch.write("walk.txt", scenario.replace("; ", "\n"));
    scratch.run(&format!("record game.wad --scenario walk.txt -o -{options}"))
}

/// Each as `TIC SONG`, with `-` for silence.
pub fn cues_of(ran: Ran) -> String {
    let ran = ran.exits(0);
    let events = ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cue =
        |event: Value| format!("{} {}", event["frame"], event["item"].as_str().unwrap_or("-"));
    events.filter(|event| event["kind"] == "cue").map(cue).collect::<Vec<_>>().join(", ")
}

pub fn cues(wad: &Wad, scenario: &str) -> String {
    cues_of(play(wad, &format!("{scenario}; 400t end"), ""))
}

pub fn list(wad: &Wad, options: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("game.wad", wad.bytes());
    scratch.run(&format!("list game.wad{options}"))
}

pub fn overview(wad: &Wad) -> Value {
    list(wad, " --json").exits(0).json()
}

/// The messages of the findings of one kind.
pub fn findings(wad: &Wad, kind: &str) -> Vec<String> {
    let overview = overview(wad);
    let found = overview["findings"].as_array().unwrap().iter().filter(|it| it["kind"] == kind);
    found.map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn assert_warns(ran: Ran, text: &str) {
    assert!(ran.err.contains(text), "`{text}` is not in:\n{}", ran.err);
    ran.exits(0);
}
