//! Timing that the benchmarks share.

use std::time::Instant;

/// The least seconds of `runs` runs of each, taken in turn so that a busy spell hits all alike.
pub fn least_of<const N: usize>(runs: usize, works: [&dyn Fn(); N]) -> [f64; N] {
    let mut least = [f64::MAX; N];
    for (index, work) in (0..runs).flat_map(|_| works.iter().enumerate()) {
        let start = Instant::now();
        work();
        least[index] = least[index].min(start.elapsed().as_secs_f64());
    }
    least
}
