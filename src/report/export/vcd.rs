//! A value change dump (IEEE 1364), with a scope for each unit and a signal for each field.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;
use std::time::Duration;

use super::cells::{self, NamedValue, Value};
use super::filter::Filter;
use super::frames::{FieldPicker, FrameReader, KeptEvent, MAX_NAMES};
use crate::error::{Result, bail};
use crate::trace::{Body, Clock, Kind, Source};

const NANOS_PER_SECOND: u32 = 1_000_000_000;
/// A `dac` event comes at most a frame after its first sample, so changes are sorted over this long.
const LAG: Duration = Duration::from_millis(50);
/// A hundred times as many changes as any real trace has within `LAG`.
const MAX_WAITING: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SignalType {
    /// One bit, which each `toggle` event inverts.
    Wire,
    Integer,
    Sample,
    /// The standard has no strings. As in Verilog, text is a vector with its last byte lowest.
    Text,
}

struct Signal {
    shape: SignalType,
    latest: Option<Value>,
    /// The length of its longest text.
    text_bytes: usize,
}

/// The changes wait in a temporary file, since the signals must be declared ahead of them.
struct VcdWriter {
    clock: Clock,
    /// The place in `signals` of each unit's fields.
    codes: HashMap<(Arc<str>, Cow<'static, str>), usize>,
    signals: Vec<Signal>,
    /// The changes not yet written, as cycle, signal code and value, in order of arrival.
    waiting: Vec<(u64, usize, Value)>,
    now: Option<u64>,
    body: BufWriter<std::fs::File>,
}

/// A Verilog identifier has letters, digits and underscores, and does not begin with a digit.
fn identifier(name: &str) -> String {
    let word = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if word.starts_with(|c: char| !c.is_ascii_digit()) { word } else { format!("_{word}") }
}

impl VcdWriter {
    /// Returns the code of the signal for a value's field. A new signal gets the type `shape`.
    fn code(&mut self, cell: &NamedValue, shape: SignalType) -> Result<usize> {
        let code = *self
            .codes
            .entry((cell.unit.clone(), cell.field.clone()))
            .or_insert(self.signals.len());
        if code == MAX_NAMES {
            bail!(Limit, "the dump would have more than the limit of {MAX_NAMES} signals");
        }
        if code == self.signals.len() {
            self.signals.push(Signal { shape, latest: None, text_bytes: 1 });
        }
        Ok(code)
    }

    fn change(&mut self, t: u64, code: usize, mut value: Value) {
        let signal = &mut self.signals[code];
        if signal.shape == SignalType::Wire {
            value = Value::Number((signal.latest != Some(Value::Number(1))).into());
        }
        if signal.latest.as_ref() != Some(&value) {
            signal.latest = Some(value.clone());
            self.waiting.push((t, code, value));
        }
    }

    /// Writes the changes ahead of cycle `until`.
    fn flush(&mut self, until: u64) -> io::Result<()> {
        // The changes arrive in sorted runs, which this sort only has to merge.
        self.waiting.sort_by_key(|&(t, ..)| t);
        let due = self.waiting.partition_point(|&(t, ..)| t < until);
        let due = due.max(self.waiting.len().saturating_sub(MAX_WAITING));
        for (t, code, value) in self.waiting.drain(..due) {
            // Each time comes from its own count of cycles, so that rounding never adds up.
            let nanos = self.clock.samples(t, NANOS_PER_SECOND);
            if self.now < Some(nanos) {
                writeln!(self.body, "#{nanos}")?;
                self.now = Some(nanos);
            }
            match (self.signals[code].shape, value) {
                (SignalType::Text, value) => {
                    let (text, longest) = (value.to_string(), &mut self.signals[code].text_bytes);
                    *longest = text.len().max(*longest);
                    write!(self.body, "b{}", if text.is_empty() { "0" } else { "" })?;
                    text.bytes().try_for_each(|byte| write!(self.body, "{byte:08b}"))?;
                    writeln!(self.body, " v{code}")
                }
                (SignalType::Wire, value) => writeln!(self.body, "{value}v{code}"),
                (SignalType::Sample, Value::Number(number)) => {
                    writeln!(self.body, "b{:b} v{code}", number as i8)
                }
                (_, Value::Number(number)) => writeln!(self.body, "b{number:b} v{code}"),
                _ => writeln!(self.body, "bx v{code}"),
            }?;
        }
        Ok(())
    }

