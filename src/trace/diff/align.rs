//! Pairs the events of two traces, and names the way in which a pair fails to match.

use super::side::Side;
use super::tally::Tallies;
use super::{Difference, Rules};
use crate::Result;
use crate::trace::{Body, Event, Kind};

/// How many events a guess at missing, extra or reordered ones may span.
const WINDOW: usize = 16;

/// By how many cycles two stamps may differ; `None` if cycles are not compared.
#[derive(Clone, Copy)]
pub(super) struct Slack(pub Option<u64>);

impl Slack {
    pub fn allows(self, a: &Event, b: &Event) -> bool {
        let stamps =
            |event: &Event| if let Body::Digest(it) = event.body { it.stamps } else { None };
        self.0.is_none_or(|slack| {
            a.t.unwrap_or(0).abs_diff(b.t.unwrap_or(0)) <= slack && stamps(a) == stamps(b)
        })
    }
}

/// Walks both traces a frame at a time.
pub(super) fn by_frame(sides: &mut [Side; 2], rules: &Rules, tallies: &mut Tallies) -> Result<()> {
    let [reference, candidate] = sides;
    let mut events: [[Vec<Event>; Kind::ALL.len()]; 2] = Default::default();
    loop {
        let next = reference.next_frame(None)?;
        reference.brief(candidate, next)?;
        let last = reference.end.map(|end| end.frame.unwrap_or(0));
        let limit = next.or(last.filter(|_| rules.candidate_may_run_on));
        let Some(frame) = candidate.next_frame(limit)?.or(next) else { return Ok(()) };
        let spent = [reference.is_spent(), candidate.is_spent()];
        reference.take_frame(frame, &mut events[0])?;
        candidate.take_frame(frame, &mut events[1])?;
        // Where events have true cycles, a run may be cut within a frame.
        if let Some(last) = reference.cut_at().filter(|_| rules.candidate_may_run_on)
            && tallies.slack.0.is_some()
        {
            events[1].iter_mut().for_each(|events| events.retain(|event| event.t <= Some(last)));
        }
        let ended = [&reference, &candidate]
            .map(|side| side.end.is_some_and(|end| end.frame < Some(frame)));
        tallies.frame(frame, &mut events, [spent[0] && ended[0], spent[1] && ended[1]])?;
    }
}

/// Walks two traces that have no frames, an event at a time.
pub(super) fn in_sequence(
    sides: &mut [Side; 2],
    rules: &Rules,
    tallies: &mut Tallies,
) -> Result<()> {
    let [reference, candidate] = sides;
    loop {
        let none_left = reference.upcoming(1, None)?.is_empty();
        let limit = reference.cut_at().map(|t| t.saturating_sub(rules.tolerance_cycles));
        let limit = limit.filter(|_| rules.candidate_may_run_on && none_left);
        let (a, b) =
            (reference.upcoming(4 * WINDOW, None)?, candidate.upcoming(4 * WINDOW, limit)?);
        if a.is_empty() && b.is_empty() {
            return Ok(());
        }
        let (skip_a, skip_b) = tallies.run(a, b);
        reference.skip(skip_a);
        candidate.skip(skip_b);
    }
}

/// Whether two events say the same, whenever they say it.
pub(super) fn same_body(a: &Event, b: &Event) -> bool {
    match (&a.body, &b.body) {
        (Body::Write(a), Body::Write(b)) => {
            let ticks_agree = a.tick.zip(b.tick).is_none_or(|(a, b)| a == b);
            ticks_agree && (a.addr, a.size, a.value) == (b.addr, b.size, b.value)
        }
        (Body::Digest(a), Body::Digest(b)) => (a.kind, a.values) == (b.kind, b.values),
        (a, b) => a == b,
    }
}

/// How many events at the start of `a` and `b` match.
pub(super) fn matching(a: &[Event], b: &[Event], slack: Slack) -> usize {
    let same = |(a, b): &(&Event, &Event)| same_body(a, b) && slack.allows(a, b);
    a.iter().zip(b).take_while(same).count()
}

/// Names the difference between `a` and `b`, whose first events do not match, and says how many
/// events of each it accounts for. The guess after which most events match again wins.
pub(super) fn classify(a: &[Event], b: &[Event], slack: Slack) -> (Difference, usize, usize) {
    let (first_a, first_b) = match (a.first(), b.first()) {
        (Some(first_a), Some(first_b)) => (first_a, first_b),
        (None, _) => return (Difference::Extra, 0, 1),
        (_, None) => return (Difference::Missing, 1, 0),
    };
    let alike = same_body(first_a, first_b);
    let shuffled = |n: &usize| {
        let copies =
            |of: &Event, among: &[Event]| among[..*n].iter().filter(|e| same_body(e, of)).count();
        a[..*n].iter().all(|event| copies(event, a) == copies(event, b))
    };
    if !alike && let Some(n) = (2..=WINDOW.min(a.len()).min(b.len())).find(shuffled) {
        return (Difference::Order, n, n);
    }
    let score = |&(_, skip_a, skip_b): &(Difference, usize, usize)| {
        let (a, b) = (&a[skip_a..], &b[skip_b..]);
        let matched = matching(a, b, slack);
        if matched == a.len() && matched == b.len() { usize::MAX } else { matched }
    };
    let in_place = (if alike { Difference::Timing } else { Difference::Value }, 1, 1);
    let missing = (1..=WINDOW.min(a.len() - 1)).map(|n| (Difference::Missing, n, 0));
    let extra = (1..=WINDOW.min(b.len() - 1)).map(|n| (Difference::Extra, 0, n));
    missing
        .chain(extra)
        .fold(in_place, |best, guess| if score(&guess) > score(&best) { guess } else { best })
}
