//! Reads a stored trace, ours or foreign, and notices damage.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::header::VERSION;
use super::line::{Line, Seal, from_json};
use super::order::Order;
use super::source::StampLimit;
use super::{Body, End, Event, Header, Source, for_each_event};
use crate::error::{Error, Place, Result, bail};
use crate::opened;

/// The longest line we write is a header of about 1 KiB, or a `mix` of about 2 KiB.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// Whoever reads a trace holds a frame or two of it, so a small compressed file must not be able
/// to put any amount into one. A busy frame has 20 KiB.
const MAX_FRAME_BYTES: usize = 8 << 20;
/// What stands for a frame in a trace that has none: 1 ms on the GBA, 16 ms on the other machines.
const CYCLES_AS_A_FRAME: u64 = 1 << 14;
/// Blank lines and the space around lines may take this much, and four times the size of the text
/// on top. Otherwise a small compressed file, or a program, could yield them for ever.
const FREE_BLANK_BYTES: u64 = 1 << 20;
const ZSTD_MAGIC: &[u8] = &[0x28, 0xB5, 0x2F, 0xFD];
/// How much of a file is searched for [`FORMAT_MEMBER`].
const HEAD_BYTES: u64 = 64 << 10;
const FORMAT_MEMBER: &[u8] = b"\"earwitness\"";
const BOM: &[u8] = "\u{FEFF}".as_bytes();

/// A stored trace, plain or compressed.
pub struct Reader {
    lines: LineReader,
    header: Header,
    events: u64,
    order: Order,
    /// The latest frame, and the text that it has had.
    frame_bytes: (u64, usize),
}

impl Reader {
    /// Whether a file that begins with `start` looks like a trace.
    pub fn recognises(start: &[u8]) -> bool {
        let text = start.strip_prefix(BOM).unwrap_or(start);
        start.starts_with(ZSTD_MAGIC) || text.trim_ascii_start().starts_with(b"{")
    }

    /// Whether `input` is meant as a trace, though it may be a damaged one: its first line names
    /// the format, or it is compressed and cannot be unpacked that far.
    pub(crate) fn is_meant_as_trace(input: impl Read + Send + 'static) -> bool {
        let mut start = Vec::new();
        let read = unpacked(input).and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut start));
        let text = start.strip_prefix(BOM).unwrap_or(&start).trim_ascii_start();
        let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let names_format = memchr::memmem::find_iter(first_line, FORMAT_MEMBER).any(|at| {
            let value =
                first_line[at + FORMAT_MEMBER.len()..].trim_ascii_start().strip_prefix(b":");
            value.is_some_and(|it| it.trim_ascii_start().first().is_some_and(u8::is_ascii_digit))
        });
        (text.starts_with(b"{") && names_format) || (read.is_err() && start.is_empty())
    }

    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(&path.display().to_string(), opened::open(path).at(path.display())?)
    }

    /// Reads the header from `input`. Errors begin with `name`.
    pub fn new(name: &str, input: impl Read + Send + 'static) -> Result<Self> {
        let mut lines = LineReader::new(name, input).at(name)?;
        let header = read_header(&mut lines).at(name)?;
        Ok(Self { order: Order::new(header.timing), lines, header, events: 0, frame_bytes: (0, 0) })
    }

    /// Takes one line only, so that a pipe is never waited on for more than is needed.
    fn read_line(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let Some(text) = self.lines.next()? else {
            if self.header.sealed {
                bail!("the trace is cut short: it is sealed, but its last line is missing");
            }
            return Ok(Some(self.order.latest));
        };
        let bytes = text.len();
        let event = match Line::parse(text)? {
            Line::Seal(seal) => return self.check_seal(&seal).map(Some),
            Line::Event(event) => event,
        };
        self.order.check(&event)?;
        self.weigh(&event, bytes)?;
        if self.header.kinds.as_ref().is_some_and(|all| !all.contains(&event.kind())) {
            bail!("the header's `kinds` does not list `{}`", event.kind());
        }
        let is_hashed = self.header.digest && !event.kind().is_input();
        if matches!(event.body, Body::Digest(_)) != is_hashed {
            bail!(
                "either the header and every event but `call`, `read` and `cutoff` have `digest`, or none has"
            );
        }
        self.events += 1;
        events.push(event);
        Ok(None)
    }

    fn weigh(&mut self, event: &Event, bytes: usize) -> Result<()> {
        let frame = event.frame.map_or(event.t.unwrap_or(0) / CYCLES_AS_A_FRAME, u64::from);
        let earlier = if frame == self.frame_bytes.0 { self.frame_bytes.1 } else { 0 };
        self.frame_bytes = (frame, earlier + bytes);
        if earlier + bytes > MAX_FRAME_BYTES {
            bail!(
                Limit,
                "a frame has more than the limit of {} MiB of events",
                MAX_FRAME_BYTES >> 20
            );
        }
        Ok(())
    }

    fn check_seal(&mut self, seal: &Seal) -> Result<End> {
        if seal.events != self.events {
            bail!("the trace is damaged: it has {} events, not {}", self.events, seal.events);
        }
        if !seal.sha256.eq_ignore_ascii_case(&self.lines.hash_of_earlier_lines()) {
            bail!("the trace is damaged: its contents do not match its hash");
        }
        let End { t, frame, .. } = seal.end;
        let end = End {
            t: t.or(self.order.latest.t),
            frame: frame.or(self.order.latest.frame),
            ..seal.end
        };
        if end.t < self.order.latest.t || end.frame < self.order.latest.frame {
            bail!("the trace is damaged: it ends before its last event");
        }
        if self.lines.next()?.is_some() {
            bail!("the trace is damaged: it goes on after its seal");
        }
        Ok(end)
    }
}

