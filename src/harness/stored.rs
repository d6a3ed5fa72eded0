//! Traces that come from outside: in a file or through a pipe, ours or in another program's format.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::pipe::Pipe;
use crate::engine::{File, Registry};
use crate::error::{Place, Result, bail};
use crate::opened;
use crate::trace::{
    End, EngineKind, Event, Header, Input, Reader, Reference, Source, Timing, midi,
};

/// What a capture's format needs to recognise it.
const SIGNATURE_BYTES: u64 = 8;

/// Opens a trace, another program's capture, or a MIDI file as a trace of its notes.
pub fn open_trace(path: &Path) -> Result<Box<dyn Source>> {
    open_trace_in(&Registry::builtin(), path)
}

/// As [`open_trace`], among the platforms of `registry`.
pub fn open_trace_in(registry: &Registry, path: &Path) -> Result<Box<dyn Source>> {
    let name = path.display().to_string();
    read_trace(registry, &name, opened::open(path).at(&name)?)
}

pub(super) fn read_trace(
    registry: &Registry,
    name: &str,
    mut input: impl Read + Send + 'static,
) -> Result<Box<dyn Source>> {
    let mut head = Vec::new();
    input.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut head).at(name)?;
    let format = registry.capture_format(&head);
    let is_midi = midi::recognises(&head);
    let input = Cursor::new(head).chain(input);
    if is_midi {
        return midi::read(name, input);
    }
    if let Some(format) = format {
        return format.read(name, Box::new(input));
    }
    let trace = Reader::new(name, input)?;
    check_claims(registry, trace.header()).at("header").at(name)?;
    Ok(Box::new(trace))
}

/// Anyone can make a seal, so it does not show that a header is true. This refuses the claims that
/// cannot be, since a verdict would repeat them.
fn check_claims(registry: &Registry, header: &Header) -> Result<()> {
    let Header { system, engine, reference, .. } = header;
    let is_of_guest_code = matches!(reference, Reference::Original | Reference::StandIn);
    let is_emulated = *engine == EngineKind::Emulated;
    if (is_of_guest_code || is_emulated) && !registry.platform_of(header)?.is_emulated() {
        bail!(
            "the trace claims the {engine} engine and the reference `{reference}`, but no original \
             of `{system}` can be run"
        );
    }
    if is_of_guest_code && !is_emulated {
        bail!(
            "only the emulated engine makes the reference `{reference}`, and this trace is {engine}"
        );
    }
    if is_emulated && header.timing != Timing::Cycle {
        bail!("the trace claims the emulated engine, whose timing is never `frame`");
    }
    Ok(())
}

/// Reads what a program writes. Unless that is sealed it may be endless, so it is read only as far
/// as it is needed.
fn read_pipe(
    registry: &Registry,
    name: &str,
    input: impl Read + Send + 'static,
) -> Result<Box<dyn Source>> {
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

    Ok(Box::new(Piped(read_trace(registry, name, input)?)))
}

/// A trace whose header has been read, and that can be started again unless it is a pipe.
pub struct StoredTrace {
    pub(super) registry: Registry,
    name: String,
    header: Header,
    is_capture: bool,
    unread: Mutex<Option<Box<dyn Source>>>,
    storage: Storage,
}

enum Storage {
    File(PathBuf),
    Pipe { pipe: Pipe, is_kept: AtomicBool },
}

impl StoredTrace {
    /// Opens the trace at `path`, or for `-` that on standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_to_keep(path, false)
    }

    /// With `keep`, what is read of a pipe is copied to a temporary file, to be started again.
    pub fn open_to_keep(path: &Path, keep: bool) -> Result<Self> {
        Self::open_in(&Registry::builtin(), path, keep)
    }

    /// As [`Self::open_to_keep`], among the platforms and drivers of `registry`.
    pub fn open_in(registry: &Registry, path: &Path, keep: bool) -> Result<Self> {
        let name = path.display().to_string();
        let (name, input): (String, Box<dyn Read + Send>) = if path == Path::new("-") {
            ("standard input".to_owned(), Box::new(opened::stdin()))
        } else if path.is_file() {
            return Ok(Self::new(
                registry,
                name,
                open_trace_in(registry, path)?,
                Storage::File(path.to_owned()),
            ));
        } else {
            (name, Box::new(opened::open(path).at(path.display())?))
        };
        let pipe = Pipe::new(input);
        let source = read_pipe(registry, &name, pipe.rewound())?;
        Ok(Self::new(registry, name, source, Storage::Pipe { pipe, is_kept: keep.into() }))
    }

    fn new(registry: &Registry, name: String, source: Box<dyn Source>, storage: Storage) -> Self {
        let (header, is_capture) = (source.header().clone(), source.is_capture());
        Self {
            registry: registry.clone(),
            name,
            header,
            is_capture,
            unread: Mutex::new(Some(source)),
            storage,
        }
    }

    /// Describes it.
    pub fn header(&self) -> &Header {
        &self.header
    }

    pub(super) fn is_midi(&self) -> bool {
        self.header.system == midi::SYSTEM
    }

    pub(super) fn is_capture(&self) -> bool {
        self.is_capture
    }

    /// As if it had been opened to be kept. This must come before its first start.
    pub(super) fn keep(&self) {
        if let Storage::Pipe { is_kept, .. } = &self.storage {
            is_kept.store(true, Relaxed);
        }
    }

    /// The name and hash of its file, unless it came through a pipe.
    pub(super) fn identity(&self) -> Option<Input> {
        let Storage::File(path) = &self.storage else { return None };
        File::open(path).ok()?.identity().ok()
    }

    pub(super) fn start(&self) -> Result<Box<dyn Source>> {
        if let Storage::Pipe { pipe, is_kept } = &self.storage
            && !is_kept.load(Relaxed)
        {
            pipe.stop_copying();
        }
        match (self.unread.lock().unwrap_or_else(PoisonError::into_inner).take(), &self.storage) {
            (Some(source), _) => Ok(source),
            (None, Storage::File(path)) => open_trace_in(&self.registry, path),
            (None, Storage::Pipe { pipe, .. }) => {
                read_pipe(&self.registry, &self.name, pipe.rewound())
            }
        }
    }
}
