//! `earwitness diff`.

use std::path::PathBuf;

use super::args::Kinds;
use super::{Status, Terminal};
use crate::Result;
use crate::harness::{Finding, diff_files};

#[derive(clap::Args)]
pub struct Args {
    /// The reference
    a: PathBuf,
    /// The trace to hold to it
    b: PathBuf,
    #[command(flatten)]
    kinds: Kinds,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let comparison = diff_files(&args.a, &args.b, args.kinds.get());
    // As text, an error is said once, on standard error; a program still gets its JSON.
    let comparison = if terminal.json { comparison } else { Ok(comparison?) };
    let finding = Finding::new(args.b.display().to_string(), None, comparison);
    terminal.verdicts(&[finding], Status::Trouble)
}
