//! Which names the user's patterns select.
//!
//! A name is a kind of event, a register, a unit, or one of those with a field: `mix`, `NR22`,
//! `NR22.volume`, `pcm3.fraction`. A pattern that matches a name also covers all within it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use crate::error::{Result, bail};
use crate::trace::{Body, Criteria, Event, EventNames, Kind, Pattern, State, Write};

/// Bounds the memory for the names of a trace that never repeats one.
const MAX_REMEMBERED: usize = 1 << 16;
/// The song's own tick in a `write`.
pub(super) const TICK: &str = "tick";

/// A name without the numbers of its units: `pcm.fraction` for `pcm3.fraction`. Registers keep
/// theirs, since NR12 and NR13 have nothing in common.
pub(super) fn group_name(name: &str) -> String {
    let Some((units, field)) = name.rsplit_once('.') else { return name.to_owned() };
    let units = units.split('.').map(|unit| {
        let is_numbered_unit = unit.starts_with(|it: char| it.is_ascii_lowercase());
        unit.trim_end_matches(|it: char| is_numbered_unit && it.is_ascii_digit())
    });
    units.chain([field]).collect::<Vec<_>>().join(".")
}

/// A register's name in reports, which is its address if the system has no name for it.
pub(super) fn register_name(event_names: &dyn EventNames, write: &Write) -> String {
    event_names.register(write).map_or_else(|| format!("{:#x}", write.addr), |it| it.name)
}

/// Applies the patterns of one comparison.
pub(crate) struct Selection<'a> {
    criteria: &'a Criteria,
    event_names: &'a dyn EventNames,
    /// Whether each pattern, of `ignore` and then of `only`, has matched any name.
    has_matched: Vec<Cell<bool>>,
    names: RefCell<HashMap<String, bool>>,
    /// The bits that are compared of a write with this address and size, unless it is left out.
    masks: RefCell<HashMap<(u32, u8), Option<u32>>>,
    selects_tick: OnceCell<bool>,
}

impl<'a> Selection<'a> {
    pub fn new(criteria: &'a Criteria, event_names: &'a dyn EventNames) -> Self {
        let has_matched = vec![Cell::new(false); criteria.ignore.len() + criteria.only.len()];
        let (names, masks, selects_tick) = Default::default();
        Self { criteria, event_names, has_matched, names, masks, selects_tick }
    }

    fn patterns(&self) -> impl Iterator<Item = (&Pattern, &Cell<bool>)> {
        self.criteria.ignore.iter().chain(&self.criteria.only).zip(&self.has_matched)
    }

