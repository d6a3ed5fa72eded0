//! What the driver, detection and the exports ask of a mixer.

use super::sampler::Sampler;
use crate::Result;
use crate::mp2k::data::Data;
use crate::mp2k::mode::{Mode, RING_BYTES};
use crate::mp2k::quirk::Quirks;
use crate::mp2k::state::DriverState;
use crate::trace::Mix;

/// One mixer, with any state that it keeps for itself. The defaults describe the stereo mixer.
pub trait Mixer: Send {
    /// How detection recognises the original of this mixer.
    fn fingerprint(&self) -> Fingerprint;

    /// Steps the envelope of each PCM channel, and mixes one frame into the ring.
    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix>;

    /// Whether it has one ring, one FIFO and one DMA, and not two of each.
    fn is_mono(&self) -> bool {
        false
    }

    /// Whether the driver's master volume scales its output.
    fn has_master_volume(&self) -> bool {
        true
    }

    /// Whether it plays reverse voices and DPCM waves.
    fn has_reverse_and_dpcm(&self) -> bool {
        false
    }

    /// Chooses one of its echo presets, if it has any.
    fn select_echo(&mut self, _preset: u8) {}

    /// Decodes a channel's wave into `samples`, which start as zeros. The channel's frequency times
    /// `step_factor` is the step through the wave.
    fn read_wave(&self, sampler: Sampler<'_>, samples: &mut [i16], step_factor: u32) -> Result<()> {
        sampler.fill(samples, step_factor)
    }

    /// One whole period of the channel's sound, on the scale of a wave's samples, if the mixer
    /// takes the channel's wave as the settings of a synthesiser.
    fn synthesise_period(&self, _sampler: Sampler<'_>) -> Result<Option<Vec<i16>>> {
        Ok(None)
    }
}

/// Identifies the code of a mixer, as it lies in RAM.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    pub code_bytes: usize,
    /// The first hex digits of the code's SHA-256, leaving out the words that could be addresses.
    pub digest_start: &'static str,
}

/// The parts of the driver that a mixer works on in one frame.
pub struct MixInput<'a> {
    pub data: &'a Data,
    pub mode: Mode,
    pub state: &'a mut DriverState,
    pub ring: &'a mut Ring,
    pub quirks: Quirks,
    /// The first channel that the original had no time to mix, if it ran out of scanlines.
    pub cutoff: Option<u8>,
}

/// The ring buffers that the DMAs play, of signed bytes.
pub struct Ring {
    pub right: [u8; RING_BYTES],
    pub left: [u8; RING_BYTES],
    /// One channel's samples for the frame. Only their low 16 bits reach the output.
    pub samples: Vec<i16>,
}

impl Default for Ring {
    fn default() -> Self {
        Self { right: [0; RING_BYTES], left: [0; RING_BYTES], samples: Vec::new() }
    }
}
