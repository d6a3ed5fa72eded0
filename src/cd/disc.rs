//! A disc's tracks, and their contents.

use std::io::Read;

use super::cue::{self, CueSheet};
use super::layout::{IndexSpan, lay_out};
use super::locate::locate;
use super::reader::{self, DiscFile, SampleEncoding};
use super::{SAMPLE_BYTES, SECTOR, SECTOR_BYTES};
use crate::engine::File;
use crate::error::{Place, Result, bail};

/// A cue sheet with its files.
#[derive(Clone, Debug)]
pub struct Disc {
    /// The sheet's TITLE.
    pub title: Option<String>,
    /// The sheet's PERFORMER.
    pub performer: Option<String>,
    /// The tracks. There is at least one, and they are numbered consecutively.
    pub tracks: Vec<Track>,
    /// The address after the last sector.
    pub lead_out: u32,
    files: Vec<File>,
    sources: Vec<DiscFile>,
    spans: Vec<IndexSpan>,
}

/// One TRACK of the sheet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Track {
    /// The track's number, from 1 to 99.
    pub number: u8,
    /// Whether the track holds sound, not data.
    pub is_audio: bool,
    /// The mode that the sheet gives, such as `MODE1/2352`, in upper case.
    pub mode: String,
    /// The track's TITLE.
    pub title: Option<String>,
    /// The track's PERFORMER.
    pub performer: Option<String>,
    /// The disc address of INDEX 01. It counts PREGAP and POSTGAP, but not the 150 sectors that a
    /// player adds.
    pub lba: u32,
    /// The stereo samples that [`Disc::audio`] yields; for data, 588 a sector.
    pub samples: u64,
}

impl Disc {
    /// Whether `file` is a cue sheet, or a cdrdao TOC, which [`Disc::open`] refuses by name.
    pub fn recognises(file: &File) -> bool {
        cue::recognises(file.head())
    }

    /// Reads the sheet `cue`. The files that it names are looked for beside the sheet, if that is
    /// on disk, and then among `given`.
    pub fn open(cue: &File, given: &[File]) -> Result<Self> {
        CueSheet::parse(cue).and_then(|sheet| Self::new(sheet, cue, given)).at(cue.path().display())
    }

    fn new(sheet: CueSheet, cue: &File, given: &[File]) -> Result<Self> {
        let (mut files, mut sources) = (Vec::<File>::new(), Vec::new());
        for entry in &sheet.files {
            let source = locate(cue, &entry.name, given)
                .and_then(|file| DiscFile::new(file, &entry.kind))
                .at(format_args!("line {}", entry.line))?;
            if files.iter().all(|file| file.path() != source.file.path()) {
                files.push(source.file.clone());
            }
            sources.push(source);
        }
        let (spans, lead_out) = lay_out(&sheet, &sources)?;
        let tracks = sheet.tracks.into_iter().map(|entry| Track {
            number: entry.number,
            is_audio: matches!(entry.mode.as_str(), "AUDIO" | "CDG"),
            mode: entry.mode,
            title: entry.title,
            performer: entry.performer,
            lba: 0,
            samples: 0,
        });
        let (title, performer, tracks) = (sheet.title, sheet.performer, tracks.collect());
        let mut disc = Self { title, performer, tracks, lead_out, files, sources, spans };
        for track in 0..disc.tracks.len() {
            let bytes: u64 = disc.contents(track).map(|span| span.extent.bytes).sum();
            disc.tracks[track].samples = bytes / SAMPLE_BYTES;
            disc.tracks[track].lba = disc.spans[disc.start(track)].lba;
        }
        Ok(disc)
    }

    /// The files that the sheet names, each once.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The track with this number.
    pub fn track(&self, number: u8) -> Option<&Track> {
        self.tracks.iter().find(|track| track.number == number)
    }

    /// The track as little-endian 16-bit stereo, exactly `samples * 4` bytes, unbuffered.
    pub fn audio(&self, number: u8) -> Result<Box<dyn Read + Send>> {
        let extents = self.contents(self.audio_track(number)?).map(|span| span.extent);
        reader::read(&self.sources, extents, 0)
    }

    /// Reads an audio track together with its surroundings in the same file, as a drive would
    /// return them as audio. Reading begins `offset` bytes after INDEX 01, and `offset` may be
    /// negative. In both directions, the readable range ends with the file or at sectors that are
    /// stored as user data only. Returns the offset, clamped to that range, and the reader.
    pub fn surroundings(&self, number: u8, offset: i64) -> Result<(i64, Box<dyn Read + Send>)> {
        let start = self.start(self.audio_track(number)?);
        let source = self.spans[start].extent.source;
        let reaches = |span: &&IndexSpan| span.extent.source == source && span.is_raw();
        let before = self.spans[..start].iter().rev().take_while(reaches).count();
        let after = self.spans[start..].iter().take_while(reaches).count();
        let spans = &self.spans[start - before..start + after];
        let bytes =
            |spans: &[IndexSpan]| spans.iter().map(|it| it.extent.bytes as i64).sum::<i64>();
        let (earliest, latest) = (-bytes(&spans[..before]), bytes(&spans[before..]));
        let offset = offset.clamp(earliest, latest);
        let extents = spans.iter().map(|span| span.extent);
        Ok((offset, reader::read(&self.sources, extents, (offset - earliest) as u64)?))
    }

    /// The stored bytes at this address, if it lies in a data track that is stored as whole sectors.
    pub fn data_sector(&self, lba: u32) -> Result<Option<[u8; SECTOR_BYTES]>> {
        let holds =
            |span: &&IndexSpan| lba >= span.lba && u64::from(lba - span.lba) < span.sectors();
        let Some(span) = self.spans.iter().find(holds) else { return Ok(None) };
        let source = &self.sources[span.extent.source];
        if self.tracks[span.track].is_audio
            || !span.is_raw()
            || source.encoding == SampleEncoding::Recording
        {
            return Ok(None);
        }
        let offset = span.extent.offset + u64::from(lba - span.lba) * span.extent.stride;
        Ok(source.file.part(offset, SECTOR)?.try_into().ok())
    }

    /// The position in `tracks` of the audio track with this number.
    fn audio_track(&self, number: u8) -> Result<usize> {
        match self.tracks.iter().position(|track| track.number == number) {
            Some(track) if self.tracks[track].is_audio => Ok(track),
            Some(_) => bail!("track {number} is data, not audio"),
            None => bail!("the disc has no track {number}"),
        }
    }

    /// The position in `spans` of a track's INDEX 01.
    fn start(&self, track: usize) -> usize {
        self.spans.partition_point(|span| span.track < track || span.track == track && span.is_gap)
    }

    /// Returns a track's spans from INDEX 01 on. A gap between audio tracks belongs to the earlier
    /// track, as in Exact Audio Copy.
    fn contents(&self, track: usize) -> impl Iterator<Item = &IndexSpan> {
        self.spans[self.start(track)..].iter().take_while(move |span| {
            span.track == track
                || span.is_gap && self.tracks[track].is_audio && self.tracks[span.track].is_audio
        })
    }
}
