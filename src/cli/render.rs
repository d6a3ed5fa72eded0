//! `earwitness render`.

use std::io::Write;
use std::path::Path;

use clap::ValueEnum;

use super::args::{Inputs, Listening};
use super::destination::{Destination, Written, file_name, report};
use super::terminal::remark;
use super::{Status, Terminal, batch};
use crate::audio::{Credit, Format};
use crate::error::{Result, bail};
use crate::harness::{Output, Sound};
use crate::report::{Song, playlist};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    destination: Destination,
    /// The format of the files in a folder [default: wav]; a single file's is its extension
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    inputs: Inputs,
}

const PLAYLIST: &str = "playlist.m3u";

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let playback = args.listening.playback();
    if let Some((name, sound)) = args.inputs.stored_sound(&playback)? {
        let (written, _) = args.render(args.layout(1)?, &name, Ok(sound), &args.inputs.paths(None));
        return report(&[written], terminal);
    }
    let library = args.inputs.open_for(playback.engine, playback.length)?;
    let (entries, inputs) =
        (library.select(&args.inputs.items)?, args.inputs.paths(Some(&library)));
    let layout = args.layout(entries.len())?;
    let results = batch::run(&entries, |entry| {
        args.render(layout, &entry.id, Sound::of_entry(entry, &playback), &inputs)
    });
    let (written, songs): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let songs: Vec<Song> = songs.into_iter().flatten().collect();
    if songs.len() > 1 {
        let write =
            |output: &Output| output.write(|file| Ok(file.write_all(playlist(&songs).as_bytes())?));
        // The songs are whole without it, so an earlier batch's list is no trouble.
        if let (.., Err(error)) =
            args.destination.write("", Some(PLAYLIST.to_owned()), &inputs, write)
        {
            remark(&format!("note: no playlist was written: {error}"));
        }
    }
    report(&written, terminal)
}

impl Args {
    /// Writes one file, and gives its line in the playlist if it is in a folder.
    fn render(
        &self,
        (format, is_folder): (Format, bool),
        id: &str,
        sound: Result<Sound>,
        inputs: &[&Path],
    ) -> (Written, Option<Song>) {
        let (name, mut song) = (is_folder.then(|| file_name(id, format.extension())), None);
        let written = self.destination.write(id, name.clone(), inputs, |output| {
            let mut sound = sound?;
            format.check_length(sound.samples().unwrap_or(0))?;
            let labels = sound.labels().clone();
            let samples =
                output.write(|file| format.write(file, &labels, |pcm| sound.read(pcm)))?;
            let title = labels
                .credits
                .into_iter()
                .find(|it| it.0 == Credit::Title)
                .map_or(id.to_owned(), |it| it.1);
            song = name.map(|file| Song {
                file,
                title,
                seconds: samples.div_ceil(labels.rate.into()),
            });
            Ok(())
        });
        (written, song)
    }

    /// The format, and whether the output is a folder.
    fn layout(&self, items: usize) -> Result<(Format, bool)> {
        let path = &self.destination.output;
        let named =
            path.extension().and_then(|it| Format::from_str(&it.to_string_lossy(), true).ok());
        if path.as_os_str() == "-" {
            bail!("WAV and FLAC files cannot be written to standard output; give a file's name");
        }
        if self.destination.is_folder(named.is_some(), items)? {
            return Ok((self.format.unwrap_or(Format::Wav), true));
        }
        match named {
            Some(format) if self.format.is_none_or(|asked| asked == format) => Ok((format, false)),
            Some(_) => bail!("{}: --format disagrees with the file's extension", path.display()),
            None => bail!("{}: the name must end in .wav or .flac", path.display()),
        }
    }
}
