//! Doom's music: what chooses a song, and the DMX driver that plays it on an OPL.
//!
//! `wad` stacks the files. `world` follows a player through the `map`s and the `info` lumps, and
//! says which song is asked for on which tic. A `run` hands each `song` to the native `dmx` driver,
//! and `synth` sounds the result. No x86 is emulated, so references come from outside.

mod catalogue;
mod dmx;
mod game;
mod info;
mod map;
mod options;
mod run;
mod song;
mod synth;
mod system;
mod wad;
mod world;

pub use options::DoomOptions;
pub use system::Doom;

use crate::opl::{CLOCK, TICS_PER_SECOND, tic_start};

/// The tic in which a microsecond lies.
fn tic_at(t: u64) -> u32 {
    (t * TICS_PER_SECOND / CLOCK.0) as u32
}
