//! The sound of a GBA trace.
//!
//! Time is cut into blocks in which no register changes. Within one, each voice adds its level
//! changes to the DAC's samples, and only the samples that some voice touched are looked at.

mod block;
mod stream;
mod voices;

use std::collections::VecDeque;

use super::psg::Psg;
use super::registers::bytes_of;
use crate::audio::Steps;
use crate::engine::Chip;
use crate::gba::{FRAME_CYCLES, NEVER, video};
use crate::trace::{Body, Event, Write};
use block::DacBlock;
use stream::FifoStream;
use voices::Oscillator;
pub use voices::shift_noise;

/// From the VBlank after a `mix` event to its first sample leaving the FIFO: the samples queued
/// ahead of it. Measured on FireRed's driver with VSync called at each VBlank; another driver's
/// start-up can leave the FIFO up to 3 samples emptier or fuller.
pub const MIX_LATENCY_SAMPLES: u64 = 27;

/// The output for the DAC's largest swing from its middle, which leaves room for overshoot.
const FULL_SCALE: f32 = 0.75;
const DAC_MIDDLE: i32 = 0x200;
const DAC_MAX: i32 = 0x3FF;
/// The most writes that may wait to be rendered. No driver comes near this; further writes are
/// dropped.
const WRITE_LIMIT: usize = 1 << 18;
/// How the FIFOs are heard until a register is written: A on the right and B on the left, at 100%.
const DEFAULT_FIFO_GAINS: [[i32; 2]; 2] = [[0, 8], [8, 0]];

/// Turns any GBA trace into sound. The PSG plays from `write` events. The FIFOs play from `dac`
/// events, or from `mix` events until the first `dac` event arrives.
pub struct SoundChip {
    psg: Psg,
    voices: [Oscillator; 4],
    /// FIFO A, then B.
    streams: [FifoStream; 2],
    writes: VecDeque<(u64, Write)>,
    has_written: bool,
    has_dac: bool,
    /// The cycle of the latest event that was fed.
    fed: u64,
    /// The first cycle not yet rendered.
    now: u64,
    block: DacBlock,
    /// What the DAC holds on each side.
    output: [i32; 2],
}

impl Default for SoundChip {
    fn default() -> Self {
        Self::new()
    }
}

impl SoundChip {
    /// A silent chip at cycle 0.
    pub fn new() -> Self {
        Self {
            psg: Psg::new(),
            voices: std::array::from_fn(Oscillator::new),
            streams: Default::default(),
            writes: VecDeque::new(),
            has_written: false,
            has_dac: false,
            fed: 0,
            now: 0,
            block: DacBlock::new(),
            output: [DAC_MIDDLE; 2],
        }
    }

    fn apply_due_writes(&mut self) {
        while let Some((_, write)) = self.writes.pop_front_if(|(t, _)| *t <= self.now) {
            self.has_written = true;
            for (addr, byte) in bytes_of(write.addr, write.size, write.value) {
                if let Some(channel) = self.psg.write8(addr, byte) {
                    self.voices[channel].trigger(self.now, self.psg.registers());
                } else if !self.psg.registers().enabled() {
                    // Only this takes a square back to the start of its duty cycle.
                    self.voices = std::array::from_fn(Oscillator::new);
                }
            }
        }
    }

    /// Gathers every voice into the block, which ends at `end`.
    fn mix_block(&mut self, end: u64) {
        let registers = self.psg.registers();
        for (channel, voice) in self.voices.iter_mut().enumerate() {
            if let Some(volume) = self.psg.volume(channel) {
                let gains = [0, 1].map(|side| registers.psg_gain(channel, side));
                voice.play(registers, volume, gains, &mut self.block, end);
            }
        }
        for (fifo, stream) in self.streams.iter_mut().enumerate() {
            let gains = if self.has_written {
                [0, 1].map(|side| registers.fifo_gain(fifo, side))
            } else {
                DEFAULT_FIFO_GAINS[fifo]
            };
            stream.add_to(&mut self.block, gains);
        }
    }

    /// The DAC adds the bias, clips to ten bits and drops the bits below its resolution.
    fn convert_block(&mut self, steps: &mut Steps) {
        let registers = self.psg.registers();
        let (bias, kept_bits) = (registers.bias(), -2 << registers.resolution());
        self.block.drain(|t, half_steps| {
            let output = half_steps.map(|sum| ((sum >> 1) + bias).clamp(0, DAC_MAX) & kept_bits);
            if output != self.output {
                let rise = |side: usize| (output[side] - self.output[side]) as f32;
                steps.add(t, [0, 1].map(|side| rise(side) * (FULL_SCALE / DAC_MIDDLE as f32)));
                self.output = output;
            }
        });
    }
}

impl Chip for SoundChip {
    /// A run of samples is reported at most a frame after it began.
    fn lookahead_cycles(&self) -> u64 {
        FRAME_CYCLES
    }

    fn feed(&mut self, event: &Event) {
        self.fed = self.fed.max(event.t.unwrap_or(0));
        match &event.body {
            Body::Write(write) if self.writes.len() < WRITE_LIMIT => {
                self.writes.push_back((self.fed, *write));
            }
            Body::Dac(dac) => {
                // What is older than the lookahead may have been rendered already.
                let earliest = self.fed.saturating_sub(self.lookahead_cycles());
                if !std::mem::replace(&mut self.has_dac, true) {
                    self.streams.iter_mut().for_each(|stream| stream.cut(dac.start.max(earliest)));
                }
                self.streams[dac.fifo as usize].play(dac.start, dac.period, &dac.samples, earliest);
            }
            Body::Mix(mix) if !self.has_dac => {
                let latency = MIX_LATENCY_SAMPLES * u64::from(mix.period);
                let start = video::next_vblank(self.fed).saturating_add(latency);
                for (stream, samples) in self.streams.iter_mut().zip([&mix.right, &mix.left]) {
                    stream.play(start, mix.period, samples, start);
                }
            }
            _ => {}
        }
    }

    fn render(&mut self, until: u64, steps: &mut Steps) {
        while self.now < until {
            self.psg.advance(self.now);
            self.apply_due_writes();
            let next_write = self.writes.front().map_or(NEVER, |(t, _)| *t);
            let limit = until.min(next_write).min(self.psg.next_tick());
            let end = self.block.begin(self.now, limit, self.psg.registers().resolution());
            self.mix_block(end);
            self.convert_block(steps);
            self.now = end;
        }
    }
}
