//! MP2K drivers that are changed as ROM hacks change them.

use serde_json::{Value, json};

use crate::support::{Cartridge, DEMO, HACK, ROM_BASE, Scratch, history};

fn ids(list: &Value) -> Vec<&str> {
    list["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect()
}

fn with_hack() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("hack.gba", HACK);
    scratch
}

/// The demo cartridge with its mixer's shifts by 8 made shifts by 9. That halves its output, and its
/// notes decay sooner, so it also frees its channels at other times.
pub fn with_another_mixer() -> Vec<u8> {
    let mut image = DEMO.to_vec();
    for word in image.as_chunks_mut::<4>().0.iter_mut().take(0x1000) {
        let opcode = u32::from_le_bytes(*word);
        let is_shift_right_by_8 = [0xE1A0_0420, 0xE1A0_0440].contains(&(opcode & 0xFFFF_0FF0));
        *word = (opcode + if is_shift_right_by_8 { 0x80 } else { 0 }).to_le_bytes();
    }
    assert!(image != DEMO);
    image
}

#[test]
fn a_hack_with_a_copied_mixer_moved_buffers_and_a_moved_lookup_is_same() {
    let scratch = with_hack();
    let profile = scratch.record("hack.gba -i 0 --length 0.01")[0]["profile"].take();
    let right = profile["sound_info"].as_u64().unwrap() + 0x50 + 15 * 0x40;
    assert_eq!([&profile["layout"]["right"], &profile["layout"]["left"]], [right, right + 0x480]);
    assert_eq!(
        (&profile["mode"]["channels"], &profile["library"]),
        (&json!(15), &json!("pokemon"))
    );
    assert_eq!(profile["code"]["copied"][1], 0x0300_0000);
    scratch.run("compare hack.gba --length 3").exits(0).says("4 same");
    scratch.run("compare --driver hack.gba --length 1").exits(0);
}

#[test]
fn a_game_whose_initialisation_is_merged_into_its_start_up_code_is_same() {
    let (scratch, mut image) = (Scratch::new(), DEMO.to_vec());
    let init = (scratch.profile()["code"]["init"].as_u64().unwrap() as u32 - 1 - ROM_BASE) as usize;
    // Thumb's `pop {r0}; bx r0` becomes a branch to itself, so the routine never returns.
    let end =
        init + image[init..].windows(4).position(|it| it == [0x01, 0xBC, 0x00, 0x47]).unwrap();
    image[end..][..2].copy_from_slice(&[0xFE, 0xE7]);
    scratch.write("game.gba", image);
    assert_eq!(
        scratch.record("game.gba -i 0 --length 0.1")[0]["profile"]["code"]["is_init_inlined"],
        true
    );
    scratch.run("compare game.gba --length 2").exits(0).says("3 same");
    scratch.run("record game.gba -i 0 --length 1 -o goldens/").exits(0);
    scratch.run("verify goldens game.gba").exits(0).says("emulated to the cycle and native");
    scratch.run("export game.gba --to gsf -o set").fails_with("a GSF needs one");
    scratch.run("export game.gba --to rom -o roms").fails_with("only initialises its sound");
}

#[test]
fn added_channels_are_traced_and_linked_after_the_psgs() {
    let scratch = with_hack();
    let mut cartridge = Cartridge::of(&scratch, HACK);
    let wave =
        cartridge.append(&crate::boot::bytes(&[0x4000_0000, 8_000 << 10, 0, 4, 0x7F40_80C0]));
    let chord: Vec<u8> = (50..65).flat_map(|key| [0xCF, key, 40]).collect();
    let chords = cartridge.looping_track(&[&[0xBD, 0, 0xBE, 100], &chord[..]].concat(), &[0xB0]);
    let voice = [[0, 60, 0, 0], wave.to_le_bytes(), [255, 0, 255, 0]].concat();
    cartridge.set_song_with_voice(0, &[chords], voice.try_into().unwrap());
    scratch.write("hack.gba", &cartridge.image);
    let trace = scratch.record("hack.gba -i 0 --length 0.1");
    assert_eq!(history(&trace, "pcm14", "key")[1], 64);
    assert_eq!(history(&trace, "pcm11", "newer")[1], 17);
    assert_eq!(history(&trace, "player0.track0", "newest_channel")[1], 19);
    scratch.run("compare hack.gba -i 0 --length 1").exits(0);
}

