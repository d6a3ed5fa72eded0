//! The targets and their seeds, which CI's quick tests share.

#[path = "../tests/hostile/seeds.rs"]
mod seeds;
#[path = "../tests/hostile/targets.rs"]
pub mod targets;
#[path = "../tests/cli/wad.rs"]
#[expect(dead_code, reason = "the command-line tests use the rest")]
mod wad;

use std::fs;
use std::path::Path;

/// Puts a target's seeds into its corpus, and runs each once.
pub fn sow(name: &str) {
    let target = seeds::TARGETS.into_iter().find(|target| target.name == name).unwrap();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in (target.seeds)().into_iter().enumerate() {
        let _ = (target.run)(&seed);
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}
