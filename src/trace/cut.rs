//! The beginning of a trace.

use super::{End, Event, Header, Kind, Source};
use crate::Result;

/// The events of a trace that come before some cycle.
pub struct Cut {
    source: Box<dyn Source>,
    cycles: u64,
}

impl Cut {
    /// The first `cycles` of `source`, or all of it if it is shorter.
    pub fn new(source: Box<dyn Source>, cycles: u64) -> Self {
        Self { source, cycles }
    }
}

impl Source for Cut {
    fn header(&self) -> &Header {
        self.source.header()
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let end = self.source.advance(events)?;
        let last = End { t: Some(self.cycles), ..End::default() };
        let Some(past) = events.iter().position(|event| event.t >= last.t) else {
            return Ok(
                end.map(|end| if end.t > last.t { End { frame: end.frame, ..last } } else { end })
            );
        };
        let frame = events[past].frame;
        events.truncate(past);
        if end.is_none() {
            self.source.abandon()?;
        }
        Ok(Some(End { frame, ..last }))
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
