//! `earwitness compare`.

use std::path::{Path, PathBuf};

use super::args::{Extent, Inputs, Kinds};
use super::{Status, Terminal, batch};
use crate::error::{Result, bail};
use crate::harness::{Finding, Library, compare, compare_against, open_trace};
use crate::trace::EngineKind;

#[derive(clap::Args)]
pub struct Args {
    /// Put this trace in the native driver's place or, where no original can be run, in the original's
    #[arg(long, value_name = "TRACE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    kinds: Kinds,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let library = args.inputs.open()?;
    if let Some(path) = &args.against {
        return terminal.verdicts(&[against(args, &library, path)?], Status::Trouble);
    }
    let entries = library.select(&args.inputs.items)?;
    for entry in entries.iter().filter(|entry| entry.game.golden(&entry.id).is_none()) {
        entry.game.check_engine(EngineKind::Emulated)?;
        entry.game.check_engine(EngineKind::Native)?;
    }
    let findings = batch::run(&entries, |entry| {
        Finding::of(
            entry,
            args.extent.of(entry).and_then(|length| compare(entry, length, args.kinds.get())),
        )
    });
    terminal.verdicts(&findings, Status::Trouble)
}

fn against(args: &Args, library: &Library, path: &Path) -> Result<Finding> {
    let has_choice = library.entries().len() > 1;
    let named = Vec::from_iter(open_trace(path)?.header().item.clone().filter(|_| has_choice));
    let ids = if args.inputs.items.is_empty() { &named } else { &args.inputs.items };
    let [entry] = &library.select(ids)?[..] else {
        bail!("{}: a trace is of one item; say which with -i", path.display());
    };
    Ok(Finding::of(entry, compare_against(entry, path, args.extent.of(entry)?, args.kinds.get())))
}
