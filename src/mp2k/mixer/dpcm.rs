//! Pokémon's DPCM. A block is a raw sample and 63 nibbles, the first alone in the low half of a byte.

use crate::mp2k::data::Data;

pub const BLOCK_SAMPLES: u32 = 64;
pub const BLOCK_BYTES: u32 = 33;
/// What a channel's `decoded_block` holds before the frame's first block.
const NO_BLOCK: u32 = 0xFF00_0000;

/// The bytes of a block of the wave whose samples begin at `start`.
pub fn block(data: &Data, start: u32, number: u32) -> [u8; BLOCK_BYTES as usize] {
    data.bytes(start.wrapping_add(number.wrapping_mul(BLOCK_BYTES)))
}

pub fn decode(bytes: &[u8; BLOCK_BYTES as usize]) -> [u8; BLOCK_SAMPLES as usize] {
    let mut samples = [bytes[0]; BLOCK_SAMPLES as usize];
    for i in 1..samples.len() {
        let byte = bytes[1 + i / 2];
        let nibble = if i % 2 == 0 { byte } else { byte << 4 } as i8 >> 4;
        samples[i] = samples[i - 1].wrapping_add_signed(nibble * nibble.abs());
    }
    samples
}

/// Reads a wave by the index of a sample, and keeps the last block that it decoded.
pub struct Decoder<'a> {
    data: &'a Data,
    start: u32,
    pub block: u32,
    samples: [u8; BLOCK_SAMPLES as usize],
}

impl<'a> Decoder<'a> {
    pub fn new(data: &'a Data, start: u32) -> Self {
        Self { data, start, block: NO_BLOCK, samples: [0; _] }
    }

    /// The sample at `index`, and the next one in `direction`, which is 1 or -1.
    pub fn pair(&mut self, index: u32, direction: u32) -> [u8; 2] {
        [index, index.wrapping_add(direction)].map(|index| {
            if self.block != index / BLOCK_SAMPLES {
                self.block = index / BLOCK_SAMPLES;
                self.samples = decode(&block(self.data, self.start, self.block));
            }
            self.samples[(index % BLOCK_SAMPLES) as usize]
        })
    }
}
