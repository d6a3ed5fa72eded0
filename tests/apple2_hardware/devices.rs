//! The soft switches: speaker, keyboard and language card.

use earwitness::apple2::Machine;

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
    let mut machine = Machine::new();
    machine.load(0xD000, &[9; 0x3000]);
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
