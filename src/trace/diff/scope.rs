//! Which kinds of event a comparison covers, and what it leaves out.
//!
//! A header need not list its kinds, so the answers are final only once the reference has ended.

use super::Rules;
use super::side::TraceCursor;
use crate::error::{Result, bail};
use crate::trace::{EngineKind, Header, Kind};

pub(super) struct Scope<'a> {
    pub rules: &'a Rules,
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
    pub fn new([reference, candidate]: &[Header; 2], rules: &'a Rules) -> Self {
        let required = candidate.kinds.clone().filter(|_| rules.asked_end.is_some());
        let required = required.unwrap_or_default();
        let are_emulated =
            [reference, candidate].iter().all(|it| it.engine == EngineKind::Emulated);
        let insists_on_dac = are_emulated || lists(rules.kinds.as_ref(), Kind::Dac) == Some(true);
        let is_passed_on =
            |&kind: &Kind| !lists(rules.kinds.as_ref(), kind).unwrap_or(are_emulated);
        let passed_on: Vec<Kind> =
            [Kind::Call, Kind::Read].into_iter().filter(is_passed_on).collect();
        let declares_mix = lists(reference.kinds.as_ref(), Kind::Mix) == Some(true);
        let is_wanted = |&kind: &Kind| {
            lists(rules.kinds.as_ref(), kind) != Some(false)
                && (lists(reference.kinds.as_ref(), kind) != Some(false)
                    || required.contains(&kind))
                && (kind != Kind::Dac || insists_on_dac || !declares_mix)
                && !passed_on.contains(&kind)
        };
        let wanted = Kind::ALL.into_iter().filter(is_wanted).collect();
        Self { rules, wanted, required, insists_on_dac, passed_on }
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
            bail!(
                NotComparable,
                "no events to compare of the kind `{kind}`: the reference does not record it"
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
    pub fn left_out(&self, [reference, candidate]: &[TraceCursor; 2]) -> Vec<String> {
        let compared = self.compared(reference);
        let is_left_out = |&kind: &Kind| {
            let both_have_it = reference.count(kind) > 0 && candidate.count(kind) > 0;
            !compared.contains(&kind)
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
        kinds.chain(others.map(str::to_owned)).collect()
    }
}

/// Whether `kinds` has `kind`, if there is such a list.
fn lists(kinds: Option<&Vec<Kind>>, kind: Kind) -> Option<bool> {
    kinds.map(|kinds| kinds.contains(&kind))
}
