//! Pokémon's mixer: the stereo mixer, with reverse voices, DPCM waves and a starting offset.

use super::dpcm::Decoder;
use super::interface::{MixInput, Mixer};
use super::library::{self, LibraryMixer};
use super::sampler::Sampler;
use crate::Result;
use crate::mp2k::data::Voice;
use crate::mp2k::state::Channel;
use crate::trace::Mix;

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

/// In a note's first frame, counts its position from the end for a reverse voice, and makes it an
/// index for a DPCM wave.
pub(super) fn prepare_reverse_or_dpcm(Sampler { wave, channel, pcm, .. }: &mut Sampler<'_>) {
    if !channel.is(Channel::PREPARED) {
        channel.status |= Channel::PREPARED;
        let offset = pcm.position.wrapping_sub(wave.samples);
        let reverse = channel.voice_type & Voice::REVERSE != 0;
        let index = if reverse { wave.length.wrapping_sub(offset) } else { offset };
        pcm.position = index.wrapping_add(if wave.is_compressed { 0 } else { wave.samples });
    }
}

/// As [`Sampler::fill`], for a voice that is reverse or compressed.
fn fill_reverse_or_dpcm(
    sampler: &mut Sampler<'_>,
    output: &mut [i16],
    step_factor: u32,
) -> Result<()> {
    let mut walk = sampler.forward_walk(step_factor);
    let (wave, data) = (sampler.wave, sampler.data);
    let reverse = sampler.channel.voice_type & Voice::REVERSE != 0;
    prepare_reverse_or_dpcm(sampler);
    let mut pcm = *sampler.pcm;
    // In reverse, the stored position lies one above the sample being played.
    let above = u32::from(reverse);
    pcm.position = pcm.position.wrapping_sub(above);
    walk.looping.0 = wave.loop_start;
    if reverse {
        (walk.direction, walk.looping.1) = (u32::MAX, 0);
    }
    let sounds = if wave.is_compressed {
        let mut decoder = Decoder::new(data, wave.samples);
        let sounds = sampler
            .interpolate(output, &mut pcm, walk, |index| decoder.pair(index, walk.direction))?;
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
