//! Cartridges booted normally, and `--bios`.

use serde_json::{Value, json};

use crate::support::{Cartridge, DEMO, Ran, Scratch};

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
    scratch.write("replacement.bin", bytes(&bios));
    // It is given a console's checksum.
    bios[0xFFF] = bios.iter().fold(0xBAAE_187F, |rest: u32, &word| rest.wrapping_sub(word));
    scratch.write("bios.bin", bytes(&bios));
    let code = [
        0xEF1C_0000, // swi SoundDriverMain
        0xE3A0_2009, // mov r2, #9
        0xE5C0_2004, // strb r2, [r0, #4]
        0xE5C0_2200, // strb r2, [r0, #0x200]
        0xE5C0_2208, // strb r2, [r0, #0x208]
        0xEAFF_FFFE, // b .
    ];
    scratch.write("game.gba", cartridge(&code));
    let cause = "0x080000C0 needs the BIOS's own sound driver; give a console's BIOS with --bios";
    scratch.run("record game.gba --boot -o -").fails_with(cause);
    scratch.run("record game.gba --boot --bios replacement.bin -o -").fails_with(cause);
    scratch.run("list game.gba --boot --bios game.gba").fails_with("has 16384 bytes, not 216");

    let trace = scratch.record("game.gba --bios bios.bin --length 0.04");
    let expected = [[0x0400_0084, 0x80, 0], [0x0400_0080, 0x77, 1], [0x0400_0080, 0x77, 2]];
    assert_eq!(writes(&trace), expected);
    assert_eq!(trace[0]["inputs"][1]["name"], "bios.bin");
    scratch.run("record game.gba --bios bios.bin --length 0.04 -o goldens/").exits(0);
    scratch.run("verify goldens bios.bin game.gba").exits(0);
    scratch.run("verify goldens game.gba").exits(2).says("bios.bin (SHA-256");
}

/// The demo's driver calls no service, so here its VSync goes through a SWI first.
#[test]
fn a_bios_serves_the_sound_only_boot_too() {
    let scratch = Scratch::new();
    let mut bios = vec![0; 0x1000];
    bios[0x08 / 4..][..4].copy_from_slice(&[
        0xE3A0_C301, // mov r12, #0x0400_0000
        0xE3A0_3055, // mov r3, #0x55
        0xE5CC_3090, // strb r3, [r12, #0x90]
        0xE1B0_F00E, // movs pc, lr
    ]);
    scratch.write("files/bios.bin", bytes(&bios));
    let mut game = Cartridge::new(&scratch);
    let vsync = scratch.profile()["code"]["vsync"].as_u64().unwrap() as u32;
    // swi 0x2B; ldr r3, [pc, #4]; bx r3
    let entry = game.append(&bytes(&[0x4B01_DF2B, 0x4718, vsync]));
    scratch.write("files/game.gba", game.image);
    let run = format!("files/game.gba --address vsync={entry:#x} -i 0 --length 0.1");
    scratch.run(&format!("record {run} -o -")).fails_with("does not act as `vsync`");
    let trace = scratch.record(&format!("{run} --bios files/bios.bin"));
    assert!(writes(&trace).contains(&[0x0400_0090, 0x55, 1]));
}

#[test]
fn the_bios_is_an_input_of_any_gba_run_and_verify_finds_it_by_its_hash() {
    let scratch = Scratch::new();
    let bios = bytes(&[0xE1B0_F00E; 0x1000]); // movs pc, lr
    scratch.write("bios.bin", &bios);
    scratch.write("files/renamed", &bios);
    scratch.write("files/game.gba", [DEMO, &[0; 4]].concat());
    scratch.write("scenario.txt", "0 start 0\n");
    for run in
        ["-i 0", "files/game.gba -i 0", "--driver files/game.gba -i 0", "--scenario scenario.txt"]
    {
        let run = format!("{run} --length 0.2 --bios bios.bin");
        let inputs = scratch.record(&run)[0]["inputs"].take();
        assert_eq!(inputs.as_array().unwrap().last().unwrap()["name"], "bios.bin");
        scratch.run(&format!("compare {run}")).exits(0);
        scratch.run(&format!("record {run} --force -o goldens/a.jsonl")).exits(0);
        let item = scratch.run("verify goldens files --json").exits(0).item();
        assert_eq!(item["engines"].as_array().unwrap().len(), 2, "{item}");
        // The substitute does not quietly take its place.
        // Where the cartridge is no input either, the whole run is refused on standard error.
        let Ran { out, err, .. } = scratch.run("verify goldens files/game.gba").exits(2);
        assert!(format!("{out}{err}").contains("bios.bin (SHA-256"), "{out}{err}");
    }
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

#[test]
fn a_cartridge_with_a_blank_header_boots_and_is_verified() {
    let scratch = Scratch::new();
    let mut branches_over_it = cartridge(&SOUND_ON);
    branches_over_it[4..0xC0].fill(0);
    let begins_at_once = [bytes(&SOUND_ON), vec![0; 0x100]].concat();
    for image in [branches_over_it, begins_at_once] {
        scratch.write("blank.gba", image);
        scratch.run("list blank.gba").fails_with("--boot plays");
        let trace = scratch.record("blank.gba --boot --length 0.1");
        assert_eq!(writes(&trace), [[0x0400_0084, 0x80, 0]]);
        scratch.run("record blank.gba --boot --length 0.1 --force -o golden.jsonl").exits(0);
        scratch.run("verify golden.jsonl blank.gba").exits(0);
    }
    let mut with_mp2k = crate::support::DEMO.to_vec();
    with_mp2k[4..0xC0].fill(0);
    scratch.write("blank.gba", with_mp2k);
    scratch.run("compare blank.gba --length 0.5").exits(0).says("3 same");
    scratch.write("blank.gba", vec![0; 0x1000]);
    scratch.run("list blank.gba --boot").fails_with("not recognised");
}
