//! Revision 4.0 of the HQ mixer.
//!
//! It interpolates from the sample that it passed last to the one at the channel's position, so a
//! note starts from 0 and lags by one sample. A reverse or DPCM voice is unpacked onto the stack a
//! frame at a time, and never loops.

use super::output::UNROLLED;
use crate::error::{Result, bail};
use crate::mp2k::data::{Data, Voice};
use crate::mp2k::mixer::dpcm::{self, BLOCK_SAMPLES};
use crate::mp2k::mixer::packed::{FastLoop, Scale, reach, slow_loop};
use crate::mp2k::mixer::sampler::{Sampler, Traversal};
use crate::mp2k::mixer::synth::{SYNTH, Synth};
use crate::mp2k::state::Pcm;

/// The original keeps its stack above 0x0300_7900. This many bytes are left for unpacking when its
/// main routine is called on a fresh stack. That is enough for a wave played at about 78 kHz.
const STACK_ROOM: u32 = 0x5B4;
/// Where a triangle starts, so that its first sample is 0.
const QUARTER_TURN: u32 = 1 << 30;

/// Whether the wave at `address` is DPCM. The voice's type plays no part.
pub fn is_dpcm(data: &Data, address: u32) -> bool {
    data.byte(address) & 1 != 0
}

/// Completes the start of a note, which so far is set up to play a plain wave forward.
pub fn start(sampler: &mut Sampler<'_>) {
    let Sampler { data, wave, channel, pcm, .. } = sampler;
    set_last_sample(pcm, 0);
    if wave.length == 0 {
        (channel.voice_type, pcm.position, pcm.samples_left) = (SYNTH, wave.samples, 0);
        // Larger numbers give a triangle too, but it starts at its lowest point.
        if data.byte(wave.samples.wrapping_add(1)) == 2 {
            pcm.fraction = QUARTER_TURN;
        }
        return;
    }
    if channel.voice_type & Voice::REVERSE != 0 {
        pcm.position = wave.samples.wrapping_add_signed(pcm.samples_left);
    }
    if is_dpcm(data, channel.wave) {
        channel.voice_type |= Voice::COMPRESSED;
        pcm.position = pcm.position.wrapping_sub(wave.samples);
    }
}

/// The original keeps this sample in the top byte of Pokémon's word for the decoded block.
fn last_sample(pcm: &Pcm) -> u8 {
    pcm.decoded_block.to_be_bytes()[0]
}

fn set_last_sample(pcm: &mut Pcm, sample: u8) {
    pcm.decoded_block = pcm.decoded_block & 0x00FF_FFFF | u32::from(sample) << 24;
}

/// Fills `frame`, which starts as zeros, with the channel's samples. `window` is scratch space.
pub fn play(
    mut sampler: Sampler<'_>,
    frame: &mut [i16],
    step_factor: u32,
    window: &mut Vec<u8>,
) -> Result<Scale> {
    let (kind, walk) = (sampler.channel.voice_type, sampler.forward_walk(step_factor));
    let is_unpacked = kind & (Voice::REVERSE | Voice::COMPRESSED) != 0;
    if kind & (Voice::FIXED | SYNTH) != 0 && !is_unpacked {
        let scale = sampler.play_packed(frame, step_factor, UNROLLED)?;
        if let Scale::Synth(synth) = scale {
            // The register that would hold the last sample is stored as the oscillator leaves it.
            let leftover = match synth {
                Synth::Pulse { .. } => synth.pulse_width(sampler.pcm.samples_left),
                Synth::Saw => sampler.pcm.fraction << 1,
                Synth::Triangle => 0x80,
            };
            set_last_sample(sampler.pcm, leftover as u8);
        }
        return Ok(scale);
    }
    let reach = reach(sampler.pcm.fraction, walk.step, frame.len());
    let ends = sampler.pcm.samples_left <= reach as i32;
    window.clear();
    window.push(last_sample(sampler.pcm));
    if is_unpacked {
        // Without room on the stack, the channel is silent and stands still.
        let Some(span) = Span::of(&sampler, reach, ends)? else { return Ok(Scale::Resampled) };
        span.unpack(&sampler, window)?;
    } else if ends {
        play_to_end(&mut sampler, frame, walk);
        return Ok(Scale::Resampled);
    } else {
        window.extend_from_slice(&sampler.bytes(sampler.pcm.position, reach + 1));
    }
    let Sampler { channel, pcm, quirks, .. } = sampler;
    let fast = FastLoop { step: walk.step, unrolled: UNROLLED, quirks };
    let stop = fast.run(frame, window, &mut pcm.fraction);
    set_last_sample(pcm, window[stop]);
    let moved = if kind & Voice::REVERSE == 0 { reach } else { reach.wrapping_neg() };
    pcm.position = pcm.position.wrapping_add(moved);
    pcm.samples_left = pcm.samples_left.wrapping_sub(reach as i32);
    if ends {
        channel.status = 0;
    }
    Ok(Scale::Resampled)
}

