//! The 2MG container, which puts a header ahead of a .do, .po or .nib image.

use super::sectors::SectorOrder;
use crate::error::{Result, bail};

const HEADER_BYTES: usize = 64;
const BLOCK_BYTES: u64 = 512;

pub(super) struct Contents<'a> {
    pub data: &'a [u8],
    /// `None` for disk bytes, as in a .nib file.
    pub order: Option<SectorOrder>,
    pub volume: Option<u8>,
    pub is_locked: bool,
}

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"2IMG")
}

/// The header's words are little-endian. Offset 12 has the format (0 DOS order, 1 ProDOS order,
/// 2 nibbles), 16 flags, 20 a count of blocks, 24 the data's offset and 28 its length.
pub(super) fn read(file: &[u8]) -> Result<Contents<'_>> {
    let Some(header) = file.first_chunk::<HEADER_BYTES>() else {
        bail!("the 2MG header is cut short: {} of {HEADER_BYTES} bytes", file.len());
    };
    let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at / 4]);
    let order = match word(12) {
        0 => Some(SectorOrder::Dos),
        1 => Some(SectorOrder::ProDos),
        2 => None,
        format => bail!("the 2MG header names an unknown format, {format}"),
    };
    // Sweet16 gives the size only in blocks. Evidence: CiderPress makes the same repair.
    let length = if word(28) == 0 { u64::from(word(20)) * BLOCK_BYTES } else { word(28).into() };
    let offset = word(24) as usize;
    if offset < HEADER_BYTES {
        bail!("the 2MG header puts the data at offset {offset}, inside itself");
    }
    let rest = file.get(offset..).unwrap_or_default();
    let Some(data) = usize::try_from(length).ok().and_then(|length| rest.get(..length)) else {
        bail!("the 2MG data at offset {offset} is cut short: {} of {length} bytes", rest.len());
    };
    let flags = word(16);
    let volume = (flags & 0x100 != 0).then_some(flags as u8);
    Ok(Contents { data, order, volume, is_locked: flags >> 31 != 0 })
}
