//! `earwitness render`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::args::{Inputs, Listening};
use super::destination::{Destination, Shortfalls, Written, file_name, report};
use super::terminal::remark;
use super::{Status, Terminal, batch};
use crate::audio::{AudioFormat, Credit};
use crate::error::{Place, Result, bail};
use crate::harness::{Entry, Output, Sound, Stems};
use crate::report::{PlaylistEntry, updated_playlist};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    destination: Destination,
    /// The format of the files in a folder [default: wav]; a single file's is its extension
    #[arg(long, ignore_case = true)]
    format: Option<AudioFormat>,
    /// Write each track that has a note to a file of its own, ID.TRACK.wav, in a folder
    #[arg(long)]
    stems: bool,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    inputs: Inputs,
}

const PLAYLIST: &str = "playlist.m3u";

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let playback = args.listening.playback();
    if let Some((name, sound)) = args.inputs.stored_sound(&playback)? {
        if args.stems {
            bail!("a trace holds its tracks already mixed; --stems needs the game's files");
        }
        let (written, _) = args.render(args.layout(1)?, (&name, None), Ok(sound));
        return report(&[written], terminal);
    }
    let library = args.inputs.open_for(playback.engine, playback.length)?;
    let entries = library.select(&args.inputs.items)?;
    if args.stems {
        return report(&args.render_stems(&entries)?, terminal);
    }
    let layout = args.layout(entries.len())?;
    let results = batch::run(&entries, |entry| {
        args.render(layout, (&entry.id, None), Sound::of_entry(entry, &playback))
    });
    let (written, songs): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let songs: Vec<PlaylistEntry> = songs.into_iter().flatten().collect();
    // The songs are whole without it, so an earlier batch's list is no trouble.
    if let Err(error) = args.write_playlist(&songs) {
        remark(&format!("note: the playlist was not written: {error}"));
    }
    report(&written, terminal)
}

impl Args {
    /// Lists a batch. An earlier list keeps the songs that were not rendered again.
    fn write_playlist(&self, songs: &[PlaylistEntry]) -> Result<()> {
        let path = self.destination.output.join(PLAYLIST);
        let is_update = path.is_file();
        if songs.len() < if is_update { 1 } else { 2 } {
            return Ok(());
        }
        let output = Output::new(&path, self.destination.force, &[])?.unsynced();
        let old =
            if is_update { fs::read_to_string(&path).at(path.display())? } else { String::new() };
        output.write(|file| Ok(file.write_all(updated_playlist(&old, songs).as_bytes())?))
    }

    fn render_stems(&self, entries: &[Entry]) -> Result<Vec<Written>> {
        let (layout, playback) = (self.layout(entries.len())?, self.listening.playback());
        let (mut items, mut written) = (Vec::new(), Vec::new());
        for (entry, stems) in
            entries.iter().zip(batch::run(entries, |it| Stems::new(it, &playback)))
        {
            match stems {
                Ok(stems) => items.push((&entry.id, stems)),
                Err(error) => written.push((entry.id.clone(), PathBuf::new(), Err(error))),
            }
        }
        let files: Vec<_> = items
            .iter()
            .flat_map(|(id, stems)| stems.tracks().iter().map(move |track| (id, stems, track)))
            .collect();
        written.extend(batch::run(&files, |(id, stems, track)| {
            self.render(layout, (id, Some(track)), stems.sound(track)).0
        }));
        Ok(written)
    }

    /// Writes one file, and gives its line in the playlist if it is in a folder.
    fn render(
        &self,
        (format, is_folder): (AudioFormat, bool),
        (id, track): (&str, Option<&str>),
        sound: Result<Sound>,
    ) -> (Written, Option<PlaylistEntry>) {
        let stem = track.map_or(id.to_owned(), |track| format!("{id}.{track}"));
        let (name, mut song) = (is_folder.then(|| file_name(&stem, format.extension())), None);
        let written = self.destination.write(id, name.clone(), |output| {
            let mut sound = sound?;
            sound.accept_cut_short();
            format.check_length(sound.samples().unwrap_or(0))?;
            let labels = sound.labels().clone();
            let samples = output
                .unsynced()
                .write(|file| format.write(file, &labels, |pcm| sound.read(pcm)))?;
            let title = labels
                .credits
                .into_iter()
                .find(|(credit, _)| *credit == Credit::Title)
                .map_or(id.to_owned(), |(_, title)| title);
            song = name.map(|file| PlaylistEntry {
                file,
                title,
                seconds: samples.div_ceil(labels.rate.into()),
            });
            Ok(Shortfalls::of(sound.header()))
        });
        (written, song)
    }

    /// The format, and whether the output is a folder.
    fn layout(&self, items: usize) -> Result<(AudioFormat, bool)> {
        let path = &self.destination.output;
        let named =
            path.extension().and_then(|it| AudioFormat::from_str(&it.to_string_lossy(), true).ok());
        if path.as_os_str() == "-" {
            bail!(
                Usage,
                "WAV and FLAC files cannot be written to standard output; give a file's name"
            );
        }
        if self.stems && !path.is_dir() && (named.is_some() || path.exists()) {
            bail!(Usage, "{}: --stems writes several files; give a folder", path.display());
        }
        if self.stems || self.destination.is_folder(named.is_some(), items)? {
            return Ok((self.format.unwrap_or(AudioFormat::Wav), true));
        }
        match named {
            Some(format) if self.format.is_none_or(|asked| asked == format) => Ok((format, false)),
            Some(_) => {
                bail!(Usage, "{}: --format disagrees with the file's extension", path.display())
            }
            None if Output::is_stream(path) => Ok((self.format.unwrap_or(AudioFormat::Wav), false)),
            None => bail!(Usage, "{}: the name must end in .wav or .flac", path.display()),
        }
    }
}
