//! What no comparison with an original can show: the errors where it runs wild, and the exports.

use super::Build;
use crate::Result;
use crate::gba::ROM_BASE;
use crate::mp2k::data::{Data, Voice};
use crate::mp2k::layout::Layout;
use crate::mp2k::mixer::{MixInput, ONE_SAMPLE, Ring, Sampler};
use crate::mp2k::mode::Mode;
use crate::mp2k::quirk::Quirks;
use crate::mp2k::state::{Channel, DriverState};

const FOURTH: Build = Build::Fourth { has_reverb: true, has_start_offset: true };
const SECOND: Build = Build::Second { clips: true, has_pokemon_extras: true };
const SECOND_WITHOUT_DPCM: Build = Build::Second { clips: false, has_pokemon_extras: false };
const WAVE: u32 = ROM_BASE + 0x1000;
const PLAIN: u32 = 0;
const DPCM: u32 = 1;
const LOOPS: u32 = 0x4000_0000;

/// A wave whose bytes are all `byte`.
fn wave(format: u32, loop_start: u32, length: u32, byte: u8) -> Data {
    let header = [format, 0, loop_start, length].map(u32::to_le_bytes);
    let before = vec![0; (WAVE - ROM_BASE) as usize];
    Data::at(ROM_BASE, [&before, header.as_flattened(), &[byte; 0x1000]].concat())
}

#[derive(Clone, Copy)]
struct Note {
    voice_type: u8,
    offset: i32,
    frequency: u32,
    rate_index: u8,
}

const NOTE: Note = Note { voice_type: 0, offset: 0, frequency: 13_379, rate_index: 4 };

/// Mixes three frames of one note.
fn play(build: Build, data: &Data, note: Note) -> Result<()> {
    let Note { voice_type, offset, frequency, rate_index } = note;
    let mode =
        Mode { channels: 1, master_volume: 15, reverb: 0, rate_index, dac_bits: 8, max_lines: 0 };
    let (layout, state) = (Layout::usual(0, false), &mut DriverState::new(&[]));
    (state.globals.channel_count, state.globals.master_volume) = (1, 15);
    state.pcm[0].samples_left = offset;
    state.channels[0] = Channel {
        status: Channel::STARTING,
        voice_type,
        wave: WAVE,
        frequency,
        right: 255,
        attack: 255,
        sustain: 255,
        ..Channel::default()
    };
    let (mut mixer, ring, quirks) = (build.mixer(), &mut Ring::new(layout), Quirks::default());
    (0..3).try_for_each(|_| {
        let segment = layout.segment(mode, 0);
        mixer.mix(MixInput { data, mode, segment, state, ring, quirks, cutoff: None }).map(drop)
    })
}

#[test]
fn says_where_the_original_runs_wild() {
    let typed = |voice_type| Note { voice_type, ..NOTE };
    let late = |voice_type| Note { voice_type, offset: 200, ..NOTE };
    for (build, data, note, cause) in [
        (FOURTH, wave(PLAIN, 0, 100, 1), Note { rate_index: 2, ..NOTE }, "at 7884 Hz"),
        (FOURTH, wave(DPCM, 0, 100, 0x11), NOTE, "is not valid DPCM"),
        (FOURTH, wave(DPCM, 0, 100, 1), late(0), "overwrites its stack"),
        (FOURTH, wave(PLAIN, 0, 100, 1), late(Voice::REVERSE), "overwrites its stack"),
        (FOURTH, wave(PLAIN, 0, 100, 1), late(Voice::FIXED), "overwrites its memory"),
        (SECOND, wave(LOOPS, 101, 100, 1), typed(Voice::FIXED), "overwrites its memory"),
        (SECOND_WITHOUT_DPCM, wave(PLAIN, 0, 100, 1), typed(Voice::REVERSE), "hangs"),
    ] {
        let error = play(build, &data, note).unwrap_err().to_string();
        assert!(error.contains("runs wild") && error.contains(cause), "{error}");
    }
}

#[test]
fn any_note_plays_or_runs_wild() {
    let edges = [0, 1, 63, 64, 100, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];
    let frequencies = [0, 13_379, 30_000, 1_800_000, 3_500_000, u32::MAX];
    for (format, length) in [LOOPS, LOOPS | DPCM].into_iter().flat_map(|it| edges.map(|n| (it, n)))
    {
        let data = wave(format, 64, length, 1);
        for (voice_type, offset) in (0..0x40).step_by(8).flat_map(|it| edges.map(|n| (it, n))) {
            for (build, frequency) in
                [FOURTH, SECOND].into_iter().flat_map(|it| frequencies.map(|n| (it, n)))
            {
                let note = Note { voice_type, offset: offset as i32, frequency, ..NOTE };
                if let Err(error) = play(build, &data, note) {
                    assert!(error.to_string().contains("runs wild"), "{error}");
                }
            }
        }
    }
}

#[test]
fn an_export_decodes_the_waves_that_the_build_decodes() {
    let data = wave(DPCM, 0, 64, 1);
    let read = |build: Build, kind| {
        let voice = Voice { kind, key: 60, length: 0, pan_sweep: 0, wave: WAVE, envelope: 0 };
        let mut samples = [0; 4];
        let mixer = build.mixer();
        Sampler::audition(&data, voice, |note| mixer.read_wave(note, &mut samples, ONE_SAMPLE))
            .unwrap();
        samples
    };
    let (decoded, raw) = ([1, 2, 2, 3], [1; 4]);
    assert_eq!(read(FOURTH, 0), decoded);
    assert_eq!(read(SECOND, 0), raw);
    assert_eq!(read(SECOND, Voice::COMPRESSED), decoded);
    assert_eq!(read(SECOND, Voice::COMPRESSED | Voice::FIXED), raw);
}
