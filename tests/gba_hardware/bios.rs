//! The BIOS substitute's services.

use earwitness::gba::{CLOCK, FRAME_CYCLES, Fault, LINE_CYCLES, Machine, ROM_BASE, Rom, Stop};

use crate::support::{
    CODE, DATA, DISPSTAT, EWRAM, NR52, SOUNDBIAS, TIMER0, call, count_interrupts, put, read16,
    with_arm, with_thumb, words,
};

const FILL: u32 = 1 << 24;
const WORDS: u32 = 1 << 26;

fn calling(service: u8) -> Machine {
    with_thumb(&[0xDF00 | u16::from(service)])
}

fn swi(service: u8, args: &[u32]) -> [u32; 4] {
    call(&mut calling(service), CODE | 1, args)
}

fn outcome(service: u8, args: &[u32]) -> Result<Stop, Fault> {
    let mut machine = calling(service);
    machine.begin_call(CODE | 1, args);
    machine.run(FRAME_CYCLES)
}

#[test]
fn division_truncates_and_square_roots_round_down() {
    let expected = [-3, -1, 0, 3].map(i32::cast_unsigned);
    assert_eq!(swi(0x06, &[-7_i32 as u32, 2]), expected);
    assert_eq!(swi(0x07, &[2, -7_i32 as u32]), expected);
    assert_eq!(swi(0x06, &[1 << 31, u32::MAX]), [1 << 31, 0, 0, 1 << 31]);
    assert_eq!(outcome(0x06, &[5, 0]), Err(Fault::DivisionByZero { addr: CODE }));
    assert_eq!([99, 100, u32::MAX].map(|n| swi(0x08, &[n])[0]), [9, 10, 0xFFFF]);
}

#[test]
fn cpu_set_copies_and_fills() {
    let set = |service, source, control| {
        let mut machine = calling(service);
        put(&mut machine, EWRAM, &[0x2_0001, 0x4_0003, 5, 6, 7, 8, 9, 10, 11]);
        call(&mut machine, CODE | 1, &[source, DATA, control]);
        words::<9>(&machine, DATA)
    };
    assert_eq!(set(0x0B, EWRAM, 3)[..3], [0x2_0001, 3, 0]);
    assert_eq!(set(0x0B, EWRAM, FILL | 3)[..3], [0x1_0001, 1, 0]);
    assert_eq!(set(0x0B, EWRAM, WORDS | 2)[..3], [0x2_0001, 0x4_0003, 0]);
    assert_eq!(set(0x0B, EWRAM, WORDS | FILL | 2)[..3], [0x2_0001, 0x2_0001, 0]);
    // CpuFastSet rounds up to eight words.
    assert_eq!(set(0x0C, EWRAM, 1), [0x2_0001, 0x4_0003, 5, 6, 7, 8, 9, 10, 0]);
    assert_eq!(set(0x0C, EWRAM + 8, FILL | 8), [5, 5, 5, 5, 5, 5, 5, 5, 0]);
    assert_eq!(set(0x0C, EWRAM, 0), [0; 9]);
    assert_eq!(set(0x0B, 8, WORDS | 9), [0; 9], "the BIOS is not copied");
}

#[test]
fn a_service_keeps_the_callers_registers() {
    let mut machine = calling(0x0C);
    machine.begin_call(CODE | 1, &[EWRAM, DATA, 8]);
    (4..=12).for_each(|n| machine.set_register(n, n as u32));
    assert_eq!(machine.run(FRAME_CYCLES), Ok(Stop::Returned));
    assert!((4..=12).all(|n| machine.register(n) == n as u32));
    assert_eq!(machine.register(13), 0x0300_7F00);
}

#[test]
fn vblank_wait_ignores_an_old_flag_and_other_interrupts() {
    let mut machine = calling(0x05);
    count_interrupts(&mut machine, 1 | 8);
    machine.poke(DISPSTAT, 2, 8);
    machine.poke(TIMER0, 4, 0x00C0_1000);
    machine.poke(0x0300_7FF8, 2, 1);
    call(&mut machine, CODE | 1, &[]);
    assert_eq!(machine.now() / LINE_CYCLES, 160);
    assert_eq!(words(&machine, DATA), [4]);
}

