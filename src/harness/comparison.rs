//! Two sides that are to be compared, and which of them is the reference.

use std::sync::OnceLock;
use std::time::Duration;

use super::notes_length::length_for_notes;
use super::required_length::RequiredLength;
use super::{CompareOptions, Entry, Playback, Port, Sound, StoredTrace};
use crate::engine::{
    CaptureFormat, CaptureSettings, Fitted, Game, Length, ModelGap, Platform, Reduction, Registry,
};
use crate::error::{Result, bail};
use crate::trace::{
    Align, Criteria, Divergence, EngineKind, EventNames, Header, Input, Kind, Level, Outcome,
    Reader, Rules, Source, Timing, diff,
};

/// Compares the native driver with the original, on all kinds of event or only on `kinds`.
pub fn compare(entry: &Entry, length: Length, kinds: Option<&[Kind]>) -> Result<Outcome> {
    Comparison::of_engines(entry, length).run(CompareOptions { kinds, ..CompareOptions::default() })
}

/// One of the two traces in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What the verdict rests on.
    Reference,
    /// What is compared with the reference.
    Candidate,
}

enum ReferenceInput<'a> {
    /// The original or, for notes where no original can be run, the native driver.
    Engine(&'a Entry<'a>, EngineKind, Length),
    /// A demo's golden, which stands for an original that cannot be run.
    Bundled(&'static [u8]),
    Stored(&'a StoredTrace),
}

enum CandidateInput<'a> {
    /// One of our engines, which runs for as long as the reference does.
    Engine(&'a Entry<'a>, EngineKind),
    Stored(&'a StoredTrace),
    Port(&'a dyn Port),
}

/// A comparison that has yet to be run. Its sides can be started again, to be shown and heard.
pub struct Comparison<'a> {
    reference: ReferenceInput<'a>,
    candidate: CandidateInput<'a>,
    /// Present where the reference is a trace, and yet the user sets the length.
    required_length: Option<RequiredLength<'a>>,
    /// The arguments of [`Self::against`], if that made it.
    against: Option<(&'a Entry<'a>, &'a StoredTrace, Option<Length>)>,
    /// Whether the reference sets the length.
    candidate_may_run_on: bool,
    /// Once it has been run: which side is a capture, if any is, and what was found out about that.
    fit: OnceLock<(Side, Box<dyn Fitted>)>,
}

impl<'a> Comparison<'a> {
    /// The native driver against the original. A demo that has none is compared with its bundled golden.
    pub fn of_engines(entry: &'a Entry<'a>, length: Length) -> Self {
        let native = CandidateInput::Engine(entry, EngineKind::Native);
        let Some(golden) = entry.golden() else {
            return Self::new(ReferenceInput::Engine(entry, EngineKind::Emulated, length), native);
        };
        let required_length = Some(RequiredLength::new(entry, Some(length), false));
        Self { required_length, ..Self::new(ReferenceInput::Bundled(golden), native) }
    }

    /// `trace` against the original or, where none can be run, the native driver against `trace`.
    /// Either way the trace must last for `length`, or without one for [`Length::DEFAULT`]. Only a
    /// capture may then be shorter.
    pub fn against(
        entry: &'a Entry<'a>,
        trace: &'a StoredTrace,
        length: impl Into<Option<Length>>,
    ) -> Self {
        let length = length.into();
        let against = Some((entry, trace, length));
        if entry.game.check_engine(EngineKind::Emulated).is_ok() {
            let original = ReferenceInput::Engine(
                entry,
                EngineKind::Emulated,
                length.unwrap_or(Length::DEFAULT),
            );
            return Self { against, ..Self::new(original, CandidateInput::Stored(trace)) };
        }
        let native = CandidateInput::Engine(entry, EngineKind::Native);
        let required_length = Some(RequiredLength::new(entry, length, trace.is_capture()));
        Self { required_length, against, ..Self::new(ReferenceInput::Stored(trace), native) }
    }

    /// Compares `b` with `a`. It is a difference if either is longer.
    pub fn between(a: &'a StoredTrace, b: &'a StoredTrace) -> Self {
        Self {
            candidate_may_run_on: false,
            ..Self::new(ReferenceInput::Stored(a), CandidateInput::Stored(b))
        }
    }

    /// An engine against a golden.
    pub(super) fn of_golden(
        golden: &'a StoredTrace,
        entry: &'a Entry<'a>,
        engine: EngineKind,
    ) -> Self {
        Self::new(ReferenceInput::Stored(golden), CandidateInput::Engine(entry, engine))
    }

    /// Someone's own driver against a golden.
    pub(super) fn of_port(golden: &'a StoredTrace, port: &'a dyn Port) -> Self {
        Self::new(ReferenceInput::Stored(golden), CandidateInput::Port(port))
    }

    fn new(reference: ReferenceInput<'a>, candidate: CandidateInput<'a>) -> Self {
        let fit = OnceLock::new();
        let comparison = Self {
            reference,
            candidate,
            required_length: None,
            against: None,
            candidate_may_run_on: true,
            fit,
        };
        // Fitting a capture takes several passes through both sides, and a MIDI file is measured first.
        if comparison.stored().any(|it| it.is_capture() || it.is_midi()) {
            comparison.stored().for_each(StoredTrace::keep);
        }
        comparison
    }

    fn stored(&self) -> impl Iterator<Item = &'a StoredTrace> + use<'a> {
        let reference =
            if let ReferenceInput::Stored(it) = self.reference { Some(it) } else { None };
        let candidate =
            if let CandidateInput::Stored(it) = self.candidate { Some(it) } else { None };
        reference.into_iter().chain(candidate)
    }

    fn game(&self) -> Option<&'a dyn Game> {
        match (&self.reference, &self.candidate) {
            (ReferenceInput::Engine(entry, ..), _) | (_, CandidateInput::Engine(entry, _)) => {
                Some(entry.game)
            }
            _ => None,
        }
    }

    /// Starts one side afresh, as it is compared. A candidate may be endless.
    pub fn start(&self, side: Side) -> Result<Box<dyn Source>> {
        self.start_under(side, self.fit.get().map(|(capture, fit)| (*capture, fit.reduction())))
    }

    /// `capture` says which side is one, and how both sides are reduced.
    fn start_under(
        &self,
        side: Side,
        capture: Option<(Side, &dyn Reduction)>,
    ) -> Result<Box<dyn Source>> {
        let mut source = match (side, &self.reference) {
            (Side::Reference, _) => self.start_reference()?,
            (Side::Candidate, reference) => {
                let setting = capture.and_then(|(_, reduction)| reduction.setting());
                if let ReferenceInput::Stored(trace) = reference {
                    self.start_candidate(trace.header(), setting)?
                } else {
                    self.start_candidate(self.start_reference()?.header(), setting)?
                }
            }
        };
        if let Some((capture, reduction)) = capture {
            source = reduction.reduce(source, side == capture);
        }
        match &self.required_length {
            Some(required_length) if side == Side::Reference => required_length.cut(source),
            _ => Ok(source),
        }
    }

    fn start_reference(&self) -> Result<Box<dyn Source>> {
        match self.reference {
            ReferenceInput::Engine(entry, engine, length) => entry.start(Some(engine), length),
            ReferenceInput::Bundled(golden) => {
                Ok(Box::new(Reader::new("the bundled golden", golden)?))
            }
            ReferenceInput::Stored(trace) => trace.start(),
        }
    }

    /// `setting` is the value of the game's capture setting, unless the game keeps its own.
    fn start_candidate(&self, reference: &Header, setting: Option<u32>) -> Result<Box<dyn Source>> {
        match self.candidate {
            CandidateInput::Engine(entry, engine) => {
                let own = Length::from_options(&reference.options).cycles();
                let length = match &self.required_length {
                    Some(required_length) => required_length.engine_length(reference)?,
                    None => own.map_or(Length::Endless, Length::Cycles),
                };
                if let Some(model) = self.model_gap().and(entry.game.abilities().partial_model) {
                    return model.start_partial(&entry.id, length);
                }
                match setting.zip(entry.game.abilities().capture_setting) {
                    Some((value, game)) => game.start_with(&entry.id, value, length),
                    None => entry.start(Some(engine), length),
                }
            }
            CandidateInput::Stored(trace) => trace.start(),
            CandidateInput::Port(port) => port.play(reference),
        }
    }

    /// The sound of a trace that [`Self::start`] gave, or of one made from that.
    pub fn hear(&self, source: Box<dyn Source>, playback: &Playback) -> Result<Sound> {
        let Some(game) = self.game() else {
            return Sound::of_trace_in(&self.registry(), source, &[], playback);
        };
        let end = playback.length.map(|length| length.cycles(game.clock())).transpose()?;
        Sound::of_game(game, source, end, playback)
    }

    /// The registry that its traces were opened in, with its game's platform.
    pub(super) fn registry(&self) -> Registry {
        let registry = self.stored().next().map_or(Registry::empty(), |it| it.registry.clone());
        self.game().map(Game::platform).into_iter().fold(registry, Registry::with_platform)
    }

    /// The files of the traces that the user gave.
    pub(super) fn files(&self) -> impl Iterator<Item = Input> {
        self.stored().filter_map(StoredTrace::identity)
    }

    /// Names for the events of a side with this header.
    pub fn event_names(&self, header: &Header) -> Box<dyn EventNames> {
        self.game().map_or_else(|| self.registry().event_names(header), Game::event_names)
    }

    /// Compares the sides. A MIDI file has only notes, so with one the level `exact` means `notes`.
    pub fn run(&self, compare_options: CompareOptions) -> Result<Outcome> {
        let mut criteria = compare_options.criteria.clone();
        if criteria.level == Level::Exact && self.stored().any(StoredTrace::is_midi) {
            criteria.level = Level::Notes;
        }
        let compare_options = CompareOptions { criteria: &criteria, ..compare_options };
        match self.against.filter(|_| criteria.level == Level::Notes) {
            Some((entry, trace, length)) => {
                let (length, least) = length_for_notes(entry, trace, length)?;
                let has_original = entry.game.check_engine(EngineKind::Emulated).is_ok();
                let engine = if has_original { EngineKind::Emulated } else { EngineKind::Native };
                // The trace is the candidate on any system, since its tempo is fitted to the song's.
                let comparison = Self::new(
                    ReferenceInput::Engine(entry, engine, length),
                    CandidateInput::Stored(trace),
                );
                comparison.run_until(compare_options, least)
            }
            None => self.run_until(compare_options, None),
        }
    }

    /// `candidate_may_end_after` is as in the rules.
    fn run_until(
        &self,
        compare_options: CompareOptions,
        candidate_may_end_after: Option<Duration>,
    ) -> Result<Outcome> {
        let CompareOptions { kinds, criteria, .. } = compare_options;
        if let (Some(required_length), ReferenceInput::Bundled(_)) =
            (&self.required_length, &self.reference)
        {
            required_length.check_golden(&mut *self.start_reference()?)?;
        }
        let mut reference = self.start_under(Side::Reference, None)?;
        let mut candidate = self.start_candidate(reference.header(), None)?;
        let gap = self.model_gap();
        let unaccepted_gap = gap.filter(|gap| !compare_options.accepts(gap));
        let platform = [&reference, &candidate]
            .into_iter()
            .find_map(|it| self.registry().platform_of(it.header()).ok());
        let mut rules = Rules {
            criteria: criteria.clone(),
            candidate_may_end_after,
            timebase: platform.map(Platform::timebase),
            kinds: unaccepted_gap.map(|gap| gap.part.other_kinds).or(kinds).map(<[Kind]>::to_vec),
            unmodelled: gap.map(|gap| gap.part),
            candidate_may_run_on: self.candidate_may_run_on,
            tolerance_cycles: 0,
            asked_end: self
                .required_length
                .as_ref()
                .map(RequiredLength::end)
                .transpose()?
                .flatten(),
            has_frames: platform.map(Platform::has_frames),
        };
        if reference.is_capture() || candidate.is_capture() {
            check_for_capture(criteria)?;
            let format = self.fit_capture([reference, candidate])?;
            (reference, candidate) = (self.start(Side::Reference)?, self.start(Side::Candidate)?);
            (rules.tolerance_cycles, rules.has_frames) = (format.tolerance_cycles(), Some(false));
        }
        let event_names = self.event_names(reference.header());
        let mut outcome = diff(&mut *reference, &mut *candidate, &rules, &*event_names)?;
        if let Some(gap) = unaccepted_gap.filter(|_| outcome.divergence.is_none()) {
            return Err(gap.refusal(outcome.events));
        }
        if let Some((_, fit)) = self.fit.get() {
            fit.explain(&mut outcome)?;
        }
        if let Some(required_length) = &self.required_length {
            required_length.explain(&mut outcome)?;
        }
        if let Some(divergence) = &mut outcome.divergence {
            self.correct(divergence, outcome.digest);
        }
        Ok(outcome)
    }

    /// Finds how a capture was made, and returns its format. If both sides are captures, the
    /// candidate is fitted to the reference.
    fn fit_capture(&self, sides: [Box<dyn Source>; 2]) -> Result<&'static dyn CaptureFormat> {
        let [capture, other] = if sides[1].is_capture() {
            [Side::Candidate, Side::Reference]
        } else {
            [Side::Reference, Side::Candidate]
        };
        let headers = sides.map(|side| side.header().clone());
        let registry = self.registry();
        let platform = registry.platform_of(&headers[capture as usize])?;
        let is_shared = registry
            .platform_of(&headers[other as usize])
            .is_ok_and(|it| it.name() == platform.name());
        let Some(format) = platform.captures().filter(|_| is_shared) else {
            bail!(
                NotComparable,
                "the traces are of different systems: {} and {}",
                headers[0].system,
                headers[1].system
            );
        };
        if headers.iter().any(|header| header.digest || header.timing == Timing::Frame) {
            bail!(
                NotComparable,
                "a capture cannot be compared with digests, or with a trace that is timed by frame"
            );
        }
        let start = |reduction: &dyn Reduction| {
            let start = |side| self.start_under(side, Some((capture, reduction)));
            Ok([start(capture)?, start(other)?])
        };
        let setting = self.native_entry().and_then(|entry| entry.game.abilities().capture_setting);
        let fit = format.fit(setting.map(CaptureSettings::capture_setting), &start)?;
        self.fit.get_or_init(|| (capture, fit));
        Ok(format)
    }

    /// The candidate, if it is our native driver.
    fn native_entry(&self) -> Option<&'a Entry<'a>> {
        if let CandidateInput::Engine(entry, EngineKind::Native) = self.candidate {
            Some(entry)
        } else {
            None
        }
    }

    /// What the candidate lacks, if it is a native driver that can only be compared in part.
    fn model_gap(&self) -> Option<ModelGap> {
        self.native_entry()?.model_gap()
    }

    /// Adds the correction that the native driver needs. A pipe or a digest cannot give one, and the
    /// verdict does not depend on it.
    fn correct(&self, divergence: &mut Divergence, is_digest: bool) {
        if let Some(entry) = self.native_entry().filter(|_| !is_digest)
            && let Some(game) = entry.game.abilities().corrections
        {
            let correction = game.correction(&entry.id, &mut || self.start(Side::Reference));
            divergence.correction = correction.ok().flatten();
        }
    }
}

fn check_for_capture(criteria: &Criteria) -> Result<()> {
    if criteria.level == Level::Notes {
        bail!(NotComparable, "a capture has only writes, and no notes");
    }
    if criteria.align == Align::Order {
        bail!(Usage, "a capture is lined up by itself, so --align does not apply to it");
    }
    Ok(())
}
