//! Gathers the verdicts of `compare`, `verify` and `diff`, and delivers them.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::args::CriteriaArgs;
use super::terminal::complain;
use super::{Status, Terminal, batch};
use crate::error::{Error, Result, bail};
use crate::harness::{CompareOptions, ItemResult, Output, Verdict};
use crate::report::{is_report, results_html, results_json, results_junit, results_text};
use crate::trace::Criteria;

/// Plots and clips take a second and a megabyte or two each.
const MAX_PLOTTED_ITEMS: usize = 8;

#[derive(clap::Args)]
pub struct Verdicts {
    /// Also write a page that shows and plays the differences
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Put clips of the sound into the page for a match too. They hold the game's music
    #[arg(long, requires = "report")]
    clips: bool,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Replace a report that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    criteria: CriteriaArgs,
}

/// Runs the comparisons of a command, once it has opened its inputs.
pub struct Judge<'a>(&'a Verdicts, Criteria);

/// What a [`Judge`] found, and the page and the JUnit file to write it to.
pub struct Judged {
    item_results: Vec<ItemResult>,
    files: [Option<Output>; 2],
    /// Whether an error must be given its finding's id. Those about two files name them already.
    pub are_items: bool,
}

impl Verdicts {
    pub fn wants_report(&self) -> bool {
        self.report.is_some()
    }

    /// Calls `run` to make the comparisons, and prints and writes what it found. `skipped` is the status
    /// of a skipped golden.
    pub fn deliver(
        &self,
        terminal: Terminal,
        skipped: Status,
        run: impl FnOnce(&Judge) -> Result<Judged>,
    ) -> Result<Status> {
        self.retract(&Error::new("the run did not finish"))?;
        // The first error is the one to report, and the earlier verdicts are gone already.
        let Judged { item_results, files, are_items } = self
            .criteria
            .read()
            .and_then(|criteria| run(&Judge(self, criteria)))
            .inspect_err(|error| drop(self.retract(error)))?;
        // The files come first, since a reader of standard output may stop early.
        let written = write(files, &item_results);
        // As text, the error of a lone item is said once, on standard error.
        if terminal.json || !matches!(&item_results[..], [only] if only.error.is_some()) {
            let terminal = self.paths().into_iter().flatten().fold(terminal, Terminal::beside);
            terminal.print(|| results_text(&item_results), || results_json(&item_results))?;
        }
        for item_result in &item_results {
            let Some(error) = &item_result.error else { continue };
            if are_items {
                complain(&format_args!("item {}: {error}", item_result.id));
            } else {
                complain(error);
            }
        }
        written?;
        let status = |item_result: &ItemResult| match item_result.verdict() {
            Verdict::Same => Status::Same,
            Verdict::Different => Status::Different,
            Verdict::Skipped => skipped,
            Verdict::Error => Status::Trouble,
        };
        Ok(item_results.iter().map(status).max().unwrap_or(Status::Trouble))
    }

    fn paths(&self) -> [Option<&Path>; 2] {
        [self.report.as_deref(), self.junit.as_deref()]
    }

    /// Whether `path` holds an earlier run's report, which `--force` replaces. That is no input,
    /// even if it was opened in a search of its folder.
    fn is_outdated(&self, path: &Path) -> bool {
        const HEAD_BYTES: u64 = 16 << 10;
        let mut head = Vec::new();
        self.force
            && path.is_file()
            && !Output::is_stream(path)
            && std::fs::File::open(path)
                .and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head))
                .is_ok()
            && is_report(&head)
    }

    /// Puts `cause` in the place of an earlier run's verdicts, which would be read as this run's.
    /// Any other file is left alone: this run may not have got far enough to know it as an input.
    fn retract(&self, cause: &Error) -> Result<()> {
        let [report, junit] = self
            .paths()
            .map(|path| path.filter(|it| self.is_outdated(it)).map(Output::update).transpose());
        let item_result = ItemResult::new("earwitness".to_owned(), |_| Err(Error::new(cause)));
        write([report?, junit?], &[item_result])
    }

    fn outputs(&self) -> Result<[Option<Output>; 2]> {
        let output = |path: &Path| {
            if self.is_outdated(path) {
                Output::update(path)
            } else {
                Output::new(path, self.force, &[])
            }
        };
        let [report, junit] = self.paths().map(|path| path.map(output).transpose());
        match [report?, junit?] {
            [Some(report), Some(junit)] if report.is_same_file(&junit) => {
                bail!(Usage, "--report and --junit name the same file")
            }
            outputs => Ok(outputs),
        }
    }
}

impl Judge<'_> {
    /// Calls `judge` for each of `items`, in parallel.
    pub fn each<T: Sync>(
        &self,
        items: &[T],
        judge: impl Fn(&T, CompareOptions) -> ItemResult + Sync,
    ) -> Result<Judged> {
        let (options, files) = (self.0, self.0.outputs()?);
        let compare_options = CompareOptions {
            kinds: options.criteria.kinds.as_deref(),
            criteria: &self.1,
            with_report_data: options.wants_report() && items.len() == 1,
        };
        let mut item_results = batch::run(items, |item| judge(item, compare_options));
        if options.wants_report() && items.len() > 1 {
            let with = |verdict| {
                let item_results = &item_results;
                (0..items.len()).filter(move |&index| item_results[index].verdict() == verdict)
            };
            let matches = with(Verdict::Same).filter(|_| options.clips);
            let shown: Vec<usize> =
                with(Verdict::Different).chain(matches).take(MAX_PLOTTED_ITEMS).collect();
            let again = batch::run(&shown, |&index| {
                judge(&items[index], CompareOptions { with_report_data: true, ..compare_options })
            });
            for (index, again) in shown.into_iter().zip(again) {
                // A program that passes only at its second try has still failed.
                if again.verdict() == item_results[index].verdict() {
                    item_results[index] =
                        ItemResult { updated: item_results[index].updated, ..again };
                }
            }
        }
        for report_data in
            item_results.iter_mut().flat_map(|item_result| &mut item_result.report_data)
        {
            report_data.has_clips |= options.clips;
        }
        Ok(Judged { item_results, files, are_items: true })
    }
}

/// Writes the page and the JUnit file. A fault in one does not keep the other from being written.
fn write([report, junit]: [Option<Output>; 2], item_results: &[ItemResult]) -> Result<()> {
    let write = |output: Option<Output>, text: &dyn Fn() -> String| {
        output.map_or(Ok(()), |it| it.write(|file| Ok(file.write_all(text().as_bytes())?)))
    };
    write(report, &|| results_html(item_results, &command()))
        .and(write(junit, &|| results_junit(item_results)))
}

/// This process's arguments, as a shell would take them.
fn command() -> String {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    let words = ["earwitness"].into_iter().chain(arguments.iter().map(String::as_str));
    // It fails only on a NUL, which no argument can hold.
    shlex::try_join(words).unwrap_or_default()
}