fn read_header(lines: &mut LineReader) -> Result<Header> {
    let Some(text) = lines.next()? else { bail!("the file is empty, so it is no trace") };
    let members: serde_json::Value =
        from_json(text).at("not a trace: the first line is not JSON")?;
    match members["earwitness"].as_u64() {
        None => bail!("not a trace: the first line lacks `\"earwitness\": {VERSION}`"),
        Some(version) if version != u64::from(VERSION) => {
            bail!(
                Unsupported,
                "trace format {version} is unknown; this release reads format {VERSION}"
            )
        }
        Some(_) => {}
    }
    let header: Header = from_json(text).at("header")?;
    if header.clock.is_some_and(|clock| clock.0 == 0 || clock.1 == 0) {
        bail!("header: `clock` must be a ratio of two positive numbers");
    }
    Ok(if header.sealed { header } else { header.unsealed() })
}

impl Source for Reader {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let result = self.read_line(events);
        result.at(format_args!("{}: line {}", self.lines.name, self.lines.number))
    }

    fn abandon(&mut self) -> Result<()> {
        // A pipe that promises a seal may go on for ever instead.
        let (limit, name) = (StampLimit::new(self.header.clock), self.lines.name.clone());
        for_each_event(self, |event| limit.check(&event).at(&name)).map(drop)
    }
}

fn unpacked(input: impl Read + Send + 'static) -> io::Result<Box<dyn BufRead + Send>> {
    let mut input = BufReader::new(input);
    Ok(if input.fill_buf()?.starts_with(ZSTD_MAGIC) {
        Box::new(BufReader::new(zstd::Decoder::with_buffer(input)?))
    } else {
        Box::new(input)
    })
}

/// The lines that are not blank, trimmed, so that a checkout with CRLF or a BOM keeps its seal.
struct LineReader {
    name: String,
    input: Box<dyn BufRead + Send>,
    number: u64,
    text: Vec<u8>,
    /// The hash of the lines before the current one.
    hash: Sha256,
    /// How many more bytes may be blank.
    blank_allowance: u64,
}

impl LineReader {
    fn new(name: &str, input: impl Read + Send + 'static) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            input: unpacked(input)?,
            number: 0,
            text: Vec::new(),
            hash: Sha256::new(),
            blank_allowance: FREE_BLANK_BYTES,
        })
    }

    fn next(&mut self) -> Result<Option<&[u8]>> {
        if !self.current().is_empty() {
            self.hash.update(self.text.trim_ascii());
            self.hash.update(b"\n");
        }
        loop {
            self.text.clear();
            let read = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text);
            let explain = |error: io::Error| match error.downcast::<Error>() {
                Ok(cause) => cause,
                Err(cause) => Error::new(cause).at("the trace is damaged or unreadable"),
            };
            match read.map_err(explain)? {
                0 => return Ok(None),
                _ => self.number += 1,
            }
            if self.text.len() as u64 == MAX_LINE_BYTES {
                bail!(Limit, "a line is longer than the limit of {MAX_LINE_BYTES} bytes");
            }
            if self.number == 1 && self.text.starts_with(BOM) {
                self.text.drain(..BOM.len());
            }
            let (all, text) = (self.text.len() as u64, self.current().len() as u64);
            let Some(allowance) = (self.blank_allowance + 4 * text).checked_sub(all - text) else {
                bail!(
                    Limit,
                    "the trace has more than the limit of {} MiB of blank lines",
                    FREE_BLANK_BYTES >> 20
                );
            };
            self.blank_allowance = allowance;
            if text > 0 {
                return Ok(Some(self.current()));
            }
        }
    }

    fn current(&self) -> &[u8] {
        self.text.trim_ascii()
    }

    fn hash_of_earlier_lines(&self) -> String {
        hex::encode(self.hash.clone().finalize())
    }
}
