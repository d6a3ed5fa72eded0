//! The BIOS: the user's file, or a substitute with the services that sound and start-up code call.
//!
//! The bus reads the BIOS through `region`. The machine calls `services`, which work on the bus.

mod code;
mod cycles;
mod file;
mod geometry;
mod pitch;
pub mod region;
pub mod services;
mod sound;
mod unpack;

pub use file::{BYTES, Bios};
pub use pitch::{SEMITONES, midi_key_to_frequency};
