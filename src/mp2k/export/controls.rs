//! A track's settings as MIDI's controls, and the SoundFont modulators that give them their scale.

use std::f64::consts::FRAC_PI_2;

use super::piece::FRAME_SECONDS;
use super::sf2::{Generator, Modulator, timecents};
use crate::mp2k::data::Voice;
use crate::mp2k::native::TICK;
use crate::mp2k::state::Track;

const MODULATION: u8 = 1;
const VOLUME: u8 = 7;
const PAN: u8 = 10;
const EXPRESSION: u8 = 11;
const VIBRATO_RATE: u8 = 76;
const VIBRATO_DELAY: u8 = 78;

/// The frequency from which a SoundFont counts an LFO's cents.
const LFO_BASE_HZ: f64 = 8.176;
/// 0.63 to 51 Hz, with 5.8 Hz in the middle.
const RATE: Scale = Scale { least: -4440, step: 60 };
/// 1 ms to 6.5 s.
const DELAY: Scale = Scale { least: -12_000, step: 120 };

/// What the controllers' values of 0 mean.
pub const GENERATORS: [(Generator, i16); 2] =
    [(Generator::VibratoRate, RATE.least), (Generator::VibratoDelay, DELAY.least)];
pub const MODULATORS: [Modulator; 3] = [
    // A unit of depth is 1/16 semitone.
    Modulator::of_controller(MODULATION, Generator::VibratoDepth, 128 * 100 / 16),
    Modulator::of_controller(VIBRATO_RATE, Generator::VibratoRate, 128 * RATE.step),
    Modulator::of_controller(VIBRATO_DELAY, Generator::VibratoDelay, 128 * DELAY.step),
];
pub const NO_VIBRATO: Modulator = Modulator::of_controller(MODULATION, Generator::VibratoDepth, 0);

/// How a controller sets a generator, in cents.
struct Scale {
    least: i16,
    step: i16,
}

impl Scale {
    fn value(&self, cents: f64) -> u8 {
        seven_bits((cents - f64::from(self.least)) / f64::from(self.step))
    }
}

/// All values have seven bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Controls {
    /// Numbers and values.
    pub controllers: [(u8, u8); 6],
    /// Registered parameters 0 to 2: the bend's range, fine tuning and coarse tuning.
    pub parameters: [u8; 3],
    pub bend: u8,
}

impl Controls {
    pub fn of(track: &Track, tempo: u16, has_mono_mixer: bool) -> Self {
        let lfo = |target| if track.lfo_target == target { track.lfo_output.into() } else { 0.0 };
        let is_psg = track.voice_type & (Voice::KEY_SPLIT | Voice::RHYTHM) == 0
            && track.voice_type & Voice::PSG != 0;
        let is_mono = has_mono_mixer && !is_psg;
        let pan = if is_mono { 0.0 } else { 2.0 * f64::from(track.pan) + lfo(2) };
        let (pan, gain) = constant_power(sides(pan, is_psg));
        let tick_seconds = f64::from(TICK) / f64::from(tempo.max(1)) * FRAME_SECONDS;
        let lfo_hz = f64::from(track.lfo_speed) / 256.0 / tick_seconds;
        let has_vibrato = track.lfo_target == 0 && track.lfo_speed > 0;
        let centred = |value: i8| seven_bits(f64::from(value) + 64.0);
        Self {
            controllers: [
                (VOLUME, level(f64::from(track.volume) / 127.0)),
                (PAN, seven_bits(64.0 + 128.0 * pan)),
                (EXPRESSION, level(gain * (1.0 + lfo(1) / 128.0))),
                (MODULATION, if has_vibrato { track.lfo_depth.min(127) } else { 0 }),
                (VIBRATO_RATE, RATE.value(1200.0 * (lfo_hz / LFO_BASE_HZ).log2())),
                (
                    VIBRATO_DELAY,
                    DELAY.value(timecents(f64::from(track.lfo_delay) * tick_seconds).into()),
                ),
            ],
            parameters: [track.bend_range.min(127), centred(track.tune), centred(track.key_shift)],
            bend: centred(track.bend),
        }
    }
}

/// The amplitudes on the left and the right at a pan of -128 to 127.
pub fn sides(pan: f64, is_psg: bool) -> [f64; 2] {
    match (0.5 + pan / 256.0).clamp(0.0, 1.0) {
        right if !is_psg => [1.0 - right, right],
        // A PSG channel is on or off on each side, and no louder for being on one alone.
        ..=0.333 => [0.5, 0.0],
        0.666.. => [0.0, 0.5],
        _ => [0.5, 0.5],
    }
}

/// The pan (-0.5 to 0.5) and gain with which a synthesiser, whose pan keeps the power constant,
/// gives these amplitudes on the left and the right.
pub fn constant_power([left, right]: [f64; 2]) -> (f64, f64) {
    (right.atan2(left) / FRAC_PI_2 - 0.5, right.hypot(left))
}

/// A velocity or volume for an amplitude of 0 to 1. MIDI's amplitude is its square.
pub fn level(amplitude: f64) -> u8 {
    seven_bits(127.0 * amplitude.sqrt())
}

fn seven_bits(value: f64) -> u8 {
    (value.round() as u8).min(127)
}
