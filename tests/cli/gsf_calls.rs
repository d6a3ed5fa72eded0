//! GSF files whose start-up code does more than start one song, or that an optimiser has trimmed.

use serde_json::{Value, json};

use crate::boot::bytes;
use crate::gsf::gsf;
use crate::mp2k_hacks::with_another_mixer;
use crate::support::{Cartridge, DEMO, HACK, ROM_BASE, Scratch};

fn calls(trace: &[Value], frame: u32) -> Vec<&str> {
    let calls = trace.iter().filter(|line| line["kind"] == "call" && line["frame"] == frame);
    calls.map(|line| line["routine"].as_str().unwrap()).collect()
}

#[test]
fn every_call_of_the_start_up_code_is_recorded_and_given_to_the_native_driver() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", gsf(0, HACK, "length=1.5"));
    let trace = scratch.record("a.gsf");
    assert_eq!(calls(&trace, 0), ["write", "init", "mode", "write", "start", "main"]);
    assert_eq!(calls(&trace, 1), [""; 0]);
    assert_eq!(calls(&trace, 20), ["vsync", "start", "main"]);
    assert_eq!(calls(&trace, 40), ["vsync", "fade", "main"]);
    scratch.run("compare a.gsf").exits(0).says("state, write, mix").says("12 calls as input");
    scratch.run("record a.gsf --digest -o goldens/").exits(0);
    scratch.run("verify goldens a.gsf").exits(0).says("emulated to the cycle and native by frame");
}

#[test]
fn a_program_that_meddles_with_the_drivers_state_is_an_error_and_still_plays() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", gsf(0, HACK, "length=3"));
    scratch
        .run("compare a.gsf")
        .exits(2)
        .complains("frame 120: the program changes the driver's state");
    scratch.run("render a.gsf -o a.wav").exits(0);
    scratch.run("record a.gsf -o goldens/").exits(0);
    scratch.run("verify goldens a.gsf").exits(0).says("native engine not compared");
}

/// A program on the demo's driver that enables the VBlank interrupt before anything else. Its
/// handler calls `in_handler`, which are named as in a profile.
fn with_early_interrupts(scratch: &Scratch, in_handler: &[&str]) -> Vec<u8> {
    let (mut cartridge, code) = (Cartridge::new(scratch), scratch.profile()["code"].take());
    let address = |routine: &str| code[routine].as_u64().unwrap() as u32;
    // mov r0, #0; ldr r1, =routine; add lr, pc, #4; bx r1
    let call = |routine| [0xE3A0_0000, 0xE59F_1004, 0xE28F_E004, 0xE12F_FF11, address(routine)];
    let acknowledge = [
        0xE92D_4000, // push {lr}
        0xE3A0_0301, // mov r0, #0x0400_0000
        0xE280_0C02, // add r0, r0, #0x200
        0xE3A0_1001, // mov r1, #1
        0xE1C0_10B2, // strh r1, [r0, #2]
    ];
    let calls: Vec<u32> = in_handler.iter().flat_map(|&routine| call(routine)).collect();
    // pop {pc}
    let handler = cartridge.append(&bytes(&[&acknowledge[..], &calls, &[0xE8BD_8000]].concat()));
    let enable = [
        handler,
        0xE3A0_0301, // mov r0, #0x0400_0000
        0xE51F_1010, // ldr r1, =handler
        0xE500_1004, // str r1, [r0, #-4]
        0xE3A0_1009, // mov r1, #9
        0xE580_1004, // str r1, [r0, #4]: DISPSTAT
        0xE580_1200, // str r1, [r0, #0x200]: IE
        0xE580_1208, // str r1, [r0, #0x208]: IME
    ];
    // swi Halt; the main routine; and round again
    let frames = [&[0xEF02_0000][..], &call("main"), &[0xEAFF_FFF8]].concat();
    let program = [&enable[..], &call("init"), &call("song_start"), &frames].concat();
    let entry = cartridge.append(&bytes(&program)) + 4;
    cartridge.image[..4].copy_from_slice(&bytes(&[0xEA00_0000 | ((entry - ROM_BASE - 8) / 4)]));
    cartridge.image
}

#[test]
fn a_vsync_that_interrupts_the_initialisation_is_an_input() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", gsf(0, &with_early_interrupts(&scratch, &["vsync"]), "length=1"));
    assert_eq!(
        calls(&scratch.record("a.gsf"), 0)[..3],
        ["vsync-interrupt", "init", "start-number"]
    );
    scratch.run("compare a.gsf").exits(0).says("state, write, mix");
}

#[test]
fn a_main_routine_that_interrupts_another_call_is_an_error_and_not_a_difference() {
    let scratch = Scratch::new();
    scratch
        .write("a.gsf", gsf(0, &with_early_interrupts(&scratch, &["vsync", "main"]), "length=1"));
    scratch.run("compare a.gsf").exits(2).complains("main routine in the middle of another call");
}

#[test]
fn a_gsf_has_its_songs_loop_and_midi() {
    let scratch = Scratch::new();
    let item = |arguments: &str| scratch.run(&format!("list {arguments} --json")).exits(0).item();
    let of_cartridge = item("-i 0");
    scratch.write("a.gsf", gsf(0, DEMO, ""));
    scratch.write("tagged.gsf", gsf(0, DEMO, "length=5"));
    for (file, seconds) in [("a.gsf", &of_cartridge["seconds"]), ("tagged.gsf", &json!(5.0))] {
        assert_eq!((&item(file)["loop"], &item(file)["seconds"]), (&of_cartridge["loop"], seconds));
    }
    scratch.run("list a.gsf").exits(0).says("MP2K (pokemon)");
    scratch.run("export a.gsf -o a.mid").exits(0);
    assert!(scratch.read("a.mid").starts_with(b"MThd"));
}

#[test]
fn a_gsf_with_an_unknown_mixer_is_compared_as_a_cartridge_is() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", gsf(0, &with_another_mixer(), "length=2"));
    scratch.run("compare a.gsf").exits(2).complains("mixer was not compared");
    scratch.run("compare a.gsf --kinds state,write").exits(0);
    scratch.run("compare a.gsf --revision pokemon").exits(1).says("was assumed");
    scratch.run("record a.gsf -o goldens/").exits(0);
    scratch.run("verify goldens a.gsf").exits(0).says("native engine not run");
}

#[test]
fn a_set_that_has_lost_the_code_that_its_song_does_not_run_is_same() {
    const CHUNK_BYTES: usize = 64;
    let scratch = Scratch::new();
    let events = |image: &[u8]| {
        scratch.write("game.gba", image);
        let ran = scratch.run("record game.gba --boot --length 0.3 --kinds write --digest -o -");
        ran.out.lines().filter(|line| line.contains("\"kind\"")).collect::<String>()
    };
    // The sequencer's code lies from the song start to the mixer's image, which is copied whole.
    let start =
        (scratch.profile()["code"]["song_start"].as_u64().unwrap() as usize & 0xFF_FFF0) + 0x40;
    let (mut image, whole) = (DEMO.to_vec(), events(DEMO));
    for at in (start..start + 0xC00).step_by(CHUNK_BYTES) {
        let mut trimmed = image.clone();
        trimmed[at..][..CHUNK_BYTES].fill(0);
        if events(&trimmed) == whole {
            image = trimmed;
        }
    }
    assert!(image.iter().zip(DEMO).filter(|(a, b)| a != b).count() > 8 * CHUNK_BYTES);
    scratch.write("a.gsf", gsf(0, &image, "length=0.25"));
    scratch.run("compare a.gsf").exits(0).says("state, write, mix");
}
