//! The cycles between an opcode's fetch and the use of its operand.

use mos6502::instruction::{AddressingMode, Instruction, OpInput};
use mos6502::registers::Registers;

use super::{Bus, opcodes};

/// Reads the byte at the PC and steps past it.
#[inline(always)]
pub(super) fn next_byte(registers: &mut Registers, bus: &mut impl Bus) -> u8 {
    let pc = registers.program_counter;
    registers.program_counter = pc.wrapping_add(1);
    bus.fetch(pc)
}

/// `address` as it stands before a carry reaches its high byte, which is still that of `base`.
pub(super) fn before_carry(base: u16, address: u16) -> u16 {
    base & 0xFF00 | address & 0x00FF
}

/// Finds the operand, leaving the PC at the next instruction.
#[inline(always)]
pub(super) fn operand<const CMOS: bool>(
    instruction: Instruction,
    mode: AddressingMode,
    registers: &mut Registers,
    bus: &mut impl Bus,
) -> OpInput {
    use AddressingMode as Mode;

    // The byte after the opcode is read while the opcode is decoded, needed or not.
    let second = registers.program_counter;
    if matches!(mode, Mode::Implied | Mode::Accumulator) {
        bus.fetch(second);
        return OpInput::UseImplied;
    }
    let first = next_byte(registers, bus);
    let (x, y, third) = (registers.index_x, registers.index_y, second.wrapping_add(1));
    let mut absolute = |bus: &mut _| u16::from_le_bytes([first, next_byte(registers, bus)]);
    let address = match mode {
        Mode::Immediate => return OpInput::UseImmediate(first),
        Mode::Relative => return OpInput::UseRelative(first as i8 as u16),
        Mode::ZeroPage => first.into(),
        Mode::ZeroPageX => zero_page_indexed(first, x, bus),
        Mode::ZeroPageY => zero_page_indexed(first, y, bus),
        Mode::Absolute => absolute(bus),
        Mode::AbsoluteX => indexed::<CMOS>(absolute(bus), x, instruction, third, bus),
        Mode::AbsoluteY => indexed::<CMOS>(absolute(bus), y, instruction, third, bus),
        Mode::BuggyIndirect => pointer(absolute(bus), bus),
        Mode::IndexedIndirectX => pointer(zero_page_indexed(first, x, bus), bus),
        Mode::IndirectIndexedY => {
            indexed::<CMOS>(pointer(first.into(), bus), y, instruction, second, bus)
        }
        Mode::ZeroPageIndirect => pointer(first.into(), bus),
        Mode::Indirect => {
            // The 65C02 reads the high byte as the 6502 does, and then again from the right page.
            let at = absolute(bus);
            let low = bus.read(at);
            bus.fetch(before_carry(at, at.wrapping_add(1)));
            u16::from_le_bytes([low, bus.read(at.wrapping_add(1))])
        }
        Mode::AbsoluteIndexedIndirect => {
            let at = absolute(bus).wrapping_add(x.into());
            bus.fetch(second);
            u16::from_le_bytes([bus.read(at), bus.read(at.wrapping_add(1))])
        }
        _ => unreachable!("no opcode that comes here has the mode {mode:?}"),
    };
    // The crate wants `page_crossed` only for its count of cycles.
    OpInput::UseAddress { address, page_crossed: false }
}

/// The base is read while the index is added.
#[inline(always)]
fn zero_page_indexed(base: u8, index: u8, bus: &mut impl Bus) -> u16 {
    bus.fetch(base.into());
    base.wrapping_add(index).into()
}

/// The 6502 reads before it has carried into the high byte. If a load needs no carry, that read is
/// the real one. A write cannot be undone, so an instruction that writes always makes the extra
/// read first. The 65C02 reads `last_byte` of the instruction again instead, and its shifts wait
/// only for a carry.
#[inline(always)]
fn indexed<const CMOS: bool>(
    base: u16,
    index: u8,
    instruction: Instruction,
    last_byte: u16,
    bus: &mut impl Bus,
) -> u16 {
    let address = base.wrapping_add(index.into());
    let early = before_carry(base, address);
    if early != address || opcodes::writes(instruction) && !(CMOS && opcodes::shifts(instruction)) {
        bus.fetch(if CMOS { last_byte } else { early });
    }
    address
}

/// Quirk: both bytes come from one page, for `JMP ($xxFF)` as for a pointer at $FF.
#[inline(always)]
fn pointer(at: u16, bus: &mut impl Bus) -> u16 {
    u16::from_le_bytes([bus.read(at), bus.read(before_carry(at, at.wrapping_add(1)))])
}
