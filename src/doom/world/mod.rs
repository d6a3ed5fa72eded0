//! The game's side of the music: which song is asked for, when, and why. Time is in tics.

mod changers;
mod choice;
mod exits;
mod findings;
mod follow;
mod overview;
mod routes;
mod survey;
mod vanilla;

use super::info::Info;
use super::wad::WadStack;
use crate::error::Result;

pub use vanilla::plays_once;
use vanilla::{MapNumber, SLOTS};

/// The rules of one stack of WADs.
pub struct World {
    info: Info,
    is_doom2: bool,
}

impl World {
    /// Parses the info lumps, and reads no map.
    pub fn new(stack: &WadStack) -> Result<Self> {
        // The IWAD comes first, so its maps decide which game this is.
        let first_map = stack.lumps().iter().find_map(|lump| MapNumber::of(&lump.name));
        let is_doom2 = match first_map {
            Some(number) => matches!(number, MapNumber::Doom2(_)),
            None => stack.find("D_DM2TTL").is_some(),
        };
        Ok(Self { info: Info::read(stack, &SLOTS)?, is_doom2 })
    }

    /// The warnings about the info lumps, each with its file and position.
    pub fn warnings(&self) -> &[String] {
        &self.info.warnings.0
    }
}
