//! ipatix's HQ mixer, which ROM hacks put in place of the library's.
//!
//! It sums the channels in 16 bits, as Camelot's mixer does, and rounds to 8 bits only once. Unlike
//! Camelot's, it obeys the master volume and the song's reverb. It ignores the scanline limit, and
//! does not store a channel's gains.
//!
//! This file has what its two revisions share. The `second` and the `fourth` differ in how they
//! play a channel, and in their `output` stage.

mod fourth;
mod output;
mod second;
#[cfg(test)]
mod tests;

use self::output::UNROLLED;
use super::interface::{MixInput, Mixer};
use super::pokemon::PokemonMixer;
use super::sampler::Sampler;
use super::synth::Synth;
use super::{envelope, packed};
use crate::error::{Place, Result, bail};
use crate::mp2k::data::Voice;
use crate::mp2k::state::Channel;
use crate::trace::Mix;

/// A revision, with those of its assembly-time settings that change what it does.
#[derive(Clone, Copy)]
pub enum Build {
    /// Revision 2.1. `clips` is its `PREVENT_CLIP`. `has_pokemon_extras` is both `ALLOW_PAUSE` and
    /// `ENABLE_DECOMPRESSION`, which each of its presets sets alike.
    Second { clips: bool, has_pokemon_extras: bool },
    /// Revision 4.0, with its `ENABLE_REVERB` and `POKE_CHN_INIT`.
    Fourth { has_reverb: bool, has_start_offset: bool },
}

impl Build {
    pub fn mixer(self) -> Box<dyn Mixer> {
        Box::new(HqMixer { build: self, sums: Vec::new(), remainders: [0; 2], window: Vec::new() })
    }
}

struct HqMixer {
    build: Build,
    /// Both sides of each sample. Revision 4.0 leaves the next frame's reverb here.
    sums: Vec<u32>,
    /// What revision 4.0 has yet to put out of each side (right, left), in 1/128 of a step.
    remainders: [i16; 2],
    /// Scratch space for the part of a wave that one frame plays.
    window: Vec<u8>,
}

impl HqMixer {
    /// Steps the envelope of a channel that is in use, and adds its frame to the sums.
    fn add_channel(
        &mut self,
        mut sampler: Sampler<'_>,
        frame: &mut Vec<i16>,
        master_volume: u8,
        step_factor: u32,
    ) -> Result<()> {
        let Sampler { wave, channel, pcm, quirks, .. } = &mut sampler;
        let is_new = channel.is(Channel::STARTING);
        let offset = if self.has_start_offset() { pcm.samples_left as u32 } else { 0 };
        if !envelope::step(channel, pcm, wave, offset, *quirks) {
            return Ok(());
        }
        let level = (u32::from(master_volume) + 1) * u32::from(channel.envelope);
        let mut gains = [channel.right, channel.left].map(|side| (u32::from(side) * level) >> 13);
        match self.build {
            // It has the left side in the low half.
            Build::Second { .. } => gains.reverse(),
            Build::Fourth { .. } if is_new => fourth::start(&mut sampler),
            Build::Fourth { .. } => {}
        }
        // A channel that cannot be heard does not move through its wave.
        if gains == [0; 2] {
            return Ok(());
        }
        frame.clear();
        frame.resize(self.sums.len(), 0);
        let scale = match self.build {
            Build::Second { has_pokemon_extras, .. } => {
                second::play(sampler, frame, step_factor, has_pokemon_extras)?
            }
            Build::Fourth { .. } => fourth::play(sampler, frame, step_factor, &mut self.window)?,
        };
        packed::add(&mut self.sums, frame, scale, gains);
        Ok(())
    }
}

impl Mixer for HqMixer {
    fn stores_gains(&self) -> bool {
        false
    }

    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix> {
        let MixInput { data, mode, segment, state, ring, quirks, .. } = input;
        if !segment.len().is_multiple_of(UNROLLED) {
            bail!(
                Unsupported,
                "the original runs wild: at {} Hz the HQ mixer overruns its buffer",
                mode.rate_hz()
            );
        }
        let globals = state.globals;
        self.sums.resize(segment.len(), 0);
        if let Build::Second { .. } = self.build {
            self.sums = output::reverb(ring, globals, segment.clone(), output::SECOND_BIAS);
        }
        for index in 0..globals.channel_count.into() {
            let (channel, pcm) = (&mut state.channels[index], &mut state.pcm[index]);
            if channel.in_use() {
                let sampler = Sampler { data, wave: data.wave(channel.wave), channel, pcm, quirks };
                let frame = &mut ring.samples;
                self.add_channel(sampler, frame, globals.master_volume, mode.step_factor())
                    .at(format_args!("PCM channel {index}"))?;
            }
        }
        let [right, left] = match self.build {
            Build::Second { clips, .. } => output::truncate(&self.sums, clips),
            Build::Fourth { has_reverb, .. } => {
                let sides = output::shape_noise(&self.sums, &mut self.remainders);
                // The reverb is heard in the next frame, but is taken from the ring as it was
                // before this one.
                if has_reverb {
                    self.sums = output::reverb(ring, globals, segment.clone(), 0);
                } else {
                    self.sums.fill(0);
                }
                sides
            }
        };
        ring.right[segment.clone()].copy_from_slice(&right);
        ring.left[segment].copy_from_slice(&left);
        Ok(Mix { left, right, period: mode.sample_cycles() })
    }

    fn has_scanline_limit(&self) -> bool {
        false
    }

    fn has_reverse_and_dpcm(&self) -> bool {
        !matches!(self.build, Build::Second { has_pokemon_extras: false, .. })
    }

    fn loops_dpcm(&self) -> bool {
        false
    }

    fn has_start_offset(&self) -> bool {
        match self.build {
            Build::Second { has_pokemon_extras, .. } => has_pokemon_extras,
            Build::Fourth { has_start_offset, .. } => has_start_offset,
        }
    }

    /// Pokémon's mixer reads the same formats. The revisions differ in which voices they decode.
    fn read_wave(
        &self,
        mut sampler: Sampler<'_>,
        frame: &mut [i16],
        step_factor: u32,
    ) -> Result<()> {
        let Sampler { data, channel, .. } = &mut sampler;
        let is_fixed = channel.voice_type & Voice::FIXED != 0;
        match self.build {
            Build::Fourth { .. } if fourth::is_dpcm(data, channel.wave) => {
                channel.voice_type |= Voice::COMPRESSED;
            }
            Build::Second { has_pokemon_extras, .. } if is_fixed || !has_pokemon_extras => {
                channel.voice_type &= !(Voice::REVERSE | Voice::COMPRESSED);
            }
            _ => {}
        }
        PokemonMixer.read_wave(sampler, frame, step_factor)
    }

    fn synthesise_period(&self, sampler: Sampler<'_>) -> Result<Option<Vec<i16>>> {
        if let Build::Fourth { .. } = self.build {
            // It plays a synthesiser at the note's pitch even for a fixed-rate voice.
            sampler.channel.voice_type &= !Voice::FIXED;
        }
        Ok(Synth::of_note(&sampler).map(Synth::period))
    }
}
