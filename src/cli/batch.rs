//! Works on many items at once.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

/// Maps `work` over `items` in parallel, with a progress bar where standard error is a terminal.
/// Results keep the order of `items`.
pub fn run<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}  {elapsed}");
    let bar = ProgressBar::new(items.len() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.tick();
    // Items differ a thousandfold in length, so each is a task of its own.
    let results = items.par_iter().with_max_len(1).map(&work).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    results
}
