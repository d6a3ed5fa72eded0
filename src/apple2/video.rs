//! Where the video's scanner is. No picture is made, but a program can see the scanner: at $C019,
//! and on the floating bus, which holds the byte that the video has just fetched.
//!
//! Cycle 0 begins the horizontal blanking before the first visible line. Evidence: the counters and
//! the address bits are as in Sather, "Understanding the Apple IIe", chapters 3 and 5.

use super::memory::Memory;
use super::switches::{Switch, Switches};

const LINE_CYCLES: u64 = 65;
const VISIBLE_LINES: u64 = 192;
/// The horizontal counter's value at the first visible byte.
const FIRST_VISIBLE: u16 = 24;

#[derive(Clone, Copy)]
pub(super) struct Scanner {
    lines: u64,
}

impl Scanner {
    pub fn new(is_pal: bool) -> Self {
        Self { lines: if is_pal { 312 } else { 262 } }
    }

    pub fn is_in_vertical_blanking(self, now: u64) -> bool {
        now / LINE_CYCLES % self.lines >= VISIBLE_LINES
    }

    /// The address in main RAM that the video fetches in this cycle.
    pub fn address(self, now: u64, switches: Switches, is_iie: bool) -> u16 {
        // The horizontal counter is 0 twice. The vertical one starts again below 256, by as many
        // lines as the frame has beyond 256.
        let horizontal = (now % LINE_CYCLES).saturating_sub(1) as u16;
        let line = now / LINE_CYCLES % self.lines;
        let vertical = if line < 256 { line } else { line + 256 - self.lines } as u16;
        let third = vertical >> 6;
        let sum = (13 + (horizontal >> 3) + 5 * third) & 15;
        let in_page = horizontal & 7 | sum << 3 | (vertical >> 3 & 7) << 7;

        let is_on = |switch| switches.is_on(switch);
        let page = 1 + u16::from(is_on(Switch::Page2) && !is_on(Switch::Store80));
        let is_text = is_on(Switch::Text) || is_on(Switch::Mixed) && vertical & 0xA0 == 0xA0;
        if is_on(Switch::HighResolution) && !is_text {
            page << 13 | (vertical & 7) << 10 | in_page
        } else {
            // Quirk: before the IIe, horizontal blanking adds $1000.
            page << 10 | in_page | u16::from(!is_iie && horizontal < FIRST_VISIBLE) << 12
        }
    }
}

/// See [`Machine::screen_text`](super::Machine::screen_text).
pub(super) fn text(memory: &Memory) -> Vec<String> {
    let is_on = |switch| memory.switches().is_on(switch);
    if !is_on(Switch::Text) || is_on(Switch::Columns80) || is_on(Switch::Page2) {
        return Vec::new();
    }
    // Below $80 are the inverse and flashing forms of 64 characters.
    let character = |byte: u8| match byte & if byte < 0x80 { 0x3F } else { 0x7F } {
        letter @ ..0x20 => char::from(letter | 0x40),
        code => char::from(code.min(b'~')),
    };
    let line = |row: u16| {
        let cells =
            (0..40).map(|column| memory.main(0x400 + row % 8 * 0x80 + row / 8 * 40 + column));
        cells.map(character).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    (0..24).map(line).filter(|line| !line.is_empty()).collect()
}
