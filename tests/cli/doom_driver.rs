//! The DMX driver's rules, on a bank and songs made for each.

use serde_json::Value;

use crate::support::Scratch;
use crate::wad::Wad;

const TWO_VOICES: u8 = 1;
const ADDITIVE: u8 = 2;
const START_UP_WRITES: usize = 239;

/// Every instrument is a sine that sustains, but for the two above.
pub fn bank() -> Vec<u8> {
    let mut bank = b"#OPL_II#".to_vec();
    for number in 0..175 {
        let (connection, level) = if number == ADDITIVE { (1, 10) } else { (0, 63) };
        let patch = [0x21, 0xF0, 0x0F, 0, 0, level, connection, 0x21, 0xF0, 0x0F, 0, 0, 0, 0, 0, 0];
        bank.extend(
            [&[4 * u8::from(number == TWO_VOICES), 0, 128, 0][..], &patch, &patch].concat(),
        );
    }
    bank
}

/// Each track is whole events, with their delays. A tick is 5 ms.
pub fn midi(tracks: &[&[u8]]) -> Vec<u8> {
    let mut song = [b"MThd\0\0\0\x06\0\x01\0", &[tracks.len() as u8, 0, 100][..]].concat();
    for track in tracks {
        song.extend(
            [b"MTrk", &(track.len() as u32 + 4).to_be_bytes(), *track, &[20, 0xFF, 0x2F, 0]]
                .concat(),
        );
    }
    song
}

pub fn mus(events: &[u8]) -> Vec<u8> {
    [b"MUS\x1A\0\0\x10\0\x01\0\0\0\0\0\0\0", events, &[0x60]].concat()
}

pub fn with_song(song: &[u8]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.wad", Wad::iwad().lump("GENMIDI", bank()).lump("D_A", song).bytes());
    scratch
}

fn number(line: &Value, name: &str) -> u64 {
    line[name].as_u64().unwrap()
}

/// The writes after start-up to registers in `addresses`, as `addr=value` in hex.
fn writes(song: &[u8], options: &str, addresses: std::ops::Range<u64>) -> String {
    let lines = with_song(song).record(&format!("a.wad --loops 1{options}"));
    let start_up = if options.contains("--opl3") { 476 } else { START_UP_WRITES };
    let wanted = lines[1 + start_up..lines.len() - 1]
        .iter()
        .filter(|it| addresses.contains(&number(it, "addr")));
    wanted
        .map(|it| format!("{:x}={:x}", number(it, "addr"), number(it, "value")))
        .collect::<Vec<_>>()
        .join(" ")
}

const KEYS: std::ops::Range<u64> = 0xB0..0xB9;
const LEVELS: std::ops::Range<u64> = 0x40..0x56;

#[test]
fn a_note_loads_its_carrier_muted_then_its_level_then_its_key() {
    assert_eq!(
        writes(&mus(&[0x90, 60, 5, 0x00, 60]), "", 0..512),
        "43=3f 23=21 63=f0 83=f e3=0 40=3f 20=21 60=f0 80=f e0=0 c0=30 43=6 a0=b1 b0=32 b0=12"
    );
}

#[test]
fn a_channels_state_is_shared_by_all_tracks() {
    let (volume, note): (&[u8], &[u8]) = (&[0, 0xB0, 7, 20], &[1, 0x90, 60, 127]);
    assert_eq!(writes(&midi(&[volume, note]), "", 0x43..0x44), "43=3f 43=30");
}

#[test]
fn a_bend_makes_its_voices_the_newest() {
    // Voices 0 and 1 are a pair on channel 0, and the other seven are on channel 1. A second voice
    // is the pick until a later one outranks it.
    let pair = [0, 0xC0, TWO_VOICES, 0, 0x90, 60, 127];
    let chord: Vec<u8> = (0..7).flat_map(|key| [0, 0x91, 60 + key, 127]).collect();
    let stolen = |between: &[u8]| {
        let song = midi(&[&[&pair[..], &chord, between, &[1, 0x92, 40, 127]].concat()]);
        writes(&song, "", KEYS).split(' ').nth(9).unwrap()[..2].to_owned()
    };
    assert_eq!([stolen(&[]), stolen(&[0, 0xE0, 0, 64])], ["b8", "b1"]);
}

