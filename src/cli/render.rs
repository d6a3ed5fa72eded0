//! `earwitness render`.

use clap::ValueEnum;

use super::args::{Inputs, Listening};
use super::destination::{Destination, file_name, report};
use super::{Status, Terminal, batch};
use crate::audio::Format;
use crate::error::{Result, bail};
use crate::harness::Sound;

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

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let playback = args.listening.playback();
    let render = |(format, is_folder): (Format, bool), id: &str, sound: Result<Sound>| {
        let name = is_folder.then(|| file_name(id, format.extension()));
        args.destination.write(id, name, &args.inputs.paths(), |output| {
            let mut sound = sound?;
            format.check_length(sound.samples().unwrap_or(0))?;
            let (rate, credits) = (sound.rate(), sound.credits().clone());
            output.write(|file| format.write(file, rate, &credits, |pcm| sound.read(pcm)))
        })
    };
    let written = if let Some((name, sound)) = args.inputs.stored_sound(&playback)? {
        vec![render(args.layout(1)?, &name, Ok(sound))]
    } else {
        let library = args.inputs.open_for(playback.engine, playback.length)?;
        let entries = library.select(&args.inputs.items)?;
        let layout = args.layout(entries.len())?;
        batch::run(&entries, |entry| render(layout, &entry.id, Sound::of_entry(entry, &playback)))
    };
    report(&written, terminal)
}

impl Args {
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
