//! Faults that were reported in other MP2K players, each with the right value on both engines.
//! The frame rate, the song table and endless output are with the tests of those.

use serde_json::Value;

use crate::support::{Cartridge, ROM_BASE, Scratch, history};

/// VOICE 0, VOL 100.
const SET_UP: [u8; 4] = [0xBD, 0, 0xBE, 100];
const RELEASED: i64 = 0x40;

/// Two seconds of song 0, once the engines are known to agree on it. A frame is a tick.
fn play(build: impl FnOnce(&mut Cartridge)) -> Vec<Value> {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    build(&mut cartridge);
    scratch.write("game.gba", &cartridge.image);
    scratch.run("compare game.gba -i 0 --length 2").exits(0);
    scratch.record("game.gba -i 0 --length 2 --engine native")
}

fn play_track(commands: &[u8], voice: [u8; 12]) -> Vec<Value> {
    play(|cartridge| {
        let track = cartridge.append(&[&SET_UP, commands, &[0xB0, 0xB0, 0xB1]].concat());
        cartridge.set_song_with_voice(0, &[track], voice);
    })
}

const fn square(sustain: u8) -> [u8; 12] {
    [2, 60, 0, 0, 2, 0, 0, 0, 0, 0, sustain, 0]
}

/// agbplay pull request 33.
#[test]
fn the_lfo_moves_during_rests() {
    let lines = play_track(&[0xC4, 20, 0xC2, 9, 0xD1, 60, 100, 0x8D, 0xD1], square(15));
    assert_eq!(history(&lines, "player0.track0", "lfo_phase")[14], 14 * 9);
}

/// agbplay 44.
#[test]
fn a_held_psg_note_takes_a_volume_change_late_and_does_not_decay() {
    let levels =
        history(&play_track(&[0xCF, 60, 127, 0x89, 0xBE, 50], square(4)), "psg2", "envelope");
    assert_eq!((levels[9], levels[13], levels[15], levels[100]), (3, 3, 2, 2));
}

/// agbplay 21.
#[test]
fn a_quiet_noise_note_is_audible() {
    let lines = play_track(&[0xBE, 16, 0xE7, 60, 127], [4, 60, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0]);
    let nr42 = lines.iter().find(|line| line["addr"] == 0x0400_0079 && line["frame"] == 1);
    assert_eq!(nr42.unwrap()["value"], 0x15);
}

/// agbplay pull request 15.
#[test]
fn any_gate_byte_adds_to_the_length() {
    let status = history(&play_track(&[0xD3, 60, 100, 6], square(15)), "psg2", "status");
    assert_eq!(status.iter().filter(|&&status| status != 0).count(), 4 + 6);
}

/// agbplay pull request 15.
#[test]
fn a_fixed_sample_follows_the_mixers_rate() {
    for (rate_index, samples_per_frame) in [(4, 224), (7, 352)] {
        let lines = play(|cartridge| {
            let mode = cartridge.image.windows(4).position(|word| word == [0x00, 0xC8, 0x94, 0x00]);
            cartridge.image[mode.unwrap() + 2] = 0x90 | rate_index;
            let wave = cartridge.append(&[0, 8_000 << 10, 0, 4_000].map(u32::to_le_bytes).concat());
            cartridge.append(&[50; 4_000]);
            let track = cartridge.append(&[&SET_UP[..], &[0xE7, 30, 100, 0xB0, 0xB1]].concat());
            let voice = [8, wave, 0x00FF_00FF].map(u32::to_le_bytes).concat();
            cartridge.set_song_with_voice(0, &[track], voice.try_into().unwrap());
        });
        assert_eq!(history(&lines, "pcm0", "samples_left")[5], 4_000 - 5 * samples_per_frame);
    }
}

/// agbplay 17.
#[test]
fn a_tie_across_the_jump_ends_on_every_pass_and_stays_with_its_track() {
    let lines = play(|cartridge| {
        // The other track's EOT names the same key, a tick into the note.
        let tied = cartridge.looping_track(&SET_UP, &[0x84, 0xCE, 60, 0x8A, 0xCF, 60, 100, 0x86]);
        let other = cartridge.looping_track(&[], &[0x8F, 0xCE, 60, 0x85]);
        cartridge.set_song(0, &[tied, other]);
    });
    let status = history(&lines, "psg2", "status");
    for (frame, status) in status.into_iter().enumerate().take(85).skip(15) {
        assert_eq!(status != 0 && status & RELEASED == 0, (frame - 15) % 20 < 10, "frame {frame}");
    }
}

/// VGMusicStudio 37.
#[test]
fn running_status_is_state_at_run_time() {
    let lines = play(|cartridge| {
        let bare = cartridge.append(&[90, 0x81, 0xB4]).to_le_bytes();
        let track = cartridge.append(
            &[&[0xBE, 1, 0xB3][..], &bare, &[0xBF, 1, 0xB3], &bare, &[0xB0, 0xB1]].concat(),
        );
        cartridge.set_song(0, &[track]);
    });
    let field = |name| history(&lines, "player0.track0", name)[2];
    assert_eq!((field("volume"), field("pan")), (90, 90 - 64));
}

/// saptapper pull request 7.
#[test]
fn a_driver_at_the_very_start_of_the_image_is_found() {
    let profile = Scratch::new().profile();
    assert!(profile["code"]["song_start"].as_u64().unwrap() < u64::from(ROM_BASE) + 0x1800);
}
