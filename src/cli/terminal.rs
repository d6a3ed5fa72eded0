//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use serde_json::Value;

use crate::Result;
use crate::harness::Output;
use crate::text::{printable, printable_json};

/// The exit status, as `diff` has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Same = 0,
    Different = 1,
    Trouble = 2,
}

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
    /// Whether an output file goes to standard output, which must then hold nothing else.
    pub is_stdout_taken: bool,
}

impl Terminal {
    /// The terminal of a command that writes a file to `path`.
    pub fn beside(self, path: &Path) -> Self {
        Self { is_stdout_taken: self.is_stdout_taken || Output::is_stdout(path), ..self }
    }

    /// Prints a result in the form that the user asked for.
    pub fn print(self, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> Result<()> {
        let output = if self.json {
            printable_json(&format!("{:#}\n", json())).into_owned()
        } else {
            text()
        };
        let stream: &mut dyn Write =
            if self.is_stdout_taken { &mut stderr() } else { &mut stdout() };
        Ok(stream.write_all(output.as_bytes())?)
    }
}

pub fn complain(error: &dyn Display) {
    remark(&format!("error: {error}"));
}

pub fn remark(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{}", printable(text));
}
