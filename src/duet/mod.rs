//! Paul Lutus's Electric Duet, which plays two voices through the Apple II's speaker.
//!
//! The player is under the GPL and is not part of Earwitness: the emulated engine runs the user's
//! copy. [`DuetToggles`] is the native player. Time is counted in 6502 cycles, from the first
//! instruction of the player.
//!
//! ```
//! use earwitness::duet::{DuetToggles, Song};
//!
//! // Pulse widths of a quarter, one note on each voice for 512 ticks, and the end mark.
//! let song = Song::new(&[1, 2, 2, 2, 40, 60, 0, 0, 0], 0x2000)?;
//! let cycles: Vec<u64> = DuetToggles::new(song, None).collect();
//! assert!(cycles.is_sorted() && cycles.len() > 100);
//! # Ok::<(), earwitness::Error>(())
//! ```

mod game;
mod native;
mod player;
mod recognise;
mod song;

pub use native::DuetToggles;
pub use recognise::Duet;
pub use song::Song;
