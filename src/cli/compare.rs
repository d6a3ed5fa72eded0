//! `earwitness compare`.

use std::path::{Path, PathBuf};

use super::args::{Inputs, Listening, recording_at};
use super::verdicts::{Judge, Judged, Verdicts};
use super::{Status, Terminal};
use crate::audio::null::Tolerance;
use crate::error::{Result, bail};
use crate::harness::{Comparison, Entry, ItemResult, Library, SoundInput, StoredTrace};
use crate::trace::EngineKind;

#[derive(clap::Args)]
pub struct Args {
    /// Put this trace (`-` for standard input) or MIDI file in the native driver's place or, where no original can be run, in the original's; or compare this recording with the item's sound
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    verdicts: Verdicts,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    args.verdicts.deliver(terminal, Status::Trouble, |judge| compare(args, judge))
}

fn compare(args: &Args, judge: &Judge) -> Result<Judged> {
    let library = args.inputs.open()?;
    if let Some(recording) = args.against.as_deref().and_then(recording_at) {
        let entry = one_entry(args, &library, recording.path(), None)?;
        let sides = SoundInput::item(&entry, args.listening.playback(), &recording)?;
        return judge.each(&[()], |(), compare_options| {
            ItemResult::of(&entry, |it| {
                it.subtract(
                    &sides,
                    Tolerance(compare_options.criteria.tolerance_db),
                    compare_options,
                )
            })
        });
    }
    let extent = args.listening.for_traces()?;
    if let Some(path) = &args.against {
        let trace = StoredTrace::open_to_keep(path, args.verdicts.wants_report())?;
        let entry = one_entry(args, &library, path, trace.header().item.as_ref())?;
        let comparison = Comparison::against(&entry, &trace, extent.as_given(&entry)?);
        return judge.each(&[()], |(), compare_options| {
            ItemResult::of(&entry, |it| it.add(&comparison, compare_options))
        });
    }
    let entries = library.select(&args.inputs.items)?;
    for entry in entries.iter().filter(|entry| entry.golden().is_none()) {
        entry.game.check_engine(EngineKind::Emulated)?;
        let check = entry.game.check_engine(EngineKind::Native);
        check.or_else(|cause| entry.model_gap().map(drop).ok_or(cause))?;
    }
    judge.each(&entries, |entry, compare_options| {
        ItemResult::of(entry, |it| {
            it.add(&Comparison::of_engines(entry, extent.of(entry)?), compare_options)
        })
    })
}

/// The item that the user picked, or else the only one, or else the one that `path` names.
fn one_entry<'a>(
    args: &Args,
    library: &'a Library,
    path: &Path,
    named: Option<&String>,
) -> Result<Entry<'a>> {
    let named = Vec::from_iter(named.filter(|_| library.entries().len() > 1).cloned());
    match &library.select(if args.inputs.items.is_empty() { &named } else { &args.inputs.items })?[..]
    {
        [entry] => Ok(entry.clone()),
        _ => bail!(Usage, "{}: this is of one item; say which with -i", path.display()),
    }
}
