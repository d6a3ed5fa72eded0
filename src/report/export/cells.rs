//! An event as named values.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::trace::{Body, Dac, Event, EventNames, Note};

/// The fields that each track gets from its notes.
pub const PITCH: &str = "pitch_cents";
pub const LEVEL: &str = "note_level";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Number(i64),
    Text(String),
    /// No note sounds.
    Absent,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Absent => Ok(()),
        }
    }
}

#[derive(Clone)]
pub struct NamedValue {
    pub unit: Arc<str>,
    pub field: Cow<'static, str>,
    pub value: Value,
}

impl NamedValue {
    pub fn new(
        unit: impl Into<Arc<str>>,
        field: impl Into<Cow<'static, str>>,
        number: i64,
    ) -> Self {
        Self { unit: unit.into(), field: field.into(), value: Value::Number(number) }
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.unit, self.field)
    }

    /// Whether `wanted`, a name that the user typed, refers to this value.
    pub fn is_called(&self, wanted: &str) -> bool {
        let wanted = if ["pitch", "cents"].iter().any(|it| it.eq_ignore_ascii_case(wanted)) {
            PITCH
        } else {
            wanted
        };
        let is_both = |(unit, field): (&str, &str)| {
            self.unit.eq_ignore_ascii_case(unit) && self.field.eq_ignore_ascii_case(field)
        };
        self.field.eq_ignore_ascii_case(wanted)
            || self.unit.eq_ignore_ascii_case(wanted)
            || wanted.rsplit_once('.').is_some_and(is_both)
    }
}

/// Returns the values that `event` sets. A run of samples is represented by its peak.
pub fn of_event(event: &Event, event_names: &dyn EventNames) -> Vec<NamedValue> {
    let peak =
        |samples: &[u8]| samples.iter().map(|&it| i64::from(it as i8).abs()).max().unwrap_or(0);
    let text = |unit: &str, field: &'static str, text| NamedValue {
        value: Value::Text(text),
        ..NamedValue::new(unit, field, 0)
    };
    match &event.body {
        Body::Toggle => vec![NamedValue::new("speaker", "toggle", 1)],
        Body::Call(call) => {
            let arguments = call.arguments.iter().map(|argument| format!("{argument:#x}"));
            let arguments = text("call", "arguments", arguments.collect::<Vec<_>>().join(" "));
            vec![text("call", "routine", call.routine.clone()), arguments]
        }
        Body::Read(read) => vec![
            NamedValue::new("read", "addr", read.addr.into()),
            NamedValue::new("read", "value", read.value.into()),
        ],
        Body::Note(note) => {
            let unit = Arc::<str>::from(format!("note{}", note.track));
            [("key", note.key), ("velocity", note.velocity)]
                .map(|(field, value)| NamedValue::new(unit.clone(), field, value.into()))
                .into()
        }
        Body::Cutoff { channel } => vec![NamedValue::new("cutoff", "channel", (*channel).into())],
        Body::Digest(digest) => {
            vec![text(&digest.kind.to_string(), "digest", format!("{:016x}", digest.values))]
        }
        Body::Cue(cue) => {
            let item = cue.item.clone().map(|item| text("cue", "item", item));
            let value = cue.value.map(|value| NamedValue::new("cue", "value", value.into()));
            [text("cue", "action", cue.action.to_string())]
                .into_iter()
                .chain(item)
                .chain(value)
                .collect()
        }
        Body::State(state) => state
            .set
            .iter()
            .map(|(name, value)| NamedValue::new(state.unit.clone(), name.clone(), *value))
            .collect(),
        Body::Write(write) => {
            let (name, fields) = event_names
                .register(write)
                .map_or((format!("{:#x}", write.addr), Vec::new()), |it| (it.name, it.fields));
            let name = Arc::<str>::from(name);
            let fields = [("value", write.value)].into_iter().chain(fields);
            fields
                .map(|(field, value)| NamedValue::new(name.clone(), field, value.into()))
                .collect()
        }
        Body::Mix(mix) => vec![
            NamedValue::new("mix", "left_peak", peak(&mix.left)),
            NamedValue::new("mix", "right_peak", peak(&mix.right)),
        ],
        Body::Dac(dac) => vec![NamedValue::new(fifo_unit(dac), "peak", peak(&dac.samples))],
    }
}

pub fn fifo_unit(dac: &Dac) -> String {
    format!("fifo_{:?}", dac.fifo).to_lowercase()
}

/// Returns a track's pitch and level. They are those of its highest held note or, if none is held,
/// of its highest released one.
pub fn of_track(track: &str, notes: &[Note]) -> [NamedValue; 2] {
    let note = notes
        .iter()
        .filter(|note| note.track == track)
        .min_by_key(|it| (it.is_released, Reverse(it.cents)));
    let pitch = note.map_or(Value::Absent, |note| Value::Number(note.cents.into()));
    [
        NamedValue { value: pitch, ..NamedValue::new(track, PITCH, 0) },
        NamedValue::new(track, LEVEL, note.map_or(0, |note| note.level.into())),
    ]
}
