//! What a system says can be heard, for comparisons at the level `audible`.

use super::{Event, Kind};

/// Follows one trace from its start, and tells what it has set the hardware and the mixer to play.
pub trait Hearing: Send {
    /// The kinds of event that it takes. No others are compared.
    fn kinds(&self) -> &'static [Kind];

    /// Takes the next event, and returns whether that is to be compared as an event. It may first
    /// clear what cannot be heard of it.
    fn hear(&mut self, event: &mut Event) -> bool;

    /// Every field that its voices can have, as `name.field`, with the kind that it is read from.
    fn fields(&self) -> Vec<(Kind, String)> {
        Vec::new()
    }

    /// What sounds at the end of the frame whose events have just been taken.
    fn end_frame(&mut self) -> Vec<Voice> {
        Vec::new()
    }
}

/// One source of sound, as it stands at the end of a frame.
#[derive(Clone, Debug)]
pub struct Voice {
    /// The kind of event that it was read from.
    pub kind: Kind,
    /// Its name in reports and patterns. Voices of one name may be paired in any order.
    pub name: &'static str,
    /// The unit that plays it, such as `pcm3`.
    pub unit: &'static str,
    /// All that can be heard of it, causes first.
    pub fields: Vec<VoiceField>,
    /// The stage of its envelope, such as `attack`. It is not compared, but tells where a fault lies.
    pub stage: Option<&'static str>,
    /// Whether it is so near its end that a mixer with another rate may have finished it.
    pub is_ending: bool,
}

impl Voice {
    /// The field by which a voice differs from no voice at all.
    pub const SOUNDING: &str = "sounding";

    /// Its fields, as [`Hearing::fields`] lists them.
    pub fn field_names(&self) -> Vec<(Kind, String)> {
        let fields = self.fields.iter().map(|field| field.name).chain([Self::SOUNDING]);
        fields.map(|field| (self.kind, format!("{}.{field}", self.name))).collect()
    }
}

/// One property of a [`Voice`].
#[derive(Clone, Copy, Debug)]
pub struct VoiceField {
    /// Its name.
    pub name: &'static str,
    /// Its value.
    pub value: i64,
    /// By how much the other side's value may differ.
    pub slack: u64,
    /// Whether the envelope sets it, so that a report should name the envelope's stage.
    pub follows_envelope: bool,
}

impl VoiceField {
    /// A field that must be equal on both sides. One that a side leaves out is not compared.
    pub fn exact(name: &'static str, value: impl Into<i64>) -> Self {
        Self { name, value: value.into(), slack: 0, follows_envelope: false }
    }
}
