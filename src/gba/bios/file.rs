//! A real BIOS, from the user's file.

use std::sync::Arc;

use crate::engine::File;
use crate::error::{Result, bail};

/// The size of the BIOS region.
pub const BYTES: u32 = 0x4000;
/// What GetBiosChecksum gives on a GBA: the sum of the BIOS's words.
pub const CHECKSUM: u32 = 0xBAAE_187F;

/// A BIOS file, which handles SWIs and IRQs in place of the substitute. Its start-up, with the
/// logo, never runs.
#[derive(Clone)]
pub struct Bios {
    file: File,
    bytes: Arc<Vec<u8>>,
    /// Whether the file has the checksum of a console's BIOS, which a replacement BIOS does not.
    pub(super) is_nintendos: bool,
}

impl Bios {
    /// Reads a BIOS. It fails if the file has the wrong size.
    pub fn new(file: &File) -> Result<Self> {
        let size = file.size();
        if size != u64::from(BYTES) {
            bail!("{}: a GBA BIOS has {BYTES} bytes, not {size}", file.path().display());
        }
        let bytes = file.bytes()?.clone();
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        // The checksum of a DS's BIOS is one higher.
        let is_nintendos = [CHECKSUM, CHECKSUM + 1].contains(&words.fold(0, u32::wrapping_add));
        Ok(Self { file: file.clone(), bytes, is_nintendos })
    }

    /// The file that the BIOS was read from, which a trace lists among its inputs.
    pub fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn word(&self, addr: u32) -> u32 {
        let (words, _) = self.bytes.as_chunks();
        words.get(addr as usize / 4).map_or(0, |&word| u32::from_le_bytes(word))
    }
}
