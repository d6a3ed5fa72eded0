//! The sound unit: four PSG channels, two sample FIFOs and a DAC.
//!
//! The machine keeps only what code can observe and reports the rest as events. The waveforms
//! exist only in the chip model, which is fed those events.

mod chip;
mod fifo;
mod psg;
mod registers;

pub use chip::{MIX_LATENCY_SAMPLES, SoundChip};
pub use psg::Psg;
pub use registers::SoundRegisters;

use crate::cpu::arm::Width;
use crate::trace::{Body, Event, Fifo, Write};
use fifo::{Queue, Run};
use registers::{SOUNDCNT_H_HIGH, bytes_of};

/// FIFO B follows.
const FIFO_A: u32 = 0x0400_00A0;

/// The sound unit as the bus sees it. FIFO A is index 0 and B is 1.
#[derive(Clone)]
pub struct Sound {
    psg: Psg,
    queues: [Queue; 2],
    runs: [Run; 2],
    events: Vec<Event>,
}

impl Sound {
    pub fn new() -> Self {
        Self {
            psg: Psg::new(),
            queues: Default::default(),
            runs: [Fifo::A, Fifo::B].map(Run::new),
            events: Vec::new(),
        }
    }

    pub fn read(&mut self, t: u64, addr: u32) -> u16 {
        self.psg.advance(t);
        u16::from_le_bytes([self.psg.read8(addr), self.psg.read8(addr + 1)])
    }

    /// While the master enable is off, the FIFOs are held empty and drop what is written.
    pub fn write(&mut self, t: u64, addr: u32, width: Width, value: u32) {
        if let Some(offset) = addr.checked_sub(FIFO_A) {
            self.queues[offset as usize / 4].push(offset & 3, width, value);
        } else {
            self.psg.advance(t);
            for (addr, byte) in bytes_of(addr, width.bytes() as u8, value) {
                self.psg.write8(addr, byte);
                for (fifo, queue) in self.queues.iter_mut().enumerate() {
                    if addr == SOUNDCNT_H_HIGH && byte & 8 << (4 * fifo) != 0 {
                        queue.clear();
                    }
                }
            }
        }
        if !self.psg.registers().enabled() {
            self.queues.iter_mut().for_each(Queue::clear);
        }
    }

    /// Plays a sample from each FIFO whose timer has a bit in `overflowed`, and returns the
    /// addresses of those that ask for DMA.
    pub fn clock_fifos(&mut self, t: u64, overflowed: u16) -> [Option<u32>; 2] {
        [0, 1].map(|fifo| {
            let registers = self.psg.registers();
            if !registers.enabled() || overflowed >> registers.fifo_timer(fifo) & 1 == 0 {
                return None;
            }
            let hungry = self.queues[fifo].wants_dma();
            if let Some(sample) = self.queues[fifo].pop() {
                self.runs[fifo].push(t, sample, &mut self.events);
            }
            hungry.then_some(FIFO_A + 4 * fifo as u32)
        })
    }

    pub fn report(&mut self, t: u64, write: Write) {
        self.events.push(Event::at(t, Body::Write(write)));
    }

    /// The next cycle at which a run of samples is too old to keep open.
    pub fn next_report(&self) -> u64 {
        self.runs[0].close_at().min(self.runs[1].close_at())
    }

    pub fn report_due(&mut self, t: u64) {
        for run in self.runs.iter_mut().filter(|run| run.close_at() <= t) {
            run.close(t, &mut self.events);
        }
    }

    pub fn take_events(&mut self, t: u64, into: &mut Vec<Event>) {
        for run in &mut self.runs {
            run.close(t, &mut self.events);
        }
        into.append(&mut self.events);
    }
}
