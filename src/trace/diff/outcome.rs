//! What a comparison found, decoded and ready to report.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::rules::Rules;
use crate::trace::{
    Criteria, EngineKind, Event, Header, Input, Kind, Level, Origin, Reference, Timing,
};

/// The result of comparing two sound traces with at least one event between them.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// What the verdict rests on.
    pub reference: Reference,
    /// What was compared with the reference.
    pub candidate: EngineKind,
    /// How strictly they were compared.
    pub level: Level,
    /// All that the user asked.
    #[serde(skip)]
    pub criteria: Criteria,
    /// Whether cycles were compared, or only frames, order and values.
    pub timing: Timing,
    /// By how much the times of two events could differ, if at all.
    pub tolerance_seconds: Option<f64>,
    /// Whether hashes of frames were compared, which `events` then counts.
    pub digest: bool,
    /// The kinds compared.
    pub kinds: Vec<Kind>,
    /// What was there to be compared but was not: kinds, the user's patterns, the time before
    /// `from`, `tick`, a program's `exit status`, or a part of the original that has no model, such as
    /// its `mixer`.
    pub left_out: Vec<String>,
    /// The reference's events of the kinds compared.
    pub events: u64,
    /// The notes that began, where either side counted them.
    pub notes: Option<u64>,
    /// The reference's `call` events, which a native driver is told.
    pub calls: u64,
    /// The reference's `read` events, which a native driver is told.
    pub reads: u64,
    /// The frames in which the reference dropped channels, which a native driver is told.
    pub cutoffs: u64,
    /// The last frame compared.
    pub frames: Option<u32>,
    /// The length of the run.
    pub seconds: Option<f64>,
    /// What was found out about a capture, if one side is that.
    pub capture: Option<CaptureFit>,
    /// How far the candidate's events lie from the reference's, if only their order was compared.
    pub offsets: Option<Offsets>,
    /// How the candidate's tempo differs, at the level `notes`.
    pub note_fit: Option<NoteFit>,
    /// How deep the two mixers' output nulls, if it was compared within a tolerance.
    pub mix_null: Option<MixNull>,
    /// The files behind the reference.
    pub inputs: Vec<Input>,
    /// What the headers say of how the runs may differ from those on a real machine.
    #[serde(skip)]
    pub caveats: BTreeSet<String>,
    /// Where the traces first differ. `None` is the verdict "same".
    pub divergence: Option<Divergence>,
    /// Every distinct difference, with the likeliest causes first, if that was asked for.
    pub differences: Option<Vec<DifferenceGroup>>,
}

impl Outcome {
    /// The outcome of comparing nothing, between traces with these headers.
    pub(super) fn between([reference, candidate]: &[Header; 2], rules: &Rules) -> Self {
        Self {
            reference: reference.reference,
            candidate: candidate.engine,
            level: rules.criteria.level,
            criteria: rules.criteria.clone(),
            timing: Timing::Frame,
            tolerance_seconds: None,
            digest: false,
            kinds: Vec::new(),
            left_out: Vec::new(),
            events: 0,
            notes: None,
            calls: 0,
            reads: 0,
            cutoffs: 0,
            frames: None,
            seconds: None,
            capture: None,
            offsets: None,
            note_fit: None,
            mix_null: None,
            inputs: reference.inputs.clone(),
            caveats: reference.caveats.iter().chain(&candidate.caveats).cloned().collect(),
            divergence: None,
            differences: None,
        }
    }
}

/// All the differences of one sort in one field or register, whichever track or channel has them.
#[derive(Clone, Debug, Serialize)]
pub struct DifferenceGroup {
    /// The field, register or kind, such as `pcm.envelope`. It is also a pattern that covers them.
    pub what: String,
    /// The kind of event that they are in.
    pub kind: Kind,
    /// The way in which they differ.
    pub difference: Difference,
    /// At the level `audible`, the stage of the envelope in which they lie, if that bears on them.
    pub stage: Option<&'static str>,
    /// In how many frames or, where there are no frames, events. At the level `notes`, in how many notes.
    pub count: u64,
    /// The first of them in full, such as `pcm3.envelope`.
    pub first: String,
    /// Its frame.
    pub first_frame: Option<u32>,
    /// Its cycle.
    pub first_t: Option<u64>,
    /// The largest difference between the two values, in the field's own unit. It is in cycles for a
    /// difference in timing, and in steps of a byte for samples.
    pub largest_error: Option<u64>,
    /// Within a frame and a kind, a field of a lower rank is computed earlier.
    #[serde(skip)]
    pub rank: usize,
}

/// By how much the candidate's events are later than the reference's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Offsets {
    /// Whether these are frames or cycles.
    pub unit: Timing,
    /// The least, which is negative if the candidate is early.
    pub least: i64,
    /// The most.
    pub most: i64,
}

/// The straight line by which the candidate's times were brought to the reference's.
#[derive(Clone, Debug, Serialize)]
pub struct NoteFit {
    /// By how much the start or the end of a note could be off that line.
    pub tolerance_seconds: f64,
    /// By how much the candidate plays faster. It is exactly 0 if no difference shows.
    pub faster_percent: f64,
    /// By how much it begins later.
    pub delay_seconds: f64,
    /// A common mistake that gives this tempo.
    pub cause: Option<String>,
}

