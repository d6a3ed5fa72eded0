//! A pipe that can be read from its start again.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::SpooledTempFile;

/// The copy goes to the disk beyond this size, which any header fits.
const MEMORY_BYTES: usize = 2 << 20;

/// One reader's place in a pipe. What any reader takes from the pipe is copied for the others.
pub(super) struct Pipe {
    shared: Arc<Mutex<SharedPipe>>,
    position: u64,
}

struct SharedPipe {
    input: Box<dyn Read + Send>,
    /// Absent once it is known that there will be no second reader.
    copy: Option<SpooledTempFile>,
    bytes_taken: u64,
}

impl Pipe {
    pub fn new(input: Box<dyn Read + Send>) -> Self {
        let copy = Some(SpooledTempFile::new(MEMORY_BYTES));
        Self {
            shared: Arc::new(Mutex::new(SharedPipe { input, copy, bytes_taken: 0 })),
            position: 0,
        }
    }

    /// Another reader, from the start.
    pub fn rewound(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), position: 0 }
    }

    /// Spares the disk a copy of a long trace. Only the reader that is furthest can go on.
    pub fn stop_copying(&self) {
        self.lock().copy = None;
    }

    fn lock(&self) -> MutexGuard<'_, SharedPipe> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SharedPipe {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if position < self.bytes_taken {
            let copy =
                self.copy.as_mut().ok_or(io::Error::other("a pipe can be read only once"))?;
            copy.seek(SeekFrom::Start(position))?;
            return copy.read(buffer);
        }
        let count = self.input.read(buffer)?;
        if let Some(copy) = &mut self.copy {
            copy.seek(SeekFrom::End(0))?;
            copy.write_all(&buffer[..count])?;
        }
        self.bytes_taken += count as u64;
        Ok(count)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.lock().read_at(self.position, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
