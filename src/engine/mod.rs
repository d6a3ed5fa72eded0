//! What the harness asks of a system: engines that make events, and a chip that sounds them.

mod chip;
mod file;
mod game;
mod length;

pub use chip::Chip;
pub use file::File;
pub use game::{Game, Item, Loop, Setup, System};
pub use length::{Length, MAX_RUN, parse_time};
