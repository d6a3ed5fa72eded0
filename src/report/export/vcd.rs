//! A value change dump (IEEE 1364), with a scope for each unit and a signal for each field.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io::{self, BufWriter, Seek, Write};

use super::Filter;
use super::cells::{self, Cell, Value};
use super::walk::{Kept, MAX_NAMES, Picker, Walk};
use crate::error::{Result, bail};
use crate::trace::{Body, Clock, Source};

const NANOS_PER_SECOND: u32 = 1_000_000_000;
/// A `dac` event comes at most a frame after its first sample, so changes are sorted over this long.
const LAG_NANOS: u64 = 100_000_000;
/// A hundred times what that span holds of any real trace.
const MAX_WAITING: usize = 1 << 20;
const SPEAKER: &str = "speaker";

struct Signal {
    code: usize,
    is_text: bool,
    latest: Option<Value>,
}

/// The changes wait in a temporary file, since the signals must be declared ahead of them.
struct Dump {
    clock: Clock,
    /// By unit and field.
    signals: BTreeMap<(String, String), Signal>,
    /// Each with its time and its place in order of arrival.
    waiting: BinaryHeap<Reverse<(u64, u64, String)>>,
    arrivals: u64,
    now: Option<u64>,
    body: BufWriter<std::fs::File>,
}

/// A name or a string is one word, and none may begin a keyword.
fn word(text: &str) -> String {
    let word: String =
        text.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    if word.is_empty() { "_".to_owned() } else { word }
}

impl Dump {
    fn change(&mut self, t: u64, Cell { unit, field, value }: Cell) -> Result<()> {
        let (code, is_wire) = (self.signals.len(), unit == SPEAKER && field == "toggle");
        if code > MAX_NAMES {
            bail!("the dump would have more than the limit of {MAX_NAMES} signals");
        }
        let is_text = matches!(value, Value::Text(_));
        let signal = self.signals.entry((unit, field.into_owned())).or_insert(Signal {
            code,
            is_text,
            latest: None,
        });
        let value = if is_wire {
            Value::Number((signal.latest != Some(Value::Number(1))).into())
        } else {
            value
        };
        if signal.latest.as_ref() == Some(&value) {
            return Ok(());
        }
        let line = match &value {
            _ if signal.is_text => format!("s{} v{}", word(&value.to_string()), signal.code),
            Value::Number(number) if is_wire => format!("{number}v{}", signal.code),
            Value::Number(number) => format!("b{number:b} v{}", signal.code),
            _ => format!("bx v{}", signal.code),
        };
        signal.latest = Some(value);
        self.arrivals += 1;
        // Each time comes from its own count of cycles, so that rounding never adds up.
        self.waiting.push(Reverse((self.clock.samples(t, NANOS_PER_SECOND), self.arrivals, line)));
        Ok(())
    }

    fn flush(&mut self, until: u64) -> io::Result<()> {
        while self
            .waiting
            .peek()
            .is_some_and(|it| it.0.0 < until || self.waiting.len() > MAX_WAITING)
            && let Some(Reverse((nanos, _, line))) = self.waiting.pop()
        {
            if self.now < Some(nanos) {
                writeln!(self.body, "#{nanos}")?;
                self.now = Some(nanos);
            }
            writeln!(self.body, "{line}")?;
        }
        Ok(())
    }

    fn declare(&self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "$version Earwitness $end\n$timescale 1 ns $end")?;
        let signals: Vec<_> = self.signals.iter().collect();
        for group in signals.chunk_by(|a, b| a.0.0 == b.0.0) {
            writeln!(output, "$scope module {} $end", word(&group[0].0.0))?;
            for ((unit, field), signal) in group {
                let kind = match (signal.is_text, unit == SPEAKER && field == "toggle") {
                    (true, _) => "string 1",
                    (_, true) => "wire 1",
                    _ => "integer 64",
                };
                writeln!(output, "$var {kind} v{} {} $end", signal.code, word(field))?;
            }
            writeln!(output, "$upscope $end")?;
        }
        writeln!(output, "$enddefinitions $end")
    }
}

/// Each sample of an event as a cell, with its cycle.
fn samples(Kept { t, event, .. }: &Kept) -> Vec<(u64, Cell)> {
    let lane =
        |unit: &str, field: &'static str, start: u64, period: u32, samples: &[u8]| -> Vec<_> {
            let times = (0u64..).map(|index| start.saturating_add(index * u64::from(period)));
            times
                .zip(samples)
                .map(|(t, &sample)| (t, Cell::new(unit, field, (sample as i8).into())))
                .collect()
        };
    match &event.body {
        Body::Mix(mix) => [("left", &mix.left), ("right", &mix.right)]
            .into_iter()
            .flat_map(|(side, it)| lane("mix", side, *t, mix.period, it))
            .collect(),
        Body::Dac(dac) => {
            lane(&cells::fifo_unit(dac), "sample", dac.start, dac.period, &dac.samples)
        }
        _ => Vec::new(),
    }
}

pub fn write(source: &mut dyn Source, filter: &Filter, output: &mut dyn Write) -> Result<()> {
    let (mut walk, mut picker) = (Walk::new(source, filter)?, Picker::new(filter));
    let (signals, waiting, arrivals, now) = Default::default();
    let mut dump = Dump {
        clock: walk.clock,
        signals,
        waiting,
        arrivals,
        now,
        body: BufWriter::new(tempfile::tempfile()?),
    };
    // What was set before the filter's time begins is set at that moment.
    let (first, mut last) = (walk.clock.cycles(filter.time.start), 0);
    walk.run(source, |walk, frame| {
        let set = frame.events.iter().flat_map(|kept| {
            cells::of_event(&kept.event, &*walk.legend).into_iter().map(|it| (kept.t, it))
        });
        let sampled: Vec<_> = walk.shown(&frame).flat_map(samples).collect();
        let notes = frame.notes.into_iter().map(|cell| (frame.t, cell));
        for (t, cell) in set.chain(sampled).chain(notes).filter(|it| picker.picks(&it.1)) {
            dump.change(t.max(first), cell)?;
        }
        last = dump.clock.samples(frame.t, NANOS_PER_SECOND);
        let settled = if frame.is_shown { last.saturating_sub(LAG_NANOS) } else { u64::MAX };
        Ok(dump.flush(settled)?)
    })?;
    picker.finish()?;
    dump.flush(u64::MAX)?;
    if dump.now < Some(last) {
        writeln!(dump.body, "#{last}")?;
    }
    dump.declare(output)?;
    let mut body = dump.body.into_inner().map_err(io::IntoInnerError::into_error)?;
    body.rewind()?;
    io::copy(&mut body, output)?;
    Ok(output.flush()?)
}
