//! `earwitness play`.

#[cfg(feature = "sdl")]
mod draw;
#[cfg(feature = "sdl")]
mod ending;
#[cfg(feature = "sdl")]
mod keys;
#[cfg(feature = "sdl")]
mod plain;
#[cfg(feature = "sdl")]
mod screen;

use std::time::Duration;

use super::Status;
use super::args::{Inputs, Listening};
use crate::engine::parse_time;
use crate::error::{Error, Result, bail};

#[derive(clap::Args)]
pub struct Args {
    /// Sound that is made ahead; more rides out a busy machine, but delays keys [default: 0.1, or 1 with no terminal]
    #[arg(long, value_name = "TIME", value_parser = buffer_time)]
    buffer: Option<Duration>,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    inputs: Inputs,
}

fn buffer_time(text: &str) -> Result<Duration> {
    let time = parse_time(text)?;
    if time > Duration::from_secs(10) {
        bail!("the most is 10 seconds");
    }
    Ok(time)
}

#[cfg(not(feature = "sdl"))]
pub fn run(_: &Args) -> Result<Status> {
    Err(Error::new(
        "this build has no sound output: install with `make install` or `--features sdl`, \
         or write a file with `earwitness render`",
    ))
}

#[cfg(feature = "sdl")]
pub fn run(args: &Args) -> Result<Status> {
    use crate::audio::AudioOutput;
    use crate::harness::player::{Song, SongInput};

    let mut playback = args.listening.playback();
    // One device plays every item.
    let rate = *playback.rate.get_or_insert(48_000);
    let reopen = || {
        let stored = args.inputs.stored_sound(&playback)?;
        stored.map(|(_, sound)| sound).ok_or_else(|| Error::new("the file is no longer a trace"))
    };
    let library;
    let origins = if args.inputs.stored_sound(&playback)?.is_some() {
        vec![SongInput::Trace(&reopen)]
    } else {
        library = args.inputs.open_for(playback.engine, playback.length)?;
        library.select(&args.inputs.items)?.into_iter().map(SongInput::Item).collect()
    };
    let songs: Vec<Song> = origins.into_iter().map(|it| Song::new(it, playback)).collect();
    if ending::has_terminal() {
        // With the device's own buffer, a key is then heard within about 150 ms.
        let buffer = args.buffer.unwrap_or(Duration::from_millis(100));
        screen::run(&songs, AudioOutput::open(rate, buffer)?, rate)
    } else {
        plain::run(&songs, AudioOutput::open(rate, args.buffer.unwrap_or(Duration::from_secs(1)))?)
    }
}
