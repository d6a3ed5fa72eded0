//! Which kinds of event a comparison covers, and what it leaves out.
//!
//! A header need not list its kinds, so the answers are final only once the reference has ended.

use std::time::Duration;

use super::Rules;
use super::selection::Selection;
use super::side::TraceCursor;
use crate::error::{Result, bail};
use crate::text::format_millis;
use crate::trace::{Align, EngineKind, Header, Kind};

/// The kinds whose order means something apart from their frames.
const ORDERED: [Kind; 4] = [Kind::Cue, Kind::Note, Kind::Write, Kind::Toggle];

pub(super) struct Scope<'a> {
    pub rules: &'a Rules,
    pub selection: &'a Selection<'a>,
    /// The kinds that may turn out to be compared, as far as the headers tell.
    pub wanted: Vec<Kind>,
    /// Kinds that the reference must have, whatever its header says.
    required: Vec<Kind>,
    /// Whether `dac` is compared even where the reference has `mix`, which otherwise stands for it.
    insists_on_dac: bool,
    /// The inputs that are only passed on. A port cannot be expected to repeat them.
    passed_on: Vec<Kind>,
}

impl<'a> Scope<'a> {
    /// `audible` are the kinds that can be heard, if the level leaves out the others.
    pub fn new(
        [reference, candidate]: &[Header; 2],
        rules: &'a Rules,
        selection: &'a Selection<'a>,
        audible: Option<&[Kind]>,
    ) -> Self {
        let is_named =
            |kind| lists(rules.kinds.as_ref(), kind).or(selection.names(kind).then_some(true));
        let required = candidate.kinds.clone().filter(|_| rules.asked_end.is_some());
        let mut required = required.unwrap_or_default();
        // An engine has notes only because it was asked for them, in case the reference has any.
        required.retain(|&kind| kind != Kind::Note);
        let are_emulated =
            [reference, candidate].iter().all(|it| it.engine == EngineKind::Emulated);
        let insists_on_dac = are_emulated || is_named(Kind::Dac) == Some(true);
        let is_passed_on = |&kind: &Kind| !is_named(kind).unwrap_or(are_emulated);
        let passed_on: Vec<Kind> =
            [Kind::Call, Kind::Read].into_iter().filter(is_passed_on).collect();
        let (criteria, is_digest) = (&rules.criteria, reference.digest || candidate.digest);
        let is_heard = |kind| {
            audible.is_none_or(|it| it.contains(&kind))
                || (kind == Kind::Mix && criteria.tolerance_db.is_some())
        };
        let is_wanted = |&kind: &Kind| {
            lists(rules.kinds.as_ref(), kind) != Some(false)
                && (reference.lists(kind) != Some(false) || required.contains(&kind))
                && (kind != Kind::Dac || insists_on_dac || reference.lists(Kind::Mix) != Some(true))
                && !passed_on.contains(&kind)
                && is_heard(kind)
                && (criteria.align == Align::Time || ORDERED.contains(&kind))
                && selection.may_select(kind, is_digest)
        };
        let wanted = Kind::ALL.into_iter().filter(is_wanted).collect();
        Self { rules, selection, wanted, required, insists_on_dac, passed_on }
    }

    /// The kinds to read of the reference. Where patterns leave out its state, that is still read, since
    /// it tells a report which commands of the song lie behind a difference.
    pub fn read_of_reference(&self, is_digest: bool) -> Vec<Kind> {
        let Rules { criteria, has_frames, .. } = self.rules;
        let is_by_frame = *has_frames == Some(true) && criteria.align == Align::Time;
        let keeps_state = criteria.has_patterns() && is_by_frame && !is_digest;
        self.wanted.iter().copied().chain(keeps_state.then_some(Kind::State)).collect()
    }

    /// Whether a comparison with no `kinds` in its rules would cover `kind`.
    fn is_due(&self, kind: Kind, reference: &TraceCursor) -> bool {
        let is_stood_for =
            kind == Kind::Dac && !self.insists_on_dac && reference.records(Kind::Mix);
        (reference.records(kind) || self.required.contains(&kind)) && !is_stood_for
    }

    /// The kinds in which a difference counts.
    pub fn compared(&self, reference: &TraceCursor) -> Vec<Kind> {
        self.wanted.iter().copied().filter(|&kind| self.is_due(kind, reference)).collect()
    }

    /// Refuses a comparison that cannot cover all that was asked for.
    pub fn check(&self, [reference, candidate]: &[TraceCursor; 2]) -> Result<()> {
        let compared = self.compared(reference);
        if let Some(kind) = self.rules.kinds.iter().flatten().find(|it| !compared.contains(it)) {
            let cause = if reference.records(*kind) {
                "the other options leave it out"
            } else {
                "the reference does not record it"
            };
            bail!(NotComparable, "no events to compare of the kind `{kind}`: {cause}");
        }
        if self.rules.criteria.tolerance_db.is_some() && !compared.contains(&Kind::Mix) {
            bail!(
                Usage,
                "--tolerance applies only to recordings and to `mix`, which is not compared here"
            );
        }
        // Only an emulator has FIFOs to watch, so this is no fault of a native driver.
        if compared.contains(&Kind::Dac) && candidate.header().engine == EngineKind::Native {
            bail!(
                NotComparable,
                "no events to compare of the kind `dac`: a native driver has none; \
                 --kinds leaves it out"
            );
        }
        Ok(())
    }

    /// What is there to be compared, but is not.
    pub fn left_out(
        &self,
        [reference, candidate]: &[TraceCursor; 2],
        more: &[&str],
    ) -> Vec<String> {
        let compared = self.compared(reference);
        let is_left_out = |&kind: &Kind| {
            let both_have_it = reference.count(kind) > 0 && candidate.count(kind) > 0;
            // The patterns speak for themselves.
            !compared.contains(&kind)
                && self.selection.may_select(kind, false)
                && !self.passed_on.contains(&kind)
                && (self.is_due(kind, reference) || both_have_it)
        };
        let kinds = Kind::ALL.into_iter().filter(is_left_out).map(|kind| kind.to_string());
        let sides = [reference, candidate];
        let lacks_ticks = compared.contains(&Kind::Write)
            && sides.iter().any(|side| side.ticked_writes > 0)
            && sides.iter().any(|side| side.ticked_writes < side.count(Kind::Write));
        let others = [("tick", lacks_ticks), ("exit status", candidate.was_stopped())];
        let others = others.into_iter().filter(|&(_, is_left_out)| is_left_out);
        let others = others.map(|(name, _)| name).chain(self.rules.unmodelled.map(|it| it.name));
        let others = others.chain(more.iter().copied()).map(str::to_owned);
        let asked = self.selection.left_out().chain(self.rules.criteria.from.map(left_out_before));
        // A voice that is missing altogether is a difference, but one of its fields is only left out.
        let has_voice = |name| candidate.voice_fields.iter().any(|&(own, _)| own == name);
        let fields = reference.voice_fields.difference(&candidate.voice_fields);
        let fields = fields
            .filter(|&&(name, _)| has_voice(name))
            .map(|(name, field)| format!("{name}.{field}"));
        kinds.chain(asked).chain(fields).chain(others).collect()
    }
}

/// Says that a comparison began only at this time.
pub(super) fn left_out_before(from: Duration) -> String {
    format!("all before {}", format_millis(from.as_millis() as u64))
}

/// Whether `kinds` has `kind`, if there is such a list.
fn lists(kinds: Option<&Vec<Kind>>, kind: Kind) -> Option<bool> {
    kinds.map(|kinds| kinds.contains(&kind))
}
