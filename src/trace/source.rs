//! Anything that yields a trace: an engine, or a stored file.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Clock, Event, Header, Kind};
use crate::error::{Error, ErrorKind, Result, bail};

/// The longest run. A WAV file of 48 kHz stereo holds a little more than this.
pub const MAX_RUN: Duration = Duration::from_hours(6);

/// The error for `what`, which lasts longer than [`MAX_RUN`].
pub(crate) fn too_long(what: impl Display) -> Error {
    Error::of_kind(
        ErrorKind::Limit,
        format!("{what} is longer than the limit of {} hours", MAX_RUN.as_secs() / 3600),
    )
}

/// A run may finish its last frame, or fade, past [`MAX_RUN`].
const OVERRUN: Duration = Duration::from_mins(1);

/// The stamps that no event of a run can pass.
#[derive(Clone, Copy)]
pub(super) struct StampLimit {
    last_cycle: u64,
}

impl StampLimit {
    /// No system has more than 60 frames a second.
    const LAST_FRAME: u32 = 60 * (MAX_RUN.as_secs() + OVERRUN.as_secs()) as u32;

    pub fn new(clock: Option<Clock>) -> Self {
        Self { last_cycle: clock.map_or(u64::MAX, |clock| clock.cycles(MAX_RUN + OVERRUN)) }
    }

    pub fn check(self, event: &Event) -> Result<()> {
        if event.t > Some(self.last_cycle) || event.frame > Some(Self::LAST_FRAME) {
            return Err(too_long("the trace"));
        }
        Ok(())
    }
}

/// Where a run stopped. It may lie past the last event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    /// The length of the run in cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub t: Option<u64>,
    /// The last frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u32>,
    /// How many notes began, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<u64>,
    /// Whether the item was over, so that nothing could have followed, rather than cut off.
    #[serde(rename = "final", skip_serializing_if = "std::ops::Not::not")]
    pub is_final: bool,
}

/// A stream of events, in order of time.
pub trait Source: Send {
    /// Describes the stream.
    fn header(&self) -> &Header;

    /// Appends the next few events, and returns the end once none will follow.
    /// It is not called again after that.
    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>>;

    /// Says that only these kinds will be used, so that the source need not make the others.
    fn keep_only(&mut self, _kinds: &[Kind]) {}

    /// Asks for `note` events, which an engine makes only when it is asked, before its first
    /// [`advance`](Self::advance). One that has notes then lists them in its header's `kinds`.
    fn add_notes(&mut self) {}

    /// Whether it is another program's log of a chip, with a clock and a start of its own.
    fn is_capture(&self) -> bool {
        false
    }

    /// Silences these tracks and no others from now on, leaving the rest as they would have been.
    /// The events that follow are for listening, and prove nothing.
    fn mute(&mut self, tracks: &[String]) -> Result<()> {
        if !tracks.is_empty() {
            bail!(Unsupported, "its tracks cannot be muted");
        }
        Ok(())
    }

    /// Takes one of the reference's [inputs](Kind::is_input). It comes before this source runs that frame.
    fn tell(&mut self, _input: &Event) {}

    /// Called when the rest of the stream is not needed. A stored trace reads on to its seal, so
    /// that damage anywhere in it is an error.
    fn abandon(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whether it is the output of a program that was stopped when it was abandoned, so that the
    /// program's exit status is not known.
    fn was_stopped(&self) -> bool {
        false
    }
}

impl<S: Source + ?Sized> Source for Box<S> {
    fn header(&self) -> &Header {
        (**self).header()
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        (**self).advance(events)
    }

    fn keep_only(&mut self, kinds: &[Kind]) {
        (**self).keep_only(kinds);
    }

    fn add_notes(&mut self) {
        (**self).add_notes();
    }

    fn is_capture(&self) -> bool {
        (**self).is_capture()
    }

    fn mute(&mut self, tracks: &[String]) -> Result<()> {
        (**self).mute(tracks)
    }

    fn tell(&mut self, input: &Event) {
        (**self).tell(input);
    }

    fn abandon(&mut self) -> Result<()> {
        (**self).abandon()
    }

    fn was_stopped(&self) -> bool {
        (**self).was_stopped()
    }
}

/// Hands each event of `source` to `take`, and returns its end.
pub fn for_each_event(
    source: &mut dyn Source,
    mut take: impl FnMut(Event) -> Result<()>,
) -> Result<End> {
    let mut batch = Vec::new();
    loop {
        let end = source.advance(&mut batch)?;
        batch.drain(..).try_for_each(&mut take)?;
        if let Some(end) = end {
            return Ok(end);
        }
    }
}
