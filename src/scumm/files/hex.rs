//! Resources as people paste them: `8 Door Open 15 00 00 D4 03 …`, one to a line or wrapped, with
//! or without the number, the name, `0x`, `$`, commas or spaces.

use crate::engine::content_lines;
use crate::error::{Place, Result};
use crate::scumm::resource::{HEADER_BYTES, MAX_BYTES, SoundResource, declared_length};

/// A sound that [`parse_hex`](crate::scumm::parse_hex) has read.
#[derive(Clone, Debug)]
pub struct HexSound {
    /// The sound's number, if its line begins with one.
    pub number: Option<u32>,
    /// The words between the number and the bytes, if there are any.
    pub name: Option<String>,
    /// The sound itself.
    pub resource: SoundResource,
}

fn bytes_of(word: &str) -> Option<Vec<u8>> {
    hex::decode(
        ["0x", "0X", "$"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word),
    )
    .ok()
}

/// A resource being gathered from one line or several.
struct PartialSound<'a> {
    line: usize,
    label: Vec<&'a str>,
    bytes: Vec<u8>,
}

impl PartialSound<'_> {
    fn lacks_bytes(&self) -> bool {
        declared_length(&self.bytes).is_none_or(|length| length > self.bytes.len())
    }

    fn finish(self) -> Result<HexSound> {
        let place = format!("line {}", self.line);
        if let Some(length) =
            declared_length(&self.bytes).filter(|&length| length < self.bytes.len())
        {
            let cause =
                format!("the sound should be {length} bytes long, but has {}", self.bytes.len());
            return Err(crate::Error::new(cause).at(place));
        }
        let id = self
            .label
            .first()
            .and_then(|word| word.trim_end_matches([':', '.']).parse::<u16>().ok());
        let name = self.label[usize::from(id.is_some())..].join(" ");
        Ok(HexSound {
            number: id.map(u32::from),
            name: (!name.is_empty()).then_some(name),
            resource: SoundResource::parse(&self.bytes).at(place)?,
        })
    }
}

/// The result is empty if the text has no sequence of bytes as long as a resource's header.
pub(super) fn parse(text: &str) -> Result<Vec<HexSound>> {
    let mut rows: Vec<PartialSound> = Vec::new();
    for (line, content) in content_lines(text) {
        let words = content.split(|c: char| c.is_whitespace() || ",|;\"".contains(c));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let mut run: Vec<Vec<u8>> = words.iter().rev().map_while(|word| bytes_of(word)).collect();
        run.reverse();
        if let Some(row) =
            rows.last_mut().filter(|row| row.lacks_bytes() && run.len() == words.len())
        {
            row.bytes.extend(run.concat());
            continue;
        }
        // A sound's number, or a name such as "bed", can itself look like hex. The declared length
        // shows where the bytes really begin.
        let length = |skip: &usize| declared_length(&run[*skip..].concat());
        let skips = || 0..run.len().min(3);
        let whole = skips().find(|skip| length(skip) == Some(run[*skip..].concat().len()));
        let skip =
            whole.or_else(|| skips().find(|skip| length(skip) <= Some(MAX_BYTES))).unwrap_or(0);
        // A line with a mistyped byte must not be taken for a heading, or its sound would be
        // dropped without a warning.
        let has_bytes =
            words.iter().filter_map(|word| bytes_of(word)).flatten().count() >= HEADER_BYTES;
        if has_bytes || (run.len() == words.len() && !run.is_empty()) {
            let label = words[..words.len() - run.len() + skip].to_vec();
            if let Some(pair) = label.windows(4).find(|it| {
                it[..3].iter().all(|w| bytes_of(w).is_some()) && bytes_of(it[3]).is_none()
            }) {
                return Err(crate::Error::new(format!(
                    "line {line}: `{}` is no hexadecimal byte",
                    pair[3]
                )));
            }
            rows.push(PartialSound { line, label, bytes: run[skip..].concat() });
        }
    }
    if rows.iter().all(|row| row.bytes.len() < HEADER_BYTES) {
        return Ok(Vec::new());
    }
    rows.into_iter().map(PartialSound::finish).collect()
}
