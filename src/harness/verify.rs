//! Runs stored goldens again.

use std::path::{Path, PathBuf};

use super::library::{Entry, Library, system_of};
use super::{Cores, Finding, Inquiry, Output, Stored, Trial};
use crate::engine::{File, Game, Length, Setup};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{self, Digested, Encoding, EngineKind, Header, Source};

/// The traces in `folder` and below it, with numbers in their names in numerical order.
pub fn find_goldens(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut goldens = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true) {
        let entry = entry.map_err(Error::new)?;
        if entry.file_type().is_file() && Encoding::of(entry.path()).is_some() {
            goldens.push(entry.into_path());
        }
    }
    if goldens.is_empty() {
        bail!("{}: no goldens here; their names end in .jsonl or .jsonl.zst", folder.display());
    }
    goldens.sort_by_key(|path| {
        (path.parent().map(Path::to_owned), path.as_os_str().len(), path.clone())
    });
    Ok(goldens)
}

/// How goldens are run again on our own engines.
#[derive(Default)]
pub struct Verification {
    given: Vec<File>,
    /// With the contents of folders.
    files: Vec<File>,
    /// What runs an original that is ARM code.
    pub cores: Cores,
    /// Whether a golden that differs on the engine that made it is recorded again from that engine.
    pub update: bool,
}

impl Verification {
    /// Inputs are found by hash among the bundled files, `files`, and all within those that are folders.
    pub fn new(files: Vec<File>) -> Self {
        Self { files: File::within(&files), given: files, ..Self::default() }
    }

    /// Holds every engine that can run to the golden at `path`.
    pub fn verify(&self, path: &Path, inquiry: Inquiry) -> Finding {
        Finding::of_golden(path, |golden, finding| self.run(path, golden, inquiry, finding))
    }

    fn run(
        &self,
        path: &Path,
        golden: &Stored,
        inquiry: Inquiry,
        finding: &mut Finding,
    ) -> Result<()> {
        let header = golden.header();
        let Some(id) = header.item.clone() else { bail!("the header names no `item` to run") };
        let reopened = system_of(header)?.reopen(header, &self.files)?;
        // A foreign golden names no inputs, so it is taken to be of the game that was given.
        let is_given = header.inputs.is_empty() && !self.given.is_empty();
        let library =
            is_given.then(|| Library::open(&self.given, &Setup::default())).transpose()?;
        let game: Option<&dyn Game> =
            reopened.as_deref().or_else(|| library.as_ref()?.games().next());
        let Some(game) = game else {
            finding.remarks.push(format!("no engine can run it: {}", needs(header)));
            // Damage is worse news than a missing game.
            return golden.start()?.abandon();
        };
        let entry = Entry { game, id, cores: self.cores };
        finding.name = entry.name();
        finding.remarks = game.remarks(&entry.id);

        let mut engines = vec![EngineKind::Emulated, EngineKind::Native];
        engines.retain(|&engine| engine == EngineKind::Native || game.system().is_emulated());
        engines.retain(|&engine| match game.check_engine(engine) {
            Ok(()) => true,
            Err(cause) => {
                finding.remarks.push(format!("{engine} engine not run: {cause}"));
                false
            }
        });
        let hold_all = |finding: &mut Finding| {
            (finding.comparisons, finding.exhibit) = (Vec::new(), None);
            engines.iter().try_for_each(|&engine| {
                finding.add(&Trial::of_golden(golden, &entry, engine), inquiry)
            })
        };
        hold_all(finding)?;

        let mut differing =
            finding.comparisons.iter().filter(|it| it.divergence.is_some()).peekable();
        if self.update && differing.peek().is_some() {
            if differing.any(|comparison| comparison.candidate == header.engine) {
                record_again(path, header, &entry)?;
                finding.updated = true;
                return hold_all(finding);
            }
            let why =
                if engines.contains(&header.engine) { "still matches it" } else { "cannot be run" };
            finding.remarks.push(format!(
                "not updated: the {} reference that made it {why}",
                header.reference
            ));
        }
        Ok(())
    }
}

fn needs(header: &Header) -> String {
    let inputs = header.inputs.iter();
    let inputs: Vec<String> =
        inputs.map(|it| format!("{} (SHA-256 {:.12}…)", it.name, it.sha256)).collect();
    if inputs.is_empty() {
        "give the game's files".to_owned()
    } else {
        format!("it needs {}", inputs.join(" and "))
    }
}

fn record_again(path: &Path, header: &Header, entry: &Entry) -> Result<()> {
    let mut run = entry.start(Some(header.engine), Length::from_options(&header.options))?;
    if run.header().reference != header.reference {
        bail!("not updated: the {} reference that made it cannot be run", header.reference);
    }
    let source: &mut dyn Source =
        if header.digest { &mut Digested::new(&mut *run, header.clock) } else { &mut *run };
    let encoding = Encoding::of(path).unwrap_or(Encoding::Zstd);
    let output = Output::new(path, true, &[])?;
    output
        .write(|file| trace::write(source, header.kinds.as_deref(), encoding, file))
        .at("not updated")?;
    Ok(())
}
