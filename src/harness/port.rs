//! Holds someone's own reimplementation to golden traces.

use std::path::Path;

use super::{Finding, Inquiry, Stored, Trial, Verdict, find_goldens};
use crate::Result;
use crate::text::printable;
use crate::trace::{Header, Source};

/// A reimplementation of a sound driver.
///
/// ```
/// use earwitness::harness::{Port, assert_port_matches};
/// use earwitness::trace::{Action, Body, Cue, Event, Events, Header, Source, Timing};
///
/// /// Plays a track of a CD, which takes one cue.
/// struct Jukebox;
///
/// impl Port for Jukebox {
///     fn play(&self, golden: &Header) -> earwitness::Result<Box<dyn Source>> {
///         let item = golden.item.as_deref().map(|id| id.trim_start_matches("CD").to_owned());
///         let cue = Cue { action: Action::Play, item, value: None };
///         let header = Header::new("redguard", Timing::Cycle);
///         Ok(Box::new(Events::new(header, [Event::at(0, Body::Cue(cue))])))
///     }
/// }
///
/// // In a `#[test]`, on one golden or on a folder of them:
/// assert_port_matches("traces/redguard/CD3.jsonl.zst", &Jukebox);
/// ```
pub trait Port: Sync {
    /// Starts the run that `golden` describes: its `item`, with its `options`. The golden sets the
    /// length, so the trace may be endless.
    fn play(&self, golden: &Header) -> Result<Box<dyn Source>>;
}

/// Holds `port` to the golden at `path`.
pub fn verify_port(path: &Path, port: &dyn Port, inquiry: Inquiry) -> Finding {
    Finding::of_golden(path, |golden: &Stored, finding| {
        finding.add(&Trial::of_port(golden, port), inquiry)
    })
}

/// Holds `port` to a golden, or to all in a folder.
///
/// # Panics
///
/// Unless there are goldens and every one is `same`, with the first difference of each that is not.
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
