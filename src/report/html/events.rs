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

/// What `other` does not have is marked: words or, if those agree, the time.
fn cell(line: Option<&Line>, other: Option<&Line>, label: &str) -> String {
    let label = if label.is_empty() { String::new() } else { format!("<b>{label}</b>") };
    let Some(line) = line else { return format!("<td>{label}<i>nothing</i>") };
    let when = |it: &Line| stamp(it.frame, it.t).join(", ");
    let is_only_time = |it: &&Line| it.text == line.text && it.t.is_some() == line.t.is_some();
    format!(
        "<td>{label}<small>{}</small>{}",
        marked(&when(line), other.filter(is_only_time).map(when).as_deref()),
        marked(&line.text, other.map(|it| &*it.text))
    )
}

fn marked(text: &str, other: Option<&str>) -> String {
    let word = |word: &str| {
        let is_it = |it: &str| it.trim_end_matches(',') == word.trim_end_matches(',');
        if other.is_none_or(|other| other.split(' ').any(is_it)) {
            markup(word)
        } else {
            format!("<mark>{}</mark>", markup(word))
        }
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}
