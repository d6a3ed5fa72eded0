//! The section that shows one item in full.

use maud::{Markup, html};

use super::common::{badge, remarks};
use super::events::events;
use super::null::depths;
use super::sound::sound;
use super::timeline::timeline;
use crate::harness::{ItemResult, ReportData, Verdict};
use crate::report::item_results::title;
use crate::report::{differences, divergence, null};

pub fn has_case(item_result: &ItemResult) -> bool {
    item_result.report_data.is_some() || item_result.verdict() == Verdict::Different
}

/// Returns the item's section, if it has one. The table of verdicts links to it by `index`.
pub fn case(index: usize, item_result: &ItemResult, is_of_batch: bool) -> Markup {
    if !has_case(item_result) {
        return html! {};
    }
    // The remarks of an item that is the same are shown among the caveats at the top of the page.
    let own_remarks = item_result.remarks.iter().filter(|_| item_result.verdict() != Verdict::Same);
    html! {
        section.case id={ "item" (index) } {
            h2 { (badge(item_result.verdict())) " " (title(item_result)) }
            (reports(item_result))
            @if let Some(null) = &item_result.null { (depths(null)) }
            (remarks(own_remarks))
            @if let Some(data) = &item_result.report_data {
                (plots(item_result, data))
            } @else if is_of_batch {
                (how_to_see(item_result))
            }
        }
    }
}

/// Describes each first divergence, or the alignment of recordings, in the terminal's words.
fn reports(item_result: &ItemResult) -> Markup {
    html! {
        @for outcome in &item_result.outcomes {
            @if let Some(divergence) = &outcome.divergence {
                (list(|detail| {
                    if item_result.outcomes.len() > 1 {
                        detail("engine", &outcome.candidate.to_string());
                    }
                    divergence::describe(detail, outcome, divergence);
                    differences::lines(outcome).iter().for_each(|line| detail("all", line));
                }))
            }
        }
        @if let Some(found) = &item_result.null { (list(|detail| null::describe(detail, found))) }
    }
}

fn list(describe: impl FnOnce(&mut dyn FnMut(&str, &str))) -> Markup {
    let mut details = Vec::new();
    describe(&mut |label, text| details.push((label.to_owned(), text.to_owned())));
    html! {
        dl {
            @for (label, text) in details {
                dt { (label) }
                dd class=[(label == "first").then_some("lead")] { (text) }
            }
        }
    }
}

fn how_to_see(item_result: &ItemResult) -> Markup {
    html! {
        p.remark {
            "Only the first differences of a batch get plots and clips. For this one's, run "
            a href="#reproduce" { "the command" }
            " with "
            @if let Some(path) = &item_result.golden {
                code { (path.display()) } " as the only golden."
            } @else {
                code { "-i " (item_result.id) } " as the only item."
            }
        }
    }
}

fn plots(item_result: &ItemResult, report_data: &ReportData) -> Markup {
    let decisive = item_result.decisive();
    let mark = match &item_result.null {
        Some(it) if it.is_exact => "the start",
        Some(it) if it.worst.as_ref().is_some_and(|worst| worst.seconds.contains(&it.moment())) => {
            "the worst stretch"
        }
        Some(_) => "first difference",
        None => "first divergence",
    };
    html! {
        p.key {
            span.a { "A: reference" @if let Some(it) = decisive { " (" (it.reference) ")" } }
            span.b { "B: candidate" @if let Some(it) = decisive { " (" (it.candidate) ")" } }
            span.r { "A − B: residual" }
            @if report_data.moment.is_some() { span.moment { (mark) } }
        }
        (events(&report_data.rows))
        (timeline(report_data))
        @for part in &report_data.parts { (sound(report_data, part, decisive)) }
        (remarks(&report_data.gaps))
    }
}
