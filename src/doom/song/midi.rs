//! Standard MIDI files, with their tracks merged by tick, then track, then position.
//!
//! That order is a convention: in Chocolate Doom it depends on the rounding of the output's clock,
//! and DMX's own is unknown.

use midly::{Format, Fps, MetaMessage, MidiMessage, Timing, TrackEventKind};

use super::score::{ChannelMessage, DmxScore, ScoreEvent, within_limit};
use crate::error::{Error, Place, Result, bail};
use crate::trace::too_long;

const DEFAULT_MICROS_PER_BEAT: u32 = 500_000;

enum MidiEvent {
    Command(u8, ChannelMessage),
    Tempo(u32),
    /// Any other event. The driver ignores it, but it counts towards the song's length.
    Other,
}

pub fn parse(bytes: &[u8]) -> Result<DmxScore> {
    let damaged = |cause| Error::new(cause).at("the MIDI song is cut short or damaged");
    // This byte is the frame rate of a time code. `midly` negates it, which overflows for 0x80.
    if bytes.get(12) == Some(&0x80) {
        bail!("the MIDI song's header gives it no valid time code");
    }
    let (header, mut tracks) = midly::parse(bytes).map_err(damaged)?;
    if header.format == Format::Sequential {
        bail!("the MIDI song has format 2; the game plays formats 0 and 1");
    }
    let mut merged = Vec::new();
    // Editors leave padding after the tracks that the header counts.
    for number in 1..=bytes.get(10..12).map_or(0, |it| u16::from_be_bytes([it[0], it[1]])) {
        let Some(track) = tracks.next() else {
            bail!("the MIDI song is cut short: track {number} is missing")
        };
        let mut tick = 0u32;
        for event in track.map_err(damaged).at(format_args!("track {number}"))? {
            let event =
                event.map_err(damaged).at(format_args!("track {number}, after tick {tick}"))?;
            tick = tick.checked_add(event.delta.as_int()).ok_or_else(|| too_long("the song"))?;
            merged.push((tick, reduce(event.kind)));
            if event.kind == TrackEventKind::Meta(MetaMessage::EndOfTrack) {
                break;
            }
        }
    }
    merged.sort_by_key(|&(tick, _)| tick);

    // A tick lasts `tempo / division` microseconds. Time is summed before it is divided.
    let (mut tempo, division) = match header.timing {
        Timing::Metrical(ticks) => (DEFAULT_MICROS_PER_BEAT, u128::from(ticks.as_int())),
        Timing::Timecode(Fps::Fps29, ticks) => (1_001_000, 30 * u128::from(ticks)),
        Timing::Timecode(fps, ticks) => (1_000_000, u128::from(fps.as_int()) * u128::from(ticks)),
    };
    if division == 0 {
        bail!("the MIDI song's header gives it 0 ticks a beat");
    }
    let (mut score, mut elapsed, mut latest) = (DmxScore::default(), 0, 0);
    for (tick, event) in merged {
        if tick > latest {
            elapsed += u128::from(tick - latest) * u128::from(tempo);
            (score.micros, latest) = (within_limit(elapsed / division)?, tick);
        }
        match event {
            MidiEvent::Command(channel, message) => {
                score.events.push(ScoreEvent { tick, micros: score.micros, channel, message })
            }
            MidiEvent::Tempo(micros) if matches!(header.timing, Timing::Metrical(_)) => {
                tempo = micros
            }
            MidiEvent::Tempo(_) | MidiEvent::Other => {}
        }
    }
    Ok(score)
}

fn reduce(kind: TrackEventKind) -> MidiEvent {
    let (channel, message) = match kind {
        TrackEventKind::Midi { channel, message } => (channel.as_int(), message),
        TrackEventKind::Meta(MetaMessage::Tempo(micros)) => {
            return MidiEvent::Tempo(micros.as_int());
        }
        _ => return MidiEvent::Other,
    };
    let message = match message {
        MidiMessage::NoteOn { key, vel } => {
            ChannelMessage::Press { key: key.into(), velocity: vel.into() }
        }
        MidiMessage::NoteOff { key, .. } => ChannelMessage::Release { key: key.into() },
        MidiMessage::ProgramChange { program } => ChannelMessage::Program(program.into()),
        MidiMessage::Controller { controller, value } => {
            ChannelMessage::Controller { number: controller.into(), value: value.into() }
        }
        MidiMessage::PitchBend { bend } => ChannelMessage::Bend(bend.0.into()),
        MidiMessage::Aftertouch { .. } | MidiMessage::ChannelAftertouch { .. } => {
            return MidiEvent::Other;
        }
    };
    MidiEvent::Command(channel, message)
}
