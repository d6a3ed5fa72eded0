//! The emulated engine: a machine, and the calls to make on it.

use super::{Machine, Stop};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{Action, Body, Cue, End, Event, Header, Source};

pub(super) const SLICE_CYCLES: u64 = 100_000;

/// A call of a 6502 routine, with the memory to set up before it.
#[derive(Clone, Debug)]
pub struct RoutineCall {
    /// The earliest cycle at which the call begins. If the previous call is still running then,
    /// this call waits for it to return.
    pub due: u64,
    /// The blocks to copy into memory before the call, each with its address.
    pub loads: Vec<(u16, Vec<u8>)>,
    /// The cycles that pass before the routine's first instruction, such as the 6 of a JSR.
    pub lead_cycles: u64,
    /// The address of the routine.
    pub entry: u16,
}

impl RoutineCall {
    /// A call of the routine at `entry` that is due at cycle 0 and loads nothing.
    pub fn new(entry: u16) -> Self {
        Self { due: 0, loads: Vec::new(), lead_cycles: 0, entry }
    }

    /// Adds `bytes` to be copied to `address` before the call.
    #[must_use]
    pub fn with_load(mut self, address: u16, bytes: impl Into<Vec<u8>>) -> Self {
        self.loads.push((address, bytes.into()));
        self
    }

    /// Copies the loads, waits until the call is due, and points the CPU at the routine.
    /// [`Machine::run`] then executes the routine.
    pub fn begin(&self, machine: &mut Machine) {
        self.loads.iter().for_each(|(address, bytes)| machine.load(*address, bytes));
        machine.idle(machine.now().max(self.due) + self.lead_cycles);
        machine.begin_call(self.entry);
    }
}

/// When an [`Emulation`] stops.
#[derive(Clone, Copy, Debug)]
pub enum StopCondition {
    /// Stop at this cycle, even if a call is running.
    AtCycle(u64),
    /// Stop when the last call returns. It is an error if a call is still running after this cycle.
    ReturnedBy(u64),
}

/// The `stop` cue that marks the return, at cycle `t`, of a call that never toggled the speaker.
/// Without this event, the trace of a silent sound would have nothing to compare.
pub fn silence_cue(t: u64) -> Event {
    Event::at(t, Body::Cue(Cue { action: Action::Stop, item: None, value: None }))
}

/// A trace [`Source`] that makes calls on a [`Machine`], one after another, and yields their
/// toggles.
///
/// A driver returns this as its emulated engine. A call that never toggles yields a
/// [`silence_cue`]. The header is fixed before the run, and so it is an error to call a routine of
/// the substitute ROM whose timing is not the real one.
///
/// ```
/// use earwitness::apple2::{Emulation, Machine, NTSC, RoutineCall, StopCondition};
/// use earwitness::trace::{Header, Timing, for_each_event};
///
/// let code = [0xAD, 0x30, 0xC0, 0x60]; // LDA $C030; RTS
/// let click = RoutineCall::new(0x0300).with_load(0x0300, code);
/// let calls = vec![click.clone(), RoutineCall { due: 500, ..click }];
/// let header = Header { clock: Some(NTSC), ..Header::new("apple2", Timing::Cycle) };
/// let until = StopCondition::ReturnedBy(1_000);
/// let mut source = Emulation::new(header, Machine::new(), calls, until);
///
/// let mut cycles = Vec::new();
/// let end = for_each_event(&mut source, |event| Ok(cycles.extend(event.t)))?;
/// assert_eq!((cycles, end.t), (vec![3, 503], Some(510)));
/// # Ok::<(), earwitness::Error>(())
/// ```
pub struct Emulation {
    header: Header,
    machine: Machine,
    calls: std::vec::IntoIter<RoutineCall>,
    until: StopCondition,
    /// Whether the running call has toggled the speaker, or `None` between calls.
    running: Option<bool>,
}

impl Emulation {
    /// Prepares to make `calls` on `machine`, on which any key presses are already queued.
    pub fn new(
        header: Header,
        machine: Machine,
        calls: Vec<RoutineCall>,
        until: StopCondition,
    ) -> Self {
        Self { header, machine, calls: calls.into_iter(), until, running: None }
    }
}

impl Source for Emulation {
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
            StopCondition::AtCycle(cut) if now >= cut || self.running.is_none() => {
                return Ok(Some(End { t: Some(cut), ..End::default() }));
            }
            StopCondition::AtCycle(cut) => cut.min(now + SLICE_CYCLES),
            StopCondition::ReturnedBy(_) if self.running.is_none() => {
                return Ok(Some(End { t: Some(now), is_final: true, ..End::default() }));
            }
            StopCondition::ReturnedBy(limit) if now > limit => {
                bail!(
                    Emulation,
                    "the 6502 code has not returned after {limit} cycles; give --length or --cycles"
                )
            }
            StopCondition::ReturnedBy(_) => now + SLICE_CYCLES,
        };
        let stop = self.machine.run(slice_end).map_err(Error::from);
        let stop = stop.at(format_args!("emulated engine, cycle {}", self.machine.now()))?;
        if let [routine, ..] = self.machine.inexact_routines() {
            bail!(
                Emulation,
                "the routine calls {} in the ROM, whose timing is not known",
                routine.name
            );
        }
        self.machine.take_events(events);
        let has_toggled = self.running == Some(true) || events.len() > first;
        self.running = (stop == Stop::Reached).then_some(has_toggled);
        if stop == Stop::Returned && !has_toggled {
            events.push(silence_cue(self.machine.now()));
        }
        if let StopCondition::AtCycle(cut) = self.until {
            events.truncate(first + events[first..].partition_point(|event| event.t < Some(cut)));
        }
        Ok(None)
    }
}
