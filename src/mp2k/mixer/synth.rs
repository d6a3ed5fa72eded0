//! Camelot's synthesisers: a pulse, a saw and a triangle, for voices whose wave has no samples.
//!
//! The wave's first bytes are the settings. The channel's fraction holds a 32-bit phase, and its
//! count of samples left holds the oscillator's other state.

use super::sampler::{ONE_SAMPLE, Sampler};
use crate::mp2k::data::{Data, Voice};
use crate::mp2k::state::Pcm;

/// The bit of the voice type with which a mixer marks a channel whose wave has no samples.
pub const SYNTH: u8 = 0x40;
/// Four cycles, which at middle C last about a frame.
const PERIOD_FRAME_SAMPLES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Synth {
    /// Its width sweeps up and down from `duty`. All four are in 1/256 of their range.
    Pulse {
        duty: u8,
        speed: u8,
        depth: u8,
        offset: u8,
    },
    /// Its samples are twice as large as the others', so a mixer halves its gain.
    Saw,
    Triangle,
}

impl Synth {
    /// Reads the settings from the address of a wave's first sample.
    pub fn at(data: &Data, samples: u32) -> Self {
        match data.bytes(samples) {
            [_, 0, duty, speed, depth, offset] => Self::Pulse { duty, speed, depth, offset },
            [_, 1, ..] => Self::Saw,
            _ => Self::Triangle,
        }
    }

    /// The synthesiser that a new note plays, if any.
    pub fn of_note(Sampler { data, wave, channel, .. }: &Sampler<'_>) -> Option<Self> {
        let is_synth = wave.length == 0 && channel.voice_type & Voice::FIXED == 0;
        is_synth.then(|| Self::at(data, wave.samples))
    }

    /// Fills `samples` with one frame. `step` is that of a sampled wave, with 23 fraction bits, and
    /// a cycle is as long as a wave of 64 samples.
    pub fn fill(self, samples: &mut [i16], pcm: &mut Pcm, step: u32) {
        let Pcm { fraction: phase, samples_left: state, .. } = pcm;
        let step = step << 3;
        match self {
            Self::Pulse { speed, .. } => {
                *state = state.wrapping_add(i32::from(speed) << 24);
                let threshold = self.pulse_width(*state);
                for sample in samples {
                    *sample = if *phase < threshold { 64 } else { -64 };
                    *phase = phase.wrapping_add(step);
                }
            }
            Self::Saw => samples.iter_mut().for_each(|sample| {
                *phase = phase.wrapping_add(step);
                let saw = (*phase >> 24) as i32 - 112 - (*phase >> 26 & 0x1F) as i32;
                *state = saw + (*state >> 1);
                *sample = *state as i16;
            }),
            Self::Triangle => samples.iter_mut().for_each(|sample| {
                *phase = phase.wrapping_add(step);
                let ramp = (*phase >> 23) as i32;
                *sample = (if ramp < 256 { ramp - 128 } else { 384 - ramp }) as i16;
            }),
        }
    }

    /// The phase at which a pulse falls, given the state of its sweep. It is 0 for other shapes.
    pub fn pulse_width(self, state: i32) -> u32 {
        let Self::Pulse { duty, depth, offset, .. } = self else { return 0 };
        let sweep = state.wrapping_add(i32::from(offset) << 24);
        let triangle = (sweep ^ (sweep >> 31)) as u32;
        (triangle >> 8).wrapping_mul(depth.into()).wrapping_add(u32::from(duty) << 24)
    }

    /// One whole period of the sound, on the scale of a wave's samples.
    pub fn period(self) -> Vec<i16> {
        let frames = match self {
            // The width repeats every 256 / speed frames.
            Self::Pulse { speed, .. } => {
                256usize.checked_div((speed as i8).unsigned_abs().into()).unwrap_or(1)
            }
            Self::Saw | Self::Triangle => 1,
        };
        // The saw's filter needs one more frame to settle, and that frame is dropped.
        let (mut samples, mut pcm) = (vec![0; (1 + frames) * PERIOD_FRAME_SAMPLES], Pcm::default());
        for frame in samples.chunks_mut(PERIOD_FRAME_SAMPLES) {
            self.fill(frame, &mut pcm, ONE_SAMPLE);
        }
        let divisor = if self == Self::Saw { 2 } else { 1 };
        samples[PERIOD_FRAME_SAMPLES..].iter().map(|sample| sample / divisor).collect()
    }
}
