//! The one error type: a kind for programs, and a message for people.

use std::fmt::Display;
use std::io;

/// Why something could not be done. Its message reads `file: place: cause`.
///
/// ```
/// use earwitness::ErrorKind;
/// use earwitness::harness::Library;
///
/// let error = Library::open_path("missing.gba").err().unwrap();
/// assert_eq!(error.kind(), ErrorKind::Io(std::io::ErrorKind::NotFound));
/// assert!(error.to_string().starts_with("missing.gba: "));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a trace or a value is damaged or malformed.
    InvalidInput,
    /// The operating system could not read or write something.
    Io(io::ErrorKind),
    /// No driver recognises the files, or no platform the trace.
    NotRecognised,
    /// The game has no item with that id.
    NoSuchItem,
    /// An option does not apply, or options contradict each other.
    Usage,
    /// The input is in order, but no engine, model or format is there to do this with it.
    Unsupported,
    /// The input is past a stated limit.
    Limit,
    /// The game's own code crashed or hung on the emulator, or needs what the emulator lacks.
    Emulation,
    /// The two sides cannot be compared, or not in all that was asked for.
    NotComparable,
    /// A program that was run as a port failed or stalled.
    PortFailed,
    /// An output would replace an input, or a file that exists.
    OutputRefused,
}

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error of the kind [`ErrorKind::InvalidInput`], with this cause and no place yet.
    pub fn new(cause: impl Display) -> Self {
        Self::of_kind(ErrorKind::InvalidInput, cause)
    }

    /// An error with this cause and no place yet.
    pub fn of_kind(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, message: cause.to_string() }
    }

    /// Puts a place ahead of the message.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the operating system reported, if the cause lies there.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        if let ErrorKind::Io(kind) = self.kind { Some(kind) } else { None }
    }
}

impl From<io::Error> for Error {
    /// An error of ours that has passed through a reader comes back as it was.
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::of_kind(ErrorKind::Io(error.kind()), error))
    }
}

/// [`Error::at`] for results.
pub(crate) trait Place<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Place<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }
}

/// Returns an [`Error`] with a formatted cause. The name of an [`ErrorKind`] may come first.
macro_rules! bail {
    ($kind:ident, $($cause:tt)*) => {
        return Err($crate::Error::of_kind($crate::ErrorKind::$kind, format!($($cause)*)))
    };
    ($($cause:tt)*) => {
        return Err($crate::Error::new(format!($($cause)*)))
    };
}
pub(crate) use bail;
