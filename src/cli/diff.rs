//! `earwitness diff`.

use std::path::{Path, PathBuf};

use super::args::{Leniency, recording_at};
use super::verdicts::{Judge, Judged, Verdicts};
use super::{Status, Terminal};
use crate::engine::File;
use crate::error::{Result, bail};
use crate::harness::{Finding, Heard, Stored, Trial};
use crate::opened;

#[derive(clap::Args)]
pub struct Args {
    /// The reference: a trace, a capture or a recording
    a: PathBuf,
    /// What is compared with it. Either may be `-`, for a trace on standard input
    b: PathBuf,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    verdicts: Verdicts,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    args.verdicts.deliver(terminal, Status::Trouble, |judge| diff(args, judge))
}

fn diff(Args { a, b, leniency, .. }: &Args, judge: &Judge) -> Result<Judged> {
    if a == Path::new("-") && a == b {
        bail!("standard input can be only one of the two");
    }
    // A fault in one of them still leads to a report, which must not replace the other.
    for path in [a, b] {
        if path == Path::new("-") { opened::note_stdin() } else { opened::note(path) }
    }
    let mut judged = judge.each(&[()], |(), inquiry| {
        Finding::new(b.display().to_string(), |finding| {
            if recording_at(a).or_else(|| recording_at(b)).is_some() {
                let files = [File::open(a)?, File::open(b)?];
                return finding.subtract(&Heard::pair(files.each_ref())?, leniency.get(), inquiry);
            }
            leniency.refuse_for_traces()?;
            let open = |path| Stored::open_to_keep(path, inquiry.with_exhibit);
            finding.add(&Trial::between(&open(a)?, &open(b)?), inquiry)
        })
    })?;
    judged.are_items = false;
    Ok(judged)
}