#[test]
fn a_second_song_table_has_ids_goldens_and_exports_of_its_own() {
    let scratch = with_hack();
    assert_eq!(ids(&scratch.run("list hack.gba --json").exits(0).json()), ["0", "1", "2", "B0"]);
    scratch.run("record hack.gba -i b0 --length 1 -o goldens/").exits(0);
    scratch.run("verify goldens hack.gba").exits(0).says("emulated to the cycle and native");
    let trace = scratch.record("hack.gba -i B0 --length 0.1");
    assert_ne!(history(&trace, "player1", "song")[0], 0);
    scratch.run("export hack.gba -i 2 -i B0 --to gsf -o set").exits(0);
    assert_eq!(
        scratch.names("set"),
        ["2.minigsf", "B0.minigsf", "EARWITNESS.gsflib", "EARWITNESS_B.gsflib"]
    );
    scratch.run("compare set/2.minigsf set/B0.minigsf --length 1").exits(0).says("2 same");
}

#[test]
fn a_player_with_no_tracks_does_not_end_the_player_table() {
    let scratch = Scratch::new();
    let table = scratch.profile()["song_table"].as_u64().unwrap() as u32 - 24;
    let players = &DEMO[(table - ROM_BASE) as usize..][..24];
    let mut cartridge = Cartridge::new(&scratch);
    let moved = cartridge.append(&[&players[..12], &[0; 12], &players[12..]].concat());
    let words = cartridge.image.as_chunks_mut::<4>().0.iter_mut();
    words.filter(|it| **it == table.to_le_bytes()).for_each(|it| *it = moved.to_le_bytes());
    // The initialisation's `movs r0, r4; adds r0, #12` must now find the third entry.
    let step = cartridge.image.windows(4).position(|it| it == [0x20, 0x00, 0x0C, 0x30]).unwrap();
    cartridge.image[step + 2] = 24;
    scratch.write("game.gba", &cartridge.image);
    scratch.run("list game.gba").exits(0).says("3, with 16, 0, 4 tracks");
    scratch.run("compare game.gba --length 1").exits(0).says("3 same");
}

#[test]
fn a_routine_that_stops_every_player_is_not_taken_for_the_one_that_stops_one() {
    let (scratch, mut image) = (Scratch::new(), DEMO.to_vec());
    let profile = scratch.profile();
    let [first, second] = [0, 1].map(|n| profile["players"][n]["address"].as_u64().unwrap() as u32);
    // Thumb code that loads the library's lock word, and gives both players a paused status.
    let code =
        [0x4904_4803, 0x6041_4804, 0x6041_4804, 0x4770, 0x6873_6D53, 0x8000_0001, first, second];
    image[0x10..0x30].copy_from_slice(&crate::boot::bytes(&code));
    scratch.write("game.gba", image);
    let found = scratch.record("game.gba -i 0 --length 0.01")[0]["profile"].take();
    assert_eq!(found["code"]["controls"], profile["code"]["controls"]);
}

/// The demo cartridge with its song table moved to its end, and with these entries.
fn with_table(scratch: &Scratch, entries: &[u8]) -> u32 {
    let mut cartridge = Cartridge::new(scratch);
    let old = (scratch.profile()["song_table"].as_u64().unwrap() as u32).to_le_bytes();
    let new = cartridge.append(entries);
    let words = cartridge.image.as_chunks_mut::<4>().0.iter_mut();
    words.filter(|word| **word == old).for_each(|word| *word = new.to_le_bytes());
    scratch.write("game.gba", &cartridge.image);
    new
}

fn demo_entries(scratch: &Scratch) -> &'static [u8] {
    &DEMO[(scratch.profile()["song_table"].as_u64().unwrap() as u32 - ROM_BASE) as usize..][..24]
}

