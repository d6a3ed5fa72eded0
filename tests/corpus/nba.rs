//! nba-emu/hw-test: the cartridges that need neither a picture nor keys.

use crate::cartridge;

/// The console's tile map: 32 entries a line, each with a character in its low byte.
const TEXT: u32 = 0x0600_2000;
const FRAMES: u64 = 30;

/// Each cartridge, how many of its cases pass, and the names of those that fail.
const CARTRIDGES: [(&str, usize, &[&str]); 9] = [
    ("128kb-boundary", 18, &[]),
    ("burst-into-tears", 3, &[]),
    ("force-nseq-access", 2, &[]),
    // A halt begins between instructions here, but DMA can start one in the middle of a branch.
    ("haltcnt", 5, &["HALTCNT CPUSET DMA"]),
    ("irq-delay", 3, &[]),
    ("latch", 3, &[]),
    ("reload", 7, &[]),
    ("start-delay", 1, &[]),
    ("start-stop", 2, &[]),
];

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn only_the_known_cases_fail() {
    let mut surprises = Vec::new();
    for (name, passes, failing) in CARTRIDGES {
        let mut machine = cartridge::run(&format!("nba/{name}.gba"), FRAMES).unwrap();
        let text = cartridge::read_bytes(&mut machine, (TEXT..).step_by(2).take(32 * 20));
        let lines: Vec<_> = text.chunks(32).map(String::from_utf8_lossy).collect();
        let cases =
            |verdict| lines.iter().filter_map(move |line| Some(line.split_once(verdict)?.0));
        if cases(": PASS").count() != passes || !cases(": FAIL").eq(failing.iter().copied()) {
            let lines = lines.iter().map(|line| line.trim_matches([' ', '\0']));
            surprises.push(format!("{name}: {}", lines.collect::<Vec<_>>().join("|")));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}
