//! The verdicts as one page that needs no other file.
//!
//! `maud` escapes all text. Control characters are spelled out once, when the page is put together.

mod case;
mod common;
mod events;
mod null;
mod plot;
mod sound;
mod spectrogram;
mod table;
mod timeline;
mod waveform;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use self::common::remarks;
use super::differences;
use super::item_results::{caveats, tally, title};
use super::text::{count, document_text};
use crate::harness::{ItemResult, Verdict};
use crate::trace::Input;

const DOCTYPE: &str = "<!doctype html>";
const TITLE_END: &str = " · Earwitness";
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// Writes the page. `command` is shown as the way to reproduce the findings. The same findings
/// always give the same bytes.
pub fn results_html(item_results: &[ItemResult], command: &str) -> String {
    let headline = document_text(&headline(item_results));
    let worst = item_results.iter().map(ItemResult::verdict).max().unwrap_or(Verdict::Error);
    // Only our own script may run, and nothing may be fetched.
    let policy = format!(
        "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; \
         script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    );
    let content = html! {
        header class=(worst) {
            p.brand { "Earwitness report" }
            h1 { (headline) }
            (remarks(caveats(item_results)))
        }
        main {
            @if let lines @ [_, ..] = &differences::summed_lines(item_results)[..] {
                section aria-label="All differences" { ul { @for line in lines { li { (line) } } } }
            }
            (table::table(item_results))
            @for (index, item_result) in item_results.iter().enumerate() {
                (case::case(index, item_result, item_results.len() > 1))
            }
            section #reproduce {
                h2 { "To reproduce" }
                p { "With Earwitness " (env!("CARGO_PKG_VERSION")) ":" }
                pre { (command) }
                (inputs(item_results))
            }
        }
    };
    let page = html! {
        (PreEscaped(DOCTYPE))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (headline) (TITLE_END) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body {
                // Our markup has no control characters, so any in `content` came from a user's text.
                (PreEscaped(document_text(&content.into_string())))
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string() + "\n"
}

/// Whether `head` is the start of a page that any release of Earwitness wrote.
pub(super) fn is_page(head: &str) -> bool {
    head.starts_with(DOCTYPE) && head.contains(&format!("{TITLE_END}</title>"))
}

fn headline(item_results: &[ItemResult]) -> String {
    match item_results {
        [only] => {
            let noun =
                if only.id.parse::<u32>().is_ok() && only.golden.is_none() { "Item " } else { "" };
            format!("{noun}{}: {}", title(only), only.verdict())
        }
        _ => format!("{}: {}", count(item_results.len() as u64, "item"), tally(item_results)),
    }
}

/// Lists every input file of the findings, once.
fn inputs(item_results: &[ItemResult]) -> Markup {
    let references = item_results.iter().flat_map(|it| &it.outcomes).flat_map(|it| &it.inputs);
    let candidates = item_results.iter().flat_map(|it| &it.report_data).flat_map(|it| &it.inputs);
    let heard = item_results.iter().flat_map(|it| &it.basis).flat_map(|(_, inputs)| inputs);
    let inputs: std::collections::BTreeSet<_> = references
        .chain(candidates)
        .chain(heard)
        .map(|Input { name, sha256 }| (name, sha256))
        .collect();
    html! {
        @if !inputs.is_empty() {
            table.inputs {
                thead { tr { th { "Input" } th { "SHA-256" } } }
                tbody {
                    @for (name, sha256) in inputs { tr { td { (name) } td { code { (sha256) } } } }
                }
            }
        }
    }
}
