//! Other games' MP2K libraries, ROM hacks, and GSF sets made with the usual tools.

use std::path::PathBuf;

use earwitness::engine::{File, Length, Setup};
use earwitness::gba::FRAME_CYCLES;
use earwitness::harness::{Entry, Library, compare};
use earwitness::mp2k::Mp2kOptions;
use earwitness::trace::EngineKind;
use rayon::prelude::*;

use crate::mp2k::all_songs_are_same;
use crate::path;

const TEN_SECONDS: Length = Length::Cycles(600 * FRAME_CYCLES);

macro_rules! all_same {
    ($($test:ident: $game:literal with $songs:literal,)*) => {$(
        #[test]
        #[ignore = "needs EARWITNESS_CORPUS"]
        fn $test() {
            all_songs_are_same($game, $songs);
        }
    )*};
}

all_same! {
    mario_kart: "mario-kart.gba" with 403,
    summon_night_3: "summon-night-3.gba" with 347,
    mother_3: "mother-3.gba" with 347,
    wario_land_4: "wario-land-4.gba" with 347,
    advance_wars: "more/advance-wars.gba" with 347,
    super_mario_advance: "more/super-mario-advance.gba" with 347,
    firered_with_the_hq_mixer: "firered-hq.gba" with 347,
    emerald_expansion: "emerald-expansion.gba" with 610,
    heart_and_soul: "heart-and-soul.gba" with 899,
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|it| it.extension().is_some_and(|it| it == extension)).collect();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    paths
}

fn assert_same(game: &str, entries: &[Entry], length: Length) {
    entries.par_iter().with_max_len(1).for_each(|entry| {
        let outcome = compare(entry, length, None)
            .unwrap_or_else(|error| panic!("{game}, song {}: {error}", entry.id));
        assert!(outcome.divergence.is_none(), "{game}, song {}: {outcome:#?}", entry.id);
    });
}

/// Every `step`th song, for ten seconds.
fn assert_a_sample_is_same(game: &str, library: &Library, step: usize) {
    let entries: Vec<Entry> = library.entries().into_iter().step_by(step).collect();
    assert_same(game, &entries, TEN_SECONDS);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn every_tenth_song_of_each_further_library_is_same() {
    for game in files_in("more", "gba") {
        let library = Library::open_path(&game).unwrap();
        assert_a_sample_is_same(&game.display().to_string(), &library, 10);
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn sets_by_saptapper_are_same_before_and_after_gsfopt() {
    let games = ["mario-kart", "mother-3", "sa2", "wario-land-4"];
    let sets = games.map(|game| [format!("gsf/{game}"), format!("gsf/{game}-opt")]).concat();
    // Pokémon's mixer has a table outside its own code, which gsfopt clears.
    for set in sets.into_iter().chain(["gsf/firered-opt".to_owned()]) {
        let files: Vec<File> =
            files_in(&set, "minigsf").iter().map(|it| File::open(it).unwrap()).collect();
        let library = Library::open(&files, &Setup::default()).unwrap();
        assert_same(&set, &library.entries(), Length::DEFAULT);
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn songs_after_filler_in_a_second_game_and_after_link_time_optimisation_are_listed_and_same() {
    for (game, songs) in
        [("firered-filler.gba", 947), ("two-games.gba", 403 + 347), ("expansion-lto.gba", 610)]
    {
        let library = Library::open_path(path(game)).unwrap();
        assert_eq!(library.entries().len(), songs);
        assert_a_sample_is_same(game, &library, 20);
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn crystal_dust_plays_and_its_library_is_said_to_be_unknown() {
    let library = Library::open_path(path("crystal-dust.gba")).unwrap();
    assert_eq!(library.entries().len(), 610);
    let entry = library.entry("1").unwrap();
    let mut run = entry.start(Some(EngineKind::Emulated), TEN_SECONDS).unwrap();
    let end = earwitness::trace::for_each_event(&mut *run, |_| Ok(())).unwrap();
    assert!(end.notes > Some(0));
    let error = compare(&entry, TEN_SECONDS, None).unwrap_err().to_string();
    assert!(error.contains("library, which is not one that we know"), "{error}");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn emerald_rogue_is_an_error_and_not_silence() {
    let library = Library::open_path(path("rogue.gba")).unwrap();
    let mut run = library.entry("400").unwrap().start(None, TEN_SECONDS).unwrap();
    let error = run.advance(&mut Vec::new()).unwrap_err().to_string();
    assert!(error.contains("does not start this song"), "{error}");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn detection_finds_what_the_symbols_say() {
    for name in
        ["firered", "crystal-dust", "emerald-expansion", "heart-and-soul", "mario-kart", "mother-3"]
    {
        let [game, elf] =
            ["gba", "elf"].map(|it| File::open(&path(&format!("{name}.{it}"))).unwrap());
        let details = |symbols| {
            let setup = Setup::default().with(Mp2kOptions { symbols, ..Mp2kOptions::default() });
            let library = Library::open(std::slice::from_ref(&game), &setup).unwrap();
            library.games().next().unwrap().about().details
        };
        assert_eq!(details(Some(elf)), details(None), "{name}");
    }
}
