//! The table of verdicts.

use maud::{Markup, html};

use super::case::has_case;
use super::common::badge;
use crate::harness::{ItemResult, Verdict};
use crate::report::item_results::{amounts, kinds, sides_compared, title};
use crate::report::null;

/// With fewer rows there is nothing to search for.
const ROWS_TO_FILTER: usize = 8;

pub fn table(item_results: &[ItemResult]) -> Markup {
    let headings = ["Verdict", "Item", "Candidate and reference", "Kinds", "Compared"];
    html! {
        section aria-label="Verdicts" {
            @if item_results.len() >= ROWS_TO_FILTER { (filter(item_results)) }
            div.scroll tabindex="0" {
                table #verdicts {
                    thead { tr { @for heading in headings { th { (heading) } } } }
                    tbody { @for (index, it) in item_results.iter().enumerate() { (row(index, it)) } }
                }
            }
        }
    }
}

/// Returns the filter's controls. They need the page's script, so they are hidden until it runs.
fn filter(item_results: &[ItemResult]) -> Markup {
    let verdicts: std::collections::BTreeSet<_> =
        item_results.iter().map(ItemResult::verdict).collect();
    html! {
        div #filter hidden {
            input type="search" placeholder="Filter" aria-label="Filter by text";
            select aria-label="Filter by verdict" {
                option value="" { "all verdicts" }
                @for verdict in verdicts { option { (verdict) } }
            }
            output {}
        }
    }
}

fn row(index: usize, item_result: &ItemResult) -> Markup {
    let (verdict, title) = (item_result.verdict(), title(item_result));
    let asides = html! {
        @if verdict != Verdict::Same { small { (item_result.cause()) } }
        @if item_result.updated { small { "recorded again since" } }
    };
    html! {
        tr data-verdict=(verdict) {
            td { (badge(verdict)) }
            th scope="row" {
                @if has_case(item_result) { a href={ "#item" (index) } { (title) } } @else { (title) }
            }
            @if let Some(decisive) = item_result.decisive().filter(|_| verdict != Verdict::Error) {
                td { (sides_compared(item_result, decisive)) (asides) }
                td { (kinds(decisive)) }
                td { (amounts(decisive)) }
            } @else if let Some((found, reference)) = item_result.null.as_ref().zip(item_result.reference()) {
                td { "sound against " (reference) (asides) }
                td { "samples" }
                td { (null::headline(found)) }
            } @else {
                td colspan="3" { (asides) }
            }
        }
    }
}
