//! Reads a disc's files as a drive returns audio: 2352 bytes a sector, little-endian.

use std::io::{self, BufRead, BufReader, Cursor, Read, Take};

use super::{RATE, SAMPLE_BYTES, SECTOR, SECTOR_BYTES};
use crate::audio::{Codec, Decoder, Stereo};
use crate::engine::File;
use crate::error::{Result, bail};

pub type Bytes = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleEncoding {
    LittleEndian,
    BigEndian,
    /// WAV, FLAC, Ogg or MP3.
    Recording,
}

/// A FILE of the sheet.
#[derive(Clone, Debug)]
pub struct DiscFile {
    pub file: File,
    pub encoding: SampleEncoding,
    /// The file's size; for a recording, the size after decoding.
    pub bytes: u64,
}

/// Sectors of one size that follow each other in a file.
#[derive(Clone, Copy, Debug)]
pub struct SectorRange {
    /// The index of the FILE in the sheet.
    pub source: usize,
    /// Where the first sector begins in that file.
    pub offset: u64,
    /// The bytes that the file stores for each sector.
    pub stride: u64,
    /// The range's length, at 2352 bytes a sector. Only a recording may end within a sector.
    pub bytes: u64,
}

impl DiscFile {
    /// `kind` is the type that the sheet gives, which is often wrong about recordings.
    pub fn new(file: File, kind: &str) -> Result<Self> {
        let is_recording = match Codec::of(file.head()) {
            // A quiet first sample of raw PCM looks like an MP3 sync mark, so MP3 needs more
            // evidence.
            Some(Codec::Mp3) => {
                matches!(file.head(), [b'I', b'D', b'3', 2..=4, 0, ..])
                    || file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("mp3"))
            }
            codec => codec.is_some(),
        };
        let (encoding, bytes) = match kind {
            "BINARY" if !is_recording => (SampleEncoding::LittleEndian, file.size()),
            "MOTOROLA" if !is_recording => (SampleEncoding::BigEndian, file.size()),
            _ => {
                (SampleEncoding::Recording, decoder(&file)?.measure()?.saturating_mul(SAMPLE_BYTES))
            }
        };
        Ok(Self { file, encoding, bytes })
    }

    /// Reads `extent`, without its first `skip` bytes.
    fn read(&self, extent: SectorRange, skip: u64) -> Result<Bytes> {
        let stored = |from| self.file.window(extent.offset + from, self.bytes);
        let (mut input, unwanted): (Bytes, u64) = match self.encoding {
            SampleEncoding::LittleEndian if extent.stride == SECTOR => (Box::new(stored(skip)?), 0),
            SampleEncoding::Recording => {
                let (mut decoder, start) = (decoder(&self.file)?, extent.offset + skip);
                let reached = decoder.seek(start / SAMPLE_BYTES)? * SAMPLE_BYTES;
                (decoded(decoder), start - reached)
            }
            encoding => {
                let input = stored(skip / SECTOR * extent.stride)?;
                (sectors(input, extent.stride, encoding), skip % SECTOR)
            }
        };
        io::copy(&mut input.by_ref().take(unwanted), &mut io::sink())?;
        Ok(Box::new(ExactReader {
            input: input.take(extent.bytes - skip),
            file: self.file.clone(),
        }))
    }
}

/// Reads `extents` one after another, without their first `skip` bytes.
pub fn read(
    sources: &[DiscFile],
    extents: impl Iterator<Item = SectorRange>,
    mut skip: u64,
) -> Result<Bytes> {
    // Neighbours are joined, so that a recording is decoded only once.
    let mut joined: Vec<SectorRange> = Vec::new();
    for extent in extents {
        match joined.last_mut() {
            Some(last) if (last.source, last.stride) == (extent.source, extent.stride) => {
                last.bytes += extent.bytes
            }
            _ => joined.push(extent),
        }
    }
    let mut parts = Vec::new();
    for extent in joined {
        if skip < extent.bytes {
            parts.push(sources[extent.source].read(extent, skip)?);
        }
        skip = skip.saturating_sub(extent.bytes);
    }
    let whole = parts.into_iter().reduce(|first, second| Box::new(first.chain(second)));
    Ok(whole.unwrap_or_else(|| Box::new(io::empty())))
}

fn decoder(file: &File) -> Result<Decoder> {
    let name = file.path().display();
    let decoder = Decoder::new(name.to_string(), file.reader()?)?;
    if decoder.rate() != RATE {
        bail!("{name}: its rate is {} Hz, but a CD track's is {RATE} Hz", decoder.rate());
    }
    Ok(decoder)
}

fn decoded(mut decoder: Decoder) -> Bytes {
    let mut pcm: Vec<Stereo> = Vec::new();
    BlockReader::boxed(move |block| {
        pcm.clear();
        while pcm.is_empty() && decoder.read(&mut pcm).map_err(io::Error::other)? {}
        block.extend(pcm.as_flattened().iter().flat_map(|sample| sample.to_le_bytes()));
        Ok(())
    })
}

/// Sectors without their subcode, and in little-endian order.
fn sectors(input: impl Read + Send + 'static, stride: u64, encoding: SampleEncoding) -> Bytes {
    let mut input = BufReader::with_capacity(32 * stride as usize, input);
    BlockReader::boxed(move |block| {
        input.by_ref().take(stride).read_to_end(block)?;
        block.truncate(SECTOR_BYTES);
        if encoding == SampleEncoding::BigEndian {
            block.as_chunks_mut::<2>().0.iter_mut().for_each(|sample| sample.reverse());
        }
        Ok(())
    })
}

/// A stream that `fill` makes a block at a time. An empty block ends it.
struct BlockReader<F> {
    fill: F,
    block: Cursor<Vec<u8>>,
}

impl<F: FnMut(&mut Vec<u8>) -> io::Result<()> + Send + 'static> BlockReader<F> {
    fn boxed(fill: F) -> Bytes {
        Box::new(Self { fill, block: Cursor::default() })
    }
}

impl<F: FnMut(&mut Vec<u8>) -> io::Result<()>> Read for BlockReader<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.fill_buf()?.is_empty() {
            self.block.set_position(0);
            self.block.get_mut().clear();
            (self.fill)(self.block.get_mut())?;
        }
        self.block.read(buffer)
    }
}

/// Makes an early end an error: a file may shrink after it was measured.
struct ExactReader {
    input: Take<Bytes>,
    file: File,
}

impl Read for ExactReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.file.path().display();
        match self.input.read(buffer) {
            Ok(0) if !buffer.is_empty() && self.input.limit() > 0 => {
                let cause = format!("{name}: it ends {} bytes early", self.input.limit());
                Err(io::Error::new(io::ErrorKind::UnexpectedEof, cause))
            }
            // The decoder's errors name the file already; the operating system's do not.
            Err(error) if error.raw_os_error().is_some() => {
                Err(io::Error::new(error.kind(), format!("{name}: {error}")))
            }
            result => result,
        }
    }
}
