//! Compares someone's own reimplementation with goldens.

use std::path::Path;

use super::{CompareOptions, ItemResult, Port, Verdict, Verification, find_goldens};
use crate::text::printable;

/// Compares `port` with the golden at `path`.
pub fn verify_port(path: &Path, port: &dyn Port, compare_options: CompareOptions) -> ItemResult {
    Verification::default().verify_port(path, port, compare_options)
}

/// Compares `port` with a golden, or with all the goldens in a folder.
///
/// # Panics
///
/// If there are no goldens, or if any is not `same`. The message has each one's first difference.
#[track_caller]
pub fn assert_port_matches(goldens: impl AsRef<Path>, port: &dyn Port) {
    assert_port_matches_with(goldens, port, CompareOptions::default());
}

/// As [`assert_port_matches`], for a port that is not meant to be exact.
///
/// # Panics
///
/// If there are no goldens, or if any is not `same` under `compare_options`.
#[track_caller]
pub fn assert_port_matches_with(
    goldens: impl AsRef<Path>,
    port: &dyn Port,
    compare_options: CompareOptions,
) {
    let goldens = find_goldens(goldens.as_ref()).unwrap_or_else(|error| panic!("{error}"));
    let failure = |path: &std::path::PathBuf| {
        let item_result = verify_port(path, port, compare_options);
        (item_result.verdict() != Verdict::Same).then(|| {
            printable(&format!("{}: {}", path.display(), item_result.cause())).into_owned()
        })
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
