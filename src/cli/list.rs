//! `earwitness list`.

use super::args::Inputs;
use super::{Status, Terminal, batch};
use crate::Result;
use crate::report::{Listed, listing_json, listing_text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let library = args.inputs.open()?;
    let entries = library.select(&args.inputs.items)?;
    let items = batch::run(&entries, |entry| Listed { entry, item: entry.game.item(&entry.id, 1) });
    terminal.print(|| listing_text(&items), || listing_json(&items))?;
    // A broken item is part of what the files hold: listing it is no failure of `list`.
    Ok(Status::Same)
}
