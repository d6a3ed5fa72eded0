//! The speaker sounds of Maniac Mansion on the Apple II (SCUMM version 0).
//!
//! [`SoundToggles`] plays a [`SoundResource`] with the native player, and yields the cycle of each
//! toggle of the speaker. A [`TimingTable`] says how many cycles each part of a sound takes. Time
//! is counted in 6502 cycles ([`NTSC`](crate::apple2::NTSC) or [`PAL`](crate::apple2::PAL)), from
//! the start of the JSR that calls the game's sound routine.
//!
//! ```
//! use earwitness::scumm::{NoiseTable, SoundToggles, TimingTable, parse_hex};
//!
//! // For a binary resource, use `SoundResource::parse`.
//! let sounds = parse_hex(&std::fs::read_to_string("roms/apple2/sounds.hex")?)?;
//! let doorbell = sounds.into_iter().find(|sound| sound.number == Some(39)).unwrap();
//!
//! let (timing, noise) = (TimingTable::DEFAULT, NoiseTable::stand_in());
//! let cycles: Vec<u64> = SoundToggles::new(doorbell.resource, timing, noise).collect();
//! assert_eq!((cycles.len(), cycles[0]), (856, 875));
//! # Ok::<(), earwitness::Error>(())
//! ```

// `files` gathers the sound resources, and `native` plays them. The emulated engine calls a 6502
// `routine`: the game's own if the user's files have it, and otherwise our stand-in. When the two
// engines differ, `corrections` works out which timings are wrong.
mod corrections;
mod files;
mod game;
mod native;
mod noise;
mod recognise;
mod resource;
mod routine;
mod schedule;
mod timing;
mod titles;
mod toggles;

pub use files::{HexSound, parse_hex};
pub use noise::NoiseTable;
pub use recognise::{Scumm, ScummOptions};
pub use resource::SoundResource;
pub use timing::TimingTable;
pub use toggles::SoundToggles;
