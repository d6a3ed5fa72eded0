//! Redguard's music rules and INI files, on a silent disc whose tracks 2 to 7 last 2.4 s each.

use serde_json::Value;

use crate::doom_game::assert_warns;
use crate::support::{Ran, Scratch};

const SYSTEM: &str = "[system]\nsound=1\nredbook=on\nredbook_volume=200\nanimation_drive=D:\\\n\
                      world_ini=WORLD.INI\n";
const WORLDS: &str = "[world]\nworld_map[0]=MAPS\\necropolis.rgm\nworld_redbook[0]=7\n\
                      world_redbook[1]=3\nworld_redbook[2]=3\nworld_redbook[3]=4\n\
                      world_map[4]=MAPS\\trackless.rgm\nworld_redbook[5]=-1\nworld_redbook[6]=0\n\
                      world_redbook[7]=-2\nworld_redbook[8]=8\nworld_redbook[9]=1\n";
const TRACK_SECTORS: usize = 180;

/// The lines of `scenario` are parted by `; `. An INI file that is empty is left out.
fn run(system: &str, worlds: &str, scenario: &str, options: &str) -> Ran {
    let scratch = Scratch::new();
    let track = |index: usize| {
        let (mode, at) = (if index == 0 { "MODE1/2352" } else { "AUDIO" }, index * TRACK_SECTORS);
        format!("TRACK 0{} {mode}\nINDEX 01 00:{:02}:{:02}\n", index + 1, at / 75, at % 75)
    };
    let tracks: String = (0..7).map(track).collect();
    scratch.write("gog/game.ins", format!("FILE \"game.gog\" BINARY\n{tracks}"));
    scratch.write("gog/game.gog", vec![0; 7 * TRACK_SECTORS * 2352]);
    for (name, text) in [("SYSTEM", system), ("WORLD", worlds)] {
        if !text.is_empty() {
            scratch.write(&format!("gog/Redguard/{name}.INI"), text);
        }
    }
    scratch.write("s.txt", scenario.replace("; ", "\n"));
    scratch.run(&format!("record gog --scenario s.txt -o -{options}"))
}

fn play(scenario: &str) -> Ran {
    run(SYSTEM, WORLDS, scenario, "")
}

/// Each as `SECONDS ACTION`, with its track or level.
#[track_caller]
fn assert_cues(ran: Ran, expected: &str) {
    let ran = ran.exits(0);
    let events = ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cue = |event: Value| {
        let seconds = event["t"].as_f64().unwrap() / 44_100.0;
        let text = format!("{seconds} {} {} {}", event["action"], event["item"], event["value"]);
        text.replace('"', "").replace(" null", "")
    };
    let cues: Vec<_> = events.filter(|event| event["kind"] == "cue").map(cue).collect();
    assert_eq!(cues.join(", "), expected);
}

#[track_caller]
fn check(scenario: &str, expected: &str) {
    assert_cues(play(scenario), expected);
}

/// What follows the start of track 3, in world 1, at time 0.
#[track_caller]
fn check_from_world_1(scenario: &str, expected: &str) {
    check(&format!("0 world 1; {scenario}"), &format!("0 stop, 0 play 3, {expected}"));
}

#[test]
fn a_drive_that_is_switched_off_plays_nothing() {
    let changes = [("=on", "=off"), ("redbook=on", ""), ("sound=1", "sound=0"), ("D:\\", "")];
    for (from, to) in changes {
        let scenario = "0 book; 1 movie 1; 3 world 1; 9 end";
        let ran = run(&SYSTEM.replace(from, to), WORLDS, scenario, "");
        assert!(ran.err.contains("music is off"), "{}", ran.err);
        assert_cues(ran, "1 stop-effects, 2 stop-effects");
    }
}

#[test]
fn the_title_is_silent() {
    check("5 book; 6 end", "5 play 2");
}

#[test]
fn a_load_begins_by_stopping_another_track() {
    check_from_world_1("1 world 3 5; 5 end", "1 stop");
}

#[test]
fn a_load_ends_by_playing_the_worlds_track() {
    check_from_world_1("1 world 3 5; 7 end", "1 stop, 6 play 4");
}

