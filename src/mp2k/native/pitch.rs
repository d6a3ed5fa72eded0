//! From a key and a fraction of a semitone to what a channel plays.

use crate::gba::SEMITONES;

/// round(-131072 / Hz) for the octave from key 36 (65.40639 Hz): a PSG period, less 2048.
const PSG_PERIODS: [i32; 12] =
    [-2004, -1891, -1785, -1685, -1591, -1501, -1417, -1337, -1262, -1192, -1125, -1062];

/// The 11-bit period register of a square or the wave channel.
pub fn psg_period(key: u8, fraction: u8) -> u32 {
    let (key, fraction) = match key {
        ..36 => (0, 0),
        167.. => (130, 255),
        _ => (usize::from(key) - 36, i32::from(fraction)),
    };
    let period = |key: usize| PSG_PERIODS[key % 12] >> (key / 12);
    (2048 + period(key) + ((fraction * (period(key + 1) - period(key))) >> 8)) as u32
}

/// NR43's shift and divisor.
pub fn noise_period(key: u8) -> u32 {
    match u32::from(key.clamp(21, 80) - 21) {
        step @ ..56 => (13 - step / 4) << 4 | (7 - step % 4),
        step => 59 - step,
    }
}

/// The frequency of a PCM channel in Camelot's sequencer, for a wave's `rate` at key 60 in 1/1024 Hz.
///
/// The library shifts two neighbouring keys down to their octave and then subtracts them. This
/// shifts their difference, which can come out 1 less. It also does not cut the key to a byte.
pub fn camelots_frequency(rate: u32, key: u32, fraction: u8) -> u32 {
    let (key, fraction) = if key > 178 { (178, 255) } else { (key as usize, fraction) };
    let (semitone, shift) = (key % 12, 14 - key / 12);
    let lower = u64::from(SEMITONES[semitone]);
    let upper = SEMITONES.get(semitone + 1).map_or(1 << 32, |&it| u64::from(it));
    let between = (((upper - lower) >> shift) * u64::from(fraction)) >> 8;
    ((u64::from(rate) * ((lower >> shift) + between)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_follow_equal_temperament() {
        for (n, period) in PSG_PERIODS.into_iter().enumerate() {
            let ratio = (n as f64 / 12.0).exp2();
            assert_eq!(period, (-131_072.0 / (65.40639 * ratio)).round() as i32);
        }
    }
}
