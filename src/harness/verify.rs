//! Runs stored goldens again.

use std::path::{Path, PathBuf};

use super::{CompareOptions, Comparison, Entry, ItemResult, Library, Output, Port, StoredTrace};
use crate::engine::{File, Game, Length, Registry, Setup};
use crate::error::{Error, ErrorKind, Place, Result, bail};
use crate::trace::{self, Digested, Encoding, EngineKind, Header, Kind, Level, Source};

/// How goldens are run again on our own engines.
#[derive(Default)]
pub struct Verification {
    given: Vec<File>,
    /// With the contents of folders.
    files: Vec<File>,
    /// The platforms and drivers that the goldens may be of. By default, the built-in ones.
    pub registry: Registry,
    /// Options that cannot change a trace, such as the choice of a CPU core. Any other is an error,
    /// since a golden is run with the options in its header.
    pub setup: Setup,
    /// Whether a golden that differs on the engine that made it is recorded again from that engine.
    pub update: bool,
}

impl Verification {
    /// Inputs are found by hash among the bundled files, `files`, and all within those that are folders.
    pub fn new(files: Vec<File>) -> Self {
        Self { files: File::within(&files), given: files, ..Self::default() }
    }

    /// Refuses files of which none fits any of `goldens`. Those may pass without them, and the user
    /// would believe that the game had been checked.
    pub fn check_files(&self, goldens: &[PathBuf]) -> Result<()> {
        // A golden that cannot be read is reported when its turn comes.
        let header = |path: &PathBuf| {
            Some(StoredTrace::open_in(&self.registry, path, false).ok()?.header().clone())
        };
        let is_named = |header: &Header| {
            header.inputs.is_empty()
                || header.inputs.iter().any(|it| File::find(&self.files, it).is_some())
        };
        // A golden's inputs may also lie within a zip.
        let is_found_within = |header: &Header| {
            let opens = |files: &[File]| {
                self.registry.reopen(header, files, &self.setup).is_ok_and(|game| game.is_some())
            };
            !opens(&[]) && opens(&self.files)
        };
        let mut headers = Vec::new();
        for header in goldens.iter().filter(|_| !self.files.is_empty()).filter_map(header) {
            if is_named(&header) {
                return Ok(());
            }
            headers.push(header);
        }
        let Some(example) = headers.first().filter(|_| !headers.iter().any(is_found_within)) else {
            return Ok(());
        };
        let names: Vec<_> = self.given.iter().map(|file| file.path().to_string_lossy()).collect();
        bail!(
            "{}: no golden was recorded from {}; for the first, {}",
            names.join(", "),
            if self.files.len() == 1 { "this file" } else { "any of these files" },
            self.needs(example)
        )
    }

    /// Compares every engine that can run with the golden at `path`.
    pub fn verify(&self, path: &Path, compare_options: CompareOptions) -> ItemResult {
        ItemResult::of_golden(&self.registry, path, |golden, item_result| {
            self.run(path, golden, compare_options, item_result)
        })
    }

    /// Compares `port`, in place of our engines, with the golden at `path`.
    pub fn verify_port(
        &self,
        path: &Path,
        port: &dyn Port,
        compare_options: CompareOptions,
    ) -> ItemResult {
        ItemResult::of_golden(&self.registry, path, |golden, item_result| {
            item_result.add(&Comparison::of_port(golden, port), compare_options)
        })
    }

    /// Names the golden's inputs that are not among the files.
    fn needs(&self, header: &Header) -> String {
        let missing = header.inputs.iter().filter(|it| File::find(&self.files, it).is_none());
        let missing: Vec<String> =
            missing.map(|it| format!("{} (SHA-256 {:.12}…)", it.name, it.sha256)).collect();
        if missing.is_empty() {
            "give the game's files".to_owned()
        } else {
            format!("it needs {}", missing.join(" and "))
        }
    }

