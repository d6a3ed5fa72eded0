//! One line of JSON to and from an event.

use std::borrow::Cow;
use std::fmt;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{
    Action, Body, Call, Cue, Dac, Digest, End, Event, Fifo, Kind, Mix, NoteEvent, Read, State,
    Write,
};
use crate::error::{Error, Place, Result, bail};

/// The longest name of a unit, a field or an item. Names are kept until a trace ends.
const MAX_NAME_BYTES: usize = 256;
const MAX_ARGUMENTS: usize = 8;

/// The last line of a sealed trace.
#[derive(Debug, Serialize)]
pub(super) struct Seal {
    pub events: u64,
    /// The hash of all the lines before this one, each ending in a line feed.
    pub sha256: String,
    #[serde(flatten)]
    pub end: End,
}

pub(super) enum Line {
    Event(Event),
    Seal(Seal),
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &self.kind())?;
        self.t.map(|t| map.serialize_entry("t", &t)).transpose()?;
        self.frame.map(|frame| map.serialize_entry("frame", &frame)).transpose()?;
        match &self.body {
            Body::Toggle => {}
            &Body::Digest(Digest { values, stamps, ticks, .. }) => {
                for (name, hash) in [("digest", Some(values)), ("stamps", stamps), ("ticks", ticks)]
                {
                    hash.map(|it| map.serialize_entry(name, &format_args!("{it:016x}")))
                        .transpose()?;
                }
            }
            Body::Cutoff { channel } => map.serialize_entry("channel", channel)?,
            Body::Call(call) => {
                map.serialize_entry("routine", &call.routine)?;
                map.serialize_entry("arguments", &call.arguments)?;
            }
            Body::Read(read) => {
                map.serialize_entry("addr", &read.addr)?;
                map.serialize_entry("value", &read.value)?;
            }
            Body::Note(note) => {
                map.serialize_entry("track", &note.track)?;
                map.serialize_entry("key", &note.key)?;
                map.serialize_entry("velocity", &note.velocity)?;
            }
            Body::Cue(cue) => {
                map.serialize_entry("action", &cue.action)?;
                cue.item.as_ref().map(|item| map.serialize_entry("item", item)).transpose()?;
                cue.value.map(|value| map.serialize_entry("value", &value)).transpose()?;
            }
            Body::State(state) => {
                map.serialize_entry("unit", &*state.unit)?;
                map.serialize_entry("set", &Fields(Cow::Borrowed(&state.set)))?;
            }
            Body::Write(write) => {
                write.tick.map(|tick| map.serialize_entry("tick", &tick)).transpose()?;
                map.serialize_entry("addr", &write.addr)?;
                map.serialize_entry("size", &write.size)?;
                map.serialize_entry("value", &write.value)?;
                write.track.map(|track| map.serialize_entry("track", &track)).transpose()?;
                write.pc.map(|pc| map.serialize_entry("pc", &pc)).transpose()?;
            }
            Body::Mix(mix) => {
                map.serialize_entry("period", &mix.period)?;
                map.serialize_entry("left", &BASE64_STANDARD.encode(&mix.left))?;
                map.serialize_entry("right", &BASE64_STANDARD.encode(&mix.right))?;
            }
            Body::Dac(dac) => {
                map.serialize_entry("fifo", &dac.fifo)?;
                map.serialize_entry("start", &dac.start)?;
                map.serialize_entry("period", &dac.period)?;
                map.serialize_entry("samples", &BASE64_STANDARD.encode(&dac.samples))?;
            }
        }
        map.end()
    }
}

/// The `set` of a `state` event: a JSON object whose order is kept.
struct Fields<'a>(Cow<'a, [(Cow<'static, str>, i64)]>);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Fields<'static> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Cow::Owned(Vec::new())))
    }
}

impl<'de> Visitor<'de> for Fields<'static> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of whole numbers")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.to_mut().push(entry);
        }
        Ok(self)
    }
}

/// Every member that a line can have. Others are ignored.
#[derive(Deserialize)]
#[serde(expecting = "an event")]
struct Members {
    kind: Option<Kind>,
    t: Option<u64>,
    frame: Option<u32>,
    action: Option<Action>,
    item: Option<String>,
    channel: Option<u8>,
    routine: Option<Value>,
    arguments: Option<Value>,
    unit: Option<String>,
    set: Option<Fields<'static>>,
    addr: Option<u32>,
    size: Option<u8>,
    value: Option<u32>,
    pc: Option<u32>,
    tick: Option<u32>,
    track: Option<u16>,
    key: Option<Value>,
    velocity: Option<Value>,
    digest: Option<String>,
    stamps: Option<String>,
    ticks: Option<Value>,
    period: Option<u32>,
    left: Option<String>,
    right: Option<String>,
    fifo: Option<Fifo>,
    start: Option<u64>,
    samples: Option<String>,
    events: Option<u64>,
    sha256: Option<String>,
    notes: Option<u64>,
    #[serde(default, rename = "final")]
    is_final: bool,
}

