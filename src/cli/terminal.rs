//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

use serde_json::Value;

use super::Status;
use crate::Result;
use crate::harness::{Finding, Verdict};
use crate::report::{findings_json, findings_text, printable};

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

    /// Prints verdicts and returns their status. `skipped` is that of a skipped golden.
    pub fn verdicts(self, findings: &[Finding], skipped: Status) -> Result<Status> {
        self.print(|| findings_text(findings), || findings_json(findings))?;
        for finding in findings {
            if let Some(error) = &finding.error {
                complain(&format_args!("item {}: {error}", finding.id));
            }
        }
        let status = |finding: &Finding| match finding.verdict() {
            Verdict::Same => Status::Same,
            Verdict::Different => Status::Different,
            Verdict::Skipped => skipped,
            Verdict::Error => Status::Trouble,
        };
        Ok(findings.iter().map(status).max().unwrap_or(Status::Trouble))
    }
}

pub fn complain(error: &dyn Display) {
    remark(&format!("error: {error}"));
}

pub fn remark(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{}", printable(text));
}
