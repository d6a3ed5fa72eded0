//! `earwitness export`.

mod format;

use std::io::{BufWriter, IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;

use self::format::Format;
use super::args::{Engine, Extent, Inputs};
use super::destination::{Destination, Shortfalls, Written, file_name, report};
use super::{Status, Terminal, batch};
use crate::engine::{Export, ExportedFile, Game, Length, parse_time};
use crate::error::{Place, Result, bail};
use crate::harness::{Entry, open_trace, vgm};
use crate::report::Filter;
use crate::trace::{Kind, Source};

#[derive(clap::Args)]
#[command(
    after_help = "`-o -` is standard output. With --field, text and CSV have a row for each frame."
)]
pub struct Args {
    /// The format [default: by the file's extension]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    extent: Extent,
    /// Only these tracks, by number from 0 or by name
    #[arg(long, value_name = "TRACKS", value_delimiter = ',', help_heading = "Text, CSV and VCD")]
    track: Vec<String>,
    /// Only these fields or registers. Every track also has pitch_cents and note_level
    #[arg(long, value_name = "FIELDS", value_delimiter = ',', help_heading = "Text, CSV and VCD")]
    field: Vec<String>,
    /// Only these kinds of event
    #[arg(long, value_name = "KINDS", value_delimiter = ',', help_heading = "Text, CSV and VCD")]
    kinds: Vec<Kind>,
    /// Begin at this time
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Text, CSV and VCD")]
    from: Option<Duration>,
    /// Stop at this time
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Text, CSV and VCD")]
    until: Option<Duration>,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let format = args.format()?;
    let written = if let Some((name, path)) =
        args.inputs.stored(args.engine.get().is_some() || args.extent.has_loops())?
    {
        if format.of_games().is_some() {
            bail!(
                "{}: a trace does not hold the game's data, which this format is made from",
                path.display()
            );
        }
        let job = Job::new(args, format, 1)?;
        let start = || args.extent.cut(open_trace(path)?);
        vec![job.write(&name, &name, format.extension(), |output| {
            args.convert(format, &mut *start()?, None, output)
        })]
    } else if let Some(export) = format.of_games() {
        let library = args.inputs.open()?;
        export_games(args, format, export, &library.select(&args.inputs.items)?)?
    } else {
        let library = args.inputs.open_for(args.engine.get(), args.extent.span())?;
        let entries = library.select(&args.inputs.items)?;
        let job = Job::new(args, format, entries.len())?;
        batch::run(&entries, |entry| {
            job.write(&entry.id, &entry.id, format.extension(), |output| {
                args.run_entry(format, entry, output)
            })
        })
    };
    if args.is_standard_output() {
        return written.into_iter().try_fold(Status::Same, |status, (id, _, result)| {
            Ok(status.max(result.at(format_args!("item {id}"))?.tell(&id)))
        });
    }
    report(&written, terminal)
}

/// Writes a format that is made from the games' data.
fn export_games(
    args: &Args,
    format: Format,
    export: Export,
    entries: &[Entry],
) -> Result<Vec<Written>> {
    if export == Export::Rom {
        // Each file is as large as the game, so it is written before the next one is made.
        let able = of_games(entries, |entries| {
            files(entries[0].game, export, &[]).map(|_| entries.iter().collect())
        })?;
        let (job, mut written) = (Job::new(args, format, able.len())?, Vec::new());
        for entry in able {
            let files = files(entry.game, export, std::slice::from_ref(entry))?;
            written.extend(files.into_iter().map(|file| job.write_file(file)));
        }
        return Ok(written);
    }
    let files = of_games(entries, |entries| files(entries[0].game, export, entries))?;
    // Beside its one file, a SoundFont has only the errors of the songs that it lacks.
    let job = Job::new(args, format, if export == Export::SoundFont { 1 } else { files.len() })?;
    Ok(files.into_iter().map(|file| job.write_file(file)).collect())
}

fn files(game: &dyn Game, export: Export, entries: &[Entry]) -> Result<Vec<ExportedFile>> {
    let exports = game.abilities().exports.ok_or_else(|| export.refusal())?;
    exports.export(export, &entries.iter().map(|it| it.id.clone()).collect::<Vec<_>>())
}

