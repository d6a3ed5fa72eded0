//! One GSF file: `PSF`, 0x22, three words (the sizes of a reserved area and of a zlib stream, and
//! the stream's CRC-32), the area, the stream, and tags.

use std::ops::Range;
use std::sync::Arc;

use super::tags::PsfTags;
use crate::engine::File;
use crate::error::{Result, bail};

pub const SIGNATURE: &[u8; 4] = b"PSF\x22";
const HEADER_BYTES: usize = 16;

/// A file whose sizes and checksum are right.
pub struct Psf {
    pub file: File,
    pub tags: PsfTags,
    bytes: Arc<Vec<u8>>,
    stream: Range<usize>,
}

impl Psf {
    pub fn new(file: &File) -> Result<Self> {
        let bytes = file.bytes()?;
        check_signature(bytes)?;
        let Some(header) = bytes.first_chunk::<HEADER_BYTES>() else {
            bail!("the file ends within its header")
        };
        let [_, reserved, size, expected] = words(header);
        let start = HEADER_BYTES as u64 + u64::from(reserved);
        let end = start + u64::from(size);
        if end > bytes.len() as u64 {
            bail!("the file is cut short: it has {} bytes of {end}", bytes.len());
        }
        let stream = start as usize..end as usize;
        let actual = crc32fast::hash(&bytes[stream.clone()]);
        if actual != expected {
            bail!("bad checksum: the program's CRC-32 is {actual:08x}, not {expected:08x}");
        }
        Ok(Self {
            file: file.clone(),
            tags: PsfTags::new(&bytes[stream.end..]),
            bytes: bytes.clone(),
            stream,
        })
    }

    /// The compressed program. It is empty in a file that has only tags.
    pub fn stream(&self) -> &[u8] {
        &self.bytes[self.stream.clone()]
    }
}

pub fn check_signature(start: &[u8]) -> Result<()> {
    match start {
        _ if start.starts_with(SIGNATURE) => Ok(()),
        [b'P', b'S', b'F', version, ..] => {
            bail!("this is a PSF file for another console (version {version:#04x}), not a GSF")
        }
        _ => bail!("this is no PSF file"),
    }
}

/// The first `N` little-endian words of a header that has as many.
pub fn words<const N: usize>(header: &[u8]) -> [u32; N] {
    std::array::from_fn(|index| u32::from_le_bytes(header.as_chunks().0[index]))
}
