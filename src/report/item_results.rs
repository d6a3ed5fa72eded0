//! The verdicts of `compare`, `verify` and `diff`.

use serde_json::{Value, json};

use super::text::{TextReport, count, time};
use super::{differences, divergence, null};
use crate::harness::{ItemResult, Verdict};
use crate::trace::{
    Align, CaptureFit, EngineKind, Level, MixNull, NoteFit, Offsets, Outcome, Reference, Timing,
};

/// A line for each finding, the first divergence of each that differs, and a summary.
pub fn results_text(item_results: &[ItemResult]) -> String {
    let mut lines = TextReport::default();
    for item_result in item_results {
        let head = format!("{:<9} {}", item_result.verdict().to_string(), title(item_result));
        match (&item_result.error, item_result.decisive()) {
            (Some(error), _) => lines.push(&format!("{head}: {error}")),
            (None, Some(it)) => {
                lines.push(&format!(
                    "{head}: {}; {}; {}",
                    sides_compared(item_result, it),
                    kinds(it),
                    amounts(it)
                ));
            }
            (None, None) => match (&item_result.null, item_result.reference()) {
                (Some(it), Some(reference)) => {
                    lines.push(&format!(
                        "{head}: sound against {reference}; {}",
                        null::headline(it)
                    ));
                    let mut detail = |label: &str, text: &str| lines.detail(label, text);
                    null::describe(&mut detail, it);
                    null::describe_depths(&mut detail, it);
                }
                _ => lines.push(&format!("{head}: {}", item_result.remarks.join("; "))),
            },
        }
        for outcome in &item_result.outcomes {
            let Some(divergence) = &outcome.divergence else { continue };
            if item_result.outcomes.len() > 1 {
                lines.detail("engine", &outcome.candidate.to_string());
            }
            divergence::describe(&mut |label, text| lines.detail(label, text), outcome, divergence);
            differences::lines(outcome).iter().for_each(|line| lines.detail("all", line));
        }
        if item_result.verdict() == Verdict::Different {
            item_result.remarks.iter().for_each(|remark| lines.detail("note", remark));
        }
        if item_result.updated {
            lines.detail("updated", "recorded again from the reference that made it");
        }
    }
    if item_results.len() > 1 {
        lines.push(&format!("{} items: {}", item_results.len(), tally(item_results)));
    }
    differences::summed_lines(item_results).iter().for_each(|line| lines.detail("all", line));
    caveats(item_results).iter().for_each(|caveat| lines.push(&format!("note: {caveat}")));
    lines.0
}

/// Returns the golden's path or else the item's id, followed by the item's name.
pub(super) fn title(item_result: &ItemResult) -> String {
    let golden = item_result.golden.as_ref().map(|path| path.display().to_string());
    let name = item_result.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    format!("{}{name}", golden.as_ref().unwrap_or(&item_result.id))
}

/// Says how many findings have each verdict.
pub(super) fn tally(item_results: &[ItemResult]) -> String {
    let verdicts = [Verdict::Same, Verdict::Different, Verdict::Error, Verdict::Skipped];
    let tally = verdicts.map(|v| (item_results.iter().filter(|it| it.verdict() == v).count(), v));
    let parts: Vec<String> =
        tally.iter().filter(|&&(n, _)| n > 0).map(|(n, v)| format!("{n} {v}")).collect();
    parts.join(", ")
}

