//! Yamaha's OPL2 and OPL3: their registers, their sound, and other programs' logs of them.
//!
//! Time is counted in microseconds. The OPL3's second bank of registers begins at address 256.

mod capture;
mod changes;
mod chip;
mod clock;
mod listener;
mod mute;
mod names;
mod registers;
mod vgm;

pub use capture::Capture;
pub use changes::{Changes, Levels, TOLERANCE_MICROS};
pub use chip::Opl;
pub use clock::{Agreement, Retiming, Rounding, TIMER_HZ};
pub use listener::track_name;
pub use names::OplNames;
pub(crate) use registers::*;
pub use vgm::write_vgm;

use crate::trace::Clock;

/// The unit of an OPL trace's cycles.
pub const CLOCK: Clock = Clock(1_000_000, 1);
/// The chip's own sample rate, in Hz: 14.318 MHz / 288.
pub const RATE: u32 = 49_716;
