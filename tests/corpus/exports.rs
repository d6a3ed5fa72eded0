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

/// Its driver has no model, and so no `mix`.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_lost_age_makes_the_same_writes_as_a_gsf() {
    let library = Library::open_path(path("lost-age.gba")).unwrap();
    let (song, folder) = (&library.entries()[1..2], tempfile::tempdir().unwrap());
    for (name, file) in export(song, Export::Gsf) {
        std::fs::write(folder.path().join(name), file).unwrap();
    }
    let rip = Library::open_path(folder.path().join("1.minigsf")).unwrap();
    let writes = |entry: &Entry| -> Vec<(u32, u32)> {
        let write = |event: Event| match event.body {
            Body::Write(write) => Some((write.addr, write.value)),
            _ => None,
        };
        events(entry).into_iter().filter_map(write).take(500).collect()
    };
    assert_eq!(writes(&rip.entries()[0]).len(), 500);
    assert_eq!(writes(&rip.entries()[0]), writes(&song[0]));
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
