//! The substitute ROM.

use std::collections::BTreeSet;

use earwitness::apple2::{Fault, Halt, Machine, Stop};
use earwitness::cpu::mos6502::Registers;

use crate::support::{begin, call, toggles};

fn powered() -> Machine {
    let mut machine = Machine::new();
    machine.power_on().unwrap();
    machine
}

/// Calls a routine with A, X and Y, and returns them.
fn routine(machine: &mut Machine, address: u16, [a, x, y]: [u8; 3]) -> [u8; 3] {
    machine.begin_call_with(Registers { a, x, y, ..Machine::call_registers(address) });
    assert_eq!(machine.run(machine.now() + 2_000_000), Ok(Stop::Returned), "{address:04X}");
    let Registers { a, x, y, .. } = machine.registers();
    [a, x, y]
}

fn row_address(row: u16) -> u16 {
    0x400 + row % 8 * 0x80 + row / 8 * 40
}

fn text(machine: &Machine, row: u16) -> String {
    let cells = (0..40).map(|column| char::from(machine.peek(row_address(row) + column) & 0x7F));
    cells.collect::<String>().trim_end().to_owned()
}

fn line_address(y: u16) -> u16 {
    0x4000 + y % 8 * 0x400 + row_address(y / 8) - 0x400
}

/// The dots that are lit on the second high-resolution page.
fn dots(machine: &Machine) -> BTreeSet<(u16, u16)> {
    let all = (0..192).flat_map(|y| (0..280).map(move |x| (x, y)));
    all.filter(|&(x, y)| machine.peek(line_address(y) + x / 7) >> (x % 7) & 1 != 0).collect()
}

fn position(machine: &mut Machine, (x, y): (u16, u16)) -> [u8; 3] {
    routine(machine, 0xF411, [y as u8, x as u8, (x >> 8) as u8])
}

/// A machine with a blank second page, which draws in white.
fn drawing() -> Machine {
    let mut machine = powered();
    assert_eq!(routine(&mut machine, 0xF3D8, [1, 2, 3]), [0, 2, 0]);
    routine(&mut machine, 0xF6F0, [0, 3, 0]);
    machine
}

#[test]
fn wait_takes_the_published_cycles_and_keeps_x_and_y() {
    let mut machine = powered();
    for a in 1..=255 {
        let start = machine.now();
        assert_eq!(routine(&mut machine, 0xFCA8, [a as u8, 5, 6]), [0, 5, 6]);
        // The formula counts the 6 cycles of a JSR.
        assert_eq!(2 * (machine.now() - start + 6), 5 * a * a + 27 * a + 26);
        assert_eq!(machine.registers().p & 0x83, 0x03);
    }
    assert_eq!(machine.inexact_routines(), []);
}

#[test]
fn bell_is_exact_and_other_routines_are_noted() {
    let mut machine = powered();
    routine(&mut machine, 0xFC58, [0; 3]);
    let start = machine.now();
    routine(&mut machine, 0xFBDD, [0; 3]);
    let expected: Vec<u64> = (0..192).map(|count| start + 11_661 + 546 * count).collect();
    assert_eq!(toggles(&mut machine), expected);
    let later = machine.now();
    routine(&mut machine, 0xFDED, [0x87, 0, 0]);
    assert_eq!(toggles(&mut machine).len(), 192);
    let noted: Vec<_> =
        machine.inexact_routines().iter().map(|it| (it.name, it.first_after_toggle)).collect();
    assert_eq!(noted, [("HOME", None), ("COUT", Some(later))]);
}

#[test]
fn text_wraps_and_scrolls_and_keeps_the_registers() {
    let mut machine = powered();
    let print = |machine: &mut Machine, text: &str| {
        for byte in text.bytes().map(|it| it | 0x80) {
            assert_eq!(routine(machine, 0xFDED, [byte, 7, 9]), [byte, 7, 9]);
        }
    };
    print(&mut machine, &format!("GONE\r{}AX\x08B\r", ".".repeat(40)));
    routine(&mut machine, 0xF941, [0x09, 0xAF, 0]);
    print(&mut machine, &"\r".repeat(21));
    assert_eq!([0, 1, 2, 23].map(|row| text(&machine, row)), [&".".repeat(40), "AB", "09AF", ""]);
    routine(&mut machine, 0xFC58, [0; 3]);
    assert!((0..24).all(|row| text(&machine, row).is_empty()));
    for row in 0..24 {
        routine(&mut machine, 0xFB5B, [row as u8, 0, 0]);
        assert_eq!([0x28, 0x29].map(|at| machine.peek(at)), row_address(row).to_le_bytes());
    }
}

