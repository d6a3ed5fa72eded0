//! The NMOS 6502 and the 65C02, which read or write on every cycle, whether they need to or not.
//!
//! The `mos6502` crate decodes and executes. It leaves out the accesses whose results the CPU
//! discards, yet on the Apple II any of those can move the speaker, so [`Cpu`] supplies them in
//! their true order. The clock is the count of accesses, one for each cycle. The crate's own count
//! is not used: it is one too high for an indexed read-modify-write across a page. There are no
//! interrupt lines.
//!
//! Evidence: state and bus activity equal the SingleStepTests vectors of every opcode that
//! is executed, apart from the faults of the vectors that `tests/corpus/mos6502.rs` names.
//!
//! ```
//! use earwitness::cpu::mos6502::{Bus, Cpu};
//!
//! /// Memory full of NOPs, which counts cycles.
//! struct Nops(u64);
//! impl Bus for Nops {
//!     fn read(&mut self, _: u16) -> u8 {
//!         self.0 += 1;
//!         0xEA
//!     }
//!     fn write(&mut self, _: u16, _: u8) {
//!         self.0 += 1;
//!     }
//! }
//!
//! let mut cpu = Cpu::new(Nops(0));
//! assert_eq!(cpu.step(), Ok(0xEA));
//! assert_eq!((cpu.pc(), cpu.bus().0), (1, 2));
//! ```

#![expect(clippy::inline_always, reason = "the opcode is a constant only once these are inlined")]

mod addressing;
mod decimal;
mod opcodes;
mod shim;

pub use opcodes::{Model, is_nop_only_on_nmos};
pub use shim::Cpu;

/// The address of the stack's page.
pub const STACK: u16 = 0x0100;

/// The machine around the CPU. Each call is exactly one cycle, dummy accesses included.
pub trait Bus {
    /// A read cycle.
    fn read(&mut self, address: u16) -> u8;
    /// A read cycle whose byte is not data: it is part of an instruction, or the CPU discards it.
    /// The hardware cannot tell it from any other read.
    fn fetch(&mut self, address: u16) -> u8 {
        self.read(address)
    }
    /// A write cycle.
    fn write(&mut self, address: u16, value: u8);
}

/// All that the CPU holds between instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// The address of the next opcode.
    pub pc: u16,
    /// The next free byte of the [`STACK`] page.
    pub s: u8,
    /// The accumulator.
    pub a: u8,
    /// Index X.
    pub x: u8,
    /// Index Y.
    pub y: u8,
    /// The flags, `NV-- DIZC`. The part stores no bits 5 and 4; they read as 0 here.
    pub p: u8,
}

/// An undocumented opcode that jams the part, or whose effect varies between parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("undocumented 6502 opcode ${opcode:02X} at ${address:04X}")]
pub struct Undocumented {
    /// Where the opcode is.
    pub address: u16,
    /// The opcode.
    pub opcode: u8,
}
