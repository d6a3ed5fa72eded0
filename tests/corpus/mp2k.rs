//! The MP2K drivers of real games.

use std::fmt::Write;

use earwitness::engine::{File, Length, Setup};
use earwitness::gba::{Cores, GbaOptions};
use earwitness::harness::{
    CompareOptions, Entry, Library, Verdict, Verification, compare, find_goldens,
};
use earwitness::trace::{Body, EngineKind, Event, Reference};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::{path, read};

const FIRERED: &str = "firered.gba";

fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}

/// The events of the initialisation and the next 600 frames.
fn first_600_frames(entry: &Entry, engine: EngineKind) -> Vec<Event> {
    let (mut source, mut events) =
        (entry.start(Some(engine), Length::Endless).unwrap(), Vec::new());
    for _ in 0..=600 {
        source.advance(&mut events).unwrap();
    }
    events
}

/// Of `count` left and right pairs, from the first that is not silent.
fn mix_digest(events: &[Event], count: usize) -> String {
    let mixes =
        events.iter().filter_map(|it| if let Body::Mix(mix) = &it.body { Some(mix) } else { None });
    let pairs =
        mixes.flat_map(|mix| mix.left.iter().zip(&mix.right).map(|(&left, &right)| [left, right]));
    digest(pairs.skip_while(|&pair| pair == [0, 0]).take(count).flatten().collect::<Vec<u8>>())
}

/// Of the first `count` writes to the PSG.
fn write_digest(events: &[Event], count: usize) -> String {
    let writes = events
        .iter()
        .filter_map(|it| if let Body::Write(write) = it.body { Some(write) } else { None });
    let psg = writes.filter(
        |write| matches!(write.addr, 0x0400_0060..=0x0400_0081 | 0x0400_0090..=0x0400_009F),
    );
    digest(psg.take(count).fold(String::new(), |mut text, write| {
        writeln!(text, "{} {} {}", write.addr, write.size, write.value).unwrap();
        text
    }))
}

/// Compares both engines with digests that mGBA produced: song, samples, mix, and maybe writes.
pub fn match_table(game: &str, table: &str) {
    let (library, table) =
        (Library::open_path(path(game)).unwrap(), String::from_utf8(read(table)).unwrap());
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() > 30);
    rows.par_iter().for_each(|row| {
        for engine in [EngineKind::Emulated, EngineKind::Native] {
            let events = first_600_frames(&library.entry(row[0]).unwrap(), engine);
            assert_eq!(mix_digest(&events, row[1].parse().unwrap()), row[2], "{engine} {row:?}");
            if let [_, _, _, count, expected] = row[..] {
                assert_eq!(
                    write_digest(&events, count.parse().unwrap()),
                    expected,
                    "{engine} {row:?}"
                );
            }
        }
    });
    println!("{game}: {} rows match on both engines", rows.len());
}

pub fn all_songs_are_same(game: &str, count: usize) {
    let library = Library::open_path(path(game)).unwrap();
    let entries = library.entries();
    assert_eq!(entries.len(), count);
    let frames = entries.par_iter().with_max_len(1).map(|entry| {
        let outcome = compare(entry, Length::DEFAULT, None)
            .unwrap_or_else(|error| panic!("song {}: {error}", entry.id));
        assert_eq!(outcome.reference, Reference::Original);
        assert!(outcome.divergence.is_none(), "song {}: {:#?}", entry.id, outcome.divergence);
        u64::from(outcome.frames.unwrap())
    });
    println!("{game}: {count} songs are same over {} frames", frames.sum::<u64>());
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn firered_is_same_in_every_song() {
    all_songs_are_same(FIRERED, 347);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn firered_matches_an_independent_emulator() {
    match_table(FIRERED, "firered.tsv");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_arm_cores_agree_to_the_cycle_on_every_song() {
    for game in [FIRERED, "golden-sun.gba"] {
        let options = GbaOptions { cores: Cores::CrossChecked, ..GbaOptions::default() };
        let files = [File::open(&path(game)).unwrap()];
        let library = Library::open(&files, &Setup::default().with(options)).unwrap();
        library.entries().par_iter().with_max_len(1).for_each(|entry| {
            let mut run = entry.start(None, Length::DEFAULT).unwrap();
            while run
                .advance(&mut Vec::new())
                .unwrap_or_else(|error| panic!("{game}, song {}: {error}", entry.id))
                .is_none()
            {}
        });
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn ruby_is_same_in_every_song() {
    all_songs_are_same("ruby.gba", 468);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn sonic_advance_2_is_same_in_every_song() {
    all_songs_are_same("sa2.gba", 507);
}

/// A golden names its cartridge by hash, and FireRed is the only image that everyone can build byte
/// for byte.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn firered_still_gives_its_goldens_to_the_cycle() {
    let files = [File::open(&path("firered.gba")).unwrap()];
    for golden in
        find_goldens(concat!(env!("CARGO_MANIFEST_DIR"), "/traces/firered").as_ref()).unwrap()
    {
        let item_result =
            Verification::new(files.to_vec()).verify(&golden, CompareOptions::default());
        assert_eq!(
            (item_result.verdict(), item_result.outcomes.len()),
            (Verdict::Same, 2),
            "{item_result:#?}"
        );
    }
}
