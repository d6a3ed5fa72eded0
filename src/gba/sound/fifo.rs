//! A sample FIFO, and the record of what leaves it.
//!
//! Evidence: the hardware tests reported in mgba-emu/mgba#1847.

use crate::cpu::arm::Width;
use crate::gba::{FRAME_CYCLES, NEVER};
use crate::trace::{Body, Dac, Event, Fifo};

const WORDS: usize = 7;
/// DMA is asked for when this many words are free.
const REFILL_WORDS: usize = 4;

/// A ring of seven words, and an eighth that is being played.
#[derive(Clone, Default)]
pub struct Queue {
    ring: [u32; WORDS],
    oldest: usize,
    len: usize,
    playing: u32,
    playing_bytes: u8,
}

impl Queue {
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

    /// Asked at each timer overflow, before the sample is taken.
    pub fn wants_dma(&self) -> bool {
        WORDS - self.len >= REFILL_WORDS
    }

    /// Unverified: the level once the FIFO runs dry. No sample leaves, so the last one is held.
    pub fn pop(&mut self) -> Option<u8> {
        if self.playing_bytes == 0 {
            self.len = self.len.checked_sub(1)?;
            (self.playing, self.playing_bytes) = (self.ring[self.oldest], 4);
            self.oldest = (self.oldest + 1) % WORDS;
        }
        let sample = self.playing as u8;
        self.playing >>= 8;
        self.playing_bytes -= 1;
        Some(sample)
    }
}

/// The evenly spaced samples that have left a FIFO and are not yet reported.
#[derive(Clone)]
pub struct Run(Dac);

impl Run {
    pub fn new(fifo: Fifo) -> Self {
        // A run of one sample has no spacing of its own, and keeps that of the run before.
        Self(Dac { fifo, start: 0, period: 1, samples: Vec::new() })
    }

    pub fn close_at(&self) -> u64 {
        if self.0.samples.is_empty() { NEVER } else { self.0.start + FRAME_CYCLES }
    }

    pub fn push(&mut self, t: u64, sample: u8, events: &mut Vec<Event>) {
        match self.0.samples.len() as u64 {
            0 => {}
            1 => self.0.period = (t - self.0.start) as u32,
            len if t != self.0.start + len * u64::from(self.0.period) => self.close(t, events),
            _ => {}
        }
        if self.0.samples.is_empty() {
            self.0.start = t;
        }
        self.0.samples.push(sample);
    }

    pub fn close(&mut self, t: u64, events: &mut Vec<Event>) {
        if !self.0.samples.is_empty() {
            events.push(Event::at(t, Body::Dac(self.0.clone())));
            self.0.samples.clear();
        }
    }
}
