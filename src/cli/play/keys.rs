//! What the keys do.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::TableState;

use crate::harness::player::{Panel, PlayerCommand};

/// It fits 80 columns.
pub const HELP: &str =
    "space pause  ←→ seek  n/p song  e engine  tab ↑↓ enter  m mute  s solo  q quit";
const SEEK_SECONDS: f64 = 5.0;
const LONG_SEEK_SECONDS: f64 = 30.0;
const PAGE_ROWS: isize = 16;

pub enum KeyAction {
    Quit,
    Player(PlayerCommand),
}

/// The chosen row of each list, and which list the arrows move in.
#[derive(Default)]
pub struct Cursor {
    pub songs: TableState,
    pub tracks: TableState,
    pub is_on_tracks: bool,
    playing: Option<usize>,
}

impl Cursor {
    /// Moves to a song that has begun, unless the user is looking elsewhere in the list.
    pub fn follow(&mut self, panel: &Panel) {
        let before = self.playing.replace(panel.song);
        if self.songs.selected() == before {
            self.songs.select(self.playing);
        }
        if before != self.playing || self.tracks.selected().is_none() {
            self.tracks.select_first();
        }
    }

    pub fn press(&mut self, key: KeyEvent, songs: usize, panel: &Panel) -> Option<KeyAction> {
        let track = self.tracks.selected().filter(|&index| index < panel.tracks.len());
        let mut step = |rows: isize| {
            let (list, count) = if self.is_on_tracks {
                (&mut self.tracks, panel.tracks.len())
            } else {
                (&mut self.songs, songs)
            };
            let row = list.selected().unwrap_or(0).saturating_add_signed(rows);
            list.select(Some(row.min(count.saturating_sub(1))));
            None
        };
        let command = match key.code {
            KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return (letter == 'c').then_some(KeyAction::Quit);
            }
            KeyCode::Char('q') => return Some(KeyAction::Quit),
            KeyCode::Char(' ') => Some(PlayerCommand::Pause),
            KeyCode::Left => Some(PlayerCommand::Seek(-SEEK_SECONDS)),
            KeyCode::Right => Some(PlayerCommand::Seek(SEEK_SECONDS)),
            KeyCode::Char('<') => Some(PlayerCommand::Seek(-LONG_SEEK_SECONDS)),
            KeyCode::Char('>') => Some(PlayerCommand::Seek(LONG_SEEK_SECONDS)),
            KeyCode::Char('n') => Some(PlayerCommand::Skip(1)),
            KeyCode::Char('p') => Some(PlayerCommand::Skip(-1)),
            KeyCode::Char('e') => Some(PlayerCommand::NextView),
            KeyCode::Char('m') => track.map(PlayerCommand::Mute),
            KeyCode::Char('s') => track.map(PlayerCommand::Solo),
            KeyCode::Char('a') => Some(PlayerCommand::HearAll),
            KeyCode::Up | KeyCode::Char('k') => step(-1),
            KeyCode::Down | KeyCode::Char('j') => step(1),
            KeyCode::PageUp => step(-PAGE_ROWS),
            KeyCode::PageDown => step(PAGE_ROWS),
            KeyCode::Home => step(isize::MIN),
            KeyCode::End => step(isize::MAX),
            KeyCode::Enter if self.is_on_tracks => track.map(PlayerCommand::Mute),
            KeyCode::Enter => self.songs.selected().map(PlayerCommand::Play),
            KeyCode::Tab | KeyCode::BackTab => {
                self.is_on_tracks = !self.is_on_tracks;
                None
            }
            _ => None,
        };
        command.map(KeyAction::Player)
    }
}
