//! Which song each map and screen has: vanilla, DMAPINFO, UMAPINFO and DEHACKED.

use serde_json::json;

use crate::doom_game::{SONG, assert_warns, cues, doom1, doom2, findings, list, overview, play};
use crate::wad::Wad;

/// Doom II with one DMAPINFO map that has `keys`, and then `more` blocks.
fn dmapinfo(map: &str, keys: &str, more: &str) -> Wad {
    let block = format!("map \"{map}\" \"Name\" {{ episodenumber = 1 mapnumber = 1 {keys} }}");
    doom2().lump("DMAPINFO", format!("{block}\n{more}"))
}

/// The songs on entering `map`, on leaving it by `exit`, and after each of `screens`.
fn songs(wad: &Wad, map: &str, exit: &str, screens: usize) -> String {
    let walk = format!("0 map {map}; 1t {exit}{}", "; 2t continue".repeat(screens));
    cues(wad, &walk).split([' ', ',']).skip(1).step_by(3).collect::<Vec<_>>().join(" ")
}

#[test]
fn doom2_has_its_tallies_texts_secret_maps_and_cast() {
    let wad = doom2();
    let walk = "0 title; 5t map MAP01; 6t map MAP01; 10t exit; 20t continue";
    assert_eq!(cues(&wad, walk), "0 D_DM2TTL, 5 D_RUNNIN, 10 D_DM2INT, 20 D_STALKS");
    assert_eq!(songs(&wad, "MAP06", "exit", 2), "D_THE_DA D_DM2INT D_READ_M D_SHAWN");
    assert_eq!(songs(&wad, "MAP15", "exit", 1), "D_RUNNI2 D_DM2INT D_DEAD2");
    assert_eq!(songs(&wad, "MAP15", "secret-exit", 2), "D_RUNNI2 D_DM2INT D_READ_M D_EVIL");
    assert_eq!(songs(&wad, "MAP32", "exit", 1), "D_ULTIMA D_DM2INT D_DEAD2");
    assert_eq!(songs(&wad, "MAP30", "exit", 2), "D_OPENIN D_DM2INT D_READ_M D_EVIL");
    let detours = json!([["MAP15", "MAP31", "MAP16"], ["MAP31", "MAP32", "MAP16"]]);
    assert_eq!(overview(&wad)["episodes"][0]["secret_routes"], detours);
}

#[test]
fn doom1_has_its_secret_maps_endings_and_borrowed_songs() {
    let wad = doom1();
    assert_eq!(songs(&wad, "E1M3", "secret-exit", 1), "D_E1M3 D_INTER D_E1M9");
    assert_eq!(songs(&wad, "E1M9", "exit", 1), "D_E1M9 D_INTER D_E1M4");
    assert_eq!(songs(&wad, "E1M8", "exit", 1), "D_E1M8 D_VICTOR");
    assert_eq!(songs(&wad, "E3M8", "exit", 1), "D_E3M8 D_VICTOR D_BUNNY");
    assert_eq!(cues(&wad.clone().lump("D_E4M1", SONG), "0 map E4M1"), "0 D_E3M4");
    list(&wad, "").says("secret exit: E4M2 > E4M9 > E4M3").says("D_BUNNY   vanilla, once");
}

/// chocolate-doom/chocolate-doom#954.
#[test]
fn the_opl_title_hides_a_later_d_intro() {
    assert_eq!(cues(&doom1(), "0 title"), "0 D_INTRO");
    assert_eq!(
        cues(&doom1().lump("D_INTROA", SONG).lump("D_INTRO", SONG), "0 title"),
        "0 D_INTROA"
    );
}

#[test]
fn maps_past_32_run_on_through_the_table_and_then_wrap() {
    let wad = doom2().map("MAP33", 1, &[(1, 0)]).map("MAP36", 1, &[(1, 0)]);
    assert_eq!(cues(&wad, "0 map MAP33; 1t map MAP36"), "0 D_READ_M, 1 D_RUNNIN");
    assert_eq!(findings(&wad, "past-table").len(), 1);
    assert_eq!(findings(&wad, "unreachable"), ["no route reaches MAP33, MAP36"]);
}

