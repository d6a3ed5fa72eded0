//! Which opcodes each processor executes, and what each does to its operand.

use mos6502::Variant;
use mos6502::instruction::{AddressingMode, Instruction, Mos65C02, Nmos6502};

/// The processors of the Apple II family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Model {
    /// The NMOS 6502 of the II, the II+ and the first IIe.
    #[default]
    Nmos,
    /// The 65C02 of the enhanced IIe, with Rockwell's bit instructions.
    Cmos,
}

impl Model {
    /// The number on the part, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nmos => "6502",
            Self::Cmos => "65c02",
        }
    }

    /// The inverse of [`Self::name`], in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Nmos, Self::Cmos].into_iter().find(|it| it.name().eq_ignore_ascii_case(name))
    }

    /// Whether `opcode` is executed. The others jam the part, or differ from one part to the next.
    pub fn executes(self, opcode: u8) -> bool {
        decode(self == Self::Cmos, opcode).is_some()
    }
}

/// Whether `opcode` is an undocumented NOP on the 6502, and an instruction on the 65C02.
pub fn is_nop_only_on_nmos(opcode: u8) -> bool {
    let is_nop = |is_cmos| decode(is_cmos, opcode).is_some_and(|(it, _)| does_nothing(it));
    is_nop(false) && !is_nop(true) && Model::Cmos.executes(opcode)
}

#[inline(always)]
pub(super) fn decode(is_cmos: bool, opcode: u8) -> Option<(Instruction, AddressingMode)> {
    match (is_cmos, opcode) {
        // The NMOS results depend on the chip and its temperature. For the 65C02's $5C, the
        // datasheet gives 8 cycles and the vectors 4.
        (false, 0x8B | 0x93 | 0x9B | 0x9C | 0x9E | 0x9F | 0xAB) | (true, 0x5C) => None,
        (false, _) => Nmos6502::decode(opcode).filter(|(it, _)| *it != Instruction::JAM),
        // WAI and STP are only on WDC's parts, which Apple did not use.
        (true, 0xCB | 0xDB) => Some((Instruction::NOP1, AddressingMode::Implied)),
        (true, 0xDC | 0xFC) => Some((Instruction::NOPA, AddressingMode::Absolute)),
        (true, _) => Mos65C02::<true, false>::decode(opcode),
    }
}

#[inline(always)]
pub(super) fn does_nothing(instruction: Instruction) -> bool {
    use Instruction::{NOP, NOP1, NOPA, NOPAX, NOPI, NOPZ, NOPZX};
    matches!(instruction, NOP | NOP1 | NOPI | NOPZ | NOPZX | NOPA | NOPAX)
}

#[inline(always)]
pub(super) fn shifts(instruction: Instruction) -> bool {
    use Instruction::{ASL, LSR, ROL, ROR};
    matches!(instruction, ASL | LSR | ROL | ROR)
}

/// Whether the instruction reads its operand, changes it and writes it back.
#[inline(always)]
pub(super) fn modifies(instruction: Instruction) -> bool {
    use Instruction::{DCP, DEC, INC, ISC, RLA, RMB, RRA, SLO, SMB, SRE, TRB, TSB};
    shifts(instruction)
        || matches!(instruction, INC | DEC | TRB | TSB | RMB(_) | SMB(_))
        || matches!(instruction, SLO | RLA | SRE | RRA | DCP | ISC)
}

#[inline(always)]
pub(super) fn writes(instruction: Instruction) -> bool {
    use Instruction::{SAX, STA, STX, STY, STZ};
    matches!(instruction, STA | STX | STY | STZ | SAX) || modifies(instruction)
}

#[inline(always)]
pub(super) fn pulls(instruction: Instruction) -> bool {
    use Instruction::{PLA, PLP, PLX, PLY, RTI, RTS};
    matches!(instruction, PLA | PLP | PLX | PLY | RTI | RTS)
}
