//! One item in full.

use super::events::events;
use super::null::depths;
use super::sound::sound;
use super::timeline::timeline;
use super::{badge, each, markup, remarks, title};
use crate::harness::{Exhibit, Finding, Verdict};
use crate::report::{divergence, null};

pub fn has_case(finding: &Finding) -> bool {
    finding.exhibit.is_some() || finding.verdict() == Verdict::Different
}

/// `index` makes its anchor.
pub fn case(index: usize, finding: &Finding, is_of_batch: bool) -> String {
    if !has_case(finding) {
        return String::new();
    }
    let reports = reports(finding) + &each(&finding.null, depths);
    let shown = match &finding.exhibit {
        Some(it) => exhibit(finding, it),
        None if is_of_batch => how_to_see(finding),
        None => String::new(),
    };
    // Those of an item that is the same are among the page's caveats.
    let own_remarks = finding.remarks.iter().filter(|_| finding.verdict() != Verdict::Same);
    format!(
        "<section class=\"case\" id=\"item{index}\"><h2>{} {}</h2>{reports}{}{shown}</section>\n",
        badge(finding.verdict()),
        markup(&title(finding)),
        remarks(own_remarks)
    )
}

/// Each first divergence, or the alignment of recordings, in the words of the terminal.
fn reports(finding: &Finding) -> String {
    let differing = finding.comparisons.iter().filter_map(|it| Some((it, it.divergence.as_ref()?)));
    let divergences = each(differing, |(comparison, divergence)| {
        list(|detail| {
            if finding.comparisons.len() > 1 {
                detail("engine", &comparison.candidate.to_string());
            }
            divergence::describe(detail, comparison, divergence);
        })
    });
    divergences + &each(&finding.null, |it| list(|detail| null::describe(detail, it)))
}

fn list(describe: impl FnOnce(&mut dyn FnMut(&str, &str))) -> String {
    let mut details = Vec::new();
    describe(&mut |label, text| {
        let class = if label == "first" { r#" class="lead""# } else { "" };
        details.push(format!("<dt>{}<dd{class}>{}", markup(label), markup(text)));
    });
    format!("<dl>{}</dl>", details.concat())
}

fn how_to_see(finding: &Finding) -> String {
    let alone = match &finding.golden {
        Some(path) => {
            format!("<code>{}</code> as the only golden", markup(&path.to_string_lossy()))
        }
        None => format!("<code>-i {}</code> as the only item", markup(&finding.id)),
    };
    format!(
        r##"<p class="remark">Only the first differences of a batch get plots and clips. For this one's, run <a href="#reproduce">the command</a> with {alone}.</p>"##
    )
}

fn exhibit(finding: &Finding, exhibit: &Exhibit) -> String {
    let key = match finding.decisive() {
        Some(it) => [format!(" ({})", it.reference), format!(" ({})", it.candidate)],
        None => Default::default(),
    };
    let mark = match &finding.null {
        Some(it) if it.is_exact => "the start",
        Some(it) if it.worst.as_ref().is_some_and(|worst| worst.seconds.contains(&it.moment())) => {
            "the worst stretch"
        }
        Some(_) => "first difference",
        None => "first divergence",
    };
    let moment = each(exhibit.moment, |_| format!(r#"<span class="moment">{mark}</span>"#));
    format!(
        r#"<p class="key"><span class="a">A: reference{}</span><span class="b">B: candidate{}</span><span class="r">A − B: residual</span>{moment}</p>{}{}{}{}"#,
        key[0],
        key[1],
        events(&exhibit.rows),
        timeline(exhibit),
        each(&exhibit.parts, |part| sound(exhibit, part, finding.decisive())),
        remarks(&exhibit.gaps)
    )
}
