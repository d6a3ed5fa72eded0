//! The emulated engine, which runs the game's own driver.
//!
//! For a cartridge, [`SoundBoot`] makes the calls. A GSF makes them by itself, as a [`Program`].
//! Either way an `observer` watches the main routine, and a `reader` takes the state from RAM.

mod cutoff;
mod inlined_init;
mod notes;
mod observer;
mod program;
mod reader;
mod sound_boot;

pub use inlined_init::run_inlined_init;
pub use program::{PATIENCE_FRAMES, Program, Role};
pub use sound_boot::SoundBoot;
