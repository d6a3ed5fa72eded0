//! Compact discs, as a cue sheet and the files that it names.
//!
//! ```
//! use earwitness::cd::{Disc, SECTOR_BYTES};
//! use earwitness::engine::File;
//!
//! let cue = File::new("a.cue", "FILE a.bin BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00");
//! let disc = Disc::open(&cue, &[File::new("a.bin", [0; 2 * SECTOR_BYTES])])?;
//! assert_eq!(disc.tracks[0].samples, 2 * 588);
//! # Ok::<(), earwitness::Error>(())
//! ```

#[cfg(feature = "redguard")]
mod cue;
#[cfg(feature = "redguard")]
mod disc;
#[cfg(feature = "redguard")]
mod drive;
#[cfg(feature = "redguard")]
mod ids;
#[cfg(feature = "redguard")]
mod layout;
#[cfg(feature = "redguard")]
mod leak;
#[cfg(feature = "redguard")]
mod locate;
mod platform;
#[cfg(feature = "redguard")]
mod reader;
#[cfg(feature = "redguard")]
mod sector;

#[cfg(feature = "redguard")]
pub use disc::{Disc, Track};
#[cfg(feature = "redguard")]
pub use drive::{Drive, FULL_VOLUME};
#[cfg(feature = "redguard")]
pub use leak::{Leak, Leaks, SuspectedLeak};
pub use platform::CdPlayer;
#[cfg(feature = "redguard")]
pub use sector::Sector;

use crate::trace::Clock;

/// A sector as audio: 588 stereo samples of 16 bits.
pub const SECTOR_BYTES: usize = 2352;
/// Stereo samples a second.
pub const RATE: u32 = 44_100;
/// One cycle is one stereo sample.
pub const CLOCK: Clock = Clock(RATE as u64, 1);

/// [`SECTOR_BYTES`], for positions in files.
const SECTOR: u64 = SECTOR_BYTES as u64;
const SAMPLE_BYTES: u64 = 4;
const SECTORS_A_SECOND: u32 = 75;

/// Formats a count of sectors as `mm:ss:ff`.
pub fn msf(sectors: u32) -> String {
    let seconds = sectors / SECTORS_A_SECOND;
    format!("{:02}:{:02}:{:02}", seconds / 60, seconds % 60, sectors % SECTORS_A_SECOND)
}
