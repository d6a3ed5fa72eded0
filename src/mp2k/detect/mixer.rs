//! Tells the mixers apart by what they do.
//!
//! Test notes are put straight into the original's PCM channels, so the sequencer plays no part. Its
//! mixer is the one of our models that gives the same samples and leaves the same channels.

use super::PROBE_ADDRESS;
use crate::Result;
use crate::mp2k::data::{Data, Voice};
use crate::mp2k::emulated::SoundBoot;
use crate::mp2k::guest::{Guest, sound_info};
use crate::mp2k::mixer::{MixInput, Mixer, Ring};
use crate::mp2k::mode::Mode;
use crate::mp2k::mute::Mutes;
use crate::mp2k::profile::Profile;
use crate::mp2k::quirk::Quirks;
use crate::mp2k::revision::Revision;
use crate::mp2k::run::FrameEngine;
use crate::mp2k::state::{Channel, DriverState, NoLinks, Pcm};
use crate::trace::{Body, Mix};

/// How many notes sound at once. They are loud enough together to wrap or to clip.
const CHORD_NOTES: usize = 4;
/// A note has its channel for this many frames, and is released in the last two.
const NOTE_FRAMES: usize = 6;
const RELEASE_FRAME: usize = 4;
const REVERB: u8 = 100;
/// Loud, but below the full 15, at which a mixer that ignores it would give the same samples.
const MASTER_VOLUME: u8 = 14;
/// More than any note can play in its frames.
const LONG_WAVE: u32 = 13_000;

struct TestNote {
    voice_type: u8,
    /// The wave's first word: compression in the low half, and the loop flag in the high.
    format: u32,
    length: u32,
    /// Samples of the wave for each of the output, in hundredths.
    step_percent: u32,
    /// For a wave of no length, which some mixers take as a synthesiser: its shape.
    shape: u8,
}

const LOOPS: u32 = 0x4000_0000;
const DPCM: u32 = 1;
const DPCM_BLOCK_BYTES: usize = 33;

const fn note(voice_type: u8, format: u32, length: u32, step_percent: u32) -> TestNote {
    TestNote { voice_type, format, length, step_percent, shape: 0 }
}

/// Some mixers hang on the last two, so those have a chord to themselves.
const NOTES: [TestNote; 14] = [
    note(0, LOOPS, 150, 71),
    note(0, 0, LONG_WAVE, 37),
    note(Voice::FIXED, LOOPS, 333, 100),
    note(0, 0, LONG_WAVE, 263),
    note(0, 0, 401, 163),
    note(Voice::FIXED, 0, 301, 100),
    TestNote { shape: 0, ..note(0, LOOPS, 0, 150) },
    TestNote { shape: 1, ..note(0, LOOPS, 0, 210) },
    TestNote { shape: 2, ..note(0, LOOPS, 0, 90) },
    note(0, LOOPS, 90, 345),
    note(0, LOOPS, 200, 29),
    note(0, 0, LONG_WAVE, 141),
    note(Voice::REVERSE, 0, LONG_WAVE, 83),
    note(Voice::COMPRESSED, DPCM, LONG_WAVE, 119),
];

/// A wave's header and the settings of a synthesiser. The waves lie this far apart, and overlap.
const WAVE_SPACING: usize = 24;

/// The noise that the plain waves share.
const NOISE_BYTES: usize = LONG_WAVE as usize + 400;

/// Where the wave of note number `index` lies among the [`waves`].
fn wave_offset(index: usize) -> usize {
    if NOTES[index].format == DPCM { NOISE_BYTES } else { index * WAVE_SPACING }
}

/// Noise, with some runs of equal samples, after the header of each note's wave.
fn waves() -> Vec<u8> {
    let noise =
        |n: usize| (n as u32 * 2 / 3).wrapping_pow(2).wrapping_mul(0x9E37_79B9).to_be_bytes()[0];
    let mut bytes: Vec<u8> = (0..NOISE_BYTES).map(noise).collect();
    // Each block of DPCM holds its first sample throughout. Any other difference is looked up in a
    // table, which an optimised GSF has lost unless its songs use it.
    let dpcm = (0..NOISE_BYTES / 2).map(|n| if n % DPCM_BLOCK_BYTES == 16 { noise(n) } else { 0 });
    bytes.extend(dpcm);
    for (index, note) in NOTES.iter().enumerate() {
        let settings = if note.format == DPCM {
            0
        } else {
            u32::from_le_bytes([0x80, note.shape, 0x30, 0x19])
        };
        let header = [note.format, 1 << 20, note.length / 3, note.length, settings];
        bytes[wave_offset(index)..][..20]
            .copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
    }
    bytes
}

