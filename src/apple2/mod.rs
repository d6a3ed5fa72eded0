//! As much of a 64 KiB Apple II as sound code needs: an NMOS 6502, RAM, the language card, the
//! keyboard and the speaker. There is no Apple ROM, video or disk drive.
//!
//! ```
//! use earwitness::apple2::{Machine, Stop};
//!
//! let mut machine = Machine::new();
//! machine.load(0x0300, &[0xAD, 0x30, 0xC0, 0x60]); // LDA $C030; RTS
//! machine.begin_call(0x0300);
//! assert_eq!(machine.run(1_000), Ok(Stop::Returned));
//! let mut events = Vec::new();
//! machine.take_events(&mut events);
//! assert_eq!((events[0].t, machine.now()), (Some(3), 10));
//! ```

mod bus;
pub mod disk;
mod emulation;
mod fault;
mod keyboard;
mod language_card;
mod listener;
mod machine;
mod program;
mod speaker;

pub use emulation::{Emulation, RoutineCall, StopCondition, silence_cue};
pub use fault::Fault;
pub use listener::SpeakerNames;
pub use machine::{Machine, Stop};
pub use program::Program;
pub use speaker::Speaker;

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
