//! The PSG update: a software envelope that shadows the hardware's, and the register writes.
//!
//! Levels are 0 to 15. Attack, decay and release are frames a step, and 0 skips the stage.

use super::NativeEngine;
use super::hardware::{Hardware, NR51, PsgRegisters, SOUNDBIAS_HIGH, WAVE_RAM};
use crate::error::{Result, bail};
use crate::gba::NR52;
use crate::mp2k::command::LENGTHS;
use crate::mp2k::data::{Data, Voice};
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::{Channel, PCM_CHANNELS, PSG_CHANNELS, PsgState};

const SQUARE_1: usize = 0;
const WAVE: usize = 2;
const NOISE: usize = 3;

/// NRx4.
const TRIGGER: u8 = 0x80;
const USE_LENGTH: u8 = 0x40;
/// NRx2: the envelope counts up. With a pace of 0, it holds.
const UP: u8 = 0x08;
/// NR32 by level: mute, 25%, 50%, 75%, 100%.
pub const WAVE_VOLUMES: [u8; 16] =
    [0, 0, 0x60, 0x60, 0x60, 0x60, 0x40, 0x40, 0x40, 0x40, 0x80, 0x80, 0x80, 0x80, 0x20, 0x20];
const SUSTAIN_REFRESH_STEPS: u8 = 7;

/// What an envelope does after a change of stage.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EnvelopeAction {
    /// The envelope's countdown runs.
    Count,
    /// The envelope holds the echo level.
    Hold,
    Off,
}

/// One channel during its update.
struct ChannelUpdate<'a> {
    number: usize,
    channel: &'a mut Channel,
    psg: &'a mut PsgState,
    hardware: &'a mut Hardware,
    registers: PsgRegisters,
    quirks: Quirks,
    /// The low half of NRx2: as read back, unless a new stage sets it. A library that `has_stale_pace`
    /// never reads it back, so it carries over from channel to channel.
    pace: &'a mut u8,
    has_stale_pace: bool,
    after_wave_volumes: &'a [u8],
    adds_volumes_in_a_byte: bool,
    /// Whether the driver has seen the hardware stop the channel.
    has_stopped: bool,
}

impl NativeEngine {
    pub(super) fn update_psg(&mut self) -> Result<()> {
        // The hardware steps its envelopes at 64 Hz; 16 steps in 15 frames keep up with that.
        let counter = &mut self.state.globals.psg_counter;
        *counter = counter.checked_sub(1).unwrap_or(14);
        let extra_step = *counter == 0;
        let has_stale_pace = self.library.has_stale_psg_pace;
        let pace = &mut self.inputs.stack_bytes.pop_front().unwrap_or(0);
        for number in 0..PSG_CHANNELS {
            let channel = &mut self.state.channels[PCM_CHANNELS + number];
            if channel.in_use() {
                let registers = PsgRegisters::of(number);
                if !has_stale_pace {
                    *pace = self.hardware.read8(registers.volume);
                }
                // A new or an echoing note never gets as far as the look at NR52.
                let polls = self.library.polls_psg_status
                    && !channel.is(Channel::STARTING | Channel::ECHOING);
                let mut status = || {
                    self.inputs
                        .psg_statuses
                        .pop_front()
                        .unwrap_or_else(|| self.hardware.read8(NR52))
                };
                let has_stopped = polls && status() >> number & 1 == 0;
                let (psg, hardware) = (&mut self.state.psg[number], &mut self.hardware);
                ChannelUpdate {
                    number,
                    channel,
                    psg,
                    hardware,
                    registers,
                    quirks: self.quirks,
                    pace,
                    has_stale_pace,
                    after_wave_volumes: (self.profile.after_wave_volumes.as_deref())
                        .unwrap_or(&LENGTHS),
                    adds_volumes_in_a_byte: self.library.adds_psg_volumes_in_a_byte,
                    has_stopped,
                }
                .run(&self.data, extra_step)?;
            }
        }
        Ok(())
    }
}

