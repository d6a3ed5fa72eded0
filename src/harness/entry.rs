//! One item of a game.

use crate::engine::{Game, Length, ModelGap};
use crate::error::{Result, bail};
use crate::trace::{EngineKind, Source};

/// A song or sound of a game.
#[derive(Clone)]
pub struct Entry<'a> {
    /// Its game.
    pub game: &'a dyn Game,
    /// Its id in that game.
    pub id: String,
}

impl Entry<'_> {
    /// Its name, where it has one.
    pub fn name(&self) -> Option<String> {
        self.game.tags(&self.id).name
    }

    /// The names of its tracks that can be muted.
    pub fn tracks(&self) -> Result<Vec<String>> {
        self.game.abilities().tracks.map_or(Ok(Vec::new()), |game| game.tracks(&self.id))
    }

    /// Its bundled golden, if it is a demo's item whose original cannot be run.
    pub fn golden(&self) -> Option<&'static [u8]> {
        self.game.abilities().goldens?.golden(&self.id)
    }

    /// What its native engine lacks, if it can only be compared in part.
    pub fn model_gap(&self) -> Option<ModelGap> {
        self.game.abilities().partial_model?.model_gap(&self.id)
    }

    /// Whether it is an item of `game`.
    pub fn belongs_to(&self, game: &dyn Game) -> bool {
        std::ptr::addr_eq(self.game, game)
    }

    /// Starts it on `engine`; by default, on the emulated one where there is one.
    pub fn start(&self, engine: Option<EngineKind>, length: Length) -> Result<Box<dyn Source>> {
        if engine == Some(EngineKind::Foreign) {
            bail!(Usage, "an item runs on the emulated engine or the native one");
        }
        let default = || match self.game.check_engine(EngineKind::Emulated) {
            Ok(()) => EngineKind::Emulated,
            Err(_) => EngineKind::Native,
        };
        self.game.start(&self.id, engine.unwrap_or_else(default), length)
    }
}
