//! Each rule of the bus schedule, and each fault of the crate that the shim corrects.

use earwitness::cpu::mos6502::{Bus, Cpu, Model, Registers, Undocumented, is_nop_only_on_nmos};

/// Flat RAM that notes a read as `1234` and a write as `1234=56`.
struct Recorder {
    ram: Vec<u8>,
    log: Vec<String>,
}

impl Bus for Recorder {
    fn read(&mut self, address: u16) -> u8 {
        self.log.push(format!("{address:04X}"));
        self.ram[usize::from(address)]
    }

    fn write(&mut self, address: u16, value: u8) {
        self.log.push(format!("{address:04X}={value:02X}"));
        self.ram[usize::from(address)] = value;
    }
}

const START: Registers = Registers { pc: 0x0200, s: 0xF0, a: 0xAA, x: 0x10, y: 0x20, p: 0 };

/// Apart from `code`, every byte holds the low byte of its own address.
fn cpu(model: Model, registers: Registers, code: &[u8]) -> Cpu<Recorder> {
    let mut ram: Vec<u8> = (0..=u16::MAX).map(|address| address as u8).collect();
    ram[usize::from(registers.pc)..][..code.len()].copy_from_slice(code);
    let mut cpu = Cpu::of_model(model, Recorder { ram, log: Vec::new() });
    cpu.set_registers(registers);
    cpu
}

fn step(registers: Registers, code: &[u8]) -> (Registers, String) {
    step_on(Model::Nmos, registers, code)
}

fn step_on(model: Model, registers: Registers, code: &[u8]) -> (Registers, String) {
    let mut cpu = cpu(model, registers, code);
    assert_eq!(cpu.step(), Ok(code[0]));
    (cpu.registers(), cpu.bus().log.join(" "))
}

fn cycles(code: &[u8]) -> String {
    step(START, code).1
}

#[test]
fn one_byte_instructions_read_the_next_byte() {
    assert_eq!(cycles(&[0xE8]), "0200 0201"); // INX
    assert_eq!(cycles(&[0x0A]), "0200 0201"); // ASL A
    assert_eq!(cycles(&[0x48]), "0200 0201 01F0=AA"); // PHA
    assert_eq!(cycles(&[0x00]), "0200 0201 01F0=02 01EF=02 01EE=30 FFFE FFFF"); // BRK
}

#[test]
fn zero_page_indexing_reads_the_base_and_stays_in_the_page() {
    assert_eq!(cycles(&[0xB5, 0xF8]), "0200 0201 00F8 0008"); // LDA $F8,X
    assert_eq!(cycles(&[0x96, 0x40]), "0200 0201 0040 0060=10"); // STX $40,Y
    assert_eq!(cycles(&[0xA1, 0xEF]), "0200 0201 00EF 00FF 0000 00FF"); // LDA ($EF,X)
}

#[test]
fn indexed_loads_read_the_page_below_only_when_they_cross() {
    assert_eq!(cycles(&[0xBD, 0x00, 0x30]), "0200 0201 0202 3010"); // LDA $3000,X
    assert_eq!(cycles(&[0xB9, 0xF0, 0xFF]), "0200 0201 0202 FF10 0010"); // LDA $FFF0,Y
    assert_eq!(cycles(&[0xB1, 0x40]), "0200 0201 0040 0041 4160"); // LDA ($40),Y
    assert_eq!(cycles(&[0xB1, 0xF0]), "0200 0201 00F0 00F1 F110 F210"); // LDA ($F0),Y
}

#[test]
fn indexed_stores_always_read_first() {
    assert_eq!(cycles(&[0x9D, 0x00, 0x30]), "0200 0201 0202 3010 3010=AA"); // STA $3000,X
    assert_eq!(cycles(&[0x99, 0xF0, 0x30]), "0200 0201 0202 3010 3110=AA"); // STA $30F0,Y
    assert_eq!(cycles(&[0x91, 0x40]), "0200 0201 0040 0041 4160 4160=AA"); // STA ($40),Y
}

#[test]
fn read_modify_write_writes_the_old_value_first() {
    assert_eq!(cycles(&[0xE6, 0x40]), "0200 0201 0040 0040=40 0040=41"); // INC $40
}

#[test]
fn indexed_read_modify_write_takes_seven_cycles_even_across_a_page() {
    // DEC $30F8,X
    assert_eq!(cycles(&[0xDE, 0xF8, 0x30]), "0200 0201 0202 3008 3108 3108=08 3108=07");
}

#[test]
fn pulls_read_the_stack_before_it_moves() {
    assert_eq!(cycles(&[0x68]), "0200 0201 01F0 01F1"); // PLA
    assert_eq!(cycles(&[0x28]), "0200 0201 01F0 01F1"); // PLP
    assert_eq!(cycles(&[0x40]), "0200 0201 01F0 01F1 01F2 01F3"); // RTI
    assert_eq!(cycles(&[0x60]), "0200 0201 01F0 01F1 01F2 F2F1"); // RTS
}

#[test]
fn taken_branches_read_the_next_opcode_and_then_the_wrong_page() {
    assert_eq!(cycles(&[0xF0, 0x10]), "0200 0201"); // BEQ, not taken
    assert_eq!(cycles(&[0xD0, 0x00]), "0200 0201 0202"); // BNE to the next instruction
    assert_eq!(cycles(&[0xD0, 0xF0]), "0200 0201 0202 02F2"); // BNE $01F2
}

