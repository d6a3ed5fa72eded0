//! The soft switches: speaker, keyboard, memory banks and video.

use earwitness::apple2::{Hardware, Machine, Roms};
use earwitness::engine::File;

use crate::support::{call, toggles};

fn toggles_of(code: &[u8]) -> Vec<u64> {
    let mut machine = Machine::new();
    call(&mut machine, code);
    toggles(&mut machine)
}

#[test]
fn every_access_to_the_speaker_toggles_on_its_own_cycle() {
    assert_eq!(toggles_of(&[0xAD, 0x30, 0xC0]), [3]); // LDA $C030
    assert_eq!(toggles_of(&[0x8D, 0x3F, 0xC0]), [3]); // STA $C03F
    assert_eq!(toggles_of(&[0x9D, 0x30, 0xC0]), [3, 4]); // STA $C030,X
    assert_eq!(toggles_of(&[0xEE, 0x30, 0xC0]), [3, 4, 5]); // INC $C030
    assert_eq!(toggles_of(&[0xFE, 0x30, 0xC0]), [3, 4, 5, 6]); // INC $C030,X
    assert_eq!(toggles_of(&[0xA2, 0x40, 0xBD, 0xF0, 0xC0]), [5]); // LDX #$40; LDA $C0F0,X
    assert_eq!(toggles_of(&[0xAD, 0x2F, 0xC0, 0xAD, 0x40, 0xC0]), [0; 0]); // the neighbours
}

#[test]
fn a_key_is_seen_from_exactly_its_cycle() {
    for (at_cycle, seen) in [(3, 0xC1), (4, 0)] {
        let mut machine = Machine::new();
        machine.press_key(at_cycle, b'A');
        call(&mut machine, &[0xAD, 0x0F, 0xC0, 0x85, 0x00]); // LDA $C00F; STA $00
        assert_eq!(machine.peek(0), seen);
    }
}

#[test]
fn the_strobe_lasts_until_it_is_cleared_and_a_later_key_sets_it_again() {
    for clear in [[0x2C, 0x10, 0xC0], [0x8D, 0x1F, 0xC0]] {
        let mut machine = Machine::new();
        for (at_cycle, code) in [(1_000, b'C'), (0, b'A'), (1, b'B')] {
            machine.press_key(at_cycle, code);
        }
        call(&mut machine, &[0xAD, 0x00, 0xC0]);
        assert_eq!(machine.peek(0xC000), b'B' | 0x80);
        call(&mut machine, &clear);
        machine.idle(999);
        assert_eq!(machine.peek(0xC000), b'B');
        machine.idle(1_000);
        assert_eq!(machine.peek(0xC000), b'C' | 0x80);
    }
}

const LDA: u8 = 0xAD;
const STA: u8 = 0x8D;

fn switch(machine: &mut Machine, accesses: &[(u8, u8)]) {
    for &(opcode, low) in accesses {
        call(machine, &[opcode, low, 0xC0]);
    }
}

fn store(machine: &mut Machine, page: u8, value: u8) {
    call(machine, &[0xA9, value, STA, 0x00, page]);
}

#[test]
fn each_switch_selects_rom_or_a_bank_and_only_d000_is_banked() {
    let mut machine = ii_plus();
    store(&mut machine, 0xD0, 2);
    store(&mut machine, 0xE0, 3);
    switch(&mut machine, &[(LDA, 0x8B)]);
    store(&mut machine, 0xD0, 1);
    for (low, at_d000) in (0x80..).zip([2, 9, 9, 2, 2, 9, 9, 2, 1, 9, 9, 1, 1, 9, 9, 1]) {
        switch(&mut machine, &[(LDA, low)]);
        let at_e000 = if at_d000 == 9 { 9 } else { 3 };
        assert_eq!([machine.peek(0xD000), machine.peek(0xE000)], [at_d000, at_e000], "{low:X}");
    }
}

#[test]
fn writing_to_the_card_takes_two_successive_reads_of_odd_switches() {
    const STA_X: u8 = 0x9D;
    const INC_X: u8 = 0xFE;
    for (accesses, is_writable) in [
        (&[(LDA, 0x83)][..], false),
        (&[(LDA, 0x83), (LDA, 0x83)], true),
        (&[(LDA, 0x81), (LDA, 0x81)], true),
        (&[(STA, 0x83), (STA, 0x83)], false),
        (&[(LDA, 0x83), (STA, 0x83), (LDA, 0x83)], false),
        (&[(LDA, 0x83), (LDA, 0x83), (STA, 0x83)], true),
        (&[(LDA, 0x83), (LDA, 0x83), (STA, 0x82)], false),
        // Dummy reads count.
        (&[(LDA, 0x83), (STA_X, 0x83)], true),
        (&[(INC_X, 0x83)], true),
    ] {
        let mut machine = Machine::new();
        switch(&mut machine, &[(LDA, 0x80)]);
        switch(&mut machine, accesses);
        store(&mut machine, 0xD0, 1);
        switch(&mut machine, &[(LDA, 0x80)]);
        assert_eq!(machine.peek(0xD000) == 1, is_writable, "{accesses:02X?}");
    }
}

