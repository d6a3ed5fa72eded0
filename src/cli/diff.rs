//! `earwitness diff`.

use std::path::{Path, PathBuf};

use super::verdicts::Verdicts;
use super::{Status, Terminal};
use crate::error::{Result, bail};
use crate::harness::{Finding, Stored, Trial};

#[derive(clap::Args)]
pub struct Args {
    /// The reference
    a: PathBuf,
    /// What is held to it. Either may be `-`, for a trace on standard input
    b: PathBuf,
    #[command(flatten)]
    verdicts: Verdicts,
}

pub fn run(Args { a, b, verdicts }: &Args, terminal: Terminal) -> Result<Status> {
    if a == Path::new("-") && a == b {
        bail!("standard input can be only one of the two");
    }
    verdicts.deliver(terminal, (&[a, b], Status::Trouble), &[()], |(), inquiry| {
        Finding::new(b.display().to_string(), |finding| {
            let open = |path| Stored::open_to_keep(path, inquiry.with_exhibit);
            finding.add(&Trial::between(&open(a)?, &open(b)?), inquiry)
        })
    })
}
