//! The chip's sound, from `nuked-opl3`.

use std::collections::VecDeque;

use nuked_opl3::Opl3Chip;

use super::mute::OplMutes;
use super::{BANK, CLOCK, RATE, decode};
use crate::audio::Stereo;
use crate::trace::{Body, Event};

/// Writes reach the chip this many samples apart, as on an ISA bus and in Chocolate Doom. Without
/// the spacing, a key that is released and pressed on one tick would not sound again.
const WRITE_SAMPLES: u64 = 2;
/// The longest that a write waits behind other writes. It matches the buffer of 1,024 writes in
/// `nuked-opl3`.
const MAX_WAIT_SAMPLES: u64 = 1024 * WRITE_SAMPLES;

/// A write that has not reached the chip yet.
struct QueuedWrite {
    /// The chip gets the write once it has generated this sample.
    after_sample: u64,
    addr: u16,
    value: u8,
    track: Option<u8>,
}

/// Turns `write` events into samples at [`RATE`].
///
/// The chip is an OPL3, which behaves as an OPL2 until a write turns OPL3 mode on.
///
/// ```
/// use earwitness::opl::{self, Opl};
/// use earwitness::trace::{Body, Event};
///
/// // Voice 0: the carrier's multiple and attack, then a pitch and the key.
/// let mut chip = Opl::default();
/// for (register, value) in [(0x23, 0x21), (0x63, 0xF0), (0xA0, 0x44), (0xB0, 0x32)] {
///     chip.feed(&Event::at(0, Body::Write(opl::write(register, value))));
/// }
/// let mut pcm = Vec::new();
/// chip.generate(1_000, &mut pcm);
/// assert!(pcm.iter().any(|&[left, _]| left > 1_000));
/// ```
pub struct Opl {
    chip: Box<Opl3Chip>,
    writes: VecDeque<QueuedWrite>,
    /// The `after_sample` of the latest write.
    last_write: u64,
    sample: u64,
    /// The sample of the first write. Before it the chip is silent, and is not run.
    first_sample: Option<u64>,
    mutes: OplMutes,
}

impl Default for Opl {
    fn default() -> Self {
        Self {
            chip: Box::new(Opl3Chip::new(RATE)),
            writes: VecDeque::new(),
            sample: 0,
            last_write: 0,
            first_sample: None,
            mutes: OplMutes::default(),
        }
    }
}

impl Opl {
    /// Queues the next event of a trace. Only writes that have a time are used.
    pub fn feed(&mut self, event: &Event) {
        if let (Body::Write(write), Some(t)) = (&event.body, event.t)
            && write.addr < u32::from(2 * BANK)
        {
            let sample = CLOCK.samples(t, RATE).max(self.sample);
            if self.first_sample.is_none() {
                (self.first_sample, self.last_write) = (Some(sample), sample);
            }
            self.last_write =
                (self.last_write + WRITE_SAMPLES).clamp(sample, sample + MAX_WAIT_SAMPLES);
            self.writes.push_back(QueuedWrite {
                after_sample: self.last_write,
                addr: write.addr as u16,
                value: write.value as u8,
                track: write.track,
            });
        }
    }

    /// Silences these tracks and no others, from the next sample on.
    pub fn mute(&mut self, tracks: &[String]) {
        self.mutes.set(tracks, &mut self.chip);
    }

    /// Appends `count` samples.
    pub fn generate(&mut self, count: usize, pcm: &mut Vec<Stereo>) {
        let start = pcm.len();
        pcm.resize(start + count, [0; 2]);
        for sample in &mut pcm[start..] {
            if self.first_sample.is_some_and(|first| first <= self.sample) {
                // `generate` fails only for a buffer of fewer than two values.
                let _ = self.chip.generate(sample);
            }
            while let Some(QueuedWrite { addr, value, track, .. }) =
                self.writes.pop_front_if(|write| write.after_sample <= self.sample)
            {
                // Skip addresses that are not registers. In a debug build, `nuked-opl3` overflows
                // on the unused addresses between the second bank's operators.
                if decode(addr.into()).is_some() {
                    self.chip.write_register(addr, value);
                    self.mutes.follow(addr, value, track, &mut self.chip);
                }
            }
            self.sample += 1;
        }
    }
}
