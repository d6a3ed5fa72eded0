//! The samples of a SoundFont: the game's waves, and what its synthesisers and the PSG make.
//!
//! The samples' levels keep the balance between the mixer and the PSG. Full scale is that of a wave
//! at a master volume of 15.

use std::f64::consts::{PI, TAU};

use super::piece::Piece;
use super::sf2::Sample;
use crate::error::{Result, bail};
use crate::mp2k::data::Voice;
use crate::mp2k::mixer::{ONE_SAMPLE, Sampler};

/// The format wants loops at least this long, and some points after them.
const MIN_LOOP_POINTS: u32 = 32;
const POINTS_AFTER_LOOP: usize = 8;
/// A PSG channel at its peak spans 15 × 32 half steps of the DAC. A centred wave spans 1,008.
const PSG_SPAN: f64 = 65_536.0 * 480.0 / 1008.0;
const MIDDLE_C_HZ: f64 = 261.625_565;
const CYCLE_POINTS: usize = 256;
const HIGHEST_HARMONIC_HZ: f64 = 20_000.0;
/// Each band of keys has a sample with no more harmonics than its highest key can carry.
const BAND_TOPS: [u8; 5] = [59, 71, 83, 95, 127];
/// Shifts a second at key 60, and the points for each, which keep the steps square.
const NOISE_HZ: u32 = 4096;
const NOISE_POINTS: usize = 4;

/// Everything that determines a sample. Voices with equal sources share one sample.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SampleSource {
    Wave { address: u32, kind: u8 },
    Square { duty: u8, top_key: u8 },
    Table { address: u32, top_key: u8 },
    Noise { is_short: bool },
}

impl SampleSource {
    pub fn of(voice: Voice, key: u8) -> Result<Self> {
        let top_key = BAND_TOPS.into_iter().find(|&top| key <= top).unwrap_or(127);
        Ok(match voice.kind & Voice::PSG {
            0 => Self::Wave { address: voice.wave, kind: voice.kind },
            1 | 2 => Self::Square { duty: voice.wave as u8 & 3, top_key },
            3 => Self::Table { address: voice.wave, top_key },
            4 => Self::Noise { is_short: voice.wave & 1 != 0 },
            number => bail!("there is no PSG channel {number}"),
        })
    }

    /// Says what a voice is, in at most 19 characters.
    pub fn name(self) -> String {
        match self {
            Self::Wave { address, .. } => format!("pcm {address:08x}"),
            Self::Square { duty, .. } => format!("square {}%", [12, 25, 50, 75][usize::from(duty)]),
            Self::Table { address, .. } => format!("wave {address:08x}"),
            Self::Noise { is_short } => format!("noise {} bits", if is_short { 7 } else { 15 }),
        }
    }

    pub fn sample(self, voice: Voice, piece: &Piece) -> Result<Sample> {
        let (cycle, rate_hz) = match self {
            Self::Wave { .. } => return wave(self.name(), voice, piece),
            Self::Square { duty, top_key } => {
                let high = [1, 2, 4, 6][usize::from(duty)];
                tone(&[0, 1, 2, 3, 4, 5, 6, 7].map(|it| 15 * u8::from(it < high)), 1.0, top_key)
            }
            Self::Table { address, top_key } => {
                if !piece.data.contains(address) {
                    bail!("its wave is at {address:#010x}, outside the cartridge");
                }
                let digits = piece.data.bytes::<16>(address).map(|byte| [byte >> 4, byte & 15]);
                tone(digits.as_flattened(), 0.5, top_key)
            }
            Self::Noise { is_short } => {
                (noise(if is_short { 7 } else { 15 }), NOISE_HZ * NOISE_POINTS as u32)
            }
        };
        Ok(endless(self.name(), &cycle, rate_hz))
    }
}

