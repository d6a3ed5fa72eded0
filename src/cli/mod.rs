//! The command line: one file for each command.

mod args;
mod batch;
mod compare;
mod destination;
mod diff;
mod export;
mod list;
mod manual;
mod play;
mod record;
mod render;
mod terminal;
mod verdicts;
mod verify;

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::terminal::{Status, Terminal};
use crate::{Error, Result};

/// Proves that a reimplementation of a game's sound code does what the original did.
///
/// With no FILES, commands use the bundled demos. Exit status: 0 same, 1 different, 2 trouble.
#[derive(Parser)]
#[command(name = "earwitness", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// Items to work on at once [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", help_heading = "General")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the system, the driver, and each item with its length and loop
    List(list::Args),
    /// Compare the native driver, or a trace, with the game's own driver
    Compare(compare::Args),
    /// Write traces
    Record(record::Args),
    /// Run every golden trace in a folder again, on each engine that can
    Verify(verify::Args),
    /// Compare two traces, or two recordings
    Diff(diff::Args),
    /// Play a game's items, or a trace
    Play(play::Args),
    /// Write a game's items, or a trace, as WAV or FLAC
    Render(render::Args),
    /// Write a trace or a game's music in another program's format
    Export(export::Args),
    /// Print a script that completes commands and options in your shell
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Pages),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let status = run(&Cli::parse()).unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, needs no message.
        if error.io_kind() != Some(ErrorKind::BrokenPipe) {
            terminal::complain(&error);
        }
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

fn run(cli: &Cli) -> Result<Status> {
    /// Beyond this, threads only cost memory.
    const MAX_JOBS: usize = 256;
    if let Some(jobs) = cli.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(MAX_JOBS));
        pool.build_global().map_err(Error::new)?;
    }
    let terminal = Terminal { json: cli.json, is_stdout_taken: false };
    match &cli.command {
        Command::List(args) => list::run(args, terminal),
        Command::Compare(args) => compare::run(args, terminal),
        Command::Record(args) => record::run(args, terminal),
        Command::Verify(args) => verify::run(args, terminal),
        Command::Diff(args) => diff::run(args, terminal),
        Command::Export(args) => export::run(args, terminal),
        Command::Completions(args) => manual::completions(args, Cli::command()),
        Command::Man(args) => manual::man(args, Cli::command()),
        Command::Play(args) => play::run(args),
        Command::Render(args) => render::run(args, terminal),
    }
}