#[test]
fn a_missing_song_is_silence_and_a_warning() {
    assert_eq!(cues(&doom2(), "0 map MAP01; 5t map MAP04"), "0 D_RUNNIN, 5 -");
    let ran = play(&doom2(), "0 map MAP01; 5t map MAP04; 1 end", "");
    assert_warns(ran, "MAP04 asks for D_BETWEE, which is missing");
}

#[test]
fn a_broken_map_is_a_finding() {
    let wad = doom2().map("MAP01", 2, &[(1, 0), (14101, 1)]).edit("SEGS", Vec::clear);
    assert!(findings(&wad, "broken-map")[0].starts_with("MAP01: its changers are unknown"));
}

#[test]
fn a_verb_out_of_place_names_its_line() {
    for (scenario, error) in [
        ("0 title; 1 exit", "line 2: `exit` needs the player in a map, but the title is showing"),
        ("0 goto 1 1", "line 1: `goto` needs the player in a map, but nothing has begun"),
        ("0 map MAP01; 1 continue", "line 2: `continue` leaves a tally or a text"),
        ("0 load", "line 1: `load` comes before any `save`"),
        ("0 map MAP40", "line 1: there is no map MAP40"),
        ("0 map MAP01; 1 sector 1", "line 2: MAP01 has no sector 1"),
        ("0 map MAP01; 1 goto 5", "line 2: `goto 5` is not one of"),
    ] {
        play(&doom2(), scenario, "").fails_with(&format!("walk.txt: {error}"));
    }
}

#[test]
fn dmapinfo_without_next_goes_to_the_menu() {
    assert_eq!(
        songs(&dmapinfo("MAP01", "music = ONE", ""), "MAP01", "exit", 1),
        "ONE D_DM2INT D_DM2TTL"
    );
}

#[test]
fn dmapinfo_without_secretnext_goes_to_next() {
    let wad = dmapinfo("MAP01", "next = MAP03", "");
    assert_eq!(songs(&wad, "MAP01", "secret-exit", 1), "D_RUNNIN D_DM2INT D_COUNTD");
    let wad = dmapinfo("MAP01", "next = MAP03 secretnext = MAP07", "");
    assert_eq!(songs(&wad, "MAP01", "secret-exit", 1), "D_RUNNIN D_DM2INT D_SHAWN");
    assert_eq!(songs(&wad, "MAP01", "exit", 1), "D_RUNNIN D_DM2INT D_COUNTD");
    assert_eq!(findings(&wad, "unreachable"), ["no route reaches MAP02"]);
}