/// Joins what `of_game` gives for the entries of each game.
fn of_games<'a, 'b, T>(
    entries: &'a [Entry<'b>],
    of_game: impl Fn(&'a [Entry<'b>]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let games = entries.chunk_by(|a, b| a.belongs_to(b.game));
    // Of the demos, those that can give the format do.
    let (given, refused): (Vec<_>, Vec<_>) = games.map(of_game).partition(Result::is_ok);
    let results = if given.is_empty() { refused } else { given };
    Ok(results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

impl Args {
    fn is_standard_output(&self) -> bool {
        self.destination.output == Path::new("-")
    }

    fn named_format(&self) -> Option<Format> {
        Format::from_str(&self.destination.output.extension()?.to_string_lossy(), true).ok()
    }

    fn format(&self) -> Result<Format> {
        let format = match (self.to, self.named_format()) {
            (Some(Format::Vgm), Some(Format::Vgz)) => Format::Vgz,
            (Some(format), named) if named.is_none_or(|it| it == format || it == Format::Text) => {
                format
            }
            (Some(_), _) => bail!(
                Usage,
                "{}: --to disagrees with the file's extension",
                self.destination.output.display()
            ),
            (None, Some(format)) => format,
            (None, None) => {
                bail!(Usage, "say which format with --to; `earwitness export --help` lists them")
            }
        };
        let has_filter = !(self.track.is_empty() && self.field.is_empty() && self.kinds.is_empty())
            || self.from.or(self.until).is_some();
        if has_filter && format.of_traces().is_none() {
            bail!(
                Usage,
                "--track, --field, --kinds, --from and --until apply only to text, CSV and VCD"
            );
        }
        if format.of_games().is_some() && (self.extent.is_given() || self.engine.get().is_some()) {
            bail!(
                Usage,
                "this format is made from the game's data, so a length or an engine does not apply"
            );
        }
        if format == Format::Gsf
            && (self.is_standard_output()
                || self.destination.output.extension().is_some()
                    && !self.destination.output.is_dir())
        {
            bail!(Usage, "a GSF set is a library and a file for each song; give a folder");
        }
        if self.until.is_some_and(|until| until <= self.from.unwrap_or_default()) {
            bail!(Usage, "--until must be later than --from");
        }
        Ok(format)
    }

    fn run_entry(
        &self,
        format: Format,
        entry: &Entry,
        output: &mut dyn Write,
    ) -> Result<Shortfalls> {
        // A log has a loop point, so by default it needs only one pass.
        let is_looped = format.of_traces().is_none() && !self.extent.is_given();
        let length = if is_looped { Length::Loops(1) } else { self.extent.of(entry)? };
        self.convert(
            format,
            &mut *entry.start(self.engine.get(), length)?,
            Some((entry, is_looped)),
            output,
        )
    }

    fn convert(
        &self,
        format: Format,
        source: &mut dyn Source,
        of: Option<(&Entry, bool)>,
        output: &mut dyn Write,
    ) -> Result<Shortfalls> {
        let shortfalls = Shortfalls::of(source.header());
        let Some(text) = format.of_traces() else {
            let item = of
                .filter(|&(_, is_looped)| is_looped)
                .map(|(entry, _)| entry.game.item(&entry.id, 1))
                .transpose()?;
            let credits =
                of.map(|(entry, _)| entry.game.tags(&entry.id).credits).unwrap_or_default();
            let looping = item.and_then(|it| it.looping);
            output.write_all(&vgm(source, looping, &credits, format == Format::Vgz)?)?;
            return Ok(shortfalls);
        };
        let time = self.from.unwrap_or_default()..self.until.unwrap_or(Duration::MAX);
        text.write(
            source,
            &Filter {
                tracks: self.track.clone(),
                fields: self.field.clone(),
                kinds: self.kinds.clone(),
                time,
            },
            output,
        )?;
        Ok(shortfalls)
    }
}

/// Where the files of one command go.
struct Job<'a> {
    args: &'a Args,
    is_folder: bool,
}

impl<'a> Job<'a> {
    fn new(args: &'a Args, format: Format, files: usize) -> Result<Self> {
        if args.is_standard_output() && files > 1 {
            bail!(
                Usage,
                "standard output takes one file, not {files}; pick an item with -i, or give a folder"
            );
        }
        if args.is_standard_output() && format.of_traces().is_none() && stdout().is_terminal() {
            bail!(Usage, "this format is not text, so it is not written to a terminal");
        }
        let is_folder = !args.is_standard_output()
            && args.destination.is_folder(args.named_format().is_some(), files)?;
        Ok(Self { args, is_folder })
    }

    fn write_file(&self, ExportedFile { id, stem, extension, bytes }: ExportedFile) -> Written {
        match bytes {
            Ok(bytes) => self.write(&id, &stem, extension, |output| {
                output.write_all(&bytes)?;
                Ok(Shortfalls::default())
            }),
            Err(error) => (id, PathBuf::new(), Err(error)),
        }
    }

    fn write(
        &self,
        id: &str,
        stem: &str,
        extension: &str,
        fill: impl FnOnce(&mut dyn Write) -> Result<Shortfalls>,
    ) -> Written {
        if self.args.is_standard_output() {
            let mut output = BufWriter::new(stdout().lock());
            return (
                id.to_owned(),
                "-".into(),
                fill(&mut output).and_then(|it| Ok(output.flush().map(|()| it)?)),
            );
        }
        let name = self.is_folder.then(|| file_name(stem, extension));
        self.args.destination.write(id, name, |output| output.write(|file| fill(file)))
    }
}