    /// Whether a pattern of `ignore`, and whether one of `only`, matches `name` or what holds it.
    fn look_up(&self, kind: Kind, name: &str) -> [bool; 2] {
        let (kind, group) = (kind.to_string(), group_name(name));
        let mut names = vec![&*kind];
        for name in [name, &group] {
            names.extend(name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name]));
        }
        let mut found = [false; 2];
        for (index, (pattern, has_matched)) in self.patterns().enumerate() {
            if names.iter().any(|name| pattern.matches(name)) {
                has_matched.set(true);
                found[usize::from(index >= self.criteria.ignore.len())] = true;
            }
        }
        found
    }

    /// Whether `name`, which lies within an event of `kind`, is compared.
    pub fn selects(&self, kind: Kind, name: &str) -> bool {
        let [is_ignored, is_named] = self.look_up(kind, name);
        !is_ignored && (is_named || self.criteria.only.is_empty())
    }

    /// Whether a pattern of `ignore` matches `name`.
    pub fn ignores(&self, kind: Kind, name: &str) -> bool {
        !self.has_matched.is_empty() && self.look_up(kind, name)[0]
    }

    /// As [`Self::selects`], for a field that comes again and again.
    pub fn selects_field(&self, kind: Kind, unit: &str, field: &str) -> bool {
        if self.has_matched.is_empty() {
            return true;
        }
        let (name, mut names) = (format!("{unit}.{field}"), self.names.borrow_mut());
        if names.len() > MAX_REMEMBERED {
            names.clear();
        }
        *names.entry(name).or_insert_with_key(|name| self.selects(kind, name))
    }

    /// Whether anything of `kind` may be compared. A digest has no parts that a pattern could pick.
    pub fn may_select(&self, kind: Kind, is_digest: bool) -> bool {
        let has_parts = !is_digest && matches!(kind, Kind::State | Kind::Write | Kind::Note);
        let [is_ignored, is_named] = self.look_up(kind, &kind.to_string());
        !is_ignored && (is_named || has_parts || self.criteria.only.is_empty())
    }

    /// Whether a pattern of `only` is the very name of `kind`.
    pub fn names(&self, kind: Kind) -> bool {
        self.criteria.only.iter().any(|it| it.to_string().parse() == Ok(kind))
    }

    /// Clears what is not compared of a `write`, and returns whether anything of `event` is compared.
    /// A `state` event is left whole, since reports find the song's commands through it.
    pub fn narrow(&self, event: &mut Event) -> bool {
        match &mut event.body {
            _ if self.has_matched.is_empty() => true,
            Body::State(State { unit, set }) => {
                set.iter().any(|(field, _)| self.selects_field(Kind::State, unit, field))
            }
            Body::Write(write) => {
                let Some(mask) = self.mask(write) else { return false };
                write.value &= mask;
                write.tick = write
                    .tick
                    .filter(|_| *self.selects_tick.get_or_init(|| self.selects(Kind::Write, TICK)));
                true
            }
            _ => true,
        }
    }

    fn mask(&self, write: &Write) -> Option<u32> {
        let mut masks = self.masks.borrow_mut();
        if masks.len() > MAX_REMEMBERED {
            masks.clear();
        }
        *masks.entry((write.addr, write.size)).or_insert_with(|| {
            let selects_bit = |bit: &u32| self.selects(Kind::Write, &self.name_of_bit(write, *bit));
            let bits = (0..8 * u32::from(write.size)).filter(selects_bit);
            Some(bits.fold(0, |mask, bit| mask | 1 << bit)).filter(|&mask| mask != 0)
        })
    }

    /// The field that a bit of `write` belongs to, or else its register.
    fn name_of_bit(&self, write: &Write, bit: u32) -> String {
        let register = self.event_names.register(&Write { value: 1 << bit, ..*write });
        let field = register.and_then(|it| it.fields.into_iter().find(|&(_, value)| value != 0));
        let name = register_name(self.event_names, write);
        field.map_or(name.clone(), |(field, _)| format!("{name}.{field}"))
    }

    /// Refuses a pattern that matches no kind of event, none of `known` and nothing that was seen.
    /// It is probably mistyped, and the user would believe that it had an effect.
    pub fn check_patterns(&self, known: impl FnOnce() -> Vec<(Kind, String)>) -> Result<()> {
        let unmatched = || self.patterns().find(|(_, it)| !it.get()).map(|(pattern, _)| pattern);
        if unmatched().is_none() {
            return Ok(());
        }
        let known = known();
        let kinds = Kind::ALL.map(|kind| (kind, kind.to_string()));
        kinds.iter().chain(&known).for_each(|(kind, name)| _ = self.look_up(*kind, name));
        let Some(pattern) = unmatched() else { return Ok(()) };
        let as_field = known
            .iter()
            .find(|(_, name)| name.rsplit('.').next().is_some_and(|it| pattern.matches(it)));
        let hint = as_field
            .map(|(_, name)| format!("; a field needs its unit, as in `{}`", group_name(name)));
        bail!(
            Usage,
            "the pattern `{pattern}` matches nothing that is compared at the level `{}`{}",
            self.criteria.level,
            hint.unwrap_or_default()
        )
    }

    /// Refuses a pattern that would need to look inside a digest.
    pub fn check_for_digests(&self) -> Result<()> {
        let is_of_kinds = |it: &Pattern| Kind::ALL.iter().any(|kind| it.matches(&kind.to_string()));
        if let Some((pattern, _)) = self.patterns().find(|(pattern, _)| !is_of_kinds(pattern)) {
            bail!(
                NotComparable,
                "digests can be narrowed only by kind of event, and `{pattern}` is none"
            );
        }
        Ok(())
    }

    /// The names within the system's writes and state.
    pub fn names_within_events(&self) -> Vec<(Kind, String)> {
        let mut names = vec![(Kind::Write, TICK.to_owned())];
        for addr in self.event_names.register_addresses() {
            for size in [1, 2] {
                let write = Write { addr, size, value: 0, pc: None, tick: None, track: None };
                let bits = (0..8 * u32::from(size)).map(|bit| self.name_of_bit(&write, bit));
                names.extend(bits.map(|name| (Kind::Write, name)));
            }
        }
        names.dedup();
        names.extend(self.event_names.state_fields().into_iter().map(|it| (Kind::State, it)));
        names
    }

    /// What the patterns leave out, for a verdict.
    pub fn left_out(&self) -> impl Iterator<Item = String> {
        let only: Vec<String> = self.criteria.only.iter().map(Pattern::to_string).collect();
        let only = (!only.is_empty()).then(|| format!("all but {}", only.join(" and ")));
        self.criteria.ignore.iter().map(Pattern::to_string).chain(only)
    }
}
