//! The tags that programs put ahead of a recording or after it, whatever its format.

use std::io;

use crate::audio::media::Media;

const ID3V1_BYTES: u64 = 128;
/// The size of a header, and of a footer.
const ID3V2_BYTES: u64 = 10;
const APE_BYTES: u64 = 32;
/// Six digits and `LYRICS200`.
const LYRICS_BYTES: u64 = 15;

/// Returns the first position from `position` on that is outside ID3v2 tags and the zeros that pad
/// them.
pub fn skip_leading(media: &Media, mut position: u64) -> io::Result<u64> {
    while let [b'I', b'D', b'3', _, _, flags, a, b, c, d] = media.bytes_at(position, 10)?[..] {
        let footer = if flags & 0x10 == 0 { 0 } else { ID3V2_BYTES };
        let bytes = [a, b, c, d].iter().fold(0, |sum, &it| sum << 7 | u64::from(it & 0x7F));
        position = media.skip_zeros(position + ID3V2_BYTES + bytes + footer)?;
    }
    Ok(position)
}

/// Where the ID3v1, Lyrics3 and APE tags that end the file begin.
pub fn start_of_trailing(media: &Media) -> io::Result<u64> {
    let ahead = |end: u64, count: u64| match end.checked_sub(count) {
        Some(start) => media.bytes_at(start, count as usize),
        None => Ok(Vec::new()),
    };
    let mut end = media.end;
    if ahead(end, ID3V1_BYTES)?.starts_with(b"TAG") {
        end -= ID3V1_BYTES;
    }
    if let Some(digits) = ahead(end, LYRICS_BYTES)?.strip_suffix(b"LYRICS200")
        && let Ok(bytes) = String::from_utf8_lossy(digits).parse::<u64>()
        && let Some(start) = end.checked_sub(bytes + LYRICS_BYTES)
        && media.bytes_at(start, 11)? == b"LYRICSBEGIN"
    {
        end = start;
    }
    // The footer has a version, the size without the header, a count and flags.
    if let Some(fields) = ahead(end, APE_BYTES)?.strip_prefix(b"APETAGEX") {
        let word = |index: usize| u32::from_le_bytes(fields.as_chunks().0[index]);
        let header = if word(3) >> 31 == 0 { 0 } else { APE_BYTES };
        if let Some(start) = end.checked_sub(u64::from(word(1)) + header)
            && (header == 0 || media.bytes_at(start, 8)? == b"APETAGEX")
        {
            end = start;
        }
    }
    Ok(end)
}
