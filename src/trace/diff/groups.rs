//! Sums up every distinct difference of a comparison, in memory that does not grow with its length.

use std::collections::HashMap;

use super::align::{Slack, matching};
use super::selection::{TICK, group_name, register_name};
use super::{Difference, DifferenceGroup};
use crate::trace::{Body, Event, EventNames, Kind, Write};

/// More groups than this can come only from names that no driver has. The rest share one.
const MAX_GROUPS: usize = 4096;

/// A frame and a cycle.
pub(super) type Stamp = (Option<u32>, Option<u64>);

#[derive(Default)]
pub(super) struct Groups {
    /// Each with the frame in which it was last counted.
    groups: Vec<(DifferenceGroup, Option<u32>)>,
    by_name: HashMap<(String, Difference, Option<&'static str>), usize>,
}

impl Groups {
    /// The index of the group for this kind of `difference` in `name`. Groups of a lower `rank` are
    /// computed earlier in a frame.
    pub fn find(&mut self, kind: Kind, name: &str, difference: Difference, rank: usize) -> usize {
        self.find_in_stage(None, kind, name, difference, rank)
    }

    /// As [`Self::find`], with a group for each stage of an envelope.
    pub fn find_in_stage(
        &mut self,
        stage: Option<&'static str>,
        kind: Kind,
        name: &str,
        difference: Difference,
        rank: usize,
    ) -> usize {
        let mut key = (group_name(name), difference, stage);
        if self.groups.len() >= MAX_GROUPS && !self.by_name.contains_key(&key) {
            key = (kind.to_string(), Difference::Value, None);
        }
        *self.by_name.entry(key).or_insert_with_key(|(what, difference, stage)| {
            let group = DifferenceGroup {
                what: what.clone(),
                kind,
                difference: *difference,
                stage: *stage,
                count: 0,
                first: name.to_owned(),
                first_frame: None,
                first_t: None,
                largest_error: None,
                rank,
            };
            self.groups.push((group, None));
            self.groups.len() - 1
        })
    }

    /// Counts a difference: once for each frame or, where there are none, for each event.
    pub fn count(&mut self, index: usize, stamp: Stamp, error: Option<u64>) {
        let is_counted = stamp.0.is_some() && stamp.0 == self.groups[index].1;
        self.count_each(index, stamp, error);
        self.groups[index].0.count -= u64::from(is_counted);
    }

    /// Counts a difference, even if another of its group was in the same frame.
    pub fn count_each(&mut self, index: usize, (frame, t): Stamp, error: Option<u64>) {
        let (group, latest) = &mut self.groups[index];
        if group.count == 0 {
            (group.first_frame, group.first_t) = (frame, t);
        }
        group.count += 1;
        (group.largest_error, *latest) = (group.largest_error.max(error), frame);
    }

    pub fn add(
        &mut self,
        kind: Kind,
        name: &str,
        difference: Difference,
        stamp: Stamp,
        error: Option<u64>,
    ) {
        let index = self.find(kind, name, difference, 0);
        self.count(index, stamp, error);
    }

    /// Adds one pair of events that do not match. One of them may be absent.
    pub fn add_pair(
        &mut self,
        difference: Difference,
        [a, b]: [Option<&Event>; 2],
        stamp: Stamp,
        event_names: &dyn EventNames,
    ) {
        let blamed = if difference == Difference::Extra { b.or(a) } else { a.or(b) };
        let Some(event) = blamed else { return };
        let pair = a.zip(b).map(|(a, b)| (&a.body, &b.body));
        let error = match (difference, pair) {
            (Difference::Value, Some((Body::Write(a), Body::Write(b)))) if a.addr == b.addr => {
                return self.add_values(a, b, stamp, event_names);
            }
            (Difference::Value, Some((a, b))) => largest_sample_error(a, b),
            (Difference::Timing, _) => a.zip(b).and_then(|(a, b)| Some(a.t?.abs_diff(b.t?))),
            _ => None,
        };
        let name = match &event.body {
            // When or in what order registers are written is seldom a matter of any one of them.
            Body::Write(write) if !matches!(difference, Difference::Timing | Difference::Order) => {
                register_name(event_names, write)
            }
            _ => event.kind().to_string(),
        };
        self.add(event.kind(), &name, difference, stamp, error);
    }

