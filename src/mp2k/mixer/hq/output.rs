//! The HQ mixer's ways from 16-bit sums to the ring's bytes, and its reverb from the ring back.
//!
//! A sum has 7 bits below the output's step, and one spare bit above its range.

use std::ops::Range;

use crate::mp2k::mixer::interface::Ring;
use crate::mp2k::mixer::{library, packed};
use crate::mp2k::state::Globals;

/// The samples that the original mixes in one pass of its fastest loops. A frame's output must be a
/// multiple of it.
pub const UNROLLED: usize = 8;

const FRACTION_BITS: u32 = 7;
/// What revision 2.1 adds to a negative sum of taps, so that its reverb dies. Revision 4.0 adds
/// nothing.
pub const SECOND_BIAS: i16 = 4;

fn clip(sum: i16) -> i16 {
    sum.clamp(-0x4000, 0x3FFF)
}

/// Revision 2.1 drops the low bits. Returns the right side and the left.
pub fn truncate(sums: &[u32], clips: bool) -> [Vec<u8>; 2] {
    let byte = |sum: i16| (if clips { clip(sum) } else { sum } >> FRACTION_BITS) as u8;
    [16, 0].map(|shift| sums.iter().map(|sum| byte((sum >> shift) as i16)).collect())
}

/// Revision 4.0 clips, and adds the low bits to the next sample, which moves the noise of rounding
/// to high frequencies. Returns the right side and the left.
pub fn shape_noise(sums: &[u32], remainders: &mut [i16; 2]) -> [Vec<u8>; 2] {
    let mut bytes = |sum: u32| {
        [0, 1].map(|side| {
            let value = clip(((sum >> (16 * side)) as i16).wrapping_add(remainders[side]));
            remainders[side] = value & ((1 << FRACTION_BITS) - 1);
            (value >> FRACTION_BITS) as u8
        })
    };
    let (right, left) = sums.iter().map(|&sum| <(u8, u8)>::from(bytes(sum))).unzip();
    [right, left]
}

/// The sums that a frame starts from: the library's four taps, at a level that has lost its low two
/// bits. `bias` is added where the taps' sum is negative.
pub fn reverb(ring: &Ring, globals: Globals, segment: Range<usize>, bias: i16) -> Vec<u32> {
    let gains = packed::pack([u32::from(globals.reverb >> 2); 2]);
    library::map_reverb_taps(ring, globals, segment, |sum| {
        gains.wrapping_mul(if sum < 0 { sum + bias } else { sum } as u32)
    })
}