impl ChannelUpdate<'_> {
    fn run(mut self, data: &Data, extra_step: bool) -> Result<()> {
        let mut next = self.first_step(data);
        if next == EnvelopeAction::Count {
            self.psg.step_countdown = self.psg.step_countdown.wrapping_sub(1);
            if extra_step {
                next = self.step();
                if next == EnvelopeAction::Count {
                    self.psg.step_countdown = self.psg.step_countdown.wrapping_sub(1);
                }
            }
        }
        let dirty = std::mem::take(&mut self.psg.dirty);
        if next == EnvelopeAction::Off {
            self.hardware.turn_off(self.number);
            self.channel.status = 0;
            return Ok(());
        }
        if dirty & PsgState::PITCH_DIRTY != 0 {
            self.write_pitch();
        }
        if dirty & PsgState::VOLUME_DIRTY != 0 {
            if !self.quirks.keeps(Quirk::PsgLevelIsStale) {
                self.measure();
            }
            self.write_volume()?;
        }
        Ok(())
    }

    fn first_step(&mut self, data: &Data) -> EnvelopeAction {
        let channel = &mut *self.channel;
        if channel.is(Channel::STARTING) {
            if channel.is(Channel::RELEASED) { EnvelopeAction::Off } else { self.start(data) }
        } else if channel.is(Channel::ECHOING) || self.has_stopped {
            channel.echo_length = channel.echo_length.wrapping_sub(1);
            if channel.echo_length as i8 <= 0 { EnvelopeAction::Off } else { EnvelopeAction::Hold }
        } else if channel.is(Channel::RELEASED) && channel.is(Channel::STAGE) {
            channel.status &= !Channel::STAGE;
            self.psg.step_countdown = channel.release;
            if channel.release == 0 {
                self.begin_echo()
            } else {
                self.set_pace(self.channel.release)
            }
        } else {
            self.step()
        }
    }

    fn start(&mut self, data: &Data) -> EnvelopeAction {
        self.channel.status = Channel::ATTACK;
        self.psg.dirty = PsgState::VOLUME_DIRTY | PsgState::PITCH_DIRTY;
        self.measure();
        let (wave, length) = (self.channel.wave, self.psg.length);
        self.psg.control = if length == 0 { 0 } else { USE_LENGTH };
        let PsgRegisters { sweep_or_enable, length: length_register, period, .. } = self.registers;
        match self.number {
            WAVE => {
                if std::mem::replace(&mut self.psg.loaded_wave, wave) != wave {
                    // The CPU reaches the bank that is not selected for playing.
                    self.hardware.write8(sweep_or_enable, 0x40);
                    for offset in [0, 4, 8, 12] {
                        self.hardware.write(
                            WAVE_RAM + offset,
                            4,
                            data.word(wave.wrapping_add(offset)),
                        );
                    }
                }
                self.hardware.write8(sweep_or_enable, 0);
                self.hardware.write8(length_register, length);
                self.psg.control |= TRIGGER;
            }
            NOISE => {
                self.hardware.write8(length_register, length);
                self.hardware.write8(period, (wave << 3) as u8);
            }
            square => {
                if square == SQUARE_1 {
                    self.hardware.write8(sweep_or_enable, self.psg.sweep);
                }
                self.hardware.write8(length_register, ((wave << 6) as u8).wrapping_add(length));
            }
        }
        self.psg.step_countdown = self.channel.attack;
        self.set_pace(self.channel.attack.wrapping_add(UP));
        if self.channel.attack == 0 {
            return self.begin_decay();
        }
        self.channel.envelope = 0;
        EnvelopeAction::Count
    }

    /// Moves the level by one if the countdown has expired.
    fn step(&mut self) -> EnvelopeAction {
        if self.psg.step_countdown != 0 {
            return EnvelopeAction::Count;
        }
        if self.number == WAVE {
            // The wave channel has no hardware envelope, so each step is written.
            self.psg.dirty |= PsgState::VOLUME_DIRTY;
        }
        self.measure();
        let channel = &mut *self.channel;
        let stage = channel.status & Channel::STAGE;
        if stage == Channel::SUSTAIN {
            return self.sustain();
        }
        channel.envelope =
            channel.envelope.wrapping_add_signed(if stage == Channel::ATTACK { 1 } else { -1 });
        self.psg.step_countdown = match stage {
            Channel::ATTACK if channel.envelope >= self.psg.peak => return self.begin_decay(),
            Channel::ATTACK => channel.attack,
            Channel::DECAY if channel.envelope as i8 <= self.psg.sustain_level as i8 => {
                return self.begin_sustain();
            }
            Channel::DECAY => channel.decay,
            _ if channel.envelope as i8 <= 0 => return self.begin_echo(),
            _ => channel.release,
        };
        EnvelopeAction::Count
    }

    fn begin_decay(&mut self) -> EnvelopeAction {
        self.channel.status -= 1;
        self.psg.step_countdown = self.channel.decay;
        if self.channel.decay == 0 {
            return self.begin_sustain();
        }
        self.channel.envelope = self.psg.peak;
        self.set_pace(self.channel.decay)
    }

    fn begin_sustain(&mut self) -> EnvelopeAction {
        if self.channel.sustain == 0 {
            self.channel.status &= !Channel::STAGE;
            return self.begin_echo();
        }
        self.channel.status -= 1;
        self.set_pace(UP);
        self.sustain()
    }

    fn sustain(&mut self) -> EnvelopeAction {
        self.channel.envelope = self.psg.sustain_level;
        self.psg.step_countdown = SUSTAIN_REFRESH_STEPS;
        EnvelopeAction::Count
    }

    fn begin_echo(&mut self) -> EnvelopeAction {
        let level = (u32::from(self.psg.peak) * u32::from(self.channel.echo_volume) + 255) >> 8;
        self.channel.envelope = level as u8;
        if level == 0 {
            return EnvelopeAction::Off;
        }
        self.channel.status |= Channel::ECHOING;
        self.set_pace(if self.has_stale_pace { *self.pace } else { UP });
        EnvelopeAction::Hold
    }

    fn set_pace(&mut self, pace: u8) -> EnvelopeAction {
        if self.number != WAVE {
            *self.pace = pace;
        }
        self.psg.dirty |= PsgState::VOLUME_DIRTY;
        EnvelopeAction::Count
    }

    /// Derives pan, peak and sustain level from the channel's two volumes.
    fn measure(&mut self) {
        let (right, left) = (u32::from(self.channel.right), u32::from(self.channel.left));
        let sides = match () {
            () if right / 2 >= left => 0x01,
            () if left / 2 >= right => 0x10,
            () => 0x11,
        };
        let overflows = sides == 0x11 && self.quirks.keeps(Quirk::CentredPsgPeakOverflows);
        let sum = if self.adds_volumes_in_a_byte { (left + right) % 256 } else { left + right };
        let peak = if overflows { sum / 16 } else { (sum / 16).min(15) };
        self.psg.peak = peak as u8;
        self.psg.sustain_level = ((peak * u32::from(self.channel.sustain) + 15) >> 4) as u8;
        self.psg.pan_bits = sides << self.number;
    }

    fn write_pitch(&mut self) {
        let frequency = &mut self.channel.frequency;
        if self.number != NOISE && self.channel.voice_type & Voice::FIXED != 0 {
            // Rounds the period to whole samples of the DAC, whose rate SOUNDBIAS sets.
            match self.hardware.read8(SOUNDBIAS_HIGH) >> 6 {
                0 => *frequency = (*frequency + 2) & 0x7FC,
                1 => *frequency = (*frequency + 1) & 0x7FE,
                _ => {}
            }
        }
        let [low, high, ..] = frequency.to_le_bytes();
        let width = if self.number == NOISE {
            self.hardware.read8(self.registers.period) & 0x08
        } else {
            0
        };
        self.hardware.write8(self.registers.period, width | low);
        self.psg.control = (self.psg.control & (TRIGGER | USE_LENGTH)) + high;
        self.hardware.write8(self.registers.control, self.psg.control);
    }

    fn write_volume(&mut self) -> Result<()> {
        let PsgRegisters { sweep_or_enable, volume, control, .. } = self.registers;
        let hardware = &mut *self.hardware;
        hardware.write8(NR51, hardware.read8(NR51) & !(0x11 << self.number) | self.psg.pan_bits);
        let level = self.channel.envelope;
        if self.number == WAVE {
            let level = if self.quirks.keeps(Quirk::WaveLevelReadsPastItsTable) {
                level
            } else {
                level.min(15)
            };
            let mut table = WAVE_VOLUMES.iter().chain(self.after_wave_volumes);
            let Some(&code) = table.nth(level.into()) else {
                bail!("the wave channel's level is {level}; the original reads far past its table");
            };
            hardware.write8(volume, code);
            if self.psg.control & TRIGGER != 0 {
                hardware.write8(sweep_or_enable, 0x80);
                hardware.write8(control, self.psg.control);
                self.psg.control &= !TRIGGER;
            }
            return Ok(());
        }
        // A new level only takes effect on a trigger.
        hardware.write8(volume, level << 4 | *self.pace & 0x0F);
        hardware.write8(control, self.psg.control | TRIGGER);
        if self.number == SQUARE_1
            && hardware.read8(sweep_or_enable) & 0x08 == 0
            && self.quirks.keeps(Quirk::SquareOneTriggersTwice)
        {
            hardware.write8(control, self.psg.control | TRIGGER);
        }
        Ok(())
    }
}

impl Hardware {
    pub(super) fn turn_off(&mut self, number: usize) {
        let registers = PsgRegisters::of(number);
        if number == WAVE {
            self.write8(registers.sweep_or_enable, 0);
        } else {
            self.write8(registers.volume, UP);
            self.write8(registers.control, TRIGGER);
        }
    }
}