#[test]
fn an_end_sequence_plays_before_the_next_map() {
    let keys = "next = MAP02 endsequence = story";
    let wad = dmapinfo("MAP01", keys, r#"endsequence story { text = "A" "" "B" music = TWO }"#);
    for exit in ["exit", "secret-exit"] {
        assert_eq!(songs(&wad, "MAP01", exit, 2), "D_RUNNIN D_DM2INT TWO D_STALKS");
    }
    list(&wad, "").says("end sequence \"story\" after MAP01\n    | A\n    |\n    | B");
    let wad = dmapinfo("MAP01", keys, "endsequence story {}");
    assert_eq!(songs(&wad, "MAP01", "exit", 2), "D_RUNNIN D_DM2INT D_READ_M D_STALKS");
}

#[test]
fn other_absent_dmapinfo_keys_fall_back_to_vanilla() {
    let wad = dmapinfo("MAP06", "next = MAP01", "");
    assert_eq!(songs(&wad, "MAP06", "exit", 2), "D_THE_DA D_DM2INT D_READ_M D_RUNNIN");
    assert_eq!(overview(&wad)["episodes"][0]["route"][6], "MAP01");
}

#[test]
fn dmapinfo_episodes_replace_the_stock_ones() {
    let wad = dmapinfo("MAP03", "next = MAP50", r#"episode MAP03 { name = "Short" }"#);
    let expected = json!([{ "name": "Short", "route": ["MAP03", "MAP50"], "secret_routes": [] }]);
    assert_eq!(overview(&wad)["episodes"], expected);
    assert_eq!(findings(&wad, "missing-map"), ["MAP50: no such map, but MAP03 leads to it"]);
}

#[test]
fn dmapinfo_warns_of_what_the_game_would_not_take() {
    let wad = dmapinfo("MAP01", "music = GENMIDI\nglow = 1, 2 endsequence = gone", "skill x { a }");
    for warning in [
        "lump DMAPINFO: line 1, column 62: GENMIDI is neither MUS nor MIDI",
        "line 2, column 1: unknown key `glow`",
        "no end sequence is called `gone`",
        "line 3, column 1: unknown block `skill`",
    ] {
        assert_warns(list(&wad, ""), warning);
    }
    let sega = doom2().lump("DMAPINFO", "gameinfo { titleMus = 1 } map MAP01 One { BaronSpecial }");
    assert_warns(list(&sega, ""), "Sega 32X");
}

#[test]
fn a_changer_beats_map_info_which_beats_a_rename() {
    let patch = "[MUSIC]\nrunnin = new\n";
    assert_eq!(cues(&doom2().lump("DEHACKED", patch), "0 map MAP01"), "0 D_NEW");
    let wad = dmapinfo("MAP01", "music = ONE", "").lump("DEHACKED", patch);
    let wad =
        wad.map("MAP01", 2, &[(1, 0), (14101, 0), (14100, 1)]).lump("MUSINFO", "MAP01 1 D_RUNNIN");
    assert_eq!(cues(&wad, "0 map MAP01; 50t sector 1"), "0 ONE, 30 D_RUNNIN, 80 ONE");
}

#[test]
fn map_info_with_a_missing_lump_drops_to_the_table() {
    let wad = doom2().lump("UMAPINFO", "map MAP01 { music = \"GONE\" }");
    assert_eq!(cues(&wad, "0 map MAP01"), "0 D_RUNNIN");
    list(&wad, "").says("MAP01 asks for GONE, which is missing");
}

#[test]
fn umapinfo_chooses_songs_texts_and_endings() {
    let text = r#"MAP MAP01 { music = "ONE" next = "MAP06" intertext = "A", "B" intermusic = "TWO" }
        MAP MAP06 { intertext = clear bossaction = Fatso, 23, 666 }
        MAP MAP07 { endcast = true nointermission = true }
        MAP MAP15 { levelname = "No secret" intertextsecret = clear }"#;
    let wad = doom2().lump("UMAPINFO", text);
    assert_eq!(songs(&wad, "MAP01", "exit", 2), "ONE D_DM2INT TWO D_THE_DA");
    assert_eq!(songs(&wad, "MAP06", "exit", 1), "D_THE_DA D_DM2INT D_SHAWN");
    assert_eq!(songs(&wad, "MAP07", "exit", 0), "D_SHAWN D_EVIL");
    assert_eq!(songs(&wad, "MAP15", "secret-exit", 1), "D_RUNNI2 D_DM2INT D_DEAD2");
    assert_eq!(overview(&wad)["warnings"], json!([]));
}

#[test]
fn umapinfo_takes_the_place_of_dmapinfo() {
    let wad = dmapinfo("MAP01", "music = ONE", "").lump("UMAPINFO", "map MAP01 { music = TWO }");
    assert_eq!(cues(&wad, "0 map MAP01"), "0 TWO");
    assert_warns(list(&wad, ""), "lump DMAPINFO: not read");
}

#[test]
fn an_unread_dialect_is_reported_only_if_it_bears_on_the_music() {
    let wad = doom2().lump("ZMAPINFO", "map MAP01 \"Music\" {\n music = \"ONE\" }");
    assert_warns(list(&wad, ""), "lump ZMAPINFO: line 2, column 2: `music` would change");
    let wad = doom2().lump("ZMAPINFO", "map MAP01 \"Music\" { sky1 = \"SKY2\" } // music");
    assert_eq!(overview(&wad)["warnings"], json!([]));
}
