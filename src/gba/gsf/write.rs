//! Writes a GSF file.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};

use super::psf::SIGNATURE;
use super::tags::MARKER;
use crate::Result;
use crate::gba::ROM_BASE;

/// Keeps any few tags well within the format's 50,000 bytes.
const MAX_VALUE_CHARS: usize = 255;

/// A file that loads `data` at `address`, and starts at the cartridge's first instruction.
pub fn write_gsf(address: u32, data: &[u8], tags: &[(&str, String)]) -> Result<Vec<u8>> {
    let words = |words: [u32; 3]| words.map(u32::to_le_bytes).concat();
    let mut program = ZlibEncoder::new(Vec::new(), Compression::default());
    program.write_all(&words([ROM_BASE, address, data.len() as u32]))?;
    program.write_all(data)?;
    let stream = program.finish()?;
    let header = words([0, stream.len() as u32, crc32fast::hash(&stream)]);
    let mut file = [SIGNATURE, &header[..], &stream, MARKER, b"utf8=1\n"].concat();
    for (name, value) in tags {
        // A line break would let a title set other tags, `_lib2` among them.
        writeln!(file, "{name}={:.MAX_VALUE_CHARS$}", value.replace(char::is_control, " "))?;
    }
    Ok(file)
}
