//! How much a stored trace must hold when it stands in for an original that cannot be run.
//!
//! An original is run for as long as the user asks. A trace holds what it holds, and would pass on
//! its first note if it set the length itself. So the length comes from a run of the native driver.

use std::sync::OnceLock;
use std::time::Duration;

use super::Entry;
use crate::engine::Length;
use crate::error::{Error, Result, bail};
use crate::trace::{Cut, Difference, End, EngineKind, Header, Outcome, Source, for_each_event};

pub(super) struct RequiredLength<'a> {
    entry: &'a Entry<'a>,
    /// What the user asked for. Without it the trace must hold the default length, unless it is a
    /// capture, and all that it holds is compared.
    length: Option<Length>,
    /// If so, time counts from the first note.
    is_capture: bool,
    end: OnceLock<Result<Option<End>>>,
}

impl<'a> RequiredLength<'a> {
    pub fn new(entry: &'a Entry<'a>, length: Option<Length>, is_capture: bool) -> Self {
        let length = length.filter(|&length| length != Length::Endless);
        Self { entry, length, is_capture, end: OnceLock::new() }
    }

    fn end_of_run(&self, length: Length) -> Result<End> {
        let mut run = self.entry.start(Some(EngineKind::Native), length)?;
        if let Some(format) = self.entry.game.platform().captures().filter(|_| self.is_capture) {
            run = format.reduce(run);
        }
        run.keep_only(&[]);
        for_each_event(&mut *run, |_| Ok(()))
    }

    /// Where the run that was asked for ends.
    pub fn end(&self) -> Result<Option<End>> {
        let length = self.length.or((!self.is_capture).then_some(Length::DEFAULT));
        let end = self.end.get_or_init(|| length.map(|it| self.end_of_run(it)).transpose());
        end.as_ref().copied().map_err(Error::clone)
    }

    /// `trace` for no longer than the user asked. If the item is over by then, nothing may follow.
    pub fn cut(&self, trace: Box<dyn Source>) -> Result<Box<dyn Source>> {
        Ok(match self.end()?.filter(|end| self.length.is_some() && !end.is_final) {
            Some(end) => Box::new(Cut::at(trace, end)),
            None => trace,
        })
    }

    /// How long the native driver runs beside a trace with this header.
    pub fn engine_length(&self, trace: &Header) -> Result<Length> {
        let (own, asked) =
            (Length::from_options(&trace.options), self.end()?.and_then(|end| end.t));
        if let Some(cycles) = own.cycles().filter(|&cycles| Some(cycles) >= asked) {
            return Ok(Length::Cycles(cycles));
        }
        // A scenario stops at its `end` unless it is given a length. The spare second lets the
        // engine finish a frame, or come late within a tolerance.
        let is_finite = || self.end_of_run(Length::DEFAULT).is_ok_and(|end| end.is_final);
        let spare = self.entry.game.clock().cycles(Duration::from_secs(1));
        let cycles = self.length.and_then(Length::cycles).filter(|_| !is_finite());
        Ok(cycles.map_or(Length::Endless, |cycles| Length::Cycles(cycles + spare)))
    }

    /// Refuses to blame the native driver for what a bundled golden does not hold.
    pub fn check_golden(&self, golden: &mut dyn Source) -> Result<()> {
        let end = for_each_event(golden, |_| Ok(()))?;
        if !end.is_final && end.t < self.end()?.and_then(|asked| asked.t) {
            let seconds = self.entry.game.clock().seconds(end.t.unwrap_or(0));
            bail!(
                Unsupported,
                "the bundled golden holds only {seconds:.3} s, and no original can be run for more"
            );
        }
        Ok(())
    }

    /// Adds to `outcome` how much of the item the trace covers, if that is not all.
    pub fn explain(&self, outcome: &mut Outcome) -> Result<()> {
        let clock = self.entry.game.clock();
        if let (Some(capture), None) = (&mut outcome.capture, self.length) {
            let item = self.end_of_run(Length::Loops(1))?.t.map(|t| clock.seconds(t));
            let tolerance = outcome.tolerance_seconds.unwrap_or(0.0);
            capture.item_seconds = item.filter(|&item| outcome.seconds < Some(item - tolerance));
        }
        let asked = self.end()?.and_then(|end| end.t).map(|t| clock.seconds(t));
        if let (Some(divergence), Some(asked)) = (&mut outcome.divergence, asked)
            && divergence.difference == Difference::EndedEarly
            && divergence.reference.is_none()
            && divergence.seconds < Some(asked)
        {
            divergence.advice.get_or_insert(format!(
                "the trace stops before the {asked:.3} s of the run; --length or --loops asks for less"
            ));
        }
        Ok(())
    }
}
