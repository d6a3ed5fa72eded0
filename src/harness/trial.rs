//! Two sides that are to be compared, and which of them is the reference.

use std::sync::OnceLock;

use super::capture::{Conditions, Fit, check_sides};
use super::demand::Demand;
use super::library::{Entry, legend_of, system_of};
use super::{Playback, Port, Sound, Stored};
use crate::Result;
use crate::engine::{Game, Length, System};
use crate::opl::{Agreement, Changes, TOLERANCE_MICROS};
use crate::trace::{
    Comparison, Divergence, EngineKind, Header, Input, Kind, Legend, Reader, Rules, Source, diff,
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

enum Reference<'a> {
    Original(&'a Entry<'a>, Length),
    /// A demo's golden, which stands for an original that cannot be run.
    Bundled(&'static [u8]),
    Stored(&'a Stored),
}

enum Candidate<'a> {
    /// It runs for as long as the reference does.
    Engine(&'a Entry<'a>, EngineKind),
    Stored(&'a Stored),
    Port(&'a dyn Port),
}

/// A comparison that has yet to be run. Its sides can be started again, to be shown and heard.
pub struct Trial<'a> {
    reference: Reference<'a>,
    candidate: Candidate<'a>,
    /// Present where the reference is a trace, and yet the user sets the length.
    demand: Option<Demand<'a>>,
    /// Whether the reference sets the length.
    candidate_may_run_on: bool,
    /// Present once it has been run, if a side is a capture.
    fit: OnceLock<Fit>,
}

impl<'a> Trial<'a> {
    /// The native driver against the original. A demo that has none is held to its bundled golden.
    pub fn of_engines(entry: &'a Entry<'a>, length: Length) -> Self {
        let native = Candidate::Engine(entry, EngineKind::Native);
        let Some(golden) = entry.game.golden(&entry.id) else {
            return Self::new(Reference::Original(entry, length), native);
        };
        let demand = Some(Demand::new(entry, Some(length), false));
        Self { demand, ..Self::new(Reference::Bundled(golden), native) }
    }

    /// `trace` against the original or, where none can be run, the native driver against `trace`.
    /// Either way the trace must last for `length`, or without one for [`Length::DEFAULT`]. Only a
    /// capture may then be shorter.
    pub fn against(
        entry: &'a Entry<'a>,
        trace: &'a Stored,
        length: impl Into<Option<Length>>,
    ) -> Self {
        let length = length.into();
        if entry.game.check_engine(EngineKind::Emulated).is_ok() {
            let original = Reference::Original(entry, length.unwrap_or(Length::DEFAULT));
            return Self::new(original, Candidate::Stored(trace));
        }
        let native = Candidate::Engine(entry, EngineKind::Native);
        let demand = Some(Demand::new(entry, length, trace.is_capture()));
        Self { demand, ..Self::new(Reference::Stored(trace), native) }
    }

    /// `b` against `a`. Either being longer is a difference.
    pub fn between(a: &'a Stored, b: &'a Stored) -> Self {
        Self {
            candidate_may_run_on: false,
            ..Self::new(Reference::Stored(a), Candidate::Stored(b))
        }
    }

    /// An engine against a golden.
    pub(super) fn of_golden(golden: &'a Stored, entry: &'a Entry<'a>, engine: EngineKind) -> Self {
        Self::new(Reference::Stored(golden), Candidate::Engine(entry, engine))
    }

    /// Someone's own driver against a golden.
    pub(super) fn of_port(golden: &'a Stored, port: &'a dyn Port) -> Self {
        Self::new(Reference::Stored(golden), Candidate::Port(port))
    }

    fn new(reference: Reference<'a>, candidate: Candidate<'a>) -> Self {
        let fit = OnceLock::new();
        let trial = Self { reference, candidate, demand: None, candidate_may_run_on: true, fit };
        // Fitting a capture takes several passes through both sides.
        if trial.stored().any(Stored::is_capture) {
            trial.stored().for_each(Stored::keep);
        }
        trial
    }

    fn stored(&self) -> impl Iterator<Item = &'a Stored> + use<'a> {
        let reference = if let Reference::Stored(it) = self.reference { Some(it) } else { None };
        let candidate = if let Candidate::Stored(it) = self.candidate { Some(it) } else { None };
        reference.into_iter().chain(candidate)
    }

    fn game(&self) -> Option<&'a dyn Game> {
        match (&self.reference, &self.candidate) {
            (Reference::Original(entry, _), _) | (_, Candidate::Engine(entry, _)) => {
                Some(entry.game)
            }
            _ => None,
        }
    }

    /// Starts one side afresh, as it is compared. A candidate may be endless.
    pub fn start(&self, side: Side) -> Result<Box<dyn Source>> {
        self.start_under(side, self.fit.get().map(|fit| (fit.capture, fit.conditions())))
    }

    /// `capture` says which side is one, and under which conditions it is compared.
    fn start_under(
        &self,
        side: Side,
        capture: Option<(Side, Conditions)>,
    ) -> Result<Box<dyn Source>> {
        let mut source = match (side, &self.reference) {
            (Side::Reference, _) => self.start_reference()?,
            (Side::Candidate, reference) => {
                let game = capture.and_then(|(_, conditions)| conditions.game);
                if let Reference::Stored(trace) = reference {
                    self.start_candidate(trace.header(), game)?
                } else {
                    self.start_candidate(self.start_reference()?.header(), game)?
                }
            }
        };
        if let Some((capture, Conditions { levels, of_capture, of_other, .. })) = capture {
            let retiming = if side == capture { of_capture } else { of_other };
            source = Box::new(Changes::new(source, levels).retimed(retiming));
        }
        match &self.demand {
            Some(demand) if side == Side::Reference => demand.cut(source),
            _ => Ok(source),
        }
    }

    fn start_reference(&self) -> Result<Box<dyn Source>> {
        match self.reference {
            Reference::Original(entry, length) => entry.start(Some(EngineKind::Emulated), length),
            Reference::Bundled(golden) => Ok(Box::new(Reader::new("the bundled golden", golden)?)),
            Reference::Stored(trace) => trace.start(),
        }
    }

    /// `game` runs in place of the engine's own.
    fn start_candidate(
        &self,
        reference: &Header,
        game: Option<&dyn Game>,
    ) -> Result<Box<dyn Source>> {
        match self.candidate {
            Candidate::Engine(entry, engine) => {
                let own = Length::from_options(&reference.options).cycles();
                let length = match &self.demand {
                    Some(demand) => demand.engine_length(reference)?,
                    None => own.map_or(Length::Endless, Length::Cycles),
                };
                Entry { game: game.unwrap_or(entry.game), ..entry.clone() }
                    .start(Some(engine), length)
            }
            Candidate::Stored(trace) => trace.start(),
            Candidate::Port(port) => port.play(reference),
        }
    }

    /// The sound of a trace that [`Self::start`] gave, or of one made from that.
    pub fn hear(&self, source: Box<dyn Source>, playback: &Playback) -> Result<Sound> {
        let Some(game) = self.game() else { return Sound::of_trace(source, &[], playback) };
        let end = playback.length.map(|length| length.cycles(game.clock())).transpose()?;
        Sound::new(source, end, playback, |header, rate| game.synth(header, rate))
    }

    /// The files of the traces that the user gave.
    pub(super) fn files(&self) -> impl Iterator<Item = Input> {
        self.stored().filter_map(Stored::identity)
    }

    /// Names for the events of a side with this header.
    pub fn legend(&self, header: &Header) -> Box<dyn Legend> {
        self.game().map_or_else(|| legend_of(header), Game::legend)
    }

    /// Compares the sides on all kinds of event, or only on `kinds`.
    pub fn run(&self, kinds: Option<&[Kind]>) -> Result<Comparison> {
        if let (Some(demand), Reference::Bundled(_)) = (&self.demand, &self.reference) {
            demand.check_golden(&mut *self.start_reference()?)?;
        }
        let mut reference = self.start_under(Side::Reference, None)?;
        let mut candidate = self.start_candidate(reference.header(), None)?;
        let mut rules = Rules {
            kinds: kinds.map(<[Kind]>::to_vec),
            candidate_may_run_on: self.candidate_may_run_on,
            tolerance_cycles: 0,
            asked_end: self.demand.as_ref().map(Demand::end).transpose()?.flatten(),
            has_frames: system_of(reference.header()).ok().map(System::has_frames),
        };
        if reference.is_capture() || candidate.is_capture() {
            self.fit_capture([reference, candidate])?;
            (reference, candidate) = (self.start(Side::Reference)?, self.start(Side::Candidate)?);
            (rules.tolerance_cycles, rules.has_frames) = (TOLERANCE_MICROS, Some(false));
        }
        let legend = self.legend(reference.header());
        let mut comparison = diff(&mut *reference, &mut *candidate, &rules, &*legend)?;
        if let Some(fit) = self.fit.get() {
            fit.explain(&mut comparison)?;
        }
        if let Some(demand) = &self.demand {
            demand.explain(&mut comparison)?;
        }
        if let Some(divergence) = &mut comparison.divergence {
            self.correct(divergence, comparison.digest);
        }
        Ok(comparison)
    }

    fn fit_capture(&self, sides: [Box<dyn Source>; 2]) -> Result<()> {
        check_sides(sides.each_ref().map(|side| side.header()))?;
        let [capture, other] = if sides[1].is_capture() {
            [Side::Candidate, Side::Reference]
        } else {
            [Side::Reference, Side::Candidate]
        };
        drop(sides);
        let measure = |conditions: Conditions| {
            let start = |side| self.start_under(side, Some((capture, conditions)));
            Agreement::of(&mut *start(capture)?, &mut *start(other)?)
        };
        let engine = if let Candidate::Engine(it, _) = self.candidate { Some(it) } else { None };
        let fit = Fit::find(capture, engine.and_then(|it| it.game.alternatives()), &measure)?;
        self.fit.get_or_init(|| fit);
        Ok(())
    }

    /// The verdict stands without a correction, which a pipe or a digest cannot give.
    fn correct(&self, divergence: &mut Divergence, is_digest: bool) {
        if let (Candidate::Engine(entry, EngineKind::Native), false) = (&self.candidate, is_digest)
        {
            let correction = entry.game.correction(&entry.id, &mut || self.start(Side::Reference));
            divergence.correction = correction.ok().flatten();
        }
    }
}
