//! A Standard MIDI File as the messages that the driver reads.

use midly::MidiMessage;

use super::score::{ChannelMessage, DmxScore, ScoreEvent};
use crate::Result;
use crate::trace::midi::{self, TimedMessage};

pub fn parse(bytes: &[u8]) -> Result<DmxScore> {
    let (messages, micros) = midi::parse(bytes)?;
    let event = |TimedMessage { tick, micros, channel, message, .. }| {
        Some(ScoreEvent { tick, micros, channel, message: reduce(message)? })
    };
    Ok(DmxScore { events: messages.into_iter().filter_map(event).collect(), micros })
}

fn reduce(message: MidiMessage) -> Option<ChannelMessage> {
    Some(match message {
        MidiMessage::NoteOn { key, vel } => {
            ChannelMessage::Press { key: key.into(), velocity: vel.into() }
        }
        MidiMessage::NoteOff { key, .. } => ChannelMessage::Release { key: key.into() },
        MidiMessage::ProgramChange { program } => ChannelMessage::Program(program.into()),
        MidiMessage::Controller { controller, value } => {
            ChannelMessage::Controller { number: controller.into(), value: value.into() }
        }
        MidiMessage::PitchBend { bend } => ChannelMessage::Bend(bend.0.into()),
        MidiMessage::Aftertouch { .. } | MidiMessage::ChannelAftertouch { .. } => return None,
    })
}
