//! A trace in the forms that other tools read: aligned text, CSV and VCD.

mod cells;
mod filter;
mod frames;
mod rows;
mod table;
mod vcd;

use std::io::Write;

pub use self::filter::Filter;
use self::rows::Style;
use crate::Result;
use crate::trace::Source;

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
