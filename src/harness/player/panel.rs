//! The commands that a screen sends to the player, and the state that it gets back.

use super::pass::View;
use crate::trace::Note;

/// What the user can ask for.
pub enum PlayerCommand {
    /// The song with this index, from its start.
    Play(usize),
    /// This many songs on, or back.
    Skip(isize),
    /// This many seconds on, or back.
    Seek(f64),
    Pause,
    NextView,
    /// Mutes the track with this index, or hears it again.
    Mute(usize),
    /// Hears only the track with this index, or all again.
    Solo(usize),
    HearAll,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Motion {
    /// Running up to the position without sound.
    #[default]
    Seeking,
    Playing,
    Paused,
    /// After the last song.
    Ended,
}

#[derive(Clone)]
pub struct TrackState {
    pub name: String,
    pub is_muted: bool,
}

/// What is sounding.
#[derive(Clone, Default)]
pub struct Moment {
    pub notes: Vec<Note>,
    /// The largest sample.
    pub peak: u16,
}

/// The player's state, for a screen to draw.
#[derive(Clone, Default)]
pub struct Panel {
    pub song: usize,
    pub motion: Motion,
    /// The position of the sample that the device is playing.
    pub seconds: f64,
    pub moment: Moment,
    pub views: Vec<View>,
    pub view: Option<View>,
    pub tracks: Vec<TrackState>,
    pub underruns: u64,
    /// The latest error, to show to the user.
    pub message: Option<String>,
}
