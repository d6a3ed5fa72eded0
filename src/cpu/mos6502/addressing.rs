//! The cycles between an opcode's fetch and the use of its operand.

use mos6502::instruction::{AddressingMode, Instruction, OpInput};
use mos6502::registers::Registers;

use super::{Bus, opcodes};

/// Reads the byte at the PC and steps past it.
pub(super) fn fetch(registers: &mut Registers, bus: &mut impl Bus) -> u8 {
    let pc = registers.program_counter;
    registers.program_counter = pc.wrapping_add(1);
    bus.read(pc)
}

/// `address` as it stands before a carry reaches its high byte, which is still that of `base`.
pub(super) fn before_carry(base: u16, address: u16) -> u16 {
    base & 0xFF00 | address & 0x00FF
}

/// Finds the operand, leaving the PC at the next instruction.
#[inline(always)]
pub(super) fn operand(
    instruction: Instruction,
    mode: AddressingMode,
    registers: &mut Registers,
    bus: &mut impl Bus,
) -> OpInput {
    use AddressingMode as Mode;

    // The byte after the opcode is read while the opcode is decoded, needed or not.
    if matches!(mode, Mode::Implied | Mode::Accumulator) {
        bus.read(registers.program_counter);
        return OpInput::UseImplied;
    }
    let first = fetch(registers, bus);
    let (x, y) = (registers.index_x, registers.index_y);
    let mut absolute = |bus: &mut _| u16::from_le_bytes([first, fetch(registers, bus)]);
    let address = match mode {
        Mode::Immediate => return OpInput::UseImmediate(first),
        Mode::Relative => return OpInput::UseRelative(first as i8 as u16),
        Mode::ZeroPage => first.into(),
        Mode::ZeroPageX => zero_page_indexed(first, x, bus),
        Mode::ZeroPageY => zero_page_indexed(first, y, bus),
        Mode::Absolute => absolute(bus),
        Mode::AbsoluteX => indexed(absolute(bus), x, instruction, bus),
        Mode::AbsoluteY => indexed(absolute(bus), y, instruction, bus),
        Mode::BuggyIndirect => pointer(absolute(bus), bus),
        Mode::IndexedIndirectX => pointer(zero_page_indexed(first, x, bus), bus),
        Mode::IndirectIndexedY => indexed(pointer(first.into(), bus), y, instruction, bus),
        _ => unreachable!("no documented NMOS opcode has the mode {mode:?}"),
    };
    // The crate wants `page_crossed` only for its count of cycles.
    OpInput::UseAddress { address, page_crossed: false }
}

/// The base is read while the index is added.
fn zero_page_indexed(base: u8, index: u8, bus: &mut impl Bus) -> u16 {
    bus.read(base.into());
    base.wrapping_add(index).into()
}

/// The CPU reads before it has carried into the high byte. If a load needs no carry, that read is
/// the real one. A write cannot be undone, so an instruction that writes always makes the extra
/// read first.
fn indexed(base: u16, index: u8, instruction: Instruction, bus: &mut impl Bus) -> u16 {
    let address = base.wrapping_add(index.into());
    let early = before_carry(base, address);
    if early != address || opcodes::writes(instruction) {
        bus.read(early);
    }
    address
}

/// Quirk: both bytes come from one page, for `JMP ($xxFF)` as for a pointer at $FF.
fn pointer(at: u16, bus: &mut impl Bus) -> u16 {
    u16::from_le_bytes([bus.read(at), bus.read(before_carry(at, at.wrapping_add(1)))])
}