#[test]
fn songs_after_a_long_run_of_filler_are_listed_and_the_filler_is_named() {
    let scratch = Scratch::new();
    let songs = demo_entries(&scratch);
    for filler in [[0xFF; 8], [0; 8], [1, 2, 3, 8, 0, 0, 0, 0]] {
        with_table(&scratch, &[songs, &filler.repeat(3_000), songs].concat());
        let ran = scratch.run("list game.gba --json").exits(0);
        assert_eq!(ids(&ran.json()), ["0", "1", "2", "3003", "3004", "3005"]);
        assert!(ran.err.contains("filler in 3000 of its entries") && ran.err.contains("3 to 3002"));
        scratch.run("compare game.gba --length 0.5").exits(0).says("6 same");
    }
}

#[test]
fn a_table_of_another_kind_that_follows_the_song_table_is_not_part_of_it() {
    let scratch = Scratch::new();
    let songs = demo_entries(&scratch);
    let table = with_table(&scratch, &[songs, &[9; 8], songs].concat());
    scratch.run("list game.gba").exits(0).says("7 items");
    // Thumb's `ldr r0, [pc, #0]; bx lr`, and the other table's address.
    let code = crate::boot::bytes(&[0x4770_4800, table + 24]);
    scratch.write("game.gba", [scratch.read("game.gba"), code].concat());
    scratch.run("list game.gba").exits(0).says("3 items").complains("looks like a song");
}

#[test]
fn a_song_that_the_games_own_code_does_not_start_is_an_error_and_not_silence() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let start = scratch.profile()["code"]["song_start"].as_u64().unwrap() as u32;
    // Thumb's `movs r0, #0; ldr r1, =start; bx r1`.
    let always_the_first = cartridge.append(&crate::boot::bytes(&[0x4901_2000, 0x4708, start]));
    scratch.write("game.gba", &cartridge.image);
    let game = format!("game.gba --length 0.5 --address song-start={always_the_first}");
    scratch.run(&format!("compare {game} -i 0")).exits(0);
    scratch.run(&format!("render {game} -i 1 -o a.wav")).fails_with("does not start this song");
}

#[test]
fn a_table_that_the_song_start_does_not_read_is_not_taken_for_its_own() {
    let scratch = Scratch::new();
    let (songs, profile) = (demo_entries(&scratch), scratch.profile());
    let mut cartridge = Cartridge::new(&scratch);
    // It has more music and the same first song, and lies beside the player table's address.
    let stale = cartridge.append(&[&songs[..8], &songs[16..].repeat(5)].concat());
    let players = profile["song_table"].as_u64().unwrap() as u32 - 24;
    cartridge.append(&crate::boot::bytes(&[u32::MAX, u32::MAX, players, stale]));
    scratch.write("game.gba", &cartridge.image);
    for options in
        [String::new(), format!(" --address song-start={}", profile["code"]["song_start"])]
    {
        let ran = scratch.run(&format!("compare game.gba --length 1{options}")).exits(0);
        ran.says("3 same").complains("a table of 6 songs");
    }
}

#[test]
fn songs_that_are_not_listed_are_named_with_the_option_that_lists_them() {
    let scratch = Scratch::new();
    let (songs, junk) = (demo_entries(&scratch), (0..100 * 8).map(|it| it as u8 | 0x40));
    let follow_the_note = || {
        let ran = scratch.run("list game.gba").exits(0).says("3 items");
        let option = ran.err.split_once("--address ").unwrap().1.split(' ').next().unwrap();
        scratch.run(&format!("list game.gba --address {option} --json")).json()
    };
    with_table(&scratch, &[songs, &junk.collect::<Vec<_>>(), songs].concat());
    assert_eq!(ids(&follow_the_note()).last(), Some(&"105"));

    // A table that only the game's own code points at.
    let mut cartridge = Cartridge::new(&scratch);
    let table = cartridge.append(&songs.repeat(2));
    cartridge.append(&table.to_le_bytes());
    scratch.write("game.gba", &cartridge.image);
    assert_eq!(ids(&follow_the_note()).len(), 6);
}

