//! Finds MP2K in a cartridge or a GSF, whichever compiler built it.
//!
//! The library's code is not matched against a signature. In a `cartridge`, `tables` are found by
//! their shape, and the `code` that loads their addresses is run and accepted only if it does what
//! that routine must do. A GSF is a `program` that calls its driver itself, so we `watch` it.
//!
//! Three things then vary independently, and each is found by running the driver: its mode and
//! layout (`set_up`), its `mixer`, and the version of its `library`.

mod camelot;
mod cartridge;
mod code;
mod controls;
mod left_out;
mod library;
mod mixer;
mod overrides;
mod program;
mod set_up;
mod song_start;
mod start_up;
mod tables;
mod watch;

pub use cartridge::{Found, find_in_cartridge};
pub use overrides::Overrides;
pub use program::{ProgramDriver, find_in_program};
pub use song_start::redirect_song_table;

/// Where the probes of the mixer and the library put their songs and waves. No driver uses VRAM.
const PROBE_ADDRESS: u32 = 0x0600_0000;
