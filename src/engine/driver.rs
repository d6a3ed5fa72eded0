//! A game's sound code: how its files are recognised and opened.

use super::{File, Game, Platform, Setup, Synth};
use crate::Result;
use crate::trace::{EventNames, Header};

/// A family of games that share their sound code. Add one to a [`Registry`](super::Registry), and
/// its games can be listed, compared, recorded, verified and rendered. `examples/chime.rs` is a
/// whole driver.
pub trait Driver: Sync {
    /// The machine that it runs on.
    fn platform(&self) -> &'static dyn Platform;

    /// What files it opens, for the message when none is recognised.
    fn accepts(&self) -> &'static str;

    /// What it looks for in a folder, such as "cue sheet". With `None` it is never given a folder.
    fn seeks_in_folders(&self) -> Option<&'static str> {
        None
    }

    /// What the user should give in place of `file`, which no driver recognises.
    fn advice(&self, _file: &File) -> Option<String> {
        None
    }

    /// Opens `files`, or returns `None` if they are not this driver's. It must refuse options that
    /// it would ignore, with [`Setup::allow_only`].
    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>>;

    /// Its bundled demo, or `None` if it has none or `setup` has another driver's options.
    fn demo(&self, _setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        Ok(None)
    }

    /// The game that made a trace, from those of `files` and the bundled ones that have the hashes
    /// in its header. `None` if the trace is another driver's, or if too many files are missing
    /// for any engine to run. The header gives the game's options; `setup` has only those that
    /// cannot change a trace.
    fn reopen(
        &self,
        header: &Header,
        files: &[File],
        setup: &Setup,
    ) -> Result<Option<Box<dyn Game>>>;

    /// The sound of a trace that only cues recorded music, which is sought in `files`. `None`
    /// leaves the trace to the platform's sound hardware.
    fn synth(
        &self,
        _header: &Header,
        _files: &[File],
        _rate: u32,
    ) -> Result<Option<Box<dyn Synth>>> {
        Ok(None)
    }

    /// Names for a trace's state fields and tracks, where no game is at hand. `None` leaves the
    /// trace to the platform's register names.
    fn event_names(&self, _header: &Header) -> Option<Box<dyn EventNames>> {
        None
    }
}
