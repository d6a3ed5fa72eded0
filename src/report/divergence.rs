//! The first-divergence report.

use super::text::{count, time};
use crate::text::short_list;
use crate::trace::{
    Afterwards, Align, Correction, DescribedEvent, Divergence, Gap, Level, Origin, Outcome,
};

const FIELDS_SHOWN: usize = 6;

/// Hands each line to `detail`, as a label and a text.
pub(super) fn describe(
    detail: &mut dyn FnMut(&str, &str),
    outcome: &Outcome,
    divergence: &Divergence,
) {
    let mut place = stamp(divergence.frame, divergence.t);
    place.extend(divergence.seconds.map(time));
    detail("first", &divergence.summary);
    detail("at", &place.join(", "));
    let mut described = |label: &str, described: Option<&DescribedEvent>| match described {
        // Notes give their own times, since their stamps may be of any clock.
        Some(DescribedEvent { text, .. }) if outcome.level == Level::Notes => detail(label, text),
        Some(DescribedEvent { text, event }) => {
            detail(label, &format!("{text}  ({})", stamp(event.frame, event.t).join(", ")));
        }
        None => detail(label, "nothing"),
    };
    // Voices, notes and mixes within a tolerance are not compared one event after another.
    let has_sides = divergence.reference.is_some() || divergence.candidate.is_some();
    if (has_sides && outcome.level == Level::Exact) || divergence.last_match.is_some() {
        described("last match", divergence.last_match.as_ref());
    }
    if has_sides {
        described("reference", divergence.reference.as_ref());
        described("candidate", divergence.candidate.as_ref());
    }
    for origin in &divergence.origins {
        detail("behind it", &origin_text(origin));
    }
    if let [_, others @ ..] = &divergence.fields[..]
        && !others.is_empty()
    {
        let names = others.iter().map(|it| format!("{}.{}", it.unit, it.field));
        detail("with it", &short_list(names, FIELDS_SHOWN));
    }
    if divergence.kind.is_some() {
        detail(
            "afterwards",
            &afterwards(&divergence.afterwards, outcome, divergence.frame.is_some()),
        );
    }
    divergence.advice.iter().for_each(|it| detail("cause", it));
    divergence.suggestion.iter().for_each(|it| detail("try", it));
    divergence.correction.iter().for_each(|it| correction(detail, it));
    for input in &outcome.inputs {
        detail("input", &format!("{}, SHA-256 {}", input.name, input.sha256));
    }
}

fn correction(detail: &mut dyn FnMut(&str, &str), Correction { gaps, table }: &Correction) {
    for Gap { parts, count: number, least, most } in gaps {
        let amount =
            if least == most { format!("{least:+}") } else { format!("{least:+} to {most:+}") };
        detail(
            "gap",
            &format!(
                "{}: the reference has {amount} cycles, in {}",
                parts.join(" + "),
                count(*number, "gap")
            ),
        );
    }
    match table {
        Some(table) => table.iter().for_each(|line| detail("--timing", line)),
        None => detail("--timing", "no table of timings accounts for this"),
    }
}

pub(super) fn stamp(frame: Option<u32>, t: Option<u64>) -> Vec<String> {
    frame
        .map(|frame| format!("frame {frame}"))
        .into_iter()
        .chain(t.map(|t| format!("cycle {t}")))
        .collect()
}

fn origin_text(origin: &Origin) -> String {
    let Origin { track, channel, address, offset, frame, commands } = origin;
    let on = channel.as_ref().map(|channel| format!(" on {channel}")).unwrap_or_default();
    let ran = if commands.is_empty() {
        "the commands".to_owned()
    } else {
        format!("`{}`", commands.join(", "))
    };
    let offset = offset.map(|offset| format!(" (track byte {offset})")).unwrap_or_default();
    format!("{track}{on} ran {ran} at {address:#010x}{offset} in frame {frame}")
}

fn afterwards(afterwards: &Afterwards, outcome: &Outcome, has_frames: bool) -> String {
    if let (Level::Notes, [(_, differences)]) = (outcome.level, &afterwards.differences[..]) {
        return format!("{} in all", count(*differences, "difference"));
    }
    let unit = if has_frames && outcome.criteria.align == Align::Time { "frame" } else { "event" };
    let counts = afterwards
        .differences
        .iter()
        .map(|(kind, n)| format!("{kind} differs in {}", count(*n, unit)));
    let offset = afterwards.offset_cycles.map(|(least, most)| {
        if least == most {
            format!("a constant offset of {least:+} cycles")
        } else {
            format!("the offset drifts between {least:+} and {most:+} cycles")
        }
    });
    let rejoin = match stamp(afterwards.rejoin_frame, afterwards.rejoin_t).first() {
        Some(stamp) => format!("the traces rejoin at {stamp}"),
        None => "the traces do not rejoin".to_owned(),
    };
    counts.chain(offset).chain([rejoin]).collect::<Vec<_>>().join("; ")
}
