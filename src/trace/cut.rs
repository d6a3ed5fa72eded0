//! The beginning of a trace.

use super::digest::frame_of_cycle;
use super::{End, Event, Header, Kind, Source, Timing};
use crate::Result;

/// The events of a trace that come before some moment.
pub struct Cut {
    source: Box<dyn Source>,
    /// The first cycle that is left out or, where there is no cycle, the last frame that is kept.
    last: End,
}

impl Cut {
    /// The first `cycles` of `source`, or all of it if it is shorter.
    pub fn new(source: Box<dyn Source>, cycles: u64) -> Self {
        Self { source, last: End { t: Some(cycles), ..End::default() } }
    }

    /// `source` up to where another run ended. Digests, and events that lack true cycles, cannot
    /// be cut within a frame, so they keep all of their last one.
    pub(crate) fn at(source: Box<dyn Source>, End { t, frame, .. }: End) -> Self {
        let header = source.header();
        let last = if header.digest || header.timing == Timing::Frame {
            End { frame: frame.or_else(|| frame_of_cycle(header.clock?, t?)), ..End::default() }
        } else {
            End { t, frame, ..End::default() }
        };
        Self { source, last }
    }
}

impl Source for Cut {
    fn header(&self) -> &Header {
        self.source.header()
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, last) = (events.len(), self.last);
        let end = self.source.advance(events)?;
        let by_cycle = last.t.is_some();
        let is_past = |it: &Event| if by_cycle { it.t >= last.t } else { it.frame > last.frame };
        let stop_in = |frame: Option<u32>| End { frame: last.frame.or(frame), ..last };
        let Some(past) = events[first..].iter().position(is_past) else {
            let is_longer = |it: End| if by_cycle { it.t > last.t } else { it.frame > last.frame };
            return Ok(end.map(|end| if is_longer(end) { stop_in(end.frame) } else { end }));
        };
        let frame = events[first + past].frame;
        events.truncate(first + past);
        if end.is_none() {
            self.source.abandon()?;
        }
        Ok(Some(stop_in(frame)))
    }

    fn keep_only(&mut self, kinds: &[Kind]) {
        self.source.keep_only(kinds);
    }

    fn is_capture(&self) -> bool {
        self.source.is_capture()
    }

    fn abandon(&mut self) -> Result<()> {
        self.source.abandon()
    }
}
