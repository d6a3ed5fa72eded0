//! Each rule of the bus schedule, and each fault of the crate that the shim corrects.

use earwitness::cpu::mos6502::{Bus, Cpu, Registers, Undocumented, is_documented};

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
fn cpu(registers: Registers, code: &[u8]) -> Cpu<Recorder> {
    let mut ram: Vec<u8> = (0..=u16::MAX).map(|address| address as u8).collect();
    ram[usize::from(registers.pc)..][..code.len()].copy_from_slice(code);
    let mut cpu = Cpu::new(Recorder { ram, log: Vec::new() });
    cpu.set_registers(registers);
    cpu
}

fn step(registers: Registers, code: &[u8]) -> (Registers, String) {
    let mut cpu = cpu(registers, code);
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
fn exactly_the_151_documented_opcodes_execute() {
    assert_eq!((0..=255).filter(|&opcode| is_documented(opcode)).count(), 151);
    for opcode in 0..=255 {
        let refusal = Undocumented { address: START.pc, opcode };
        let expected = is_documented(opcode).then_some(opcode).ok_or(refusal);
        assert_eq!(cpu(START, &[opcode]).step(), expected);
    }
}
