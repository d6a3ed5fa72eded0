//! Test ROMs for the CPU and the hardware.

use earwitness::gba::{FRAME_CYCLES, Machine, Rom, Stop};
use earwitness::trace::{Body, Fifo};

const EWRAM: u32 = 0x0200_0000;
const FRAME_LIMIT: u64 = 2000;

fn load(name: &str) -> Rom {
    let bytes = crate::read(name);
    assert!(Rom::is_cartridge(&bytes));
    Rom::new(bytes)
}

/// Boots a cartridge and runs it until it spins on a branch to itself.
fn run_to_final_loop(name: &str) -> Machine {
    let mut machine = Machine::new(load(name));
    machine.begin_boot();
    for frame in 1..=FRAME_LIMIT {
        assert_eq!(machine.run(frame * FRAME_CYCLES), Ok(Stop::Reached));
        let pc = machine.register(15);
        assert_eq!(machine.run(machine.now() + 1), Ok(Stop::Reached));
        if machine.register(15) == pc {
            return machine;
        }
    }
    panic!("{name} did not finish; EWRAM holds {:02X?}", machine.peek(EWRAM, 64));
}

/// The cartridge leaves the number of its first failing case in a register.
fn assert_reports_zero(name: &str, register: usize) {
    assert_eq!(run_to_final_loop(name).register(register), 0);
}

/// FuzzARM records a failure at the start of EWRAM and waits for a key, so it never finishes.
fn assert_records_no_failure(name: &str) {
    let machine = run_to_final_loop(name);
    assert!(!matches!(machine.peek(EWRAM, 4), Some(b"AAAA" | b"TTTT")));
}

macro_rules! cartridges {
    ($($name:ident: $check:expr;)*) => {$(
        #[test]
        #[ignore = "needs EARWITNESS_CORPUS"]
        fn $name() {
            $check;
        }
    )*};
}

cartridges! {
    jsmolka_arm: assert_reports_zero("jsmolka/arm.gba", 12);
    jsmolka_thumb: assert_reports_zero("jsmolka/thumb.gba", 7);
    jsmolka_memory: assert_reports_zero("jsmolka/memory.gba", 12);
    jsmolka_bios: assert_reports_zero("jsmolka/bios.gba", 12);
    jsmolka_nes: assert_reports_zero("jsmolka/nes.gba", 12);
    fuzzarm_arm_any: assert_records_no_failure("fuzzarm/ARM_Any.gba");
    fuzzarm_arm_data_processing: assert_records_no_failure("fuzzarm/ARM_DataProcessing.gba");
    fuzzarm_thumb_any: assert_records_no_failure("fuzzarm/THUMB_Any.gba");
    fuzzarm_thumb_data_processing: assert_records_no_failure("fuzzarm/THUMB_DataProcessing.gba");
    fuzzarm_mixed: assert_records_no_failure("fuzzarm/FuzzARM.gba");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn firered_plays_its_mixer_buffer_through_the_fifo_without_a_gap() {
    const INIT: u32 = 0x081D_D035;
    const SONG_START: u32 = 0x081D_D0F5;
    const VSYNC: u32 = 0x081D_C9D5;
    const MAIN: u32 = 0x081D_D0E9;
    const FRAME_SAMPLES: usize = 224;
    let call = |machine: &mut Machine, addr, args: &[u32]| {
        machine.begin_call(addr, args);
        assert_eq!(machine.run(machine.now() + 3 * FRAME_CYCLES), Ok(Stop::Returned));
    };
    let mut machine = Machine::new(load("firered.gba"));
    machine.poke(0x0400_0204, 2, 0x4014);
    call(&mut machine, INIT, &[]);
    call(&mut machine, SONG_START, &[278]);
    let info = u32::from_le_bytes(machine.peek(0x0300_7FF0, 4).unwrap().try_into().unwrap());

    let (mut mixed, mut events) = (Vec::new(), Vec::new());
    for _ in 0..300 {
        machine.idle(machine.next_vblank());
        call(&mut machine, VSYNC, &[]);
        call(&mut machine, MAIN, &[]);
        let countdown = usize::from(machine.peek(info + 4, 1).unwrap()[0]);
        let segment = if countdown > 1 { 8 - countdown } else { 0 };
        let right = machine.peek(info + 0x350, 7 * FRAME_SAMPLES).unwrap();
        mixed.extend_from_slice(&right[segment * FRAME_SAMPLES..][..FRAME_SAMPLES]);
    }
    machine.take_events(&mut events);

    let mut played = Vec::new();
    for event in &events {
        if let Body::Dac(dac) = &event.body
            && dac.fifo == Fifo::A
        {
            played.extend_from_slice(&dac.samples);
        }
    }
    let expected = &mixed[10 * FRAME_SAMPLES..290 * FRAME_SAMPLES];
    assert!(expected.iter().any(|&sample| sample != 0));
    assert!(played.windows(expected.len()).any(|window| window == expected));
}
