//! Every RAM of the console, with its mirrors, in one allocation.

use crate::cpu::arm::Width;

const EWRAM_BYTES: usize = 0x4_0000;
const IWRAM_BYTES: usize = 0x8000;
const PALETTE_BYTES: usize = 0x400;
const VRAM_BYTES: usize = 0x1_8000;
const OAM_BYTES: usize = 0x400;

const EWRAM: usize = 0;
const IWRAM: usize = EWRAM + EWRAM_BYTES;
const PALETTE: usize = IWRAM + IWRAM_BYTES;
const VRAM: usize = PALETTE + PALETTE_BYTES;
const OAM: usize = VRAM + VRAM_BYTES;
const END: usize = OAM + OAM_BYTES;
/// Padding, so that the last byte can be read as part of a word.
const SPARE_BYTES: usize = 3;

/// Where sprite tiles begin in the bitmap modes. We ignore the mode; in the others it is 0x1_0000.
const SPRITE_TILES: usize = VRAM + 0x1_4000;

#[derive(Clone)]
pub struct Memory(Box<[u8; END + SPARE_BYTES]>);

impl Memory {
    /// Zeroed.
    pub fn new() -> Self {
        Self(vec![0; END + SPARE_BYTES].try_into().expect("the lengths are the same"))
    }

    #[inline]
    pub fn iwram(&self) -> &[u8; IWRAM_BYTES] {
        self.0[IWRAM..].first_chunk().expect("IWRAM is within the allocation")
    }

    #[inline]
    pub fn iwram_mut(&mut self) -> &mut [u8; IWRAM_BYTES] {
        self.0[IWRAM..].first_chunk_mut().expect("IWRAM is within the allocation")
    }

    /// A span that lies within one mirror of EWRAM or IWRAM.
    pub fn work_ram(&self, addr: u32, len: usize) -> Option<&[u8]> {
        let end = match addr >> 24 {
            0x02 => EWRAM + EWRAM_BYTES,
            0x03 => IWRAM + IWRAM_BYTES,
            _ => return None,
        };
        self.0[index(addr)?..end].get(..len)
    }

    /// `None` where there is no RAM.
    #[inline]
    pub fn read(&self, addr: u32, width: Width) -> Option<u32> {
        Some(u32::from_le_bytes(*self.0[index(addr)?..].first_chunk()?) & width.mask())
    }

    /// Does nothing where there is no RAM.
    #[inline]
    pub fn write(&mut self, addr: u32, width: Width, value: u32) {
        let Some(index) = index(addr) else { return };
        match (width, index) {
            (Width::Byte, ..PALETTE) => self.0[index] = value as u8,
            // Video memory has no byte lanes: a byte fills its halfword, or for sprites is lost.
            (Width::Byte, ..SPRITE_TILES) => self.0[index & !1..][..2].fill(value as u8),
            (Width::Byte, _) => {}
            (Width::Half, _) => self.0[index..][..2].copy_from_slice(&(value as u16).to_le_bytes()),
            (Width::Word, _) => self.0[index..][..4].copy_from_slice(&value.to_le_bytes()),
        }
    }
}

#[inline]
fn index(addr: u32) -> Option<usize> {
    let addr = addr as usize;
    Some(match addr >> 24 {
        0x02 => EWRAM + addr % EWRAM_BYTES,
        0x03 => IWRAM + addr % IWRAM_BYTES,
        0x05 => PALETTE + addr % PALETTE_BYTES,
        // In each 128 KiB, the last 32 repeat the 32 before them.
        0x06 => VRAM + (addr & if addr & 0x1_0000 == 0 { 0xFFFF } else { 0x1_7FFF }),
        0x07 => OAM + addr % OAM_BYTES,
        _ => return None,
    })
}
