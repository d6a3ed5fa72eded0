//! A program's run as a trace.
//!
//! The header must say what only the whole run can tell: which substitutes it used, and whether it
//! failed. So the program is run to its end first. Its toggles are kept up to a limit, and only
//! what comes after that is run a second time.

use std::time::Duration;

use super::diagnosis::{Ending, add_caveats, cause_of_silence};
use super::start_up::{Stage, StartUp};
use super::toggle_log::ToggleLog;
use crate::apple2::emulation::SLICE_CYCLES;
use crate::apple2::{Machine, Stop, silence_cue};
use crate::error::{Error, ErrorKind, Result};
use crate::trace::{Body, Clock, CutShort, End, Event, Header, Source};

/// How long a program with no length given may run without ending.
const PATIENCE: Duration = Duration::from_mins(5);
const BATCH_EVENTS: usize = 4096;

pub(super) struct Performance {
    header: Header,
    kept: ToggleLog,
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
        stage: Stage,
        clock: Clock,
        length: Option<u64>,
    ) -> Result<Self> {
        let limit = length.unwrap_or(clock.cycles(PATIENCE));
        let (mut kept, mut rest, mut last_toggle) = (ToggleLog::default(), None, None);
        let mut start_up = StartUp::new(stage);
        let mut ending = loop {
            let stop = machine.run(limit.min(machine.now() + SLICE_CYCLES));
            let toggles: Vec<u64> = machine.take_toggles().take_while(|&t| t < limit).collect();
            last_toggle = toggles.last().copied().or(last_toggle);
            start_up.follow(&mut machine, toggles.len() as u64);
            if rest.is_none() {
                toggles.into_iter().for_each(|cycle| kept.push(cycle));
                rest = kept.is_too_full_for(SLICE_CYCLES).then(|| machine.clone());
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
        let has_played = start_up.has_program_played();
        if !has_played && let Some(cause) = cause_of_silence(&machine, &ending, !start_up.is_over())
        {
            ending = Ending::Failed(Error::of_kind(ErrorKind::Emulation, cause));
        } else if length.is_none() && matches!(ending, Ending::Reached) {
            let cause = format!(
                "the 6502 code has not returned after {limit} cycles; give --length or --cycles"
            );
            ending = Ending::Failed(Error::of_kind(ErrorKind::Emulation, cause));
        }
        add_caveats(&mut header, &machine, &ending, last_toggle.filter(|_| has_played));
        let has_ended = matches!(ending, Ending::Returned | Ending::Halted(_));
        let mut end = End {
            t: length.or(Some(stopped)),
            is_final: length.is_none() && has_ended,
            ..End::default()
        };
        if let Ending::Failed(cause) = ending {
            if !has_played {
                return Err(cause.at(format_args!("emulated engine, cycle {stopped}")));
            }
            header.cut_short = Some(CutShort { t: stopped, cause: cause.to_string() });
            end.t = Some(stopped);
        }
        let silent_end =
            Some(stopped).filter(|&t| has_ended && last_toggle.is_none() && length != Some(t));
        Ok(Self { header, kept, rest, last_toggle, silent_end, end })
    }

    /// The length of the run, in cycles.
    pub fn cycles(&self) -> u64 {
        self.end.t.unwrap_or(0)
    }
}

impl Source for Performance {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let toggle = |t| Event::at(t, Body::Toggle);
        let first = events.len();
        events.extend(self.kept.by_ref().take(BATCH_EVENTS).map(toggle));
        if events.len() > first {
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
