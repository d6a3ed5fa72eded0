//! MP2K (also m4a or "Sappy"), the sound library of most Game Boy Advance games.
//!
//! `detect` finds the driver in a cartridge. `emulated` then runs the original on a [`Machine`],
//! and `native` is our own driver; both are stepped by `run`, a frame at a time.
//!
//! [`Machine`]: crate::gba::Machine

mod bank;
mod command;
mod cutoff;
mod data;
mod detect;
mod emulated;
mod export;
mod game;
mod guest;
mod legend;
mod listener;
mod mute;
mod native;
mod options;
mod profile;
mod revision;
mod rips;
mod run;
mod script;
mod state;
mod survey;
mod system;

pub use options::Mp2kOptions;
pub use system::Mp2k;
