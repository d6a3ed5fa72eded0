//! A reimplementation that is a program of its own, and prints its trace.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Port;
use super::process::Process;
use super::stored::read_trace;
use crate::engine::Registry;
use crate::error::{Place, Result, bail};
use crate::trace::{End, Event, Header, Source};

/// Linux refuses a variable of the environment that is longer than 128 KiB.
const MAX_HEADER_BYTES: usize = 100 << 10;
/// A program is taken to be endless once its trace has gone on past the golden's end for this many
/// bytes, or for this long. 32 MiB are about four minutes of a mixer's output.
const ENDLESS_BYTES: usize = 32 << 20;
const ENDLESS_TIME: Duration = Duration::from_secs(1);
/// Of a longer pause only this much counts, so that a slow finish is not taken for an endless one.
const PAUSE: Duration = Duration::from_millis(50);

/// A shell command, in which `{id}` stands for a golden's item. It finds the golden's whole header
/// in the variable `EARWITNESS_HEADER`.
pub struct Program {
    /// For `sh -c`.
    pub command: String,
    /// How long it may take to print an event of a later frame or cycle, and at last to end.
    pub timeout: Duration,
    /// The platforms whose traces and captures it may print.
    pub registry: Registry,
}

impl Port for Program {
    fn play(&self, golden: &Header) -> Result<Box<dyn Source>> {
        let id = golden.item.as_deref().unwrap_or_default();
        // The id comes from a file, and must mean nothing to the shell or to the program's options.
        let is_plain = id.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        if self.command.contains("{id}") && !is_plain {
            bail!(
                "the id `{id}` is not put into a command; only letters, digits, `_`, `-` and `.` are"
            );
        }
        let line = self.command.replace("{id}", id);
        let header =
            Some(serde_json::json!(golden).to_string()).filter(|it| it.len() < MAX_HEADER_BYTES);
        let (name, variable) = (format!("`{line}`"), header.map(|it| ("EARWITNESS_HEADER", it)));
        let process = Process::start(&line, variable, self.timeout).at(&name)?;
        let process = SharedProcess(Arc::new(Mutex::new(process)));
        let trace = read_trace(&self.registry, &name, process.clone())?;
        process.lock().note_progress();
        Ok(Box::new(Printed {
            trace,
            process,
            latest: None,
            printing: Duration::ZERO,
            is_stopped: false,
        }))
    }
}

/// The trace's reader takes the output, while [`Printed`] watches over the process.
#[derive(Clone)]
struct SharedProcess(Arc<Mutex<Process>>);

impl SharedProcess {
    fn lock(&self) -> MutexGuard<'_, Process> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for SharedProcess {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.lock().read(buffer)
    }
}

/// The trace that a program prints. It is an error unless the program ends well, or is endless.
struct Printed {
    trace: Box<dyn Source>,
    process: SharedProcess,
    /// The frame and cycle of the latest event.
    latest: Option<(Option<u32>, Option<u64>)>,
    /// How long it has been waited for while its trace advanced.
    printing: Duration,
    is_stopped: bool,
}

impl Source for Printed {
    fn header(&self) -> &Header {
        self.trace.header()
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let end = self.trace.advance(events)?;
        let latest = events.last().map(|event| (event.frame, event.t));
        if latest > self.latest {
            self.latest = latest;
            self.printing += self.process.lock().note_progress().min(PAUSE);
        }
        Ok(end)
    }

    fn is_capture(&self) -> bool {
        self.trace.is_capture()
    }

    fn abandon(&mut self) -> Result<()> {
        if self.header().sealed {
            self.process.lock().expect_end(
                "its header says `\"sealed\": true`, but it printed no seal and did not end",
            );
            return self.trace.abandon();
        }
        // Closing the pipe would make the program fail, which could not be told from its own failure.
        let (most_bytes, mut events) = (self.process.lock().bytes + ENDLESS_BYTES, Vec::new());
        self.printing = Duration::ZERO;
        while !self.is_stopped && self.advance(&mut events)?.is_none() {
            events.clear();
            self.is_stopped =
                self.printing >= ENDLESS_TIME || self.process.lock().bytes >= most_bytes;
        }
        Ok(())
    }

    fn was_stopped(&self) -> bool {
        self.is_stopped
    }
}