/// Says which engines were compared with which reference, and how strictly.
pub(super) fn sides_compared(item_result: &ItemResult, decisive: &Outcome) -> String {
    let candidates = item_result.outcomes.iter().map(|outcome| {
        let candidate = match outcome.candidate {
            EngineKind::Foreign => "foreign trace".to_owned(),
            engine => engine.to_string(),
        };
        let level = if outcome.level == Level::Exact {
            String::new()
        } else {
            format!("at the level {} ", outcome.level)
        };
        let timing = match (outcome.tolerance_seconds, outcome.timing) {
            _ if let Some(fit) = &outcome.note_fit => {
                format!("within {:.0} ms", fit.tolerance_seconds * 1000.0)
            }
            _ if outcome.criteria.align == Align::Order => "by order".to_owned(),
            (Some(seconds), _) => format!("within {} ms", seconds * 1000.0),
            (None, Timing::Cycle) => "to the cycle".to_owned(),
            (None, Timing::Frame) => "by frame".to_owned(),
        };
        let is_narrower = |name: &&String| !decisive.left_out.contains(name);
        let without =
            outcome.left_out.iter().filter(is_narrower).map(|it| format!(" without {it}"));
        format!("{candidate} {level}{timing}{}", without.collect::<String>())
    });
    format!("{} against {}", candidates.collect::<Vec<_>>().join(" and "), decisive.reference)
}

/// Lists the kinds of event that were compared, and those left out.
pub(super) fn kinds(decisive: &Outcome) -> String {
    let kinds = decisive.kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match &decisive.left_out[..] {
        [] => kinds,
        left_out => format!("{kinds} (left out: {})", left_out.join(", ")),
    }
}

/// Says how many events, notes and seconds were compared.
pub(super) fn amounts(decisive: &Outcome) -> String {
    let mut amounts = match decisive.level {
        Level::Notes => Vec::new(),
        _ => vec![count(decisive.events, if decisive.digest { "digest" } else { "event" })],
    };
    amounts.extend(decisive.notes.map(|notes| count(notes, "note")));
    amounts.extend(decisive.seconds.map(time));
    amounts.extend(
        (decisive.cutoffs > 0).then(|| format!("{} cut off", count(decisive.cutoffs, "frame"))),
    );
    let told = [(decisive.calls, "call"), (decisive.reads, "read")];
    let told = told.into_iter().filter(|&(number, _)| number > 0);
    amounts.extend(told.map(|(number, kind)| format!("{} as input", count(number, kind))));
    let mut facts = vec![amounts.join(", ")];
    facts.extend(decisive.capture.iter().flat_map(|it| capture_facts(it, decisive.seconds)));
    facts.extend(decisive.offsets.map(offset_facts));
    facts.extend(decisive.note_fit.iter().flat_map(tempo_facts));
    facts.extend(decisive.mix_null.map(|MixNull { tolerance_db, overall_db, worst_db }| {
        format!("mix nulls to {overall_db:.1} dB, and to {worst_db:.1} dB at worst, with {tolerance_db} dB allowed")
    }));
    facts.join("; ")
}

fn offset_facts(Offsets { unit, least, most }: Offsets) -> String {
    let unit = if unit == Timing::Frame { "frames" } else { "cycles" };
    if least == most {
        format!("the candidate is offset by {least:+} {unit}")
    } else {
        format!("the candidate is offset by {least:+} to {most:+} {unit}")
    }
}

fn tempo_facts(NoteFit { faster_percent, delay_seconds, cause, .. }: &NoteFit) -> Vec<String> {
    /// A sound-only boot takes 45 ms to reach its first note, which no converter repeats.
    const USUAL_DELAY_SECONDS: f64 = 0.1;
    let tempo = (faster_percent.abs() >= 0.005).then(|| {
        let (speed, cause) =
            (if *faster_percent > 0.0 { "faster" } else { "slower" }, cause.as_ref());
        format!(
            "the candidate plays {:.2}% {speed}{}",
            faster_percent.abs(),
            cause.map_or(String::new(), |it| format!(", as if {it}"))
        )
    });
    let delay = (delay_seconds.abs() > USUAL_DELAY_SECONDS)
        .then(|| format!("the candidate is offset by {delay_seconds:+.3} s"));
    tempo.into_iter().chain(delay).collect()
}

