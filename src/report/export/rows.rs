//! Rows as aligned text or as CSV, and a trace's events as such rows.

use std::io::{self, Write};

use super::Filter;
use super::cells::{self, Value};
use super::walk::{Kept, Walk};
use crate::Result;
use crate::report::printable;
use crate::trace::{Source, describe};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Aligned,
    Csv,
}

pub enum Rows<'a> {
    /// With the width of each column.
    Aligned(&'a mut dyn Write, Vec<usize>),
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
}

impl<'a> Rows<'a> {
    /// Writes the heads of `columns`, each of which has its least width.
    pub fn new(style: Style, output: &'a mut dyn Write, columns: &[(&str, usize)]) -> Result<Self> {
        let mut rows = match style {
            Style::Aligned => {
                Self::Aligned(output, columns.iter().map(|it| it.0.len().max(it.1)).collect())
            }
            Style::Csv => Self::Csv(Box::new(csv::Writer::from_writer(output))),
        };
        rows.put(columns.iter().map(|it| Value::Text(it.0.to_owned())))?;
        Ok(rows)
    }

    pub fn put(&mut self, row: impl IntoIterator<Item = Value>) -> Result<()> {
        match self {
            Self::Aligned(output, widths) => {
                let cell = |(value, &width): (Value, &usize)| {
                    format!("{:<width$}", printable(&value.to_string()))
                };
                let cells: Vec<String> = row.into_iter().zip(&*widths).map(cell).collect();
                writeln!(output, "{}", cells.join("  ").trim_end())?;
            }
            Self::Csv(writer) => writer
                .write_record(row.into_iter().map(|value| inert(&value)))
                .map_err(|error| {
                    let kind = if let csv::ErrorKind::Io(cause) = error.kind() {
                        cause.kind()
                    } else {
                        io::ErrorKind::Other
                    };
                    io::Error::new(kind, error)
                })?,
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(match self {
            Self::Aligned(output, _) => output.flush(),
            Self::Csv(mut writer) => writer.flush(),
        }?)
    }
}

/// A spreadsheet would take text that begins as a formula does for one; an apostrophe stops it.
fn inert(value: &Value) -> String {
    match value {
        Value::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", printable(text))
        }
        _ => printable(&value.to_string()),
    }
}

/// A cycle's time, to the microsecond.
pub fn seconds(walk: &Walk, t: u64) -> Value {
    Value::Text(format!("{:.6}", walk.clock.seconds(t)))
}

pub fn write_events(
    source: &mut dyn Source,
    filter: &Filter,
    style: Style,
    output: &mut dyn Write,
) -> Result<()> {
    let stamps = [("seconds", 11), ("frame", 6), ("cycle", 12), ("kind", 6), ("track", 15)];
    let rest: &[_] = if style == Style::Csv {
        &[("unit", 0), ("field", 0), ("value", 0)]
    } else {
        &[("event", 0)]
    };
    let mut rows = Rows::new(style, output, &[&stamps, rest].concat())?;
    Walk::new(source, filter)?.run(source, |walk, frame| {
        for Kept { t, event, track } in walk.shown(&frame) {
            let number =
                |it: Option<u64>| it.map_or(Value::Absent, |it| Value::Text(it.to_string()));
            let head = [
                seconds(walk, *t),
                number(event.frame.map(u64::from)),
                number(event.t),
                Value::Text(event.kind().to_string()),
                track.clone().map_or(Value::Absent, Value::Text),
            ];
            if style == Style::Aligned {
                rows.put(head.into_iter().chain([Value::Text(describe(event, &*walk.legend))]))?;
                continue;
            }
            for cell in cells::of_event(event, &*walk.legend) {
                rows.put(head.iter().cloned().chain([
                    Value::Text(cell.unit),
                    Value::Text(cell.field.into()),
                    cell.value,
                ]))?;
            }
        }
        Ok(())
    })?;
    rows.finish()
}
