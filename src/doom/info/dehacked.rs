//! The two ways in which a DEHACKED patch renames a song: a `Text` block, and `[MUSIC]`.

use super::data::Info;
use super::tokens::Position;
use crate::error::Result;

pub const LUMP: &str = "DEHACKED";

/// A lump's name has eight characters, and `D_` takes two of them.
const MAX_LETTERS: usize = 6;

pub fn read(text: &str, slots: &[&str], info: &mut Info) -> Result<()> {
    // The lengths of a `Text` block count a line end as one.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut rest, mut at) = (text.as_str(), Position { line: 0, column: 1 });
    let (mut in_music, mut continued) = (false, false);
    let slot = |name: &str| slots.iter().find(|slot| slot.eq_ignore_ascii_case(name));
    while !rest.is_empty() {
        let line;
        (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let line = line.trim();
        at.line += 1;
        // A string in `[STRINGS]` continues on the next line after a backslash. That line may look
        // like anything, so it is skipped.
        if line.starts_with('#') || std::mem::replace(&mut continued, line.ends_with('\\')) {
            continue;
        }
        if let Some((old, new)) = text_lengths(line) {
            let cut = || at.error("the patch ends within this `Text` block");
            let (old, after) = split(rest, old).ok_or_else(cut)?;
            let (new, after) = split(after, new).ok_or_else(cut)?;
            if let Some(slot) = slot(old) {
                rename(slot, new, at, info);
            }
            at.line += old.matches('\n').count() + new.matches('\n').count();
            (rest, in_music) = (after, false);
        } else if let Some((old, new)) = line.split_once('=') {
            if in_music {
                // DSDHacked gives a slot's number in place of its name.
                let old = old.trim();
                let numbered = || slots.get(old.parse::<usize>().ok()?.checked_sub(1)?);
                match slot(old).or_else(numbered) {
                    Some(slot) => rename(slot, new, at, info),
                    None => info.warnings.add(at.says(format!("the game has no song `{old}`"))),
                }
            }
        } else if let Some(header) = line.split_whitespace().next() {
            in_music = header.eq_ignore_ascii_case("[MUSIC]");
        }
    }
    Ok(())
}

/// The lengths of the old and the new string, if `line` is `Text OLD NEW`.
fn text_lengths(line: &str) -> Option<(usize, usize)> {
    let mut words = line.split_whitespace();
    words.next().filter(|word| word.eq_ignore_ascii_case("text"))?;
    Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?))
}

fn split(text: &str, characters: usize) -> Option<(&str, &str)> {
    let mut boundaries = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    Some(text.split_at(boundaries.nth(characters)?))
}

fn rename(slot: &str, new: &str, at: Position, info: &mut Info) {
    let new = new.trim().to_uppercase();
    if (1..=MAX_LETTERS).contains(&new.chars().count()) {
        info.renames.insert(slot.to_owned(), new);
    } else {
        let message = format!("{slot} keeps its name: a new one has 1 to {MAX_LETTERS} letters");
        info.warnings.add(at.says(message));
    }
}
