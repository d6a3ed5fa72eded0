//! `earwitness list`.

use super::args::Inputs;
use super::{Status, Terminal, batch};
use crate::Result;
use crate::engine::{Overview, Overviews};
use crate::redguard::RedguardOptions;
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
    let setup = args.inputs.setup()?;
    let options = RedguardOptions { hashes: args.hashes, ..setup.options() };
    let library = args.inputs.open_with(&setup.with(options))?;
    let picked = &args.inputs.items;
    let entries = if picked.is_empty() { library.entries() } else { library.select(picked)? };
    let items = batch::run(&entries, |entry| Listed { entry, item: entry.game.item(&entry.id, 1) });
    let mut games = Vec::new();
    for game in library.games() {
        // An overview is of the whole game, so it is left out where items are picked.
        if picked.is_empty() || args.hashes {
            let overview = game.abilities().overview.map(Overviews::overview).transpose()?;
            games.push((game, overview.unwrap_or_default()));
        } else if entries.iter().any(|entry| entry.belongs_to(game)) {
            games.push((game, Overview::default()));
        }
    }
    let listing = Listing { games, items };
    terminal.print(|| listing.text(), || listing.json())?;
    // A broken item is part of what the files hold: listing it is no failure of `list`.
    Ok(Status::Same)
}
