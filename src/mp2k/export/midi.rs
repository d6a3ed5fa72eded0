//! A score as a Standard MIDI File of format 1.

use midly::num::{u7, u24};
use midly::{
    Format, Header, MetaMessage, MidiMessage, PitchBend, Smf, Timing, TrackEvent, TrackEventKind,
};

use super::controls::{Controls, level};
use super::piece::{PERCUSSION_BANK, Piece};
use super::score::{Score, ScoreTrack};
use crate::error::{Result, bail};

/// This is the driver's own resolution, so ticks need no conversion.
const TICKS_PER_QUARTER: u16 = 24;
const DRUM_CHANNEL: u8 = 9;
/// General MIDI's drum channel is the last to be used.
const CHANNELS: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, DRUM_CHANNEL];
/// Roland GS messages that make part 10 a melodic part. One goes to the usual device ID, and the
/// other to all devices, which FluidSynth needs.
const NO_DRUMS: [&[u8]; 2] =
    [b"\x41\x10\x42\x12\x40\x10\x15\x00\x1B\xF7", b"\x41\x7F\x42\x12\x40\x10\x15\x00\x1B\xF7"];

const BANK: u8 = 0;
const DATA_ENTRY: u8 = 6;
const BANK_LOW: u8 = 32;
const REVERB: u8 = 91;
const PARAMETER_LOW: u8 = 100;
const PARAMETER: u8 = 101;

/// Events with their ticks. Those of one tick keep their order.
type Timed<T> = Vec<(u32, T)>;

pub fn write(piece: &Piece, score: &Score) -> Result<Vec<u8>> {
    let bank = piece.bank();
    if bank >= 1 << 14 {
        bail!("its voice table would be bank {bank}, which MIDI cannot select");
    }
    // Synthesisers take a bank from the first controller alone, unless they are told otherwise.
    let [high, low] = if bank < PERCUSSION_BANK { [bank, 0] } else { [bank >> 7, bank & 127] };
    let setup = [(BANK, high as u8), (BANK_LOW, low as u8), (REVERB, score.reverb)];
    let names: Vec<String> = (0..score.parts.len()).map(|n| format!("track {n}")).collect();
    let mut tracks = vec![track(conductor(piece, score)?, score.end())];
    let mut channels = CHANNELS.into_iter();
    for (part, name) in score.parts.iter().zip(&names) {
        let mut events = vec![(0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes())))];
        if !part.notes.is_empty()
            && let Some(channel) = channels.next()
        {
            if channel == DRUM_CHANNEL {
                events.extend(NO_DRUMS.map(|message| (0, TrackEventKind::SysEx(message))));
            }
            let setup = setup.map(|(number, value)| (0, controller(number, value)));
            events.extend(setup.into_iter().chain(messages(part, score.loop_start)).map(
                |(tick, message)| (tick, TrackEventKind::Midi { channel: channel.into(), message }),
            ));
        }
        tracks.push(track(events, score.end()));
    }
    let header = Header::new(Format::Parallel, Timing::Metrical(TICKS_PER_QUARTER.into()));
    let mut file = Vec::new();
    Smf { header, tracks }.write_std(&mut file)?;
    Ok(file)
}

/// The title, the markers and the tempo. The tick after a change of tempo has a length of its
/// own, since the driver has already counted part of it at the old one.
fn conductor<'a>(piece: &'a Piece, score: &Score) -> Result<Timed<TrackEventKind<'a>>> {
    let title = piece.title.iter().map(|title| (0, MetaMessage::TrackName(title.as_bytes())));
    let mut events: Vec<_> = title.collect();
    if let Some(start) = score.loop_start {
        events.push((start, MetaMessage::Marker(b"loopStart")));
        events.push((score.end(), MetaMessage::Marker(b"loopEnd")));
    }
    let mut last = None;
    for (tick, pair) in (0..).zip(score.times.windows(2)) {
        let seconds = (pair[1] - pair[0]) * f64::from(TICKS_PER_QUARTER);
        let Some(tempo) = u24::try_from((seconds * 1e6).round() as u32) else {
            bail!("at tick {tick} a beat lasts {seconds:.1} s, but MIDI's longest is 16.7 s");
        };
        if last.replace(tempo) != Some(tempo) || score.loop_start == Some(tick) {
            events.push((tick, MetaMessage::Tempo(tempo)));
        }
    }
    Ok(events.into_iter().map(|(tick, event)| (tick, TrackEventKind::Meta(event))).collect())
}

/// Within a tick: releases, controls, new notes. All settings are stated again where the loop
/// starts, for a player that jumps there.
fn messages(part: &ScoreTrack, loop_start: Option<u32>) -> Timed<MidiMessage> {
    let mut messages = Vec::new();
    for note in &part.notes {
        messages.push((note.end, MidiMessage::NoteOff { key: note.key.into(), vel: 0.into() }));
    }
    let mut last = None;
    for (index, &(tick, controls)) in part.controls.iter().enumerate() {
        let until = part.controls.get(index + 1).map_or(u32::MAX, |&(tick, _)| tick);
        if loop_start != Some(tick) {
            messages.extend(changes(last, controls).into_iter().map(|it| (tick, it)));
        }
        if let Some(start) = loop_start.filter(|start| (tick..until).contains(start)) {
            messages.extend(changes(None, controls).into_iter().map(|it| (start, it)));
        }
        last = Some(controls);
    }
    let mut last = None;
    for note in &part.notes {
        let setting = (note.program, loop_start.is_some_and(|start| note.start >= start));
        if last.replace(setting) != Some(setting) {
            let program = note.program.into();
            messages.push((note.start, MidiMessage::ProgramChange { program }));
        }
        let vel = level(f64::from(note.velocity) / 127.0).into();
        messages.push((note.start, MidiMessage::NoteOn { key: note.key.into(), vel }));
    }
    messages
}

fn changes(old: Option<Controls>, new: Controls) -> Vec<MidiMessage> {
    let mut messages = Vec::new();
    for (index, (number, value)) in new.controllers.into_iter().enumerate() {
        if old.is_none_or(|old| old.controllers[index].1 != value) {
            messages.push(controller(number, value));
        }
    }
    for (index, value) in new.parameters.into_iter().enumerate() {
        if old.is_none_or(|old| old.parameters[index] != value) {
            let entry = [(PARAMETER, 0), (PARAMETER_LOW, index as u8), (DATA_ENTRY, value)];
            messages.extend(entry.map(|(number, value)| controller(number, value)));
        }
    }
    if old.is_none_or(|old| old.bend != new.bend) {
        let bend = PitchBend((u16::from(new.bend) << 7).into());
        messages.push(MidiMessage::PitchBend { bend });
    }
    messages
}

fn controller(number: u8, value: u8) -> MidiMessage {
    MidiMessage::Controller { controller: u7::new(number), value: u7::new(value) }
}

fn track(mut events: Timed<TrackEventKind<'_>>, end: u32) -> Vec<TrackEvent<'_>> {
    events.push((end, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
    events.sort_by_key(|&(tick, _)| tick);
    let mut now = 0u32;
    let event = |(tick, kind): (u32, _)| TrackEvent {
        delta: (tick - std::mem::replace(&mut now, tick)).into(),
        kind,
    };
    events.into_iter().map(event).collect()
}
