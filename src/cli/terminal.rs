//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

use serde_json::Value;

use crate::Result;
use crate::report::printable;

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
}

impl Terminal {
    /// Prints a result in the form that the user asked for.
    pub fn print(self, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> Result<()> {
        let output = if self.json { format!("{:#}\n", json()) } else { text() };
        Ok(stdout().write_all(output.as_bytes())?)
    }
}

pub fn complain(error: &dyn Display) {
    remark(&format!("error: {error}"));
}

pub fn remark(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{}", printable(text));
}
