//! With no terminal: one song after another.

use crate::Result;
use crate::audio::AudioOutput;
use crate::cli::Status;
use crate::cli::terminal::{complain, remark};
use crate::harness::player::Song;

pub fn run(songs: &[Song], mut speaker: AudioOutput) -> Result<Status> {
    let (mut status, mut pcm) = (Status::Same, Vec::new());
    for song in songs {
        let (place, mut sound) = (song.place(), song.sound(None));
        remark(&format!("playing {place}"));
        // A fault in an item moves on to the next; a fault in the device ends it all.
        let mut more = true;
        while more {
            pcm.clear();
            more = match sound.as_mut().map(|sound| sound.read(&mut pcm)) {
                Ok(Ok(more)) => more,
                Ok(Err(ref error)) | Err(&mut ref error) => {
                    complain(&format_args!("{place}: {error}"));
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
