//! `render --stems`, and the muting behind it.

use earwitness::engine::{Length, Setup};
use earwitness::harness::{Library, Playback, Sound};
use earwitness::trace::{Body, EngineKind};

use crate::gsf::gsf;
use crate::support::{Cartridge, DEMO, Scratch};

/// How far what is left of the mix, less all its stems, lies below it.
fn null_decibels(arguments: &str) -> f64 {
    let scratch = Scratch::new();
    scratch.run(&format!("render {arguments} -o mix.wav")).exits(0);
    scratch.run(&format!("render {arguments} --stems -o stems")).exits(0);
    let mut rest: Vec<f64> = scratch.samples("mix.wav").into_iter().map(f64::from).collect();
    let energy = |samples: &[f64]| samples.iter().map(|it| it * it).sum::<f64>();
    let whole = energy(&rest);
    assert!(scratch.names("stems").len() > 1);
    for name in scratch.names("stems") {
        let stem = scratch.samples(&format!("stems/{name}"));
        assert_eq!(stem.len(), rest.len(), "{name}");
        rest.iter_mut().zip(stem).for_each(|(rest, sample)| *rest -= f64::from(sample));
    }
    10.0 * (energy(&rest) / whole).log10()
}

#[test]
fn stems_are_of_one_length_and_add_up_to_the_mix() {
    // The GBA rounds its reverb and its output to 8 bits, in every stem.
    for (arguments, limit) in [
        ("-i 0 --length 6 --engine emulated", -20.0),
        ("-i 1 --length 6 --engine native", -20.0),
        ("-i 2", -20.0),
        ("-i D_RUNNIN --length 4", -60.0),
        ("-i D_STALKS --length 4 --opl3", -60.0),
    ] {
        let decibels = null_decibels(arguments);
        println!("{arguments}: {decibels:.1} dB");
        assert!(decibels < limit, "{arguments}: {decibels} dB");
    }
}

#[test]
fn with_every_track_muted_not_even_a_first_note_is_heard() {
    let library = Library::open(&[], &Setup::default()).unwrap();
    let (emulated, native) = (EngineKind::Emulated, EngineKind::Native);
    for (id, engine) in [("0", emulated), ("1", emulated), ("0", native), ("D_RUNNIN", native)] {
        let entry = library.entry(id).unwrap();
        let playback = Playback { engine: Some(engine), ..Playback::default() };
        let (mut sound, mut pcm) = (Sound::of_entry(&entry, &playback).unwrap(), Vec::new());
        let mut peak = |sound: &mut Sound| {
            pcm.clear();
            (0..8).for_each(|_| assert!(sound.read(&mut pcm).unwrap()));
            pcm.as_flattened().iter().map(|it| it.unsigned_abs()).max().unwrap()
        };
        sound.mute(&entry.tracks().unwrap()).unwrap();
        assert_eq!(peak(&mut sound), 0, "{id} on {engine}");
        sound.mute(&[]).unwrap();
        assert!(peak(&mut sound) > 1000, "{id} on {engine}");
    }
}

#[test]
fn both_engines_mix_alike_while_tracks_are_muted_and_heard_again() {
    let library = Library::open(&[], &Setup::default()).unwrap();
    let entry = library.entry("1").unwrap();
    let tracks = entry.tracks().unwrap();
    let mixes = |engine, is_muting: bool| {
        let (mut run, mut events) =
            (entry.start(Some(engine), Length::Endless).unwrap(), Vec::new());
        for frame in 0..300 {
            run.mute(&tracks[..usize::from(is_muting) * (frame / 20 % tracks.len())]).unwrap();
            run.advance(&mut events).unwrap();
        }
        events
            .into_iter()
            .map(|it| it.body)
            .filter(|it| matches!(it, Body::Mix(_)))
            .collect::<Vec<_>>()
    };
    let native = mixes(EngineKind::Native, true);
    assert!(native == mixes(EngineKind::Emulated, true));
    assert!(native != mixes(EngineKind::Native, false));
}

#[test]
fn a_track_with_no_note_gets_no_file() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let rests = cartridge.looping_track(&[], &[0x98]);
    let notes = cartridge.looping_track(&[0xBD, 0, 0xBE, 100], &[0xD4, 60, 100, 0x98]);
    cartridge.set_song(0, &[rests, notes]);
    cartridge.set_song(1, &[rests]);
    scratch.write("game.gba", &cartridge.image);
    scratch
        .run("render game.gba -i 0 -i 1 --length 1 --stems --format flac -o out")
        .fails_with("item 1: none of its tracks has a note");
    assert_eq!(scratch.names("out"), ["0.player0.track1.flac"]);
}

#[test]
fn a_gsf_has_stems_that_are_tagged_with_their_track() {
    let scratch = Scratch::new();
    scratch.write("song.gsf", gsf(0, DEMO, "title=../x"));
    scratch.run("render song.gsf --length 4 --stems -o out").exits(0);
    let name = &scratch.names("out")[0];
    let title = format!("../x (player0.{})", name.rsplit('.').nth(1).unwrap());
    let file = scratch.read(&format!("out/{name}"));
    assert!(file.windows(title.len()).any(|it| it == title.as_bytes()));
}

#[test]
fn what_has_no_tracks_or_no_folder_is_refused() {
    let scratch = Scratch::new();
    scratch.run("render -i CD2 --stems -o out").fails_with("item CD2: it has no tracks");
    scratch.run("render -i 2 --stems -o a.wav").fails_with("give a folder");
    scratch.run("record -i 2 --length 0.1 -o a.jsonl").exits(0);
    scratch.run("render a.jsonl --stems -o out").fails_with("needs the game's files");
}
