//! The notes that one side plays within a window.

use std::ops::Range;

use super::replay::Rerunner;
use crate::Result;
use crate::harness::Side;
use crate::trace::{Kind, Note, for_each_event};

/// How many times the notes are sampled in a window. This is several times in each frame.
const LOOKS: u32 = 1000;

/// A stretch in which a channel holds one pitch.
#[derive(Debug)]
pub struct NoteSpan {
    /// The note as it was when the stretch began.
    pub note: Note,
    /// When the stretch begins and ends, counted from the start of the run.
    pub seconds: Range<f64>,
}

/// The result is empty if the side's events do not say which notes sound.
pub fn strokes(rerun: &Rerunner, side: Side, window: &Range<f64>) -> Result<Vec<NoteSpan>> {
    let Some(mut listener) = rerun.event_names().listener() else { return Ok(Vec::new()) };
    let clock = rerun.clock()?;
    let time =
        |look: u32| window.start + (window.end - window.start) * f64::from(look) / f64::from(LOOKS);
    let cycle = |look: u32| (time(look) / clock.seconds(1)) as u64;
    let mut strokes: Vec<NoteSpan> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut draw = |look: u32, notes: Vec<Note>| {
        let extend = |note: Note| {
            let held = |it: &NoteSpan| Note { level: note.level, ..it.note.clone() } == note;
            let index = open.iter().copied().find(|&it| held(&strokes[it])).unwrap_or_else(|| {
                strokes.push(NoteSpan { note, seconds: time(look)..0.0 });
                strokes.len() - 1
            });
            strokes[index].seconds.end = time(look + 1);
            index
        };
        open = notes.into_iter().map(extend).collect();
    };
    let mut looks = (0..LOOKS).peekable();
    for_each_event(&mut rerun.start_timed(side, &Kind::ALL, window.end)?, |event| {
        while let Some(look) = looks.next_if(|&look| Some(cycle(look)) < event.t) {
            draw(look, listener.notes(cycle(look)));
        }
        listener.hear(&event);
        Ok(())
    })?;
    looks.for_each(|look| draw(look, listener.notes(cycle(look))));
    Ok(strokes)
}
