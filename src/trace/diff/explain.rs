//! Turns a mismatch into words, with a system's names for its events.

use std::fmt::Write as _;

use super::groups::Stamp;
use super::voices::VoiceDifference;
use super::{DescribedEvent, Difference, Divergence, FieldDifference};
use crate::trace::{
    Body, Clock, End, Event, EventNames, Kind, State, StateTable, Subject, Voice, describe,
};

/// Samples shown from the first that differs.
const SAMPLES_SHOWN: usize = 6;

pub(super) struct Explainer<'a> {
    pub clock: Option<Clock>,
    pub event_names: &'a dyn EventNames,
}

/// Where two sample events first differ: the lane (0 is left, or a FIFO's only one) and index.
type Spot = (usize, usize);

impl Explainer<'_> {
    pub fn seconds(&self, t: Option<u64>) -> Option<f64> {
        Some(self.clock?.seconds(t?))
    }

    fn at(&self, difference: Difference, frame: Option<u32>, t: Option<u64>) -> Divergence {
        Divergence { seconds: self.seconds(t), ..Divergence::at(difference, frame, t) }
    }

    /// Explains two events that do not match; one may be absent.
    pub fn events(
        &self,
        difference: Difference,
        [a, b]: [Option<&Event>; 2],
        last_match: Option<&Event>,
        state_table: &StateTable,
    ) -> Divergence {
        let blamed = if difference == Difference::Extra { b.or(a) } else { a.or(b) };
        let Some(event) = blamed else { return self.at(difference, None, None) };
        let pair = a.zip(b).filter(|_| difference == Difference::Value);
        let spot = pair.and_then(|(a, b)| first_differing_sample(&a.body, &b.body));
        let field = self.field(event, pair, spot);
        let what = field.clone().unwrap_or_else(|| format!("a {}", event.kind()));
        let summary = match difference {
            Difference::Value => format!("value differs in {what}"),
            Difference::Timing => format!("timing differs: {what} comes {}", lateness(a, b)),
            Difference::Order => format!("order differs, from {what} on"),
            Difference::Missing => format!("missing event: the candidate lacks {what}"),
            Difference::Extra => format!("extra event: the reference lacks {what}"),
            Difference::EndedEarly => ended_early(a.is_some()),
        };
        let subject = match &event.body {
            Body::State(state) => Some(Subject::Unit(&state.unit)),
            Body::Write(write) => Some(Subject::Write(write)),
            Body::Mix(_) | Body::Dac(_) => Some(Subject::Samples),
            Body::Toggle
            | Body::Cue(_)
            | Body::Note(_)
            | Body::Call(_)
            | Body::Read(_)
            | Body::Cutoff { .. }
            | Body::Digest(_) => None,
        };
        let frame = [a, b].into_iter().filter_map(|event| event?.frame).min();
        Divergence {
            kind: Some(event.kind()),
            field,
            summary,
            last_match: last_match.map(|event| self.sight(event, None)),
            reference: a.map(|event| self.sight(event, spot)),
            candidate: b.map(|event| self.sight(event, spot)),
            origins: subject
                .map(|it| self.event_names.origins(it, state_table))
                .unwrap_or_default(),
            ..self.at(difference, frame, event.t)
        }
    }

    /// Explains state that differs at the end of `frame`, by the field that is computed first.
    pub fn state(
        &self,
        frame: u32,
        stamps: [Option<u64>; 2],
        state_table: &StateTable,
    ) -> Divergence {
        let mut cells: Vec<_> = state_table.differences().collect();
        cells.sort_by_cached_key(|&(unit, cell)| {
            (self.event_names.rank(unit, &cell.name), unit, &cell.name)
        });
        let (unit, cell) = cells[0];
        let event = |t, frame, value| {
            let state = State { unit: unit.into(), set: vec![(cell.name.clone(), value)] };
            Event { t, frame, body: Body::State(state) }
        };
        let a = event(stamps[0], Some(frame), cell.value);
        let b = event(stamps[1], Some(frame), cell.candidate);
        let agreed = if cell.frame == frame { cell.before } else { cell.value };
        let last_match = frame.checked_sub(1).map(|frame| event(None, Some(frame), agreed));
        let fields = cells.iter().map(|(unit, cell)| FieldDifference {
            unit: (*unit).to_owned(),
            field: cell.name.to_string(),
            reference: cell.value,
            candidate: cell.candidate,
        });
        Divergence {
            fields: fields.collect(),
            ..self.events(Difference::Value, [Some(&a), Some(&b)], last_match.as_ref(), state_table)
        }
    }

    /// Explains voices that differ at the end of a frame, by the first of `differences`.
    pub fn voices(
        &self,
        (frame, t): Stamp,
        differences: &[&VoiceDifference],
        state_table: &StateTable,
    ) -> Divergence {
        let (first, voice) = (differences[0], differences[0].voice());
        let field = format!("{}.{}", voice.name, first.field);
        let described = |voice: &Voice| {
            let set = voice.fields.iter().map(|it| (it.name.into(), it.value)).collect();
            self.sight(
                &Event { t, frame, body: Body::State(State { unit: voice.unit.into(), set }) },
                None,
            )
        };
        let (difference, summary) = match first.voices {
            [_, None] => (
                Difference::Missing,
                format!("missing voice: the candidate lacks that of {}", voice.unit),
            ),
            [None, _] => (
                Difference::Extra,
                format!("extra voice: the reference lacks that of {}", voice.unit),
            ),
            _ => (Difference::Value, format!("value differs in {field}")),
        };
        let summary = match (first.stage(), first.voices[1].and_then(|it| it.stage)) {
            (Some(stage), Some(other)) if other != stage => {
                format!("{summary}, in its {stage}, while the candidate's is in its {other}")
            }
            (Some(stage), _) => format!("{summary}, in its {stage}"),
            (None, _) => summary,
        };
        let fields = differences.iter().map(|it| FieldDifference {
            unit: it.voice().unit.to_owned(),
            field: it.field.to_owned(),
            reference: it.values[0],
            candidate: it.values[1],
        });
        let origins =
            first.voices[0].map(|it| self.event_names.origins(Subject::Unit(it.unit), state_table));
        Divergence {
            kind: Some(voice.kind),
            field: Some(field),
            summary,
            reference: first.voices[0].map(described),
            candidate: first.voices[1].map(described),
            fields: fields.collect(),
            origins: origins.unwrap_or_default(),
            ..self.at(difference, frame, t)
        }
    }

    /// Explains the first frame whose `mix` does not null deeply enough.
    pub fn shallow_null(&self, (frame, t): Stamp, depth_db: f64, tolerance_db: f64) -> Divergence {
        Divergence {
            kind: Some(Kind::Mix),
            field: Some(Kind::Mix.to_string()),
            summary: format!(
                "value differs in mix: it nulls to {depth_db:.2} dB, and the tolerance is {tolerance_db} dB"
            ),
            ..self.at(Difference::Value, frame, t)
        }
    }

    /// Explains two runs whose events agree, but of which one stops too soon, at `end`.
    pub fn ended_early(
        &self,
        end: End,
        is_candidate: bool,
        last_match: Option<&Event>,
    ) -> Divergence {
        Divergence {
            summary: ended_early(is_candidate),
            last_match: last_match.map(|event| self.sight(event, None)),
            ..self.at(Difference::EndedEarly, end.frame, end.t)
        }
    }

    /// Rewords a divergence whose real cause is that one `side` has no events of some kinds.
    pub fn absent_kinds(
        divergence: &mut Divergence,
        side: &str,
        absent: &[Kind],
        compared: &[Kind],
    ) {
        let names = |kinds: &[Kind], between| {
            kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(between)
        };
        let rest: Vec<Kind> = compared.iter().copied().filter(|k| !absent.contains(k)).collect();
        divergence.summary = format!("missing events: the {side} has no {}", names(absent, " or "));
        if !rest.is_empty() {
            let _ =
                write!(divergence.summary, " (--kinds {} compares the rest)", names(&rest, ","));
        }
        (divergence.field, divergence.last_match) = (None, None);
        divergence.fields.clear();
        divergence.origins.clear();
    }

    fn field(
        &self,
        event: &Event,
        pair: Option<(&Event, &Event)>,
        spot: Option<Spot>,
    ) -> Option<String> {
        match &event.body {
            Body::Toggle
            | Body::Cue(_)
            | Body::Note(_)
            | Body::Call(_)
            | Body::Read(_)
            | Body::Cutoff { .. } => None,
            Body::Digest(digest) => {
                let other = pair.map(|(_, other)| &other.body);
                let is_ticks =
                    matches!(other, Some(Body::Digest(it)) if it.values == digest.values);
                let what =
                    if is_ticks { "ticks".to_owned() } else { format!("{} events", digest.kind) };
                Some(format!("the digest of this frame's {what}"))
            }
            Body::State(state) => Some(format!("{}.{}", state.unit, state.set.first()?.0)),
            Body::Mix(_) => spot.map(|(lane, i)| format!("mix.{}[{i}]", ["left", "right"][lane])),
            Body::Dac(_) => spot.map(|(_, i)| format!("dac.samples[{i}]")),
            Body::Write(write) => {
                let Some(register) = self.event_names.register(write) else {
                    return Some(format!("register {:#x}", write.addr));
                };
                let other = match pair {
                    Some((_, Event { body: Body::Write(other), .. })) => {
                        self.event_names.register(other)
                    }
                    _ => None,
                };
                let differing =
                    other.filter(|other| other.name == register.name).and_then(|other| {
                        register.fields.iter().find(|field| !other.fields.contains(field)).copied()
                    });
                Some(match differing {
                    Some((field, _)) => format!("{}.{field}", register.name),
                    None => register.name,
                })
            }
        }
    }

    pub fn sight(&self, event: &Event, spot: Option<Spot>) -> DescribedEvent {
        let mut text = describe(event, self.event_names);
        let lanes: &[&[u8]] = match &event.body {
            Body::Mix(mix) => &[&mix.left, &mix.right],
            Body::Dac(dac) => &[&dac.samples],
            _ => &[],
        };
        if let Some((lane, index)) = spot {
            let shown = lanes[lane].iter().skip(index).take(SAMPLES_SHOWN);
            text = shown.fold(format!("{text}, from sample {index}:"), |text, &s| {
                format!("{text} {}", s as i8)
            });
        }
        DescribedEvent { text, event: event.clone() }
    }
}

