//! Pairs the events of two traces, and names the way in which a pair fails to match.

use super::Difference;
use crate::trace::Event;

/// How many events a guess at missing, extra or reordered ones may span.
pub(super) const WINDOW: usize = 16;

/// By how many cycles two stamps may differ; `None` if cycles are not compared.
#[derive(Clone, Copy)]
pub(super) struct Slack(pub Option<u64>);

impl Slack {
    pub fn allows(self, a: &Event, b: &Event) -> bool {
        self.0.is_none_or(|slack| {
            a.t.unwrap_or(0).abs_diff(b.t.unwrap_or(0)) <= slack
                && a.body.stamps() == b.body.stamps()
        })
    }
}

/// How many events at the start of `a` and `b` match.
pub(super) fn matching(a: &[Event], b: &[Event], slack: Slack) -> usize {
    let same = |(a, b): &(&Event, &Event)| a.body.matches(&b.body) && slack.allows(a, b);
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
    let alike = first_a.body.matches(&first_b.body);
    let shuffled = |n: &usize| {
        let copies = |of: &Event, among: &[Event]| {
            among[..*n].iter().filter(|e| e.body.matches(&of.body)).count()
        };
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
