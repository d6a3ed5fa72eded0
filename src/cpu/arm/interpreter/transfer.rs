//! What loads and stores move, and where.

use crate::cpu::arm::Width;
use crate::cpu::arm::format::{Arm, BlockFields, Opcode};

/// What a single transfer moves. A number, so that it can be a const parameter.
pub type Datum = u8;
pub const WORD: Datum = 0;
pub const HALF: Datum = 1;
pub const SIGNED_BYTE: Datum = 2;
pub const SIGNED_HALF: Datum = 3;
pub const BYTE: Datum = 4;

/// The datum of a `Transfer`, `Swap` or `HalfwordTransfer`.
pub fn datum(format: Arm, op: Opcode) -> Datum {
    match format {
        Arm::HalfwordTransfer => (op.0 >> 5 & 3) as Datum,
        _ if op.bit(22) => BYTE,
        _ => WORD,
    }
}

/// The size of the bus cycle that moves a datum.
pub const fn width(datum: Datum) -> Width {
    match datum {
        WORD => Width::Word,
        HALF | SIGNED_HALF => Width::Half,
        _ => Width::Byte,
    }
}

/// The unsigned offset of a `Transfer` or `HalfwordTransfer`, unless a register gives it.
pub fn immediate_offset(format: Arm, op: Opcode) -> Option<u32> {
    match format {
        Arm::Transfer => (!op.bit(25)).then_some(op.0 & 0xFFF),
        _ => op.bit(22).then_some(op.0 >> 4 & 0xF0 | op.0 & 15),
    }
}

/// What a register receives when the bus answers a load from `addr` with `raw`.
///
/// A misaligned word or halfword is rotated through 32 bits, and a misaligned signed halfword is
/// the signed byte that was addressed.
#[inline]
pub fn loaded(datum: Datum, addr: u32, raw: u32) -> u32 {
    match datum {
        WORD => raw.rotate_right(8 * (addr & 3)),
        HALF => raw.rotate_right(8 * (addr & 1)),
        SIGNED_BYTE => raw as i8 as u32,
        SIGNED_HALF => (i32::from(raw as i16) >> (8 * (addr & 1))) as u32,
        _ => raw,
    }
}

/// How far from its base a block of `words` begins, and how far write-back moves the base.
pub fn block_offsets(block: BlockFields, words: u32) -> (i32, i32) {
    let bytes = 4 * words as i32;
    let skipped = if block.before == block.ascending { 4 } else { 0 };
    if block.ascending { (skipped, bytes) } else { (skipped - bytes, -bytes) }
}
