//! Reads one channel's wave at its pitch, with linear interpolation or at a fixed rate.

use super::envelope;
use crate::error::{Result, bail};
use crate::mp2k::data::{Data, Voice, Wave};
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::{Channel, Pcm};

pub const FRACTION_BITS: u32 = 23;
pub const ONE_SAMPLE: u32 = 1 << FRACTION_BITS;
/// What stays of a fraction once whole samples are taken from it.
pub const RESIDUE_MASK: u32 = 0xC07F_FFFF;

pub struct Sampler<'a> {
    pub data: &'a Data,
    pub wave: Wave,
    pub channel: &'a mut Channel,
    pub pcm: &'a mut Pcm,
    pub quirks: Quirks,
}

/// How to walk a wave.
#[derive(Clone, Copy)]
pub(super) struct Traversal {
    /// Added to the fraction for each sample put out.
    pub step: u32,
    /// 1, or -1 in reverse.
    pub direction: u32,
    /// The position and length of the loop. A length of 0 ends the note there.
    pub looping: (u32, i32),
}

impl Sampler<'_> {
    /// Calls `listen` with a new note of `voice` that belongs to no driver, at a frequency of 1.
    pub fn audition<T>(data: &Data, voice: Voice, listen: impl FnOnce(Sampler<'_>) -> T) -> T {
        let (wave, pcm, quirks) = (data.wave(voice.wave), &mut Pcm::default(), Quirks::default());
        let channel = &mut Channel {
            status: Channel::STARTING,
            voice_type: voice.kind,
            wave: voice.wave,
            frequency: 1,
            ..Channel::default()
        };
        envelope::step(channel, pcm, &wave, 0, quirks);
        listen(Sampler { data, wave, channel, pcm, quirks })
    }

    /// How the channel moves through a plain wave.
    pub(super) fn forward_walk(&self, step_factor: u32) -> Traversal {
        Traversal {
            step: if self.channel.voice_type & Voice::FIXED == 0 {
                step_factor.wrapping_mul(self.channel.frequency)
            } else {
                ONE_SAMPLE
            },
            direction: 1,
            looping: self.wave.looping(self.channel.is(Channel::LOOPS)),
        }
    }

    /// Fills `samples`, which start as zeros. A wave that ends frees its channel at once.
    pub fn fill(mut self, samples: &mut [i16], step_factor: u32) -> Result<()> {
        let (kind, data, walk) =
            (self.channel.voice_type, self.data, self.forward_walk(step_factor));
        let mut moved = *self.pcm;
        let sounds = if kind & Voice::FIXED == 0 {
            self.interpolate(samples, &mut moved, walk, |position| data.pair(position))?
        } else {
            fixed_rate(samples, &mut moved, walk.looping, data)
        };
        self.end_frame(sounds.then_some(moved));
        Ok(())
    }

    /// Stores where the channel has moved to, or with `None` frees it. A channel that ends keeps
    /// the position that it had when the frame began.
    pub(super) fn end_frame(&mut self, moved: Option<Pcm>) {
        match moved {
            Some(moved) => *self.pcm = moved,
            None => self.channel.status = 0,
        }
    }

    /// Linear interpolation, in the original's 32-bit arithmetic. `read` gives the sample at a
    /// position and the next in the walk's direction. Returns false if the wave ends.
    pub(super) fn interpolate(
        &self,
        mut samples: &mut [i16],
        pcm: &mut Pcm,
        Traversal { step, direction, looping: (loop_start, loop_length) }: Traversal,
        mut read: impl FnMut(u32) -> [u8; 2],
    ) -> Result<bool> {
        let kept_bits = if self.quirks.keeps(Quirk::LargeStepLeavesResidue) {
            RESIDUE_MASK
        } else {
            ONE_SAMPLE - 1
        };
        let reads_on = self.quirks.keeps(Quirk::InterpolationReadsPastTheEnd);
        while !samples.is_empty() {
            // The samples up to the wave's end depend only on their index. Where the fraction can
            // overflow or keep a residue, they are taken one at a time.
            let is_regular =
                pcm.fraction < ONE_SAMPLE && step < 127 * ONE_SAMPLE && pcm.samples_left > 0;
            let to_end = || {
                (((pcm.samples_left as u64) << FRACTION_BITS) - u64::from(pcm.fraction))
                    .div_ceil(step.max(1).into())
            };
            let count = if is_regular { to_end().min(samples.len() as u64) as usize } else { 1 };
            let residue = pcm.fraction & !(ONE_SAMPLE - 1);
            let (mut offset, mut whole) = (u64::from(pcm.fraction - residue), 0);
            for sample in samples.split_off_mut(..count).unwrap_or_default() {
                whole = (offset >> FRACTION_BITS) as u32;
                let mut pair = read(pcm.position.wrapping_add(whole.wrapping_mul(direction)));
                if !reads_on && pcm.samples_left - whole as i32 == 1 {
                    pair[1] = read(loop_start)[0];
                }
                let [here, next] = pair.map(|byte| i32::from(byte as i8));
                let fraction = (offset as u32 % ONE_SAMPLE) | residue;
                *sample =
                    (here + ((fraction as i32).wrapping_mul(next - here) >> FRACTION_BITS)) as i16;
                offset += u64::from(step);
            }
            // Move to the last sample that was output, and then take the step that may pass the
            // end.
            pcm.position = pcm.position.wrapping_add(whole.wrapping_mul(direction));
            pcm.samples_left -= whole as i32;
            let fraction =
                ((offset - (u64::from(whole) << FRACTION_BITS)) as u32).wrapping_add(residue);
            let whole = fraction >> FRACTION_BITS;
            pcm.fraction = fraction & kept_bits;
            let ran_out = whole > 0 && pcm.samples_left <= whole as i32;
            pcm.samples_left = pcm.samples_left.wrapping_sub(whole as i32);
            if !ran_out {
                pcm.position = pcm.position.wrapping_add(whole.wrapping_mul(direction));
            } else if loop_length == 0 {
                return Ok(false);
            } else if loop_length < 0 {
                bail!("the loop of the wave at {:#010x} starts past its end", self.channel.wave);
            } else {
                let overshoot = pcm.samples_left.wrapping_neg().rem_euclid(loop_length);
                pcm.position = loop_start.wrapping_add(overshoot as u32);
                pcm.samples_left = loop_length - overshoot;
            }
        }
        // The original has already fetched the next pair, which shows in the cached DPCM block.
        read(pcm.position);
        Ok(true)
    }
}

/// One sample of the wave for each of the output. Returns false if the wave ends.
pub fn fixed_rate(
    mut samples: &mut [i16],
    pcm: &mut Pcm,
    looping: (u32, i32),
    data: &Data,
) -> bool {
    while !samples.is_empty() {
        // A count of 0 or less wraps, and so does not run out.
        let count = (pcm.samples_left.wrapping_sub(1) as u32 as usize).min(samples.len() - 1) + 1;
        let run = samples.split_off_mut(..count).unwrap_or_default();
        match data.from(pcm.position).get(..count) {
            Some(bytes) => {
                run.iter_mut().zip(bytes).for_each(|(sample, &byte)| *sample = (byte as i8).into())
            }
            None => (0..).zip(run).for_each(|(n, sample)| {
                *sample = (data.byte(pcm.position.wrapping_add(n)) as i8).into()
            }),
        }
        pcm.position = pcm.position.wrapping_add(count as u32);
        pcm.samples_left = pcm.samples_left.wrapping_sub(count as i32);
        if pcm.samples_left == 0 {
            if looping.1 == 0 {
                return false;
            }
            (pcm.position, pcm.samples_left) = looping;
        }
    }
    true
}
