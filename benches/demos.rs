//! The bundled demos through the library. An element is a millisecond of sound, so 1 Kelem/s is
//! real time.

use std::io::Cursor;

use criterion::{Criterion, Throughput};
use earwitness::engine::{Length, Setup, Span};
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

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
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
