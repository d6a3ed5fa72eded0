//! The section that shows one item in full.

use maud::{Markup, html};

use super::common::{badge, remarks};
use super::events::events;
use super::null::depths;
use super::sound::sound;
use super::timeline::timeline;
use crate::harness::{Exhibit, Finding, Verdict};
use crate::report::findings::title;
use crate::report::{divergence, null};

pub fn has_case(finding: &Finding) -> bool {
    finding.exhibit.is_some() || finding.verdict() == Verdict::Different
}

/// Returns the item's section, if it has one. The table of verdicts links to it by `index`.
pub fn case(index: usize, finding: &Finding, is_of_batch: bool) -> Markup {
    if !has_case(finding) {
        return html! {};
    }
    // The remarks of an item that is the same are shown among the caveats at the top of the page.
    let own_remarks = finding.remarks.iter().filter(|_| finding.verdict() != Verdict::Same);
    html! {
        section.case id={ "item" (index) } {
            h2 { (badge(finding.verdict())) " " (title(finding)) }
            (reports(finding))
            @if let Some(null) = &finding.null { (depths(null)) }
            (remarks(own_remarks))
            @if let Some(data) = &finding.exhibit {
                (plots(finding, data))
            } @else if is_of_batch {
                (how_to_see(finding))
            }
        }
    }
}

/// Describes each first divergence, or the alignment of recordings, in the terminal's words.
fn reports(finding: &Finding) -> Markup {
    html! {
        @for comparison in &finding.comparisons {
            @if let Some(divergence) = &comparison.divergence {
                (list(|detail| {
                    if finding.comparisons.len() > 1 {
                        detail("engine", &comparison.candidate.to_string());
                    }
                    divergence::describe(detail, comparison, divergence);
                }))
            }
        }
        @if let Some(found) = &finding.null { (list(|detail| null::describe(detail, found))) }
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

fn how_to_see(finding: &Finding) -> Markup {
    html! {
        p.remark {
            "Only the first differences of a batch get plots and clips. For this one's, run "
            a href="#reproduce" { "the command" }
            " with "
            @if let Some(path) = &finding.golden {
                code { (path.display()) } " as the only golden."
            } @else {
                code { "-i " (finding.id) } " as the only item."
            }
        }
    }
}

fn plots(finding: &Finding, exhibit: &Exhibit) -> Markup {
    let decisive = finding.decisive();
    let mark = match &finding.null {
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
            @if exhibit.moment.is_some() { span.moment { (mark) } }
        }
        (events(&exhibit.rows))
        (timeline(exhibit))
        @for part in &exhibit.parts { (sound(exhibit, part, decisive)) }
        (remarks(&exhibit.gaps))
    }
}
