//! DMX's tables of loudness and pitch, with the values that Chocolate Doom documents.

use crate::opl::ATTENUATION;

#[rustfmt::skip]
const LOUDNESS: [u8; 128] = [
    0, 1, 3, 5, 6, 8, 10, 11, 13, 14, 16, 17, 19, 20, 22, 23, 25, 26, 27, 29, 30, 32, 33, 34, 36, 37, 39, 41, 43, 45, 47, 49,
    50, 52, 54, 55, 57, 59, 60, 61, 63, 64, 66, 67, 68, 69, 71, 72, 73, 74, 75, 76, 77, 79, 80, 81, 82, 83, 84, 84, 85, 86, 87, 88,
    89, 90, 91, 92, 92, 93, 94, 95, 96, 96, 97, 98, 99, 99, 100, 101, 101, 102, 103, 103, 104, 105, 105, 106, 107, 107, 108, 109, 109, 110, 110, 111,
    112, 112, 113, 113, 114, 114, 115, 115, 116, 117, 117, 118, 118, 119, 119, 120, 120, 121, 121, 122, 122, 123, 123, 123, 124, 124, 125, 125, 126, 126, 127, 127,
];

/// The attenuation of a carrier, for a note's velocity and its channel's volume.
pub fn attenuation(velocity: u8, channel_volume: u8) -> u8 {
    let [note, channel] = [velocity, channel_volume].map(|it| u16::from(LOUDNESS[usize::from(it)]));
    ATTENUATION - (note * (channel + 1) / 256) as u8
}

/// Steps of pitch in a semitone, and in an octave.
pub const SEMITONE: i32 = 32;
const OCTAVE: usize = 12 * SEMITONE as usize;
/// The number of entries for the lowest pitches. After them comes one octave of entries, which all
/// blocks of the chip share.
const LOW_STEPS: usize = 284;

/// The chip's F-numbers: 307.24 x 2^(step / 384), rounded down. Five entries differ from the
/// formula.
const F_NUMBERS: [u16; LOW_STEPS + OCTAVE] = {
    /// 2^(1/384), with 48 fraction bits.
    const RATIO: u128 = 281_983_517_805_435;
    let (mut table, mut value, mut step) = ([0; LOW_STEPS + OCTAVE], (30_724u128 << 48) / 100, 0);
    while step < table.len() {
        table[step] = (value >> 48) as u16;
        (value, step) = ((value * RATIO) >> 48, step + 1);
    }
    (table[284], table[352], table[514], table[651], table[667]) = (513, 580, 777, 995, 876);
    table
};

/// The block and F-number, as the registers hold them, of `note` raised by `steps`.
pub fn frequency(note: i32, steps: i32) -> u16 {
    let folded = match note {
        ..0 => note.rem_euclid(12),
        96.. => 84 + note % 12,
        _ => note,
    };
    let step = (2 * SEMITONE + folded * SEMITONE + steps).max(0) as usize;
    match step.checked_sub(LOW_STEPS) {
        None => F_NUMBERS[step],
        Some(step) => F_NUMBERS[LOW_STEPS + step % OCTAVE] | ((step / OCTAVE).min(7) as u16) << 10,
    }
}
