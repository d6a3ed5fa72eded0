//! Checks an Ogg file's pages (RFC 3533). The decoder would silently skip a damaged page or another
//! stream.

use std::ops::Range;

use crc::{CRC_32_CKSUM, Crc, Table};

use crate::audio::media::Media;
use crate::error::{Result, bail};

/// A page header ends with the number of segments. The segments' sizes follow the header.
const HEADER_BYTES: usize = 27;
const FLAGS: usize = 5;
const FIRST_PAGE: u8 = 2;
const SERIAL: usize = 14;
const SEQUENCE: usize = 18;
const CHECKSUM: Range<usize> = 22..26;
/// Ogg's checksum is the complement of this one.
static CRC: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_CKSUM);

/// Checks that the file, from `position` on, consists of the consecutive pages of one stream.
pub fn check(media: &Media, mut position: u64) -> Result<()> {
    let mut previous = None;
    while media.skip_zeros(position)? < media.end {
        let Some(page) = page(media, position)? else {
            bail!("byte {position}: there is no whole Ogg page here, so sound may be missing")
        };
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|n| page[at + n]));
        if let Some((serial, sequence)) = previous.replace((word(SERIAL), word(SEQUENCE))) {
            if word(SERIAL) != serial || page[FLAGS] & FIRST_PAGE != 0 {
                bail!("byte {position}: a second Ogg stream begins, and only one can be compared");
            }
            if word(SEQUENCE) != sequence.wrapping_add(1) {
                bail!("byte {position}: Ogg page {} follows page {sequence}", word(SEQUENCE));
            }
        }
        position += page.len() as u64;
    }
    Ok(())
}

/// The page at `position`, if it is whole and has the right checksum.
fn page(media: &Media, position: u64) -> Result<Option<Vec<u8>>> {
    let head = media.bytes_at(position, HEADER_BYTES + 255)?;
    let Some((header @ [b'O', b'g', b'g', b'S', .., count], sizes)) =
        head.split_first_chunk::<HEADER_BYTES>()
    else {
        return Ok(None);
    };
    let body: usize = sizes.iter().take((*count).into()).map(|&size| usize::from(size)).sum();
    let mut page = media.bytes_at(position, HEADER_BYTES + usize::from(*count) + body)?;
    page[CHECKSUM].fill(0);
    Ok(((!CRC.checksum(&page)).to_le_bytes() == header[CHECKSUM]).then_some(page))
}