pub(super) fn ended_early(candidate_ended: bool) -> String {
    let (short, long) =
        if candidate_ended { ("candidate", "reference") } else { ("reference", "candidate") };
    format!("ended early: the {short} stops while the {long} goes on")
}

/// How much later `b` is than `a`, in frames if those differ.
fn lateness(a: Option<&Event>, b: Option<&Event>) -> String {
    let stamps =
        |event: Option<&Event>| event.map_or((None, None), |e| (e.frame.map(u64::from), e.t));
    let (unit, a, b) = match (stamps(a), stamps(b)) {
        ((Some(a), _), (Some(b), _)) if a != b => ("frame", a, b),
        ((_, a), (_, b)) => ("cycle", a.unwrap_or(0), b.unwrap_or(0)),
    };
    if a == b {
        return "at other cycles".to_owned();
    }
    let plural = if a.abs_diff(b) == 1 { "" } else { "s" };
    format!("{} {unit}{plural} {}", a.abs_diff(b), if b > a { "late" } else { "early" })
}

fn first_differing_sample(a: &Body, b: &Body) -> Option<Spot> {
    let position = |a: &[u8], b: &[u8]| a.iter().zip(b).position(|(a, b)| a != b);
    match (a, b) {
        (Body::Mix(a), Body::Mix(b)) => {
            let lanes = [position(&a.left, &b.left), position(&a.right, &b.right)];
            (0..2).filter_map(|lane| Some((lane, lanes[lane]?))).min_by_key(|&(_, index)| index)
        }
        (Body::Dac(a), Body::Dac(b)) => Some((0, position(&a.samples, &b.samples)?)),
        _ => None,
    }
}
