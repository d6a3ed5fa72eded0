//! MUSINFO's changers, to the tic, and the bugs that ports have had with them.

use crate::doom_game::{assert_warns, cues, cues_of, doom2, findings, list, play};
use crate::wad::{Form, Nodes, Thing, Wad};

const MUSINFO: &str = "MAP01 1 ONE 2 TWO 3 ABSENT 64 D_NEW MAP02 1 TWO";

fn with(things: &[(u16, usize)]) -> Wad {
    doom2().map("MAP01", 5, things).lump("MUSINFO", MUSINFO)
}

fn with_things(form: Form, things: &[Thing]) -> Wad {
    doom2().map_in(form, Nodes::Classic, "MAP01", 5, things).lump("MUSINFO", MUSINFO)
}

/// Sectors 1 and 2 have those numbers, 3 has number 0 and 4 has number 64.
fn corridor() -> Wad {
    with(&[(1, 0), (14101, 1), (14102, 2), (14100, 3), (14164, 4)])
}

/// The cues after MAP01's own.
fn changes(wad: &Wad, moves: &str) -> String {
    let all = cues(wad, &format!("0 map MAP01; {moves}"));
    all.strip_prefix("0 D_RUNNIN").unwrap().trim_start_matches(", ").to_owned()
}

#[test]
fn a_changer_fires_30_tics_after_it_sees_the_player() {
    assert_eq!(changes(&corridor(), "100t goto 300 100"), "130 ONE");
    assert_eq!(changes(&with(&[(1, 1), (14101, 1)]), "0 save"), "30 ONE");
}

#[test]
fn seconds_round_up_to_a_tic() {
    assert_eq!(changes(&corridor(), "1 sector 1; 2.01 sector 2"), "65 ONE, 101 TWO");
}

#[test]
fn a_changer_before_the_player_start_sees_a_move_a_tic_later() {
    assert_eq!(changes(&with(&[(14101, 1), (1, 0)]), "100t sector 1"), "131 ONE");
    assert_eq!(changes(&with(&[(14101, 1), (1, 1)]), "0 save"), "30 ONE");
    assert_eq!(changes(&with(&[(1, 1), (14101, 1), (1, 0)]), "100t sector 1"), "131 ONE");
}

#[test]
fn leaving_does_not_cancel_and_returning_does_not_restart() {
    assert_eq!(changes(&corridor(), "100t sector 1; 101t sector 0"), "130 ONE");
    assert_eq!(changes(&corridor(), "100t sector 1; 105t sector 0; 120t sector 1"), "130 ONE");
}

#[test]
fn another_changer_restarts_the_count_up_to_the_last_tic() {
    assert_eq!(changes(&corridor(), "100t sector 1; 130t sector 2"), "160 TWO");
    assert_eq!(changes(&corridor(), "100t sector 1; 131t sector 2"), "130 ONE, 161 TWO");
}

#[test]
fn thing_14100_brings_back_the_maps_song() {
    assert_eq!(changes(&corridor(), "10t sector 1; 100t sector 3"), "40 ONE, 130 D_RUNNIN");
    assert_eq!(changes(&corridor(), "10t sector 3"), "");
}

#[test]
fn thing_14165_takes_its_number_from_its_argument() {
    let changer = |argument, sector| Thing { argument, ..Thing::new(14165, sector) };
    let wad = with_things(Form::Hexen, &[Thing::new(1, 0), changer(2, 1), changer(0, 2)]);
    assert_eq!(changes(&wad, "10t sector 1; 100t sector 2"), "40 TWO, 130 D_RUNNIN");
}

#[test]
fn changers_in_one_sector_block_each_other_until_the_player_leaves() {
    let wad = with(&[(1, 0), (14101, 1), (14102, 1)]);
    assert_eq!(changes(&wad, "10t sector 1"), "");
    assert_eq!(changes(&wad, "10t sector 1; 200t sector 0"), "229 TWO");
    let found = findings(&wad, "blocked");
    assert!(found[0].contains("sector 1 (things 1, 2) block each other on skills 1, 2, 3, 4, 5"));
}

