//! Loading, calling, stopping and faults.

use earwitness::apple2::{Fault, Machine, NTSC, PAL, Stop};
use earwitness::cpu::mos6502::Model;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{CODE, RTS, call, toggles, with_code};

#[test]
fn the_clocks_are_65_cycles_in_912_ticks_of_their_crystals() {
    assert_eq!(NTSC.0 * 912 * 11, NTSC.1 * 65 * 157_500_000);
    assert_eq!(PAL.0 * 912, PAL.1 * 65 * 14_250_450);
}

#[test]
fn loading_skips_io_space_and_does_not_wrap() {
    let mut machine = Machine::new();
    machine.load(0xBFFF, &vec![7; 0x5000]);
    let seen = [0xBFFF, 0xC000, 0xC030, 0xCFFF, 0xD000, 0xFFFF, 0].map(|at| machine.peek(at));
    assert_eq!(seen, [7, 0, 0, 0, 7, 7, 0]);
    assert_eq!((machine.now(), toggles(&mut machine)), (0, vec![]));
}

#[test]
fn only_the_matching_rts_ends_a_call_and_it_stays_ended() {
    let mut machine = with_code(&[0x20, 0x03, 0x08]); // JSR to the final RTS
    assert_eq!((machine.run(12), machine.now()), (Ok(Stop::Reached), 12));
    assert_eq!((machine.run(13), machine.now()), (Ok(Stop::Returned), 18));
    assert_eq!((machine.run(100), machine.now()), (Ok(Stop::Returned), 18));
}

#[test]
fn a_call_starts_at_once_with_a_fresh_stack_and_flags() {
    let mut machine = Machine::new();
    call(&mut machine, &[0xF8, 0x38]); // SED; SEC
    machine.idle(1_000);
    machine.idle(500);
    // PHP; BIT $C030; PLA; STA $00; TSX; STX $01
    call(&mut machine, &[0x08, 0x2C, 0x30, 0xC0, 0x68, 0x85, 0x00, 0xBA, 0x86, 0x01]);
    assert_eq!(toggles(&mut machine), [1_006]);
    assert_eq!([machine.peek(0), machine.peek(1)], [0x34, 0xFD]);
}

#[test]
fn faults_name_their_cause_and_place_and_a_new_call_clears_them() {
    for (code, message) in [
        (&[0xEA, 0x02][..], "undocumented 6502 opcode $02 at $0801"),
        (&[0xB2], "undocumented 6502 opcode $B2 at $0800; it is an instruction of the 65C02"),
        (
            &[0x20, 0xA9, 0xFC],
            "the program needs the routine at $FCA9, which the substitute ROM lacks",
        ),
        (&[0xA9, 0x84, 0x20, 0xF6, 0xFD], "the program needs a DOS to give a command to"),
        (&[0x20, 0xD9, 0x03], "the program calls DOS 3.3 at $03D9"),
        (&[0x20, 0x00, 0xBF, 0xC8], "the program makes ProDOS call $C8"),
        (&[0x4C, 0x00, 0xC4], "the program calls $C400, in the ROM of a card"),
        (&[0x4C, 0x30, 0xC0], "execution in I/O space at $C030"),
        (&[0x00], "BRK at $0800, with no handler"),
    ] {
        let mut machine = with_code(code);
        let (fault, now) = (machine.run(100).unwrap_err(), machine.now());
        assert!(fault.to_string().starts_with(message), "{fault}");
        assert_eq!((machine.run(200), machine.now()), (Err(fault), now));
        call(&mut machine, &[]);
    }
}

