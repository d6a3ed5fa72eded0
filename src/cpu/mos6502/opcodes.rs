//! Which opcodes exist, and what each does to its operand.

use mos6502::Variant;
use mos6502::instruction::{AddressingMode, Instruction, Nmos6502};

/// The datasheet's matrix: a row for each high digit, and low digits 0 to F from left to right.
const DOCUMENTED: [u16; 16] = [
    0b1100_0110_1110_0110,
    0b1100_0110_1100_0110,
    0b1100_1110_1110_1110,
    0b1100_0110_1100_0110,
    0b1100_0110_1110_1110,
    0b1100_0110_1100_0110,
    0b1100_0110_1110_1110,
    0b1100_0110_1100_0110,
    0b0100_1110_1010_1110,
    0b1100_1110_1110_0100,
    0b1110_1110_1110_1110,
    0b1100_1110_1110_1110,
    0b1100_1110_1110_1110,
    0b1100_0110_1100_0110,
    0b1100_1110_1110_1110,
    0b1100_0110_1100_0110,
];

/// Whether `opcode` is one of the 151 that the CPU executes.
pub fn is_documented(opcode: u8) -> bool {
    DOCUMENTED[usize::from(opcode >> 4)] & (0x8000 >> (opcode & 15)) != 0
}

#[inline(always)]
pub(super) fn decode(opcode: u8) -> Option<(Instruction, AddressingMode)> {
    Nmos6502::decode(opcode).filter(|_| is_documented(opcode))
}

/// Whether the instruction reads its operand, changes it and writes it back.
pub(super) fn modifies(instruction: Instruction) -> bool {
    use Instruction::{ASL, DEC, INC, LSR, ROL, ROR};
    matches!(instruction, ASL | LSR | ROL | ROR | INC | DEC)
}

pub(super) fn writes(instruction: Instruction) -> bool {
    use Instruction::{STA, STX, STY};
    matches!(instruction, STA | STX | STY) || modifies(instruction)
}

pub(super) fn pulls(instruction: Instruction) -> bool {
    use Instruction::{PLA, PLP, RTI, RTS};
    matches!(instruction, PLA | PLP | RTI | RTS)
}
