//! `earwitness diff`.

use std::path::{Path, PathBuf};

use super::args::{Leniency, recording_at};
use super::verdicts::Verdicts;
use super::{Status, Terminal};
use crate::engine::File;
use crate::error::{Result, bail};
use crate::harness::{Finding, Heard, Stored, Trial};

#[derive(clap::Args)]
pub struct Args {
    /// The reference: a trace, a capture or a recording
    a: PathBuf,
    /// What is held to it. Either may be `-`, for a trace on standard input
    b: PathBuf,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    verdicts: Verdicts,
}

pub fn run(Args { a, b, leniency, verdicts }: &Args, terminal: Terminal) -> Result<Status> {
    if a == Path::new("-") && a == b {
        bail!("standard input can be only one of the two");
    }
    verdicts.deliver(terminal, (&[a, b], Status::Trouble), &[()], |(), inquiry| {
        Finding::new(b.display().to_string(), |finding| {
            if recording_at(a).or_else(|| recording_at(b)).is_some() {
                let files = [File::open(a)?, File::open(b)?];
                return finding.subtract(&Heard::pair(files.each_ref())?, leniency.get(), inquiry);
            }
            leniency.refuse_for_traces()?;
            let open = |path| Stored::open_to_keep(path, inquiry.with_exhibit);
            finding.add(&Trial::between(&open(a)?, &open(b)?), inquiry)
        })
    })
}