#[test]
fn a_program_ends_when_it_goes_to_dos_prodos_basic_or_the_monitor() {
    let jumps = [0x03D0, 0x03D3, 0xE000, 0xE003, 0xFF59, 0xFF65, 0xFF69, 0xC600_u16];
    for address in jumps.map(u16::to_le_bytes) {
        let mut machine = with_code(&[0x4C, address[0], address[1]]);
        assert_eq!((machine.run(100), machine.now()), (Ok(Stop::Returned), 3), "{address:02X?}");
    }
    let mut machine = with_code(&[0x20, 0x00, 0xBF, 0x65]);
    assert_eq!((machine.run(100), machine.now()), (Ok(Stop::Returned), 6));
}

#[test]
fn code_loaded_into_the_card_runs_until_the_rom_is_switched_in() {
    // JSR $E100; BIT $C082; JSR $E100
    let mut machine = with_code(&[0x20, 0x00, 0xE1, 0x2C, 0x82, 0xC0, 0x20, 0x00, 0xE1]);
    machine.load(0xE100, &[RTS]);
    let missing = Fault::MissingRoutine { address: 0xE100, name: None };
    assert_eq!((machine.run(100), machine.now()), (Err(missing), 22));
}

#[test]
fn brk_follows_a_vector_that_was_loaded() {
    let mut machine = with_code(&[0x00, 0xFF]);
    machine.load(0xFFFE, &[0x00, 0x03]);
    machine.load(0x0300, &[0x2C, 0x30, 0xC0, 0x40]); // BIT $C030; RTI
    assert_eq!(machine.run(100), Ok(Stop::Returned));
    assert_eq!(toggles(&mut machine), [10]);
}

/// Mostly opcodes that are executed, so that a program lasts, and often the address of a switch.
fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let opcodes: Vec<u8> = (0..=255).filter(|&opcode| Model::Nmos.executes(opcode)).collect();
    let opcode = proptest::sample::select(opcodes);
    prop_oneof![
        1 => any::<u8>().prop_map(|byte| vec![byte]),
        60 => opcode.clone().prop_map(|opcode| vec![opcode]),
        20 => (opcode, proptest::sample::select(&[0x00, 0x10, 0x30, 0x81, 0x88]))
            .prop_map(|(opcode, low)| vec![opcode, low, 0xC0]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_memory_never_panics_and_ignores_chunking(
        fragments in vec(fragment(), 1..300),
        entry in prop_oneof![Just(CODE), 0xFFF0..=0xFFFF_u16, any::<u16>()],
        key_cycle in 0..500_u64,
    ) {
        const CYCLES: u64 = 5_000;
        let memory: Vec<u8> = fragments.concat().into_iter().cycle().take(0x1_0000).collect();
        let mut machine = Machine::new();
        machine.load(0, &memory);
        machine.press_key(key_cycle, b' ');
        machine.begin_call(entry);
        let run = |piece: usize| {
            let mut machine = machine.clone();
            let (mut stop, mut trace) = (Ok(Stop::Reached), Vec::new());
            for until in (0..=CYCLES).step_by(piece) {
                stop = machine.run(until);
                trace.extend(toggles(&mut machine));
            }
            let low_memory: Vec<u8> = (0..0x200).map(|at| machine.peek(at)).collect();
            (stop, machine.now(), trace, low_memory)
        };
        prop_assert_eq!(run(1), run(CYCLES as usize));
    }
}

#[test]
fn a_dump_replaces_the_substitute_rom_only_if_it_holds_a_monitor() {
    // What $FBB3 reads after the load, and with the ROM switched in. The substitute has 6 there.
    for (fill, expected) in [(0x00, [6, 6]), (0xF9, [0xF9, 6]), (0xFA, [0xFA, 0xFA])] {
        let mut dump = [vec![0; 0xD000], vec![fill; 0x3000]].concat();
        dump[0xFF58] = if fill == 0xFA { RTS } else { fill };
        let mut machine = Machine::new();
        machine.load(0, &dump);
        let loaded = machine.peek(0xFBB3);
        call(&mut machine, &[0x2C, 0x82, 0xC0]);
        assert_eq!([loaded, machine.peek(0xFBB3)], expected);
    }
}