/// The channel as a sequencer leaves it when it starts note number `index`.
fn started_channel(index: usize, mode: Mode) -> [u8; Channel::BYTES] {
    let (note, mut bytes) = (&NOTES[index], [0; Channel::BYTES]);
    let [right, left] = [250 - 9 * index as u8, 131 + 9 * index as u8];
    let (sustain, echo_volume) = if index % 3 == 2 { (0, 90) } else { (170, 0) };
    bytes[..8].copy_from_slice(&[
        Channel::STARTING,
        note.voice_type,
        right,
        left,
        200,
        140,
        sustain,
        120,
    ]);
    bytes[0x0C..0x0E].copy_from_slice(&[echo_volume, 2]);
    let start_offset = if index == 1 { 7 } else { 0 };
    let frequency = mode.rate_hz() * note.step_percent / 100;
    let words = [start_offset, 0, frequency, PROBE_ADDRESS + wave_offset(index) as u32];
    bytes[0x18..0x28].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    bytes
}

/// One of our mixers, which has kept up with the original so far.
struct Candidate {
    revision: Revision,
    mixer: Box<dyn Mixer>,
    ring: Ring,
}

/// `booted` has just returned from the driver's initialisation.
pub fn identify(booted: &Guest, profile: &Profile) -> Revision {
    probe(booted.clone(), profile).ok().flatten().unwrap_or(Revision::UNKNOWN)
}

fn probe(mut guest: Guest, profile: &Profile) -> Result<Option<Revision>> {
    let Profile { mode, layout, sound_info: info, .. } = *profile;
    let data = Data::at(PROBE_ADDRESS, waves());
    guest.write_words(PROBE_ADDRESS, data.from(PROBE_ADDRESS));
    guest.machine.poke(info + sound_info::REVERB, 1, REVERB.into());
    guest.machine.poke(info + sound_info::MASTER_VOLUME, 1, MASTER_VOLUME.into());
    guest.machine.poke(info + sound_info::MAX_LINES, 1, 0);
    // An optimised GSF may have lost the code that passes over an idle player.
    guest.machine.poke(info + sound_info::PLAYER_ROUTINE, 4, 0);
    // Under any revision that we model, the engine reports what was mixed.
    let profile = Profile {
        revision: Revision::STEREO,
        mode: Mode { max_lines: 0, ..mode },
        ..profile.clone()
    };
    let mut original = SoundBoot::for_probe(guest, &profile);
    original.run(0, &[], &Mutes::default(), &mut Vec::new())?;

    let candidate = |revision: Revision| {
        Some(Candidate { revision, mixer: revision.mixer()?, ring: Ring::new(layout) })
    };
    let mut candidates: Vec<Candidate> = Revision::modelled_ones().filter_map(candidate).collect();
    let chord_notes = CHORD_NOTES.min(mode.channels.into());
    for frame in 0..NOTES.len().div_ceil(chord_notes) * NOTE_FRAMES {
        let mut before = original.state().clone();
        let notes = (frame / NOTE_FRAMES * chord_notes..NOTES.len()).take(chord_notes);
        for (channel, note) in notes.enumerate() {
            let address = profile.channel_address(channel);
            if frame % NOTE_FRAMES == 0 {
                let bytes = started_channel(note, mode);
                original.guest().write_words(address, &bytes);
                before.channels[channel] = Channel::load(&bytes, &NoLinks);
                before.pcm[channel] = Pcm::load(&bytes, &NoLinks);
            } else if frame % NOTE_FRAMES == RELEASE_FRAME && before.channels[channel].in_use() {
                before.channels[channel].status |= Channel::RELEASED;
                original.guest().machine.poke(address, 1, before.channels[channel].status.into());
            }
        }
        let mut events = Vec::new();
        if original.run(1 + frame as u32, &[], &Mutes::default(), &mut events).is_err() {
            // It hangs, so its model is one that has matched until now, and says so.
            candidates.retain_mut(|it| {
                frame > 0 && it.mix(&data, &profile, &mut before.clone()).is_err()
            });
            break;
        }
        let mix = events
            .into_iter()
            .find_map(|it| if let Body::Mix(mix) = it.body { Some(mix) } else { None });
        before.globals = original.state().globals;
        candidates.retain_mut(|candidate| {
            let mut state = before.clone();
            let ours = candidate.mix(&data, &profile, &mut state).ok();
            let theirs = original.state();
            ours == mix && (state.channels, state.pcm) == (theirs.channels, theirs.pcm)
        });
        if candidates.is_empty() {
            break;
        }
    }
    Ok(candidates.first().map(|candidate| candidate.revision))
}

impl Candidate {
    fn mix(&mut self, data: &Data, profile: &Profile, state: &mut DriverState) -> Result<Mix> {
        let Profile { mode, layout, .. } = *profile;
        let segment = layout.segment(mode, state.globals.dma_countdown);
        let (ring, quirks) = (&mut self.ring, Quirks::default());
        self.mixer.mix(MixInput { data, mode, segment, state, ring, quirks, cutoff: None })
    }
}