#[test]
fn interrupt_wait_can_accept_an_old_flag() {
    let mut machine = calling(0x04);
    machine.poke(0x0300_7FF8, 2, 0b101);
    call(&mut machine, CODE | 1, &[0, 0b100]);
    assert_eq!(words(&machine, 0x0300_7FF8), [0b001]);
}

#[test]
fn halt_ends_at_the_first_interrupt_or_is_a_fault() {
    let mut machine = calling(0x02);
    count_interrupts(&mut machine, 2);
    machine.poke(DISPSTAT, 2, 0x10);
    call(&mut machine, CODE | 1, &[]);
    assert!((1006..LINE_CYCLES).contains(&machine.now()));
    assert_eq!(outcome(0x02, &[]), Err(Fault::EndlessHalt { addr: CODE }));
}

#[test]
fn midi_key_to_frequency_halves_each_octave_below_key_180() {
    let frequency = |key, fraction| {
        let mut machine = calling(0x1F);
        put(&mut machine, DATA, &[0, 1 << 30]);
        call(&mut machine, CODE | 1, &[DATA, key, fraction])[0]
    };
    for key in 0..=178 {
        let exact = (30.0 + (f64::from(key) - 180.0) / 12.0).exp2();
        assert!((f64::from(frequency(key, 0)) - exact).abs() < 1.5, "key {key}");
    }
    assert_eq!(frequency(60, 128), frequency(60, 0).midpoint(frequency(61, 0)));
    assert_eq!(frequency(255, 0), frequency(178, 255));
}

#[test]
fn sound_bias_keeps_the_resolution() {
    let mut machine = calling(0x19);
    machine.poke(SOUNDBIAS, 2, 0x4100);
    for (r0, bias) in [(0, 0x4000), (1, 0x4200)] {
        call(&mut machine, CODE | 1, &[r0]);
        assert_eq!(read16(&mut machine, SOUNDBIAS), bias);
    }
}

#[test]
fn register_ram_reset_clears_only_what_is_asked() {
    let mut machine = calling(0x01);
    for addr in [EWRAM + 0x3_FFFC, DATA, NR52] {
        put(&mut machine, addr, &[0x80]);
    }
    call(&mut machine, CODE | 1, &[0x41]);
    assert_eq!((words(&machine, EWRAM + 0x3_FFFC), words(&machine, DATA)), ([0], [0x80]));
    assert_eq!([NR52, SOUNDBIAS].map(|addr| read16(&mut machine, addr)), [0, 0x200]);
}

#[test]
fn the_bios_reads_as_its_last_fetch() {
    let code = [
        0xE591_2000, // ldr r2, [r1]
        0xEF08_0000, // swi 0x080000
        0xE591_3000, // ldr r3, [r1]
    ];
    assert_eq!(call(&mut with_arm(&code), CODE, &[0, 0x100])[2..], [0xE129_F000, 0xE3A0_2004]);
}

#[test]
fn any_other_service_is_named() {
    let fault = outcome(0x2B, &[]).unwrap_err();
    assert_eq!(
        fault.to_string(),
        "unsupported BIOS call 0x2B at 0x03000000; give a real BIOS with --bios"
    );
}

/// What a service makes of `packed`, at [`DATA`].
fn unpacked<const N: usize>(service: u8, packed: &[u8]) -> [u8; N] {
    let mut machine = calling(service);
    (EWRAM..).zip(packed).for_each(|(addr, &byte)| machine.poke(addr, 1, byte.into()));
    call(&mut machine, CODE | 1, &[EWRAM, DATA, EWRAM + 4]);
    machine.peek(DATA, N).unwrap().try_into().unwrap()
}

