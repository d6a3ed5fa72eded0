//! One line of the player's list.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use crate::harness::{Entry, Playback, Sound};
use crate::trace::EngineKind;

/// Where a song's sound comes from.
pub enum SongInput<'a> {
    Item(Entry<'a>),
    /// Opens a stored trace afresh.
    Trace(&'a (dyn Fn() -> Result<Sound> + Sync)),
}

pub struct Song<'a> {
    pub origin: SongInput<'a>,
    playback: Playback,
    /// The item's id and name. It comes from the user's files, so it may hold any characters.
    pub label: String,
    seconds: OnceLock<Option<f64>>,
}

impl<'a> Song<'a> {
    pub fn new(origin: SongInput<'a>, playback: Playback) -> Self {
        let label = match &origin {
            SongInput::Item(entry) => {
                let name = entry.name().map(|name| format!(" ({name})")).unwrap_or_default();
                format!("{}{name}", entry.id)
            }
            SongInput::Trace(_) => "the trace".to_owned(),
        };
        Self { origin, playback, label, seconds: OnceLock::new() }
    }

    /// Its name in a message.
    pub fn place(&self) -> String {
        match self.origin {
            SongInput::Item(_) => format!("item {}", self.label),
            SongInput::Trace(_) => self.label.clone(),
        }
    }

    /// Starts the song on `engine`, or by default on the engine that the user asked for.
    pub fn sound(&self, engine: Option<EngineKind>) -> Result<Sound> {
        let playback = Playback { engine: engine.or(self.playback.engine), ..self.playback };
        match &self.origin {
            SongInput::Item(entry) => Sound::of_entry(entry, &playback),
            SongInput::Trace(open) => open(),
        }
    }

    pub(super) fn tracks(&self) -> Result<Vec<String>> {
        match &self.origin {
            SongInput::Item(entry) => entry.tracks(),
            SongInput::Trace(_) => Ok(Vec::new()),
        }
    }

    /// Its length, if that has been measured. One that does not loop may ring on beyond it.
    pub fn seconds(&self) -> Option<f64> {
        *self.seconds.get()?
    }

    pub(super) fn measure(&self) {
        self.seconds.get_or_init(|| match &self.origin {
            SongInput::Item(entry) => {
                Some(entry.game.clock().seconds(self.playback.cycles(entry).ok()?))
            }
            SongInput::Trace(open) => {
                let sound = open().ok()?;
                Some(sound.samples()? as f64 / f64::from(sound.rate()))
            }
        });
    }

    /// Measures one song after another, until `is_over`.
    pub fn measure_all(songs: &[Self], is_over: &AtomicBool) {
        songs.iter().take_while(|_| !is_over.load(Ordering::Relaxed)).for_each(Self::measure);
    }
}
