//! Remembers every file that this process has opened as an input, so that no output replaces one.
//!
//! Files are known by identity, not by path: links, `..`, letter case and redirections all give one
//! file several names. The record is the process's, since readers at any depth find further files
//! (a cue sheet's tracks, a GSF's libraries), and one that is forgotten would be lost.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

pub(crate) use self::platform::Identity;

fn inputs() -> MutexGuard<'static, HashSet<Identity>> {
    static INPUTS: LazyLock<Mutex<HashSet<Identity>>> = LazyLock::new(Mutex::default);
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens an input.
pub(crate) fn open(path: &Path) -> io::Result<fs::File> {
    note(path);
    fs::File::open(path)
}

/// Opens standard input.
pub(crate) fn stdin() -> io::Stdin {
    note_stdin();
    io::stdin()
}

/// Counts as an input any file that the shell has connected to standard input.
pub(crate) fn note_stdin() {
    inputs().extend(Identity::of_stream(&io::stdin()));
}

/// Counts the file at `path` as an input, although it has not been opened.
pub(crate) fn note(path: &Path) {
    if let Some(identity) = Identity::of(path) {
        inputs().insert(identity);
    }
}

/// Whether `path` leads to an input.
pub(crate) fn is_input(path: &Path) -> bool {
    Identity::of(path).is_some_and(|identity| inputs().contains(&identity))
}

#[cfg(unix)]
mod platform {
    use std::fs;
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;
    use std::time::SystemTime;

    /// What makes a file that file, under any name.
    #[derive(PartialEq, Eq, Hash)]
    pub struct Identity {
        device: u64,
        inode: u64,
        /// A new file may get the inode of one that was deleted.
        created: Option<SystemTime>,
    }

    impl Identity {
        fn new(file: &fs::Metadata) -> Self {
            Self { device: file.dev(), inode: file.ino(), created: file.created().ok() }
        }

        pub fn of(path: &Path) -> Option<Self> {
            Some(Self::new(&fs::metadata(path).ok()?))
        }

        pub fn of_stream(stream: &impl AsFd) -> Option<Self> {
            let file = fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
            Some(Self::new(&file.metadata().ok()?))
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::path::{Path, PathBuf};

    /// The standard library gives no file numbers here, so hard links and redirections are missed.
    #[derive(PartialEq, Eq, Hash)]
    pub struct Identity(PathBuf);

    impl Identity {
        pub fn of(path: &Path) -> Option<Self> {
            path.canonicalize().ok().map(Self)
        }

        pub fn of_stream<T>(_: &T) -> Option<Self> {
            None
        }
    }
}
