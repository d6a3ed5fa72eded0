//! Gathers the verdicts of `compare`, `verify` and `diff`, and delivers them.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::terminal::complain;
use super::{Status, Terminal, batch};
use crate::error::{Result, bail};
use crate::harness::{Finding, Inquiry, Output, Verdict};
use crate::report::{findings_html, findings_json, findings_junit, findings_text};
use crate::trace::Kind;

/// Plots and clips take a second and a megabyte or two each.
const MAX_EXHIBITS: usize = 8;

#[derive(clap::Args)]
pub struct Verdicts {
    /// Only these kinds of event, such as write,mix [default: all]
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    kinds: Option<Vec<Kind>>,
    /// Also write a page that shows and plays the differences
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Replace a report that exists
    #[arg(long)]
    force: bool,
}

impl Verdicts {
    pub fn wants_report(&self) -> bool {
        self.report.is_some()
    }

    /// Has `judge` find on each of `items`, and prints and writes what it found. No report takes
    /// the place of one of `inputs`. `skipped` is the status of a skipped golden.
    pub fn deliver<T: Sync>(
        &self,
        terminal: Terminal,
        (inputs, skipped): (&[&Path], Status),
        items: &[T],
        judge: impl Fn(&T, Inquiry) -> Finding + Sync,
    ) -> Result<Status> {
        if self.report.is_some() && self.report == self.junit {
            bail!("--report and --junit name the same file");
        }
        let output = |path: &Option<PathBuf>| {
            path.as_ref().map(|it| Output::new(it, self.force, inputs)).transpose()
        };
        let (report, junit) = (output(&self.report)?, output(&self.junit)?);

        let inquiry = Inquiry {
            kinds: self.kinds.as_deref(),
            with_exhibit: report.is_some() && items.len() == 1,
        };
        let mut findings = batch::run(items, |item| judge(item, inquiry));
        if report.is_some() && items.len() > 1 {
            let differing =
                (0..items.len()).filter(|&index| findings[index].verdict() == Verdict::Different);
            let shown: Vec<usize> = differing.take(MAX_EXHIBITS).collect();
            let again = batch::run(&shown, |&index| {
                judge(&items[index], Inquiry { with_exhibit: true, ..inquiry })
            });
            // A program that passes only at its second try has still failed.
            let confirmed =
                shown.into_iter().zip(again).filter(|it| it.1.verdict() == Verdict::Different);
            confirmed.for_each(|(index, finding)| findings[index] = finding);
        }

        // The files come first, since a reader of standard output may stop early.
        let write = |output: Option<Output>, text: &dyn Fn() -> String| {
            output.map(|it| it.write(|file| Ok(file.write_all(text().as_bytes())?))).transpose()
        };
        let written = write(report, &|| findings_html(&findings, &command()))
            .and(write(junit, &|| findings_junit(&findings)));
        // As text, the error of a lone item is said once, on standard error.
        if terminal.json || !matches!(&findings[..], [only] if only.error.is_some()) {
            terminal.print(|| findings_text(&findings), || findings_json(&findings))?;
        }
        for finding in &findings {
            let Some(error) = &finding.error else { continue };
            // What `diff` compares is no item, and its errors name their files.
            if inputs.contains(&Path::new(&finding.id)) {
                complain(error);
            } else {
                complain(&format_args!("item {}: {error}", finding.id));
            }
        }
        written?;
        let status = |finding: &Finding| match finding.verdict() {
            Verdict::Same => Status::Same,
            Verdict::Different => Status::Different,
            Verdict::Skipped => skipped,
            Verdict::Error => Status::Trouble,
        };
        Ok(findings.iter().map(status).max().unwrap_or(Status::Trouble))
    }
}

/// This process's arguments, as a shell would take them.
fn command() -> String {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    let words = ["earwitness"].into_iter().chain(arguments.iter().map(String::as_str));
    // It fails only on a NUL, which no argument can hold.
    shlex::try_join(words).unwrap_or_default()
}
