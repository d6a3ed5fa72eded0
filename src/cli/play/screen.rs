//! Takes the terminal over while the deck plays, and gives it back however that ends.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ratatui::crossterm::event::{self, Event};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::draw::draw;
use super::keys::{Cursor, Wish};
use crate::Result;
use crate::audio::Speaker;
use crate::cli::Status;
use crate::cli::terminal::complain;
use crate::harness::deck::{Command, Deck, Panel, Song};

const REDRAW: Duration = Duration::from_millis(33);

/// Runs when dropped, so also on an early return or a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// The deck stays on this thread, as SDL's device must. The screen has its own, so that neither
/// waits for the other.
pub fn run(songs: &[Song], speaker: Speaker, rate: u32) -> Result<Status> {
    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
    }
    let (panel, is_over) = (Mutex::new(Panel::default()), AtomicBool::new(false));
    let panel = || panel.lock().unwrap_or_else(PoisonError::into_inner);
    let (sender, commands) = channel();
    let mut deck = Deck::new(songs, speaker, rate);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| Song::measure_all(songs, &is_over));
        let screen = scope.spawn(|| {
            let (sender, is_on) = (sender, || !is_over.load(Relaxed) && signal.load(Relaxed) == 0);
            interact(songs, &sender, || is_on().then(|| panel().clone()))
        });
        let played = {
            let _end = Finally(|| is_over.store(true, Relaxed));
            deck.run(&commands, |now| panel().clone_from(now))
        };
        played.and(screen.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    deck.failures.iter().for_each(|failure| complain(failure));
    if let number @ 1.. = signal.load(Relaxed) {
        // A shell tells by the way that a process dies whether to go on with its script.
        signal_hook::low_level::emulate_default_handler(number as i32)?;
    }
    outcome.map(|()| if deck.failures.is_empty() { Status::Same } else { Status::Trouble })
}

/// Draws and takes keys, until the user quits or there is no `panel`.
fn interact(
    songs: &[Song],
    deck: &Sender<Command>,
    panel: impl Fn() -> Option<Panel>,
) -> Result<()> {
    let _restore = Finally(ratatui::restore);
    let (mut terminal, mut cursor) = (ratatui::try_init()?, Cursor::default());
    while let Some(panel) = panel() {
        cursor.follow(&panel);
        terminal.draw(|frame| draw(frame, songs, &panel, &mut cursor))?;
        if event::poll(REDRAW)?
            && let Event::Key(key) = event::read()?
            && key.is_press()
        {
            match cursor.press(key, songs.len(), &panel) {
                Some(Wish::Quit) => break,
                // A deck that has stopped reports its own error.
                Some(Wish::Deck(command)) => drop(deck.send(command)),
                None => {}
            }
        }
    }
    Ok(())
}
