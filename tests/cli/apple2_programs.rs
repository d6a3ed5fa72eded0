//! 6502 programs, in the forms in which people have them.

use serde_json::json;

use crate::apple2::{UNTIL_KEY, toggles};
use crate::disks::{TONE, apple_single, dos33, prodos};
use crate::support::Scratch;

/// The tone without its RTS.
const BEEP: &[u8] = TONE.split_last().unwrap().1;
const HOME: &[u8] = b"\x20\x58\xFC";
/// Takes its delay from the byte to which $1E points.
const PLAYER: &[u8] = b"\xA2\x0A\xA0\x00\xB1\x1E\xA8\x88\xD0\xFD\x2C\x30\xC0\xCA\xD0\xF2\x60";

/// The cycles between the toggles of a run.
pub fn gaps(scratch: &Scratch, arguments: &str) -> Vec<u64> {
    toggles(&scratch.record(arguments)).windows(2).map(|it| it[1] - it[0]).collect()
}

fn with_program(parts: &[&[u8]]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a#060300", parts.concat());
    scratch
}

fn dos_binary(address: u16, bytes: &[u8]) -> Vec<u8> {
    [&address.to_le_bytes(), &(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

#[test]
fn any_program_is_traced_rendered_and_verified_within_a_bound() {
    let scratch = Scratch::new();
    scratch.write("beep.bin", UNTIL_KEY);
    assert_eq!(toggles(&scratch.record("beep.bin --load 0x300 --cycles 36")), [3, 14, 25]);
    scratch.run("render beep.bin --load $300 --length 0.5 -o a.wav").exits(0);
    assert_eq!(scratch.samples("a.wav").len(), 48_000);
    scratch.run("record beep.bin --load 0x300 --length 0.1 --pal -o goldens").exits(0);
    scratch.run("verify goldens beep.bin").exits(0);
    scratch.run("compare beep.bin --load 0x300").fails_with("no native driver");
    scratch.run("list beep.bin --load 300").fails_with("decimal or hexadecimal");
    scratch.run("list beep.bin --load 0x300 --entry 0x800").fails_with("outside the 9 bytes");
}

#[test]
fn a_key_from_a_scenario_reaches_a_program() {
    let scratch = Scratch::new();
    scratch.write("beep.bin", UNTIL_KEY);
    scratch.write("s.txt", "30t key");
    let lines = scratch.record("beep.bin --load 0x300 --scenario s.txt");
    assert_eq!((toggles(&lines), &lines[5]["final"]), (vec![3, 14, 25, 36], &json!(true)));
}

#[test]
fn a_file_that_knows_its_address_needs_no_option() {
    let scratch = Scratch::new();
    let mut padded = dos_binary(0x803, &TONE);
    padded.resize(256, 0xFF);
    for (name, bytes, options) in [
        ("dos", dos_binary(0x803, &TONE), ""),
        ("dos", dos_binary(0x2000, &TONE), " --load 0x803"),
        ("dos", dos_binary(0x803, &TONE), " --load 0x7FF --entry 0x803"),
        ("padded", padded, ""),
        ("single", apple_single(6, 0x803, &TONE), ""),
        ("TONE#060803", TONE.into(), ""),
        ("tone#060803.bin", TONE.into(), ""),
    ] {
        scratch.write(name, bytes);
        let arguments = format!("{name}{options}");
        assert_eq!(gaps(&scratch, &arguments), [510; 9], "{arguments}");
        scratch.run(&format!("list {arguments}")).exits(0).says("entered at $0803");
        scratch.run(&format!("record {arguments} -o golden.jsonl --force")).exits(0);
        scratch.run(&format!("verify golden.jsonl {name}")).exits(0);
    }
    scratch.write("HELLO#fc0801", TONE);
    scratch.run("list HELLO#fc0801").fails_with("this is an Applesoft program");
    scratch.write("cut", &apple_single(6, 0x803, &TONE)[..60]);
    scratch.run("list cut").fails_with("cut: the AppleSingle file's data is cut short");
}

#[test]
fn files_pokes_and_registers_set_a_program_up_and_are_verified() {
    let scratch = with_program(&[PLAYER]);
    scratch.write("player", PLAYER);
    scratch.write("song", [100]);
    for arguments in [
        "player song --load 0x300 --load 0x2000 --poke 0x1E=0020",
        "a#060300 song --load $2000 --poke $1E=$00,$20",
        "song player --load 0x2000 --load 0x300 --entry 0x302 --set x=0x0A --poke 0x1F=20",
    ] {
        assert_eq!(gaps(&scratch, arguments), [517; 9], "{arguments}");
        scratch.run(&format!("record {arguments} -o golden.jsonl --force")).exits(0);
        scratch.run("verify golden.jsonl .").exits(0);
    }
    for (arguments, cause) in [
        ("a#060300 song", "another file does not say where it belongs"),
        ("player song --load 0x300", "song: the file does not say where it belongs"),
        ("player --load 0x300 --load 0x400", "give --load once for each file"),
        ("a#060300 --poke 0x1E=0x2000", "in the order of their addresses"),
        ("a#060300 --poke 0xC030=00", "--poke: there is no RAM at $C030"),
        ("a#060300 --poke 0xFFFF=0000", "do not fit in 64 KiB"),
        ("a#060300 --set A=12", "decimal or hexadecimal"),
        ("a#060300 --cpu z80", "6502 or 65c02"),
    ] {
        scratch.run(&format!("list {arguments}")).fails_with(cause);
    }
}

#[test]
fn the_binary_files_on_a_disk_are_its_items() {
    let files = [
        ("DIR/TONE", 6, 0x803, &TONE[..]),
        ("PLAYER", 6, 0x300, PLAYER),
        ("HELLO", 0xFC, 0x801, b"?"),
    ];
    for image in [dos33(&files), prodos(&files, 280), prodos(&files, 1600)] {
        let scratch = Scratch::new();
        scratch.write("disk", image);
        scratch.write("song#062000", [100]);
        scratch.run("list disk").exits(0).says("DIR/TONE").says("2 items");
        assert_eq!(gaps(&scratch, "disk -i dir/tone"), [510; 9]);
        assert_eq!(gaps(&scratch, "disk song#062000 -i PLAYER --poke 0x1F=20"), [517; 9]);
        scratch.run("record disk -o goldens").exits(0);
        assert_eq!(scratch.names("goldens"), ["DIR%2FTONE.jsonl.zst", "PLAYER.jsonl.zst"]);
        scratch.run("verify goldens disk").exits(0).says("2 same");
    }
}

#[test]
fn the_processor_can_be_chosen_and_a_likely_mistake_is_noted() {
    // INC A, which the 6502 takes for a NOP; TAX; and the tone for that many toggles.
    let scratch = with_program(&[b"\x1A\x1A\x1A\xAA", &TONE[2..]]);
    scratch.run("record a#060300 --cpu 65C02 -o golden.jsonl").exits(0);
    scratch.run("verify golden.jsonl .").exits(0).says("3 events");
    scratch.run("record a#060300 -o -").exits(0).complains("$1A at $0300").complains("--cpu 65c02");
}

#[test]
fn inexact_routines_are_named_in_the_header_and_the_verdict() {
    for (parts, reference, caveat) in [
        ([HOME, BEEP, &TONE], "original", "before the program's first toggle"),
        ([BEEP, HOME, &TONE], "stand-in", "our substitutes for HOME ran between toggles"),
    ] {
        let scratch = with_program(&parts);
        let header = &scratch.record("a#060300")[0];
        assert_eq!(header["reference"], reference);
        assert!(header["caveats"][0].as_str().unwrap().contains(caveat));
        scratch.run("record a#060300 -o golden.jsonl").exits(0).complains(caveat);
        scratch.run("render a#060300 -o a.wav").exits(0).complains(caveat);
        for command in [
            "compare a#060300 --against golden.jsonl",
            "verify golden.jsonl .",
            "diff golden.jsonl golden.jsonl --json",
            "compare a#060300 --against a.wav",
        ] {
            scratch.run(command).exits(0).says(reference).says(caveat);
        }
    }
    let scratch = with_program(&[BEEP, b"\xA9\x0C\x20\xA8\xFC", &TONE]);
    assert!(scratch.record("a#060300")[0]["caveats"].is_null());
}

#[test]
fn the_users_rom_takes_the_place_of_the_substitute() {
    // Its reset stores 100 in $06 and waits for a key. Its HOME returns at once.
    let mut rom = vec![0x60; 0x3000];
    rom[0x2A62..][..10].copy_from_slice(b"\xA9\x64\x85\x06\x2C\x00\xC0\x4C\x66\xFA");
    rom[0x2FFC..].copy_from_slice(&[0x62, 0xFA, 0x40, 0xFA]);
    // LDA $D000, a toggle, HOME, and a tone whose delay is in $06; then to the Monitor.
    let scratch = with_program(&[
        b"\xAD\x00\xD0\x2C\x30\xC0",
        HOME,
        b"\xA2\x0A\xA4\x06",
        &BEEP[4..],
        b"\x4C\x69\xFF",
    ]);
    let refused = scratch.run("record a#060300 -o no.jsonl").exits(2);
    refused.complains("reads the ROM at $D000 as data").complains("--rom FILE");
    assert!(!scratch.path("no.jsonl").exists());
    for padding in [0, 0x1000, 0x2000, 0x5000] {
        scratch.write("rom", [&vec![0; padding], &rom[..]].concat());
        assert_eq!(gaps(&scratch, "a#060300 --rom rom")[1..], [511; 9]);
    }
    scratch.run("record a#060300 --rom rom -o golden.jsonl").exits(0);
    scratch.run("verify golden.jsonl .").exits(0).says("against original");
    scratch.run("verify golden.jsonl a#060300").exits(2).says("it needs rom");
    scratch.run("list a#060300 --rom rom --rom rom").fails_with("already given");
    scratch.write("rom", vec![0; 0x3000]);
    scratch.run("list a#060300 --rom rom").fails_with("rom: this is no Apple II ROM");
    scratch.write("rom", &rom[..0x800]);
    scratch.run("list a#060300 --rom rom").fails_with("this has 2048 bytes");
}

#[test]
fn what_was_played_before_a_failure_is_kept_and_marked() {
    let scratch = with_program(&[BEEP, b"\x20\x00\xD5"]);
    let failure = "cut short at cycle 5107: the program needs the routine at $D500";
    for command in
        ["record -o a.jsonl", "render -o a.wav", "render --length 9 -o b.wav", "export -o a.csv"]
    {
        scratch.run(&format!("{command} a#060300")).fails_with(failure);
    }
    scratch.run("record a#060300 -o -").exits(2).says("\"cut_short\":{\"t\":5107");
    assert_eq!(
        String::from_utf8(scratch.read("a.jsonl")).unwrap().matches("\"kind\":\"toggle\"").count(),
        10
    );
    for name in ["a.wav", "b.wav"] {
        assert!((480..=482).contains(&scratch.samples(name).len()));
        assert!(String::from_utf8_lossy(&scratch.read(name)).contains(failure));
    }
    scratch.run("render a.jsonl -o c.wav").fails_with(failure);
    scratch.run("list a#060300").exits(0).says(failure);
    for command in ["diff a.jsonl a.jsonl", "verify a.jsonl .", "compare a#060300 --against a.wav"]
    {
        let ran = scratch.run(command).exits(2);
        assert!((ran.out + &ran.err).contains(failure), "{command}");
    }
    assert_eq!(gaps(&scratch, "a#060300 --cycles 5106"), [510; 9]);
}

#[test]
fn silence_for_want_of_a_card_or_a_key_is_an_error_that_says_so() {
    let stores = |pairs: &[(u8, u8)]| -> Vec<u8> {
        pairs.iter().flat_map(|&(register, value)| [0xA9, value, 0x8D, register, 0xC4]).collect()
    };
    let select = stores(&[(2, 0xFF), (3, 0xFF), (1, 8), (0, 7), (0, 4)]);
    for (code, cause) in [
        (&select[..], "plays a Mockingboard card in slot 4, which is not emulated"),
        (b"\xAD\x04\xC5\xCD\x04\xC5", "looks for a Mockingboard"),
        (b"\x8D\xA0\xC0", "writes to a card in slot 2"),
        (b"\xAD\x20\xC0\xCA\xD0\xFA", "cassette port"),
        (b"\xAD\x00\xC0\x10\xFB", "reading the keyboard"),
        (b"\x20\x0C\xFD", "reading the keyboard"),
    ] {
        let scratch = with_program(&[code, b"\x60"]);
        scratch.run("render a#060300 --length 1 -o a.wav").fails_with(cause);
        assert!(!scratch.path("a.wav").exists());
    }
    // To silence the card is not to play it.
    let scratch = with_program(&[&select, &stores(&[(1, 0), (0, 6)]), &TONE]);
    assert_eq!(gaps(&scratch, "a#060300"), [510; 9]);
    let scratch = with_program(&[BEEP, &select, &stores(&[(1, 15), (0, 6)]), &TONE]);
    scratch.run("record a#060300 -o -").exits(2).complains("cut short").complains("slot 4");
}

#[test]
fn any_key_can_be_pressed() {
    // Waits for a key, and toggles as often as its code says.
    let scratch = with_program(&[b"\xAD\x00\xC0\x10\xFB\x29\x7F\xAA", &TONE[2..]]);
    for (key, code) in [
        ("1", 0x31),
        ("a", 0x41),
        ("0x61", 0x61),
        ("Return", 13),
        ("ESC", 27),
        ("ctrl-c", 3),
        ("$", 0x24),
    ] {
        scratch.write("s.txt", format!("0.1 key {key}"));
        let toggles = toggles(&scratch.record("a#060300 --scenario s.txt"));
        assert_eq!((toggles.len(), toggles[0] / 1000), (code, 102), "{key}");
    }
    scratch.write("s.txt", "0.1 key run");
    scratch.run("list a#060300 --scenario s.txt").fails_with("s.txt: line 1: `run` is no key");
}