#[test]
fn a_line_is_read_from_the_keyboard_through_a_programs_own_hook() {
    let mut machine = powered();
    // The output hook counts in $06, and goes on to COUT1.
    machine.load(0x300, b"\xE6\x06\x4C\xF0\xFD");
    machine.load(0x36, &[0, 3]);
    (1..).zip(*b"HX\x08I\r").for_each(|(count, key)| machine.press_key(count * 10_000, key));
    assert_eq!(routine(&mut machine, 0xFD6F, [0; 3])[1], 2);
    assert_eq!([0x200, 0x201, 0x202, 6].map(|at| machine.peek(at)), [0xC8, 0xC9, 0x8D, 5]);
    machine.begin_call(0xFD0C);
    assert_eq!(machine.run(machine.now() + 500), Ok(Stop::Reached));
    assert_eq!(machine.halt(), Some(Halt::WaitingForKey));
}

#[test]
fn low_resolution_blocks_are_plotted_and_read() {
    let mut machine = powered();
    routine(&mut machine, 0xFB40, [0; 3]);
    routine(&mut machine, 0xF864, [0x19, 0, 0]);
    machine.load(0x2C, &[30, 20]);
    routine(&mut machine, 0xF819, [33, 0, 28]);
    routine(&mut machine, 0xF828, [17, 0, 2]);
    for (x, y) in (0..40).flat_map(|x| (0..40).map(move |y| (x, y))) {
        let is_lit = y == 33 && (28..=30).contains(&x) || x == 2 && (17..=20).contains(&y);
        let byte = machine.peek(row_address(u16::from(y) / 2) + u16::from(x));
        assert_eq!(byte >> (y % 2 * 4) & 15, 9 * u8::from(is_lit));
        assert_eq!(routine(&mut machine, 0xF871, [y, 0, x])[0], 9 * u8::from(is_lit));
    }
}

#[test]
fn hposn_finds_every_line_and_column() {
    let mut machine = drawing();
    for (x, y) in (0..280).map(|x| (x, x % 192)) {
        assert_eq!(position(&mut machine, (x, y))[2], (x / 7) as u8);
        let [low, high] = line_address(y).to_le_bytes();
        assert_eq!([0x26, 0x27, 0x30].map(|at| machine.peek(at)), [low, high, 0x80 | 1 << (x % 7)]);
    }
    routine(&mut machine, 0xF3F4, [0x2A, 0, 0]);
    assert_eq!([0x4000, 0x4001, 0x5FFF, 0x6000].map(|at| machine.peek(at)), [0x2A, 0x55, 0x55, 0]);
}

#[test]
fn a_line_joins_its_ends_in_any_direction() {
    for (from, to) in [
        ((0, 0), (279, 191)),
        ((270, 190), (3, 5)),
        ((9, 150), (12, 2)),
        ((5, 5), (5, 5)),
        ((279, 7), (0, 7)),
    ] {
        let mut machine = drawing();
        position(&mut machine, from);
        routine(&mut machine, 0xF53A, [to.0 as u8, (to.0 >> 8) as u8, to.1 as u8]);
        let dots = dots(&machine);
        assert!(dots.contains(&from) && dots.contains(&to), "{from:?}");
        assert_eq!(dots.len() as u16, from.0.abs_diff(to.0) + from.1.abs_diff(to.1) + 1);
    }
}

