//! The native engine: yields the cues of a timeline until the run stops.

use super::logic::CueTimeline;
use crate::Result;
use crate::cd::{CLOCK, Track};
use crate::engine::{Item, Length, Loop};
use crate::trace::{Action, Body, Cue, End, Event, Events, Header, MAX_RUN, Source, too_long};

/// A timeline that plays one track once.
pub fn once(track: &Track) -> CueTimeline {
    let cue = Cue { action: Action::Play, item: Some(track.number.to_string()), value: None };
    CueTimeline {
        cues: vec![(0, cue)],
        end: None,
        settled: 0,
        silent: Some(track.samples),
        warnings: Vec::new(),
    }
}

/// The length and loop of a timeline. A pass lasts from one start of a track to the next.
pub fn extent(timeline: &CueTimeline, loops: u32) -> Result<Item> {
    if let Some(cycles) = timeline.end.or(timeline.silent) {
        return Ok(Item { cycles, looping: None });
    }
    let repeats =
        timeline.cues.iter().filter(|(t, cue)| *t > timeline.settled && cue.action == Action::Play);
    let repeats: Vec<u64> = repeats.map(|&(t, _)| t).take(loops.max(2) as usize).collect();
    let (Some(&cycles), [first, second, ..]) =
        (repeats.get(loops.max(1) as usize - 1), &repeats[..])
    else {
        return Err(too_long("the run"));
    };
    Ok(Item {
        cycles,
        looping: Some(Loop {
            start_cycles: first.saturating_sub(second - first),
            cycles: second - first,
        }),
    })
}

pub fn start(header: Header, timeline: &CueTimeline, length: Length) -> Result<Box<dyn Source>> {
    let (stop, is_final) = if let Some(stop) = length.cycles().or(timeline.end) {
        (stop, false)
    } else {
        let item = extent(timeline, if let Length::Loops(loops) = length { loops } else { 1 })?;
        let runs_on = item.looping.is_some() && length == Length::Endless;
        (if runs_on { CLOCK.cycles(MAX_RUN) } else { item.cycles }, item.looping.is_none())
    };
    // If the music ends by itself, the cues at the very end belong to the run, such as the stop
    // after the credits.
    let cues = timeline.cues.iter().filter(|&&(t, _)| is_final || t < stop);
    let events: Vec<Event> = cues.map(|(t, cue)| Event::at(*t, Body::Cue(cue.clone()))).collect();
    let end = End { t: Some(stop), is_final, ..End::default() };
    Ok(Box::new(Events::new(header, events).ending(end)))
}
