//! A program's run as a trace.
//!
//! The header must say what only the whole run can tell: which substitutes it used, and whether it
//! failed. So the program is run to its end first. Its toggles are kept up to a limit, and only
//! what comes after that is run a second time.

use std::time::Duration;

use crate::apple2::emulation::SLICE_CYCLES;
use crate::apple2::{Halt, InexactRoutine, Machine, Stop, silence_cue};
use crate::error::{Error, ErrorKind, Result};
use crate::text::short_list;
use crate::trace::{Body, Clock, CutShort, End, Event, Header, Reference, Source};

/// How long a program with no length given may run without ending.
const PATIENCE: Duration = Duration::from_mins(5);
/// 16 MiB, which is over two minutes of two-voice music.
const KEPT_TOGGLES: usize = 1 << 21;
const BATCH_EVENTS: usize = 4096;
/// A program that has read the keyboard within this many cycles may be waiting for it.
const RECENT_POLL_CYCLES: u64 = 1_000_000;

/// How a run came to its end.
enum Ending {
    Returned,
    Halted(Halt),
    /// It lasted for as long as it was allowed to.
    Reached,
    Failed(Error),
}

pub(super) struct Performance {
    header: Header,
    kept: std::vec::IntoIter<u64>,
    /// The machine just after the last kept toggle, if more followed.
    rest: Option<Machine>,
    last_toggle: Option<u64>,
    /// The cycle at which a program that never toggled has ended.
    silent_end: Option<u64>,
    end: End,
}

impl Performance {
    /// Runs `machine` for `length` cycles, or until its program ends, and completes `header`. It is
    /// an error if the program fails before it has played, or is silent for want of something.
    pub fn new(
        mut header: Header,
        mut machine: Machine,
        clock: Clock,
        length: Option<u64>,
    ) -> Result<Self> {
        let limit = length.unwrap_or(clock.cycles(PATIENCE));
        let (mut kept, mut rest, mut last_toggle) = (Vec::new(), None, None);
        let mut ending = loop {
            let stop = machine.run(limit.min(machine.now() + SLICE_CYCLES));
            let toggles = machine.take_toggles().take_while(|&t| t < limit);
            if rest.is_some() {
                last_toggle = toggles.last().or(last_toggle);
            } else {
                kept.extend(toggles);
                last_toggle = kept.last().copied();
                rest = (kept.len() >= KEPT_TOGGLES).then(|| machine.clone());
            }
            match stop {
                _ if machine.now() > limit => break Ending::Reached,
                Ok(Stop::Returned) => break Ending::Returned,
                Err(fault) => break Ending::Failed(fault.into()),
                Ok(Stop::Reached) if let Some(halt) = machine.halt() => break Ending::Halted(halt),
                Ok(Stop::Reached) if machine.now() == limit => break Ending::Reached,
                Ok(Stop::Reached) => {}
            }
        };
        let stopped = machine.now().min(limit);
        if last_toggle.is_none()
            && let Some(cause) = cause_of_silence(&machine, &ending)
        {
            ending = Ending::Failed(Error::of_kind(ErrorKind::Emulation, cause));
        } else if length.is_none() && matches!(ending, Ending::Reached) {
            let cause = format!(
                "the 6502 code has not returned after {limit} cycles; give --length or --cycles"
            );
            ending = Ending::Failed(Error::of_kind(ErrorKind::Emulation, cause));
        }
        add_caveats(&mut header, &machine, &ending, last_toggle);
        let has_ended = matches!(ending, Ending::Returned | Ending::Halted(_));
        let mut end = End {
            t: length.or(Some(stopped)),
            is_final: length.is_none() && has_ended,
            ..End::default()
        };
        if let Ending::Failed(cause) = ending {
            if last_toggle.is_none() {
                return Err(cause.at(format_args!("emulated engine, cycle {stopped}")));
            }
            header.cut_short = Some(CutShort { t: stopped, cause: cause.to_string() });
            end.t = Some(stopped);
        }
        let silent_end =
            Some(stopped).filter(|&t| has_ended && last_toggle.is_none() && length != Some(t));
        Ok(Self { header, kept: kept.into_iter(), rest, last_toggle, silent_end, end })
    }

    /// The length of the run, in cycles.
    pub fn cycles(&self) -> u64 {
        self.end.t.unwrap_or(0)
    }
}

/// What a program that made no sound seems to need.
fn cause_of_silence(machine: &Machine, ending: &Ending) -> Option<String> {
    let waits = match ending {
        Ending::Failed(_) => return None,
        Ending::Halted(halt) => *halt == Halt::WaitingForKey,
        Ending::Reached => {
            machine.cycles_since_vain_poll().is_some_and(|age| age < RECENT_POLL_CYCLES)
        }
        Ending::Returned => false,
    };
    let key = "the program is reading the keyboard, and a --scenario with a line such as `1 key return` presses a key";
    let hardware = machine.absent_hardware().map(|it| it.to_string());
    let causes = waits.then(|| key.to_owned()).into_iter().chain(hardware);
    let causes = causes.reduce(|first, second| format!("{first}; also, {second}"))?;
    Some(format!("the speaker made no sound: {causes}"))
}

/// Says in `header` how the run may differ from one on a real machine.
fn add_caveats(header: &mut Header, machine: &Machine, ending: &Ending, last_toggle: Option<u64>) {
    let (between, outside): (Vec<_>, Vec<_>) = machine
        .inexact_routines()
        .iter()
        .partition(|it| it.first_after_toggle.is_some_and(|t| Some(t) < last_toggle));
    let names = |routines: &[&InexactRoutine]| short_list(routines.iter().map(|it| it.name), 8);
    if !between.is_empty() {
        header.reference = Reference::StandIn;
        header.caveats.push(format!(
            "the timing is not a real machine's: our substitutes for {} ran between toggles, and take other cycles; --rom FILE runs your own ROM",
            names(&between)
        ));
    } else if !outside.is_empty() {
        header.caveats.push(format!(
            "the time before the first toggle, or after the last, is not a real machine's: our substitutes for {} ran there, and take other cycles",
            names(&outside)
        ));
    }
    if let Some((address, opcode)) = machine.cmos_lookalike() {
        header.caveats.push(format!(
            "the 6502 ran ${opcode:02X} at ${address:04X} as an undocumented NOP; if the program is for the 65C02, give --cpu 65c02"
        ));
    }
    if matches!(ending, Ending::Halted(Halt::WaitingForKey)) {
        header
            .caveats
            .push("the program ends waiting for a key, which a --scenario can press".to_owned());
    }
    if last_toggle.is_none() {
        let is_reading = matches!(ending, Ending::Reached) && machine.is_drive_running();
        let reason = if is_reading { ", and the disk was still being read" } else { "" };
        header.caveats.push(format!("the speaker made no sound{reason}"));
    }
}

impl Source for Performance {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let toggle = |t| Event::at(t, Body::Toggle);
        if self.kept.len() > 0 {
            events.extend(self.kept.by_ref().take(BATCH_EVENTS).map(toggle));
            return Ok(None);
        }
        let last = self.last_toggle.unwrap_or(0);
        if let Some(machine) = self.rest.as_mut().filter(|it| it.now() <= last) {
            // How the run ends is known already.
            let goes_on = machine.run(machine.now() + SLICE_CYCLES) == Ok(Stop::Reached);
            events.extend(machine.take_toggles().take_while(|&t| t <= last).map(toggle));
            if goes_on {
                return Ok(None);
            }
        }
        events.extend(self.silent_end.map(silence_cue));
        Ok(Some(self.end))
    }
}
