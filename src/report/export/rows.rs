//! Writes rows as aligned text or as CSV, and a trace's events as such rows.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use super::cells::{self, Value};
use super::filter::Filter;
use super::frames::{FrameReader, KeptEvent};
use crate::Result;
use crate::report::printable;
use crate::trace::{Source, describe};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Aligned,
    Csv,
}

/// Writes rows one cell at a time. A row may begin with the same cells as the previous row, and
/// those are not formatted again.
pub struct RowWriter<'a> {
    output: RowSink<'a>,
    row: csv::StringRecord,
    cell: String,
}

enum RowSink<'a> {
    /// The output, and the width of each column.
    Aligned(&'a mut dyn Write, Vec<usize>),
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
}

impl<'a> RowWriter<'a> {
    /// Writes the header row. Each of `columns` is a heading and a minimum width.
    pub fn new(style: Style, output: &'a mut dyn Write, columns: &[(&str, usize)]) -> Result<Self> {
        let output = match style {
            Style::Aligned => RowSink::Aligned(
                output,
                columns.iter().map(|&(head, width)| head.len().max(width)).collect(),
            ),
            Style::Csv => RowSink::Csv(Box::new(csv::Writer::from_writer(output))),
        };
        let mut rows = Self { output, row: csv::StringRecord::new(), cell: String::new() };
        columns.iter().for_each(|(head, _)| rows.text(head));
        rows.end(0)?;
        Ok(rows)
    }

    /// Adds a cell that needs no escaping, such as a number. `None` adds an empty cell.
    fn plain(&mut self, cell: Option<impl Display>) {
        self.cell.clear();
        let _ = cell.map(|cell| write!(self.cell, "{cell}"));
        self.row.push_field(&self.cell);
    }

    /// Adds a cell of text. In CSV, text that begins like a formula gets a leading apostrophe, so
    /// that a spreadsheet does not evaluate it.
    fn text(&mut self, text: &str) {
        if matches!(self.output, RowSink::Csv(_))
            && text.trim_start().starts_with(['=', '+', '-', '@'])
        {
            self.row.push_field(&format!("'{}", printable(text)));
        } else {
            self.row.push_field(&printable(text));
        }
    }

    pub fn value(&mut self, value: &Value) {
        if let Value::Text(text) = value { self.text(text) } else { self.plain(Some(value)) }
    }

    /// Writes the row, and keeps its first `kept` cells for the next.
    pub fn end(&mut self, kept: usize) -> Result<()> {
        match &mut self.output {
            RowSink::Aligned(output, widths) => {
                self.cell.clear();
                for (cell, width) in self.row.iter().zip(&*widths) {
                    let _ = write!(self.cell, "{cell:<width$}  ");
                }
                writeln!(output, "{}", self.cell.trim_end())?;
            }
            RowSink::Csv(writer) => {
                writer.write_byte_record(self.row.as_byte_record()).map_err(|error| {
                    let kind = if let csv::ErrorKind::Io(cause) = error.kind() {
                        cause.kind()
                    } else {
                        io::ErrorKind::Other
                    };
                    io::Error::new(kind, error)
                })?
            }
        }
        self.row.truncate(kept);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(match self.output {
            RowSink::Aligned(output, _) => output.flush(),
            RowSink::Csv(mut writer) => writer.flush(),
        }?)
    }
}

/// A cycle's time, to the microsecond.
pub fn seconds(reader: &FrameReader, t: u64) -> Value {
    let micros = reader.clock.samples(t, 1_000_000);
    Value::Text(format!("{}.{:06}", micros / 1_000_000, micros % 1_000_000))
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
    let mut rows = RowWriter::new(style, output, &[&stamps, rest].concat())?;
    FrameReader::new(source, filter)?.run(source, |reader, frame| {
        for KeptEvent { t, event, track } in reader.shown(&frame) {
            rows.value(&seconds(reader, *t));
            rows.plain(event.frame);
            rows.plain(event.t);
            rows.plain(Some(event.kind()));
            rows.text(track.as_deref().unwrap_or_default());
            if style == Style::Aligned {
                rows.text(&describe(event, &*reader.event_names));
                rows.end(0)?;
                continue;
            }
            for cell in cells::of_event(event, &*reader.event_names) {
                rows.text(&cell.unit);
                rows.text(&cell.field);
                rows.value(&cell.value);
                rows.end(stamps.len())?;
            }
            rows.row.clear();
        }
        Ok(())
    })?;
    rows.finish()
}
