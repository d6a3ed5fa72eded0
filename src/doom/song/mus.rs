//! DMX's own format: one stream of events, at 140 ticks a second.

use super::score::{ChannelMessage, DRUMS, DmxScore, ScoreEvent};
use crate::error::{Error, Place, Result, bail};
use crate::opl::CLOCK;
use crate::trace::midi::within_limit;

pub const TICKS_PER_SECOND: u32 = 140;
const MUS_DRUMS: usize = 15;
/// MIDI's numbers for controllers 1 to 9, and for system events 10 to 14.
const CONTROLLERS: [u8; 9] = [0x20, 0x01, 0x07, 0x0A, 0x0B, 0x5B, 0x5D, 0x40, 0x43];
const SYSTEM_EVENTS: [u8; 5] = [0x78, 0x7B, 0x7E, 0x7F, 0x79];
const NOTES_OFF: ChannelMessage = ChannelMessage::Controller { number: SYSTEM_EVENTS[1], value: 0 };

struct MusParser<'a> {
    bytes: &'a [u8],
    position: usize,
    tick: u32,
    /// The latest velocity of each MUS channel.
    velocities: [u8; 16],
    /// The melodic MUS channels, in the order of their first use.
    used: Vec<usize>,
    score: DmxScore,
}

pub fn parse(bytes: &[u8]) -> Result<DmxScore> {
    // The header's score length is ignored, as in the game. The score's offset must be read,
    // because the score does not always begin where the list of instruments ends.
    let Some(&[_, _, _, _, _, _, low, high, ..]) = bytes.first_chunk::<14>() else {
        bail!("the MUS song ends within its header")
    };
    let position = u16::from_le_bytes([low, high]).into();
    let mut parser = MusParser {
        bytes,
        position,
        tick: 0,
        velocities: [127; 16],
        used: Vec::new(),
        score: DmxScore::default(),
    };
    loop {
        let start = parser.position;
        if !parser.event().at(format_args!("byte {start}"))? {
            return Ok(parser.score);
        }
    }
}

impl MusParser<'_> {
    fn byte(&mut self) -> Result<u8> {
        let byte = self.bytes.get(self.position).copied();
        self.position += 1;
        byte.ok_or_else(|| Error::new("the MUS song is cut short: it has no end event"))
    }

    fn push(&mut self, channel: u8, message: ChannelMessage) {
        self.score.events.push(ScoreEvent {
            tick: self.tick,
            micros: self.score.micros,
            channel,
            message,
        });
    }

    /// Maps a MUS channel to a MIDI channel. As in Chocolate Doom, channels are numbered in order
    /// of first use, and get a notes-off message at that point. The numbers matter because they
    /// decide which voice is stolen.
    fn midi_channel(&mut self, channel: usize) -> u8 {
        if channel == MUS_DRUMS {
            return DRUMS;
        }
        let known = self.used.iter().position(|&used| used == channel);
        let index = known.unwrap_or(self.used.len()) as u8;
        let number = index + u8::from(index >= DRUMS);
        if known.is_none() {
            self.used.push(channel);
            self.push(number, NOTES_OFF);
        }
        number
    }

    /// Reads an event, `DTTT CCCC` (a delay follows, type, channel). Returns false at the end.
    fn event(&mut self) -> Result<bool> {
        let head = self.byte()?;
        let channel = usize::from(head & 15);
        let number = self.midi_channel(channel);
        let message = match head >> 4 & 7 {
            0 => ChannelMessage::Release { key: self.byte()? & 0x7F },
            1 => {
                let key = self.byte()?;
                if key >= 0x80 {
                    self.velocities[channel] = self.byte()? & 0x7F;
                }
                ChannelMessage::Press { key: key & 0x7F, velocity: self.velocities[channel] }
            }
            2 => ChannelMessage::Bend(u16::from(self.byte()?) << 6),
            3 => match self.byte()? {
                event @ 10..=14 => ChannelMessage::Controller {
                    number: SYSTEM_EVENTS[usize::from(event - 10)],
                    value: 0,
                },
                event => bail!("MUS has no system event {event}"),
            },
            4 => match (self.byte()?, self.byte()?) {
                (0, program) => ChannelMessage::Program(program & 0x7F),
                (index @ 1..=9, value) => ChannelMessage::Controller {
                    number: CONTROLLERS[usize::from(index - 1)],
                    value: value.min(127),
                },
                (index, _) => bail!("MUS has no controller {index}"),
            },
            6 => return Ok(false),
            kind => bail!("MUS has no event of type {kind}"),
        };
        self.push(number, message);
        if head >= 0x80 {
            self.delay()?;
        }
        Ok(true)
    }

    fn delay(&mut self) -> Result<()> {
        let (mut ticks, mut more) = (0u32, true);
        while more {
            let byte = self.byte()?;
            (ticks, more) = (ticks.saturating_mul(128) | u32::from(byte & 0x7F), byte >= 0x80);
        }
        self.tick = self.tick.saturating_add(ticks);
        self.score.micros = within_limit(
            u128::from(self.tick) * u128::from(CLOCK.0) / u128::from(TICKS_PER_SECOND),
        )?;
        Ok(())
    }
}
