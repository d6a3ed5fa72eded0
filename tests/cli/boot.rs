//! Cartridges booted normally.

use serde_json::{Value, json};

use crate::support::{DEMO, Scratch};

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The address, value and frame of each write.
pub fn writes(trace: &[Value]) -> Vec<[u64; 3]> {
    let writes = trace.iter().filter(|line| line["kind"] == "write");
    writes.map(|it| ["addr", "value", "frame"].map(|name| it[name].as_u64().unwrap())).collect()
}

fn cartridge(code: &[u32]) -> Vec<u8> {
    [&DEMO[..0xC0], &bytes(code)].concat()
}

/// Switches the sound on, and loops.
pub const SOUND_ON: [u32; 4] = [
    0xE3A0_0301, // mov r0, #0x0400_0000
    0xE3A0_1080, // mov r1, #0x80
    0xE5C0_1084, // strb r1, [r0, #0x84]
    0xEAFF_FFFE, // b .
];

#[test]
fn a_booted_cartridge_has_writes_and_samples_and_a_frame_at_each_vblank() {
    let scratch = Scratch::new();
    let trace = scratch.record("--boot --length 1");
    assert_eq!(trace[0]["kinds"], json!(["write", "dac"]));
    assert_eq!(trace[0]["reference"], "stand-in");
    assert!(trace.iter().any(|line| line["kind"] == "dac"));
    for write in trace.iter().filter(|line| line["kind"] == "write") {
        let frame = (write["t"].as_u64().unwrap() + 68 * 1232) / 280_896;
        assert_eq!(write["frame"], frame);
    }
    scratch.run("record --boot --length 1 -o goldens/").exits(0);
    scratch.run("verify goldens").exits(0);
    scratch.run("compare --boot").fails_with("no native model");
    assert_eq!(scratch.run("list --boot --json").item()["seconds"], 150.0);
}

#[test]
fn another_driver_is_booted_only_when_a_length_is_given() {
    let scratch = Scratch::new();
    scratch.write("game.gba", cartridge(&SOUND_ON));
    for command in ["list", "compare --length 1", "render -o a.wav", "record -o -"] {
        let ran = scratch.run(&format!("{command} game.gba"));
        assert!(ran.err.contains("--boot"), "{}", ran.err);
        ran.fails_with("game.gba: no MP2K sound driver found");
    }
    let ran = scratch.run("render game.gba --length 0.5 -o a.wav").exits(0);
    assert!(ran.err.starts_with("note: ") && ran.err.contains("Booting it"), "{}", ran.err);
    assert_eq!(writes(&scratch.record("game.gba --length 0.5")), [[0x0400_0084, 0x80, 0]]);
}

#[test]
fn a_real_bios_takes_swis_and_irqs_and_is_an_input() {
    let scratch = Scratch::new();
    let mut bios = vec![0; 0x1000];
    bios[0x08 / 4] = 0xEA00_03FC; // b 0x1000
    bios[0x18 / 4] = 0xEA00_0018; // b 0x80
    bios[0x1000 / 4..][..3].copy_from_slice(&SOUND_ON[..3]);
    bios[0x100C / 4] = 0xE1B0_F00E; // movs pc, lr
    bios[0x80 / 4..][..5].copy_from_slice(&[
        0xE3A0_1077, // mov r1, #0x77
        0xE5C0_1080, // strb r1, [r0, #0x80]
        0xE590_1200, // ldr r1, [r0, #0x200]
        0xE580_1200, // str r1, [r0, #0x200]
        0xE25E_F004, // subs pc, lr, #4
    ]);
    scratch.write("bios.bin", bytes(&bios));
    let code = [
        0xEF1A_0000, // swi 0x1A0000
        0xE3A0_2009, // mov r2, #9
        0xE5C0_2004, // strb r2, [r0, #4]
        0xE5C0_2200, // strb r2, [r0, #0x200]
        0xE5C0_2208, // strb r2, [r0, #0x208]
        0xEAFF_FFFE, // b .
    ];
    scratch.write("game.gba", cartridge(&code));
    scratch.run("record game.gba --boot -o -").fails_with("give a real BIOS with --bios");
    scratch.run("list game.gba --boot --bios game.gba").fails_with("has 16384 bytes, not 216");

    let trace = scratch.record("game.gba --bios bios.bin --length 0.04");
    let expected = [[0x0400_0084, 0x80, 0], [0x0400_0080, 0x77, 1], [0x0400_0080, 0x77, 2]];
    assert_eq!(writes(&trace), expected);
    assert_eq!(trace[0]["inputs"][1]["name"], "bios.bin");
    scratch.run("record game.gba --bios bios.bin --length 0.04 -o goldens/").exits(0);
    scratch.run("verify goldens bios.bin game.gba").exits(0);
    scratch.run("verify goldens game.gba").exits(2).says("bios.bin (SHA-256");
}

#[test]
fn a_program_that_cannot_go_on_is_an_error() {
    let scratch = Scratch::new();
    for (code, cause) in
        [(0xE12F_FF1E, "returned from its entry"), (0xEF02_0000, "nothing can wake")]
    {
        scratch.write("game.gba", cartridge(&[code, 0, 0]));
        scratch.run("render game.gba --boot -o a.wav").fails_with(cause);
    }
}
