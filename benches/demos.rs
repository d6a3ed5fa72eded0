//! The bundled demos through the library. An element is a millisecond of sound, so 1 Kelem/s is
//! real time.

use std::io::Cursor;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use earwitness::duet::{DuetToggles, Song};
use earwitness::engine::{File, FromPowerOn, Length, Setup, Span};
use earwitness::harness::{Entry, Library, Playback, Sound, compare};
use earwitness::trace::{self, Encoding, EngineKind, Reader, Source};

fn render(entry: &Entry, playback: &Playback) {
    let (mut sound, mut pcm) = (Sound::of_entry(entry, playback).unwrap(), Vec::new());
    while sound.read(&mut pcm).unwrap() {
        std::hint::black_box(&mut pcm).clear();
    }
}

fn record(entry: &Entry, length: Length) -> Vec<u8> {
    let (mut source, mut stored) = (entry.start(None, length).unwrap(), Vec::new());
    trace::write(&mut *source, None, Encoding::Zstd, &mut stored).unwrap();
    stored
}

/// Ten seconds of a tone that waits in the ROM, as a program and booted, and a song on the native
/// Electric Duet player.
fn apple2_programs(criterion: &mut Criterion) {
    const TONE: &[u8] = b"\xA9\x0C\x20\xA8\xFC\x2C\x30\xC0\xB0\xF6";
    let mut disk = [&[1], TONE].concat();
    disk.resize(143_360, 0);
    let playback =
        Playback { length: Some(Span::Time(Duration::from_secs(10))), ..Playback::default() };
    let mut group = criterion.benchmark_group("apple2");
    group.throughput(Throughput::Elements(10_000));
    for (name, file, setup) in [
        ("program", File::new("TONE#060300", TONE), Setup::default()),
        ("boot", File::new("tone.dsk", disk), Setup::default().with(FromPowerOn)),
    ] {
        let open = || Library::open(std::slice::from_ref(&file), &setup).unwrap();
        group.bench_function(name, |it| it.iter(|| render(&open().entries()[0], &playback)));
    }
    let song = Song::new(&[255, 54, 108, 255, 43, 72, 43, 36, 64], 0x2000).unwrap();
    group.bench_function("duet", |it| it.iter(|| DuetToggles::new(song.clone(), None).count()));
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    apple2_programs(&mut criterion);
    let library = Library::open(&[], &Setup::default()).unwrap();
    for entry in &library.entries() {
        let cycles = entry.game.item(&entry.id, 1).unwrap().cycles;
        let mut group =
            criterion.benchmark_group(format!("{}/{}", entry.game.platform().system(), entry.id));
        group
            .throughput(Throughput::Elements((1000.0 * entry.game.clock().seconds(cycles)) as u64));
        for engine in [EngineKind::Emulated, EngineKind::Native] {
            let playback = Playback {
                engine: Some(engine),
                length: Some(Span::Cycles(cycles)),
                ..Playback::default()
            };
            group.bench_function(format!("render {engine}"), |it| {
                it.iter(|| render(entry, &playback))
            });
        }
        let length = Length::Cycles(cycles);
        group.bench_function("compare", |it| it.iter(|| compare(entry, length, None).unwrap()));
        group.bench_function("record", |it| it.iter(|| record(entry, length)));
        group.bench_function("read", |it| {
            let stored = record(entry, length);
            it.iter(|| {
                Reader::new("bench", Cursor::new(stored.clone())).unwrap().abandon().unwrap()
            });
        });
    }
    criterion.final_summary();
}
