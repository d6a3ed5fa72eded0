//! mgba-emu/suite, whose expected values were measured on hardware.
//!
//! Its menu needs keys, so each part is found by its title and called directly.

use earwitness::gba::{FRAME_CYCLES, ROM_BASE, Stop};

use crate::cartridge;

const FILE: &str = "mgba-suite/suite.gba";
const MENU_FRAMES: u64 = 30;
const LIMIT_FRAMES: u64 = 5000;
/// Where the suite logs each group's name and each failure.
const SRAM: u32 = 0x0E00_0000;

/// Checks a part's passes and total, and the groups that have a failure.
fn assert_score(title: &str, score: [u32; 2], failing: &[&str]) {
    let image = crate::read(FILE);
    let find = |bytes: &[u8]| image.windows(bytes.len()).position(|at| at == bytes).unwrap();
    let word = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().unwrap());
    // A `struct TestSuite` begins with a pointer to its title.
    let title_addr = ROM_BASE + find(format!("{title}\0").as_bytes()) as u32;
    let part = find(&title_addr.to_le_bytes());
    let [run, passes, total] = [1, 5, 6].map(|field| word(&image[part + 4 * field..]));

    let mut machine = cartridge::run(FILE, MENU_FRAMES).unwrap();
    machine.begin_call(run, &[]);
    assert_eq!(machine.run(LIMIT_FRAMES * FRAME_CYCLES), Ok(Stop::Returned));
    let counts = [passes, total].map(|addr| word(machine.peek(addr, 4).unwrap()));

    let log = cartridge::read_bytes(&mut machine, SRAM..SRAM + 0x8000);
    let (mut group, mut groups) = ("", Vec::new());
    let log = String::from_utf8_lossy(&log);
    for line in log.lines() {
        if line.ends_with("FAIL") {
            println!("{group}: {line}");
            groups.push(group);
        } else if let Some((_, name)) = line.split_once(": ") {
            group = name;
        }
    }
    groups.dedup();
    assert_eq!((counts, &groups[..]), (score, failing));
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn timing() {
    assert_score("Timing tests", [2020, 2020], &[]);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn timer_count_up() {
    assert_score("Timer count-up tests", [936, 936], &[]);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn timer_irq() {
    assert_score("Timer IRQ tests", [90, 90], &[]);
}
