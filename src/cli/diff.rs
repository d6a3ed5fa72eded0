//! `earwitness diff`.

use std::path::{Path, PathBuf};

use super::args::recording_at;
use super::verdicts::{Judge, Judged, Verdicts};
use super::{Status, Terminal};
use crate::audio::null::Tolerance;
use crate::engine::File;
use crate::error::{Result, bail};
use crate::harness::{Comparison, ItemResult, SoundInput, StoredTrace};
use crate::opened;

#[derive(clap::Args)]
pub struct Args {
    /// The reference: a trace, a capture, a MIDI file or a recording
    a: PathBuf,
    /// What is compared with it. Either may be `-`, for a trace on standard input
    b: PathBuf,
    #[command(flatten)]
    verdicts: Verdicts,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    args.verdicts.deliver(terminal, Status::Trouble, |judge| diff(args, judge))
}

fn diff(Args { a, b, .. }: &Args, judge: &Judge) -> Result<Judged> {
    if a == Path::new("-") && a == b {
        bail!(Usage, "standard input can be only one of the two");
    }
    // A fault in one of them still leads to a report, which must not replace the other.
    for path in [a, b] {
        if path == Path::new("-") { opened::note_stdin() } else { opened::note(path) }
    }
    let mut judged = judge.each(&[()], |(), compare_options| {
        ItemResult::new(b.display().to_string(), |item_result| {
            if recording_at(a).or_else(|| recording_at(b)).is_some() {
                let files = [File::open(a)?, File::open(b)?];
                return item_result.subtract(
                    &SoundInput::pair(files.each_ref())?,
                    Tolerance(compare_options.criteria.tolerance_db),
                    compare_options,
                );
            }
            let open = |path| StoredTrace::open_to_keep(path, compare_options.with_report_data);
            item_result.add(&Comparison::between(&open(a)?, &open(b)?), compare_options)
        })
    })?;
    judged.are_items = false;
    Ok(judged)
}
