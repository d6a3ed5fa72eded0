//! A voice's envelope as a SoundFont's, whose attack is linear and whose falls are exponential.

use super::piece::FRAME_SECONDS;
use super::sf2::{Generator, timecents};
use crate::mp2k::data::Voice;

/// A SoundFont gives a fall as the time that it would take to lose this much. The format says
/// 100 dB; FluidSynth takes 96.
const FALL_DB: f64 = 96.0;
const SILENT_CENTIBELS: f64 = 1000.0;
/// A PCM step also loses half a unit of 255 to rounding. It is counted as at this level.
const TYPICAL_PCM_LEVEL: f64 = 96.0;
/// A PSG stage takes a time for each level, so a loud note's is longer. This is mid-range.
const TYPICAL_PSG_PEAK: f64 = 8.0;
const PSG_STEP_SECONDS: f64 = 1.0 / 64.0;
/// A linear fall has lost this much at 0.6 of its time, where the exponential is made to meet it.
const LINEAR_FALL_DB: f64 = 8.0;

pub fn generators(voice: Voice) -> [(Generator, i16); 4] {
    let stages = voice.envelope.to_le_bytes().map(f64::from);
    let [attack, decay, sustain, release] =
        if voice.kind & Voice::PSG == 0 { pcm(stages) } else { psg(stages) };
    [
        (Generator::Attack, timecents(attack)),
        (Generator::Decay, timecents(decay)),
        (Generator::Sustain, (-200.0 * sustain.log10()).clamp(0.0, SILENT_CENTIBELS) as i16),
        (Generator::Release, timecents(release)),
    ]
}

/// In seconds, but for the sustain, which is an amplitude.
fn pcm([attack, decay, sustain, release]: [f64; 4]) -> [f64; 4] {
    let fall = |factor: f64| {
        let ratio = (factor / 256.0 - 0.5 / TYPICAL_PCM_LEVEL).max(0.0);
        FRAME_SECONDS * FALL_DB / (-20.0 * ratio.log10())
    };
    // A note's first frame already has one step.
    [FRAME_SECONDS * (255.0 / attack - 1.0), fall(decay), sustain / 255.0, fall(release)]
}

fn psg([attack, decay, sustain, release]: [f64; 4]) -> [f64; 4] {
    let ramp = |pace: f64| pace * TYPICAL_PSG_PEAK * PSG_STEP_SECONDS;
    let fall = |pace| 0.6 * ramp(pace) * FALL_DB / LINEAR_FALL_DB;
    let level = ((TYPICAL_PSG_PEAK * sustain / 16.0).ceil() / TYPICAL_PSG_PEAK).min(1.0);
    // With no sustain, a release starts from wherever the decay has got to.
    [ramp(attack), fall(decay), level, fall(release * if level > 0.0 { level } else { 0.5 })]
}
