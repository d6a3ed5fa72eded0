//! Camelot's mixers, in the two Golden Sun games. They have synthesisers, clipping and an echo.
//!
//! Both sum into one 32-bit word a sample, the right side in the low half and the left in the high.
//! One multiplication serves both, so a negative right side borrows 1 from the left. They share
//! most of their loop over the `channels`, and each has its own output stage. Master volume, the
//! song's reverb and the scanline limit play no part.

mod broken_seal;
mod channels;
mod lost_age;

pub use broken_seal::BrokenSealMixer;
pub use lost_age::LostAgeMixer;

use crate::mp2k::quirk::{Quirk, Quirks};

/// The sides of a sum (right, left), each limited to 15 bits.
#[inline]
fn clip(sum: u32, quirks: Quirks) -> [i16; 2] {
    [sum as i16, (sum >> 16) as i16].map(|side| {
        let low_bits = if quirks.keeps(Quirk::ClippingKeepsLowBits) { side & 0x3F } else { 0 };
        match side {
            0x4000.. => 0x3FC0 | low_bits,
            ..-0x4000 => -0x4000 | low_bits,
            _ => side,
        }
    })
}
