//! What the bus finds in the BIOS region: the user's BIOS file, or else the substitute's code.

use super::code;
use super::file::{BYTES, Bios};

/// The last opcode that the real BIOS fetches before it starts the cartridge.
pub const LATCH_AFTER_BOOT: u32 = 0xE129_F000;

/// The word that contains `addr`, in the `real` BIOS or else the substitute.
pub fn word(real: Option<&Bios>, addr: u32) -> u32 {
    let substitute = || code::CODE.get(addr as usize / 4).copied().unwrap_or(0);
    real.map_or_else(substitute, |bios| bios.word(addr))
}

/// Whether the BIOS has code at `addr`. The reset vector is left out, so that a call through a null
/// pointer is a fault.
pub fn is_code(real: Option<&Bios>, addr: u32) -> bool {
    let end = if real.is_some() { BYTES } else { 4 * code::CODE.len() as u32 };
    (code::SWI_VECTOR..end).contains(&addr)
}

/// Whether a service of the substitute takes the place of the instruction at `addr`.
pub fn is_service_entry(real: Option<&Bios>, addr: u32) -> bool {
    addr == code::SERVICE && real.is_none()
}
