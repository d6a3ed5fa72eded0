//! Turns the speaker's flip-flop into a signal level. The cone's own resonance is not modelled.

use std::collections::VecDeque;

use crate::audio::Steps;
use crate::engine::Chip;
use crate::trace::{Body, Event};

/// The step from one level to the other, where full scale is 1. With DC removed, a single flip
/// peaks at this value, which leaves room for the overshoot of a band-limited edge.
const SWING: f32 = 0.5;

/// Turns `toggle` events into level changes, the same on the left and the right.
///
/// A toggle that is out of order, or earlier than what has been rendered, is moved forward to the
/// latest such cycle. A toggle with no cycle is ignored.
#[derive(Clone, Debug, Default)]
pub struct Speaker {
    /// Cycles of flips not yet rendered, strictly rising: at most one for each cycle.
    flips: VecDeque<u64>,
    /// No further flip may come before this cycle.
    earliest: u64,
    /// A program cannot read the level, so the starting level is our choice.
    is_high: bool,
}

impl Speaker {
    /// A speaker at rest, whose first flip is upward.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Chip for Speaker {
    fn lookahead_cycles(&self) -> u64 {
        0
    }

    fn feed(&mut self, event: &Event) {
        let (Body::Toggle, Some(t)) = (&event.body, event.t) else { return };
        self.earliest = self.earliest.max(t);
        // Two flips in one cycle cancel each other.
        if self.flips.pop_back_if(|last| *last == self.earliest).is_none() {
            self.flips.push_back(self.earliest);
        }
    }

    fn render(&mut self, until: u64, steps: &mut Steps) {
        while let Some(t) = self.flips.pop_front_if(|t| *t < until) {
            self.is_high = !self.is_high;
            steps.add(t, [if self.is_high { SWING } else { -SWING }; 2]);
        }
        self.earliest = self.earliest.max(until);
    }
}
