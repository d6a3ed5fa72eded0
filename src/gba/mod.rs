//! A Game Boy Advance without a screen, and the model of its sound output.
//!
//! [`Machine`] runs a cartridge's code and reports what it does to the sound hardware;
//! [`SoundChip`] turns such reports, from any engine, into sound.
//!
//! Time is counted in cycles of the system [`CLOCK`], 2^24 Hz, from power-on. A frame of the display
//! takes [`FRAME_CYCLES`] of them.
//!
//! ```
//! use earwitness::gba::{FRAME_CYCLES, Machine, ROM_BASE, Rom, Stop};
//!
//! let code = [0x1840_u16, 0x4770]; // adds r0, r0, r1; bx lr
//! let mut machine = Machine::new(Rom::new(code.map(u16::to_le_bytes).concat()));
//! machine.begin_call(ROM_BASE | 1, &[40, 2]);
//! assert_eq!(machine.run(FRAME_CYCLES), Ok(Stop::Returned));
//! assert_eq!(machine.register(0), 42);
//! ```

mod bios;
mod boot;
mod bus;
mod cross_check;
mod dma;
mod fault;
mod gsf;
mod hearing;
mod image;
mod irq;
mod machine;
mod names;
mod platform;
mod rom;
mod sound;
mod timers;
mod video;

pub use bios::Bios;
pub(crate) use bios::{SEMITONES, midi_key_to_frequency};
pub use boot::AnyCartridge;
pub(crate) use boot::Boot;
pub use cross_check::Cores;
pub use fault::Fault;
pub use gsf::Gsf;
pub(crate) use gsf::write_gsf;
pub(crate) use hearing::PsgHearing;
pub(crate) use image::EWRAM;
pub use image::Image;
pub use machine::{Machine, Stop};
pub use names::{decode_write, psg_channel_at};
pub(crate) use platform::RegisterNames;
pub use platform::{Gba, GbaOptions, frame_start};
pub(crate) use rom::complete_header;
pub use rom::{ROM_BASE, ROM_LIMIT, Rom};
pub use sound::{MIX_LATENCY_SAMPLES, Psg, SoundChip};
pub(crate) use sound::{NR52, shift_noise};
pub use video::{FRAME_CYCLES, LINE_CYCLES};

use crate::trace::Clock;

/// The system clock, 2^24 Hz.
pub const CLOCK: Clock = Clock(1 << 24, 1);

/// The cycle of an event that is not scheduled.
const NEVER: u64 = u64::MAX;

/// A write to a 16-bit I/O register, of one byte lane or both.
#[derive(Clone, Copy)]
struct Lanes {
    /// Has no bits outside `mask`.
    value: u16,
    mask: u16,
}

impl Lanes {
    /// What a register that held `old` holds after the write.
    fn over(self, old: u16) -> u16 {
        old & !self.mask | self.value
    }
}
