//! The game's files, and the items to take from them.

use std::path::{Path, PathBuf};

use super::options::GameArgs;
use crate::cli::terminal::remark;
use crate::engine::{File, Registry, Setup, Span};
use crate::error::{Result, bail};
use crate::gba::GbaOptions;
use crate::harness::{Library, Playback, Sound, open_trace};
use crate::trace::EngineKind;

#[derive(clap::Args)]
pub struct Inputs {
    /// The game's files, recognised by content [default: the bundled demos]
    pub files: Vec<PathBuf>,
    /// A song or sound, by the id or the name that `list` prints; may be repeated [default: all]
    #[arg(short = 'i', long = "item", value_name = "ITEM")]
    pub items: Vec<String>,
    #[command(flatten)]
    options: GameArgs,
}

pub fn read_files(paths: &[PathBuf]) -> Result<Vec<File>> {
    paths.iter().map(|path| File::open(path)).collect()
}

impl Inputs {
    pub fn open(&self) -> Result<Library> {
        self.open_with(&self.setup()?)
    }

    pub fn setup(&self) -> Result<Setup> {
        self.options.setup()
    }

    pub fn open_with(&self, setup: &Setup) -> Result<Library> {
        let library = Library::open(&read_files(&self.files)?, setup)?;
        library
            .games()
            .flat_map(|game| game.about().notes)
            .for_each(|note| remark(&format!("note: {note}")));
        Ok(library)
    }

    /// As [`Self::open`], for a run on `engine`. It says so if the default has to be the native one.
    /// With a `length`, a cartridge whose driver is not found is booted.
    pub fn open_for(&self, engine: Option<EngineKind>, length: Option<Span>) -> Result<Library> {
        let may_boot = length.is_some() && engine != Some(EngineKind::Native);
        let setup = self.setup()?;
        let library =
            self.open_with(&setup.clone().with(GbaOptions { may_boot, ..setup.options() }))?;
        let entries = library.select(&self.items)?;
        for game in library.games().filter(|&game| entries.iter().any(|it| it.belongs_to(game))) {
            match (engine, game.check_engine(engine.unwrap_or(EngineKind::Emulated))) {
                (None, _) if !game.platform().is_emulated() => {}
                (None, Err(cause)) => remark(&format!("note: using the native engine, as {cause}")),
                (_, checked) => checked?,
            }
        }
        Ok(library)
    }

    /// The name and path of the stored trace that was given in place of a game, if one was.
    /// `shapes_run` says that an engine or a number of loops was asked for.
    pub fn stored(&self, shapes_run: bool) -> Result<Option<(String, &Path)>> {
        // A pipe cannot be read twice, and an unreadable file is reported by `open`.
        let is_stored = |path: &&PathBuf| {
            path.is_file() && File::open(path).is_ok_and(|it| Registry::builtin().is_trace(&it))
        };
        let mut traces = self.files.iter().filter(|_| !self.options.is_program()).filter(is_stored);
        let Some(path) = traces.next() else { return Ok(None) };
        if let Some(second) = traces.next() {
            bail!(Usage, "{}: give one trace at a time", second.display());
        }
        if shapes_run || !self.items.is_empty() || !self.setup()?.has_only::<()>() {
            bail!(
                Usage,
                "{}: a trace is one finished run, so options that pick or set up an item do not apply",
                path.display()
            );
        }
        Ok(Some((path.file_prefix().unwrap_or_default().to_string_lossy().into_owned(), path)))
    }

    /// The name and sound of [`Self::stored`]. Other files hold the recorded music that it cues.
    pub fn stored_sound(&self, playback: &Playback) -> Result<Option<(String, Sound)>> {
        let shapes_run = playback.engine.is_some() || playback.loops != Playback::default().loops;
        let Some((name, path)) = self.stored(shapes_run)? else { return Ok(None) };
        let others: Vec<PathBuf> = self.files.iter().filter(|it| *it != path).cloned().collect();
        Ok(Some((name, Sound::of_trace(open_trace(path)?, &read_files(&others)?, playback)?)))
    }
}
