//! Programs that start their own sound: a cartridge that is booted normally, or a GSF.

mod driver;
mod game;
mod run;

pub use driver::AnyCartridge;
pub use game::Boot;
