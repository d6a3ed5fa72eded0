//! Revision 2.1 of the HQ mixer. It plays plain waves and synthesisers as Camelot's mixer does, and
//! reverse and DPCM voices nearly as Pokémon's does.

use super::output::UNROLLED;
use crate::error::{Result, bail};
use crate::mp2k::data::Voice;
use crate::mp2k::mixer::dpcm::Decoder;
use crate::mp2k::mixer::packed::{Scale, slow_loop};
use crate::mp2k::mixer::pokemon::prepare_reverse_or_dpcm;
use crate::mp2k::mixer::sampler::{Sampler, Traversal};

/// Fills `frame`, which starts as zeros, with the channel's samples.
pub fn play(
    mut sampler: Sampler<'_>,
    frame: &mut [i16],
    step_factor: u32,
    has_dpcm: bool,
) -> Result<Scale> {
    // A fixed rate comes first, so such a voice plays forward and is never decoded.
    let kind = sampler.channel.voice_type;
    if kind & Voice::FIXED != 0 || kind & (Voice::REVERSE | Voice::COMPRESSED) == 0 {
        return sampler.play_packed(frame, step_factor, UNROLLED);
    }
    if !has_dpcm {
        bail!(
            Unsupported,
            "the original runs wild: this build of the HQ mixer hangs on a reverse or DPCM voice"
        );
    }
    let walk = sampler.forward_walk(step_factor);
    play_reverse_or_dpcm(&mut sampler, frame, walk);
    Ok(Scale::Resampled)
}

/// A loop always goes to the address of its start. That suits only a plain wave that plays forward:
/// a reverse voice plays on downward from there, and a DPCM voice takes the address for an index.
fn play_reverse_or_dpcm(sampler: &mut Sampler<'_>, frame: &mut [i16], mut walk: Traversal) {
    prepare_reverse_or_dpcm(sampler);
    let (wave, data) = (sampler.wave, sampler.data);
    let reverse = sampler.channel.voice_type & Voice::REVERSE != 0;
    if !reverse && !wave.is_compressed {
        // A compressed voice with a plain wave is silent, and creeps backward.
        sampler.pcm.position = sampler.pcm.position.wrapping_sub(1);
        return;
    }
    // In reverse, the stored position lies one above the sample being played.
    let (above, mut pcm) = (u32::from(reverse), *sampler.pcm);
    pcm.position = pcm.position.wrapping_sub(above);
    if reverse {
        walk.direction = u32::MAX;
    }
    let sounds = if wave.is_compressed {
        let mut decoder = Decoder::new(data, wave.samples);
        let sounds =
            slow_loop(frame, &mut pcm, walk, |index, _| decoder.pair(index, walk.direction));
        (pcm.decoded_block, sampler.pcm.decoded_block) = (decoder.block, decoder.block);
        sounds
    } else {
        slow_loop(frame, &mut pcm, walk, |position, _| {
            [position, position.wrapping_sub(1)].map(|position| data.byte(position))
        })
    };
    pcm.position = pcm.position.wrapping_add(above);
    sampler.end_frame(sounds.then_some(pcm));
}
