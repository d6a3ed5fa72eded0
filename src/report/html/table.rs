//! The table of verdicts.

use super::case::has_case;
use super::{badge, each, markup, title};
use crate::harness::{Finding, Verdict};
use crate::report::findings::{amounts, held, kinds};
use crate::report::null;

/// With fewer rows there is nothing to search for.
const ROWS_TO_FILTER: usize = 8;

pub fn table(findings: &[Finding]) -> String {
    let filter = if findings.len() < ROWS_TO_FILTER { String::new() } else { filter(findings) };
    let rows = each(findings.iter().enumerate(), |(index, it)| row(index, it));
    format!(
        r#"<section aria-label="Verdicts">{filter}<div class="scroll" tabindex="0">
<table id="verdicts"><thead><tr><th>Verdict<th>Item<th>What was held to what<th>Kinds<th>Compared
<tbody>{rows}</table></div></section>"#
    )
}

/// The script shows it, since it does nothing without.
fn filter(findings: &[Finding]) -> String {
    let verdicts: std::collections::BTreeSet<_> = findings.iter().map(Finding::verdict).collect();
    let options = each(verdicts, |verdict| format!("<option>{verdict}"));
    format!(
        r#"<div id="filter" hidden><input type="search" placeholder="Filter" aria-label="Filter by text">
<select aria-label="Filter by verdict"><option value="">all verdicts{options}</select><output></output></div>"#
    )
}

fn row(index: usize, finding: &Finding) -> String {
    let (verdict, mut title) = (finding.verdict(), markup(&title(finding)));
    if has_case(finding) {
        title = format!(r##"<a href="#item{index}">{title}</a>"##);
    }
    let mut asides = Vec::from_iter((verdict != Verdict::Same).then(|| finding.cause()));
    asides.extend(finding.updated.then(|| "recorded again since".to_owned()));
    let asides = each(asides, |it| format!("<small>{}</small>", markup(&it)));
    let cells = match finding.decisive().filter(|_| verdict != Verdict::Error) {
        Some(it) => format!(
            "<td>{}{asides}<td>{}<td>{}",
            markup(&held(finding, it)),
            markup(&kinds(it)),
            markup(&amounts(it))
        ),
        None => match finding.null.as_ref().zip(finding.reference()) {
            Some((it, reference)) => format!(
                "<td>sound against {reference}{asides}<td>samples<td>{}",
                markup(&null::headline(it))
            ),
            None => format!(r#"<td colspan="3">{asides}"#),
        },
    };
    format!(
        "\n<tr data-verdict=\"{verdict}\"><td>{}<th scope=\"row\">{title}{cells}",
        badge(verdict)
    )
}
