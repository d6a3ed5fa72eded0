//! `earwitness verify`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::args::{ArmCores, positive_time, read_files};
use super::verdicts::{Judge, Judged, Verdicts};
use super::{Status, Terminal};
use crate::Result;
use crate::engine::{Registry, Setup};
use crate::harness::{Program, Verification, find_goldens, verify_port};
use crate::opened;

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
    /// Compare this shell command with the goldens, in place of our engines. It prints the trace of item {id}
    #[arg(long, value_name = "COMMAND", conflicts_with = "update")]
    exec: Option<String>,
    /// How long the command may take to print a later event, or to end
    #[arg(long, value_name = "TIME", default_value = "60", value_parser = positive_time, requires = "exec")]
    timeout: Duration,
    #[command(flatten)]
    verdicts: Verdicts,
    #[command(flatten)]
    cores: ArmCores,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let skipped = if args.allow_missing { Status::Same } else { Status::Trouble };
    args.verdicts.deliver(terminal, skipped, |judge| verify(args, judge))
}

fn verify(args: &Args, judge: &Judge) -> Result<Judged> {
    let goldens = find_goldens(&args.dir)?;
    // So that a report on one of them is refused before the run, and not after it.
    goldens.iter().for_each(|golden| opened::note(golden));
    // The command's own program and data are not opened by us, but are inputs all the same.
    let words = args.exec.as_deref().and_then(shlex::split).unwrap_or_default();
    words.iter().map(Path::new).filter(|it| it.is_file()).for_each(opened::note);
    let mut verification = Verification::new(read_files(&args.files)?);
    verification.setup = Setup::default().with(args.cores.options());
    verification.update = args.update;
    verification.check_files(&goldens)?;
    let program = args.exec.clone().map(|command| Program {
        command,
        timeout: args.timeout,
        registry: Registry::builtin(),
    });
    judge.each(&goldens, |golden, compare_options| match &program {
        Some(program) => verify_port(golden, program, compare_options),
        None => verification.verify(golden, compare_options),
    })
}
