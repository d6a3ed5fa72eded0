//! The registers of the current mode, the flags, and the banks of the other modes.

use std::ops::{Index, IndexMut};

use crate::cpu::arm::format::Opcode;
use crate::cpu::arm::psr;

/// A register's number. As an enum it indexes the file with neither a mask nor a bounds check.
#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Reg { R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, Sp, Lr, Pc }

impl Reg {
    /// The register that the low four bits of `n` name.
    #[inline]
    pub fn of(n: u32) -> Self {
        // A match compiles to nothing, where a table would be looked up.
        match n & 15 {
            0 => Self::R0,
            1 => Self::R1,
            2 => Self::R2,
            3 => Self::R3,
            4 => Self::R4,
            5 => Self::R5,
            6 => Self::R6,
            7 => Self::R7,
            8 => Self::R8,
            9 => Self::R9,
            10 => Self::R10,
            11 => Self::R11,
            12 => Self::R12,
            13 => Self::Sp,
            14 => Self::Lr,
            _ => Self::Pc,
        }
    }

    /// The register in the field of `op` that starts at bit `n`.
    #[inline]
    pub fn field(op: Opcode, n: u32) -> Self {
        Self::of(op.0 >> n)
    }
}

/// The registers that a block transfer names, lowest first.
#[inline]
pub fn listed(mut list: u32) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let lowest = (list != 0).then(|| Reg::of(list.trailing_zeros()));
        list &= list.wrapping_sub(1);
        lowest
    })
}

/// NZCV, kept apart so that setting them takes no packing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flags {
    /// N is the sign of this value, and Z is whether its low word is zero. It is usually the latest
    /// result.
    sign_and_value: i64,
    pub carry: bool,
    pub overflow: bool,
}

impl Flags {
    fn from_psr(psr: u32) -> Self {
        let [negative, zero, carry, overflow] = [31, 30, 29, 28].map(|bit| psr >> bit & 1 != 0);
        let mut flags = Self { sign_and_value: 0, carry, overflow };
        flags.set_negative_and_zero(negative, zero);
        flags
    }

    fn to_psr(self) -> u32 {
        let flags = [self.negative(), self.zero(), self.carry, self.overflow];
        flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag)) << 28
    }

    /// Sets N and Z.
    #[inline]
    pub fn set_from_result(&mut self, result: u32) {
        self.sign_and_value = (result as i32).into();
    }

    pub fn set_negative_and_zero(&mut self, negative: bool, zero: bool) {
        self.sign_and_value = i64::from(negative) << 63 | i64::from(!zero);
    }

    #[inline]
    fn negative(&self) -> bool {
        self.sign_and_value < 0
    }

    #[inline]
    fn zero(&self) -> bool {
        self.sign_and_value as u32 == 0
    }

    /// Whether a four-bit condition holds. On ARMv4 the last one means "never".
    #[inline]
    pub fn satisfy(&self, condition: u8) -> bool {
        let holds = match condition >> 1 {
            0 => self.zero(),
            1 => self.carry,
            2 => self.negative(),
            3 => self.overflow,
            4 => self.carry & !self.zero(),
            5 => self.negative() == self.overflow,
            6 => !self.zero() & (self.negative() == self.overflow),
            _ => true,
        };
        holds == (condition & 1 == 0)
    }
}

/// The registers and flags of the current mode. r15 holds the value that the executing instruction
/// reads.
#[derive(Clone, PartialEq, Eq)]
pub struct Registers {
    file: [u32; 16],
    pub flags: Flags,
}

impl Index<Reg> for Registers {
    type Output = u32;

    #[inline]
    fn index(&self, reg: Reg) -> &u32 {
        &self.file[reg as usize]
    }
}

impl IndexMut<Reg> for Registers {
    #[inline]
    fn index_mut(&mut self, reg: Reg) -> &mut u32 {
        &mut self.file[reg as usize]
    }
}

const USER_BANK: usize = 0;
const FIQ_BANK: usize = 1;

/// All 37 registers.
#[derive(Clone, PartialEq, Eq)]
pub struct Banked {
    pub current: Registers,
    /// The CPSR without its flags.
    control: u32,
    /// r8 to r12 of FIQ mode. While FIQ mode is current, this holds those of the other modes.
    hidden_high: [u32; 5],
    /// SP and LR by bank. The current bank's are out of date.
    pointers: [[u32; 2]; 6],
    spsrs: [u32; 6],
}

impl Banked {
    /// System mode, with every register zero.
    pub fn new() -> Self {
        Self {
            current: Registers { file: [0; 16], flags: Flags::from_psr(0) },
            control: psr::MODE_SYSTEM,
            hidden_high: [0; 5],
            pointers: [[0; 2]; 6],
            spsrs: [0; 6],
        }
    }

    pub fn cpsr(&self) -> u32 {
        self.control | self.current.flags.to_psr()
    }

    /// Whether `bit`, which is not a flag, is set in the CPSR.
    #[inline]
    pub fn has(&self, bit: u32) -> bool {
        self.control & bit != 0
    }

    #[inline]
    pub fn set_thumb(&mut self, thumb: bool) {
        self.control = self.control & !psr::THUMB | if thumb { psr::THUMB } else { 0 };
    }

    /// Invalid mode bits, whose effect is unpredictable, leave the mode as it is.
    pub fn replace_cpsr_bits(&mut self, mask: u32, bits: u32) {
        let cpsr = self.with_valid_mode(self.cpsr() & !mask | bits & mask);
        let (old, new) = (bank(self.control), bank(cpsr));
        let file = &mut self.current.file;
        self.pointers[old].copy_from_slice(&file[13..15]);
        file[13..15].copy_from_slice(&self.pointers[new]);
        if (old == FIQ_BANK) != (new == FIQ_BANK) {
            file[8..13].swap_with_slice(&mut self.hidden_high);
        }
        self.control = cpsr & !psr::FLAGS;
        self.current.flags = Flags::from_psr(cpsr);
    }

    /// In a mode that has no SPSR, the CPSR.
    pub fn spsr(&self) -> u32 {
        if psr::has_spsr(self.control) { self.spsrs[bank(self.control)] } else { self.cpsr() }
    }

    /// In a mode that has no SPSR, this has no effect that can be seen.
    pub fn set_spsr(&mut self, value: u32) {
        self.spsrs[bank(self.control)] = value;
    }

    /// Copies the SPSR to the CPSR, as the return from an exception does.
    pub fn restore_cpsr(&mut self) {
        let saved = self.with_valid_mode(self.spsr());
        self.set_spsr(saved);
        self.replace_cpsr_bits(u32::MAX, saved);
    }

    /// User mode's `reg`, whatever the mode is.
    pub fn user(&mut self, reg: Reg) -> &mut u32 {
        match (reg as usize, bank(self.control)) {
            (n @ 8..13, FIQ_BANK) => &mut self.hidden_high[n - 8],
            (n @ 13..15, FIQ_BANK..) => &mut self.pointers[USER_BANK][n - 13],
            _ => &mut self.current[reg],
        }
    }

    fn with_valid_mode(&self, psr: u32) -> u32 {
        if psr::has_valid_mode(psr) { psr } else { psr & !psr::MODE | self.control & psr::MODE }
    }
}

fn bank(psr: u32) -> usize {
    match psr & psr::MODE {
        psr::MODE_FIQ => FIQ_BANK,
        psr::MODE_IRQ => 2,
        psr::MODE_SUPERVISOR => 3,
        psr::MODE_ABORT => 4,
        psr::MODE_UNDEFINED => 5,
        _ => USER_BANK,
    }
}
