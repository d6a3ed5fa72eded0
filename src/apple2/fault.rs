//! The errors that stop 6502 code.

use crate::cpu::mos6502::Undocumented;

/// Why a [`Machine`](super::Machine) cannot continue. You can still begin a new call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The CPU met an opcode that it does not execute.
    #[error(transparent)]
    Undocumented(#[from] Undocumented),
    /// The PC reached an address where a real machine has firmware and this emulator has none.
    #[error("execution in empty ROM at ${address:04X}: no Apple ROM is included")]
    EmptyRom {
        /// The PC.
        address: u16,
    },
    /// The PC reached the soft switches.
    #[error("execution in I/O space at ${address:04X}")]
    IoExecution {
        /// The PC.
        address: u16,
    },
    /// The CPU met a BRK while $FFFE-$FFFF hold 0. Zeroed memory is all BRKs, so stray jumps end
    /// this way.
    #[error("BRK at ${address:04X} with no vector at $FFFE")]
    BreakWithoutVector {
        /// The address of the BRK.
        address: u16,
    },
}

impl From<Fault> for crate::Error {
    fn from(fault: Fault) -> Self {
        Self::of_kind(crate::ErrorKind::Emulation, fault)
    }
}
