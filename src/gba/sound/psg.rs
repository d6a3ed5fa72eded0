//! What starts, stops and shapes the four PSG channels: triggers, lengths, envelopes and sweep.
//!
//! The rules are the Game Boy's, from "Audio Details" in Pan Docs. Not modelled: its "zombie" volume
//! changes when NRx2 is written without a trigger, and the envelope's late start.

use super::registers::{NR10, NR30, NR52, NRX1, NRX2, NRX4, SoundRegisters, WAVE};

/// The sequencer runs at 512 Hz. Unverified: its phase, which we count from power-on.
const TICK_CYCLES: u64 = 1 << 15;
const MAX_FREQUENCY: u16 = 0x7FF;

#[derive(Clone, Copy, Default)]
struct PsgChannel {
    on: bool,
    /// Ticks of 256 Hz left.
    length: u16,
    volume: u8,
    /// Ticks of 64 Hz since the volume last moved.
    envelope_ticks: u8,
}

#[derive(Clone, Copy, Default)]
struct SweepUnit {
    /// Decided at the trigger, so that a later write to NR10 starts no sweep.
    is_enabled: bool,
    /// Whether a frequency has been worked out by subtraction since the trigger.
    has_subtracted: bool,
    /// The frequency as it was at the trigger or the last step.
    shadow: u16,
    /// Ticks of 128 Hz since then.
    ticks: u8,
}

/// The four PSG channels, without their waveforms: what code can observe of them.
#[derive(Clone)]
pub struct Psg {
    registers: SoundRegisters,
    channels: [PsgChannel; 4],
    sweep: SweepUnit,
    next_tick: u64,
}

impl Default for Psg {
    fn default() -> Self {
        Self::new()
    }
}

impl Psg {
    /// The PSG at power-on.
    pub fn new() -> Self {
        Self {
            registers: SoundRegisters::new(),
            channels: Default::default(),
            sweep: SweepUnit::default(),
            next_tick: 0,
        }
    }

    /// The registers as they were last written.
    pub(super) fn registers(&self) -> &SoundRegisters {
        &self.registers
    }

    /// The envelope's volume, or `None` if the channel is off.
    pub fn volume(&self, channel: usize) -> Option<u8> {
        self.channels[channel].on.then_some(self.channels[channel].volume)
    }

    /// The cycle of the sequencer's next tick. Before it, [`advance`](Self::advance) changes
    /// nothing.
    pub fn next_tick(&self) -> u64 {
        self.next_tick
    }

    /// The byte that the CPU would read at `addr`.
    pub fn read8(&self, addr: u32) -> u8 {
        let status =
            self.channels.iter().rfold(0, |bits, channel| bits << 1 | u8::from(channel.on));
        self.registers.read8(addr) | if addr == NR52 { status } else { 0 }
    }

    /// Writes one byte of a sound register. Returns the channel that the write triggered, if any.
    pub fn write8(&mut self, addr: u32, byte: u8) -> Option<usize> {
        let owner = |addresses: [u32; 4]| addresses.iter().position(|&known| known == addr);
        let was_counting = owner(NRX4).is_some_and(|index| self.registers.length_enabled(index));
        self.registers.write8(addr, byte);
        if !self.registers.enabled() {
            self.channels = Default::default();
            return None;
        }
        if let Some(index) = owner(NRX1) {
            self.channels[index].length = full_length(index) - u16::from(byte) % full_length(index);
        } else if let Some(index) = owner(NRX2).or((addr == NR30).then_some(WAVE)) {
            self.channels[index].on &= self.registers.powered(index);
        } else if addr == NR10 {
            // Quirk: a sweep that has subtracted cannot be turned upwards. The channel stops.
            self.channels[0].on &= self.registers.sweep_descends() || !self.sweep.has_subtracted;
        } else if let Some(index) = owner(NRX4).filter(|_| !was_counting) {
            self.clock_length_early(index);
        }
        owner(NRX4).filter(|_| byte & 0x80 != 0).inspect(|&index| self.trigger(index))
    }

    /// Runs the sequencer's ticks up to and including cycle `t`.
    pub fn advance(&mut self, t: u64) {
        while self.next_tick <= t {
            let step = self.next_step();
            if step.is_multiple_of(2) {
                (0..self.channels.len()).for_each(|index| self.clock_length(index));
            }
            if step % 4 == 2 {
                self.clock_sweep();
            }
            if step == 7 {
                self.clock_envelopes();
            }
            self.next_tick += TICK_CYCLES;
        }
    }

    fn next_step(&self) -> u64 {
        self.next_tick / TICK_CYCLES % 8
    }

    fn trigger(&mut self, index: usize) {
        let length = self.channels[index].length;
        self.channels[index] = PsgChannel {
            on: self.registers.powered(index),
            length: if length == 0 { full_length(index) } else { length },
            volume: self.registers.initial_volume(index),
            envelope_ticks: 0,
        };
        if length == 0 {
            self.clock_length_early(index);
        }
        if index == 0 {
            let shifts = self.registers.sweep_shift() != 0;
            self.sweep = SweepUnit {
                is_enabled: shifts || self.registers.sweep_period() != 0,
                shadow: self.registers.frequency(0),
                ..SweepUnit::default()
            };
            if shifts {
                self.next_swept_frequency();
            }
        }
    }

    fn clock_length(&mut self, index: usize) {
        let channel = &mut self.channels[index];
        if self.registers.length_enabled(index) && channel.length != 0 {
            channel.length -= 1;
            channel.on &= channel.length != 0;
        }
    }

    /// Quirk: a length that is enabled, or reloaded by a trigger, gets a clock at once if the
    /// sequencer's next step will give it none.
    fn clock_length_early(&mut self, index: usize) {
        if !self.next_step().is_multiple_of(2) {
            self.clock_length(index);
        }
    }

    fn clock_envelopes(&mut self) {
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let period = self.registers.envelope_period(index);
            if index != WAVE && elapses(&mut channel.envelope_ticks, period) {
                let step = if self.registers.envelope_rises(index) { 1 } else { -1 };
                channel.volume = channel.volume.saturating_add_signed(step).min(15);
            }
        }
    }

    fn clock_sweep(&mut self) {
        if self.channels[0].on
            && self.sweep.is_enabled
            && elapses(&mut self.sweep.ticks, self.registers.sweep_period())
            && let Some(frequency) = self.next_swept_frequency()
            && self.registers.sweep_shift() != 0
        {
            self.sweep.shadow = frequency;
            self.registers.set_swept_frequency(frequency);
            // Hardware looks one step ahead, so the channel stops a step early.
            self.next_swept_frequency();
        }
    }

    /// Stops the channel if the result does not fit.
    fn next_swept_frequency(&mut self) -> Option<u16> {
        let (shadow, descends) = (self.sweep.shadow, self.registers.sweep_descends());
        self.sweep.has_subtracted |= descends;
        let change = shadow >> self.registers.sweep_shift();
        let frequency = if descends { shadow - change } else { shadow + change };
        self.channels[0].on &= frequency <= MAX_FREQUENCY;
        (frequency <= MAX_FREQUENCY).then_some(frequency)
    }
}

fn full_length(channel: usize) -> u16 {
    if channel == WAVE { 256 } else { 64 }
}

/// Counts a tick, and says whether it completes a period. A period of 0 never ends.
fn elapses(ticks: &mut u8, period: u8) -> bool {
    *ticks = if *ticks + 1 < period { *ticks + 1 } else { 0 };
    period != 0 && *ticks == 0
}
