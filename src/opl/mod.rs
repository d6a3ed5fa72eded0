//! Yamaha's OPL2 and OPL3: their registers, their sound, and other programs' logs of them.
//!
//! Time is counted in microseconds. The OPL3's second bank of registers begins at address 256.

mod capture;
mod changes;
mod chip;
mod clock;
mod fit;
mod listener;
mod mute;
mod platform;
mod registers;
mod synth;
mod vgm;

pub use capture::Capture;
pub use changes::{Changes, Levels};
pub use chip::{Opl, RATE};
pub use clock::TOLERANCE_MICROS;
pub use listener::track_name;
pub use platform::OplCard;
pub use registers::Names;
pub(crate) use registers::*;
pub use synth::OplSynth;
pub use vgm::write_vgm;

use crate::trace::Clock;

/// The unit of an OPL trace's cycles.
pub const CLOCK: Clock = Clock(1_000_000, 1);

/// A capture does not say which game it is of, so its `system` is the platform's name.
const PLATFORM_NAME: &str = "opl";
/// A trace's frames are the tics of Doom's engine.
pub(crate) const TICS_PER_SECOND: u64 = 35;

/// The first microsecond of a tic.
pub(crate) fn tic_start(tic: u64) -> u64 {
    (tic * CLOCK.0).div_ceil(TICS_PER_SECOND)
}