#[test]
fn the_same_track_or_none_plays_on() {
    for world in [2, 4, 5] {
        check_from_world_1(&format!("1 world {world} 0.5; 4 end"), "3 play 3");
    }
}

#[test]
fn a_track_that_has_finished_is_not_current() {
    check_from_world_1("2 world 2 0.5; 4 end", "2.5 play 3");
    check_from_world_1("2.5 world 2; 4 end", "2.5 stop, 2.5 play 3");
}

#[test]
fn zero_and_other_negative_values_stop_the_music() {
    for world in [6, 7] {
        check_from_world_1(&format!("1 world {world}; 9 end"), "1 stop");
    }
    assert_warns(play("0 world 1; 1 world 6; 9 end"), "world 6: world_redbook 0 is taken to stop");
}

#[test]
fn a_track_past_the_last_is_ignored() {
    check_from_world_1("1 world 8; 9 end", "1 stop");
    assert_warns(play("0 world 8; 9 end"), "world 8: track 8 is not on the disc");
}

#[test]
fn the_data_track_is_traced_once() {
    check_from_world_1("1 world 9; 9 end", "1 stop, 1 play 1");
    assert_warns(play("0 world 9; 9 end"), "world 9: track 1 holds data");
}

#[test]
fn a_revisit_goes_by_the_live_track() {
    check_from_world_1("1 world 4; 1.5 world 1; 4 end", "3 play 3");
    let scenario = "0.5 world 4; 1 world 3; 1.5 world 4; 2 world 1; 3 end";
    check_from_world_1(scenario, "1 stop, 1 play 4, 2 stop, 2 play 3");
}

#[test]
fn a_save_of_the_same_world_leaves_the_books_track_on() {
    check_from_world_1("1 book; 2 load-save 1 0.5; 5 end", "1 play 2, 4 play 2");
}

#[test]
fn a_save_of_another_world_loads_it() {
    check_from_world_1("1 load-save 3 0.5; 2 end", "1 stop, 1.5 play 4");
}

#[test]
fn the_book_restarts_track_2_which_repeats_once_it_is_closed() {
    check_from_world_1("1 book; 2 book; 7.5 escape; 9 end", "1 play 2, 2 play 2, 8 play 2");
}

#[test]
fn a_movie_pauses_only_a_playing_track_and_resumes_it_in_place() {
    let paused = "1 stop-effects, 1 pause, 6 stop-effects, 6 resume, 8 play 3";
    check_from_world_1("1 movie 5; 9 end", paused);
    check_from_world_1("1 movie 60; 6 escape; 9 end", paused);
    check_from_world_1("2.5 movie 2; 6 end", "2.5 stop-effects, 4.5 stop-effects, 5 play 3");
}

#[test]
fn a_new_game_resumes_track_2_and_then_loads_in_silence() {
    let cues = "0 play 2, 1 stop-effects, 1 pause, 4 stop-effects, 4 resume, 4 stop, 6 play 7";
    check("0 book; 1 new-game 3 2; 7 end", cues);
    check("0 book; 1 new-game 90 2; 4 escape; 7 end", cues);
}

#[test]
fn after_the_credits_track_2_repeats_until_a_world_picks_another() {
    let cues = "1 stop-effects, 1 play 2, 5.5 stop, 6 play 2, 9 play 2, 10 stop, 10 play 3";
    check_from_world_1("1 credits 4.5; 10 world 1; 11 end", cues);
    check_from_world_1("1 credits 60; 5.5 escape; 10 world 1; 11 end", cues);
}

#[test]
fn a_finished_track_repeats_at_the_next_check() {
    check("0.75 world 1; 8 end", "0.75 stop, 0.75 play 3, 4 play 3, 7 play 3");
    let ran = run(SYSTEM, WORLDS, "0 world 1; 6 end", " --check-period 0.5");
    assert_cues(ran, "0 stop, 0 play 3, 2.5 play 3, 5 play 3");
}