fn wave(name: String, voice: Voice, piece: &Piece) -> Result<Sample> {
    let (data, profile, address) = (&piece.data, &piece.profile, voice.wave);
    if !data.contains(address) {
        bail!("its wave is at {address:#010x}, outside the cartridge");
    }
    let wave = data.wave(address);
    let is_fixed = voice.kind & Voice::FIXED != 0;
    let rate_hz =
        if is_fixed { profile.mode.rate_hz() } else { wave.rate.saturating_add(512) >> 10 };
    if rate_hz == 0 {
        bail!("its wave at {address:#010x} has a rate of 0");
    }
    let mixer = profile.revision.mixer_or_nearest();
    let master_volume = if mixer.has_master_volume() { profile.mode.master_volume } else { 15 };
    let gain = 16 * (1 + i16::from(master_volume));
    let scaled = |points: &[i16]| points.iter().map(|point| point.saturating_mul(gain)).collect();
    if let Some(period) = Sampler::audition(data, voice, |note| mixer.synthesise_period(note))? {
        let cycle: Vec<i16> = scaled(&period);
        return Ok(endless(name, &cycle, rate_hz));
    }
    let has_extras = mixer.has_reverse_and_dpcm();
    let is_packed = has_extras && wave.is_compressed;
    let (length, loop_start) = (wave.length, wave.loop_start);
    if length == 0 || (length >> u8::from(is_packed)) as usize > data.from(wave.samples).len() {
        bail!("its wave at {address:#010x} claims {length} samples, which the cartridge lacks");
    }
    let is_reverse = has_extras && voice.kind & Voice::REVERSE != 0;
    let loops = wave.loops && !is_reverse && (!is_packed || mixer.loops_dpcm());
    if loops && loop_start > length {
        bail!("the loop of its wave at {address:#010x} starts past its end");
    }
    let looping = (loops && loop_start < length)
        .then(|| loop_start..loop_start + MIN_LOOP_POINTS.next_multiple_of(length - loop_start));
    let count = looping.as_ref().map_or(length, |it| it.end) as usize + POINTS_AFTER_LOOP;
    let mut points = vec![0; count];
    Sampler::audition(data, voice, |note| mixer.read_wave(note, &mut points, ONE_SAMPLE))?;
    Ok(Sample { name, points: scaled(&points), rate_hz, looping })
}

fn endless(name: String, cycle: &[i16], rate_hz: u32) -> Sample {
    let points = cycle.iter().copied().cycle().take(cycle.len() + 2 * POINTS_AFTER_LOOP).collect();
    let start = POINTS_AFTER_LOOP as u32;
    Sample { name, points, rate_hz, looping: Some(start..start + cycle.len() as u32) }
}

/// A cycle of equal steps with levels of 0 to 15, as its Fourier series without the constant, and
/// its rate. `pitch` is its frequency over that of the key.
fn tone(steps: &[u8], pitch: f64, top_key: u8) -> (Vec<i16>, u32) {
    let top_hz = pitch * MIDDLE_C_HZ * ((f64::from(top_key) - 60.0) / 12.0).exp2();
    let harmonics = ((HIGHEST_HARMONIC_HZ / top_hz) as usize).clamp(1, CYCLE_POINTS * 3 / 8);
    let mut sawtooth: [f64; CYCLE_POINTS] = std::array::from_fn(|point| {
        let partial = |n| (TAU * (point * n) as f64 / CYCLE_POINTS as f64).sin() / (PI * n as f64);
        (1..=harmonics).map(partial).sum()
    });
    let (mut cycle, mut before) = ([0.0; CYCLE_POINTS], steps[steps.len() - 1]);
    for &level in steps {
        // Each edge adds a sawtooth.
        let rise = (f64::from(level) - f64::from(before)) / 15.0 * PSG_SPAN;
        cycle.iter_mut().zip(sawtooth).for_each(|(sum, point)| *sum += rise * point);
        sawtooth.rotate_right(CYCLE_POINTS / steps.len());
        before = level;
    }
    let rate_hz = (pitch * MIDDLE_C_HZ * CYCLE_POINTS as f64).round() as u32;
    (cycle.map(|point| point as i16).to_vec(), rate_hz)
}

/// One period of a shift register of this many bits.
fn noise(bits: u32) -> Vec<i16> {
    let mut state = 1 << (bits - 1);
    let shift = |_| {
        let is_high = crate::gba::shift_noise(&mut state, bits);
        [(PSG_SPAN * (f64::from(is_high) - 0.5)) as i16; NOISE_POINTS]
    };
    (1..1 << bits).flat_map(shift).collect()
}
