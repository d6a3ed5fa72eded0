//! Tells when a program has come to rest in a loop, so that its run need not go on.

use super::memory::Region;
use super::{Machine, Stop};

/// A loop that the program can never leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// An instruction jumps to itself.
    Spinning,
    /// It waits for a key, and no press is left.
    WaitingForKey,
}

impl Machine {
    /// How many cycles ago the program last read the keyboard, if no press is left for it.
    pub fn cycles_since_unanswered_key_poll(&self) -> Option<u64> {
        let keyboard = &self.cpu.bus().keyboard;
        (keyboard.polls > 0 && keyboard.is_finished()).then(|| self.now() - keyboard.last_poll)
    }

    /// Whether the CPU is in one of the usual loops that nothing can end.
    pub fn halt(&self) -> Option<Halt> {
        const JMP: u8 = 0x4C;
        let pc = self.cpu.pc();
        let code = |from: u16| [0, 1, 2, 3, 4].map(|offset| self.peek(from.wrapping_add(offset)));
        // LDA or BIT $C000, and a BPL back to it.
        let is_key_loop = |from| matches!(code(from), [0xAD | 0x2C, 0x00, 0xC0, 0x10, 0xFB]);
        let is_in_key_loop = self.cpu.bus().memory.region(pc) == Region::SubstituteRom
            || is_key_loop(pc)
            || is_key_loop(pc.wrapping_sub(3));
        if is_in_key_loop && self.cycles_since_unanswered_key_poll().is_some_and(|age| age < 20) {
            return self.is_still_waiting().then_some(Halt::WaitingForKey);
        }
        let [opcode, low, high, ..] = code(pc);
        (opcode == JMP && u16::from_le_bytes([low, high]) == pc).then_some(Halt::Spinning)
    }

    /// A routine may have just read the last key, or been called just after the keyboard was read.
    fn is_still_waiting(&self) -> bool {
        let mut later = self.clone();
        later.run(self.now() + 1_000) == Ok(Stop::Reached)
            && later.cpu.bus().keyboard.polls > self.cpu.bus().keyboard.polls + 40
            && later.cpu.pc().abs_diff(self.cpu.pc()) < 12
            && later.cpu.bus().toggles.len() == self.cpu.bus().toggles.len()
    }
}
