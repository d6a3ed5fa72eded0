//! A MUS song as a Standard MIDI File.

use midly::{
    Format, Header, MetaMessage, MidiMessage, PitchBend, Smf, Timing, TrackEvent, TrackEventKind,
};

use super::mus::TICKS_PER_SECOND;
use super::score::{ChannelMessage, DmxScore};
use crate::Result;
use crate::opl::CLOCK;

/// MIDI's default tempo of two beats a second. At 70 ticks a beat, a MIDI tick equals a MUS tick.
const MICROS_PER_BEAT: u32 = 500_000;

/// Converts a score to a MIDI file. The file has one track, which keeps the order of the messages,
/// so the driver makes exactly the same writes for it.
pub fn to_midi(score: &DmxScore, title: &str) -> Result<Vec<u8>> {
    let to_midly = |message| match message {
        ChannelMessage::Press { key, velocity } => {
            MidiMessage::NoteOn { key: key.into(), vel: velocity.into() }
        }
        ChannelMessage::Release { key } => MidiMessage::NoteOff { key: key.into(), vel: 0.into() },
        ChannelMessage::Program(program) => MidiMessage::ProgramChange { program: program.into() },
        ChannelMessage::Controller { number, value } => {
            MidiMessage::Controller { controller: number.into(), value: value.into() }
        }
        ChannelMessage::Bend(wheel) => MidiMessage::PitchBend { bend: PitchBend(wheel.into()) },
    };
    let head =
        [MetaMessage::TrackName(title.as_bytes()), MetaMessage::Tempo(MICROS_PER_BEAT.into())];
    let steps = score.events.iter().map(|step| {
        (
            step.tick,
            TrackEventKind::Midi { channel: step.channel.into(), message: to_midly(step.message) },
        )
    });
    let last_tick = (score.micros * u64::from(TICKS_PER_SECOND)).div_ceil(CLOCK.0) as u32;
    let end = (last_tick, TrackEventKind::Meta(MetaMessage::EndOfTrack));
    let mut latest = 0;
    let event = |(tick, kind): (u32, _)| TrackEvent {
        delta: (tick - std::mem::replace(&mut latest, tick)).into(),
        kind,
    };
    let track = head
        .into_iter()
        .map(|it| (0, TrackEventKind::Meta(it)))
        .chain(steps)
        .chain([end])
        .map(event)
        .collect();
    let header =
        Header::new(Format::SingleTrack, Timing::Metrical((TICKS_PER_SECOND as u16 / 2).into()));
    let mut bytes = Vec::new();
    Smf { header, tracks: vec![track] }.write_std(&mut bytes)?;
    Ok(bytes)
}
