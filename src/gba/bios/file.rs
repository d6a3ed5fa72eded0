//! A real BIOS, from the user's file.

use super::BYTES;
use crate::engine::File;
use crate::error::{Result, bail};

/// Serves SWIs and IRQs in the substitute's place. Its start-up, with the logo, is never run.
#[derive(Clone)]
pub struct Bios(File);

impl Bios {
    /// Refuses a file of the wrong size.
    pub fn new(file: &File) -> Result<Self> {
        let size = file.bytes().len();
        if size != BYTES as usize {
            bail!("{}: a GBA BIOS has {BYTES} bytes, not {size}", file.path().display());
        }
        Ok(Self(file.clone()))
    }

    /// For a trace's inputs.
    pub fn file(&self) -> &File {
        &self.0
    }

    pub(super) fn word(&self, addr: u32) -> u32 {
        let (words, _) = self.0.bytes().as_chunks();
        words.get(addr as usize / 4).map_or(0, |&word| u32::from_le_bytes(word))
    }
}
