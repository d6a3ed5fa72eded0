//! Keeps text that came from a file from driving a terminal.

use std::borrow::Cow;
use std::fmt::Write as _;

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
