//! A trace in the forms that other tools read: aligned text, CSV and VCD.

mod cells;
mod rows;
mod table;
mod vcd;
mod walk;

use std::io::Write;
use std::ops::Range;
use std::time::Duration;

use self::rows::Style;
use crate::Result;
use crate::trace::{Kind, Source};

/// A form in which any trace can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextFormat {
    /// A line for each event, or for each frame if fields are picked.
    Text,
    /// A row for each value in an event, or for each frame if fields are picked.
    Csv,
    /// A value change dump, for waveform viewers.
    Vcd,
}

/// What of a trace to write. An empty list leaves nothing out.
#[derive(Clone, Debug)]
pub struct Filter {
    /// By number, or by name.
    pub tracks: Vec<String>,
    /// A field's name, a unit's or register's, or both with a dot between.
    pub fields: Vec<String>,
    /// Kinds of event.
    pub kinds: Vec<Kind>,
    /// From the trace's start.
    pub time: Range<Duration>,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            tracks: Vec::new(),
            fields: Vec::new(),
            kinds: Vec::new(),
            time: Duration::ZERO..Duration::MAX,
        }
    }
}

impl TextFormat {
    /// Writes what `filter` leaves of `source`. A track or a field that never occurs is an error.
    pub fn write(
        self,
        source: &mut dyn Source,
        filter: &Filter,
        output: &mut dyn Write,
    ) -> Result<()> {
        let style = if self == Self::Csv { Style::Csv } else { Style::Aligned };
        match self {
            Self::Vcd => vcd::write(source, filter, output),
            _ if filter.fields.is_empty() => rows::write_events(source, filter, style, output),
            _ => table::write(source, filter, style, output),
        }
    }
}
