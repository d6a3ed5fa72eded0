//! The drivers of the two Golden Sun games.

use std::path::Path;

use earwitness::engine::{File, Length, Scenario, Setup};
use earwitness::gba::FRAME_CYCLES;
use earwitness::harness::{CompareOptions, Library, Verdict, Verification, compare, find_goldens};
use earwitness::mp2k::Mp2kOptions;
use earwitness::trace::{Body, EngineKind, Event, Fifo, Mix, for_each_event};
use serde_json::Value;

use crate::mp2k::{all_songs_are_same, match_table};
use crate::{path, read};

const BROKEN_SEAL: &str = "golden-sun.gba";
const LOST_AGE: &str = "lost-age.gba";

fn open_scenario(game: &str, text: &str) -> earwitness::Result<Library> {
    let scenario = Scenario::new(&File::new("scenario", text))?;
    Library::open(&[File::open(&path(game))?], &Setup::default().with(scenario))
}

/// Requires the engines to agree on a scenario, and returns what the original mixed.
fn same_mixes(game: &str, scenario: &str) -> Vec<Mix> {
    let library = open_scenario(game, scenario).unwrap();
    let entry = &library.entries()[0];
    let outcome = compare(entry, Length::DEFAULT, None).unwrap();
    assert!(outcome.divergence.is_none(), "{scenario}: {:#?}", outcome.divergence);
    let (mut run, mut mixes) =
        (entry.start(Some(EngineKind::Emulated), Length::DEFAULT).unwrap(), Vec::new());
    let keep = |event: Event| {
        if let Body::Mix(mix) = event.body {
            mixes.push(mix);
        }
        Ok(())
    };
    for_each_event(&mut *run, keep).unwrap();
    mixes
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn golden_sun_is_same_in_every_song() {
    // 260 of the rows have tracks.
    all_songs_are_same(BROKEN_SEAL, 312);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn golden_sun_matches_an_independent_emulator() {
    match_table(BROKEN_SEAL, "golden-sun.tsv");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn each_echo_preset_is_same_and_sounds_unlike_the_others() {
    let scenario = |preset| format!("0 request 50\n0 echo {preset}\n200t request 84\n600t end");
    let mixes: Vec<_> = (0..5).map(|preset| same_mixes(BROKEN_SEAL, &scenario(preset))).collect();
    for (preset, mix) in mixes.iter().enumerate() {
        assert!(!mixes[..preset].contains(mix), "preset {preset}");
    }
    let refusal = |game, text| open_scenario(game, text).err().unwrap().to_string();
    assert!(refusal(BROKEN_SEAL, "0 echo 5").contains("is not from 0 to 4"));
    assert!(refusal(LOST_AGE, "0 echo 1").contains("The Broken Seal has echo presets"));
}

/// Other regions have the same routines elsewhere. Only those that hold no relative calls to the
/// rest can be moved without linking again: the frame routine and the block that follows it.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn golden_suns_mixer_is_found_at_another_address() {
    let mut image = read(BROKEN_SEAL);
    let block: Vec<u8> = image.splice(0x6FC..0x1B70, [0; 0x1474]).collect();
    image[0x2_0000..][..block.len()].copy_from_slice(&block);
    let library = Library::open(&[File::new("moved.gba", image)], &Setup::default()).unwrap();
    let outcome = compare(&library.entry("50").unwrap(), Length::Cycles(1 << 25), None).unwrap();
    assert!(outcome.divergence.is_none());
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn camelots_mixer_without_its_routines_is_refused_and_not_replaced_by_the_librarys() {
    let mut image = read(BROKEN_SEAL);
    image[0x6FC..0x70C].fill(0);
    let error = Library::open(&[File::new("other.gba", image)], &Setup::default()).err().unwrap();
    assert!(error.to_string().contains("other.gba"), "{error}");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_lost_age_is_same_in_every_song() {
    // The first game's 312 rows, and then rows that reach the requests above 312.
    all_songs_are_same(LOST_AGE, 704);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_lost_ages_requests_above_the_first_games_are_same() {
    let scenario = "0 request 0x12BC\n20t request 699\n22t request 699\n24t request 699\n26t request 395\n\
                    30t request 700\n40t request 701\n50t request 390\n60t request 78\n90t request 701\n150t end";
    assert_eq!(same_mixes(LOST_AGE, scenario).len(), 150);
}

/// The FIFOs' output does not depend on where we take the mixer's buffers to be.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_lost_ages_mix_is_what_its_dmas_play() {
    let library = Library::open_path(path(LOST_AGE)).unwrap();
    let run = |engine| {
        library.entry("2").unwrap().start(Some(engine), Length::Cycles(120 * FRAME_CYCLES)).unwrap()
    };
    let (mut played, mut mixed) = (Vec::new(), Vec::new());
    for_each_event(&mut *run(EngineKind::Emulated), |event| {
        if let Body::Dac(dac) = &event.body
            && dac.fifo == Fifo::A
        {
            played.extend_from_slice(&dac.samples);
        }
        Ok(())
    })
    .unwrap();
    for_each_event(&mut *run(EngineKind::Native), |event| {
        if let Body::Mix(mix) = &event.body {
            assert_eq!((mix.right.len(), mix.period), (1056, 266));
            mixed.extend_from_slice(&mix.right);
        }
        Ok(())
    })
    .unwrap();
    let stretch = &mixed[10 * 1056..100 * 1056];
    assert!(stretch.iter().any(|&byte| byte as i8 > 10));
    assert!(memchr::memmem::find(&played, stretch).is_some());
}

/// A stored trace as a port's trace of `game`, timed by frame. Images that are put together from
/// sources differ in their hash, and in the cycles of routines that stand in for missing ones.
fn timed_by_frame(golden: &Path, game: &File) -> String {
    let text = String::from_utf8(zstd::decode_all(std::fs::File::open(golden).unwrap()).unwrap());
    let mut lines: Vec<Value> =
        text.unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.pop();
    lines[0]["inputs"][0]["sha256"] = game.identity().unwrap().sha256.into();
    (lines[0]["timing"], lines[0]["sealed"]) = ("frame".into(), false.into());
    lines.iter().map(|line| line.to_string() + "\n").collect()
}

/// The first release had no model of this game. Its traces have no `mix` and no `game` unit.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_first_releases_traces_of_the_lost_age_still_verify() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus/lost-age-unmodelled");
    let goldens = find_goldens(folder.as_ref()).unwrap();
    assert_eq!(goldens.len(), 2);
    let game = File::open(&path(LOST_AGE)).unwrap();
    for golden in goldens {
        let copy = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&copy, timed_by_frame(&golden, &game)).unwrap();
        let result =
            Verification::new(vec![game.clone()]).verify(copy.path(), CompareOptions::default());
        assert_eq!((result.verdict(), result.outcomes.len()), (Verdict::Same, 1), "{result:#?}");
    }
}

/// A bank whose songs hold one note, and shift it far up and back in every two frames.
fn bank_of_leaping_notes(songs: u8) -> File {
    const ADDRESS: u32 = 0x09F0_0000;
    let mut bytes = vec![0; 0x18];
    let mut put = |part: &[u8]| {
        let address = ADDRESS + bytes.len() as u32;
        bytes.extend(part);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        address
    };
    let words =
        |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|it| it.to_le_bytes()).collect() };
    // At this rate, key 132 is a step just under 128 in the first game, and key 139 in the second.
    let voices = [9_000, 400_000].map(|length| {
        let wave = put(&words(&[0x4000_0000, 41_884 << 10, 0, length]));
        put(&(0..length).map(|n| (n * 2 / 3 * 37) as u8).collect::<Vec<_>>());
        [60 << 8, wave, 0x00FF_00FF]
    });
    let voices = put(&words(voices.as_flattened()));
    let mut table = Vec::new();
    for song in 0..songs {
        // VOICE, VOL and TIE; then KEYSH and W01, twice for each leap; then FINE.
        let leaps = [32, 39, 46, 53].map(|up| [0xBC, up, 0x81, 0xBC, 195 + 2 * song, 0x81]);
        let track = put(&[
            vec![0xBD, song % 2, 0xBE, 100, 0xCF, 100, 127],
            leaps.concat().repeat(6),
            vec![0xB1],
        ]
        .concat());
        table.extend([put(&words(&[1, voices, track])), 0]);
    }
    let (table, name) = (put(&words(&table)), put(b"leaps\0"));
    let names = put(&words(&vec![name; songs.into()]));
    bytes[..8].copy_from_slice(b"EWSONGS1");
    bytes[8..0x18].copy_from_slice(&words(&[ADDRESS, songs.into(), table, names]));
    File::new("leaps.bin", bytes)
}

/// In a short wave, a step near 128 samples leaves a residue for the next frame's fast loop. In a
/// long wave, that loop takes a step of 257 or more for one below 1.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_fast_loops_are_same_after_and_during_huge_steps() {
    for game in [BROKEN_SEAL, LOST_AGE] {
        let driver = Some(File::open(&path(game)).unwrap());
        let setup = Setup::default().with(Mp2kOptions { driver, ..Mp2kOptions::default() });
        let library = Library::open(&[bank_of_leaping_notes(10)], &setup).unwrap();
        for entry in library.entries() {
            let outcome = compare(&entry, Length::DEFAULT, None).unwrap();
            assert_eq!(outcome.notes, Some(1));
            assert!(outcome.divergence.is_none(), "{game}: {:#?}", outcome.divergence);
        }
    }
}
