//! Each place where `armv4t_emu` alone differs from an ARM7TDMI.

use earwitness::gba::{FRAME_CYCLES, Fault, Machine, Stop};

use crate::support::{CODE, DATA, DISPSTAT, IE, IME, call, put, with_arm, with_thumb, words};

const PATTERN: [u32; 2] = [0x4433_8211, 0x8877_6655];
const MOV_R0_1: u32 = 0xE3A0_0001;

fn run(mut machine: Machine, entry: u32, args: &[u32]) -> [u32; 4] {
    put(&mut machine, DATA, &PATTERN);
    call(&mut machine, entry, args)
}

fn arm(code: &[u32], args: &[u32]) -> [u32; 4] {
    run(with_arm(code), CODE, args)
}

fn thumb(code: &[u16], args: &[u32]) -> [u32; 4] {
    run(with_thumb(code), CODE | 1, args)
}

/// NZCV after `opcode`, which starts with C and V set.
fn flags_after(opcode: u32, args: &[u32]) -> u32 {
    let code = [
        0xE328_F203, // msr cpsr_f, #0x30000000
        opcode,
        0xE10F_0000, // mrs r0, cpsr
    ];
    arm(&code, args)[0] >> 28
}

#[test]
fn multiplies_keep_carry_and_overflow() {
    assert_eq!(flags_after(0xE010_0392, &[0, 0, 0, 5]), 0b0111); // muls r0, r2, r3
    assert_eq!(flags_after(0xE0D1_0392, &[0, 0, u32::MAX, 5]), 0b1011); // smulls r0, r1, r2, r3
    let code = [
        0x4280, // cmp r0, r0
        0x4349, // muls r1, r1, r1
        0x4140, // adcs r0, r0
    ];
    assert_eq!(thumb(&code, &[0, 3])[..2], [1, 9]);
}

#[test]
fn an_immediate_sets_carry_only_if_it_is_rotated() {
    assert_eq!(flags_after(0xE3B0_0001, &[]), 0b0011); // movs r0, #1
    assert_eq!(flags_after(0xE3B0_0C01, &[]), 0b0001); // movs r0, #0x100
    assert_eq!(flags_after(0xE290_0001, &[0]), 0b0000); // adds r0, r0, #1
}

#[test]
fn halfword_loads_at_odd_addresses_rotate_or_take_the_byte() {
    let code = [
        0xE1D0_20B1, // ldrh r2, [r0, #1]
        0xE190_30F1, // ldrsh r3, [r0, r1]
        0xE0D0_10B1, // ldrh r1, [r0], #1
    ];
    assert_eq!(arm(&code, &[DATA, 1]), [DATA + 1, 0x8211, 0x1100_0082, 0xFFFF_FF82]);
    let code = [
        0x8802, // ldrh r2, [r0, #0]
        0x5E43, // ldrsh r3, [r0, r1]
    ];
    assert_eq!(thumb(&code, &[DATA + 1, 0])[2..], [0x1100_0082, 0xFFFF_FF82]);
}

#[test]
fn a_misaligned_swap_rotates() {
    let code = [
        0xE100_2091, // swp r2, r1, [r0]
    ];
    assert_eq!(arm(&code, &[DATA + 1])[2], 0x1144_3382);
}

#[test]
fn a_misaligned_load_multiple_does_not_rotate_and_keeps_the_low_bits() {
    let expected = [DATA + 11, PATTERN[0], PATTERN[1]];
    assert_eq!(arm(&[0xE8B0_0006], &[DATA + 3])[..3], expected); // ldmia r0!, {r1, r2}
    assert_eq!(thumb(&[0xC806], &[DATA + 3])[..3], expected);
}

#[test]
fn an_empty_list_stores_the_pc_and_moves_the_base_sixteen_words() {
    let mut machine = with_arm(&[0xE920_0000]); // stmdb r0!, {}
    assert_eq!(call(&mut machine, CODE, &[DATA + 0x40])[0], DATA);
    assert_eq!(words(&machine, DATA), [CODE + 12]);

    let mut machine = with_thumb(&[0xC000]); // stmia r0!, {}
    assert_eq!(call(&mut machine, CODE | 1, &[DATA])[0], DATA + 0x40);
    assert_eq!(words(&machine, DATA), [CODE + 6]);
}