#[test]
fn an_indirect_jump_does_not_carry_into_the_next_page() {
    assert_eq!(cycles(&[0x6C, 0xFF, 0x30]), "0200 0201 0202 30FF 3000");
}

#[test]
fn jsr_fetches_its_high_byte_after_its_pushes() {
    assert_eq!(cycles(&[0x20, 0x34, 0x12]), "0200 0201 01F0 01F0=02 01EF=02 0202");
    let (overwritten, _) = step(Registers { pc: 0x01EE, ..START }, &[0x20, 0x34, 0x12]);
    assert_eq!(overwritten.pc, 0x0134);
}

#[test]
fn decimal_flags_come_from_before_the_adjustment() {
    const N: u8 = 0x80;
    const V: u8 = 0x40;
    const D: u8 = 0x08;
    const Z: u8 = 0x02;
    const C: u8 = 0x01;
    const ADC: u8 = 0x69;
    const SBC: u8 = 0xE9;
    for (opcode, a, operand, carry, result, flags) in [
        (ADC, 0x99, 0x01, 0, 0x00, N | C),
        (ADC, 0x79, 0x00, C, 0x80, N | V),
        (ADC, 0x80, 0x80, 0, 0x60, V | Z | C),
        (SBC, 0x00, 0x21, C, 0x79, N),
        (SBC, 0x10, 0x0A, C, 0x00, C),
    ] {
        // The zero-page form is 4 below the immediate, and finds the same operand.
        for opcode in [opcode, opcode - 4] {
            let (after, _) = step(Registers { a, p: D | carry, ..START }, &[opcode, operand]);
            assert_eq!((after.a, after.p), (result, D | flags), "{opcode:02X} {a:02X}");
        }
    }
}

#[test]
fn only_opcodes_that_jam_or_vary_are_refused() {
    let jams = [0x02, 0x12, 0x22, 0x32, 0x42, 0x52, 0x62, 0x72, 0x92, 0xB2, 0xD2, 0xF2];
    let nmos = [&jams[..], &[0x8B, 0x93, 0x9B, 0x9C, 0x9E, 0x9F, 0xAB]].concat();
    for (model, refused) in [(Model::Nmos, nmos), (Model::Cmos, vec![0x5C])] {
        for opcode in 0..=255 {
            let refusal = Undocumented { address: START.pc, opcode };
            let expected = (!refused.contains(&opcode)).then_some(opcode).ok_or(refusal);
            assert_eq!(cpu(model, START, &[opcode]).step(), expected);
            assert_eq!(model.executes(opcode), expected.is_ok());
        }
    }
    assert_eq!((0..=255).filter(|&opcode| is_nop_only_on_nmos(opcode)).count(), 17);
}

#[test]
fn undocumented_opcodes_have_the_cycles_of_their_documented_kin() {
    assert_eq!(cycles(&[0x0C, 0x30, 0xC0]), "0200 0201 0202 C030"); // NOP abs
    assert_eq!(cycles(&[0x1C, 0xF8, 0x12]), "0200 0201 0202 1208 1308"); // NOP abs,X
    assert_eq!(cycles(&[0xDB, 0x10, 0x12]), "0200 0201 0202 1230 1230 1230=30 1230=2F"); // DCP
    let (after, _) = step(START, &[0xA7, 0x85]); // LAX $85
    assert_eq!((after.a, after.x, after.p), (0x85, 0x85, 0x80));
    // In decimal mode, ISC $08 takes 9 from $20, and ARR adjusts both digits.
    assert_eq!(step(Registers { a: 0x20, p: 0x09, ..START }, &[0xE7, 0x08]).0.a, 0x11);
    assert_eq!(step(Registers { a: 0xFF, p: 0x08, ..START }, &[0x6B, 0x99]).0.a, 0xA2);
}

#[test]
fn the_65c02_has_its_own_bus_cycles() {
    for (code, expected) in [
        (&[0xEE, 0x30, 0xC0][..], "0200 0201 0202 C030 C030 C030=31"), // INC abs
        (&[0xBD, 0xF8, 0x12], "0200 0201 0202 0202 1308"),             // LDA abs,X
        (&[0x91, 0x10], "0200 0201 0010 0011 0201 1130=AA"),           // STA (zp),Y
        (&[0x1E, 0x00, 0x12], "0200 0201 0202 1210 1210 1210=20"),     // ASL abs,X
        (&[0x6C, 0xFF, 0x12], "0200 0201 0202 12FF 1200 1300"),        // JMP (abs)
        (&[0x80, 0x00], "0200 0201 0202"),                             // BRA
        (&[0x8F, 0x01, 0x10], "0200 0201 0001 0001 0202 0203"),        // BBS0
        (&[0x03], "0200"),
    ] {
        assert_eq!(step_on(Model::Cmos, START, code).1, expected);
    }
    // Decimal mode takes a cycle more, for flags that are true to the result.
    let (after, cycles) = step_on(Model::Cmos, Registers { a: 0x99, p: 8, ..START }, &[0x65, 1]);
    assert_eq!((after.a, after.p, cycles.as_str()), (0, 0x0B, "0200 0201 0001 0001"));
}
