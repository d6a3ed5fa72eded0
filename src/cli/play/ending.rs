//! What ends the player from outside: a signal, or the loss of its terminal.

use std::io::{IsTerminal, stdin, stdout};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{sleep, spawn};
use std::time::Duration;

#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGQUIT};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Result;

/// The first stands for the loss of the terminal too.
#[cfg(unix)]
const SIGNALS: &[i32] = &[SIGHUP, SIGINT, SIGQUIT, SIGTERM];
#[cfg(not(unix))]
const SIGNALS: &[i32] = &[SIGTERM, SIGINT];
const POLL: Duration = Duration::from_millis(100);
/// The time that the player has to restore the terminal and stop. It may be stuck in a write to a
/// terminal that takes no more, or busy measuring a long trace.
const GRACE: Duration = Duration::from_secs(2);

/// Whether standard input and output are a terminal. One that has hung up no longer is.
pub fn has_terminal() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

/// The number of the signal that has come, or 0.
#[derive(Clone)]
pub struct Ending(Arc<AtomicUsize>);

impl Ending {
    /// Catches the signals from now on.
    pub fn watch() -> Result<Self> {
        let ending = Self(Arc::default());
        for &number in SIGNALS {
            signal_hook::flag::register_usize(number, ending.0.clone(), number as usize)?;
        }
        let watched = ending.clone();
        spawn(move || {
            while watched.signal().is_none() {
                sleep(POLL);
            }
            sleep(GRACE);
            watched.obey()
        });
        Ok(ending)
    }

    /// The signal to die of. SIGHUP reaches only some of a terminal's processes, so we look too.
    pub fn signal(&self) -> Option<i32> {
        match self.0.load(Relaxed) {
            0 => (!has_terminal()).then_some(SIGNALS[0]),
            number => Some(number as i32),
        }
    }

    /// Dies of the signal, if there is one: a shell tells by that whether to go on with its script.
    pub fn obey(&self) -> Result<()> {
        Ok(self.signal().map_or(Ok(()), signal_hook::low_level::emulate_default_handler)?)
    }
}
