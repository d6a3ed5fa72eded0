//! The pitch function that the BIOS and the MP2K library have in common.

/// round(2^(31 + n / 12))
pub const SEMITONES: [u32; 12] = [
    0x8000_0000,
    0x879C_7C97,
    0x8FAC_D61E,
    0x9837_F052,
    0xA145_17CC,
    0xAADC_0848,
    0xB504_F334,
    0xBFC8_86BB,
    0xCB2F_F52A,
    0xD744_FCCB,
    0xE411_F03A,
    0xF1A1_BF39,
];

/// The BIOS's MidiKey2Freq: `rate` x 2^((`key` + `fraction` / 256 - 180) / 12), in its arithmetic.
pub fn midi_key_to_frequency(rate: u32, key: u8, fraction: u8) -> u32 {
    let scale = |key: u8| SEMITONES[usize::from(key % 12)] >> (14 - key / 12);
    let high_product = |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    let (key, fraction) = if key > 178 { (178, 255) } else { (key, fraction) };
    let between = high_product(scale(key + 1) - scale(key), u32::from(fraction) << 24);
    high_product(rate, scale(key) + between)
}
