//! Standard MIDI Files: their messages in order of time, and their notes as a trace.
//!
//! Tracks are merged by tick, then track, then position. That order is a convention: in Chocolate
//! Doom it depends on the rounding of the output's clock, and DMX's own is unknown.

use std::io::Read;
use std::time::Duration;

use midly::{Format, Fps, MetaMessage, MidiMessage, TrackEventKind};

use super::{
    Body, Clock, End, Event, Events, Header, Kind, MAX_RUN, NoteEvent, Source, Timing, too_long,
};
use crate::error::{Error, Place, Result, bail};

/// The `system` of a MIDI file that is read as a trace.
pub const SYSTEM: &str = "midi";
/// Such a trace counts microseconds.
pub const CLOCK: Clock = Clock(1_000_000, 1);
const DEFAULT_MICROS_PER_BEAT: u32 = 500_000;
/// Converters write some hundred KiB for a long song.
const MAX_BYTES: u64 = 16 << 20;
const ALL_SOUND_OFF: u8 = 120;
const ALL_NOTES_OFF: u8 = 123;

/// A channel message, with its time and its place.
pub struct TimedMessage {
    pub tick: u32,
    pub micros: u64,
    /// The track of the file, from 0.
    pub track: u16,
    pub channel: u8,
    pub message: MidiMessage,
}

pub fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"MThd")
}

/// The channel messages of a file, and its length in microseconds to the end of its longest track.
pub fn parse(bytes: &[u8]) -> Result<(Vec<TimedMessage>, u64)> {
    let damaged = |cause| Error::new(cause).at("the MIDI song is cut short or damaged");
    // This byte is the frame rate of a time code. `midly` negates it, which overflows for 0x80.
    if bytes.get(12) == Some(&0x80) {
        bail!("the MIDI song's header gives it no valid time code");
    }
    let (header, mut tracks) = midly::parse(bytes).map_err(damaged)?;
    if header.format == Format::Sequential {
        bail!("the MIDI song has format 2; only formats 0 and 1 hold one song");
    }
    let mut merged = Vec::new();
    // Editors leave padding after the tracks that the header counts.
    for number in 1..=bytes.get(10..12).map_or(0, |it| u16::from_be_bytes([it[0], it[1]])) {
        let Some(track) = tracks.next() else {
            bail!("the MIDI song is cut short: track {number} is missing")
        };
        let mut tick = 0u32;
        let (mut events, mut status) =
            (track.map_err(damaged).at(format_args!("track {number}"))?, None);
        while let Some(event) = events.next() {
            // The standard ends a running status at a meta event, but converters such as GBA Mus Riper go on using it.
            status = events.running_status().or(status);
            *events.running_status_mut() = status;
            let event =
                event.map_err(damaged).at(format_args!("track {number}, after tick {tick}"))?;
            tick = tick.checked_add(event.delta.as_int()).ok_or_else(|| too_long("the song"))?;
            merged.push((tick, number - 1, event.kind));
            if event.kind == TrackEventKind::Meta(MetaMessage::EndOfTrack) {
                break;
            }
        }
    }
    merged.sort_by_key(|&(tick, ..)| tick);

    // A tick lasts `tempo / division` microseconds. Time is summed before it is divided.
    let (mut tempo, division) = match header.timing {
        midly::Timing::Metrical(ticks) => (DEFAULT_MICROS_PER_BEAT, u128::from(ticks.as_int())),
        midly::Timing::Timecode(Fps::Fps29, ticks) => (1_001_000, 30 * u128::from(ticks)),
        midly::Timing::Timecode(fps, ticks) => {
            (1_000_000, u128::from(fps.as_int()) * u128::from(ticks))
        }
    };
    if division == 0 {
        bail!("the MIDI song's header gives it 0 ticks a beat");
    }
    let is_metrical = matches!(header.timing, midly::Timing::Metrical(_));
    let (mut messages, mut elapsed, mut latest, mut micros) = (Vec::new(), 0, 0, 0);
    for (tick, track, kind) in merged {
        elapsed += u128::from(tick - std::mem::replace(&mut latest, tick)) * u128::from(tempo);
        micros = within_limit(elapsed / division)?;
        match kind {
            TrackEventKind::Midi { channel, message } => {
                messages.push(TimedMessage {
                    tick,
                    micros,
                    track,
                    channel: channel.into(),
                    message,
                });
            }
            TrackEventKind::Meta(MetaMessage::Tempo(new)) if is_metrical => tempo = new.as_int(),
            _ => {}
        }
    }
    Ok((messages, micros))
}