    fn run(
        &self,
        path: &Path,
        golden: &StoredTrace,
        compare_options: CompareOptions,
        item_result: &mut ItemResult,
    ) -> Result<()> {
        self.setup.allow_only::<()>("a golden, which is run with the options in its header")?;
        let header = golden.header();
        let Some(id) = header.item.clone() else { bail!("the header names no `item` to run") };
        let reopened = self.registry.reopen(header, &self.files, &self.setup)?;
        // A foreign golden names no inputs, so it is taken to be of the game that was given.
        let is_given = header.inputs.is_empty() && !self.given.is_empty();
        let library = is_given
            .then(|| Library::open_in(&self.registry, &self.given, &self.setup))
            .transpose()?;
        let game: Option<&dyn Game> =
            reopened.as_deref().or_else(|| library.as_ref()?.games().next());
        let Some(game) = game else {
            let cause = if self.registry.drivers_of(header)?.next().is_some() {
                self.needs(header)
            } else {
                format!("no driver of `{}` is registered; a feature may be off", header.system)
            };
            item_result.remarks.push(format!("no engine can run it: {cause}"));
            // Damage is worse news than a missing game.
            return golden.start()?.abandon();
        };
        let entry = Entry { game, id };
        item_result.name = entry.name();
        item_result.remarks = game.remarks(&entry.id);

        let mut engines = vec![EngineKind::Emulated, EngineKind::Native];
        engines.retain(|&engine| engine == EngineKind::Native || game.platform().is_emulated());
        engines.retain(|&engine| {
            let check = match entry.model_gap().filter(|_| engine == EngineKind::Native) {
                Some(gap) if compare_options.accepts(&gap) => Ok(()),
                // A game may answer for each item only when that is started.
                Some(_) => entry.start(Some(engine), Length::Endless).map(drop),
                None => game.check_engine(engine),
            };
            let remark = |cause: &Error| format!("{engine} engine not run: {cause}");
            item_result.remarks.extend(check.as_ref().err().map(remark));
            check.is_ok()
        });
        let without_dac = without_dac(compare_options.kinds, header)
            .filter(|_| compare_options.criteria.level != Level::Notes);
        let compare_engines = |item_result: &mut ItemResult| {
            (item_result.outcomes, item_result.report_data) = (Vec::new(), None);
            engines.iter().try_for_each(|&engine| {
                // A native driver has no `dac`, and is excused where the emulator checks that.
                let is_excused = engine == EngineKind::Native && engines.len() > 1;
                let compare_options = match without_dac.as_deref().filter(|_| is_excused) {
                    Some([]) => return Ok(()),
                    kinds => {
                        CompareOptions { kinds: kinds.or(compare_options.kinds), ..compare_options }
                    }
                };
                let comparison = Comparison::of_golden(golden, &entry, engine);
                match item_result.add(&comparison, compare_options) {
                    // What we have no model of is no fault of a golden that the emulator has checked.
                    Err(cause) if is_excused && cause.kind() == ErrorKind::Unsupported => {
                        item_result.remarks.push(format!("native engine not compared: {cause}"));
                        Ok(())
                    }
                    added => added,
                }
            })
        };
        compare_engines(item_result)?;

        let mut differing =
            item_result.outcomes.iter().filter(|it| it.divergence.is_some()).peekable();
        if self.update && differing.peek().is_some() {
            if differing.any(|outcome| outcome.candidate == header.engine) {
                record_again(path, header, &entry)?;
                item_result.updated = true;
                return compare_engines(item_result);
            }
            let why =
                if engines.contains(&header.engine) { "still matches it" } else { "cannot be run" };
            item_result.remarks.push(format!(
                "not updated: the {} reference that made it {why}",
                header.reference
            ));
        }
        Ok(())
    }
}

/// The other kinds to compare, if `dac` is named or is the golden's only record of PCM.
fn without_dac(named: Option<&[Kind]>, golden: &Header) -> Option<Vec<Kind>> {
    let kinds = named.or(golden.kinds.as_deref().filter(|kinds| !kinds.contains(&Kind::Mix)))?;
    kinds
        .contains(&Kind::Dac)
        .then(|| kinds.iter().copied().filter(|&it| it != Kind::Dac).collect())
}

fn record_again(path: &Path, header: &Header, entry: &Entry) -> Result<()> {
    let mut run = entry.start(Some(header.engine), Length::from_options(&header.options))?;
    if run.header().reference != header.reference {
        bail!("not updated: the {} reference that made it cannot be run", header.reference);
    }
    let source: &mut dyn Source =
        if header.digest { &mut Digested::new(&mut *run, header.clock) } else { &mut *run };
    let encoding = Encoding::of(path).unwrap_or(Encoding::Zstd);
    let output = Output::update(path)?;
    output
        .write(|file| trace::write(source, header.kinds.as_deref(), encoding, file))
        .at("not updated")?;
    Ok(())
}
