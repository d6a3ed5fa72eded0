//! Results as text for people and as JSON for programs.

mod differences;
mod divergence;
mod export;
mod html;
mod item_results;
mod junit;
mod listing;
mod null;
mod playlist;
mod text;

pub use export::{Filter, TextFormat};
pub use html::results_html;
pub use item_results::{results_json, results_text};
pub use junit::results_junit;
pub use listing::{Listed, Listing};
pub use playlist::{PlaylistEntry, playlist, updated_playlist};

pub use crate::text::printable;

/// Whether a file that begins with `head` is a page or a JUnit file that Earwitness wrote.
pub(crate) fn is_report(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    junit::is_junit(&text) || html::is_page(&text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_reports_are_recognised_also_from_the_first_release() {
        let old_page = "<!doctype html>\n<html lang=\"en\">\n<head>\n<title>a · Earwitness</title>";
        let old_junit = "<?xml version=\"1.0\"?>\n<testsuites name=\"earwitness\" tests=\"1\">";
        for report in [old_page, old_junit, &results_html(&[], ""), &results_junit(&[])] {
            assert!(is_report(report.as_bytes()), "{report}");
        }
        assert!(!is_report(b"<!doctype html><title>Mine</title>"));
        assert!(!is_report(b"<?xml version=\"1.0\"?><testsuites name=\"mine\">"));
    }
}
