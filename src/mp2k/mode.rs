//! The driver's mode: its channel count, volume and mixing rate.

use serde::{Deserialize, Serialize};

use super::state::PCM_CHANNELS;
use crate::error::{Result, bail};
use crate::gba::FRAME_CYCLES;

/// The mode that initialisation leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    pub channels: u8,
    pub master_volume: u8,
    pub reverb: u8,
    /// 1 to 12.
    pub rate_index: u8,
    /// 9 to 6.
    pub dac_bits: u8,
    /// The scanlines after which the mixer drops its remaining channels; 0 for no limit.
    pub max_lines: u8,
}

impl Mode {
    const SAMPLES_PER_FRAME: [usize; 12] =
        [96, 132, 176, 224, 264, 304, 352, 448, 528, 608, 672, 704];

    pub fn check(self) -> Result<()> {
        let Mode { channels, master_volume, reverb, rate_index, dac_bits, .. } = self;
        if !(1..=PCM_CHANNELS).contains(&channels.into())
            || !(1..=12).contains(&rate_index)
            || !(6..=9).contains(&dac_bits)
            || master_volume > 15
            || reverb > 127
        {
            bail!("the driver's mode is impossible: {self:?}");
        }
        Ok(())
    }

    pub fn samples_per_frame(self) -> usize {
        Self::SAMPLES_PER_FRAME[usize::from(self.rate_index) - 1]
    }

    pub fn sample_cycles(self) -> u32 {
        (FRAME_CYCLES / self.samples_per_frame() as u64) as u32
    }

    /// The rate as the driver computes it, from 59.7275 frames a second.
    pub fn rate_hz(self) -> u32 {
        (597_275 * self.samples_per_frame() as u32 + 5_000) / 10_000
    }

    /// What a channel's frequency in Hz is multiplied by to give a step with 23 fraction bits.
    pub fn step_factor(self) -> u32 {
        ((1 << 24) / self.rate_hz() + 1) >> 1
    }
}
