//! Where a game keeps the ring buffers that its mixer fills and its DMAs play.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::mode::Mode;
use crate::error::{Result, bail};

/// The size of a ring, unless the game has changed it.
pub const USUAL_RING_SAMPLES: u16 = 0x630;
/// Where the first ring lies in SoundInfo, after twelve PCM channels.
const USUAL_RING_OFFSET: u32 = 0x350;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The ring that FIFO A plays.
    pub right: u32,
    /// The ring that FIFO B plays. A mono game has none.
    pub left: Option<u32>,
    pub ring_samples: u16,
    /// 2 if the DMAs play two bytes for each sample that is mixed, and otherwise 1.
    pub bytes_per_sample: u8,
}

impl Layout {
    /// The library's own layout.
    pub fn usual(sound_info: u32, is_mono: bool) -> Self {
        let right = sound_info.wrapping_add(USUAL_RING_OFFSET);
        let left = (!is_mono).then(|| right.wrapping_add(USUAL_RING_SAMPLES.into()));
        Self { right, left, ring_samples: USUAL_RING_SAMPLES, bytes_per_sample: 1 }
    }

    pub fn check(self, mode: Mode) -> Result<()> {
        let frames = usize::from(self.ring_samples) / mode.samples_per_frame();
        if !(1..=127).contains(&frames) || !(1..=2).contains(&self.bytes_per_sample) {
            bail!("the driver's buffers are impossible: {self:x?}");
        }
        Ok(())
    }

    /// The right ring, and then any left one.
    pub fn rings(self) -> impl Iterator<Item = u32> {
        [self.right].into_iter().chain(self.left)
    }

    pub fn is_mono(self) -> bool {
        self.left.is_none()
    }

    pub fn ring_bytes(self) -> usize {
        usize::from(self.ring_samples) * usize::from(self.bytes_per_sample)
    }

    /// How many frames fit a ring.
    pub fn ring_frames(self, mode: Mode) -> u8 {
        (usize::from(self.ring_samples) / mode.samples_per_frame()) as u8
    }

    /// The cycles for which each byte of a ring is played.
    pub fn byte_cycles(self, mode: Mode) -> u32 {
        mode.sample_cycles() / u32::from(self.bytes_per_sample)
    }

    /// The bytes of a ring that the mixer writes, given the DMA countdown: one frame ahead of the DMA.
    pub fn segment(self, mode: Mode, dma_countdown: u8) -> Range<usize> {
        let index = match dma_countdown {
            0 | 1 => 0,
            countdown => self.ring_frames(mode).saturating_sub(countdown - 1),
        };
        let bytes = mode.samples_per_frame() * usize::from(self.bytes_per_sample);
        usize::from(index) * bytes..usize::from(index + 1) * bytes
    }
}
