//! `earwitness play`.

use super::Status;
use super::args::{Inputs, Listening};
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    inputs: Inputs,
}

#[cfg(not(feature = "sdl"))]
pub fn run(_: &Args) -> Result<Status> {
    Err(crate::Error::new(
        "this build has no sound output: install with `make install` or `--features sdl`, \
         or write a file with `earwitness render`",
    ))
}

#[cfg(feature = "sdl")]
pub fn run(args: &Args) -> Result<Status> {
    use super::terminal::{complain, remark};
    use crate::audio::Speaker;
    use crate::harness::Sound;

    let mut playback = args.listening.playback();
    // One device plays every item.
    let rate = *playback.rate.get_or_insert(48_000);
    let trace = args.inputs.stored_sound(&playback)?;
    let library = trace
        .is_none()
        .then(|| args.inputs.open_for(playback.engine, playback.length))
        .transpose()?;
    let entries = library.as_ref().map(|it| it.select(&args.inputs.items)).transpose()?;
    let stored = trace.map(|it| ("the trace".to_owned(), Ok(it.1)));
    let items = entries.iter().flatten().map(|entry| {
        let name = entry.name().map(|name| format!(" ({name})")).unwrap_or_default();
        (format!("item {}{name}", entry.id), Sound::of_entry(entry, &playback))
    });

    let mut speaker = Speaker::open(rate)?;
    let (mut status, mut pcm) = (Status::Same, Vec::new());
    for (label, mut sound) in stored.into_iter().chain(items) {
        remark(&format!("playing {label}"));
        // A fault in an item moves on to the next; a fault in the device ends it all.
        let mut more = true;
        while more {
            pcm.clear();
            more = match sound.as_mut().map(|sound| sound.read(&mut pcm)) {
                Ok(Ok(more)) => more,
                Ok(Err(ref error)) | Err(&mut ref error) => {
                    complain(&format_args!("{label}: {error}"));
                    status = Status::Trouble;
                    false
                }
            };
            speaker.play(&pcm)?;
        }
    }
    speaker.finish()?;
    Ok(status)
}
