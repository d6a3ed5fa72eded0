//! Runs the original on both ARM cores, and demands the same trace to the cycle.

use crate::cpu::arm::CoreKind;
use crate::error::{Result, bail};
use crate::trace::{End, Event, Header, Source};

/// Which ARM core runs the original.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cores {
    /// This one.
    One(CoreKind),
    /// Both; any disagreement is an error.
    CrossChecked,
}

impl Default for Cores {
    fn default() -> Self {
        Self::One(CoreKind::default())
    }
}

impl Cores {
    /// Calls `start_on` to start an emulated run on the chosen core, or one on each.
    pub(crate) fn start(
        self,
        start_on: impl Fn(CoreKind) -> Result<Box<dyn Source>>,
    ) -> Result<Box<dyn Source>> {
        match self {
            Self::One(core) => start_on(core),
            Self::CrossChecked => Ok(Box::new(CrossCheck([
                start_on(CoreKind::Interpreter)?,
                start_on(CoreKind::Armv4tEmu)?,
            ]))),
        }
    }
}

/// Two runs of one engine, which yield their events in the same batches.
struct CrossCheck([Box<dyn Source>; 2]);

impl Source for CrossCheck {
    fn header(&self) -> &Header {
        self.0[0].header()
    }

    fn add_notes(&mut self) {
        self.0.iter_mut().for_each(Source::add_notes);
    }

    fn mute(&mut self, tracks: &[String]) -> Result<()> {
        self.0.iter_mut().try_for_each(|run| run.mute(tracks))
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, mut second) = (events.len(), Vec::new());
        let ends = [self.0[0].advance(events)?, self.0[1].advance(&mut second)?];
        let own = &events[first..];
        if let Some(index) =
            (0..own.len().max(second.len())).find(|&at| own.get(at) != second.get(at))
        {
            let [own, second] =
                [own.get(index), second.get(index)].map(|event| serde_json::json!(event));
            bail!(
                Emulation,
                "the ARM cores disagree: ours gives {own}, and armv4t-emu gives {second}"
            );
        }
        if ends[0] != ends[1] {
            bail!(
                Emulation,
                "the ARM cores disagree on where the run ends: {:?} and {:?}",
                ends[0],
                ends[1]
            );
        }
        Ok(ends[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Reader;

    #[test]
    fn one_cycle_apart_is_an_error() {
        let run = |t: u64| -> Box<dyn Source> {
            let text = format!(
                "{{\"earwitness\":1,\"system\":\"x\",\"timing\":\"cycle\"}}\n{{\"kind\":\"toggle\",\"t\":{t}}}"
            );
            Box::new(Reader::new("run", std::io::Cursor::new(text)).unwrap())
        };
        assert!(CrossCheck([run(5), run(5)]).advance(&mut Vec::new()).is_ok());
        let error = CrossCheck([run(5), run(6)]).advance(&mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("\"t\":6"), "{error}");
    }
}
