//! The events around a divergence.

use maud::{Markup, html};

use crate::harness::{EventText, Row};
use crate::report::divergence::stamp;

pub fn events(rows: &[Row]) -> Markup {
    html! {
        @if !rows.is_empty() {
            h3 { "Events around it" }
            table.events {
                thead { tr { th.a { "A" } th.b { "B" } } }
                tbody { @for it in rows { (row(it)) } }
            }
        }
    }
}

fn row(row: &Row) -> Markup {
    let (class, label) = match (row.is_first, row.differs) {
        (true, _) => ("first", "first divergence"),
        (false, true) => ("differs", "differs"),
        (false, false) => ("", ""),
    };
    let [a, b] = row.sides.each_ref().map(Option::as_ref);
    let other = |it| Option::filter(it, |_| row.differs);
    html! { tr class=(class) { (cell(a, other(b), label)) (cell(b, other(a), "")) } }
}

/// Shows one side's event. The words that `other` lacks are marked or, if all words agree, the time.
fn cell(line: Option<&EventText>, other: Option<&EventText>, label: &str) -> Markup {
    let when = |it: &EventText| stamp(it.frame, it.t).join(", ");
    html! {
        td {
            @if !label.is_empty() { b { (label) } }
            @if let Some(line) = line {
                @let alike = other.filter(|it| it.text == line.text && it.t.is_some() == line.t.is_some());
                small { (marked(&when(line), alike.map(when).as_deref())) }
                (marked(&line.text, other.map(|it| &*it.text)))
            } @else {
                i { "nothing" }
            }
        }
    }
}

fn marked(text: &str, other: Option<&str>) -> Markup {
    let is_shared = |word: &str| {
        let is_same = |it: &str| it.trim_end_matches(',') == word.trim_end_matches(',');
        other.is_none_or(|other| other.split(' ').any(is_same))
    };
    html! {
        @for (index, word) in text.split(' ').enumerate() {
            @if index > 0 { " " }
            @if is_shared(word) { (word) } @else { mark { (word) } }
        }
    }
}
