//! Two sides that are to be compared, and which of them is the reference.

use super::capture::{advice_on_levels, diff_changes};
use super::library::{Entry, legend_of, system_of};
use super::{Playback, Port, Sound, Stored};
use crate::Result;
use crate::engine::{Game, Length};
use crate::opl::{Changes, Levels};
use crate::trace::{
    Comparison, Cut, Divergence, EngineKind, Header, Input, Kind, Legend, Reader, Rules, Source,
    diff, for_each_event,
};

/// Holds the native driver to the original, on all kinds of event or only on `kinds`.
pub fn compare(entry: &Entry, length: Length, kinds: Option<&[Kind]>) -> Result<Comparison> {
    Trial::of_engines(entry, length).run(kinds)
}

/// One of the two traces in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What the verdict rests on.
    Reference,
    /// What is held to it.
    Candidate,
}

enum Candidate<'a> {
    /// It runs for as long as the reference does.
    Engine(&'a Entry<'a>, EngineKind),
    Stored(&'a Stored),
    Port(&'a dyn Port),
}

/// A comparison that has yet to be run. Its sides can be started again, to be shown and heard.
pub struct Trial<'a> {
    reference: Box<dyn Fn() -> Result<Box<dyn Source>> + Sync + 'a>,
    candidate: Candidate<'a>,
    game: Option<&'a dyn Game>,
    /// The reference, if the user gave it.
    given: Option<&'a Stored>,
    /// Whether the reference sets the length.
    candidate_may_run_on: bool,
}

impl<'a> Trial<'a> {
    /// The native driver against the original. A demo that has none is held to its bundled golden.
    pub fn of_engines(entry: &'a Entry<'a>, length: Length) -> Self {
        let reference = move || match entry.game.golden(&entry.id) {
            Some(golden) => {
                Ok(cut(entry, Box::new(Reader::new("the bundled golden", golden)?), length))
            }
            None => entry.start(Some(EngineKind::Emulated), length),
        };
        Self::new(reference, Candidate::Engine(entry, EngineKind::Native), Some(entry.game))
    }

    /// `trace` against the original or, where none can be run, the native driver against `trace`.
    pub fn against(entry: &'a Entry<'a>, trace: &'a Stored, length: Length) -> Self {
        if entry.game.check_engine(EngineKind::Emulated).is_ok() {
            let original = move || entry.start(Some(EngineKind::Emulated), length);
            return Self::new(original, Candidate::Stored(trace), Some(entry.game));
        }
        let reference = move || Ok(cut(entry, trace.start()?, length));
        Self {
            given: Some(trace),
            ..Self::new(reference, Candidate::Engine(entry, EngineKind::Native), Some(entry.game))
        }
    }

    /// `b` against `a`. Either being longer is a difference.
    pub fn between(a: &'a Stored, b: &'a Stored) -> Self {
        Self {
            given: Some(a),
            candidate_may_run_on: false,
            ..Self::new(|| a.start(), Candidate::Stored(b), None)
        }
    }

    /// An engine against a golden.
    pub(super) fn of_golden(golden: &'a Stored, entry: &'a Entry<'a>, engine: EngineKind) -> Self {
        Self::new(|| golden.start(), Candidate::Engine(entry, engine), Some(entry.game))
    }

    /// Someone's own driver against a golden.
    pub(super) fn of_port(golden: &'a Stored, port: &'a dyn Port) -> Self {
        Self::new(|| golden.start(), Candidate::Port(port), None)
    }

    fn new(
        reference: impl Fn() -> Result<Box<dyn Source>> + Sync + 'a,
        candidate: Candidate<'a>,
        game: Option<&'a dyn Game>,
    ) -> Self {
        Self {
            reference: Box::new(reference),
            candidate,
            game,
            given: None,
            candidate_may_run_on: true,
        }
    }

    /// Starts one side afresh. A candidate may be endless.
    pub fn start(&self, side: Side) -> Result<Box<dyn Source>> {
        let reference = (self.reference)()?;
        if side == Side::Reference {
            Ok(reference)
        } else {
            self.start_candidate(reference.header())
        }
    }

