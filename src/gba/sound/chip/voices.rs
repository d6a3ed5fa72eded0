//! The waveforms of the four PSG channels.
//!
//! Unverified: a channel's level runs from 0 up to its volume, rather than about a middle. Where
//! the references disagree on a waveform, `docs/gsf.md` says which we follow.

use super::block::DacBlock;
use crate::gba::sound::registers::{NOISE, SoundRegisters, WAVE};

/// The eighths of a period that are high, first in bit 0: 12.5%, 25%, 50% and 75%.
const DUTIES: [u8; 4] = [0b1000_0000, 0b1000_0001, 0b1110_0001, 0b0111_1110];

/// Shifts the noise's register. The bit shifted out is the output, and is fed back into the top two.
#[inline]
pub fn shift_noise(state: &mut u64, bits: u32) -> bool {
    let is_high = *state & 1 != 0;
    *state = *state >> 1 ^ if is_high { 3 << (bits - 2) } else { 0 };
    is_high
}

pub struct Oscillator {
    channel: usize,
    /// The cycle at which the divider next runs out.
    next_step: u64,
    /// The eighth of a square, the digit of a wave, or the noise's shift register.
    state: u64,
    noise_high: bool,
}

impl Oscillator {
    pub fn new(channel: usize) -> Self {
        Self { channel, next_step: 0, state: 0, noise_high: false }
    }

    /// Restarts the divider, the wave and the noise. A square keeps its place in the duty cycle.
    pub fn trigger(&mut self, t: u64, registers: &SoundRegisters) {
        self.next_step = t + self.step_cycles(registers);
        match self.channel {
            WAVE => self.state = 0,
            NOISE => (self.state, self.noise_high) = (1 << (registers.noise_bits() - 1), false),
            _ => {}
        }
    }

    /// Adds the channel to a block, and runs it to the block's `end`, where its period may change.
    pub fn play(
        &mut self,
        registers: &SoundRegisters,
        volume: u8,
        gains: [i32; 2],
        block: &mut DacBlock,
        end: u64,
    ) {
        let period = self.step_cycles(registers);
        let volume =
            i32::from(if self.channel == WAVE { registers.wave_volume_quarters() } else { volume });
        if volume != 0 && gains != [0; 2] {
            match self.channel {
                WAVE => block.add(gains, |t| {
                    self.advance(t, period, registers);
                    (i32::from(registers.wave_digit(self.state)) * volume / 4, self.next_step)
                }),
                NOISE => block.add(gains, |t| {
                    self.advance(t, period, registers);
                    (i32::from(self.noise_high) * volume, self.next_step)
                }),
                _ => block.add(gains, |t| {
                    self.advance(t, period, registers);
                    let ahead =
                        DUTIES[registers.duty(self.channel)].rotate_right(self.state as u32);
                    let eighths = ahead.trailing_ones().max(ahead.trailing_zeros());
                    (
                        i32::from(ahead & 1) * volume,
                        self.next_step + u64::from(eighths - 1) * period,
                    )
                }),
            }
        } else if self.channel == NOISE {
            // Drivers leave silent noise running for minutes. Its shifts, which would cost more
            // than all the rest, are skipped: that changes only which noise is heard later.
            self.steps_until(end - 1, period);
        }
        self.advance(end - 1, period, registers);
    }

    fn step_cycles(&self, registers: &SoundRegisters) -> u64 {
        let divider = || u64::from(2048 - registers.frequency(self.channel));
        match self.channel {
            WAVE => 8 * divider(),
            NOISE => registers.noise_period_cycles(),
            _ => 16 * divider(),
        }
    }

    /// Runs the divider up to and including cycle `t`, and counts the times that it ran out.
    #[inline]
    fn steps_until(&mut self, t: u64, period: u64) -> u64 {
        let steps = match t.checked_sub(self.next_step) {
            None => 0,
            // The usual case, which is spared a division.
            Some(late) if late < period => 1,
            Some(late) => late / period + 1,
        };
        self.next_step += steps * period;
        steps
    }

    #[inline]
    fn advance(&mut self, t: u64, period: u64, registers: &SoundRegisters) {
        let steps = self.steps_until(t, period);
        match self.channel {
            WAVE => self.state = (self.state + steps) & (registers.wave_digits() - 1),
            NOISE if !registers.noise_is_clocked() => {}
            NOISE => {
                let bits = registers.noise_bits();
                for _ in 0..steps {
                    self.noise_high = shift_noise(&mut self.state, bits);
                }
            }
            _ => self.state = (self.state + steps) % 8,
        }
    }
}