    /// Adds each field in which two writes to one register differ.
    fn add_values(&mut self, a: &Write, b: &Write, stamp: Stamp, event_names: &dyn EventNames) {
        let fields = |write| event_names.register(write).map_or(Vec::new(), |it| it.fields);
        let name = register_name(event_names, a);
        let differing = fields(a).into_iter().zip(fields(b)).filter(|(a, b)| a != b);
        let mut errors: Vec<_> = differing
            .map(|((field, a), (_, b))| (format!("{name}.{field}"), a.abs_diff(b)))
            .collect();
        if a.value == b.value
            && let Some((a, b)) = a.tick.zip(b.tick)
        {
            errors.push((TICK.to_owned(), a.abs_diff(b)));
        } else if errors.is_empty() {
            errors.push((name, a.value.abs_diff(b.value)));
        }
        for (name, error) in errors {
            self.add(Kind::Write, &name, Difference::Value, stamp, Some(error.into()));
        }
    }

    /// Adds all that differs between the two sides' events of one kind in a frame.
    pub fn add_frame(
        &mut self,
        sides: [&[Event]; 2],
        slack: Slack,
        stamp: Stamp,
        event_names: &dyn EventNames,
    ) {
        // Each register is followed by itself, so that one missing write does not displace the rest.
        let register = |event: &&Event| {
            if let Body::Write(it) = event.body { (it.addr, it.size) } else { (0, 0) }
        };
        let [mut a, mut b] = sides.map(|side| {
            let mut events: Vec<&Event> = side.iter().collect();
            events.sort_by_key(register);
            events.into_iter().peekable()
        });
        let mut has_explained = false;
        while let Some(next) = a.peek().into_iter().chain(b.peek()).map(register).min() {
            let pair = [&mut a, &mut b].map(|side| side.next_if(|it| register(it) == next));
            let difference = match pair {
                [Some(a), Some(b)] if !a.body.matches(&b.body) => Difference::Value,
                [Some(a), Some(b)] if !slack.allows(a, b) => Difference::Timing,
                [Some(_), Some(_)] => continue,
                [Some(_), None] => Difference::Missing,
                [None, _] => Difference::Extra,
            };
            self.add_pair(difference, pair, stamp, event_names);
            has_explained = true;
        }
        if !has_explained {
            let [a, b] = sides.map(|side| &side[matching(sides[0], sides[1], slack)..]);
            self.add_pair(Difference::Order, [a.first(), b.first()], stamp, event_names);
        }
    }

    pub fn in_order_found(self) -> Vec<DifferenceGroup> {
        self.groups.into_iter().map(|(group, _)| group).collect()
    }

    /// The groups of `kinds`. Whatever differs first is the likeliest cause, and within a frame that
    /// is whatever the driver computes first.
    pub fn finish(self, kinds: &[Kind]) -> Vec<DifferenceGroup> {
        let mut groups = self.in_order_found();
        groups.retain(|group| kinds.contains(&group.kind));
        let key = |it: &DifferenceGroup| {
            let t = it.first_t.filter(|_| it.first_frame.is_none());
            (it.first_frame, t, it.kind, it.rank, it.what.clone())
        };
        groups.sort_by_cached_key(key);
        groups
    }
}

/// The largest difference between two samples, if both events hold equally many.
fn largest_sample_error(a: &Body, b: &Body) -> Option<u64> {
    let largest = |a: &[u8], b: &[u8]| {
        let errors = a.iter().zip(b).map(|(&a, &b)| (a as i8).abs_diff(b as i8));
        errors.max().filter(|_| a.len() == b.len()).map(u64::from)
    };
    match (a, b) {
        (Body::Mix(a), Body::Mix(b)) => largest(&a.left, &b.left).max(largest(&a.right, &b.right)),
        (Body::Dac(a), Body::Dac(b)) => largest(&a.samples, &b.samples),
        _ => None,
    }
}
