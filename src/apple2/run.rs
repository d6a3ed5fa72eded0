//! The emulated engine: a machine, and the calls to make on it.

use super::{Machine, Stop};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{Action, Body, Cue, End, Event, Header, Source};

const SLICE_CYCLES: u64 = 100_000;
/// The space bar.
const KEY: u8 = 0x20;

/// A call of a routine.
#[derive(Clone, Debug)]
pub struct Call {
    /// The cycle at which it is asked for. It waits for the call before it to return.
    pub due: u64,
    /// What to put in memory first.
    pub loads: Vec<(u16, Vec<u8>)>,
    /// Cycles that pass before the routine's first.
    pub lead_cycles: u64,
    /// The routine.
    pub entry: u16,
}

impl Call {
    /// Begins the call on `machine`.
    pub fn begin(&self, machine: &mut Machine) {
        self.loads.iter().for_each(|(address, bytes)| machine.load(*address, bytes));
        machine.idle(machine.now().max(self.due) + self.lead_cycles);
        machine.begin_call(self.entry);
    }
}

/// When a run stops.
#[derive(Clone, Copy, Debug)]
pub enum Until {
    /// At this cycle, whatever is running.
    Cut(u64),
    /// When the last call returns. It is an error if that is not by this cycle.
    Returned(u64),
}

/// What a call that never toggles leaves in a trace, at the cycle at which it returns.
/// Otherwise there would be nothing to compare.
pub fn silence(t: u64) -> Event {
    Event::at(t, Body::Cue(Cue { action: Action::Stop, item: None, value: None }))
}

/// Makes calls in turn, and yields their toggles.
pub struct Run {
    header: Header,
    machine: Machine,
    calls: std::vec::IntoIter<Call>,
    until: Until,
    /// While a call runs: whether it has toggled.
    running: Option<bool>,
}

impl Run {
    /// `keys` are the cycles at which the space bar is pressed.
    pub fn new(
        header: Header,
        mut machine: Machine,
        calls: Vec<Call>,
        keys: &[u64],
        until: Until,
    ) -> Self {
        keys.iter().for_each(|&cycle| machine.press_key(cycle, KEY));
        Self { header, machine, calls: calls.into_iter(), until, running: None }
    }
}

impl Source for Run {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        if self.running.is_none()
            && let Some(call) = self.calls.next()
        {
            call.begin(&mut self.machine);
            self.running = Some(false);
        }
        let (now, first) = (self.machine.now(), events.len());
        let slice_end = match self.until {
            Until::Cut(cut) if now >= cut || self.running.is_none() => {
                return Ok(Some(End { t: Some(cut), ..End::default() }));
            }
            Until::Cut(cut) => cut.min(now + SLICE_CYCLES),
            Until::Returned(_) if self.running.is_none() => {
                return Ok(Some(End { t: Some(now), is_final: true, ..End::default() }));
            }
            Until::Returned(limit) if now > limit => {
                bail!(
                    "the 6502 code has not returned after {limit} cycles; give --length or --cycles"
                )
            }
            Until::Returned(_) => now + SLICE_CYCLES,
        };
        let stop = self.machine.run(slice_end).map_err(Error::new);
        let stop = stop.at(format_args!("emulated engine, cycle {}", self.machine.now()))?;
        self.machine.take_events(events);
        let has_toggled = self.running == Some(true) || events.len() > first;
        self.running = (stop == Stop::Reached).then_some(has_toggled);
        if stop == Stop::Returned && !has_toggled {
            events.push(silence(self.machine.now()));
        }
        if let Until::Cut(cut) = self.until {
            events.truncate(first + events[first..].partition_point(|event| event.t < Some(cut)));
        }
        Ok(None)
    }
}
