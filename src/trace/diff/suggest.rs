//! Says which option to try when a comparison stops on something that the candidate lacks altogether.

use super::selection::{group_name, register_name};
use super::side::TraceCursor;
use super::{Difference, Divergence};
use crate::trace::{Align, Body, Criteria, EngineKind, EventNames, Kind, Level, StateTable};

const AUDIBLE: &str = "--level audible compares only what can be heard";

pub(super) fn suggestion(
    divergence: &Divergence,
    [reference, candidate]: &[TraceCursor; 2],
    criteria: &Criteria,
    state_table: &StateTable,
    event_names: &dyn EventNames,
) -> Option<String> {
    let kind = divergence.kind?;
    if candidate.header().engine != EngineKind::Foreign || candidate.header().digest {
        return None;
    }
    let has_audible_level =
        criteria.level == Level::Exact && event_names.hearing(reference.header()).is_some();
    let leave_out = |name: &str| {
        let level = if has_audible_level { format!("{AUDIBLE}, and ") } else { String::new() };
        format!("{level}--ignore '{name}' leaves it out")
    };
    let has_only_notes =
        Kind::ALL.into_iter().all(|it| (candidate.count(it) > 0) == (it == Kind::Note));
    let bodies = [&divergence.reference, &divergence.candidate]
        .map(|it| it.as_ref().map(|it| &it.event.body));
    Some(match bodies {
        _ if has_only_notes => {
            "the candidate has only notes; --level notes compares those".to_owned()
        }
        // The summary of such a difference names `--kinds` already.
        _ if candidate.count(kind) == 0 => has_audible_level.then(|| AUDIBLE.to_owned())?,
        [Some(Body::State(_)), _] if criteria.level == Level::Exact => {
            let name = group_name(divergence.field.as_ref()?);
            let mut set = state_table.set_by_candidate();
            if set.any(|(unit, field)| group_name(&format!("{unit}.{field}")) == name) {
                return None;
            }
            format!("the candidate never sets {name}; {}", leave_out(&name))
        }
        [Some(Body::Write(write)), _] if !candidate.has_written(write.addr) => {
            let name = register_name(event_names, write);
            format!("the candidate never writes {name}; {}", leave_out(&name))
        }
        [Some(Body::Mix(a)), Some(Body::Mix(b))]
            if criteria.tolerance_db.is_none() && a.left.len() != b.left.len() =>
        {
            format!(
                "the candidate mixes at another rate; --tolerance -20 allows for that, {}",
                leave_out("mix")
            )
        }
        // Only an emulator makes a whole machine's writes, and it counts frames from its own start.
        [Some(Body::Write(_)), _] | [_, Some(Body::Write(_))]
            if criteria.align == Align::Time
                && criteria.level == Level::Exact
                && reference.header().engine == EngineKind::Emulated
                && (divergence.difference == Difference::Timing
                    || (divergence.difference != Difference::Value
                        && !reference.records(Kind::State))) =>
        {
            "if the candidate is an emulator with a timing of its own, --align order compares only \
             the order and the values"
                .to_owned()
        }
        _ => return None,
    })
}