    fn declare(&self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "$version Earwitness $end\n$timescale 1 ns $end")?;
        let mut codes: Vec<_> = self.codes.iter().collect();
        codes.sort();
        for group in codes.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((unit, _), _) = group[0];
            writeln!(output, "$scope module {} $end", identifier(unit))?;
            for &((_, field), &code) in group {
                let Signal { shape, text_bytes, .. } = self.signals[code];
                let (kind, bits) = match shape {
                    SignalType::Wire => ("wire", 1),
                    SignalType::Integer => ("integer", 64),
                    SignalType::Sample => ("integer", 8),
                    SignalType::Text => ("reg", 8 * text_bytes),
                };
                writeln!(output, "$var {kind} {bits} v{code} {} $end", identifier(field))?;
            }
            writeln!(output, "$upscope $end")?;
        }
        writeln!(output, "$enddefinitions $end")
    }
}

/// The runs of samples in an event: a cell that names each, its first cycle, and its period.
fn sample_runs(KeptEvent { t, event, .. }: &KeptEvent) -> Vec<(NamedValue, u64, u32, &[u8])> {
    match &event.body {
        Body::Mix(mix) => [("left", &mix.left), ("right", &mix.right)]
            .map(|(side, it)| (NamedValue::new("mix", side, 0), *t, mix.period, &it[..]))
            .into(),
        Body::Dac(dac) => vec![(
            NamedValue::new(cells::fifo_unit(dac), "sample", 0),
            dac.start,
            dac.period,
            &dac.samples,
        )],
        _ => Vec::new(),
    }
}

pub fn write(source: &mut dyn Source, filter: &Filter, output: &mut dyn Write) -> Result<()> {
    let (mut reader, mut picker) = (FrameReader::new(source, filter)?, FieldPicker::new(filter));
    let (codes, signals, waiting, now) = Default::default();
    let body = BufWriter::with_capacity(1 << 16, tempfile::tempfile()?);
    let mut dump = VcdWriter { clock: reader.clock, codes, signals, waiting, now, body };
    // What was set before the filter's time begins is set at that moment.
    let (first, lag) = (reader.clock.cycles(filter.time.start), reader.clock.cycles(LAG));
    let (mut last, mut flushed) = (0, 0);
    reader.run(source, |reader, frame| {
        let set = frame.events.iter().flat_map(|kept| {
            cells::of_event(&kept.event, &*reader.event_names)
                .into_iter()
                .map(move |it| (kept.t, kept.event.kind(), it))
        });
        let notes = frame.notes.iter().map(|cell| (frame.t, Kind::State, cell.clone()));
        for (t, kind, cell) in set.chain(notes).filter(|(.., cell)| picker.picks(cell)) {
            let shape = match cell.value {
                _ if kind == Kind::Toggle && cell.field == "toggle" => SignalType::Wire,
                Value::Text(_) => SignalType::Text,
                _ => SignalType::Integer,
            };
            let code = dump.code(&cell, shape)?;
            dump.change(t.max(first), code, cell.value);
        }
        for (cell, start, period, samples) in
            reader.shown(&frame).flat_map(sample_runs).filter(|(cell, ..)| picker.picks(cell))
        {
            let code = dump.code(&cell, SignalType::Sample)?;
            for (index, &sample) in (0..).zip(samples) {
                let t = start.saturating_add(index * u64::from(period));
                dump.change(t.max(first), code, Value::Number((sample as i8).into()));
            }
        }
        last = frame.t;
        if last > flushed + lag || dump.waiting.len() > MAX_WAITING {
            dump.flush(if frame.is_shown { last.saturating_sub(lag) } else { u64::MAX })?;
            flushed = last;
        }
        Ok(())
    })?;
    picker.finish()?;
    dump.flush(u64::MAX)?;
    let last = dump.clock.samples(last, NANOS_PER_SECOND);
    if dump.now < Some(last) {
        writeln!(dump.body, "#{last}")?;
    }
    dump.declare(output)?;
    let mut body = dump.body.into_inner().map_err(io::IntoInnerError::into_error)?;
    body.rewind()?;
    io::copy(&mut body, output)?;
    Ok(output.flush()?)
}
