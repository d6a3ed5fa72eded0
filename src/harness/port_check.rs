//! Compares someone's own reimplementation with goldens.

use std::path::Path;

use super::{Finding, Inquiry, Port, Verdict, Verification, find_goldens};
use crate::text::printable;

/// Compares `port` with the golden at `path`.
pub fn verify_port(path: &Path, port: &dyn Port, inquiry: Inquiry) -> Finding {
    Verification::default().verify_port(path, port, inquiry)
}

/// Compares `port` with a golden, or with all the goldens in a folder.
///
/// # Panics
///
/// If there are no goldens, or if any is not `same`. The message has each one's first difference.
#[track_caller]
pub fn assert_port_matches(goldens: impl AsRef<Path>, port: &dyn Port) {
    let goldens = find_goldens(goldens.as_ref()).unwrap_or_else(|error| panic!("{error}"));
    let failure = |path: &std::path::PathBuf| {
        let finding = verify_port(path, port, Inquiry::default());
        (finding.verdict() != Verdict::Same)
            .then(|| printable(&format!("{}: {}", path.display(), finding.cause())).into_owned())
    };
    let failures: Vec<String> = goldens.iter().filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{} of {} goldens fail:\n{}",
        failures.len(),
        goldens.len(),
        failures.join("\n")
    );
}
