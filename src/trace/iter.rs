//! Traces as iterators, and iterators as traces.

use std::collections::VecDeque;

use super::order::Order;
use super::{End, EngineKind, Event, Header, Reference, Source};
use crate::Result;

/// The events of a trace, one at a time. An error is the last item.
///
/// ```
/// use earwitness::trace::{IntoEvents, Kind, Reader};
///
/// let golden = Reader::open("traces/apple2/8.jsonl.zst".as_ref())?;
/// let events = golden.events().collect::<earwitness::Result<Vec<_>>>()?;
/// assert_eq!(events.iter().filter(|event| event.kind() == Kind::Toggle).count(), 60);
/// # Ok::<(), earwitness::Error>(())
/// ```
pub struct EventIter<S> {
    source: S,
    queue: VecDeque<Event>,
    end: Option<End>,
    has_failed: bool,
}

impl<S: Source> EventIter<S> {
    /// Reads `source` only as far as it is asked to.
    pub fn new(source: S) -> Self {
        Self { source, queue: VecDeque::new(), end: None, has_failed: false }
    }

    /// Where the run ended. It is known by the time that the iterator has ended.
    pub fn end(&self) -> Option<End> {
        self.end
    }
}

impl<S: Source> Iterator for EventIter<S> {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.queue.is_empty() && self.end.is_none() && !self.has_failed {
            let mut batch = Vec::from(std::mem::take(&mut self.queue));
            match self.source.advance(&mut batch) {
                Ok(end) => (self.end, self.queue) = (end, batch.into()),
                Err(error) => {
                    self.has_failed = true;
                    return Some(Err(error));
                }
            }
        }
        self.queue.pop_front().map(Ok)
    }
}

/// Gives every [`Source`] the method `events`.
pub trait IntoEvents: Source + Sized {
    /// The trace as an iterator.
    fn events(self) -> EventIter<Self> {
        EventIter::new(self)
    }
}

impl<S: Source> IntoEvents for S {}

/// Any iterator of events as a trace. It may be endless.
pub struct Events<I> {
    header: Header,
    /// The `engine` and `reference` that the header was given with, which count once it is sealed.
    claims: (EngineKind, Reference),
    rest: I,
    order: Order,
    end: Option<End>,
}

impl<I: Iterator<Item = Event> + Send> Events<I> {
    /// A trace that ends with its last event. It does not say how long its run was, so it counts
    /// as one with no seal, and so as foreign.
    pub fn new(header: Header, events: impl IntoIterator<IntoIter = I>) -> Self {
        let claims = (header.engine, header.reference);
        let header = header.unsealed();
        Self {
            order: Order::new(header.timing),
            header,
            claims,
            rest: events.into_iter(),
            end: None,
        }
    }

    /// Says that the run ended at `end`, as a seal does.
    #[must_use]
    pub fn ending(self, end: End) -> Self {
        let (engine, reference) = self.claims;
        Self {
            header: Header { sealed: true, engine, reference, ..self.header },
            end: Some(end),
            ..self
        }
    }
}

impl<I: Iterator<Item = Event> + Send> Source for Events<I> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let Some(event) = self.rest.next() else {
            return Ok(self.end.or(Some(self.order.latest)));
        };
        self.order.check(&event)?;
        events.push(event);
        Ok(None)
    }
}
