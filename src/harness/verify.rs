//! Runs stored goldens again.

use std::path::{Path, PathBuf};

use super::compare::hold_to_stored;
use super::library::{Entry, Library, system_of};
use super::{Cores, Finding, Output};
use crate::engine::{File, Game, Length, Setup};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{self, Encoding, EngineKind, Header, Reader, Source};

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

/// Holds every engine that can run to the golden at `path`. Inputs are found by hash among `files`
/// and the bundled ones. With `update`, a golden that differs on the engine that made it is
/// recorded again from that engine.
pub fn verify(path: &Path, files: &[File], cores: Cores, update: bool) -> Finding {
    let id = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut finding = Finding { id, golden: Some(path.to_owned()), ..Finding::default() };
    finding.error = run(path, files, cores, update, &mut finding).err();
    finding
}

fn run(
    path: &Path,
    files: &[File],
    cores: Cores,
    update: bool,
    finding: &mut Finding,
) -> Result<()> {
    let mut golden = Reader::open(path)?;
    let header = golden.header().clone();
    let Some(id) = header.item.clone() else { bail!("the header names no `item` to run") };
    finding.id.clone_from(&id);
    let reopened = system_of(&header)?.reopen(&header, files)?;
    // A foreign golden names no inputs, so it is taken to be of the game that was given.
    let given = header.inputs.is_empty() && !files.is_empty();
    let library = given.then(|| Library::open(files, &Setup::default())).transpose()?;
    let game: Option<&dyn Game> = reopened.as_deref().or_else(|| library.as_ref()?.games().next());
    let Some(game) = game else {
        finding.remarks.push(format!("no engine can run it: {}", needs(&header)));
        // Damage is worse news than a missing game.
        return golden.abandon();
    };
    let entry = Entry { game, id, cores };
    finding.name = entry.name();
    finding.remarks = game.remarks(&entry.id);

    let mut engines = vec![EngineKind::Emulated, EngineKind::Native];
    engines.retain(|&engine| match game.check_engine(engine) {
        Ok(()) => true,
        Err(cause) => {
            finding.remarks.push(format!("{engine} engine not run: {cause}"));
            false
        }
    });
    let hold_all = |finding: &mut Finding| {
        finding.comparisons.clear();
        engines.iter().try_for_each(|&engine| {
            finding.comparisons.push(hold_to_stored(&entry, engine, path, None)?);
            Ok::<_, Error>(())
        })
    };
    hold_all(finding)?;

    let mut differing = finding.comparisons.iter().filter(|it| it.divergence.is_some()).peekable();
    if update && differing.peek().is_some() {
        if differing.any(|comparison| comparison.candidate == header.engine) {
            record_again(path, &header, &entry)?;
            finding.updated = true;
            return hold_all(finding);
        }
        let why =
            if engines.contains(&header.engine) { "still matches it" } else { "cannot be run" };
        finding
            .remarks
            .push(format!("not updated: the {} reference that made it {why}", header.reference));
    }
    Ok(())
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
    let mut source = entry.start(Some(header.engine), Length::from_options(&header.options))?;
    if source.header().reference != header.reference {
        bail!("not updated: the {} reference that made it cannot be run", header.reference);
    }
    let encoding = Encoding::of(path).unwrap_or(Encoding::Zstd);
    let output = Output::new(path, true, &[])?;
    output
        .write(|file| trace::write(&mut *source, header.kinds.as_deref(), encoding, file))
        .at("not updated")?;
    Ok(())
}
