//! Doom's music: the rules that choose a song, and the DMX driver that plays it on an OPL.
//!
//! [`DmxPlayer`] is a native model of the driver. It takes the instruments of a [`Genmidi`] lump
//! and the messages of a [`DmxScore`] (a MUS or MIDI song), and makes OPL register writes. Time is
//! counted in microseconds ([`CLOCK`]); a trace's frame is a game tic, 1/35 s. No x86 is emulated,
//! so reference traces come from other programs.
//!
//! ```
//! use earwitness::doom::{DmxPlayer, DmxScore, DmxSettings, Genmidi, read_lump};
//!
//! let wad = std::fs::read("roms/doom/demo.wad")?;
//! let bank = Genmidi::parse(&read_lump(&wad, "GENMIDI")?)?;
//! let score = DmxScore::parse(&read_lump(&wad, "D_RUNNIN")?)?;
//!
//! let mut player = DmxPlayer::new(bank, DmxSettings::default());
//! assert_eq!(player.take_writes().count(), 239); // The driver sets the chip up.
//! for event in &score.events {
//!     player.send(event.channel, event.message);
//!     for (register, value) in player.take_writes() {
//!         println!("{} us: {register:03X} = {value:02X}", event.micros);
//!     }
//! }
//! assert!(player.notes_started() > 0);
//! # Ok::<(), earwitness::Error>(())
//! ```

// `wad` stacks the files. `world` follows a player through the maps and the `info` lumps, and says
// which song starts on which tic. `run` gives each `song` to `dmx`, and `synth` makes the sound.
mod catalogue;
mod dmx;
mod game;
mod info;
mod map;
mod options;
mod recognise;
mod run;
mod song;
mod synth;
mod wad;
mod world;

pub use dmx::{DmxPlayer, DmxSettings, Genmidi};
pub use options::DoomOptions;
pub use recognise::Doom;
pub use song::{ChannelMessage, DmxScore, ScoreEvent};
pub use wad::read_lump;

use crate::opl::{CLOCK, TICS_PER_SECOND, tic_start};

/// The tic in which a microsecond lies.
fn tic_at(t: u64) -> u32 {
    (t * TICS_PER_SECOND / CLOCK.0) as u32
}
