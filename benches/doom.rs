//! Doom through the library, on the WADs in `EARWITNESS_CORPUS`, beside the bare chip library.

mod support;

use std::hint::black_box;
use std::io::{self, Write};
use std::path::Path;

use earwitness::engine::{File, Length, Overviews, Setup, Span};
use earwitness::harness::{Entry, Library, Playback, Sound};
use earwitness::opl::{CLOCK, RATE};
use earwitness::trace::{self, Body, Encoding, Event};
use rayon::prelude::*;
use support::least_of;

const RENDERED_MICROS: u64 = 30_000_000;

fn events(entry: &Entry, length: Length) -> Vec<Event> {
    let (mut run, mut events) = (entry.start(None, length).unwrap(), Vec::new());
    while run.advance(&mut events).unwrap().is_none() {}
    events
}

fn render(entry: &Entry, rate: u32) {
    let playback = Playback {
        length: Some(Span::Cycles(RENDERED_MICROS)),
        rate: Some(rate),
        ..Playback::default()
    };
    let (mut sound, mut pcm) = (Sound::of_entry(entry, &playback).unwrap(), Vec::new());
    while sound.read(&mut pcm).unwrap() {
        black_box(&mut pcm).clear();
    }
}

/// `nuked-opl3` alone, at its own rate, on writes that are ready.
fn bare_chip(events: &[Event]) {
    let (mut chip, mut sample, mut made) = (nuked_opl3::Opl3Chip::new(RATE), [0; 2], 0);
    let writes = events.iter().map(|event| (event.t.unwrap(), Some(&event.body)));
    for (t, body) in writes.chain([(RENDERED_MICROS, None)]) {
        for _ in std::mem::replace(&mut made, CLOCK.samples(t, RATE))..made {
            chip.generate(black_box(&mut sample)).unwrap();
        }
        if let Some(Body::Write(write)) = body {
            chip.write_register_buffered(write.addr as u16, write.value as u8);
        }
    }
}

/// Freedoom 2 under 300 MB of further lumps: songs, and things that are none.
fn write_large_wad(path: &Path) -> io::Result<()> {
    const LUMPS: u32 = 30_000;
    const BYTES: u32 = 10_000;
    let mut file = io::BufWriter::new(std::fs::File::create(path)?);
    file.write_all(&[*b"PWAD", LUMPS.to_le_bytes(), (12 + LUMPS * BYTES).to_le_bytes()].concat())?;
    let song =
        [&b"MUS\x1A\0\0\x0E\0\0\0\0\0\0\0"[..], &[0x90, 60, 7].repeat(3328), &[0x60; 2]].concat();
    for index in 0..LUMPS {
        file.write_all(if index % 100 == 0 { &song } else { &[7; BYTES as usize] })?;
    }
    for index in 0..LUMPS {
        file.write_all(&[(12 + index * BYTES).to_le_bytes(), BYTES.to_le_bytes()].concat())?;
        write!(file, "L{index:07}")?;
    }
    file.flush()
}

fn main() {
    let corpus = std::env::var_os("EARWITNESS_CORPUS").expect("EARWITNESS_CORPUS names no folder");
    let wads = [1, 2].map(|n| Path::new(&corpus).join(format!("doom/freedoom{n}.wad")));
    let open = || wads.each_ref().map(|wad| Library::open_path(wad).unwrap());
    let each_song = |work: &(dyn Fn(&Entry) + Sync)| {
        open().iter().flat_map(Library::entries).collect::<Vec<_>>().par_iter().for_each(work);
    };
    let store = |entry: &Entry| {
        trace::write(
            &mut *entry.start(None, Length::Loops(1)).unwrap(),
            None,
            Encoding::Zstd,
            io::sink(),
        )
        .unwrap();
    };
    let [traced, stored] = least_of(
        5,
        [&|| each_song(&|entry| drop(events(entry, Length::Loops(1)))), &|| each_song(&store)],
    );
    println!(
        "all Freedoom songs, one pass: traced in {traced:.3} s, sealed and compressed in {stored:.3} s"
    );

    let [_, library] = open();
    let songs = &library.entries()[..4];
    let ready: Vec<_> =
        songs.iter().map(|it| events(it, Length::Cycles(RENDERED_MICROS))).collect();
    let [bare, own_rate, resampled, parallel] = least_of(
        5,
        [
            &|| ready.iter().for_each(|events| bare_chip(events)),
            &|| songs.iter().for_each(|entry| render(entry, RATE)),
            &|| songs.iter().for_each(|entry| render(entry, 48_000)),
            &|| songs.par_iter().for_each(|entry| render(entry, 48_000)),
        ],
    );
    println!(
        "the chip library alone: {:.0} x real time",
        CLOCK.seconds(4 * RENDERED_MICROS) / bare
    );
    for (what, seconds) in
        [("at 49716 Hz", own_rate), ("at 48000 Hz", resampled), ("in parallel", parallel)]
    {
        println!("render {what}: {:.0}% of its speed", 100.0 * bare / seconds);
    }

    let large = tempfile::NamedTempFile::new().unwrap();
    write_large_wad(large.path()).unwrap();
    let [listed] = least_of(
        5,
        [&|| {
            let files = [&wads[1], large.path()].map(|path| File::open(path).unwrap());
            let library = Library::open(&files, &Setup::default()).unwrap();
            library
                .entries()
                .par_iter()
                .for_each(|entry| drop(black_box(entry.game.item(&entry.id, 1))));
            library.games().for_each(|game| {
                drop(black_box(game.abilities().overview.map(Overviews::overview)))
            });
        }],
    );
    println!("list of a 300 MB WAD: {listed:.3} s");
}
