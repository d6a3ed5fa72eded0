//! What someone's own reimplementation must do to be checked.

use crate::Result;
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
