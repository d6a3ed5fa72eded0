//! The chip's sound, from `nuked-opl3`.

use std::collections::VecDeque;

use nuked_opl3::Opl3Chip;

use super::{BANK, CLOCK};
use crate::audio::Stereo;
use crate::trace::{Body, Event};

/// The chip's own samples a second: 14.318 MHz / 288.
pub const RATE: u32 = 49_716;

/// Turns `write` events into samples at [`RATE`]. An OPL3 that is not told otherwise is an OPL2.
pub struct Opl {
    chip: Box<Opl3Chip>,
    /// The sample ahead of which each is made, its address and its value.
    writes: VecDeque<(u64, u16, u8)>,
    sample: u64,
    /// Until its first write the chip is silent, and is not run.
    is_idle: bool,
}

impl Default for Opl {
    fn default() -> Self {
        Self {
            chip: Box::new(Opl3Chip::new(RATE)),
            writes: VecDeque::new(),
            sample: 0,
            is_idle: true,
        }
    }
}

impl Opl {
    /// Takes the next event of a trace.
    pub fn feed(&mut self, event: &Event) {
        if let (Body::Write(write), Some(t)) = (&event.body, event.t)
            && write.addr < u32::from(2 * BANK)
        {
            self.writes.push_back((CLOCK.samples(t, RATE), write.addr as u16, write.value as u8));
        }
    }

    /// Appends `count` samples.
    pub fn generate(&mut self, count: usize, pcm: &mut Vec<Stereo>) {
        let start = pcm.len();
        pcm.resize(start + count, [0; 2]);
        for sample in &mut pcm[start..] {
            while let Some((_, addr, value)) = self.writes.pop_front_if(|it| it.0 <= self.sample) {
                // Buffered writes come two samples apart, as on an ISA bus and in Chocolate Doom.
                // Without that, a key released and pressed on one tick would not sound again.
                self.chip.write_register_buffered(addr, value);
                self.is_idle = false;
            }
            if !self.is_idle {
                // It fails only for a buffer of fewer than two values.
                let _ = self.chip.generate(sample);
            }
            self.sample += 1;
        }
    }
}
