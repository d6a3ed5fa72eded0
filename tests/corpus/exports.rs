//! Real games' songs as MIDI, SoundFont, GSF and cartridges.

use earwitness::engine::FromPowerOn;
use earwitness::engine::{Export, ExportedFile, File, Length, Setup};
use earwitness::harness::{Entry, Library};
use earwitness::trace::{Body, EngineKind, Event, Mix, Write};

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
        check_cartridge(entry);
    }
}

/// The sound writes, and the samples of each FIFO, of the first 300 frames.
fn output(entry: &Entry) -> (Vec<Write>, [Vec<u8>; 2]) {
    let (mut writes, mut samples) = (Vec::new(), [Vec::new(), Vec::new()]);
    for event in events(entry) {
        match event.body {
            Body::Write(write) => writes.push(write),
            Body::Dac(dac) => samples[dac.fifo as usize].extend(dac.samples),
            _ => {}
        }
    }
    (writes, samples)
}

fn check_cartridge(entry: &Entry) {
    let (name, image) = export(std::slice::from_ref(entry), Export::Rom).remove(0);
    let setup = Setup::default().with(FromPowerOn);
    let booted = Library::open(&[File::new(&name, image)], &setup).unwrap();
    let ((writes, samples), (own_writes, own_samples)) =
        (output(&booted.entries()[0]), output(entry));
    // A boot counts two or three frames more before the song, so it gets less far.
    assert!(writes.len() > own_writes.len() / 2 && own_writes.starts_with(&writes), "{name}");
    for (samples, own) in samples.iter().zip(own_samples) {
        assert!(samples.len() > own.len() / 2 && own.starts_with(samples), "{name}");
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
