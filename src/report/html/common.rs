//! Small pieces of markup that several parts of the page use.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::harness::Verdict;

pub fn remarks(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Markup {
    html! { @for text in texts { p.remark { (text.as_ref()) } } }
}

pub fn badge(verdict: Verdict) -> Markup {
    html! { span class={ "badge " (verdict) } { (verdict) } }
}

/// Returns a label for a vertical axis, placed `percent` of the way up its lane.
pub fn tick(percent: f64, text: &str) -> Markup {
    html! { span.tick aria-hidden="true" style=(format!("bottom:{percent:.1}%")) { (text) } }
}

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
