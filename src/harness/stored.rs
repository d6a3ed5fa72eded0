//! Traces that come from outside: in a file or through a pipe, ours or in another program's format.

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

use crate::doom::Doom;
use crate::engine::{File, System};
use crate::error::{Place, Result, bail};
use crate::opl::Capture;
use crate::trace::{End, Event, Header, Input, Reader, Source};

/// Whether `file` begins as a trace does, or as a capture of an OPL.
pub fn is_trace(file: &File) -> bool {
    Reader::recognises(file.head()) || Capture::recognises(file.head())
}

/// Opens a trace, a DRO capture or a VGM log.
pub fn open_trace(path: &Path) -> Result<Box<dyn Source>> {
    let name = path.display().to_string();
    read_trace(&name, fs::File::open(path).at(&name)?)
}

fn read_trace(name: &str, mut input: impl Read + Send + 'static) -> Result<Box<dyn Source>> {
    let mut head = Vec::new();
    input.by_ref().take(Capture::SIGNATURE_BYTES).read_to_end(&mut head).at(name)?;
    let is_capture = Capture::recognises(&head);
    let input = Cursor::new(head).chain(input);
    Ok(if is_capture {
        Box::new(Capture::new(name, Doom.name(), input)?)
    } else {
        Box::new(Reader::new(name, input)?)
    })
}

/// Reads what a program writes. Unless that is sealed it may be endless, so it is read only as far
/// as it is needed.
pub(super) fn read_pipe(name: &str, input: impl Read + Send + 'static) -> Result<Box<dyn Source>> {
    struct Piped(Box<dyn Source>);

    impl Source for Piped {
        fn header(&self) -> &Header {
            self.0.header()
        }

        fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
            self.0.advance(events)
        }

        fn is_capture(&self) -> bool {
            self.0.is_capture()
        }

        fn abandon(&mut self) -> Result<()> {
            if self.header().sealed { self.0.abandon() } else { Ok(()) }
        }
    }

    Ok(Box::new(Piped(read_trace(name, input)?)))
}

/// A trace whose header has been read, and that can be started again if it is a file.
pub struct Stored {
    header: Header,
    unread: Mutex<Option<Box<dyn Source>>>,
    again: Again,
}

enum Again {
    Never,
    From(PathBuf),
    /// What has been read of a pipe.
    Copy(NamedTempFile),
}

impl Stored {
    /// Opens the trace at `path`, or for `-` that on standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_to_keep(path, false)
    }

    /// With `keep`, what is read of a pipe is copied to a temporary file, to be started again.
    pub fn open_to_keep(path: &Path, keep: bool) -> Result<Self> {
        let (name, input): (String, Box<dyn Read + Send>) = if path == Path::new("-") {
            ("standard input".to_owned(), Box::new(io::stdin()))
        } else if path.is_file() {
            return Ok(Self::new(open_trace(path)?, Again::From(path.to_owned())));
        } else {
            (path.display().to_string(), Box::new(fs::File::open(path).at(path.display())?))
        };
        let copy = keep.then(NamedTempFile::new).transpose()?;
        let tee = Tee(input, copy.as_ref().map(NamedTempFile::reopen).transpose()?);
        Ok(Self::new(read_pipe(&name, tee)?, copy.map_or(Again::Never, Again::Copy)))
    }

    fn new(source: Box<dyn Source>, again: Again) -> Self {
        Self { header: source.header().clone(), unread: Mutex::new(Some(source)), again }
    }

    /// Describes it.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The name and hash of its file, unless it came through a pipe.
    pub(super) fn identity(&self) -> Option<Input> {
        if let Again::From(path) = &self.again {
            File::open(path).ok()?.identity().ok()
        } else {
            None
        }
    }

    pub(super) fn start(&self) -> Result<Box<dyn Source>> {
        match (self.unread.lock().unwrap_or_else(PoisonError::into_inner).take(), &self.again) {
            (Some(source), _) => Ok(source),
            (None, Again::From(path)) => open_trace(path),
            (None, Again::Copy(copy)) => read_pipe("the pipe", copy.reopen()?),
            (None, Again::Never) => bail!("a pipe can be read only once"),
        }
    }
}

struct Tee(Box<dyn Read + Send>, Option<fs::File>);

impl Read for Tee {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.as_mut().map(|copy| copy.write_all(&buffer[..count])).transpose()?;
        Ok(count)
    }
}
