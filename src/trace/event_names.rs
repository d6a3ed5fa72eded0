//! How a system's names for registers, fields and song data reach the comparator.

use serde::Serialize;

use super::{Event, Header, Hearing, Listener, StateTable, Write};

/// A system's knowledge of its own traces. It shapes reports. It bears on a verdict only through
/// the names that a user's patterns pick, through what can be heard, and through the writes of a substitute.
pub trait EventNames: Send + Sync {
    /// Decodes a write.
    fn register(&self, _write: &Write) -> Option<Register> {
        None
    }

    /// The addresses of its registers, by which a mistyped pattern is told from one that happens to
    /// match nothing in this song.
    fn register_addresses(&self) -> Vec<u32> {
        Vec::new()
    }

    /// Every state field that its drivers can have, as `unit.field`, for the same purpose.
    fn state_fields(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether our substitute for the machine's firmware made this write by itself. Someone else's
    /// trace need not have it.
    fn is_from_substitute(&self, _write: &Write) -> bool {
        false
    }

    /// Follows one side of a comparison with this `reference` at the level `audible`. Without it,
    /// every event can be heard, so that level is the same as `exact`.
    fn hearing(&self, _reference: &Header) -> Option<Box<dyn Hearing>> {
        None
    }

    /// Orders state fields, causes ahead of their effects.
    fn rank(&self, _unit: &str, _field: &str) -> usize {
        0
    }

    /// Spells a state field's value.
    fn spell(&self, _field: &str, value: i64) -> String {
        value.to_string()
    }

    /// The track that an event belongs to, given the state at the end of its frame.
    fn track(&self, _event: &Event, _state: &StateTable) -> Option<String> {
        None
    }

    /// Follows which notes sound, for meters, timelines and tables.
    fn listener(&self) -> Option<Box<dyn Listener>> {
        None
    }

    /// The tracks and song data behind a difference, given the reference's state at that moment.
    fn origins(&self, _subject: Subject<'_>, _state: &StateTable) -> Vec<Origin> {
        Vec::new()
    }
}

/// Gives no names, for a system that we know nothing about.
pub struct Plain;

impl EventNames for Plain {}

/// A decoded write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    /// The datasheet's name.
    pub name: String,
    /// The fields that the write covers.
    pub fields: Vec<(&'static str, u32)>,
}

/// What differs.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A field of this unit.
    Unit(&'a str),
    /// This write.
    Write(&'a Write),
    /// Sampled sound.
    Samples,
}

/// A track, and the song data that it ran last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin {
    /// The track's unit.
    pub track: String,
    /// The channel through which it acted.
    pub channel: Option<String>,
    /// The address of the first command.
    pub address: u32,
    /// That address, counted from the track's first byte, where the song data is at hand and it
    /// is not a pattern that lies ahead of the track.
    pub offset: Option<u32>,
    /// The frame in which it ran.
    pub frame: u32,
    /// The commands, decoded, where the song data is at hand.
    pub commands: Vec<String>,
}
