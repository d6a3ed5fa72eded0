//! The output stage: it clips the sums into the ring, and seeds the next frame's with echo.

use crate::mp2k::native::quirk::{Quirk, Quirks};

/// The sums of a frame become the bytes of `right` and `left`, whose old contents are the echo.
pub fn run(sums: &mut [u32], right: &mut [u8], left: &mut [u8], preset: u8, quirks: Quirks) {
    let keeps_low_bits = quirks.keeps(Quirk::ClippingKeepsLowBits);
    let tapped = [&*right, &*left].map(|ring| {
        // The original rotates a word of four bytes, so each tap has its predecessor below it.
        let taps =
            |&[a, b, c, d]: &[u8; 4]| [[d, a], [a, b], [b, c], [c, d]].map(i16::from_le_bytes);
        ring.as_chunks().0.iter().map(taps).collect::<Vec<_>>().into_flattened()
    });
    let taps = tapped[0].iter().zip(&tapped[1]);
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for ((sum, (right, left)), taps) in
                sums.iter_mut().zip(right.iter_mut().zip(left)).zip(taps)
            {
                let sides =
                    [clip(*sum as i16, keeps_low_bits), clip((*sum >> 16) as i16, keeps_low_bits)];
                (*right, *left) = ((sides[0] >> 7) as u8, (sides[1] >> 7) as u8);
                let [right, left] = echo(preset, sides, [(*taps.0).into(), (*taps.1).into()]);
                *sum = right.wrapping_add(left << 16) as u32;
            }
        },
    );
}

#[inline]
fn clip(half: i16, keeps_low_bits: bool) -> i32 {
    let low_bits = if keeps_low_bits { half & 0x3F } else { 0 };
    i32::from(match half {
        0x4000.. => 0x3FC0 | low_bits,
        ..-0x4000 => -0x4000 | low_bits,
        _ => half,
    })
}

/// What each side (right, left) starts the next frame with, from this frame's clipped sums and the
/// output of four frames ago. A bias on negative values lets the echo die.
#[inline]
fn echo(preset: u8, sums: [i32; 2], taps: [i32; 2]) -> [i32; 2] {
    let biased = |value: i32, bias| if value < 0 { value + bias } else { value };
    let crossed = |own: [i32; 2], own_shift: u32, other_shift: u32, bias| {
        [0, 1].map(|side| biased((own[side] >> own_shift) + (taps[1 - side] >> other_shift), bias))
    };
    match preset {
        0 => {
            let right = taps[0] >> 4;
            let both = biased(if right < 0 { right } else { right & !0x1F } + (taps[1] >> 4), 32);
            [both + (both >> 1); 2]
        }
        1 => crossed(taps, 3, 4, 48),
        2 => crossed(sums, 2, 3, 40),
        3 => crossed(sums, 3, 2, 72),
        _ => [0; 2],
    }
}
