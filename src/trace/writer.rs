//! Stores a trace, sealed.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use sha2::{Digest, Sha256};
use zstd::zstd_safe::{CParameter, ParamSwitch};

use super::line::Seal;
use super::{Header, Kind, Source, for_each_event};
use crate::Result;
use crate::text::printable_json;

/// Most of a trace is base64 of sound, in which higher levels find little more.
const ZSTD_LEVEL: i32 = 1;
/// Looks for a match only at every few bytes. Its literals are still coded, which undoes base64.
const ZSTD_STRIDE: u32 = 4;

/// How the lines are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// `.jsonl`.
    Plain,
    /// `.jsonl.zst`.
    Zstd,
}

impl Encoding {
    /// The encoding that a file's name asks for, if it is named as a trace.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        [(".jsonl", Self::Plain), (".jsonl.zst", Self::Zstd)]
            .into_iter()
            .find_map(|(ending, encoding)| name.ends_with(ending).then_some(encoding))
    }
}

/// Runs `source` to its end and writes its events, all or only those of `kinds`.
/// Returns how many it wrote.
pub fn write(
    source: &mut dyn Source,
    kinds: Option<&[Kind]>,
    encoding: Encoding,
    mut output: impl Write,
) -> Result<u64> {
    if encoding == Encoding::Plain {
        return write_lines(source, kinds, &mut output);
    }
    let mut encoder = zstd::Encoder::new(output, ZSTD_LEVEL)?;
    encoder.set_parameter(CParameter::TargetLength(ZSTD_STRIDE))?;
    encoder.set_parameter(CParameter::LiteralCompressionMode(ParamSwitch::Enable))?;
    let events = write_lines(source, kinds, &mut encoder)?;
    encoder.finish()?.flush()?;
    Ok(events)
}

fn write_lines(
    source: &mut dyn Source,
    kinds: Option<&[Kind]>,
    output: &mut dyn Write,
) -> Result<u64> {
    // Without its inputs, a trace could not be matched.
    let wanted = |kind: &Kind| kind.is_input() || kinds.is_none_or(|kinds| kinds.contains(kind));
    if kinds.is_some_and(|kinds| kinds.contains(&Kind::Note)) {
        source.add_notes();
    }
    let mut header = Header { sealed: true, ..source.header().clone() };
    header.kinds.iter_mut().for_each(|kinds| kinds.retain(wanted));

    source.keep_only(&Kind::ALL.into_iter().filter(wanted).collect::<Vec<_>>());
    let mut lines = LineWriter {
        output: BufWriter::with_capacity(1 << 17, output),
        text: Vec::new(),
        hash: Sha256::new(),
    };
    lines.put(&header)?;
    let mut events = 0;
    let end = for_each_event(source, |event| {
        if wanted(&event.kind()) {
            lines.put(&event)?;
            events += 1;
        }
        Ok(())
    })?;
    lines.put(&Seal { events, sha256: hex::encode(lines.hash.clone().finalize()), end })?;
    lines.output.flush()?;
    Ok(events)
}

struct LineWriter<'a> {
    output: BufWriter<&'a mut dyn Write>,
    text: Vec<u8>,
    hash: Sha256,
}

impl LineWriter<'_> {
    fn put(&mut self, line: &impl Serialize) -> io::Result<()> {
        self.text.clear();
        serde_json::to_writer(&mut self.text, line)?;
        if !self.text.is_ascii() {
            self.text = printable_json(&String::from_utf8_lossy(&self.text)).as_bytes().to_vec();
        }
        self.text.push(b'\n');
        self.hash.update(&self.text);
        self.output.write_all(&self.text)
    }
}
