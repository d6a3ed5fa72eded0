//! Images of 16-sector 5.25-inch disks: their containers and sector orders.
//!
//! Unverified: only images made by the tests have been read.

use crate::error::bail;
use crate::{Error, Result};

const TRACKS: usize = 35;
const SECTORS: usize = 16;
const SECTOR_BYTES: usize = 256;

/// The size of a flat image: 35 tracks of 16 sectors of 256 bytes.
pub const BYTES: usize = TRACKS * SECTORS * SECTOR_BYTES;

/// The physical sector, as numbered on the track, that holds each DOS 3.3 sector.
pub const PHYSICAL_SECTORS: [u8; SECTORS] = [0, 13, 11, 9, 7, 5, 3, 1, 14, 12, 10, 8, 6, 4, 2, 15];

/// A .nib has no header, only 6,656 disk bytes for each track.
const NIB_BYTES: usize = TRACKS * 6656;
const TWO_MG_HEADER_BYTES: usize = 64;
const BLOCK_BYTES: u64 = 512;

/// The order of the sectors within each track of a flat image. The image does not record it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectorOrder {
    /// The order of .do files and most .dsk files.
    Dos,
    /// The order of .po files.
    ProDos,
}

/// Returns the [`BYTES`] bytes of sector data in a .dsk, .do, .po or .2mg file, in the file's own
/// order, or `None` if the file is not a disk image. A damaged .2mg is an error, and so is a format
/// that holds undecoded tracks.
///
/// Flat and .nib images have no signature, so any file of their size is taken for one.
pub fn image(file: &[u8]) -> Result<Option<&[u8]>> {
    match file {
        [b'2', b'I', b'M', b'G', ..] => two_mg(file).map(Some),
        [b'W', b'O', b'Z', version @ (b'1' | b'2'), 0xFF, b'\n', b'\r', b'\n', ..] => {
            Err(undecoded(&format!("WOZ {}", char::from(*version)), "woz"))
        }
        _ if file.len() == NIB_BYTES => Err(undecoded(".nib", "nib")),
        _ => Ok((file.len() == BYTES).then_some(file)),
    }
}

/// Rearranges a flat image so that each DOS sector lies at `(16 * track + sector) * 256`. Bytes
/// after the last whole track stay as they are.
pub fn in_dos_order(image: &[u8], order: SectorOrder) -> Vec<u8> {
    let mut image = image.to_vec();
    if order == SectorOrder::ProDos {
        let (sectors, _) = image.as_chunks_mut::<SECTOR_BYTES>();
        for track in sectors.chunks_exact_mut(SECTORS) {
            // The two orders agree on the first and last sectors, and mirror the rest.
            track[1..SECTORS - 1].reverse();
        }
    }
    image
}

/// Reads a .2mg file. The header's words are little-endian. Offset 12 has the format (0 DOS order,
/// 1 ProDOS order, 2 nibbles), 20 a count of blocks, 24 the data's offset and 28 its length.
fn two_mg(file: &[u8]) -> Result<&[u8]> {
    let Some(header) = file.first_chunk::<TWO_MG_HEADER_BYTES>() else {
        bail!("the 2MG header is cut short: {} of {TWO_MG_HEADER_BYTES} bytes", file.len());
    };
    let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at / 4]);
    let length = match (word(12), word(28)) {
        // Sweet16 gives the size only in blocks. Evidence: CiderPress makes the same repair.
        (0 | 1, 0) => u64::from(word(20)) * BLOCK_BYTES,
        (0 | 1, length) => length.into(),
        (2, _) => return Err(undecoded("nibble 2MG", "2mg")),
        (format, _) => bail!("the 2MG header names an unknown format, {format}"),
    };
    if length != BYTES as u64 {
        bail!("the 2MG header gives {length} bytes of data; a 5.25-inch disk has {BYTES}");
    }
    let offset = word(24) as usize;
    if offset < TWO_MG_HEADER_BYTES {
        bail!("the 2MG header puts the data at offset {offset}, inside itself");
    }
    let data = file.get(offset..).unwrap_or_default();
    let Some(image) = data.get(..BYTES) else {
        bail!("the 2MG data at offset {offset} is cut short: {} of {BYTES} bytes", data.len());
    };
    Ok(image)
}

/// The error for a format that holds raw tracks. The suggested commands are from CiderPress II's
/// manual. Unverified: whether a given retail disk has the standard sector marks that they need.
fn undecoded(format: &str, extension: &str) -> Error {
    Error::new(format!(
        "a {format} disk image holds raw tracks, not sectors; convert it with CiderPress II: \
         `cp2 create-disk-image disk.do 35trk`, then `cp2 copy-sectors disk.{extension} disk.do`"
    ))
}
