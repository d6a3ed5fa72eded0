//! The targets and their seeds, which CI's quick tests share.

#[path = "../tests/cli/disks.rs"]
#[expect(dead_code, reason = "the command-line tests use the rest")]
mod disks;
#[path = "../tests/hostile/seeds.rs"]
mod seeds;
#[path = "../tests/hostile/targets.rs"]
pub mod targets;
#[path = "../tests/cli/wad.rs"]
#[expect(dead_code, reason = "the command-line tests use the rest")]
mod wad;

use std::fs;
use std::path::Path;

/// Prepares a run: puts the target's seeds into its corpus, and runs each once.
pub fn prepare(name: &str) {
    // libFuzzer's panic hook aborts, even on a panic that the library turns into an error.
    earwitness::audio::silence_decoder_panics();
    let target = seeds::TARGETS.into_iter().find(|target| target.name == name).unwrap();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in (target.seeds)().into_iter().enumerate() {
        let _ = (target.run)(&seed);
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}
