//! The original's inputs, which the reference passes on to the native driver.

use std::collections::VecDeque;

use crate::Result;
use crate::gba::NR52;
use crate::mp2k::data::Data;
use crate::mp2k::profile::Profile;
use crate::mp2k::program_call::ProgramCall;
use crate::trace::{Body, Event};

const IWRAM_REGION: u32 = 0x03;

#[derive(Default)]
pub struct Inputs {
    /// Those of later frames, each with its frame.
    queue: VecDeque<(u32, Body)>,
    /// Present if a program calls the driver: its calls up to the frame in which its song starts.
    /// With these the driver can play when there is no reference.
    pub opening: Option<Vec<Event>>,
    /// The first PCM channel that the original has no time to mix in this frame.
    pub cutoff: Option<u8>,
    /// What the original finds each time it reads NR52 in this frame.
    pub psg_statuses: VecDeque<u8>,
    /// What an early library's PSG update finds on its stack each time it runs in this frame.
    pub stack_bytes: VecDeque<u8>,
    /// The PCM channels whose status a mixer that we do not model changes in this frame.
    pub channel_statuses: Vec<(usize, u8)>,
}

impl Inputs {
    pub fn add(&mut self, frame: u32, input: &Body) {
        // The calls of the opening are known already, and only a program makes any others.
        let opening_end = self.opening.as_ref().and_then(|calls| calls.last()?.frame);
        if !matches!(input, Body::Call(_)) || opening_end.is_some_and(|end| frame > end) {
            self.queue.push_back((frame, input.clone()));
        }
    }

    /// Makes the inputs of `frame` the current ones, and returns the calls among them. The driver
    /// is using `channel_count` PCM channels.
    pub fn begin_frame(
        &mut self,
        frame: u32,
        profile: &Profile,
        data: &Data,
        channel_count: u8,
    ) -> Result<Vec<ProgramCall>> {
        let Self { queue, opening, cutoff, psg_statuses, stack_bytes, channel_statuses } = self;
        *cutoff = None;
        psg_statuses.clear();
        stack_bytes.clear();
        channel_statuses.clear();
        let opening = opening.iter().flatten().filter(|event| event.frame == Some(frame));
        let told = std::iter::from_fn(|| queue.pop_front_if(|(due, _)| *due <= frame));
        let mut calls = Vec::new();
        for input in opening.map(|event| event.body.clone()).chain(told.map(|(_, input)| input)) {
            match input {
                Body::Call(call) => calls.push(ProgramCall::of_event(&call, profile)?),
                // A driver with no scanline limit never drops channels, whatever the trace says.
                Body::Cutoff { channel } if profile.mode.max_lines != 0 => *cutoff = Some(channel),
                Body::Read(read) if read.addr == NR52 => psg_statuses.push_back(read.value),
                Body::Read(read) => {
                    match (0..channel_count.into())
                        .find(|&it| profile.channel_address(it) == read.addr)
                    {
                        Some(index) => channel_statuses.push((index, read.value)),
                        None if read.addr >> 24 == IWRAM_REGION => {
                            stack_bytes.push_back(read.value)
                        }
                        None => data.outside().iter_mut().for_each(|outside| outside.tell(read)),
                    }
                }
                _ => {}
            }
        }
        Ok(calls)
    }
}
