//! Each Apple II demo on each engine, from the open game to 48 kHz samples.
//! An element is a millisecond of sound, so 1 Kelem/s is real time.

use criterion::{Criterion, Throughput};
use earwitness::engine::Setup;
use earwitness::harness::{Library, Playback, Sound};
use earwitness::trace::EngineKind;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let library = Library::open(&[], &Setup::default()).unwrap();
    for entry in library.entries().iter().filter(|entry| entry.game.system().name() == "apple2") {
        let seconds = entry.game.clock().seconds(entry.game.item(&entry.id, 1).unwrap().cycles);
        let mut group = criterion.benchmark_group(format!("apple2/{}", entry.id));
        group.throughput(Throughput::Elements((1000.0 * seconds) as u64));
        for engine in [EngineKind::Emulated, EngineKind::Native] {
            let playback = Playback { engine: Some(engine), ..Playback::default() };
            group.bench_function(engine.to_string(), |bencher| {
                bencher.iter(|| {
                    let (mut sound, mut pcm) =
                        (Sound::of_entry(entry, &playback).unwrap(), Vec::new());
                    while sound.read(&mut pcm).unwrap() {}
                    pcm
                });
            });
        }
    }
    criterion.final_summary();
}
