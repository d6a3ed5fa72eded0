//! The table of verdicts.

use maud::{Markup, html};

use super::case::has_case;
use super::common::badge;
use crate::harness::{Finding, Verdict};
use crate::report::findings::{amounts, kinds, sides_compared, title};
use crate::report::null;

/// With fewer rows there is nothing to search for.
const ROWS_TO_FILTER: usize = 8;

pub fn table(findings: &[Finding]) -> Markup {
    let headings = ["Verdict", "Item", "What was held to what", "Kinds", "Compared"];
    html! {
        section aria-label="Verdicts" {
            @if findings.len() >= ROWS_TO_FILTER { (filter(findings)) }
            div.scroll tabindex="0" {
                table #verdicts {
                    thead { tr { @for heading in headings { th { (heading) } } } }
                    tbody { @for (index, it) in findings.iter().enumerate() { (row(index, it)) } }
                }
            }
        }
    }
}

/// Returns the filter's controls. They need the page's script, so they are hidden until it runs.
fn filter(findings: &[Finding]) -> Markup {
    let verdicts: std::collections::BTreeSet<_> = findings.iter().map(Finding::verdict).collect();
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

fn row(index: usize, finding: &Finding) -> Markup {
    let (verdict, title) = (finding.verdict(), title(finding));
    let asides = html! {
        @if verdict != Verdict::Same { small { (finding.cause()) } }
        @if finding.updated { small { "recorded again since" } }
    };
    html! {
        tr data-verdict=(verdict) {
            td { (badge(verdict)) }
            th scope="row" {
                @if has_case(finding) { a href={ "#item" (index) } { (title) } } @else { (title) }
            }
            @if let Some(decisive) = finding.decisive().filter(|_| verdict != Verdict::Error) {
                td { (sides_compared(finding, decisive)) (asides) }
                td { (kinds(decisive)) }
                td { (amounts(decisive)) }
            } @else if let Some((found, reference)) = finding.null.as_ref().zip(finding.reference()) {
                td { "sound against " (reference) (asides) }
                td { "samples" }
                td { (null::headline(found)) }
            } @else {
                td colspan="3" { (asides) }
            }
        }
    }
}