#[test]
fn an_unknown_mixer_is_left_out_and_passes_only_if_the_user_narrows_the_comparison() {
    let scratch = Scratch::new();
    scratch.write("game.gba", with_another_mixer());
    scratch.run("list game.gba").exits(0).says("mixer       unknown").says("library     pokemon");
    for options in ["", " --kinds state,mix"] {
        let ran =
            scratch.run(&format!("compare game.gba -i 0 --length 5 --json{options}")).exits(2);
        let error = ran.item()["error"].take();
        assert!(error.as_str().unwrap().contains("mixer was not compared"), "{error}");
        assert!(error.as_str().unwrap().contains("--kinds state,write"), "{error}");
    }
    let narrowed = "compare game.gba -i 0 --length 5 --kinds state,write";
    scratch.run(narrowed).exits(0).says("left out: dac, mixer");
    assert!(scratch.run(&format!("{narrowed} --json")).item()["reads"].as_u64() > Some(10));
    scratch.run("compare game.gba --length 5 --kinds write").exits(0);
    scratch.run("render game.gba -i 0 --engine native -o a.wav").fails_with("--revision");

    scratch.run("record game.gba -i 0 --length 2 -o goldens/").exits(0);
    scratch.run("verify goldens game.gba").exits(0).says("native engine not run");
    scratch
        .run("verify goldens game.gba --kinds state")
        .exits(0)
        .says("native by frame without mixer");
}

#[test]
fn with_an_unknown_mixer_the_sequencer_and_the_psg_can_still_differ() {
    let scratch = Scratch::new();
    scratch.write("game.gba", with_another_mixer());
    for (from, to) in [
        ("\"velocity\":", "\"velocity\":1"),
        ("\"addr\":67108963,\"size\":1,\"value\":", "\"addr\":67108969,\"size\":1,\"value\":"),
    ] {
        let golden = scratch.resealed("game.gba -i 0 --length 2", |text| text.replace(from, to));
        scratch.write("golden.jsonl", golden);
        let item =
            scratch.run("verify golden.jsonl game.gba --kinds state,write --json").exits(1).item();
        assert_eq!(item["engines"][1]["verdict"], "different");
    }
}

#[test]
fn an_assumed_mixer_is_compared_in_full_and_the_verdict_says_that_it_was_assumed() {
    let scratch = Scratch::new();
    scratch.write("game.gba", with_another_mixer());
    scratch.run("compare game.gba -i 0 --length 1 --revision pokemon").exits(1).says("was assumed");
    scratch.write("game.gba", DEMO);
    scratch.run("compare game.gba -i 0 --length 1 --revision Pokemon").exits(0).says("was assumed");
    scratch.run("record game.gba -i 0 --length 1 --revision pokemon -o goldens/").exits(0);
    scratch.run("verify goldens").exits(0).says("was assumed");
    scratch.run("list game.gba --revision unknown").fails_with("use stereo, pokemon, mono");
}

#[test]
fn a_library_with_psg_code_of_its_own_plays_and_records_but_is_never_called_different() {
    let scratch = Scratch::new();
    let mut image = DEMO.to_vec();
    // Thumb's `movs rN, #0x77`, with which the PSG's master volume is set.
    let sets_volume = |it: &&mut [u8; 2]| it[0] == 0x77 && it[1] & 0xF8 == 0x20;
    image
        .as_chunks_mut::<2>()
        .0
        .iter_mut()
        .take(0x1400)
        .filter(sets_volume)
        .for_each(|it| it[0] = 0x66);
    scratch.write("game.gba", image);
    scratch.run("list game.gba").exits(0).says("library     unknown").says("3 items");
    scratch.run("render game.gba -i 0 --length 0.5 -o a.wav").exits(0);
    assert!(scratch.record("game.gba -i 0 --length 0.5").iter().any(|line| line["kind"] == "mix"));
    for options in ["", " --kinds state", " --revision pokemon"] {
        scratch
            .run(&format!("compare game.gba{options}"))
            .fails_with("library, which is not one that we know");
    }
}
