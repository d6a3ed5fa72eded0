//! A trace reduced to a hash for each frame and kind. `docs/trace-format.md` defines the hashes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

use super::{Body, Clock, Digest, End, Event, Header, Kind, Source, Timing, Write};
use crate::error::{Result, bail};

/// A trace that has no frames is cut into this many a second.
pub(crate) const FRAMES_PER_SECOND: u32 = 60;
/// The largest driver has some 25,000 state fields.
const MAX_FIELDS: usize = 1 << 18;

type Field = (Arc<str>, Cow<'static, str>);

/// The frame in which a trace that has no frames hashes an event at cycle `t`.
pub(super) fn frame_of_cycle(clock: Clock, t: u64) -> Option<u32> {
    clock.samples(t, FRAMES_PER_SECOND).try_into().ok()
}

/// The events of one kind in the frame at hand.
#[derive(Default)]
struct Pending {
    first_t: Option<u64>,
    values: Sha256,
    stamps: Sha256,
    ticks: Sha256,
    lacks_a_tick: bool,
}

/// Turns a trace's events into digests, a frame at a time.
#[derive(Default)]
pub(super) struct Hasher {
    /// Whether the events have true cycles.
    is_timed: bool,
    pending: BTreeMap<Kind, Pending>,
    /// Each field as the last frame left it, and those that this frame has set.
    settled: BTreeMap<Field, i64>,
    set: BTreeMap<Field, i64>,
    inputs: Vec<Event>,
}

impl Hasher {
    pub fn new(timing: Timing) -> Self {
        Self { is_timed: timing == Timing::Cycle, ..Self::default() }
    }

    /// Takes an event of the frame at hand.
    pub fn take(&mut self, event: Event) -> Result<()> {
        if self.set.len() + self.settled.len() + self.inputs.len() > MAX_FIELDS {
            bail!(
                Limit,
                "the trace has more than the limit of {MAX_FIELDS} state fields and inputs in a frame"
            );
        }
        if event.kind().is_input() {
            self.inputs.push(event);
            return Ok(());
        }
        let pending = self
            .pending
            .entry(event.kind())
            .or_insert_with(|| Pending { first_t: event.t, ..Pending::default() });
        if let Body::State(state) = event.body {
            self.set.extend(
                state.set.into_iter().map(|(name, value)| ((state.unit.clone(), name), value)),
            );
            return Ok(());
        }
        pending.values.update(record(&event.body));
        pending.stamps.update(format!("{}\n", event.t.unwrap_or(0)));
        match event.body {
            Body::Write(Write { tick: Some(tick), .. }) => {
                pending.ticks.update(format!("{tick}\n"))
            }
            _ => pending.lacks_a_tick = true,
        }
        Ok(())
    }

    /// Ends the frame at hand, and appends its digests and inputs in order of time.
    pub fn flush(&mut self, frame: u32, events: &mut Vec<Event>) {
        // State counts by where it ends up, so fields may come in any order, or be repeated.
        let mut changes = String::new();
        for (field, value) in std::mem::take(&mut self.set) {
            if self.settled.get(&field).copied().unwrap_or(0) != value {
                let _ = writeln!(changes, "{} {} {value}", field.0, field.1);
                self.settled.insert(field, value);
            }
        }
        if changes.is_empty() {
            self.pending.remove(&Kind::State);
        } else {
            self.pending.entry(Kind::State).or_default().values.update(changes);
        }
        let first = events.len();
        events.append(&mut self.inputs);
        let short = |hash: Sha256| {
            let whole = hash.finalize();
            u64::from_be_bytes(std::array::from_fn(|index| whole[index]))
        };
        for (kind, pending) in std::mem::take(&mut self.pending) {
            let digest = Digest {
                kind,
                values: short(pending.values),
                stamps: (self.is_timed && kind != Kind::State).then(|| short(pending.stamps)),
                ticks: (kind == Kind::Write && !pending.lacks_a_tick).then(|| short(pending.ticks)),
            };
            events.push(Event {
                t: pending.first_t,
                frame: Some(frame),
                body: Body::Digest(digest),
            });
        }
        events[first..].sort_by_key(|event| event.t);
    }
}

/// Another trace with its events hashed, but for inputs, which a native driver must be told.
pub struct Digested<'a> {
    source: &'a mut dyn Source,
    header: Header,
    clock: Option<Clock>,
    frame: u32,
    hasher: Hasher,
    batch: Vec<Event>,
}

impl<'a> Digested<'a> {
    /// `clock` is that of its cycles, and is needed only if it has no frames.
    pub fn new(source: &'a mut dyn Source, clock: Option<Clock>) -> Self {
        let header = Header { digest: true, ..source.header().clone() };
        let hasher = Hasher::new(header.timing);
        Self { source, header, clock, frame: 0, hasher, batch: Vec::new() }
    }

    fn frame_of(&self, frame: Option<u32>, t: Option<u64>) -> Option<u32> {
        frame.or_else(|| frame_of_cycle(self.clock?, t?))
    }

    fn take(&mut self, event: Event, events: &mut Vec<Event>) -> Result<()> {
        let Some(frame) = self.frame_of(event.frame, event.t) else {
            bail!("a trace with no frames needs a `clock` to be hashed")
        };
        if frame != self.frame {
            self.hasher.flush(self.frame, events);
            self.frame = frame;
        }
        self.hasher.take(event)
    }
}

/// What an event adds to its frame's hash: a line, and then any samples.
fn record(body: &Body) -> Vec<u8> {
    let (line, samples): (String, [&[u8]; 2]) = match body {
        Body::Write(Write { addr, size, value, .. }) => {
            (format!("{addr} {size} {value}"), [&[], &[]])
        }
        Body::Mix(mix) => (format!("{} {}", mix.period, mix.left.len()), [&mix.left, &mix.right]),
        Body::Dac(dac) => (
            format!("{} {} {} {}", dac.fifo as u8, dac.start, dac.period, dac.samples.len()),
            [&dac.samples, &[]],
        ),
        Body::Note(note) => (format!("{} {} {}", note.track, note.key, note.velocity), [&[], &[]]),
        Body::Cue(cue) => {
            (serde_json::json!([cue.action, cue.item, cue.value]).to_string(), [&[], &[]])
        }
        Body::Toggle
        | Body::State(_)
        | Body::Call(_)
        | Body::Read(_)
        | Body::Cutoff { .. }
        | Body::Digest(_) => Default::default(),
    };
    [line.as_bytes(), b"\n", samples[0], samples[1]].concat()
}

impl Source for Digested<'_> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let mut batch = std::mem::take(&mut self.batch);
        let end = self.source.advance(&mut batch)?;
        batch.drain(..).try_for_each(|event| self.take(event, events))?;
        self.batch = batch;
        Ok(end.map(|end| {
            self.hasher.flush(self.frame, events);
            End { frame: self.frame_of(end.frame, end.t), ..end }
        }))
    }

    fn keep_only(&mut self, kinds: &[Kind]) {
        self.source.keep_only(kinds);
    }

    fn add_notes(&mut self) {
        self.source.add_notes();
        self.header.kinds.clone_from(&self.source.header().kinds);
    }

    fn tell(&mut self, input: &Event) {
        self.source.tell(input);
    }

    fn abandon(&mut self) -> Result<()> {
        self.source.abandon()
    }
}
