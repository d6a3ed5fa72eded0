//! Values that only the original can know, which the native driver takes as inputs.

use crate::boot::bytes;
use crate::support::{Cartridge, Scratch};

/// Makes song 0 one note of a PCM voice of this type. `wave` gives the voice's wave.
fn with_note(scratch: &Scratch, voice_type: u8, wave: impl FnOnce(&mut Cartridge) -> u32) {
    let mut cartridge = Cartridge::new(scratch);
    let wave = wave(&mut cartridge);
    let track = cartridge.append(&[0xBD, 0, 0xBE, 127, 0xD8, 53, 127, 0x98, 0xB1]);
    let voice = [[voice_type, 60, 0, 0], wave.to_le_bytes(), [255, 0, 255, 0]].concat();
    cartridge.set_song_with_voice(0, &[track], voice.try_into().unwrap());
    scratch.write("game.gba", &cartridge.image);
}

fn with_reversed_dpcm(scratch: &Scratch) {
    let wave = [bytes(&[1, 13_379 << 10, 0, 128]), vec![0x35; 66]].concat();
    with_note(scratch, 0x30, |cartridge| cartridge.append(&wave));
}

#[test]
fn the_open_bus_behind_a_reversed_dpcm_wave_is_an_input() {
    let scratch = Scratch::new();
    with_reversed_dpcm(&scratch);
    scratch.run("compare game.gba -i 0").exits(0).says("as input");
    scratch.run("record game.gba -i 0 --digest --kinds mix -o goldens/").exits(0);
    scratch.run("verify goldens game.gba").exits(0).says("and native by frame");
    // Alone, the native driver says where it had to guess.
    let trace = scratch.record("game.gba -i 0 --engine native");
    assert!(trace.iter().any(|line| line["kind"] == "read" && line["value"] == 0));
}

#[test]
fn a_reference_without_its_reads_is_an_error_and_a_port_need_not_repeat_them() {
    let scratch = Scratch::new();
    with_reversed_dpcm(&scratch);
    let without_reads = |text: &str| {
        let lines = text.lines().filter(|line| !line.contains("\"kind\":\"read\""));
        lines.map(|line| line.replace(",\"read\"", "")).collect::<Vec<_>>().join("\n")
    };
    scratch.write("old.jsonl", scratch.resealed("game.gba -i 0", without_reads));
    scratch.run("verify old.jsonl game.gba").exits(2).complains("record it again");

    let mut events = scratch.record("game.gba -i 0");
    events.retain(|line| line["kind"] != "read" && line["kind"] != "dac");
    scratch.write_foreign("port.jsonl", &events);
    scratch.run("compare game.gba -i 0 --against port.jsonl").exits(0);
}

#[test]
fn a_wave_in_the_bios_takes_its_pitch_from_the_reference() {
    let scratch = Scratch::new();
    with_note(&scratch, 0, |_| 0);
    scratch.run("compare game.gba -i 0").exits(0).says("as input");
}

#[test]
fn a_wave_in_ram_is_an_error_that_says_that_the_original_runs_wild() {
    let scratch = Scratch::new();
    with_note(&scratch, 0, |_| 0x0300_0010);
    let ran = scratch.run("compare game.gba -i 0").exits(2);
    assert!(
        ran.err.contains("the original runs wild") && ran.err.contains("0x0300001"),
        "{}",
        ran.err
    );
}
