//! MP2K (also m4a or "Sappy"), the sound library of most Game Boy Advance games.
//!
//! [`NativeDriver`] is our own implementation of it. Its clock is the frame: the game calls the
//! driver once at each VBlank, 59.7275 times a second, and each call mixes one frame of samples.
//! Events are stamped in cycles of the GBA's [`CLOCK`](crate::gba::CLOCK).
//!
//! ```
//! use earwitness::gba::Rom;
//! use earwitness::mp2k::NativeDriver;
//! use earwitness::trace::Kind;
//!
//! let mut driver = NativeDriver::new(Rom::new(std::fs::read("roms/gba/demo.gba")?))?;
//! driver.start_song(0)?;
//! let (mut writes, mut samples) = (0, Vec::new());
//! for _ in 0..120 {
//!     writes += driver.run_frame()?.iter().filter(|event| event.kind() == Kind::Write).count();
//!     samples.extend(driver.samples());
//! }
//! assert!(writes > 0 && samples.iter().any(|&sample| sample != [0, 0]));
//! # Ok::<(), earwitness::Error>(())
//! ```

// `detect` finds the driver in a cartridge. `emulated` then runs the original on a GBA, and `native`
// is our own driver, which mixes with one of `mixer`. `run` steps either of them a frame at a time.
mod bank;
mod command;
mod data;
mod detect;
mod driver;
mod emulated;
mod event_names;
mod export;
mod game;
mod golden_sun;
mod guest;
mod hearing;
mod layout;
mod library;
mod listener;
mod mixer;
mod mode;
mod mute;
mod named;
mod native;
mod options;
mod outside;
mod player;
mod profile;
mod program_call;
mod quirk;
mod recognise;
mod revision;
mod rips;
mod run;
mod script;
mod song_table;
mod state;
mod survey;
mod symbols;
mod table;
mod unknown_mixer;

pub use driver::NativeDriver;
pub use options::Mp2kOptions;
pub use recognise::Mp2k;
