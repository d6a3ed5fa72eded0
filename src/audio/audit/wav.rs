//! A WAV file's chunks. The decoder stops at the end of the first `data` chunk.

use super::tags;
use crate::audio::media::Media;
use crate::error::{Result, bail};

const RIFF_HEADER_BYTES: u64 = 12;
const CHUNK_HEADER_BYTES: u64 = 8;

struct Chunk {
    id: [u8; 4],
    body: u64,
    bytes: u64,
}

impl Chunk {
    fn at(media: &Media, position: u64) -> Result<Option<Self>> {
        let header = media.bytes_at(position, CHUNK_HEADER_BYTES as usize)?;
        let &[id, size] = header.as_chunks().0 else { return Ok(None) };
        let (body, bytes) = (position + CHUNK_HEADER_BYTES, u32::from_le_bytes(size).into());
        Ok(Some(Self { id, body, bytes }))
    }

    /// Returns where the next chunk begins. Some programs leave out the zero that pads an odd size.
    fn next(&self, media: &Media) -> Result<u64> {
        let end = self.body + self.bytes;
        Ok(end + u64::from(self.bytes % 2 == 1 && media.bytes_at(end, 1)? == [0]))
    }
}

/// Checks that only metadata follows the samples of the file that begins at `start`. The RIFF size
/// is not trusted: a recorder that stops early leaves it as wrong as the size of `data`.
pub fn check(media: &Media, start: u64) -> Result<()> {
    let (mut position, mut block_bytes) = (start + RIFF_HEADER_BYTES, 1);
    let data = loop {
        let Some(chunk) = Chunk::at(media, position)? else {
            bail!("byte {position}: the chunks end with no `data` among them")
        };
        match (&chunk.id, &media.bytes_at(chunk.body + 12, 2)?[..]) {
            (b"data", _) => break chunk,
            (b"fmt ", &[low, high]) => block_bytes = u16::from_le_bytes([low, high]).max(1),
            _ => {}
        }
        position = chunk.body + chunk.bytes.next_multiple_of(2);
    };
    if data.body + data.bytes > media.end {
        let (end, missing) = (media.end, data.body + data.bytes - media.end);
        bail!("byte {end}: it is cut short: the `data` chunk states {missing} bytes more");
    }
    if !data.bytes.is_multiple_of(block_bytes.into()) {
        bail!("byte {}: the `data` chunk ends in the middle of a sample", data.body + data.bytes);
    }
    let (mut position, tags) = (data.next(media)?, tags::start_of_trailing(media)?);
    loop {
        position = tags::skip_leading(media, position)?;
        if position >= media.end || position == tags {
            return Ok(());
        }
        let is_chunk = |it: &Chunk| {
            it.id.iter().all(|byte| (b' '..=b'~').contains(byte)) && it.body + it.bytes <= media.end
        };
        let Some(chunk) = Chunk::at(media, position)?.filter(is_chunk) else {
            bail!(
                "byte {position}: the last {} bytes are no chunk or tag, so they may be sound that \
                 the size of the `data` chunk leaves out",
                media.end - position
            )
        };
        let is_wave_list = chunk.id == *b"LIST" && media.bytes_at(chunk.body, 4)? == b"wavl";
        if is_wave_list || matches!(&chunk.id, b"data" | b"RIFF") {
            let id = chunk.id.escape_ascii();
            bail!("byte {position}: a `{id}` chunk holds more sound, after the first `data` chunk");
        }
        position = chunk.next(media)?;
    }
}
