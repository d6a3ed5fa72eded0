//! What instructions cost, and what each address holds.

use earwitness::gba::{Machine, ROM_BASE, Rom};

use crate::support::{
    CODE, DATA, EWRAM, THUMB_BX_LR, WAITCNT, blank, call, put, read16, with_arm, with_thumb, words,
};

const NOP: u16 = 0x46C0;

/// The cycles that one ARM instruction in IWRAM adds to a call.
fn cost(opcode: u32, args: &[u32]) -> u64 {
    let [with, without] = [&[opcode][..], &[]].map(|code| {
        let mut machine = with_arm(code);
        call(&mut machine, CODE, args);
        machine.now()
    });
    with - without
}

/// The cycles that Thumb code in the cartridge adds to a call.
fn cartridge_cost(waitcnt: u32, code: &[u16], args: &[u32]) -> u64 {
    let [with, without] = [code, &[]].map(|code| {
        let image = code.iter().chain(&[THUMB_BX_LR]).flat_map(|half| half.to_le_bytes());
        let mut machine = Machine::new(Rom::new(image.collect::<Vec<_>>()));
        machine.poke(WAITCNT, 2, waitcnt);
        call(&mut machine, ROM_BASE | 1, args);
        machine.now()
    });
    with - without
}

#[test]
fn instructions_take_the_data_sheets_cycles() {
    for (opcode, cycles, name) in [
        (0xE081_1002, 1, "add r1, r1, r2"),
        (0xE1A0_1211, 2, "lsl r1, r1, r2"),
        (0x0590_1000, 1, "ldreq r1, [r0], not taken"),
        (0xE590_1000, 3, "ldr r1, [r0]"),
        (0xE580_1000, 2, "str r1, [r0]"),
        (0xE890_000E, 5, "ldmia r0, {r1-r3}"),
        (0xE880_000E, 4, "stmia r0, {r1-r3}"),
        (0xE100_1092, 4, "swp r1, r2, [r0]"),
        (0xEAFF_FFFF, 3, "b to the next instruction"),
    ] {
        assert_eq!(cost(opcode, &[DATA]), cycles, "{name}");
    }
}

#[test]
fn a_multiply_takes_a_cycle_for_each_significant_byte() {
    // The multiplier is r0 in each.
    let (mul, mla, umull, smlal) = (0xE002_0091, 0xE022_3091, 0xE083_2091, 0xE0E3_2091);
    let by = |opcode| [0xFF, 0x100, 0x1_0000, 0x100_0000, !0xFF].map(|r0| cost(opcode, &[r0]));
    assert_eq!(by(mul), [2, 3, 4, 5, 2]);
    assert_eq!(by(mla), [3, 4, 5, 6, 3]);
    assert_eq!(by(umull), [3, 4, 5, 6, 6]);
    assert_eq!(by(smlal), [4, 5, 6, 7, 4]);
}

#[test]
fn slow_memory_adds_its_wait_states() {
    let ldmia_two = 0xE890_0006;
    assert_eq!(cost(ldmia_two, &[EWRAM]), 2 + 6 + 6);
    assert_eq!(cost(ldmia_two, &[0x0600_0000]), 2 + 2 + 2);
    assert_eq!(cost(ldmia_two, &[ROM_BASE]), 2 + (5 + 3) + (3 + 3));
    assert_eq!(cost(ldmia_two, &[0x0C00_0000]), 2 + (5 + 9) + (9 + 9));
    // A burst starts again at each 128 KiB.
    assert_eq!(cost(ldmia_two, &[ROM_BASE + 0x1_FFFC]), 2 + (5 + 3) + (5 + 3));
}

#[test]
fn the_fetch_after_a_data_access_is_not_sequential() {
    let ldr = 0x6801; // ldr r1, [r0]
    assert_eq!(cartridge_cost(0, &[NOP], &[]), 3);
    assert_eq!(cartridge_cost(0x14, &[NOP], &[]), 2);
    assert_eq!(cartridge_cost(0, &[ldr], &[DATA]), 5 + 2);
}

#[test]
fn prefetch_fills_while_the_cartridge_is_free() {
    let ldr = 0x6801; // ldr r1, [r0]
    // The load takes 7 cycles, in which the next three opcodes arrive; each then costs 1.
    assert_eq!(cartridge_cost(0x4014, &[ldr, NOP, NOP], &[EWRAM]), 7 + 3);
    // From the cartridge, the load empties the buffer instead.
    assert_eq!(cartridge_cost(0x4014, &[ldr, NOP, NOP], &[ROM_BASE]), 4 + 7 + 2 + 2);
}

#[test]
fn ram_is_mirrored() {
    let mut machine = blank();
    put(&mut machine, 0x03FF_9000, &[1]);
    put(&mut machine, 0x0204_0000, &[2]);
    assert_eq!((words(&machine, DATA), words(&machine, EWRAM)), ([1], [2]));
    assert_eq!(machine.peek(0x0300_7FFF, 2), None);
    assert_eq!(machine.peek(ROM_BASE, 1), None);
}

#[test]
fn unmapped_memory_reads_as_the_last_fetch() {
    let code = [
        0xE590_0000, // ldr r0, [r0]
        0xE3A0_1001, // mov r1, #1
        0xE3A0_1002, // mov r1, #2
    ];
    assert_eq!(call(&mut with_arm(&code), CODE, &[0x1000_0000])[0], code[2]);
    let code = [
        0x6800, // ldr r0, [r0]
        0x2101, // movs r1, #1
        0x2102, // movs r1, #2
    ];
    assert_eq!(call(&mut with_thumb(&code), CODE | 1, &[0x1000_0000])[0], 0x2101_2102);
}

#[test]
fn the_cartridge_is_mirrored_and_reads_as_its_address_past_the_end() {
    let rom = Rom::new(vec![1, 2, 3, 4, 5, 6]);
    assert_eq!(rom.read32(0x0A00_0001), 0x0504_0302);
    assert_eq!(rom.read32(ROM_BASE + 4), 0x0003_0605);
    assert_eq!(read16(&mut Machine::new(rom), ROM_BASE + 0x2468), 0x1234);
}

#[test]
fn a_header_needs_no_logo_or_complement() {
    let mut header = [0; 0xC0];
    header[3] = 0xEA;
    assert!(!Rom::is_cartridge(&header));
    header[0xB2] = 0x96;
    assert!(Rom::is_cartridge(&header));
    assert!(!Rom::is_cartridge(&header[..0xBF]));
}

#[test]
fn flash_names_itself_and_is_programmed_and_erased() {
    const SAVE: u32 = 0x0E00_0000;
    let mut machine = Machine::new(Rom::new(b"FLASH1M_V103".to_vec()));
    let mut command = |command, (offset, value)| {
        let writes = [(0x5555, 0xAA), (0x2AAA, 0x55), (0x5555, command), (offset, value)];
        writes.into_iter().for_each(|(offset, value)| machine.poke(SAVE + offset, 1, value));
        read16(&mut machine, SAVE) & 0xFF
    };
    assert_eq!(command(0x90, (0x5555, 0xAA)), 0x62);
    command(0xF0, (0, 0xF0));
    assert_eq!(command(0xA0, (0, 7)), 7);
    assert_eq!([1, 0].map(|bank| command(0xB0, (0, bank))), [0xFF, 7]);
    command(0x80, (0x5555, 0xAA));
    machine.poke(SAVE + 0x2AAA, 1, 0x55);
    machine.poke(SAVE, 1, 0x30);
    assert_eq!(read16(&mut machine, SAVE), 0xFFFF);
}
