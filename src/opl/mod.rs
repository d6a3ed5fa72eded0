//! Yamaha's OPL2 and OPL3 FM chips: their registers, their sound, and other programs' logs of them.
//!
//! An OPL trace is a list of register writes, timed in microseconds ([`CLOCK`]). The OPL3's second
//! bank of registers begins at address 256. `Opl` turns the writes into samples, [`OplNames`] names
//! the registers, [`Capture`] reads a DRO or VGM file, and [`write_vgm`] writes a VGM file.
//!
//! ```
//! use earwitness::doom::{DmxPlayer, DmxSettings, Genmidi, read_lump};
//! use earwitness::opl::{self, OplNames};
//! use earwitness::trace::EventNames;
//!
//! // Name the first write that Doom's driver makes.
//! let bank = Genmidi::parse(&read_lump(&std::fs::read("roms/doom/demo.wad")?, "GENMIDI")?)?;
//! let (addr, value) = DmxPlayer::new(bank, DmxSettings::default()).take_writes().next().unwrap();
//! let register = OplNames.register(&opl::write(addr, value)).unwrap();
//! assert_eq!(register.name, "voice0.modulator.level");
//! assert_eq!(register.fields, [("key_scale", 0), ("attenuation", 63)]);
//! # Ok::<(), earwitness::Error>(())
//! ```

mod capture;
mod changes;
#[cfg(feature = "opl-sound")]
mod chip;
mod clock;
mod fit;
mod hearing;
mod listener;
#[cfg(feature = "opl-sound")]
mod mute;
mod names;
mod platform;
mod registers;
#[cfg(feature = "opl-sound")]
mod synth;
mod vgm;

pub use capture::Capture;
pub use changes::{Changes, Levels};
#[cfg(feature = "opl-sound")]
pub use chip::Opl;
pub use clock::TOLERANCE_MICROS;
pub use listener::track_name;
pub use names::OplNames;
pub use platform::OplCard;
pub use registers::write;
pub(crate) use registers::*;
#[cfg(feature = "opl-sound")]
pub use synth::OplSynth;
pub use vgm::write_vgm;

use crate::trace::Clock;

/// The clock of an OPL trace: a cycle is a microsecond.
pub const CLOCK: Clock = Clock(1_000_000, 1);

/// A capture does not say which game it is of, so its `system` is the platform's name.
const PLATFORM_NAME: &str = "opl";
/// A trace's frames are the tics of Doom's engine.
pub(crate) const TICS_PER_SECOND: u64 = 35;

/// The first microsecond of a tic.
pub(crate) fn tic_start(tic: u64) -> u64 {
    (tic * CLOCK.0).div_ceil(TICS_PER_SECOND)
}

/// The chip's own sample rate, in Hz: 14.318 MHz / 288.
pub const RATE: u32 = 49_716;
