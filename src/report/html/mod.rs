//! The verdicts as one page that needs no other file.
//!
//! Every function here that returns a `String` returns markup, and passes what it is given as text
//! through [`markup`].

mod case;
mod events;
mod null;
mod plot;
mod sound;
mod spectrogram;
mod table;
mod timeline;
mod waveform;

use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::findings::{caveats, tally, title};
use super::text::{count, markup};
use crate::harness::{Finding, Verdict};
use crate::trace::Input;

pub(super) const TITLE_END: &str = " · Earwitness</title>";
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// `command` reproduces them. The same findings give the same bytes.
pub fn findings_html(findings: &[Finding], command: &str) -> String {
    let headline = markup(&headline(findings));
    let worst = findings.iter().map(Finding::verdict).max().unwrap_or(Verdict::Error);
    let caveats = remarks(caveats(findings));
    let table = table::table(findings);
    let cases =
        each(findings.iter().enumerate(), |(index, it)| case::case(index, it, findings.len() > 1));
    let (command, inputs) = (markup(command), inputs(findings));
    let version = env!("CARGO_PKG_VERSION");
    // Only our own script may run, and nothing may be fetched.
    let policy = format!(
        "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; \
         script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    );
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{headline}{TITLE_END}
<link rel="icon" href="data:,">
<style>{STYLE}</style>
</head>
<body>
<header class="{worst}"><p class="brand">Earwitness report</p><h1>{headline}</h1>{caveats}</header>
<main>
{table}
{cases}
<section id="reproduce"><h2>To reproduce</h2>
<p>With Earwitness {version}:</p><pre>{command}</pre>{inputs}</section>
</main>
<script>{SCRIPT}</script>
</body>
</html>
"#
    )
}

fn headline(findings: &[Finding]) -> String {
    match findings {
        [only] => {
            let noun =
                if only.id.parse::<u32>().is_ok() && only.golden.is_none() { "Item " } else { "" };
            format!("{noun}{}: {}", title(only), only.verdict())
        }
        _ => format!("{}: {}", count(findings.len() as u64, "item"), tally(findings)),
    }
}

/// Every file behind a verdict, once.
fn inputs(findings: &[Finding]) -> String {
    let references = findings.iter().flat_map(|it| &it.comparisons).flat_map(|it| &it.inputs);
    let candidates = findings.iter().flat_map(|it| &it.exhibit).flat_map(|it| &it.inputs);
    let heard = findings.iter().flat_map(|it| &it.basis).flat_map(|it| &it.1);
    let inputs: std::collections::BTreeSet<_> = references
        .chain(candidates)
        .chain(heard)
        .map(|Input { name, sha256 }| (name, sha256))
        .collect();
    if inputs.is_empty() {
        return String::new();
    }
    let rows = each(inputs, |(name, sha256)| {
        format!("<tr><td>{}<td><code>{}</code>", markup(name), markup(sha256))
    });
    format!(r#"<table class="inputs"><thead><tr><th>Input<th>SHA-256<tbody>{rows}</table>"#)
}

fn remarks(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    each(texts, |text| format!(r#"<p class="remark">{}</p>"#, markup(text.as_ref())))
}

fn badge(verdict: Verdict) -> String {
    format!(r#"<span class="badge {verdict}">{verdict}</span>"#)
}

/// The markup of each item, one after the other.
fn each<T, M: Display>(
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(T) -> M,
) -> String {
    items.into_iter().map(|item| write(item).to_string()).collect()
}

fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
