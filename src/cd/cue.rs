//! Parses the text of a cue sheet.

use std::borrow::Cow;

use super::{SECTOR, SECTORS_A_SECOND, msf};
use crate::engine::File;
use crate::error::{Error, Place, Result, bail};

/// A sheet of 99 tracks with every field filled in is under a tenth of this.
const MAX_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 200;
const FILE_TYPES: [&str; 8] = ["BINARY", "MOTOROLA", "WAVE", "AIFF", "MP3", "FLAC", "OGG", "WAV"];
/// Commands that affect neither positions nor samples.
const IGNORED: &str = "REM CATALOG CDTEXTFILE FLAGS ISRC SONGWRITER COMPOSER ARRANGER MESSAGE \
                       GENRE DISC_ID UPC_EAN";

#[derive(Default)]
pub struct CueSheet {
    pub title: Option<String>,
    pub performer: Option<String>,
    /// Every file has at least one index.
    pub files: Vec<FileEntry>,
    /// There is at least one track, and every track has an INDEX 01.
    pub tracks: Vec<TrackEntry>,
}

pub struct FileEntry {
    pub line: usize,
    pub name: String,
    /// One of `FILE_TYPES`.
    pub kind: String,
    pub indexes: Vec<Index>,
}

#[derive(Default)]
pub struct TrackEntry {
    line: usize,
    last_index: Option<u8>,
    pub number: u8,
    pub mode: String,
    /// The bytes that the file stores for each sector.
    pub stride: u64,
    pub title: Option<String>,
    pub performer: Option<String>,
    /// Sectors that are on the disc but in no file, before and after the track.
    pub pregap: u32,
    pub postgap: u32,
}

pub struct Index {
    pub line: usize,
    /// A position in `CueSheet::tracks`.
    pub track: usize,
    pub number: u8,
    /// The index's position, counted from the start of its file.
    pub sector: u32,
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Each line's number, keyword in upper case, and arguments.
fn commands(text: &str) -> impl Iterator<Item = (usize, String, &str)> {
    // DOS editors end a file with 0x1A.
    let text = text.trim_end_matches(|it: char| it.is_ascii_control());
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(word));
    lines
        .filter(|(_, (key, _))| !(key.is_empty() || key.starts_with(';') || key.starts_with("//")))
        .map(|(line, (key, rest))| (line, key.to_ascii_uppercase(), rest))
}

/// The first word, and the rest.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_at(text.find([' ', '\t', '"']).unwrap_or(text.len()));
    (word, rest.trim())
}

/// Removes the outermost quotes. Cue sheets have no escapes, so inner quotes are kept.
fn unquoted(text: &str) -> String {
    let text = text.trim();
    text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text).to_owned()
}

/// A TOC opens with the kind of disc, and its tracks have a mode but no number.
fn is_toc(key: &str, rest: &str) -> bool {
    matches!(key, "CD_DA" | "CD_ROM" | "CD_ROM_XA" | "CD_I")
        || key == "TRACK" && (rest.starts_with("AUDIO") || rest.starts_with("MODE"))
}

/// Whether `head` begins a cue sheet or a cdrdao TOC.
pub fn recognises(head: &[u8]) -> bool {
    let text = decode(head);
    // An archive may hold a sheet's text among its binary headers.
    commands(&text).take_while(|(_, key, rest)| !key.contains('\0') && !rest.contains('\0')).any(
        |(_, key, rest)| {
            is_toc(&key, rest)
                || key == "FILE" && file_entry(0, rest).is_ok()
                || key == "TRACK" && track_entry(0, rest).is_ok()
        },
    )
}

impl CueSheet {
    pub fn parse(cue: &File) -> Result<Self> {
        if cue.size() > MAX_BYTES {
            bail!(Limit, "it is larger than the limit of {} MiB for a cue sheet", MAX_BYTES >> 20);
        }
        let mut sheet = Self::default();
        for (line, key, rest) in commands(&decode(cue.bytes()?)) {
            sheet.command(line, &key, rest).at(format_args!("line {line}"))?;
        }
        if sheet.tracks.is_empty() {
            bail!("the cue sheet has no TRACK");
        }
        if let Some(track) = sheet.tracks.iter().find(|it| it.last_index.unwrap_or(0) == 0) {
            bail!("line {}: track {} has no INDEX 01", track.line, track.number);
        }
        if let Some(file) = sheet.files.iter().find(|it| it.indexes.is_empty()) {
            bail!("line {}: no INDEX lies in `{}`", file.line, file.name);
        }
        Ok(sheet)
    }

