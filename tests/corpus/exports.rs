//! Real games' songs as MIDI, SoundFont and GSF.

use earwitness::engine::{Export, ExportedFile, Length};
use earwitness::harness::{Entry, Library};
use earwitness::trace::{Body, EngineKind, Event, Mix};

use crate::path;

fn export(entries: &[Entry], format: Export) -> Vec<(String, Vec<u8>)> {
    let ids: Vec<String> = entries.iter().map(|entry| entry.id.clone()).collect();
    let file = |ExportedFile { id, stem, extension, bytes }| {
        (format!("{stem}.{extension}"), bytes.unwrap_or_else(|error| panic!("{id}: {error}")))
    };
    entries[0]
        .game
        .abilities()
        .exports
        .unwrap()
        .export(format, &ids)
        .unwrap()
        .into_iter()
        .map(file)
        .collect()
}

/// Of the first 300 frames.
fn events(entry: &Entry) -> Vec<Event> {
    let mut source = entry.start(Some(EngineKind::Emulated), Length::Endless).unwrap();
    let mut events = Vec::new();
    for _ in 0..=300 {
        source.advance(&mut events).unwrap();
    }
    events
}

fn mixes(entry: &Entry) -> Vec<Mix> {
    let mix = |event: Event| if let Body::Mix(mix) = event.body { Some(mix) } else { None };
    events(entry).into_iter().filter_map(mix).collect()
}

fn exports_all_songs(game: &str) {
    let library = Library::open_path(path(game)).unwrap();
    let entries = library.entries();
    for (name, file) in export(&entries, Export::Midi) {
        assert!(midly::Smf::parse(&file).is_ok(), "{name}");
    }
    assert_eq!(export(&entries, Export::SoundFont).len(), 1);

    let folder = tempfile::tempdir().unwrap();
    for (name, file) in export(&entries, Export::Gsf) {
        std::fs::write(folder.path().join(name), file).unwrap();
    }
    for entry in entries.iter().skip(1).step_by(43) {
        let rip = Library::open_path(folder.path().join(format!("{}.minigsf", entry.id))).unwrap();
        let expected = mixes(entry);
        assert_eq!(expected.len(), 300);
        assert!(mixes(&rip.entries()[0]) == expected, "song {}", entry.id);
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_lost_age_exports_all_songs() {
    exports_all_songs("lost-age.gba");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn firered_exports_all_songs() {
    exports_all_songs("firered.gba");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn golden_sun_exports_all_songs() {
    exports_all_songs("golden-sun.gba");
}
