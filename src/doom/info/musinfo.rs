//! MUSINFO: a map's name, then pairs of a number and a lump, as one flat stream of words.

use std::collections::btree_map::{BTreeMap, Entry};

use super::data::{Info, LAST_NUMBER};
use super::tokens::{InfoToken, tokens};
use crate::error::Result;

pub const LUMP: &str = "MUSINFO";

pub fn read(text: &str, info: &mut Info) -> Result<()> {
    let tokens = tokens(text)?;
    if let Some(mark) = tokens.iter().find(|token| token.is_mark()) {
        return Err(mark.unexpected("a map, a number or a lump"));
    }
    let mut tokens = tokens.iter().peekable();
    while let Some(map) = tokens.next() {
        if is_number(map) {
            return Err(map.unexpected("a map's name"));
        }
        let mut songs = BTreeMap::new();
        if tokens.peek().is_none_or(|next| !is_number(next)) {
            let message = format!("`{}` is read as a map, but no number follows it", map.text);
            info.warnings.add(map.at.says(message));
            continue;
        }
        while let Some(number) = tokens.next_if(|token| is_number(token)) {
            // A lump's name may be all digits. But a number on a later line begins the next entry.
            let lump = tokens.next_if(|it| it.at.line == number.at.line || !is_number(it));
            let missing = || number.at.error(format!("number {} has no lump", number.text));
            if let Some(warning) = enter(&mut songs, number, lump.ok_or_else(missing)?) {
                info.warnings.add(number.at.says(warning));
            }
        }
        // The PrBoom family reads only a map's first block.
        if let Entry::Vacant(entry) = info.numbered.entry(map.name()) {
            entry.insert(songs);
        } else {
            info.warnings.add(map.at.says(format!("a second block for {} is ignored", map.name())));
        }
    }
    Ok(())
}

/// Whether the token is a number of any size. A number that is out of range must not be mistaken
/// for a map's name.
fn is_number(token: &InfoToken) -> bool {
    let digits = token.text.strip_prefix(['-', '+']).unwrap_or(&token.text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Adds one entry to `songs`. Returns a warning if the entry is ignored or replaces another.
fn enter(
    songs: &mut BTreeMap<i32, String>,
    number: &InfoToken,
    lump: &InfoToken,
) -> Option<String> {
    match number.integer() {
        Some(0) => Some(format!(
            "number 0 is the map's own song, so {} is ignored; only dsda-doom would play it",
            lump.name()
        )),
        Some(number @ 1..=LAST_NUMBER) => songs
            .insert(number, lump.name())
            .map(|earlier| format!("number {number} is listed again, and replaces {earlier}")),
        _ => Some(format!("number {} is not from 1 to {LAST_NUMBER}, and is ignored", number.text)),
    }
}