#[test]
fn skill_and_mode_decide_which_changers_exist() {
    let things = [
        Thing::new(1, 0),
        Thing { skills: 3, ..Thing::new(14101, 1) },
        Thing { skills: 4, ..Thing::new(14102, 1) },
        Thing { in_single_player: false, ..Thing::new(14164, 1) },
    ];
    let (wad, walk) = (with_things(Form::Doom, &things), "0 map MAP01; 10t sector 1; 3 end");
    assert_eq!(cues_of(play(&wad, walk, "")), "0 D_RUNNIN, 40 ONE");
    assert_eq!(cues_of(play(&wad, walk, " --skill 4")), "0 D_RUNNIN, 40 TWO");
    assert!(findings(&wad, "blocked").is_empty());
    assert!(findings(&wad, "some-skills")[1].ends_with("(thing 2) exists only on skills 4, 5"));
    assert_eq!(findings(&wad, "not-single-player").len(), 1);
}

#[test]
fn an_unlisted_number_or_a_missing_lump_changes_nothing() {
    let wad = with(&[(1, 0), (14103, 1), (14109, 2)]);
    assert_eq!(changes(&wad, "10t sector 1; 100t sector 2"), "");
    assert_warns(play(&wad, "0 map MAP01; 0 sector 1; 1 end", ""), "ABSENT, which is missing");
    assert_warns(play(&wad, "0 map MAP01; 0 sector 2; 1 end", ""), "number 9 is not in MUSINFO");
    list(&wad, "")
        .says("sector 1: changer 3, ABSENT")
        .says("MAP01: MUSINFO's number 3 is ABSENT, which is missing")
        .says("sector 2 (thing 2) has number 9, which MUSINFO does not list");
}

#[test]
fn a_pending_change_fires_without_an_end_but_not_after_one() {
    let wad = corridor();
    assert_eq!(cues_of(play(&wad, "0 map MAP01; 10t sector 1", "")), "0 D_RUNNIN, 40 ONE");
    assert_eq!(cues_of(play(&wad, "0 map MAP01; 10t sector 1; 40t end", "")), "0 D_RUNNIN");
}

/// kraflab/dsda-doom#68.
#[test]
fn number_64_works() {
    assert_eq!(changes(&corridor(), "10t sector 4"), "40 D_NEW");
}

/// odamex/odamex#1461.
#[test]
fn a_new_map_resets_the_song_the_count_and_the_last_changer() {
    let wad = corridor().map("MAP02", 2, &[(1, 0), (14101, 1)]);
    let walk = "10t sector 1; 50t map MAP02; 100t sector 1";
    assert_eq!(changes(&wad, walk), "40 ONE, 50 D_STALKS, 130 TWO");
    assert_eq!(changes(&wad, "10t sector 1; 20t map MAP02"), "20 D_STALKS");
    assert_eq!(changes(&wad, "10t sector 1; 20t exit"), "20 D_DM2INT");
}

/// fabiangreffrath/woof#1308 and #2474.
#[test]
fn changers_work_after_a_load() {
    assert_eq!(changes(&corridor(), "10t save; 20t load; 100t sector 2"), "130 TWO");
}

/// fabiangreffrath/woof#2695.
#[test]
fn a_changers_song_plays_on_through_a_load() {
    assert_eq!(changes(&corridor(), "10t sector 1; 50t save; 100t load"), "40 ONE");
}

/// bradharding/doomretro#628.
#[test]
fn a_load_brings_back_the_changed_song() {
    let walk = "10t sector 1; 45t sector 0; 50t save; 60t title; 100t load";
    assert_eq!(changes(&corridor(), walk), "40 ONE, 60 D_DM2TTL, 100 ONE");
}

/// fabiangreffrath/woof#2831.
#[test]
fn a_save_keeps_what_is_left_of_the_delay() {
    let walk = "10t sector 1; 11t sector 0; 20t save; 100t load";
    assert_eq!(changes(&corridor(), walk), "40 ONE, 100 D_RUNNIN, 120 ONE");
}