/// What a read of `address` gives at `cycle`.
fn read_at(machine: &mut Machine, cycle: u64, address: u16) -> u8 {
    let [low, high] = address.to_le_bytes();
    machine.idle(cycle.saturating_sub(3));
    call(machine, &[LDA, low, high]);
    machine.registers().a
}

fn ii_plus() -> Machine {
    let roms =
        Roms::from_files(&[File::new("rom", [vec![9; 0x2FFD], vec![0xF8; 3]].concat())]).unwrap();
    Machine::with(&Hardware { roms, ..Hardware::default() })
}

#[test]
fn a_iie_reads_and_writes_auxiliary_memory_as_its_switches_say() {
    // The switches that are written to, and the pages that then lie in auxiliary memory.
    for (switches, pages) in [
        (&[0x05][..], &[0x04, 0x20, 0x40][..]),
        (&[0x09], &[0x00, 0xE0]),
        (&[0x55, 0x57], &[]),
        (&[0x01, 0x55], &[0x04]),
        (&[0x01, 0x55, 0x57], &[0x04, 0x20]),
        (&[0x05, 0x01, 0x57], &[0x40]),
    ] {
        const PAGES: [u8; 5] = [0x00, 0x04, 0x20, 0x40, 0xE0];
        let touch = |lows: &[u8]| lows.iter().flat_map(|&low| [STA, low, 0xC0]).collect::<Vec<_>>();
        let stores = PAGES.map(|page| [STA, 0x00, page]).concat();
        let code = [vec![0xA9, 1], touch(switches), stores, touch(&[0, 4, 8, 0x54, 0x80])].concat();
        for (mut machine, is_iie) in [(Machine::new(), true), (ii_plus(), false)] {
            call(&mut machine, &code);
            let missed = PAGES.into_iter().filter(|&page| machine.peek(u16::from(page) << 8) == 0);
            assert_eq!(
                missed.collect::<Vec<_>>(),
                if is_iie { pages } else { &[] },
                "{switches:02X?}"
            );
        }
    }
    // From the zero page, which stays: write 7 to auxiliary $4000, and read it back into $FF.
    let mut machine = Machine::new();
    machine.load(0x10, b"\xA9\x07\x8D\x05\xC0\x8D\x00\x40\x8D\x03\xC0\xAE\x00\x40\x8D\x02\xC0\x60");
    call(&mut machine, &[0x20, 0x10, 0x00]);
    assert_eq!((machine.registers().x, machine.peek(0x4000)), (7, 0));
}

#[test]
fn a_iie_reports_its_switches_and_leaves_the_strobe() {
    for (switch, status) in [
        (0x01, 0x18),
        (0x07, 0x15),
        (0x0B, 0x17),
        (0x0D, 0x1F),
        (0x0F, 0x1E),
        (0x53, 0x1B),
        (0x55, 0x1C),
        (0x57, 0x1D),
        (0x80, 0x12),
    ] {
        let mut machine = Machine::new();
        machine.press_key(0, b'A');
        assert_eq!(read_at(&mut machine, 0, 0xC000 + status), b'A');
        call(&mut machine, &[STA, switch, 0xC0]);
        assert_eq!(read_at(&mut machine, 0, 0xC000 + status), b'A' | 0x80, "{switch:02X}");
        assert_eq!(machine.peek(0xC000), b'A' | 0x80);
    }
}

#[test]
fn vertical_blanking_is_the_last_lines_of_a_frame() {
    for (pal, frame) in [(false, 17_030), (true, 20_280)] {
        for (cycle, expected) in [(12_479, 0x80), (12_480, 0), (frame - 1, 0), (frame, 0x80)] {
            let mut machine = Machine::with(&Hardware { pal, ..Hardware::default() });
            assert_eq!(read_at(&mut machine, cycle, 0xC019), expected, "{cycle}");
        }
    }
}

#[test]
fn the_floating_bus_holds_the_byte_that_the_video_fetches() {
    // Whether it is a IIe, the switches, the line, the cycle within it, and the address.
    for (is_iie, switches, line, cycle, address) in [
        (true, &[][..], 0, 25, 0x0400),
        (true, &[], 191, 64, 0x07F7),
        (true, &[], 0, 1, 0x0468),
        (false, &[], 0, 1, 0x1468),
        (true, &[], 192, 25, 0x0478),
        (true, &[], 261, 25, 0x07F8),
        (true, &[0x55], 72, 26, 0x08A9),
        (true, &[0x50, 0x57], 65, 25, 0x2428),
        (true, &[0x50, 0x57, 0x55], 160, 25, 0x4250),
        (true, &[0x50, 0x57, 0x53], 160, 25, 0x0650),
    ] {
        let mut machine = if is_iie { Machine::new() } else { ii_plus() };
        switches.iter().for_each(|&low| switch(&mut machine, &[(LDA, low)]));
        machine.load(address, &[0x5A]);
        assert_eq!(
            read_at(&mut machine, 17_030 + 65 * line + cycle, 0xC030),
            0x5A,
            "{address:04X}"
        );
    }
}
