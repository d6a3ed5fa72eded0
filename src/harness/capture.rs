//! Comparisons in which one side is another program's log of an OPL.

use crate::Result;
use crate::opl::{Changes, Levels, Names, TOLERANCE_MICROS};
use crate::trace::{Comparison, Rules, Source, diff};

/// Compares what the two sides do to the chip from their first notes on.
pub(super) fn diff_changes(
    sides: [Box<dyn Source>; 2],
    levels: Levels,
    rules: &Rules,
) -> Result<Comparison> {
    let [mut reference, mut candidate] = sides.map(|side| Changes::new(side, levels));
    let rules = Rules { tolerance_cycles: TOLERANCE_MICROS, ..rules.clone() };
    diff(&mut reference, &mut candidate, &rules, &Names)
}

/// What to say of two sides that differ, if that is only in how loud their notes are.
pub(super) fn advice_on_levels(sides: [Box<dyn Source>; 2], rules: &Rules) -> Option<String> {
    let is_same = diff_changes(sides, Levels::Ignored, rules).ok()?.divergence.is_none();
    is_same.then(|| {
        "only operator levels differ, as with another music volume; \
         the game's default is 64, and that of --music-volume 127"
            .to_owned()
    })
}
