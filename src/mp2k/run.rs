//! Steps either engine a frame at a time, adds the `state` events, and ends the run.

use std::collections::VecDeque;

use super::mute::Mutes;
use super::profile::Profile;
use super::script::{GameAction, Script};
use super::state::{DriverState, Recorder};
use crate::error::{Place, Result};
pub use crate::gba::frame_start;
use crate::trace::{Body, End, Event, Header, Kind, Source};

/// The emulated or the native engine, which runs a frame at a time.
pub trait FrameEngine: Send {
    /// Performs `actions`, runs a frame and appends its events. Returns the cycle at which the
    /// driver was done.
    fn run(
        &mut self,
        frame: u32,
        actions: &[GameAction],
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<u64>;

    /// Makes it give `note` events.
    fn add_notes(&mut self);

    /// Tells the engine of an input that the original had in `frame`.
    fn tell(&mut self, _frame: u32, _input: &Body) {}

    /// The driver's state after the latest frame.
    fn state(&self) -> &DriverState;

    /// How many notes have got a channel.
    fn notes(&self) -> u64;

    /// Lets the rest of `frame` pass, and returns the cycle at which the next one begins.
    fn finish(&mut self, frame: u32, events: &mut Vec<Event>) -> u64;
}

/// When a run ends.
#[derive(Clone, Copy, Debug)]
pub enum Until {
    /// After the frame that holds the last of this many cycles.
    Cycles(u64),
    /// When all sound has died away after frame `first`, or else after frame `last`.
    Silence { first: u32, last: u32 },
}

pub struct EngineSource<F> {
    header: Header,
    driver: F,
    /// Absent if nobody wants `state` events.
    recorder: Option<Recorder>,
    actions: VecDeque<(u32, GameAction)>,
    mutes: Mutes,
    until: Until,
    frame: u32,
    /// Consecutive frames with no note, and with a mix that varies by at most 1. A whole ring of
    /// such frames means that the reverb has died away too, and that the DMAs have played it.
    quiet_frames: u8,
    ring_frames: u8,
}

impl<F: FrameEngine> EngineSource<F> {
    pub fn new(
        header: Header,
        profile: &Profile,
        driver: F,
        script: &Script,
        until: Until,
    ) -> Self {
        let (recorder, ring_frames) =
            (Some(Recorder::new(&profile.players)), profile.ring_frames());
        let actions = script.actions.iter().copied().collect();
        Self {
            header,
            driver,
            recorder,
            actions,
            mutes: Mutes::default(),
            until,
            frame: 0,
            quiet_frames: 0,
            ring_frames,
        }
    }

    fn is_over(&mut self, events: &[Event]) -> bool {
        match self.until {
            Until::Cycles(cycles) => frame_start(self.frame + 1) >= cycles,
            Until::Silence { first, last } => {
                let is_quiet = self.frame >= first
                    && self.driver.state().is_idle()
                    && events.iter().all(is_quiet);
                self.quiet_frames = if is_quiet { self.quiet_frames + 1 } else { 0 };
                self.quiet_frames > self.ring_frames || self.frame >= last
            }
        }
    }
}

/// Strong reverb never reaches zero: its rounding sustains a small constant level.
fn is_quiet(event: &Event) -> bool {
    let Body::Mix(mix) = &event.body else { return true };
    [&mix.left, &mix.right].iter().all(|side| {
        let samples = side.iter().map(|&sample| i32::from(sample as i8));
        samples.clone().max().unwrap_or(0) - samples.min().unwrap_or(0) <= 1
    })
}

impl<F: FrameEngine> Source for EngineSource<F> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn keep_only(&mut self, kinds: &[Kind]) {
        // A comparison gives each frame's inputs only once the frame before it has an event, so with
        // no `mix` the state must be kept.
        let has_mix = self.header.lists(Kind::Mix) == Some(true);
        self.recorder.take_if(|_| has_mix && !kinds.contains(&Kind::State));
    }

    fn add_notes(&mut self) {
        self.header.add_kind(Kind::Note);
        self.driver.add_notes();
    }

    fn mute(&mut self, tracks: &[String]) -> Result<()> {
        self.mutes.set(tracks, self.driver.state());
        Ok(())
    }

    fn tell(&mut self, event: &Event) {
        if let Some(frame) = event.frame {
            self.driver.tell(frame, &event.body);
        }
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, frame) = (events.len(), self.frame);
        let engine = self.header.engine;
        let due = std::iter::from_fn(|| self.actions.pop_front_if(|(due, _)| *due <= frame));
        let actions: Vec<GameAction> = due.map(|(_, action)| action).collect();
        let done = self
            .driver
            .run(frame, &actions, &self.mutes, events)
            .at(format_args!("{engine} engine, frame {frame}"))?;
        self.mutes.end_frame(self.driver.state(), events, first, done);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(self.driver.state(), |body| events.push(Event::at(done, body)));
        }
        let next = self.driver.finish(frame, events);
        events[first..].iter_mut().for_each(|event| event.frame = Some(frame));
        let end = End {
            t: Some(next),
            frame: Some(frame),
            notes: Some(self.driver.notes()),
            is_final: false,
        };
        let is_over = self.is_over(&events[first..]);
        self.frame += 1;
        Ok(is_over.then_some(end))
    }
}
