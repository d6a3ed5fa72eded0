//! An emulator of the parts of an Apple II that sound code meets: a 6502 or 65C02, the IIe's memory,
//! the keyboard, the video's timing, a Disk II and the speaker. It makes no picture. Its ROM is the
//! user's, or a substitute of our own.
//!
//! Time is counted in CPU cycles, at [`NTSC`] or [`PAL`] speed. Each access to the speaker is a
//! `toggle` event. [`Machine`] runs 6502 code, [`Emulation`] presents a list of [`RoutineCall`]s as
//! a trace, and [`Speaker`] turns the toggles into sound.
//!
//! ```
//! use earwitness::apple2::{Machine, RoutineCall, Stop};
//!
//! // Play a doorbell with the sound routine in `roms/apple2/`.
//! let mut machine = Machine::new();
//! machine.load(0xD000, &std::fs::read("roms/apple2/driver.bin")?);
//! RoutineCall::new(0xD000)
//!     .with_load(0x4000, [0x0C, 0, 0, 0xD2, 2, 1, 0xC8, 0x82, 0xFE, 0xFE, 0x64, 0xFF])
//!     .with_load(0x7549, [0x40]) // The high byte of the address of sound 0.
//!     .begin(&mut machine);
//! assert_eq!(machine.run(2_000_000), Ok(Stop::Returned));
//! let mut toggles = Vec::new();
//! machine.take_events(&mut toggles);
//! assert_eq!(toggles.len(), 856);
//! # Ok::<(), earwitness::Error>(())
//! ```

mod binary;
mod bus;
mod directory;
pub mod disk;
mod emulation;
mod fault;
mod halt;
mod keyboard;
mod language_card;
mod listener;
mod machine;
mod memory;
mod platform;
mod program;
mod rom;
mod slots;
mod speaker;
mod supervisor;
mod switches;
mod video;

pub use binary::Binary;
pub use emulation::{Emulation, RoutineCall, StopCondition, silence_cue};
pub use fault::Fault;
pub use halt::Halt;
pub(crate) use keyboard::key_code;
pub use listener::SpeakerNames;
pub use machine::{Hardware, Machine, Stop};
pub use platform::{Apple2, Apple2Options};
pub(crate) use program::Script;
pub use program::{AnyProgram, MachineOptions, ProgramOptions, Register};
pub use rom::Roms;
pub use slots::AbsentHardware;
pub use speaker::Speaker;
pub use supervisor::InexactRoutine;

use crate::trace::Clock;

/// About 1,020,484.45 Hz: 65 cycles in every 912 ticks of a 157,500,000/11 Hz crystal.
///
/// This is the mean. One cycle in 65 takes 16 ticks and the rest 14, which moves an edge by under
/// 140 ns and is not modelled.
pub const NTSC: Clock = Clock(213_281_250, 209);

/// About 1,015,657.07 Hz: 65 cycles in every 912 ticks of the PAL IIe's 14,250,450 Hz crystal.
///
/// Unverified: other European models, for which one source gives about 14.238 MHz.
pub const PAL: Clock = Clock(154_379_875, 152);