#[test]
fn only_a_volume_from_0_to_127_is_accepted() {
    let halve = " --halve-volume";
    let unscaled = [(0, "", Some(0)), (127, "", Some(127)), (128, "", None), (-1, "", None)];
    let halved = [(200, halve, Some(100)), (999, halve, Some(127)), (-1, halve, Some(0))];
    for (value, options, level) in unscaled.into_iter().chain(halved) {
        let system = SYSTEM.replace("200", &value.to_string());
        let volume = |time| level.map(|it| format!(", {time} volume {it}")).unwrap_or_default();
        let cues = format!("0 play 2{}, 1 stop, 1 play 3{}", volume(0), volume(1));
        let ran = run(&system, WORLDS, "0 book; 1 world 1; 5 end", options);
        assert_cues(ran, &format!("{cues}, 4 play 3{}", volume(4)));
    }
}

#[test]
fn a_bad_line_of_a_scenario_is_named() {
    for (scenario, cause) in [
        ("0 world 1 2; 1 book", "line 2: `book` falls within the load of world 1"),
        ("0 world 1 2; 1 escape", "line 2: `escape` falls within the load of world 1"),
        ("0 new-game 2; 1 world 1", "line 2: `world` falls within a movie"),
        ("0 credits 2; 1 book", "line 2: `book` falls within the credits"),
        ("0 book; 1 escape", "line 2: `escape` needs a movie"),
        ("0 world 10", "line 1: the INI file has no world 10"),
        ("0 movie", "line 1: write this as `TIME movie SECONDS`"),
        ("0 dance", "line 1: `dance` is no verb"),
    ] {
        play(scenario).fails_with(&format!("s.txt: {cause}"));
    }
}

#[test]
fn ini_files_as_people_have_them_read_like_clean_ones() {
    let forms: [fn(&str) -> String; 8] = [
        |text| format!("\u{FEFF}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('=', "\t= ").replace('\n', " \n\t"),
        str::to_uppercase,
        |text| format!("{}\x1A", text.trim_end()),
        |text| text.replace('\n', " ; a remark\n;world_redbook[1]=5\n"),
        |text| text.replace("=WORLD.INI", "=C:\\Redguard\\world.ini"),
        |text| format!("{text}orld_ambientfx[8]=1\norld_sunangle[23]=2\nworld_node_map10[1]=x\n"),
    ];
    for form in forms {
        let system = form(&SYSTEM.replace("200", "64"));
        let ran = run(&system, &form(WORLDS), "0 world 1; 1 end", "");
        assert!(!ran.err.contains("warning"), "{}", ran.err);
        assert_cues(ran, "0 stop, 0 play 3, 0 volume 64");
    }
}

#[test]
fn either_ini_file_is_enough() {
    let both = SYSTEM.replace("world_ini=WORLD.INI\n", WORLDS);
    for (system, worlds) in [("", WORLDS), (&both, "")] {
        assert_cues(run(system, worlds, "0 world 1; 1 end", ""), "0 stop, 0 play 3");
    }
}

#[test]
fn a_repeated_or_misspelt_track_key_is_ignored_with_a_warning() {
    for (line, warning) in [
        ("world_redbook[1]=5", "`world_redbook[1]` is set again; the first, on line 4, is used"),
        ("orld_redbook[4]=5", "`orld_redbook[4]` is ignored"),
        ("world_redbok[4]=5", "`world_redbok[4]` is ignored"),
        ("world_redbook[4] 5", "`world_redbook[4] 5` is ignored"),
    ] {
        let ran = run(SYSTEM, &format!("{WORLDS}{line}"), "0 world 1; 1 world 4; 2 end", "");
        assert!(ran.err.contains(&format!("WORLD.INI: line 13: {warning}")), "{}", ran.err);
        assert_cues(ran, "0 stop, 0 play 3");
    }
}

#[test]
fn a_value_that_is_no_number_or_a_huge_file_is_refused() {
    run(SYSTEM, &WORLDS.replace("=7", "=seven"), "0 book", "")
        .fails_with("WORLD.INI: line 3: world_redbook[0] is `seven`");
    run(SYSTEM, &WORLDS.repeat(5000), "0 book", "").fails_with("limited to 1 MiB");
}
