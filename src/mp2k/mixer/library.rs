//! What the library's own mixers share: reverb, then each PCM channel added to it in 8 bits.

use std::ops::Range;

use super::envelope;
use super::interface::{MixInput, Mixer, Ring};
use super::sampler::Sampler;
use crate::error::{Place, Result};
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::{Globals, Pcm};
use crate::trace::Mix;

/// The steps in which the library's mixers differ. The defaults are those of the stereo mixer.
pub trait LibraryMixer: Mixer {
    /// Stores a channel's gains in `pcm`, and returns those to mix with. Each array is right, then
    /// left. A level is the side's volume times the envelope, in 16 bits.
    fn set_gains(&self, pcm: &mut Pcm, levels: [u32; 2]) -> [u8; 2] {
        [pcm.right_gain, pcm.left_gain] = levels.map(|level| (level >> 8) as u8);
        [pcm.right_gain, pcm.left_gain]
    }
}

pub fn mix(mixer: &impl LibraryMixer, input: MixInput<'_>) -> Result<Mix> {
    let MixInput { data, mode, segment, state, ring, quirks, cutoff } = input;
    let globals = state.globals;
    let seed = reverb(ring, globals, segment.clone(), quirks);
    let mut mix = Mix { left: seed.clone(), right: seed, period: mode.sample_cycles() };

    for index in 0..globals.channel_count.min(cutoff.unwrap_or(u8::MAX)).into() {
        let (channel, pcm) = (&mut state.channels[index], &mut state.pcm[index]);
        if !channel.in_use() {
            continue;
        }
        let wave = data.wave(channel.wave);
        let offset = if mixer.has_start_offset() { pcm.samples_left as u32 } else { 0 };
        if !envelope::step(channel, pcm, &wave, offset, quirks) {
            continue;
        }
        let level = ((u32::from(globals.master_volume) + 1) * u32::from(channel.envelope)) >> 4;
        let levels = [channel.right, channel.left].map(|side| u32::from(side) * level);
        let [right_gain, left_gain] = mixer.set_gains(pcm, levels);

        let samples = &mut ring.samples;
        samples.clear();
        samples.resize(segment.len(), 0);
        mixer
            .read_wave(Sampler { data, wave, channel, pcm, quirks }, samples, mode.step_factor())
            .at(format_args!("PCM channel {index}"))?;
        let wraps = quirks.keeps(Quirk::MixerWraps);
        add(&mut mix.right, samples, right_gain, wraps);
        add(&mut mix.left, samples, left_gain, wraps);
    }
    ring.right[segment.clone()].copy_from_slice(&mix.right);
    ring.left[segment].copy_from_slice(&mix.left);
    Ok(mix)
}

/// What both sides start from: the sum of the reverb's taps, scaled.
fn reverb(ring: &Ring, globals: Globals, segment: Range<usize>, quirks: Quirks) -> Vec<u8> {
    let adds_one = u8::from(quirks.keeps(Quirk::ReverbAddsOneIfNegative));
    map_reverb_taps(ring, globals, segment, |sum| {
        let value = ((i32::from(sum) * i32::from(globals.reverb)) >> 9) as u8;
        value.wrapping_add(adds_one & value >> 7)
    })
}

/// For each sample of a frame, `scale` of the sum of both sides of the two oldest frames in the ring.
pub fn map_reverb_taps<T>(
    ring: &Ring,
    globals: Globals,
    segment: Range<usize>,
    scale: impl Fn(i16) -> T,
) -> Vec<T> {
    let next = if globals.dma_countdown == 2 {
        0..segment.len()
    } else {
        segment.end..segment.end + segment.len()
    };
    let Ring { right, left, .. } = ring;
    let now = right[segment.clone()].iter().zip(&left[segment]);
    let next = right[next.clone()].iter().zip(&left[next]);
    let both = |(&right, &left): (&u8, &u8)| i16::from(right as i8) + i16::from(left as i8);
    now.zip(next).map(|(now, next)| scale(both(now) + both(next))).collect()
}

fn add(side: &mut [u8], samples: &[i16], gain: u8, wraps: bool) {
    for (sum, &sample) in side.iter_mut().zip(samples) {
        let scaled = (sample.wrapping_mul(gain.into()) >> 8) as i8;
        let old = *sum as i8;
        *sum = if wraps { old.wrapping_add(scaled) } else { old.saturating_add(scaled) } as u8;
    }
}