#[test]
fn an_empty_list_loads_the_pc() {
    let mut machine = with_arm(&[0xE8B0_0000, MOV_R0_1]); // ldmia r0!, {}
    put(&mut machine, DATA, &[CODE + 8]);
    assert_eq!(call(&mut machine, CODE, &[DATA])[0], DATA + 0x40);
}

#[test]
fn the_pc_reads_two_instructions_ahead() {
    assert_eq!(arm(&[0xE12F_FF1F, MOV_R0_1], &[7])[0], 7); // bx pc
    let code = [
        0x448F, // add pc, r1
        0x2001, // movs r0, #1
    ];
    assert_eq!(thumb(&code, &[7, 0])[0], 7);
    // cmp pc, r1 and cmp pc, pc
    for compare in [0x458F, 0x45FF] {
        let code = [
            compare, 0xD000, // beq .+4
            0x2001, // movs r0, #1
        ];
        assert_eq!(thumb(&code, &[7, CODE + 4])[0], 7);
    }
}

#[test]
fn loading_the_pc_drops_its_low_bits() {
    let code = [
        0xE51F_F004, // ldr pc, [pc, #-4]
        CODE + 11,
        0xE1A0_000F, // mov r0, pc
    ];
    assert_eq!(arm(&code, &[])[0], CODE + 16);
}

#[test]
fn exception_entry_keeps_the_fiq_mask() {
    let mut machine = with_arm(&[
        0xE321_F05F, // msr cpsr_c, #0x5F
        0xEAFF_FFFE, // b .
    ]);
    let handler = [
        0xE10F_0000, // mrs r0, cpsr
        0xEAFF_FFFE, // b .
    ];
    put(&mut machine, DATA, &handler);
    machine.poke(0x0300_7FFC, 4, DATA);
    machine.poke(DISPSTAT, 2, 8);
    machine.poke(IE, 2, 1);
    machine.poke(IME, 2, 1);
    machine.begin_call(CODE, &[]);
    assert_eq!(machine.run(FRAME_CYCLES), Ok(Stop::Reached));
    assert_eq!(machine.register(0), 0xD2);
}

#[test]
fn invalid_mode_bits_leave_the_mode_alone() {
    let code = [
        0xE321_F000, // msr cpsr_c, #0
        0xE361_F000, // msr spsr_c, #0
        0xE10F_0000, // mrs r0, cpsr
        0xE321_F013, // msr cpsr_c, #0x13
        0xE361_F000, // msr spsr_c, #0
        0xE25F_F004, // subs pc, pc, #4
        0xE10F_1000, // mrs r1, cpsr
        0xE321_F01F, // msr cpsr_c, #0x1F
    ];
    assert_eq!(arm(&code, &[])[..2], [0x1F, 0x13]);
}

#[test]
fn condition_fifteen_never_passes() {
    assert_eq!(arm(&[MOV_R0_1 | 0xF000_0000], &[7])[0], 7);
}

#[test]
fn coprocessor_and_later_instructions_are_undefined() {
    // MCR, MRC, STRD, BLX, and a hole among the multiplies.
    for opcode in [0xEE00_0F10, 0xEE10_0F10, 0xE1C0_00F0, 0xE12F_FF30, 0xE050_0090] {
        let mut machine = with_arm(&[opcode]);
        machine.begin_call(CODE, &[]);
        assert_eq!(machine.run(100), Err(Fault::UndefinedInstruction { addr: CODE, opcode }));
    }
}

#[test]
fn a_patch_misses_the_two_opcodes_already_fetched() {
    let code = [
        0xE881_001C, // stmia r1, {r2, r3, r4}
        0xE280_0001, // add r0, r0, #1
        0xE280_0002, // add r0, r0, #2
        0xE280_0004, // add r0, r0, #4
    ];
    // r2 to r4 are zero, which is an instruction that does nothing here.
    assert_eq!(arm(&code, &[0, CODE + 4])[0], 3);
}

#[test]
fn the_second_half_of_a_long_branch_works_alone() {
    let code = [
        0x4672, // mov r2, lr
        0x468E, // mov lr, r1
        0xF800, // bl lr + 0
        0x4710, // bx r2
        0x4670, // mov r0, lr
    ];
    assert_eq!(thumb(&code, &[0, CODE + 8])[0], CODE + 7);
}
