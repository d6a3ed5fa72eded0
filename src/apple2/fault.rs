//! The errors that stop 6502 code.

use super::AbsentHardware;
use crate::cpu::mos6502::Undocumented;

/// Why a [`Machine`](super::Machine) cannot continue. You can still begin a new call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The CPU met an opcode that it does not execute.
    #[error("{0}{hint}", hint = cmos_hint(*.0))]
    Undocumented(#[from] Undocumented),
    /// The program called a part of the ROM that the substitute lacks.
    #[error(
        "the program needs {} at ${address:04X}, which the substitute ROM lacks; {}",
        name.unwrap_or("the routine"),
        ask_for_rom(*address)
    )]
    MissingRoutine {
        /// The PC.
        address: u16,
        /// What the real ROM has there, where we know.
        name: Option<&'static str>,
    },
    /// The program read a byte of a substitute ROM that is not the real one's.
    #[error(
        "{} reads the ROM at ${address:04X} as data, and the substitute ROM has other bytes; {}",
        routine.map_or(format!("the instruction at ${instruction:04X}"), |it| format!("the program's call of {it}")),
        ask_for_rom(*address)
    )]
    RomAsData {
        /// The address that was read.
        address: u16,
        /// The address of the instruction that read it.
        instruction: u16,
        /// The routine of the substitute that read it for the program, if one did.
        routine: Option<&'static str>,
    },
    /// The program called a routine of DOS 3.3, which is not in memory.
    #[error("the program calls DOS 3.3 at ${address:04X}, which is not in memory; {START_DISK}")]
    NeedsDos {
        /// The vector that was called.
        address: u16,
    },
    /// The program made a ProDOS call other than QUIT, and ProDOS is not in memory.
    #[error(
        "the program makes ProDOS call ${command:02X}, and ProDOS is not in memory; {START_DISK}"
    )]
    NeedsProDos {
        /// The number of the call.
        command: u8,
    },
    /// The program plays a card that is not emulated.
    #[error("{0}")]
    Card(AbsentHardware),
    /// The PC reached the ROM of a card that is not there.
    #[error("the program calls ${address:04X}, in the ROM of a card that is not emulated")]
    EmptySlot {
        /// The PC.
        address: u16,
    },
    /// The PC reached the soft switches.
    #[error("execution in I/O space at ${address:04X}")]
    IoExecution {
        /// The PC.
        address: u16,
    },
    /// The CPU met a BRK, and the program has no handler for it. Zeroed memory is all BRKs, so stray
    /// jumps end this way.
    #[error(
        "BRK at ${address:04X}, with no handler; the program may need another file loaded there"
    )]
    BreakWithoutVector {
        /// The address of the BRK.
        address: u16,
    },
}

const START_DISK: &str = "start its disk with --boot";

fn cmos_hint(Undocumented { opcode, .. }: Undocumented) -> &'static str {
    // (zp) operands, STZ abs and the bit branches. The other jams are NOPs on the 65C02.
    if opcode & 0x1F == 0x12 || matches!(opcode, 0x9C | 0x9E | 0x9F) {
        "; it is an instruction of the 65C02, which --cpu 65c02 selects"
    } else {
        ""
    }
}

fn ask_for_rom(address: u16) -> &'static str {
    if address >> 8 == 0xC6 {
        "give your Disk II controller's ROM with --rom FILE"
    } else {
        "give your own Apple II+ or IIe ROM with --rom FILE"
    }
}

impl From<Fault> for crate::Error {
    fn from(fault: Fault) -> Self {
        Self::of_kind(crate::ErrorKind::Emulation, fault)
    }
}
