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
}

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
        self.set(state, |cell, value| {
            if cell.value != value {
                (cell.before, cell.value, cell.frame) = (cell.value, value, frame);
            }
        })
    }

    pub(super) fn set_candidate(&mut self, state: &State) -> Result<()> {
        self.set(state, |cell, value| cell.candidate = value)
    }

    fn set(&mut self, state: &State, assign: impl Fn(&mut Cell, i64)) -> Result<()> {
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
                });
            }
            let cell = &mut cells[index];
            self.differing -= usize::from(cell.value != cell.candidate);
            assign(cell, *value);
            self.differing += usize::from(cell.value != cell.candidate);
        }
        Ok(())
    }

    pub(super) fn agrees(&self) -> bool {
        self.differing == 0
    }

    /// The fields on which the sides disagree, with their units, in no particular order.
    pub(super) fn differences(&self) -> impl Iterator<Item = (&str, &Cell)> {
        let all = self.units.iter().flat_map(|(unit, cells)| cells.iter().map(|c| (&**unit, c)));
        all.filter(|(_, cell)| cell.value != cell.candidate)
    }
}
