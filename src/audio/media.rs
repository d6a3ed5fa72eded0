//! The bytes of a recording, which the decoder and the audit each read at their own place.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use symphonia::core::io::MediaSource;

trait ReadSeek: Read + Seek + Send {}

impl<R: Read + Seek + Send> ReadSeek for R {}

#[derive(Clone)]
pub struct Media {
    input: Arc<Mutex<dyn ReadSeek>>,
    position: u64,
    /// The position at which reading stops, as if the file ended there.
    pub end: u64,
}

impl Media {
    pub fn new(mut input: impl Read + Seek + Send + 'static) -> io::Result<Self> {
        let end = input.seek(SeekFrom::End(0))?;
        Ok(Self { input: Arc::new(Mutex::new(input)), position: 0, end })
    }

    /// Reads `count` bytes from `position`, or fewer if the file ends first.
    pub fn bytes_at(&self, position: u64, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.end.saturating_sub(position).min(count as u64) as usize];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Returns the position of the first non-zero byte from `position` on, or else the end.
    pub fn skip_zeros(&self, mut position: u64) -> io::Result<u64> {
        loop {
            let zeros = self.bytes_at(position, 4096)?.iter().take_while(|&&it| it == 0).count();
            if zeros == 0 {
                return Ok(position);
            }
            position += zeros as u64;
        }
    }
}

impl Read for Media {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        input.seek(SeekFrom::Start(self.position))?;
        let count = (&mut *input).take(self.end.saturating_sub(self.position)).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Media {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.end.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Media {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.end)
    }
}
