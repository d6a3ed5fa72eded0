//! Every distinct difference: of one item, and summed over a batch.

use std::cmp::Reverse;

use serde::Serialize;

use super::divergence::stamp;
use super::text::count;
use crate::harness::ItemResult;
use crate::trace::{Difference, DifferenceGroup, Kind, Level, Outcome};

/// `pcm.envelope differs`, `NR14 is missing`.
fn subject(what: &str, difference: Difference, stage: Option<&str>) -> String {
    let verb = match difference {
        Difference::Value | Difference::EndedEarly => "differs",
        Difference::Timing => "comes at another time",
        Difference::Order => "comes in another order",
        Difference::Missing => "is missing",
        Difference::Extra => "is extra",
    };
    stage.map_or(format!("{what} {verb}"), |stage| format!("{what} {verb} during the {stage},"))
}

/// A line for each group of one comparison.
pub(super) fn lines(outcome: &Outcome) -> Vec<String> {
    let line = |it: &DifferenceGroup| {
        let unit = match it.first_frame {
            _ if outcome.level == Level::Notes => "note",
            Some(_) => "frame",
            None => "event",
        };
        let mut text =
            format!("{} in {}", subject(&it.what, it.difference, it.stage), count(it.count, unit));
        if let Some(stamp) = stamp(it.first_frame, it.first_t).first() {
            text = format!("{text}, first at {stamp}");
        }
        if it.first != it.what {
            text = format!("{text} ({})", it.first);
        }
        let error_unit = match (&*it.what, it.difference) {
            (_, Difference::Timing) => " cycles",
            ("note.time" | "note.length", _) => " ms",
            ("note.tempo", _) => "%",
            _ => "",
        };
        let error = it.largest_error.filter(|_| !it.what.ends_with(".sounding"));
        error.map_or(text.clone(), |error| format!("{text}, by up to {error}{error_unit}"))
    };
    outcome.differences.iter().flatten().map(line).collect()
}

/// One group, over all the items of a batch.
#[derive(Serialize)]
pub(super) struct Summed<'a> {
    what: &'a str,
    kind: Kind,
    difference: Difference,
    stage: Option<&'static str>,
    /// In how many items it differs, and in how many of those it is the first difference.
    items: u64,
    leading_items: u64,
    count: u64,
    first_item: &'a str,
    first_frame: Option<u32>,
    largest_error: Option<u64>,
    #[serde(skip)]
    rank: usize,
}

/// The groups of a batch, if they were listed. What most often differs first is the likeliest cause.
pub(super) fn summed(item_results: &[ItemResult]) -> Option<Vec<Summed<'_>>> {
    let mut listed = item_results
        .iter()
        .filter_map(|it| Some((it, it.decisive()?.differences.as_ref()?)))
        .peekable();
    listed.peek()?;
    let mut sums = std::collections::HashMap::new();
    for (item_result, groups) in listed {
        for (place, group) in groups.iter().enumerate() {
            let DifferenceGroup { ref what, kind, difference, stage, first_frame, rank, .. } =
                *group;
            let sum = sums.entry((what, difference, stage)).or_insert(Summed {
                what,
                kind,
                difference,
                stage,
                items: 0,
                leading_items: 0,
                count: 0,
                first_item: &item_result.id,
                first_frame,
                largest_error: None,
                rank,
            });
            sum.items += 1;
            sum.leading_items += u64::from(place == 0);
            sum.count += group.count;
            sum.largest_error = sum.largest_error.max(group.largest_error);
        }
    }
    let mut sums: Vec<Summed> = sums.into_values().collect();
    sums.sort_by_key(|it| {
        (Reverse(it.leading_items), it.kind, it.rank, it.what, it.difference as u8, it.stage)
    });
    Some(sums)
}

/// A line for each group of a batch.
pub(super) fn summed_lines(item_results: &[ItemResult]) -> Vec<String> {
    let line = |it: Summed| {
        let leads = if it.leading_items > 0 {
            format!("; it is the first difference in {}", it.leading_items)
        } else {
            String::new()
        };
        let (subject, all) = (subject(it.what, it.difference, it.stage), item_results.len());
        format!("{subject} in {} of {all} items, first in item {}{leads}", it.items, it.first_item)
    };
    let sums = summed(item_results).filter(|_| item_results.len() > 1);
    sums.into_iter().flatten().map(line).collect()
}
