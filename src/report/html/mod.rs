//! The verdicts as one page.

use crate::harness::Finding;

/// `command` reproduces them.
pub fn findings_html(_findings: &[Finding], _command: &str) -> String {
    String::new()
}
