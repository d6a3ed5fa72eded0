//! The events around a divergence.

use super::{each, markup};
use crate::harness::{Line, Row};
use crate::report::divergence::stamp;

pub fn events(rows: &[Row]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!(
        r#"<h3>Events around it</h3><table class="events"><thead><tr><th class="a">A<th class="b">B<tbody>{}</table>"#,
        each(rows, row)
    )
}

fn row(row: &Row) -> String {
    let (class, label) = match (row.is_first, row.differs) {
        (true, _) => ("first", "first divergence"),
        (false, true) => ("differs", "differs"),
        (false, false) => ("", ""),
    };
    let [a, b] = row.sides.each_ref().map(Option::as_ref);
    let other = |it| Option::filter(it, |_| row.differs);
    format!(r#"<tr class="{class}">{}{}"#, cell(a, other(b), label), cell(b, other(a), ""))
}

/// Words that `other` lacks are marked.
fn cell(line: Option<&Line>, other: Option<&Line>, label: &str) -> String {
    let label = if label.is_empty() { String::new() } else { format!("<b>{label}</b>") };
    let Some(line) = line else { return format!("<td>{label}<i>nothing</i>") };
    // The address of the writing instruction is never compared.
    let (text, place) =
        line.text.split_at(line.text.find(", written at").unwrap_or(line.text.len()));
    let bare = |word: &'_ str| word.trim_end_matches(',').to_owned();
    let word = |word: &str| match other {
        Some(other) if other.text.split(' ').all(|it| bare(it) != bare(word)) => {
            format!("<mark>{}</mark>", markup(word))
        }
        _ => markup(word),
    };
    let words: Vec<String> = text.split(' ').map(word).collect();
    let when = stamp(line.frame, line.t).join(", ");
    format!("<td>{label}<small>{when}{}</small>{}", markup(place), words.join(" "))
}
