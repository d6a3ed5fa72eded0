//! The one error type: a cause, and the places that lead to it.

use std::fmt::Display;
use std::io;

/// Why something could not be done. It reads `file: place: cause`.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    io_kind: Option<io::ErrorKind>,
}

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with this cause and no place yet.
    pub fn new(cause: impl Display) -> Self {
        Self { message: cause.to_string(), io_kind: None }
    }

    /// Puts a place ahead of the message.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// What the operating system reported, if the cause lies there.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self { message: error.to_string(), io_kind: Some(error.kind()) }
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

/// Returns an [`Error`] with a formatted cause.
macro_rules! bail {
    ($($cause:tt)*) => {
        return Err($crate::Error::new(format!($($cause)*)))
    };
}
pub(crate) use bail;
