//! Passes over the writes that our substitute for a machine's firmware makes by itself.
//!
//! They are not the original's. Another emulator's firmware makes other writes in their place, or
//! none that it reports.

use super::align::{Slack, matching};
use crate::trace::{Body, EngineKind, Event, EventNames, Header, Write};

/// How many writes of the candidate may stand for one run of the substitute's. The GBA's largest run
/// covers 88 bytes.
pub(super) const MAX_IN_THEIR_PLACE: usize = 128;

/// What a verdict calls them.
pub(super) const LEFT_OUT: &str = "the substitute firmware's writes";

/// Our own engines must repeat them, and a digest cannot leave them out.
pub(super) fn applies(reference: &Header, candidate: &Header) -> bool {
    candidate.engine == EngineKind::Foreign && !reference.digest && !candidate.digest
}

fn write_of(event: &Event) -> Option<&Write> {
    if let Body::Write(write) = &event.body { Some(write) } else { None }
}

/// How many events at the start of `reference` are the substitute's.
pub(super) fn run_length(reference: &[Event], event_names: &dyn EventNames) -> usize {
    let is_own =
        |event: &&Event| write_of(event).is_some_and(|it| event_names.is_from_substitute(it));
    reference.iter().take_while(is_own).count()
}

/// How many events at the start of `candidate` stand for the first `length` of `reference`. They may
/// write any value to the same addresses, and end where most of what follows matches.
pub(super) fn in_their_place(
    reference: &[Event],
    length: usize,
    candidate: &[Event],
    slack: Slack,
) -> usize {
    let (run, rest) = reference.split_at(length);
    let covers = |own: &Write, addr: u32| addr.wrapping_sub(own.addr) < u32::from(own.size);
    let is_in_place = |event: &&Event| {
        write_of(event)
            .is_some_and(|it| run.iter().filter_map(write_of).any(|own| covers(own, it.addr)))
    };
    let most = candidate.iter().take(MAX_IN_THEIR_PLACE).take_while(is_in_place).count();
    (0..=most).max_by_key(|&count| matching(rest, &candidate[count..], slack)).unwrap_or(0)
}

/// Removes the substitute's writes from a frame, with those that stand for them, as far as the sides
/// match. Returns how many the substitute made.
pub(super) fn remove(
    a: &mut Vec<Event>,
    b: &mut Vec<Event>,
    slack: Slack,
    event_names: &dyn EventNames,
) -> usize {
    let (mut start, mut removed) = (0, 0);
    while start < a.len() {
        let length = run_length(&a[start..], event_names);
        if length == 0 {
            start += 1;
            continue;
        }
        if matching(&a[..start], b, slack) == start {
            b.drain(start..start + in_their_place(&a[start..], length, &b[start..], slack));
        }
        a.drain(start..start + length);
        removed += length;
    }
    removed
}
