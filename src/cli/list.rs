//! `earwitness list`.

use super::args::Inputs;
use super::{Status, Terminal, batch};
use crate::Result;
use crate::engine::{Overview, Setup};
use crate::report::{Listed, Listing};

#[derive(clap::Args)]
pub struct Args {
    /// Give the CRC32 and SHA-1 of each track, raw and cleaned
    #[arg(long, help_heading = "CD and Redguard")]
    hashes: bool,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, terminal: Terminal) -> Result<Status> {
    let library = args.inputs.open_with(&Setup { hashes: args.hashes, ..args.inputs.setup()? })?;
    let picked = &args.inputs.items;
    let entries = if picked.is_empty() { library.entries() } else { library.select(picked)? };
    let items = batch::run(&entries, |entry| Listed { entry, item: entry.game.item(&entry.id, 1) });
    let mut games = Vec::new();
    for game in library.games() {
        // An overview is of the whole game, so it is left out where items are picked.
        if picked.is_empty() || args.hashes {
            games.push((game, game.overview()?));
        } else if entries.iter().any(|entry| entry.belongs_to(game)) {
            games.push((game, Overview::default()));
        }
    }
    let listing = Listing { games, items };
    terminal.print(|| listing.text(), || listing.json())?;
    // A broken item is part of what the files hold: listing it is no failure of `list`.
    Ok(Status::Same)
}
