//! Lets a program run by itself, a frame at a time.

use crate::error::{Error, Place, Result, bail};
use crate::gba::{Machine, Stop, video};
use crate::trace::{End, Event, Header, Source};

/// Frame 0 lasts until the first VBlank, and frame n begins at the nth.
pub struct Run {
    header: Header,
    machine: Machine,
    /// The run ends with the frame that holds the last of this many cycles.
    cycles: u64,
    frame: u32,
    frame_start: u64,
}

impl Run {
    pub fn new(header: Header, machine: Machine, cycles: u64) -> Self {
        Self { header, machine, cycles, frame: 0, frame_start: 0 }
    }

    fn run_to(&mut self, cycle: u64) -> Result<()> {
        match self.machine.run(cycle) {
            Ok(Stop::Returned) => bail!(Emulation, "the program returned from its entry point"),
            Ok(_) => Ok(()),
            Err(fault) => Err(Error::from(fault)),
        }
    }
}

impl Source for Run {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, frame) = (events.len(), self.frame);
        let next = video::next_vblank(self.frame_start);
        self.run_to(next).at(format_args!("emulated engine, frame {frame}"))?;
        self.machine.take_events(events);
        events[first..].iter_mut().for_each(|event| event.frame = Some(frame));
        (self.frame, self.frame_start) = (frame + 1, next);
        let end = End { t: Some(self.machine.now()), frame: Some(frame), ..End::default() };
        Ok((next >= self.cycles).then_some(end))
    }
}
