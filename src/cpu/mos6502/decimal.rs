//! N, V and Z in decimal mode. The crate computes the right decimal result and takes the flags from
//! it, but the NMOS 6502 takes them before the digits are adjusted.

use mos6502::registers::Status;

/// Sets the flags of `a + operand + carry`.
pub(super) fn correct_sum(status: &mut Status, a: u8, operand: u8, carry: bool) {
    let low = (a & 15) + (operand & 15) + u8::from(carry);
    // N and V see the carry out of the low digit, but not the high digit's adjustment.
    let high = (a & 0xF0).wrapping_add(operand & 0xF0).wrapping_add(u8::from(low > 9) << 4);
    set(status, a, operand, high, binary_sum(a, operand, carry));
}

/// Sets the flags of `a - operand - !carry`, which are those of binary mode.
pub(super) fn correct_difference(status: &mut Status, a: u8, operand: u8, carry: bool) {
    let difference = binary_sum(a, !operand, carry);
    set(status, a, !operand, difference, difference);
}

fn binary_sum(a: u8, addend: u8, carry: bool) -> u8 {
    a.wrapping_add(addend).wrapping_add(carry.into())
}

fn set(status: &mut Status, a: u8, addend: u8, signed: u8, binary: u8) {
    status.set(Status::PS_NEGATIVE, signed & 0x80 != 0);
    status.set(Status::PS_OVERFLOW, (a ^ signed) & (addend ^ signed) & 0x80 != 0);
    status.set(Status::PS_ZERO, binary == 0);
}
