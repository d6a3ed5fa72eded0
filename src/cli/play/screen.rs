//! Takes the terminal over while the player plays, and gives it back however that ends.

use std::io::{self, stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use ratatui::crossterm::event::{self, Event};
use ratatui::crossterm::terminal::{LeaveAlternateScreen, disable_raw_mode};
use ratatui::crossterm::{cursor, execute};

use super::draw::draw;
use super::ending::Ending;
use super::keys::{Cursor, KeyAction};
use crate::Result;
use crate::audio::AudioOutput;
use crate::cli::Status;
use crate::cli::terminal::complain;
use crate::harness::player::{Panel, Player, PlayerCommand, Song};

const REDRAW: Duration = Duration::from_millis(33);

/// Runs when dropped, so also on an early return or a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// The player stays on this thread, as SDL's device must. The screen has its own, so that neither
/// waits for the other.
pub fn run(songs: &[Song], speaker: AudioOutput, rate: u32) -> Result<Status> {
    let ending = Ending::watch()?;
    let (panel, is_over) = (Mutex::new(Panel::default()), AtomicBool::new(false));
    let panel = || panel.lock().unwrap_or_else(PoisonError::into_inner);
    let (sender, commands) = channel();
    let mut player = Player::new(songs, speaker, rate);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| Song::measure_all(songs, &is_over));
        let screen = scope.spawn(|| {
            let (sender, is_on) = (sender, || !is_over.load(Relaxed) && ending.signal().is_none());
            interact(songs, &sender, || is_on().then(|| panel().clone()))
        });
        let playing = {
            let _end = Finally(|| is_over.store(true, Relaxed));
            player.run(&commands, |now| panel().clone_from(now))
        };
        playing.and(screen.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    player.failures.iter().for_each(|failure| complain(failure));
    ending.obey()?;
    outcome.map(|()| if player.failures.is_empty() { Status::Same } else { Status::Trouble })
}

/// Draws and takes keys, until the user quits or there is no `panel`.
fn interact(
    songs: &[Song],
    player: &Sender<PlayerCommand>,
    panel: impl Fn() -> Option<Panel>,
) -> Result<()> {
    let _restore = Finally(restore);
    // Dropping it would show the cursor, and panic if standard error has gone with the terminal.
    let mut terminal = ManuallyDrop::new(ratatui::try_init()?);
    let (events, mut cursor) = (read_events(), Cursor::default());
    while let Some(panel) = panel() {
        cursor.follow(&panel);
        terminal.draw(|frame| draw(frame, songs, &panel, &mut cursor))?;
        if let Ok(event) = events.recv_timeout(REDRAW)
            && let Event::Key(key) = event?
            && key.is_press()
        {
            match cursor.press(key, songs.len(), &panel) {
                Some(KeyAction::Quit) => break,
                // A player that has stopped reports its own error.
                Some(KeyAction::Player(command)) => drop(player.send(command)),
                None => {}
            }
        }
    }
    Ok(())
}

/// Reads on a thread that nothing waits for. Whatever its timeout, crossterm does not return from
/// a terminal that has hung up, or from half an escape sequence.
fn read_events() -> Receiver<io::Result<Event>> {
    let (sender, events) = channel();
    std::thread::spawn(move || {
        loop {
            let event = event::read();
            let is_last = event.is_err();
            if sender.send(event).is_err() || is_last {
                break;
            }
        }
    });
    events
}

/// A terminal that has gone needs no restoring, and there is nobody left to tell.
fn restore() {
    let _ = disable_raw_mode();
    let _ = execute!(stdout(), LeaveAlternateScreen, cursor::Show);
}
