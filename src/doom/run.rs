//! The native engine: cues each song when the game asks for it, and plays it on the driver.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::dmx::{DmxPlayer, NOTES_OFF};
use super::song::{ChannelMessage, SongLump};
use super::tic_at;
use crate::Result;
use crate::engine::{Item, Length, Loop};
use crate::opl::{self, CLOCK};
use crate::trace::midi::HeldKeys;
use crate::trace::{
    Action, Body, Cue, End, Event, Header, Kind, MAX_RUN, NoteEvent, Source, Write, too_long,
};

const EVENTS_PER_BATCH: usize = 64;

/// A request from the game to start a song, or to stop the music.
#[derive(Clone)]
pub struct SongRequest {
    pub t: u64,
    pub song: Option<(String, Arc<SongLump>)>,
    pub loops: bool,
}

/// The songs that a run plays, and when.
#[derive(Clone)]
pub struct SongSchedule {
    /// In order of time.
    pub requests: Vec<SongRequest>,
    /// The time of the scenario's `end`, in microseconds.
    pub end: Option<u64>,
}

impl SongSchedule {
    /// The length and loop of the schedule, with `loops` passes through the last song if it loops.
    pub fn item(&self, loops: u32) -> Result<Item> {
        let (start, song, is_looped) = match self.requests.last() {
            _ if self.end.is_some() => (self.end.unwrap_or(0), None, false),
            Some(SongRequest { t, song, loops }) => {
                (*t, song.as_ref().map(|(_, song)| song), *loops)
            }
            None => (0, None, false),
        };
        let looping = song.filter(|song| is_looped && song.period_micros() > 0);
        let looping =
            looping.map(|song| Loop { start_cycles: start, cycles: song.period_micros() });
        let once = song.map_or(0, |song| song.micros());
        let cycles = start
            + looping.map_or(once, |it| it.cycles.saturating_mul(loops.into()).min(u64::MAX / 2));
        if cycles > CLOCK.cycles(MAX_RUN) {
            return Err(too_long("the run"));
        }
        Ok(Item { cycles, looping })
    }

    /// The names of the channels on which its songs press a key.
    pub fn tracks(&self) -> Vec<String> {
        let scores = self
            .requests
            .iter()
            .filter_map(|request| request.song.as_ref().and_then(|(_, song)| song.score()));
        let channels: BTreeSet<u8> = scores
            .flat_map(|score| &score.events)
            .filter(|event| matches!(event.message, ChannelMessage::Press { velocity: 1.., .. }))
            .map(|event| event.channel)
            .collect();
        channels.into_iter().map(opl::track_name).collect()
    }

    /// Returns the first microsecond that is not run, and whether the music is over by then.
    fn stop(&self, length: Length) -> Result<(u64, bool)> {
        if let Some(cycles) = length.cycles().or(self.end) {
            return Ok((cycles.max(1), false));
        }
        let item = self.item(if let Length::Loops(loops) = length { loops } else { 1 })?;
        let last = self.requests.last().and_then(|request| request.song.as_ref());
        Ok(match (item.looping, last) {
            (Some(_), _) if length == Length::Endless => (CLOCK.cycles(MAX_RUN), false),
            // Stop in the gap after a pass, well before the first writes of the next pass.
            (Some(it), Some((_, song))) => (item.cycles - it.cycles + song.micros() + 1, false),
            _ => (item.cycles + 1, true),
        })
    }
}

/// How far a score has been played.
struct ScorePosition {
    song: Arc<SongLump>,
    loops: bool,
    pass_start: u64,
    next_event: usize,
}

pub struct DmxSource {
    header: Header,
    requests: std::iter::Peekable<std::vec::IntoIter<SongRequest>>,
    /// `None` if the run cues only recorded songs.
    driver: Option<DmxPlayer>,
    playing: Option<ScorePosition>,
    /// The song tick of the latest event.
    tick: u32,
    /// Present if the run has `note` events.
    keys: Option<HeldKeys>,
    stop: u64,
    is_final: bool,
}

impl DmxSource {
    pub fn new(
        header: Header,
        schedule: SongSchedule,
        driver: Option<DmxPlayer>,
        length: Length,
    ) -> Result<Self> {
        let (stop, is_final) = schedule.stop(length)?;
        let requests = schedule.requests.into_iter().peekable();
        Ok(Self { header, requests, driver, playing: None, tick: 0, keys: None, stop, is_final })
    }

