//! The ways in which guest code can fail to go on.

/// Why a [`Machine`](super::Machine) cannot continue. A new call or boot may still be begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The CPU met an opcode that ARMv4T does not define.
    #[error("undefined instruction {opcode:#X} at {addr:#010X}")]
    UndefinedInstruction {
        /// Where the instruction is.
        addr: u32,
        /// The ARM word or Thumb halfword.
        opcode: u32,
    },
    /// The PC left RAM, the cartridge's image and the BIOS's routines.
    #[error("execution in unmapped memory at {addr:#010X}")]
    UnmappedExecution {
        /// The PC.
        addr: u32,
    },
    /// The BIOS substitute lacks a service.
    #[error("unsupported BIOS call {number:#04X} at {addr:#010X}; give a real BIOS with --bios")]
    UnsupportedBiosCall {
        /// Where the SWI is.
        addr: u32,
        /// The service.
        number: u8,
    },
    /// The game makes its sound with the BIOS's own driver, which the substitute and replacement
    /// BIOS files lack.
    #[error(
        "the call at {addr:#010X} needs the BIOS's own sound driver; give a console's BIOS with --bios"
    )]
    BiosSoundDriver {
        /// Where the SWI is, or where a call through the driver's jump list would return to.
        addr: u32,
    },
    /// A call on which the real BIOS never returns.
    #[error("BIOS division by zero at {addr:#010X}")]
    DivisionByZero {
        /// Where the SWI is.
        addr: u32,
    },
    /// The CPU halted with no interrupt both enabled and able to occur.
    #[error("a halt that nothing can wake at {addr:#010X}")]
    EndlessHalt {
        /// The SWI that halted.
        addr: u32,
    },
}

impl From<Fault> for crate::Error {
    fn from(fault: Fault) -> Self {
        Self::of_kind(crate::ErrorKind::Emulation, fault)
    }
}