#[test]
fn an_additive_modulator_follows_the_carrier_but_not_above_its_patch() {
    let song = midi(&[&[0, 0xC0, ADDITIVE, 0, 0x90, 60, 127, 1, 0xB0, 7, 20]]);
    assert_eq!(writes(&song, "", LEVELS), "43=3f 40=3f 43=6 40=a 43=30 40=30");
}

#[test]
fn the_music_volume_caps_a_channel_rather_than_scaling_it() {
    let level = |channel: u8, music: u8| {
        writes(
            &mus(&[0x40, 3, channel, 0x90, 60, 5]),
            &format!(" --music-volume {music}"),
            0x43..0x44,
        )
    };
    assert_eq!(level(50, 64), level(50, 127));
    assert_eq!(level(100, 64), level(64, 127));
    assert_ne!(level(100, 64), level(100, 127));
    // A real song has values above 127.
    assert_eq!(level(200, 127), level(127, 127));
}

#[test]
fn pan_acts_only_on_an_opl3_and_has_its_sides_swapped() {
    let song = mus(&[0x90, 60, 1, 0x40, 4, 48, 0x40, 4, 49, 0x40, 4, 96]);
    assert_eq!(writes(&song, "", 0xC0..0xC1), "c0=30");
    assert_eq!(writes(&song, " --opl3", 0xC0..0xC1), "c0=30 c0=20 c0=30 c0=10");
}

#[test]
fn drum_keys_outside_the_bank_are_dropped() {
    let song = mus(&[0x1F, 34, 0x1F, 35, 0x1F, 81, 0x9F, 82, 5]);
    assert_eq!(writes(&song, "", KEYS), "b0=32 b1=32");
}

#[test]
fn a_song_loops_after_5_ms_with_its_ticks_and_channels_reset() {
    let lines = with_song(&mus(&[0x90, 60, 70, 0x00, 60, 0xC0, 3, 10, 70])).record("a.wad");
    let keys = lines.iter().filter(|it| it["value"] == 0x32 && it["addr"].as_u64() >= Some(0xB0));
    let stamps: Vec<_> =
        keys.map(|it| ["t", "frame", "tick"].map(|name| number(it, name))).collect();
    assert_eq!(stamps, [[0, 0, 0], [1_005_000, 35, 0]]);
    assert_eq!(lines.iter().filter(|it| it["value"] == 6).count(), 2);
}

#[test]
fn tempo_changes_move_time_but_not_ticks() {
    let song = midi(&[&[10, 0xFF, 0x51, 3, 0x0F, 0x42, 0x40], &[30, 0x90, 60, 127]]);
    let lines = with_song(&song).record("a.wad --loops 1");
    assert_eq!(["t", "tick"].map(|name| number(&lines[lines.len() - 2], name)), [250_000, 30]);
}

#[test]
fn an_empty_song_is_only_the_start_up() {
    let scratch = with_song(&mus(&[]));
    assert_eq!(scratch.record("a.wad").len(), START_UP_WRITES + 2);
    scratch.run("record a.wad -o a.jsonl").exits(0);
    scratch.run("compare a.wad --against a.jsonl").exits(0).says("0 notes");
    scratch.run("render a.wad -o a.flac").exits(0);
}

#[test]
fn a_note_sounds_at_its_pitch_at_any_rate() {
    // Key 57 is A4 here, since patches set their own octave.
    let scratch = with_song(&mus(&[0x90, 57, 0x82, 0]));
    for rate in [8_000, 48_000, 49_716, 96_000] {
        scratch.run(&format!("render a.wad --length 1 --rate {rate} -o {rate}.wav")).exits(0);
        let left: Vec<i16> =
            scratch.samples(&format!("{rate}.wav")).into_iter().step_by(2).collect();
        let rises = left[rate / 2..].windows(2).filter(|it| it[0] <= 0 && it[1] > 0).count();
        assert_eq!(left.len(), rate);
        assert!((219..=221).contains(&rises), "{rises} at {rate}");
    }
}
