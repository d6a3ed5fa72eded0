//! A trace reduced to what a capture can show.
//!
//! DOSBox begins a capture at the first note, with the registers as they stand, and leaves out
//! writes that change nothing. Both sides of a comparison with a capture are put in that form.

use super::clock::Retiming;
use super::{ATTENUATION, BANK, KEY_BLOCK, KEY_ON, LEVEL, PLATFORM_NAME, decode, write};
use crate::Result;
use crate::trace::{Body, End, Event, Header, Kind, Source};

/// Whether operators' attenuations count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Levels {
    Compared,
    Ignored,
}

/// The writes that change a register, timed from the first note. All earlier ones are summed up
/// in one write for each register that is not 0, in the order of their addresses.
pub struct Changes {
    source: Box<dyn Source>,
    header: Header,
    levels: Levels,
    retiming: Retiming,
    registers: [u8; 2 * BANK as usize],
    first_note: Option<u64>,
    notes: u64,
    batch: Vec<Event>,
}

impl Changes {
    /// Reduces `source`.
    pub fn new(mut source: Box<dyn Source>, levels: Levels) -> Self {
        source.keep_only(&[Kind::Write]);
        let header = Header {
            system: PLATFORM_NAME.to_owned(),
            kinds: Some(vec![Kind::Write]),
            ..source.header().clone()
        };
        Self {
            source,
            header,
            levels,
            retiming: Retiming::NONE,
            registers: [0; _],
            first_note: None,
            notes: 0,
            batch: Vec::new(),
        }
    }

    /// The same, with its times changed.
    #[must_use]
    pub(super) fn retimed(self, retiming: Retiming) -> Self {
        Self { retiming, ..self }
    }

    fn take(&mut self, event: &Event, events: &mut Vec<Event>) {
        let Body::Write(written) = event.body else { return };
        let Some((base, _)) = decode(written.addr) else { return };
        let ignored = if base == LEVEL && self.levels == Levels::Ignored { ATTENUATION } else { 0 };
        let (addr, value, t) =
            (written.addr as usize, written.value as u8 & !ignored, event.t.unwrap_or(0));
        let before = self.registers[addr];
        if base == KEY_BLOCK && value & !before & KEY_ON != 0 {
            if self.first_note.is_none() {
                let standing = (0..).zip(self.registers).filter(|&(_, value)| value != 0);
                events.extend(
                    standing.map(|(addr, value)| Event::at(0, Body::Write(write(addr, value)))),
                );
                self.first_note = Some(t);
            }
            self.notes += 1;
        }
        self.registers[addr] = value;
        if let Some(first) = self.first_note.filter(|_| value != before) {
            let t = self.retiming.since(first, t);
            events.push(Event::at(t, Body::Write(write(addr as u16, value))));
        }
    }
}

impl Source for Changes {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let mut batch = std::mem::take(&mut self.batch);
        let end = self.source.advance(&mut batch)?;
        batch.drain(..).for_each(|event| self.take(&event, events));
        self.batch = batch;
        Ok(end.map(|end| End {
            t: end.t.map(|t| self.retiming.since(self.first_note.unwrap_or(0), t)),
            frame: None,
            notes: Some(self.notes),
            ..end
        }))
    }

    fn is_capture(&self) -> bool {
        self.source.is_capture()
    }

    fn abandon(&mut self) -> Result<()> {
        self.source.abandon()
    }
}
