//! A sample FIFO, and the record of what leaves it.
//!
//! Evidence: the hardware tests reported in mgba-emu/mgba#1847.

use crate::cpu::arm::Width;
use crate::gba::FRAME_CYCLES;
use crate::gba::timers::Overflows;
use crate::trace::{Body, Dac, Event, Fifo};

const WORDS: usize = 7;
/// DMA is asked for when this many words are free.
const REFILL_WORDS: usize = 4;

/// A ring of seven words, and an eighth that is being played.
#[derive(Clone, Default)]
pub struct FifoQueue {
    ring: [u32; WORDS],
    oldest: usize,
    len: usize,
    playing: u32,
    playing_bytes: u8,
}

impl FifoQueue {
    /// A narrow write changes part of the slot, `lane` bytes in, but still pushes all of it.
    /// Unverified: that a write to a full ring leaves it empty, as a three-bit count would.
    pub fn push(&mut self, lane: u32, width: Width, value: u32) {
        if self.len == WORDS {
            self.len = 0;
            return;
        }
        let slot = &mut self.ring[(self.oldest + self.len) % WORDS];
        *slot = *slot & !(width.mask() << (8 * lane)) | value << (8 * lane);
        self.len += 1;
    }

    /// Empties the ring. Unverified: that the word being played goes too.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// How many samples leave before the overflow that asks for DMA. Each overflow looks at the
    /// room before it takes its sample.
    pub fn samples_before_request(&self) -> u64 {
        match self.len.checked_sub(WORDS - REFILL_WORDS + 1) {
            Some(spare_words) => u64::from(self.playing_bytes) + 4 * spare_words as u64 + 1,
            None => 0,
        }
    }

    /// The number of samples in the FIFO.
    fn samples(&self) -> u64 {
        u64::from(self.playing_bytes) + 4 * self.len as u64
    }

    /// Moves `count` samples, which it must hold, to the end of `into`.
    fn pop(&mut self, mut count: u64, into: &mut Vec<u8>) {
        while count != 0 {
            if self.playing_bytes == 0 {
                (self.playing, self.playing_bytes) = (self.ring[self.oldest], 4);
                (self.oldest, self.len) = ((self.oldest + 1) % WORDS, self.len - 1);
            }
            let taken = count.min(self.playing_bytes.into()) as u8;
            // Copying a whole word and cutting it back avoids a copy of variable length.
            into.extend_from_slice(&self.playing.to_le_bytes());
            into.truncate(into.len() - usize::from(4 - taken));
            self.playing = self.playing.unbounded_shr(8 * u32::from(taken));
            self.playing_bytes -= taken;
            count -= u64::from(taken);
        }
    }
}

/// The evenly spaced samples that have left a FIFO and are not yet reported.
#[derive(Clone)]
pub struct DacRecorder(Dac);

impl DacRecorder {
    pub fn new(fifo: Fifo) -> Self {
        // A run of one sample has no spacing of its own, and keeps that of the run before.
        Self(Dac { fifo, start: 0, period: 1, samples: Vec::new() })
    }

    /// Takes a sample from `queue` at each of the first `count` overflows of `clock`.
    /// Unverified: the level once the FIFO runs dry. No sample leaves, so the last one is held.
    pub fn play(
        &mut self,
        queue: &mut FifoQueue,
        clock: Overflows,
        count: u64,
        events: &mut Vec<Event>,
    ) {
        let (count, mut played) = (count.min(queue.samples()), 0);
        while played < count {
            let t = clock.nth(played);
            self.make_room(t, events);
            let spaced_alike = u64::from(self.0.period) == clock.period_cycles;
            let all_fit = spaced_alike && clock.nth(count - 1) < self.0.start + FRAME_CYCLES;
            let batch = if all_fit { count - played } else { 1 };
            queue.pop(batch, &mut self.0.samples);
            played += batch;
        }
    }

    /// Ends the run if it is a frame old by `t`.
    pub fn close_if_old(&mut self, t: u64, events: &mut Vec<Event>) {
        if t >= self.0.start + FRAME_CYCLES {
            self.close(self.0.start + FRAME_CYCLES, events);
        }
    }

    /// Prepares for a sample at `t`, and ends the current run if that sample does not continue it.
    fn make_room(&mut self, t: u64, events: &mut Vec<Event>) {
        self.close_if_old(t, events);
        match self.0.samples.len() as u64 {
            0 => {}
            1 => self.0.period = (t - self.0.start) as u32,
            len if t != self.0.start + len * u64::from(self.0.period) => self.close(t, events),
            _ => {}
        }
        if self.0.samples.is_empty() {
            self.0.start = t;
        }
    }

    pub fn close(&mut self, t: u64, events: &mut Vec<Event>) {
        if !self.0.samples.is_empty() {
            events.push(Event::at(t, Body::Dac(self.0.clone())));
            self.0.samples.clear();
        }
    }
}
