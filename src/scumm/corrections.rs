//! Works out corrections to the timing table from the gaps between a reference's toggles.
//!
//! The native player knows which table entries make up each of its gaps. Gaps with the same parts
//! form a group. If all gaps of a group differ from the reference by the same amount, the group
//! gives one equation in those entries.

use std::collections::{BTreeMap, VecDeque};

use super::native::{PlayerObserver, SpeakerPlayer};
use super::timing::{Cost, TimingTable};
use crate::Result;
use crate::trace::{Correction, Gap, Source};

/// A two-voice sound makes up to 256 groups. No real sound comes near this limit.
const MAX_GROUPS: usize = 4096;

/// The entries in a gap, and how many times each is spent.
type GapParts = BTreeMap<Cost, i64>;

/// The native gaps that the reference has not reached yet, each with the cycle that ends it.
#[derive(Default)]
struct Gaps {
    open: GapParts,
    closed: VecDeque<(GapParts, u64)>,
}

impl PlayerObserver for Gaps {
    fn spend(&mut self, cost: Cost, times: u64) {
        *self.open.entry(cost).or_default() += times as i64;
    }

    fn toggle(&mut self, t: u64) {
        self.closed.push_back((std::mem::take(&mut self.open), t));
    }
}

/// How many cycles longer the reference's gaps are than the native gaps, within one group.
#[derive(Clone, Copy)]
struct Excess {
    count: u64,
    least: i64,
    most: i64,
}

impl Excess {
    fn merge(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        };
    }
}

/// Pairs the nth toggle of `reference` with the nth toggle of `player`, which uses `table`. The
/// result includes a corrected table only if `passes` confirms that the whole comparison passes
/// with it.
pub fn corrections(
    mut player: SpeakerPlayer,
    table: &TimingTable,
    reference: &mut dyn Source,
    mut passes: impl FnMut(TimingTable) -> bool,
) -> Result<Correction> {
    let (mut gaps, mut events) = (Gaps::default(), Vec::new());
    let mut groups: BTreeMap<GapParts, Excess> = BTreeMap::new();
    let (mut lateness, mut is_paired) = (0, true);
    let mut pair = |parts: GapParts, ours: u64, theirs: u64| {
        let now = theirs.wrapping_sub(ours) as i64;
        let excess = now.wrapping_sub(std::mem::replace(&mut lateness, now));
        let one = Excess { count: 1, least: excess, most: excess };
        if groups.len() < MAX_GROUPS {
            groups.entry(parts).and_modify(|group| group.merge(one)).or_insert(one);
        }
    };
    let end = loop {
        let end = reference.advance(&mut events)?;
        for event in events.drain(..).filter(|event| event.body == crate::trace::Body::Toggle) {
            while gaps.closed.is_empty() && player.step(&mut gaps) {}
            match gaps.closed.pop_front() {
                Some((parts, t)) => pair(parts, t, event.t.unwrap_or(0)),
                None => is_paired = false,
            }
        }
        if let Some(end) = end {
            break end;
        }
    };
    if end.is_final {
        while gaps.closed.is_empty() && player.step(&mut gaps) {}
        is_paired &= gaps.closed.is_empty();
        if is_paired {
            pair(gaps.open, player.now(), end.t.unwrap_or(0));
        }
    }
    let mut solutions =
        [false, true].into_iter().filter(|_| is_paired).filter_map(|it| solve(&groups, table, it));
    let table =
        solutions.find(|lines| TimingTable::parse(&lines.join("\n")).is_ok_and(&mut passes));
    Ok(Correction { gaps: summarise(&groups), table })
}

/// Lists the groups that differ. Groups with the same entries are merged, whatever their counts.
fn summarise(groups: &BTreeMap<GapParts, Excess>) -> Vec<Gap> {
    let mut merged: BTreeMap<Vec<Cost>, Excess> = BTreeMap::new();
    for (parts, &excess) in groups {
        merged
            .entry(parts.keys().copied().collect())
            .and_modify(|it| it.merge(excess))
            .or_insert(excess);
    }
    let differing = merged.into_iter().filter(|(_, excess)| (excess.least, excess.most) != (0, 0));
    let gap = |(costs, Excess { count, least, most }): (Vec<Cost>, Excess)| Gap {
        parts: costs.into_iter().map(Cost::name).collect(),
        count,
        least,
        most,
    };
    differing.map(gap).collect()
}

/// Returns the lines of a timing file that makes every gap agree, if one exists. When entries only
/// occur together, the most common entry takes as much of the change as it can. With `rarest`, the
/// rarest entry does.
fn solve(
    groups: &BTreeMap<GapParts, Excess>,
    table: &TimingTable,
    rarest: bool,
) -> Option<Vec<String>> {
    let mut changes: BTreeMap<Cost, i64> = BTreeMap::new();
    let mut equations: Vec<(&GapParts, &Excess)> = groups.iter().collect();
    while !equations.is_empty() {
        let unknown = |parts: &GapParts| {
            parts.keys().filter(|cost| !changes.contains_key(cost)).copied().collect::<Vec<_>>()
        };
        let (simplest, _) =
            equations.iter().enumerate().min_by_key(|(_, (parts, _))| unknown(parts).len())?;
        let (parts, excess) = equations.swap_remove(simplest);
        let known: i64 =
            parts.iter().filter_map(|(cost, times)| Some(changes.get(cost)? * times)).sum();
        let mut rest = excess.least.checked_sub(known).filter(|_| excess.least == excess.most)?;
        let mut costs = unknown(parts);
        if rarest {
            costs.reverse();
        }
        for cost in costs {
            let change = (rest / parts[&cost]).clamp(-(table.get(cost) as i64), i32::MAX.into());
            rest -= change * parts[&cost];
            changes.insert(cost, change);
        }
        if rest != 0 {
            return None;
        }
    }
    // A timing file holds changes to the default table, so it must also list every entry in which
    // `table` already differs from the default.
    let line = |&cost: &Cost| {
        let change = changes.get(&cost).copied().unwrap_or(0);
        let cycles = table.get(cost) as i64 + change;
        (change != 0 || cycles != TimingTable::DEFAULT.get(cost) as i64)
            .then(|| format!("{} = {cycles}", cost.name()))
    };
    Some(Cost::ALL.iter().filter_map(line).collect())
}
