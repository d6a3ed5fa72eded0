//! What the driver, detection and the exports ask of a mixer.

use std::ops::Range;

use super::sampler::Sampler;
use crate::Result;
use crate::mp2k::data::Data;
use crate::mp2k::layout::Layout;
use crate::mp2k::mode::Mode;
use crate::mp2k::quirk::Quirks;
use crate::mp2k::state::DriverState;
use crate::trace::Mix;

/// One mixer, with any state that it keeps for itself. The defaults describe the stereo mixer.
pub trait Mixer: Send {
    /// Steps the envelope of each PCM channel, and mixes one frame into the ring.
    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix>;

    /// Whether it drops its remaining channels when it has used up the game's limit of scanlines.
    fn has_scanline_limit(&self) -> bool {
        true
    }

    /// Whether the driver's master volume scales its output.
    fn has_master_volume(&self) -> bool {
        true
    }

    /// Whether it leaves each channel's gains in the channel. Others use those bytes for something else.
    fn stores_gains(&self) -> bool {
        true
    }

    /// Whether it plays reverse voices and DPCM waves.
    fn has_reverse_and_dpcm(&self) -> bool {
        false
    }

    /// Whether a DPCM wave that is marked as looping returns to its loop.
    fn loops_dpcm(&self) -> bool {
        true
    }

    /// Whether a new note starts at the offset that the sequencer leaves in `samples_left`.
    fn has_start_offset(&self) -> bool {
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

/// The parts of the driver that a mixer works on in one frame.
pub struct MixInput<'a> {
    pub data: &'a Data,
    pub mode: Mode,
    /// The bytes of each ring that this frame is mixed into.
    pub segment: Range<usize>,
    pub state: &'a mut DriverState,
    pub ring: &'a mut Ring,
    pub quirks: Quirks,
    /// The first channel that the original had no time to mix, if it ran out of scanlines.
    pub cutoff: Option<u8>,
}

/// The ring buffers that the DMAs play, of signed bytes.
pub struct Ring {
    pub right: Vec<u8>,
    pub left: Vec<u8>,
    /// One channel's samples for the frame. Only their low 16 bits reach the output.
    pub samples: Vec<i16>,
}

impl Ring {
    /// Silent rings. Reverb reads the frame after the one being mixed, which lies past the end of a
    /// ring that holds only one, so each has twice the room.
    pub fn new(layout: Layout) -> Self {
        let silence = vec![0; 2 * layout.ring_bytes()];
        Self { right: silence.clone(), left: silence, samples: Vec::new() }
    }
}
