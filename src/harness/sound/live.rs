//! What a player needs of a sound beyond its samples.

use std::collections::VecDeque;
use std::time::Duration;

use super::Sound;
use crate::engine::Registry;
use crate::trace::{EngineKind, Listener, Note, Timing};

impl Sound {
    /// Sets how much sound each `read` gives.
    pub(crate) fn set_block(&mut self, block: Duration) {
        self.block_cycles = self.clock.cycles(block);
    }

    pub(crate) fn engine(&self) -> EngineKind {
        self.source.header().engine
    }

    /// Whether a comparison would ignore the cycles of its events.
    pub(crate) fn is_timed_by_frame(&self) -> bool {
        self.source.header().timing == Timing::Frame
    }

    /// Sounds each event at the start of its frame, and `mix` in place of `dac`. Two runs that are
    /// `same` then give the same samples, even in the phase of free-running waves.
    pub(crate) fn framed(self) -> Self {
        Self { is_framed: true, ..self }
    }

    /// Returns a listener that follows its notes, if there is one. Call it before the first `read`.
    /// [`Self::notes`] must then be called after each `read`.
    pub(crate) fn listen(&mut self) -> Option<Box<dyn Listener>> {
        let listener = Registry::builtin().event_names(self.source.header()).listener()?;
        self.overheard = Some(VecDeque::new());
        Some(listener)
    }

    /// The notes at the end of what has been read.
    pub(crate) fn notes(&mut self, listener: &mut dyn Listener) -> Vec<Note> {
        while let Some(events) = &mut self.overheard
            && let Some(event) = events.pop_front_if(|event| event.t <= Some(self.rendered))
        {
            listener.hear(&event);
        }
        listener.notes(self.rendered)
    }
}
