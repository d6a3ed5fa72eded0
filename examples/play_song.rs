//! Plays an MP2K song into a buffer of samples: `cargo run --example play_song -- game.gba 12`.

use earwitness::harness::{Library, Playback, Sound};
use earwitness::trace::EngineKind;

fn main() -> earwitness::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or("roms/gba/demo.gba".to_owned());
    let song = arguments.next().unwrap_or("0".to_owned());

    let library = Library::open_path(path)?;
    let playback = Playback { engine: Some(EngineKind::Native), ..Playback::default() };
    let mut sound = Sound::of_entry(&library.entry(&song)?, &playback)?;
    let mut samples: Vec<[i16; 2]> = Vec::new();
    while sound.read(&mut samples)? {}

    let peak = samples.as_flattened().iter().map(|sample| sample.unsigned_abs()).max();
    println!("{} samples at {} Hz, peak {}", samples.len(), sound.rate(), peak.unwrap_or(0));
    Ok(())
}
