//! The driver's state on both sides of a comparison, rebuilt from `state` events.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::State;
use crate::error::{Result, bail};

/// The largest driver has at most 32 players of 16 tracks, with 48 fields each.
const MAX_UNITS: usize = 1024;
const MAX_FIELDS: usize = 256;

/// Every field that either side has set.
#[derive(Debug, Default)]
pub struct StateTable {
    units: HashMap<Arc<str>, Vec<Cell>>,
    differing: usize,
}

/// One field, on both sides.
#[derive(Debug)]
pub struct Cell {
    pub(super) name: Cow<'static, str>,
    /// Its value in the reference.
    pub value: i64,
    pub(super) candidate: i64,
    /// The reference's value before its latest change.
    pub before: i64,
    /// The frame of that change.
    pub frame: u32,
    /// Whether a difference in it counts.
    is_compared: bool,
    is_set_by_candidate: bool,
    /// The index of its group in the list of all differences, once it has differed.
    pub(super) group: Option<usize>,
}

impl Cell {
    fn differs(&self) -> bool {
        self.is_compared && self.value != self.candidate
    }
}

/// Whether a unit's field is compared. It is asked once for each.
pub(super) type IsCompared<'a> = &'a dyn Fn(&str, &str) -> bool;

impl StateTable {
    /// A field that has been set.
    pub fn cell(&self, unit: &str, field: &str) -> Option<&Cell> {
        self.units.get(unit)?.iter().find(|cell| cell.name == field)
    }

    /// A field's value in the reference.
    pub fn value(&self, unit: &str, field: &str) -> i64 {
        self.cell(unit, field).map_or(0, |cell| cell.value)
    }

    /// Takes a `state` event of the reference, or of the only trace there is.
    pub fn set_reference(&mut self, state: &State, frame: u32) -> Result<()> {
        self.set_side(state, Some(frame), &|_, _| true)
    }

    /// Takes an event of the reference, in its `frame`, or else one of the candidate.
    pub(super) fn set_side(
        &mut self,
        state: &State,
        frame: Option<u32>,
        is_compared: IsCompared,
    ) -> Result<()> {
        if self.units.len() > MAX_UNITS {
            bail!(Limit, "the `state` events name more than the limit of {MAX_UNITS} units");
        }
        let cells = self.units.entry(state.unit.clone()).or_default();
        let mut index = 0;
        for (name, value) in &state.set {
            // Fields usually come in one order, so the search goes on from the last.
            let mut order = (index..cells.len()).chain(0..index);
            index = order.find(|&at| cells[at].name == *name).unwrap_or(cells.len());
            if index == MAX_FIELDS {
                bail!(
                    Limit,
                    "unit `{}` has more than the limit of {MAX_FIELDS} fields",
                    state.unit
                );
            }
            if index == cells.len() {
                cells.push(Cell {
                    name: name.clone(),
                    value: 0,
                    candidate: 0,
                    before: 0,
                    frame: 0,
                    is_compared: is_compared(&state.unit, name),
                    is_set_by_candidate: false,
                    group: None,
                });
            }
            let cell = &mut cells[index];
            self.differing -= usize::from(cell.differs());
            match frame {
                Some(frame) if cell.value != *value => {
                    (cell.before, cell.value, cell.frame) = (cell.value, *value, frame)
                }
                Some(_) => {}
                None => (cell.candidate, cell.is_set_by_candidate) = (*value, true),
            }
            self.differing += usize::from(cell.differs());
        }
        Ok(())
    }

    pub(super) fn agrees(&self) -> bool {
        self.differing == 0
    }

    /// The fields on which the sides disagree, with their units, in no particular order.
    pub(super) fn differences(&self) -> impl Iterator<Item = (&str, &Cell)> {
        self.cells().filter(|(_, cell)| cell.differs())
    }

    pub(super) fn differences_mut(&mut self) -> impl Iterator<Item = (&str, &mut Cell)> {
        let all = self
            .units
            .iter_mut()
            .flat_map(|(unit, cells)| cells.iter_mut().map(|cell| (&**unit, cell)));
        all.filter(|(_, cell)| cell.differs())
    }

    /// The units and fields that the candidate has ever set.
    pub(super) fn set_by_candidate(&self) -> impl Iterator<Item = (&str, &str)> {
        self.cells()
            .filter(|(_, cell)| cell.is_set_by_candidate)
            .map(|(unit, cell)| (unit, &*cell.name))
    }

    fn cells(&self) -> impl Iterator<Item = (&str, &Cell)> {
        self.units.iter().flat_map(|(unit, cells)| cells.iter().map(|cell| (&**unit, cell)))
    }
}