/// Parses one line of JSON, with an error that gives the column and not serde's "line 1".
pub(super) fn from_json<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|error| {
        if error.is_eof() {
            return Error::new("the line is cut short");
        }
        Error::new(error.to_string().replace(" at line 1 column", " at column"))
    })
}

fn required<T>(member: Option<T>, name: &str) -> Result<T> {
    member.ok_or_else(|| Error::new(format!("`{name}` is missing")))
}

fn samples(member: Option<String>, name: &str) -> Result<Vec<u8>> {
    let decoded = BASE64_STANDARD.decode(required(member, name)?);
    decoded.map_err(Error::new).at(format_args!("`{name}` is not base64"))
}

fn hash(member: Option<String>) -> Result<Option<u64>> {
    let parsed = member.map(|text| u64::from_str_radix(&text, 16)).transpose();
    parsed.map_err(Error::new).at("a hash is 16 hexadecimal digits")
}

/// A member that only one kind of event gives a meaning. On the others it may be anything, as it
/// could before that kind was added.
fn own_member<T: DeserializeOwned>(member: Option<Value>, name: &str) -> Result<T> {
    T::deserialize(required(member, name)?).map_err(Error::new).at(format_args!("`{name}`"))
}

fn call(routine: Option<Value>, arguments: Option<Value>) -> Result<Call> {
    let call = Call {
        routine: own_member(routine, "routine")?,
        arguments: own_member(arguments, "arguments")?,
    };
    if call.routine.len() > MAX_NAME_BYTES || call.arguments.len() > MAX_ARGUMENTS {
        bail!(
            Limit,
            "a `call` is past the limit of {MAX_NAME_BYTES} bytes or {MAX_ARGUMENTS} arguments"
        );
    }
    Ok(call)
}

impl Line {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let line: Members = from_json(text)?;
        let fields = line.set.iter().flat_map(|set| set.0.iter().map(|(name, _)| &**name));
        if fields
            .chain(line.unit.as_deref())
            .chain(line.item.as_deref())
            .any(|name| name.len() > MAX_NAME_BYTES)
        {
            bail!(Limit, "a name is longer than the limit of {MAX_NAME_BYTES} bytes");
        }
        let (t, frame) = (line.t, line.frame);
        let Some(kind) = line.kind else {
            let (Some(events), Some(sha256)) = (line.events, line.sha256) else {
                bail!("`kind` is missing");
            };
            let end = End { t, frame, notes: line.notes, is_final: line.is_final };
            return Ok(Self::Seal(Seal { events, sha256, end }));
        };
        let body = match kind {
            _ if line.digest.is_some() => {
                let values = required(hash(line.digest)?, "digest")?;
                // Only a digest gives this member a meaning, so on other events it may be anything.
                let ticks = hash(line.ticks.map(|it| it.as_str().unwrap_or_default().to_owned()))?;
                Body::Digest(Digest { kind, values, stamps: hash(line.stamps)?, ticks })
            }
            Kind::Toggle => Body::Toggle,
            Kind::Cutoff => Body::Cutoff { channel: required(line.channel, "channel")? },
            Kind::Call => Body::Call(call(line.routine, line.arguments)?),
            Kind::Read => {
                let value = required(line.value, "value")?.try_into();
                let value = value.map_err(|_| Error::new("the `value` of a `read` is one byte"))?;
                Body::Read(Read { addr: required(line.addr, "addr")?, value })
            }
            Kind::Note => Body::Note(NoteEvent {
                track: required(line.track, "track")?,
                key: own_member(line.key, "key")?,
                velocity: own_member(line.velocity, "velocity")?,
            }),
            Kind::Cue => Body::Cue(Cue {
                action: required(line.action, "action")?,
                item: line.item,
                value: line.value,
            }),
            Kind::State => Body::State(State {
                unit: required(line.unit, "unit")?.into(),
                set: required(line.set, "set")?.0.into_owned(),
            }),
            Kind::Write => {
                let (size, value) = (required(line.size, "size")?, required(line.value, "value")?);
                if !matches!(size, 1 | 2 | 4) {
                    bail!("`size` is {size}, but must be 1, 2 or 4");
                }
                if u64::from(value) >> (8 * size) != 0 {
                    bail!("`value` {value} does not fit `size` {size}");
                }
                Body::Write(Write {
                    addr: required(line.addr, "addr")?,
                    size,
                    value,
                    pc: line.pc,
                    tick: line.tick,
                    track: line
                        .track
                        .map(u8::try_from)
                        .transpose()
                        .map_err(Error::new)
                        .at("`track`")?,
                })
            }
            Kind::Mix => {
                let (left, right) = (samples(line.left, "left")?, samples(line.right, "right")?);
                if left.len() != right.len() {
                    bail!("`left` has {} samples, but `right` has {}", left.len(), right.len());
                }
                Body::Mix(Mix { left, right, period: required(line.period, "period")? })
            }
            Kind::Dac => Body::Dac(Dac {
                fifo: required(line.fifo, "fifo")?,
                start: required(line.start, "start")?,
                period: required(line.period, "period")?,
                samples: samples(line.samples, "samples")?,
            }),
        };
        Ok(Self::Event(Event { t, frame, body }))
    }
}