    fn start_candidate(&self, reference: &Header) -> Result<Box<dyn Source>> {
        let candidate = match self.candidate {
            Candidate::Engine(entry, engine) => {
                let cycles = Length::from_options(&reference.options).cycles();
                entry.start(Some(engine), cycles.map_or(Length::Endless, Length::Cycles))?
            }
            Candidate::Stored(trace) => trace.start()?,
            Candidate::Port(port) => port.play(reference)?,
        };
        // Where a run can stop within a frame, the hash of its last one has to stop there too.
        if reference.digest && self.candidate_may_run_on && !system_of(reference)?.is_emulated() {
            let end = for_each_event(&mut *(self.reference)()?, |_| Ok(()))?;
            if let Some(t) = end.t.filter(|_| !end.is_final) {
                return Ok(Box::new(Cut::new(candidate, t)));
            }
        }
        Ok(candidate)
    }

    /// The sound of a trace that [`Self::start`] gave, or of one made from that.
    pub fn hear(&self, source: Box<dyn Source>, playback: &Playback) -> Result<Sound> {
        let Some(game) = self.game else { return Sound::of_trace(source, &[], playback) };
        let end = playback.length.map(|length| length.cycles(game.clock())).transpose()?;
        Sound::new(source, end, playback, |header, rate| game.synth(header, rate))
    }

    /// The files of the traces that the user gave.
    pub(super) fn files(&self) -> impl Iterator<Item = Input> {
        let candidate =
            if let Candidate::Stored(trace) = self.candidate { Some(trace) } else { None };
        self.given.into_iter().chain(candidate).filter_map(Stored::identity)
    }

    /// Names for the events of a side with this header.
    pub fn legend(&self, header: &Header) -> Box<dyn Legend> {
        self.game.map_or_else(|| legend_of(header), Game::legend)
    }

    /// Compares the sides on all kinds of event, or only on `kinds`.
    pub fn run(&self, kinds: Option<&[Kind]>) -> Result<Comparison> {
        let rules = Rules {
            kinds: kinds.map(<[Kind]>::to_vec),
            candidate_may_run_on: self.candidate_may_run_on,
            tolerance_cycles: 0,
        };
        let mut reference = (self.reference)()?;
        let mut candidate = self.start_candidate(reference.header())?;
        let mut comparison = if reference.is_capture() || candidate.is_capture() {
            diff_changes([reference, candidate], Levels::Compared, &rules)?
        } else {
            let legend = self.legend(reference.header());
            diff(&mut *reference, &mut *candidate, &rules, &*legend)?
        };
        if let Some(divergence) = &mut comparison.divergence {
            if comparison.tolerance_seconds.is_some() {
                divergence.advice = self.advice(&rules);
            }
            self.correct(divergence, comparison.digest);
        }
        Ok(comparison)
    }

    /// The verdict stands without a correction, which a pipe or a digest cannot give.
    fn correct(&self, divergence: &mut Divergence, is_digest: bool) {
        if let (Candidate::Engine(entry, EngineKind::Native), false) = (&self.candidate, is_digest)
        {
            divergence.correction =
                entry.game.correction(&entry.id, &mut || (self.reference)()).ok().flatten();
        }
    }

    /// If only levels are off a capture's, the setting under which they are not.
    fn advice(&self, rules: &Rules) -> Option<String> {
        let in_general = advice_on_levels(
            [self.start(Side::Reference).ok()?, self.start(Side::Candidate).ok()?],
            rules,
        )?;
        let Candidate::Engine(entry, engine) = self.candidate else { return Some(in_general) };
        let matches = |game: &dyn Game| {
            let sides =
                [(self.reference)().ok()?, game.start(&entry.id, engine, Length::Endless).ok()?];
            diff_changes(sides, Levels::Compared, rules).ok()?.divergence.is_none().then_some(())
        };
        let mut alternatives = entry.game.alternatives().into_iter();
        alternatives
            .find_map(|(advice, game)| matches(&*game).map(|()| advice))
            .or(Some(in_general))
    }
}

/// A stored reference, for no longer than the user asked. An emulated system's frames are whole,
/// so its traces are not cut.
fn cut(entry: &Entry, reference: Box<dyn Source>, length: Length) -> Box<dyn Source> {
    match length.cycles().filter(|_| !entry.game.system().is_emulated()) {
        // A capture's time counts from its first note.
        Some(cycles) if reference.is_capture() => {
            Box::new(Cut::new(Box::new(Changes::new(reference, Levels::Compared)), cycles))
        }
        Some(cycles) => Box::new(Cut::new(reference, cycles)),
        None => reference,
    }
}