#[test]
fn shapes_are_scaled_turned_and_wrapped_at_the_edges() {
    let mut machine = drawing();
    // One vector, which plots and moves up.
    machine.load(0x300, &[0b100, 0]);
    machine.load(0xE7, &[150]);
    for (rotation, step) in [(0, (0, 191)), (16, (1, 0)), (32, (0, 1)), (48, (279, 0))] {
        let expected =
            (0..150).map(|n: u16| ((200 + n * step.0) % 280, (100 + n * step.1) % 192)).collect();
        // XDRAW a second time rubs it out.
        for expected in [expected, BTreeSet::new()] {
            position(&mut machine, (200, 100));
            assert_eq!(routine(&mut machine, 0xF65D, [rotation, 0, 3])[..2], [0, 0]);
            assert_eq!(dots(&machine), expected, "{rotation}");
        }
    }
    position(&mut machine, (0, 150));
    routine(&mut machine, 0xF601, [8, 0, 3]);
    // Half a right angle: 150 times its sine is 106, and the last move plots nothing.
    assert_eq!(dots(&machine).last(), Some(&(105, 150 - 105)));
}

#[test]
fn blocks_are_moved_within_memory_and_between_its_banks() {
    let mut machine = powered();
    let source: Vec<u8> = (0..300).map(|it| (it % 251) as u8 + 1).collect();
    let block =
        |machine: &Machine, at: u16| (at..=at + 300).map(|it| machine.peek(it)).collect::<Vec<_>>();
    let mut mover = |code: &[u8], from: u16, to: u16| {
        machine.load(0x20F0, &source);
        machine.load(0x3C, [from, from + 299, 0, to].map(u16::to_le_bytes).as_flattened());
        machine.load(0x94, [to + 300, from + 300].map(u16::to_le_bytes).as_flattened());
        machine.load(0x9B, &from.to_le_bytes());
        call(&mut machine, code);
        block(&machine, to) == [&source[..], &[0]].concat()
    };
    assert!(mover(b"\x20\x2C\xFE", 0x20F0, 0x3000));
    assert!(mover(b"\x20\x9A\xD3", 0x20F0, 0x4000));
    assert!(!mover(b"\x38\x20\x11\xC3", 0x20F0, 0x5000));
    assert!(mover(b"\x18\x20\x11\xC3", 0x5000, 0x6000));
    assert_eq!(routine(&mut machine, 0xFB1E, [0; 3])[2], 127);
}

#[test]
fn only_what_the_real_rom_would_give_can_be_read() {
    let read = |address, routine| Err(Fault::RomAsData { address, instruction: 0x800, routine });
    for (code, expected) in [
        (&b"\xAD\xB3\xFB\xAD\xF9\xF6\xAD\xFF\xCF\xAD\x05\xC3"[..], Ok(Stop::Returned)),
        // The machine's name, the test for a Macintosh, the No-Slot Clock, and a boot sector's shifts.
        (b"\xAD\x10\xFB\xAD\xDD\xFB\xAD\x00\xC3\xAD\x04\xC8\x20\x7B\xF8", Ok(Stop::Returned)),
        (b"\xAD\xA9\xFC", read(0xFCA9, None)),
        (b"\x6C\x00\xD0", read(0xD000, None)),
        // A BIT that skips `LDA #$E0`, and one whose flags are used.
        (b"\x2C\xA9\xE0\x90\x00", Ok(Stop::Returned)),
        (b"\x2C\xA9\xE0\x30\x00", read(0xE0A9, None)),
        // The dummy read of an indexed store.
        (b"\x9D\x00\xE1", Ok(Stop::Returned)),
    ] {
        let mut machine = powered();
        begin(&mut machine, code);
        assert_eq!(machine.run(1_000), expected, "{code:02X?}");
    }
    let mut machine = drawing();
    begin(&mut machine, b"\xA2\xE0\xA0\xE2\x20\x5D\xF6");
    let fault = machine.run(u64::MAX).unwrap_err().to_string();
    assert!(fault.starts_with("the program's call of XDRAW0 reads the ROM at $E2E0"), "{fault}");
}

#[test]
fn brk_reaches_a_programs_handler_through_the_rom() {
    let mut machine = powered();
    machine.load(0x3F0, &[0, 3]);
    machine.load(0x300, b"\x4C\xD0\x03");
    call(&mut machine, b"\xA9\x42\x00");
    assert_eq!([0x45, 0x3A, 0x3B].map(|at| machine.peek(at)), [0x42, 0x04, 0x08]);
}