/// A song's length in microseconds, unless that is longer than any run.
pub fn within_limit(micros: u128) -> Result<u64> {
    let micros = u64::try_from(micros).ok().filter(|&it| it <= CLOCK.cycles(MAX_RUN));
    micros.ok_or_else(|| too_long("the song"))
}

/// The keys that are down, so that a message which releases them all can name each.
#[derive(Default)]
pub struct HeldKeys(std::collections::BTreeMap<(u16, u8), u32>);

impl HeldKeys {
    /// Presses a key or, with a velocity of 0, releases it. A key that is up cannot be released.
    pub fn play(&mut self, note: NoteEvent) -> Option<NoteEvent> {
        let presses = self.0.entry((note.track, note.key)).or_default();
        *presses = presses.checked_add_signed(if note.velocity > 0 { 1 } else { -1 })?;
        Some(note)
    }

    /// Releases every key of one track, or of all.
    pub fn release(&mut self, track: Option<u16>) -> Vec<NoteEvent> {
        let held = self.0.extract_if(.., |&(own, _), _| track.is_none_or(|it| it == own));
        let release = |((track, key), presses)| {
            std::iter::repeat_n(NoteEvent { track, key, velocity: 0 }, presses as usize)
        };
        held.flat_map(release).collect()
    }
}

/// A MIDI file as a trace of `note` events. Errors begin with `name`.
pub fn read(name: &str, input: impl Read) -> Result<Box<dyn Source>> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES + 1).read_to_end(&mut bytes).at(name)?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!(Limit, "{name}: the MIDI file is larger than the limit of {} MiB", MAX_BYTES >> 20);
    }
    let (messages, micros) = parse(&bytes).at(name)?;
    // A song's track is a channel, unless a converter has put every track on the same one.
    let mut channels = messages
        .iter()
        .filter(|it| matches!(it.message, MidiMessage::NoteOn { .. }))
        .map(|it| it.channel);
    let is_one_channel = channels.next().is_some_and(|first| channels.all(|it| it == first));
    let (mut keys, mut events) = (HeldKeys::default(), Vec::new());
    for TimedMessage { micros, track, channel, message, .. } in messages {
        let track = if is_one_channel { track } else { channel.into() };
        let note = |key: midly::num::u7, velocity| NoteEvent { track, key: key.into(), velocity };
        let notes = match message {
            MidiMessage::NoteOn { key, vel } => Vec::from_iter(keys.play(note(key, vel.into()))),
            MidiMessage::NoteOff { key, .. } => Vec::from_iter(keys.play(note(key, 0))),
            MidiMessage::Controller { controller, .. }
                if matches!(controller.into(), ALL_SOUND_OFF | ALL_NOTES_OFF) =>
            {
                keys.release(Some(track))
            }
            _ => continue,
        };
        events.extend(notes.into_iter().map(|note| Event::at(micros, Body::Note(note))));
    }
    let header = Header {
        clock: Some(CLOCK),
        kinds: Some(vec![Kind::Note]),
        ..Header::new(SYSTEM, Timing::Cycle)
    };
    Ok(Box::new(Events::new(header, events).ending(End { t: Some(micros), ..End::default() })))
}

/// When the last note of a MIDI file's trace begins.
pub fn last_start(trace: &mut dyn Source) -> Result<Duration> {
    let mut last = 0;
    super::for_each_event(trace, |event| {
        if let Body::Note(NoteEvent { velocity: 1.., .. }) = event.body {
            last = event.t.unwrap_or(last);
        }
        Ok(())
    })?;
    Ok(Duration::from_micros(last))
}
