//! What the harness asks of a system: engines that make events, and a chip that sounds them.

mod chip;
mod export;
mod file;
pub(crate) mod folder;
mod game;
mod length;
mod scenario;
mod setup;
mod tags;

pub use chip::{Chip, Stepped, Synth};
pub use export::{Artifact, Export};
pub(crate) use file::content_lines;
pub use file::{File, Stream};
pub use game::{Alternatives, Game, Item, Loop, Overview, System};
pub(crate) use game::{goldens, header_of};
pub use length::{Length, Span, parse_time};
pub use scenario::Scenario;
pub(crate) use scenario::parse_number;
pub use setup::Setup;
pub use tags::Tags;
pub(crate) use tags::{DEFAULT_FADE, parse_volume};
