//! Decimal mode, where the crate's results differ from the parts'. It takes N, V and Z from the
//! adjusted result, while the NMOS 6502 takes them before the digits are adjusted.

use mos6502::registers::{Registers, Status};

/// Corrects the result of `a + operand + carry`.
pub(super) fn correct_sum(cpu: &mut Registers, is_cmos: bool, a: u8, operand: u8, carry: bool) {
    let low = (a & 15) + (operand & 15) + u8::from(carry);
    // N and V see the carry out of the low digit, but not the high digit's adjustment.
    let high = (a & 0xF0).wrapping_add(operand & 0xF0).wrapping_add(u8::from(low > 9) << 4);
    set_flags(cpu, is_cmos, [a, operand], high, binary_sum(a, operand, carry));
}

/// Corrects the result of `a - operand - !carry`, whose NMOS flags are those of binary mode.
pub(super) fn correct_difference(
    cpu: &mut Registers,
    is_cmos: bool,
    a: u8,
    operand: u8,
    carry: bool,
) {
    let difference = binary_sum(a, !operand, carry);
    if is_cmos {
        // It adjusts the whole byte, which gives another result where a digit is above 9.
        let borrows =
            |mask: u8| u16::from(a & mask) < u16::from(operand & mask) + u16::from(!carry);
        let adjustment = 0x60 * u8::from(borrows(0xFF)) + 6 * u8::from(borrows(0x0F));
        cpu.accumulator = difference.wrapping_sub(adjustment);
    }
    set_flags(cpu, is_cmos, [a, !operand], difference, difference);
}

/// Corrects A and C after the undocumented ARR, which has rotated `anded`.
pub(super) fn correct_rotation(cpu: &mut Registers, anded: u8) {
    let is_over = |digit: u8| digit + (digit & 1) > 5;
    let mut result = cpu.accumulator;
    if is_over(anded & 15) {
        result = result & 0xF0 | result.wrapping_add(6) & 15;
    }
    cpu.status.set(Status::PS_CARRY, is_over(anded >> 4));
    cpu.accumulator = result.wrapping_add(0x60 * u8::from(is_over(anded >> 4)));
}

fn binary_sum(a: u8, addend: u8, carry: bool) -> u8 {
    a.wrapping_add(addend).wrapping_add(carry.into())
}

fn set_flags(cpu: &mut Registers, is_cmos: bool, [a, addend]: [u8; 2], signed: u8, binary: u8) {
    let (for_sign, for_zero) =
        if is_cmos { (cpu.accumulator, cpu.accumulator) } else { (signed, binary) };
    cpu.status.set(Status::PS_NEGATIVE, for_sign & 0x80 != 0);
    cpu.status.set(Status::PS_OVERFLOW, (a ^ signed) & (addend ^ signed) & 0x80 != 0);
    cpu.status.set(Status::PS_ZERO, for_zero == 0);
}