/// What is left when the candidate's `mix` is subtracted from the reference's, over the reference's level.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MixNull {
    /// The most that was allowed.
    pub tolerance_db: f64,
    /// Over the whole run. A complete null is -200.
    pub overall_db: f64,
    /// In the worst frame.
    pub worst_db: f64,
}

/// What a DRO or VGM capture does not record, and so was found from its writes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CaptureFit {
    /// The settings under which it was made, such as `music_volume`, unless the user gave them.
    #[serde(flatten)]
    pub settings: BTreeMap<&'static str, u32>,
    /// By how much its times are longer than the other side's, in parts per million. That was
    /// taken out before they were compared.
    pub drift_ppm: f64,
    /// The rate of the timer whose ticks its times lie on, to which the other side's were rounded.
    pub timer_hz: Option<u64>,
    /// The length of the item from its first note, if the capture covers less and set the length.
    pub item_seconds: Option<f64>,
}

/// The way in which two traces differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Difference {
    /// The events correspond, but say different things.
    Value,
    /// The same event comes at another time.
    Timing,
    /// The same events come in another order.
    Order,
    /// The candidate lacks an event.
    Missing,
    /// The candidate has an event too many.
    Extra,
    /// One trace stops while the other goes on.
    EndedEarly,
}

/// The first point at which two traces differ.
#[derive(Clone, Debug, Serialize)]
pub struct Divergence {
    /// The way in which they differ.
    pub difference: Difference,
    /// In which kind of event; none if the traces only differ in length.
    pub kind: Option<Kind>,
    /// The register, field or sample concerned, such as `player0.track3.lfo_phase`.
    pub field: Option<String>,
    /// One sentence on what is wrong.
    pub summary: String,
    /// The frame.
    pub frame: Option<u32>,
    /// The cycle.
    pub t: Option<u64>,
    /// The time.
    pub seconds: Option<f64>,
    /// The last event of this kind on which the traces agreed.
    pub last_match: Option<DescribedEvent>,
    /// What the reference has here.
    pub reference: Option<DescribedEvent>,
    /// What the candidate has here.
    pub candidate: Option<DescribedEvent>,
    /// All state fields that differ in this frame, causes first.
    pub fields: Vec<FieldDifference>,
    /// The tracks and song data behind it.
    pub origins: Vec<Origin>,
    /// What follows.
    pub afterwards: Afterwards,
    /// What the native engine would need in order to match, where it can tell.
    pub correction: Option<Correction>,
    /// A setting that accounts for the whole difference, where one does.
    pub advice: Option<String>,
    /// An option to try, if the candidate lacks what differs altogether.
    pub suggestion: Option<String>,
}

impl Divergence {
    /// One that has yet to be explained.
    pub(super) fn at(difference: Difference, frame: Option<u32>, t: Option<u64>) -> Self {
        Self {
            difference,
            kind: None,
            field: None,
            summary: String::new(),
            frame,
            t,
            seconds: None,
            last_match: None,
            reference: None,
            candidate: None,
            fields: Vec::new(),
            origins: Vec::new(),
            afterwards: Afterwards::default(),
            correction: None,
            advice: None,
            suggestion: None,
        }
    }
}

/// How the gaps between a reference's events differ from those of a table of timings.
#[derive(Clone, Debug, Serialize)]
pub struct Correction {
    /// Each make of gap that differs.
    pub gaps: Vec<Gap>,
    /// Lines for the table under which every gap agrees, if there are such.
    pub table: Option<Vec<String>>,
}

/// All the gaps that are made of the same entries of a table.
#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    /// The entries.
    pub parts: Vec<&'static str>,
    /// How many such gaps there are.
    pub count: u64,
    /// The least by which the reference's is longer, in cycles.
    pub least: i64,
    /// The most.
    pub most: i64,
}

/// An event, and what it means.
#[derive(Clone, Debug, Serialize)]
pub struct DescribedEvent {
    /// With register and field names.
    pub text: String,
    /// As in the trace.
    pub event: Event,
}

/// A state field on which the traces disagree.
#[derive(Clone, Debug, Serialize)]
pub struct FieldDifference {
    /// The track or channel.
    pub unit: String,
    /// The field's name.
    pub field: String,
    /// Its value in the reference.
    pub reference: i64,
    /// Its value in the candidate.
    pub candidate: i64,
}

/// What follows the first difference.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Afterwards {
    /// For each kind that differs: in how many frames, or, without frames, in how many events.
    pub differences: Vec<(Kind, u64)>,
    /// Whether the traces agree again, from some event to their end.
    pub rejoins: bool,
    /// The frame from which they do.
    pub rejoin_frame: Option<u32>,
    /// The cycle from which they do.
    pub rejoin_t: Option<u64>,
    /// The least and greatest lateness of the candidate in cycles, over events that differ only
    /// in time. Equal values are a constant offset; others are drift.
    pub offset_cycles: Option<(i64, i64)>,
}
