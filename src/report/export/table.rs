//! Fields as columns, with a row for each frame.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use super::cells::{self, Value};
use super::filter::Filter;
use super::frames::{FieldPicker, FrameReader};
use super::rows::{RowWriter, Style, seconds};
use crate::error::{Error, Result, bail};
use crate::trace::Source;

/// About as many columns as a spreadsheet accepts.
const MAX_COLUMNS: usize = 16_000;
const STAMPS: [(&str, usize); 2] = [("seconds", 11), ("frame", 6)];

/// A column holds its field's value at the end of each frame. Which columns there are is known
/// only after the last frame, so the rows wait in a temporary file.
pub fn write(
    source: &mut dyn Source,
    filter: &Filter,
    style: Style,
    output: &mut dyn Write,
) -> Result<()> {
    let (mut picker, mut spool) = (FieldPicker::new(filter), BufWriter::new(tempfile::tempfile()?));
    let (mut columns, mut row) =
        (HashMap::<String, usize>::new(), vec![Value::Absent; STAMPS.len()]);
    FrameReader::new(source, filter)?.run(source, |reader, frame| {
        let set =
            frame.events.iter().flat_map(|kept| cells::of_event(&kept.event, &*reader.event_names));
        for cell in set.chain(frame.notes).filter(|cell| picker.picks(cell)) {
            let index = *columns.entry(cell.name()).or_insert(row.len());
            if index == MAX_COLUMNS {
                bail!(Limit, "the table would have more than the limit of {MAX_COLUMNS} columns");
            }
            row.resize(row.len().max(index + 1), Value::Absent);
            row[index] = cell.value;
        }
        if frame.is_shown {
            (row[0], row[1]) = (seconds(reader, frame.t), Value::Number(frame.number.into()));
            writeln!(spool, "{}", serde_json::json!(row))?;
        }
        Ok(())
    })?;
    picker.finish()?;

    // Shorter names first, so that track 2 is ahead of track 10.
    let mut columns: Vec<(&str, usize)> =
        columns.iter().map(|(name, &index)| (name.as_str(), index)).collect();
    columns.sort_by_key(|(name, index)| {
        (name.rsplit_once('.').map(|(unit, _)| (unit.len(), unit)), *index)
    });
    let heads: Vec<_> =
        STAMPS.into_iter().chain(columns.iter().map(|&(name, _)| (name, 0))).collect();
    let mut rows = RowWriter::new(style, output, &heads)?;
    let mut spool = spool.into_inner().map_err(std::io::IntoInnerError::into_error)?;
    spool.rewind()?;
    for line in BufReader::new(spool).lines() {
        let row: Vec<Value> = serde_json::from_str(&line?).map_err(Error::new)?;
        let order = (0..STAMPS.len()).chain(columns.iter().map(|&(_, index)| index));
        order.for_each(|index| rows.value(row.get(index).unwrap_or(&Value::Absent)));
        rows.end(0)?;
    }
    rows.finish()
}
