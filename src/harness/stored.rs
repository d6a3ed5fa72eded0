//! Opens what is stored as a trace, or can be read as one.

use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::doom::Doom;
use crate::engine::{File, System};
use crate::error::{Place, Result};
use crate::opl::Capture;
use crate::trace::{Reader, Source};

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