/// For a frame in which a plain wave ends or loops.
fn play_to_end(sampler: &mut Sampler<'_>, frame: &mut [i16], walk: Traversal) {
    let (data, mut pcm) = (sampler.data, *sampler.pcm);
    let mut pair = [last_sample(&pcm), 0];
    let sounds = slow_loop(frame, &mut pcm, walk, |position, moved| {
        // After a longer move the last sample is read from memory, so at the start of a loop it is
        // the sample before the loop.
        let last = match moved {
            0 | 1 => pair[moved as usize],
            _ => data.byte(position.wrapping_sub(1)),
        };
        pair = [last, data.byte(position)];
        pair
    });
    set_last_sample(&mut pcm, pair[0]);
    sampler.end_frame(sounds.then_some(pcm));
}

/// The samples that are unpacked for a frame: whole DPCM blocks, or whole words of a plain wave.
struct Span {
    /// The position of the lowest.
    first: u32,
    size: u32,
    /// How many lie within the wave. The others are played as zeros.
    filled: u32,
    /// How many come before the channel's position, in the order of play.
    skipped: u32,
}

impl Span {
    /// `None` if the stack has no room for it.
    fn of(sampler: &Sampler<'_>, reach: u32, ends: bool) -> Result<Option<Self>> {
        let Sampler { channel, pcm, .. } = sampler;
        let unit = if channel.voice_type & Voice::COMPRESSED == 0 { 4 } else { BLOCK_SAMPLES };
        let down = |position: u32| position & !(unit - 1);
        let up = |position: u32| down(position.wrapping_add(unit - 1));
        let (position, left) = (pcm.position, pcm.samples_left as u32);
        let (first, end, within, skipped) = if channel.voice_type & Voice::REVERSE == 0 {
            let (first, end) = (down(position), up(position.wrapping_add(reach + 1)));
            (first, end, up(position.wrapping_add(left)).wrapping_sub(first), position - first)
        } else {
            let (first, end) = (down(position.wrapping_sub(reach + 1)), up(position));
            let skipped = end.wrapping_sub(position);
            (first, end, left.wrapping_add(skipped), skipped)
        };
        let size = end.wrapping_sub(first);
        if size >= STACK_ROOM {
            return Ok(None);
        }
        let filled = if ends { within } else { size };
        if !(1..=size).contains(&filled) || filled % unit != 0 {
            bail!(
                Unsupported,
                "the original runs wild: a reverse or DPCM voice starts outside the wave at \
                 {:#010x}, or that wave is not aligned, and the mixer then overwrites its stack",
                channel.wave
            );
        }
        Ok(Some(Self { first, size, filled, skipped }))
    }

    /// Appends the samples from the channel's position on, in the order of play.
    ///
    /// In the last frame of a reverse voice, the original shortens the span but does not move its
    /// start. So it plays what lies before the wave, and for DPCM that address is open bus.
    fn unpack(&self, sampler: &Sampler<'_>, window: &mut Vec<u8>) -> Result<()> {
        let (kind, start) = (sampler.channel.voice_type, window.len());
        if kind & Voice::COMPRESSED == 0 {
            window.extend_from_slice(&sampler.bytes(self.first, self.filled));
        } else {
            for offset in 0..self.filled / BLOCK_SAMPLES {
                window.extend(decode(sampler, self.first / BLOCK_SAMPLES + offset)?);
            }
        }
        if kind & Voice::REVERSE != 0 {
            window[start..].reverse();
        }
        window.resize(start + self.size as usize, 0);
        window.drain(start..start + self.skipped as usize);
        Ok(())
    }
}

/// The original looks up a block's first difference by the whole byte, and not by its low nibble.
/// Encoders leave the high nibble 0. Any other byte reads the code that follows the table.
fn decode(sampler: &Sampler<'_>, number: u32) -> Result<[u8; BLOCK_SAMPLES as usize]> {
    let mut block = dpcm::block(sampler.data, sampler.wave.samples, number);
    block[1] = match block[1] {
        nibble @ 0..16 => nibble,
        // Open bus gives these three. The differences were measured, and are the same in four builds.
        0x30 | 0xD9 => 0,
        0xE4 => 1,
        _ => bail!(
            Unsupported,
            "the original runs wild: block {number} of the wave at {:#010x} is not valid DPCM, and \
             the mixer decodes it with bytes of its own code",
            sampler.channel.wave
        ),
    };
    Ok(dpcm::decode(&block))
}
