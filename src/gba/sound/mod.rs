//! The sound unit: four PSG channels, two sample FIFOs and a DAC.
//!
//! The machine keeps only what code can observe and reports the rest as events. The waveforms
//! exist only in the chip model, which is fed those events.
//!
//! The FIFOs are emptied late and in batches. No code can notice until a FIFO asks for DMA or is
//! written.

mod chip;
mod fifo;
mod psg;
mod registers;

pub use chip::{MIX_LATENCY_SAMPLES, SoundChip, shift_noise};
pub use psg::Psg;

use super::NEVER;
use super::timers::Overflows;
use crate::cpu::arm::Width;
use crate::trace::{Body, Event, Fifo, Write};
use fifo::{DacRecorder, FifoQueue};
pub use registers::NR52;
use registers::{SOUNDCNT_H_HIGH, bytes_of};

/// Where FIFOs A and B are written.
pub const FIFOS: [u32; 2] = [0x0400_00A0, 0x0400_00A4];

/// The sound unit as the bus sees it. FIFO A is index 0 and B is 1.
#[derive(Clone)]
pub struct SoundUnit {
    psg: Psg,
    queues: [FifoQueue; 2],
    recorders: [DacRecorder; 2],
    /// The overflows of timers 0 and 1 that have yet to be played.
    clocks: [Overflows; 2],
    events: Vec<Event>,
}

impl SoundUnit {
    pub fn new() -> Self {
        Self {
            psg: Psg::new(),
            queues: Default::default(),
            recorders: [Fifo::A, Fifo::B].map(DacRecorder::new),
            clocks: [Overflows::NONE; 2],
            events: Vec::new(),
        }
    }

    pub fn read(&mut self, t: u64, addr: u32) -> u16 {
        self.psg.advance(t);
        u16::from_le_bytes([self.psg.read8(addr), self.psg.read8(addr + 1)])
    }

    pub fn write(&mut self, t: u64, addr: u32, width: Width, value: u32) {
        if let Some(offset) = addr.checked_sub(FIFOS[0]) {
            return self.push(t, offset as usize / 4, offset & 3, width, value);
        }
        self.play_until(t);
        self.psg.advance(t);
        for (addr, byte) in bytes_of(addr, width.bytes() as u8, value) {
            self.psg.write8(addr, byte);
            for (fifo, queue) in self.queues.iter_mut().enumerate() {
                if addr == SOUNDCNT_H_HIGH && byte & 8 << (4 * fifo) != 0 {
                    queue.clear();
                }
            }
        }
        if !self.psg.registers().enabled() {
            self.queues.iter_mut().for_each(FifoQueue::clear);
        }
    }

    /// Writes a FIFO, `lane` bytes in. While the master enable is off, it is held empty.
    #[inline]
    pub fn push(&mut self, t: u64, fifo: usize, lane: u32, width: Width, value: u32) {
        self.play_until(t);
        if self.psg.registers().enabled() {
            self.queues[fifo].push(lane, width, value);
        }
    }

    /// Sets when timer 0 or 1 overflows from now on. Its earlier overflows must already have been
    /// played.
    pub fn set_clock(&mut self, timer: usize, overflows: Overflows) {
        self.clocks[timer] = overflows;
    }

    /// The cycle at which a FIFO next asks for DMA, if nothing is written to it meanwhile.
    pub fn next_request(&self, fifo: usize) -> u64 {
        let registers = self.psg.registers();
        let clock = self.clocks[usize::from(registers.fifo_timer(fifo))];
        if registers.enabled() {
            clock.nth(self.queues[fifo].samples_before_request())
        } else {
            NEVER
        }
    }

    /// Plays the samples that are due up to and including `t`.
    #[inline]
    pub fn play_until(&mut self, t: u64) {
        if t >= self.clocks[0].next.min(self.clocks[1].next) {
            self.play(t);
        }
    }

    fn play(&mut self, t: u64) {
        let (clocks, reported) = (self.clocks, self.events.len());
        let counts = self.clocks.each_mut().map(|clock| clock.pass(t));
        for (fifo, (recorder, queue)) in self.recorders.iter_mut().zip(&mut self.queues).enumerate()
        {
            let timer = usize::from(self.psg.registers().fifo_timer(fifo));
            recorder.play(queue, clocks[timer], counts[timer], &mut self.events);
            recorder.close_if_old(t, &mut self.events);
        }
        self.events[reported..].sort_by_key(|event| event.t);
    }

    pub fn report(&mut self, t: u64, write: Write) {
        self.play(t);
        self.events.push(Event::at(t, Body::Write(write)));
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn forget_events(&mut self, count: usize) {
        self.events.drain(..count);
    }

    pub fn take_events(&mut self, t: u64, into: &mut Vec<Event>) {
        self.play(t);
        for recorder in &mut self.recorders {
            recorder.close(t, &mut self.events);
        }
        into.append(&mut self.events);
    }
}
