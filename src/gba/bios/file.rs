//! A real BIOS, from the user's file.

use std::sync::Arc;

use crate::engine::File;
use crate::error::{Result, bail};

/// The size of the BIOS region.
pub const BYTES: u32 = 0x4000;
/// What GetBiosChecksum gives on a GBA: the sum of the BIOS's words.
pub const CHECKSUM: u32 = 0xBAAE_187F;

/// Serves SWIs and IRQs in the substitute's place. Its start-up, with the logo, is never run.
#[derive(Clone)]
pub struct Bios {
    file: File,
    bytes: Arc<Vec<u8>>,
    /// Whether it has a console's checksum, and so is no replacement.
    pub(super) is_nintendos: bool,
}

impl Bios {
    /// Refuses a file of the wrong size.
    pub fn new(file: &File) -> Result<Self> {
        let size = file.size();
        if size != u64::from(BYTES) {
            bail!("{}: a GBA BIOS has {BYTES} bytes, not {size}", file.path().display());
        }
        let bytes = file.bytes()?.clone();
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        // That of a DS is one more.
        let is_nintendos = [CHECKSUM, CHECKSUM + 1].contains(&words.fold(0, u32::wrapping_add));
        Ok(Self { file: file.clone(), bytes, is_nintendos })
    }

    /// For a trace's inputs.
    pub fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn word(&self, addr: u32) -> u32 {
        let (words, _) = self.bytes.as_chunks();
        words.get(addr as usize / 4).map_or(0, |&word| u32::from_le_bytes(word))
    }
}