/// What was found out about a capture that lasts `seconds`.
fn capture_facts(capture: &CaptureFit, seconds: Option<f64>) -> Vec<String> {
    let CaptureFit { settings, drift_ppm, timer_hz, item_seconds } = capture;
    let coverage = seconds.zip(*item_seconds).map(|(seconds, item)| {
        format!(
            "the capture covers {}% of the item's {}",
            (100.0 * seconds / item).floor(),
            time(item)
        )
    });
    let settings =
        settings.iter().map(|(name, value)| format!("{} {value}", name.replace('_', " ")));
    let timer = timer_hz.map(|hz| format!("times rounded to a timer of {hz} Hz"));
    let drift = (*drift_ppm != 0.0).then(|| {
        format!("a steady drift of {drift_ppm:+} ppm ({:+.4}%) taken out", drift_ppm / 1e4)
    });
    coverage.into_iter().chain(settings).chain(timer).chain(drift).collect()
}

/// What a reader must know before citing these verdicts.
pub(super) fn caveats(item_results: &[ItemResult]) -> Vec<&str> {
    let mut caveats = Vec::new();
    let rests_on = |reference| item_results.iter().any(|it| it.reference() == Some(reference));
    // A run in which only some routines were ours has a caveat of its own, which names them.
    let is_wholly_ours = |it: &ItemResult| it.decisive().is_none_or(|it| it.caveats.is_empty());
    if item_results
        .iter()
        .any(|it| it.reference() == Some(Reference::StandIn) && is_wholly_ours(it))
    {
        caveats
            .push("a stand-in is a driver of our own, so a match with it says nothing of any game");
    }
    if rests_on(Reference::OwnRecording) {
        caveats.push("an own-recording is an earlier run of the native engine; it only guards against change");
    }
    if item_results.iter().filter_map(ItemResult::decisive).any(|it| it.cutoffs > 0) {
        caveats.push("in a frame that is cut off, the original ran out of scanlines and dropped channels; the native driver takes that from the reference");
    }
    if item_results.iter().filter_map(ItemResult::decisive).any(|it| it.tolerance_seconds.is_some())
    {
        caveats.push("with a capture, times count from the first note, and writes that change nothing are left out");
    }
    let lacks_ticks = |it: &Outcome| it.digest && it.left_out.iter().any(|name| name == "tick");
    if item_results.iter().filter_map(ItemResult::decisive).any(lacks_ticks) {
        caveats.push("`tick` is compared only if both sides have it; digests that have no `ticks` get them when they are recorded again");
    }
    let passed = item_results.iter().filter(|item_result| item_result.verdict() == Verdict::Same);
    let remarks: std::collections::BTreeSet<&String> = passed.flat_map(|it| &it.remarks).collect();
    caveats.extend(remarks.into_iter().map(String::as_str));
    caveats
}

/// `{"items": [{"id", "verdict", "reference", "events", ...}]}`.
pub fn results_json(item_results: &[ItemResult]) -> Value {
    let mut results =
        json!({ "items": item_results.iter().map(item_result_json).collect::<Vec<_>>() });
    if let Some(sums) = differences::summed(item_results) {
        results["differences"] = json!(sums);
    }
    results
}

fn item_result_json(item_result: &ItemResult) -> Value {
    let mut item =
        item_result.decisive().map_or(json!({ "reference": null, "events": 0 }), |it| json!(it));
    item["id"] = json!(item_result.id);
    item["name"] = json!(item_result.name);
    item["verdict"] = json!(item_result.verdict());
    item["error"] = json!(item_result.error.as_ref().map(ToString::to_string));
    item["remarks"] = json!(item_result.remarks);
    if let (Some(found), Some((reference, inputs))) = (&item_result.null, &item_result.basis) {
        (item["reference"], item["inputs"], item["null"]) =
            (json!(reference), json!(inputs), json!(found));
    }
    if let Some(golden) = &item_result.golden {
        let engine = |it: &Outcome| json!({ "engine": it.candidate, "verdict": Verdict::of(it), "timing": it.timing, "kinds": it.kinds, "left_out": it.left_out });
        item["golden"] = json!(golden.display().to_string());
        item["engines"] = item_result.outcomes.iter().map(engine).collect();
        item["updated"] = json!(item_result.updated);
    }
    item
}
