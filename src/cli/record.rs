//! `earwitness record`.

use std::io::{Write, stdout};
use std::path::Path;

use super::args::{Engine, Extent, Inputs};
use super::destination::{Destination, Shortfalls, file_name, report};
use super::{Status, Terminal, batch};
use crate::error::{Place, Result, bail};
use crate::harness::Entry;
use crate::trace::{self, Digested, Encoding, Kind, Source};

#[derive(clap::Args)]
#[command(
    after_help = "A name that ends in .jsonl is plain text, and so is `-o -`, standard output. Others are compressed."
)]
pub struct Args {
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    extent: Extent,
    /// Only these kinds of event, such as write,mix [default: all but note]
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    kinds: Option<Vec<Kind>>,
    /// Keep only a hash for each frame and kind, which holds none of the game's music
    #[arg(long)]
    digest: bool,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let library = args.inputs.open_for(args.engine.get(), args.extent.span())?;
    let entries = library.select(&args.inputs.items)?;
    let start = |entry: &Entry| entry.start(args.engine.get(), args.extent.of(entry)?);
    let write = |run: &mut dyn Source, encoding, output: &mut dyn Write| {
        let clock = run.header().clock;
        let source: &mut dyn Source =
            if args.digest { &mut Digested::new(run, clock) } else { run };
        trace::write(source, args.kinds.as_deref(), encoding, output)?;
        Ok(Shortfalls::of(source.header()))
    };
    let destination = &args.destination;

    if destination.output == Path::new("-") {
        let [entry] = &entries[..] else {
            bail!(Usage, "standard output takes one trace; pick an item with -i")
        };
        let written =
            start(entry).and_then(|mut it| write(&mut *it, Encoding::Plain, &mut stdout().lock()));
        return written.at(format_args!("item {}", entry.id)).map(|it| it.tell(&entry.id));
    }
    let named = Encoding::of(&destination.output);
    let is_folder = destination.is_folder(named.is_some(), entries.len())?;
    let encoding = named.filter(|_| !is_folder).unwrap_or(Encoding::Zstd);
    let written = batch::run(&entries, |entry| {
        let name = is_folder.then(|| file_name(&entry.id, "jsonl.zst"));
        destination.write(&entry.id, name, |output| {
            let mut source = start(entry)?;
            output.write(|file| write(&mut *source, encoding, file))
        })
    });
    report(&written, terminal)
}
