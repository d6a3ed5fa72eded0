//! The rules that the stamps of someone else's events must keep.

use super::{End, Event, Timing};
use crate::error::{Result, bail};

pub(super) struct Order {
    timing: Timing,
    /// The stamps of the latest event.
    pub latest: End,
}

impl Order {
    pub fn new(timing: Timing) -> Self {
        Self { timing, latest: End::default() }
    }

    pub fn check(&mut self, &Event { t, frame, .. }: &Event) -> Result<()> {
        match self.timing {
            Timing::Cycle if t.is_none() => bail!("`t` is missing, and the timing is `cycle`"),
            Timing::Frame if frame.is_none() => {
                bail!("`frame` is missing, and the timing is `frame`")
            }
            _ => {}
        }
        if self.latest != End::default() && frame.is_some() != self.latest.frame.is_some() {
            bail!("only some events have a `frame`; give it on all or on none");
        }
        if frame < self.latest.frame {
            bail!("`frame` goes backwards");
        }
        if self.timing == Timing::Cycle && t < self.latest.t {
            bail!("`t` goes backwards");
        }
        self.latest = End { t: t.max(self.latest.t), frame, ..End::default() };
        Ok(())
    }
}
