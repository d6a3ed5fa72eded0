//! Where each part of a track lies, in its file and on the disc.

use super::cue::{CueSheet, FileEntry};
use super::reader::{DiscFile, SampleEncoding, SectorRange};
use super::{SECTOR, SECTORS_A_SECOND, msf};
use crate::error::{Result, bail};

/// Ten times the longest disc. It keeps all sums of addresses within 32 bits.
const MAX_MINUTES: u32 = 1000;

/// The sectors from one INDEX to the next, or to either end of their file.
#[derive(Clone, Copy, Debug)]
pub struct IndexSpan {
    /// A position in the list of tracks.
    pub track: usize,
    /// Whether the span lies before the track's INDEX 01.
    pub is_gap: bool,
    pub lba: u32,
    pub extent: SectorRange,
}

impl IndexSpan {
    pub fn sectors(&self) -> u64 {
        self.extent.bytes.div_ceil(SECTOR)
    }

    /// Whether whole sectors are stored, and not just their user data.
    pub fn is_raw(&self) -> bool {
        self.extent.stride >= SECTOR
    }
}

/// All spans in the disc's order, and the address of the lead-out.
pub fn lay_out(sheet: &CueSheet, sources: &[DiscFile]) -> Result<(Vec<IndexSpan>, u32)> {
    let mut spans = Vec::new();
    for (number, (entry, source)) in sheet.files.iter().zip(sources).enumerate() {
        spans.extend(divide(sheet, entry, number, source)?);
    }
    let mut lba = 0;
    for track_spans in spans.chunk_by_mut(|a, b| a.track == b.track) {
        let track = &sheet.tracks[track_spans[0].track];
        lba += u64::from(track.pregap);
        for span in track_spans {
            span.lba = lba as u32;
            lba += span.sectors();
        }
        lba += u64::from(track.postgap);
    }
    if lba > u64::from(MAX_MINUTES * 60 * SECTORS_A_SECOND) {
        bail!(Limit, "the disc is longer than the limit of {MAX_MINUTES} minutes");
    }
    Ok((spans, lba as u32))
}

/// The spans of one file, still without addresses. Sector sizes may differ between tracks, so
/// offsets are accumulated.
fn divide(
    sheet: &CueSheet,
    entry: &FileEntry,
    number: usize,
    source: &DiscFile,
) -> Result<Vec<IndexSpan>> {
    let (name, size) = (source.file.path().display(), source.bytes);
    let is_recording = source.encoding == SampleEncoding::Recording;
    let mut spans = Vec::new();
    let mut offset = 0;
    for (position, index) in entry.indexes.iter().enumerate() {
        let (line, track) = (index.line, &sheet.tracks[index.track]);
        let stride = track.stride;
        if is_recording && stride != SECTOR {
            bail!("line {line}: {name} is a recording, which cannot hold a {} track", track.mode);
        }
        let mut add = |is_gap, offset, stored: u64| {
            let bytes = (stored / stride).saturating_mul(SECTOR).saturating_add(stored % stride);
            let extent = SectorRange { source: number, offset, stride, bytes };
            spans.push(IndexSpan { track: index.track, is_gap, lba: 0, extent });
        };
        if position == 0 && index.sector > 0 {
            offset = u64::from(index.sector) * stride;
            add(index.number <= 1, 0, offset);
        }
        // Only a gap may be empty.
        if offset + u64::from(index.number > 0) > size {
            bail!(
                "line {line}: INDEX {:02} of track {} at {} is past the end of {name}, which is \
                 cut short: the index is at byte {offset} of {size}",
                index.number,
                track.number,
                msf(index.sector)
            );
        }
        let stored = match entry.indexes.get(position + 1) {
            Some(next) => u64::from(next.sector - index.sector) * stride,
            None => size - offset,
        };
        if !is_recording && stored % stride != 0 {
            bail!(
                "line {line}: {name} is cut short, or a track's mode is wrong: track {} ends {} \
                 bytes into a sector of {stride}",
                track.number,
                stored % stride
            );
        }
        add(index.number == 0, offset, stored);
        offset += stored;
    }
    Ok(spans)
}
