//! `earwitness verify`.

use std::path::PathBuf;

use super::args::{ArmCores, read_files};
use super::{Status, Terminal, batch};
use crate::Result;
use crate::engine::File;
use crate::harness::{find_goldens, verify};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of golden traces, searched to any depth
    dir: PathBuf,
    /// The games that they were recorded from, or folders that hold them; found by hash
    files: Vec<PathBuf>,
    /// Record again those that differ, from the reference that made them
    #[arg(long)]
    update: bool,
    /// Do not fail because no engine can run a golden
    #[arg(long)]
    allow_missing: bool,
    #[command(flatten)]
    cores: ArmCores,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let (goldens, files) = (find_goldens(&args.dir)?, File::within(&read_files(&args.files)?));
    let findings =
        batch::run(&goldens, |golden| verify(golden, &files, args.cores.get(), args.update));
    terminal.verdicts(&findings, if args.allow_missing { Status::Same } else { Status::Trouble })
}