    fn command(&mut self, line: usize, key: &str, rest: &str) -> Result<()> {
        let text = || Some(unquoted(rest)).filter(|it| !it.is_empty());
        match (key, self.tracks.last_mut()) {
            _ if is_toc(key, rest) => {
                bail!("this is a cdrdao TOC file, not a cue sheet; cdrdao's `toc2cue` converts it")
            }
            ("FILE", _) if self.files.len() == MAX_FILES => {
                bail!(Limit, "there are more FILEs than the limit of {MAX_FILES}")
            }
            ("FILE", _) => self.files.push(file_entry(line, rest)?),
            ("TRACK", previous) => {
                let track = track_entry(line, rest)?;
                if let Some(previous) = previous.filter(|it| it.number + 1 != track.number) {
                    bail!("track {} follows track {}", track.number, previous.number);
                }
                self.tracks.push(track);
            }
            ("INDEX", _) => self.index(line, rest)?,
            ("TITLE", None) => self.title = text(),
            ("TITLE", Some(track)) => track.title = text(),
            ("PERFORMER", None) => self.performer = text(),
            ("PERFORMER", Some(track)) => track.performer = text(),
            ("PREGAP", Some(track)) => track.pregap = time(rest)?,
            ("POSTGAP", Some(track)) => track.postgap = time(rest)?,
            ("PREGAP" | "POSTGAP", None) => bail!("{key} comes before any TRACK"),
            _ if IGNORED.split(' ').any(|it| it == key) => {}
            _ => bail!("`{:.40}` is not a cue sheet command", key.escape_debug().to_string()),
        }
        Ok(())
    }

    fn index(&mut self, line: usize, rest: &str) -> Result<()> {
        let count = self.tracks.len();
        let Some(track) = self.tracks.last_mut() else { bail!("INDEX comes before any TRACK") };
        let Some(file) = self.files.last_mut() else { bail!("INDEX comes before any FILE") };
        let (number, rest) = word(rest);
        let Ok(number @ 0..=99) = number.parse::<u8>() else {
            bail!("`{number}` is not an index number from 0 to 99")
        };
        let sector = time(rest)?;
        let next = track.last_index.map_or(number.min(1), |last| last + 1);
        if number != next {
            bail!("INDEX {number:02} is out of order: INDEX {next:02} is due");
        }
        // An empty gap is harmless; an empty track is a mistake.
        let is_later = |it: &Index| sector > it.sector || sector == it.sector && it.number == 0;
        if let Some(last) = file.indexes.last().filter(|it| !is_later(it)) {
            bail!(
                "INDEX {number:02} is out of order: {} is not after the {} of line {}",
                msf(sector),
                msf(last.sector),
                last.line
            );
        }
        track.last_index = Some(number);
        file.indexes.push(Index { line, track: count - 1, number, sector });
        Ok(())
    }
}

fn file_entry(line: usize, rest: &str) -> Result<FileEntry> {
    let (name, kind) = rest.split_at(rest.rfind([' ', '\t', '"']).map_or(0, |at| at + 1));
    let (name, kind) = (unquoted(name), kind.to_ascii_uppercase());
    if name.is_empty() || !FILE_TYPES.contains(&kind.as_str()) {
        bail!("FILE needs a name and then a type, one of {}", FILE_TYPES.join(", "));
    }
    Ok(FileEntry { line, name, kind, indexes: Vec::new() })
}

fn track_entry(line: usize, rest: &str) -> Result<TrackEntry> {
    let (number, mode) = word(rest);
    let Ok(number @ 1..=99) = number.parse::<u8>() else {
        bail!("`{number}` is not a track number from 1 to 99")
    };
    let mode = mode.to_ascii_uppercase();
    let stride = match mode.as_str() {
        "AUDIO" | "MODE1/2352" | "MODE2/2352" | "CDI/2352" => SECTOR,
        "CDG" | "MODE1/2448" | "MODE2/2448" => 2448,
        "MODE2/2336" | "CDI/2336" => 2336,
        "MODE1/2048" | "MODE2/2048" => 2048,
        _ => bail!("`{mode}` is not a track mode, such as AUDIO or MODE1/2352"),
    };
    Ok(TrackEntry { line, number, mode, stride, ..TrackEntry::default() })
}

/// Parses `mm:ss:ff` as a count of sectors.
fn time(text: &str) -> Result<u32> {
    let parts: Option<Vec<u32>> = text.split(':').map(|part| part.parse().ok()).collect();
    match parts.as_deref() {
        Some(&[minutes @ 0..1000, seconds @ 0..60, sectors @ 0..SECTORS_A_SECOND]) => {
            Ok((minutes * 60 + seconds) * SECTORS_A_SECOND + sectors)
        }
        _ => Err(Error::new(format!("`{text}` is not a time as mm:ss:ff, up to 999:59:74"))),
    }
}
