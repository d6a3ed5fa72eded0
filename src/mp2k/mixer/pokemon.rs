//! Pokémon's mixer: the stereo mixer, with reverse voices, DPCM waves and a starting offset.

use super::interface::{MixInput, Mixer};
use super::library::{self, LibraryMixer};
use super::sampler::Sampler;
use crate::Result;
use crate::mp2k::data::{Data, Voice};
use crate::mp2k::state::Channel;
use crate::trace::Mix;

const BLOCK_SAMPLES: u32 = 64;
const BLOCK_BYTES: u32 = 33;
/// What `decoded_block` holds before the frame's first block.
const NO_BLOCK: u32 = 0xFF00_0000;

#[derive(Default)]
pub struct PokemonMixer;

impl Mixer for PokemonMixer {
    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix> {
        library::mix(self, input)
    }

    fn has_reverse_and_dpcm(&self) -> bool {
        true
    }

    fn has_start_offset(&self) -> bool {
        true
    }

    fn read_wave(
        &self,
        mut sampler: Sampler<'_>,
        output: &mut [i16],
        step_factor: u32,
    ) -> Result<()> {
        if sampler.channel.voice_type & (Voice::REVERSE | Voice::COMPRESSED) == 0 {
            sampler.fill(output, step_factor)
        } else {
            fill_reverse_or_dpcm(&mut sampler, output, step_factor)
        }
    }
}

impl LibraryMixer for PokemonMixer {}

/// As [`Sampler::fill`], for a voice that is reverse or compressed.
fn fill_reverse_or_dpcm(
    sampler: &mut Sampler<'_>,
    output: &mut [i16],
    step_factor: u32,
) -> Result<()> {
    let mut walk = sampler.forward_walk(step_factor);
    let (wave, data) = (sampler.wave, sampler.data);
    let reverse = sampler.channel.voice_type & Voice::REVERSE != 0;
    let mut pcm = *sampler.pcm;
    if !sampler.channel.is(Channel::PREPARED) {
        sampler.channel.status |= Channel::PREPARED;
        let offset = pcm.position.wrapping_sub(wave.samples);
        let index = if reverse { wave.length.wrapping_sub(offset) } else { offset };
        pcm.position = index.wrapping_add(if wave.is_compressed { 0 } else { wave.samples });
    }
    // In reverse, the stored position lies one above the sample being played.
    let above = u32::from(reverse);
    pcm.position = pcm.position.wrapping_sub(above);
    walk.looping.0 = wave.loop_start;
    if reverse {
        (walk.direction, walk.looping.1) = (u32::MAX, 0);
    }
    let sounds = if wave.is_compressed {
        let mut decoder =
            DpcmDecoder { data, start: wave.samples, block: NO_BLOCK, samples: [0; _] };
        let sounds = sampler.interpolate(output, &mut pcm, walk, |index| {
            [index, index.wrapping_add(walk.direction)].map(|index| decoder.sample(index))
        })?;
        pcm.decoded_block = decoder.block;
        sounds
    } else {
        // A compressed voice with a plain wave is silent, and stands still.
        !reverse
            || sampler.interpolate(output, &mut pcm, walk, |position| {
                [position, position.wrapping_sub(1)].map(|position| data.byte(position))
            })?
    };
    if sounds {
        pcm.position = pcm.position.wrapping_add(above);
    } else {
        // Here the original stores its working registers even for a channel that has ended.
        sampler.channel.status = 0;
        pcm.samples_left = 0;
        let lookahead = if wave.is_compressed { walk.direction } else { 0 };
        pcm.position = pcm.position.wrapping_add(lookahead);
    }
    *sampler.pcm = pcm;
    Ok(())
}

/// Decodes DPCM. A block is a raw sample and 63 nibbles, the first alone in the low half of a byte.
struct DpcmDecoder<'a> {
    data: &'a Data,
    start: u32,
    block: u32,
    samples: [u8; BLOCK_SAMPLES as usize],
}

impl DpcmDecoder<'_> {
    fn sample(&mut self, index: u32) -> u8 {
        if self.block != index / BLOCK_SAMPLES {
            self.block = index / BLOCK_SAMPLES;
            let address = self.start.wrapping_add(self.block.wrapping_mul(BLOCK_BYTES));
            let bytes: [u8; BLOCK_BYTES as usize] = self.data.bytes(address);
            self.samples[0] = bytes[0];
            for i in 1..self.samples.len() {
                let nibble = if i % 2 == 0 {
                    bytes[1 + i / 2] as i8 >> 4
                } else {
                    (bytes[1 + i / 2] << 4) as i8 >> 4
                };
                self.samples[i] = self.samples[i - 1].wrapping_add_signed(nibble * nibble.abs());
            }
        }
        self.samples[(index % BLOCK_SAMPLES) as usize]
    }
}