#[test]
fn each_kind_of_packing_is_undone() {
    let lz77 = [0x10, 7, 0, 0, 0b0010_0000, b'a', b'b', 0x20, 1];
    assert_eq!((&unpacked(0x11, &lz77), &unpacked(0x12, &lz77)), (b"abababa\0", b"ababab\0\0"));
    // 0 is a, 10 is b and 11 is c.
    let huffman = [0x28, 4, 0, 0, 3, 0x80, b'a', 0xC0, b'b', b'c', 0, 0, 0, 0, 0, 0b0101_1000];
    assert_eq!(&unpacked(0x13, &huffman), b"abca\0");
    assert_eq!(unpacked(0x13, &[0x28, 0xFF, 0xFF, 0xFF, 0, 0x3F]), [0; 4], "a broken tree");
    assert_eq!(&unpacked(0x14, &[0x30, 6, 0, 0, 0x81, b'a', 1, b'b', b'c']), b"aaaabc\0");
    assert_eq!(unpacked(0x16, &[0x81, 3, 0, 0, 5, 1, 0xFE]), [5, 6, 4, 0]);
    assert_eq!(unpacked(0x18, &[0x82, 4, 0, 0, 0xFF, 0, 2, 0]), [0xFF, 0, 1, 1]);
    assert_eq!(unpacked(0x10, &[0b1110_0001, 0, 0, 0, 1, 0, 2, 8, 10]), [11, 0, 12, 13]);
}

#[test]
fn angles_and_matrices_agree_with_trigonometry() {
    for step in 0..256 {
        let (sin, cos) = (f64::from(step) * std::f64::consts::TAU / 256.0).sin_cos();
        let [sin, cos] = [sin, cos].map(|ratio| (ratio * 16384.0) as i32);
        let error = swi(0x0A, &[cos as u32, sin as u32])[0].wrapping_sub(step << 8) as i16;
        assert!(error.abs() <= 3, "step {step}: {error}");
        let mut machine = calling(0x0F);
        put(&mut machine, EWRAM, &[0x4000_4000, step << 8]);
        call(&mut machine, CODE | 1, &[EWRAM, DATA, 1, 4]);
        assert_eq!(words(&machine, DATA), [cos, -sin, sin, cos].map(|it| it as u32 & 0xFFFF));
    }
    let mut machine = calling(0x0E);
    put(&mut machine, EWRAM, &[0x1000, 0x2000, 0x0003_0002, 0x0200_0100, 0x4000]);
    call(&mut machine, CODE | 1, &[EWRAM, DATA, 1]);
    assert_eq!(words(&machine, DATA), [0xFF00_0000, 0x200, 0x1300, 0x1C00]);
}

#[test]
fn soft_reset_starts_again_from_where_its_flag_says() {
    let mut machine = calling(0x00);
    put(&mut machine, EWRAM, &[0xEAFF_FFFE]); // b .
    machine.poke(0x0300_7FFA, 1, 1);
    machine.begin_call(CODE | 1, &[7]);
    assert_eq!(machine.run(LINE_CYCLES), Ok(Stop::Reached));
    assert_eq!([0, 13, 15].map(|n| machine.register(n)), [0, 0x0300_7F00, EWRAM]);
    assert_eq!(words(&machine, 0x0300_7FF8), [0]);
}

#[test]
fn hard_reset_clears_all_and_starts_the_cartridge_two_seconds_later() {
    let mut machine = Machine::new(Rom::new(0xEAFF_FFFE_u32.to_le_bytes().to_vec())); // b .
    put(&mut machine, CODE, &[0xEF26_0000]); // swi HardReset
    for addr in [EWRAM, DATA, NR52, TIMER0 + 2, 0x0300_7FFA] {
        machine.poke(addr, 1, 0x80);
    }
    machine.begin_call(CODE, &[7]);
    machine.set_breakpoint(Some(ROM_BASE));
    assert_eq!(machine.run(3 * CLOCK.0), Ok(Stop::Breakpoint));
    assert_eq!(machine.now() / CLOCK.0, 2);
    assert_eq!([0, 12, 13].map(|n| machine.register(n)), [0, 0, 0x0300_7F00]);
    assert_eq!([EWRAM, DATA].map(|addr| words(&machine, addr)), [[0], [0]]);
    machine.set_breakpoint(None);
    assert_eq!([NR52, TIMER0 + 2].map(|addr| read16(&mut machine, addr)), [0, 0]);
}
