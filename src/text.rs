//! Decodes text from files, makes it safe to print, and formats lists and times.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

/// Whether a terminal would act on `c` rather than show it: a control character, a line or
/// paragraph separator, or one of Unicode's marks that reorder the text around them.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that a terminal would act on, as `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spell =
        |c: char| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect::<String>().into()
}

/// The same JSON, with those characters as `\uXXXX`. JSON itself escapes only the ones below
/// U+0020, and the others can stand only within its strings.
pub(crate) fn printable_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c > ' ' && is_unprintable(c);
    if !json.contains(needs_escape) {
        return json.into();
    }
    let mut escaped = String::new();
    for c in json.chars() {
        if needs_escape(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// Formats at most `limit` items as `a, b, c` or `a, b and 5 more`. No items give `none`.
pub(crate) fn short_list(
    items: impl ExactSizeIterator<Item = impl Display>,
    limit: usize,
) -> String {
    let count = items.len();
    let shown = items.take(limit).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match count {
        0 => "none".to_owned(),
        _ if count <= limit => shown,
        _ => format!("{shown} and {} more", count - limit),
    }
}

/// Formats milliseconds as `m:ss.mmm`.
pub(crate) fn format_millis(millis: u64) -> String {
    format!("{}:{:02}.{:03}", millis / 60_000, millis / 1000 % 60, millis % 1000)
}

/// Decodes text whose encoding is not recorded, as UTF-8, Shift JIS or Windows-1252.
pub(crate) fn decode_unlabelled(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A title is too short for the detector's free guess, which takes "©2004" for ISO-8859-2 and
    // "戦闘" for Cyrillic. Its guesses with a country as a hint choose between our two encodings.
    let [free, french, japanese] = [None, Some("fr"), Some("jp")]
        .map(|country| detector.guess(country.map(str::as_bytes), Utf8Detection::Deny));
    let is_western = free.is_single_byte() && french == WINDOWS_1252;
    let encoding = if japanese == SHIFT_JIS && !is_western { SHIFT_JIS } else { WINDOWS_1252 };
    encoding.decode_without_bom_handling(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_titles_are_decoded() {
        let western = ["Pokémon", "©2004 Nintendo", "Naïve", "Größe", "Mario’s Theme"];
        let japanese = ["ソング", "戦闘", "勝利", "序曲", "黄金の太陽"];
        for (encoding, titles) in [(WINDOWS_1252, western), (SHIFT_JIS, japanese)] {
            for title in titles {
                let tag = format!("title={title}");
                assert_eq!(decode_unlabelled(&encoding.encode(&tag).0), tag);
                assert_eq!(decode_unlabelled(tag.as_bytes()), tag);
            }
        }
    }

    #[test]
    fn a_long_list_is_cut() {
        let lists = [0, 2, 5].map(|count| short_list(0..count, 2));
        assert_eq!(lists, ["none", "0, 1", "0, 1 and 3 more"]);
    }
}