    /// Turns the driver's writes into events.
    fn flush(&mut self, t: u64, track: Option<u8>, events: &mut Vec<Event>) {
        let (frame, tick) = (Some(tic_at(t)), Some(self.tick));
        let writes = self.driver.iter_mut().flat_map(DmxPlayer::take_writes);
        events.extend(writes.map(|(addr, value)| Event {
            t: Some(t),
            frame,
            body: Body::Write(Write { tick, track, ..opl::write(addr, value) }),
        }));
    }

    /// Logs the notes of a channel's message or, with none, the release of every note.
    fn log_notes(
        &mut self,
        t: u64,
        message: Option<(u8, ChannelMessage)>,
        events: &mut Vec<Event>,
    ) {
        let Some(keys) = &mut self.keys else { return };
        let mut play = |channel: u8, key, velocity| {
            Vec::from_iter(keys.play(NoteEvent { track: channel.into(), key, velocity }))
        };
        let notes = match message {
            Some((channel, ChannelMessage::Press { key, velocity })) => {
                play(channel, key, velocity)
            }
            Some((channel, ChannelMessage::Release { key })) => play(channel, key, 0),
            Some((channel, ChannelMessage::Controller { number: NOTES_OFF, .. })) => {
                keys.release(Some(channel.into()))
            }
            Some(_) => return,
            None => keys.release(None),
        };
        let event = |note| Event { t: Some(t), frame: Some(tic_at(t)), body: Body::Note(note) };
        events.extend(notes.into_iter().map(event));
    }

    fn request(&mut self, SongRequest { t, song, loops }: SongRequest, events: &mut Vec<Event>) {
        if self.header.kinds.as_ref().is_some_and(|kinds| kinds.contains(&Kind::Cue)) {
            let action = if song.is_some() { Action::Play } else { Action::Stop };
            let cue =
                Cue { action, item: song.as_ref().map(|(name, _)| name.clone()), value: None };
            events.push(Event { t: Some(t), frame: Some(tic_at(t)), body: Body::Cue(cue) });
        }
        self.driver.iter_mut().for_each(DmxPlayer::release_all);
        self.log_notes(t, None, events);
        self.flush(t, None, events);
        let song = song.map(|(_, song)| song).filter(|song| song.score().is_some());
        self.playing = song.map(|song| ScorePosition { song, loops, pass_start: t, next_event: 0 });
    }

    /// Plays the score's next event if it comes before `until`. Returns whether it played one.
    fn play_event(&mut self, until: u64, events: &mut Vec<Event>) -> bool {
        let (Some(playing), Some(driver)) = (&mut self.playing, &mut self.driver) else {
            return false;
        };
        let SongLump::Score(score) = &*playing.song else { return false };
        if playing.next_event == score.events.len() && playing.loops {
            (playing.pass_start, playing.next_event) =
                (playing.pass_start + playing.song.period_micros(), 0);
        }
        let next = score
            .events
            .get(playing.next_event)
            .map(|event| (playing.pass_start + event.micros, *event));
        let Some((t, event)) = next.filter(|&(t, _)| t < until) else { return false };
        if playing.next_event == 0 {
            driver.reset_channels();
        }
        playing.next_event += 1;
        driver.send(event.channel, event.message);
        self.tick = event.tick;
        self.log_notes(t, Some((event.channel, event.message)), events);
        self.flush(t, Some(event.channel), events);
        true
    }
}

impl Source for DmxSource {
    fn header(&self) -> &Header {
        &self.header
    }

    fn add_notes(&mut self) {
        if self.driver.is_some() {
            self.header.add_kind(Kind::Note);
            self.keys = Some(HeldKeys::default());
        }
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        // Only the driver's start-up writes can still be pending here.
        self.flush(0, None, events);
        for _ in 0..EVENTS_PER_BATCH {
            let until = self.requests.peek().map_or(self.stop, |request| request.t.min(self.stop));
            if self.play_event(until, events) {
                continue;
            }
            let Some(request) = self.requests.next_if(|request| request.t < self.stop) else {
                return Ok(Some(End {
                    t: Some(self.stop),
                    frame: Some(tic_at(self.stop - 1)),
                    notes: self.driver.as_ref().map(DmxPlayer::notes_started),
                    is_final: self.is_final,
                }));
            };
            self.request(request, events);
        }
        Ok(None)
    }
}
