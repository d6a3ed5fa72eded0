//! An item's tracks, each as a sound of its own.

use super::{Playback, Sound};
use crate::audio::Credit;
use crate::error::{Result, bail};
use crate::harness::Entry;

/// The tracks of an item that have a note. Their sounds are of one length, and add up to its own
/// but for clipping and rounding.
pub struct Stems<'a> {
    entry: &'a Entry<'a>,
    playback: Playback,
    /// With those that have no note.
    all: Vec<String>,
    sounding: Vec<String>,
    /// The last cycle of the whole. By itself, a track would end when it had died away.
    end: Option<u64>,
}

impl<'a> Stems<'a> {
    /// Runs the item without sound, to find its tracks and its end.
    pub fn new(entry: &'a Entry<'a>, playback: &Playback) -> Result<Self> {
        let all = entry.tracks()?;
        let Some(mut listener) = entry.game.event_names().listener().filter(|_| !all.is_empty())
        else {
            bail!(Unsupported, "it has no tracks to make stems of");
        };
        let Sound { mut source, mut end, .. } = Sound::of_entry(entry, playback)?;
        let (mut silent, mut events) = (all.clone(), Vec::new());
        while end.is_none() || !silent.is_empty() {
            let stop = source.advance(&mut events)?;
            // A note may be over within the batch, so the notes are looked at after each moment.
            for moment in events.chunk_by(|a, b| a.t == b.t) {
                if silent.is_empty() {
                    break;
                }
                moment.iter().for_each(|event| listener.hear(event));
                let notes = listener.notes(moment[0].t.unwrap_or(0));
                silent.retain(|track| notes.iter().all(|note| note.track != *track));
            }
            events.clear();
            if let Some(stop) = stop {
                end = end.or(stop.t);
                break;
            }
        }
        let sounding: Vec<_> = all.iter().filter(|it| !silent.contains(it)).cloned().collect();
        if sounding.is_empty() {
            bail!("none of its tracks has a note to make a stem of");
        }
        Ok(Self { entry, playback: *playback, all, sounding, end })
    }

    /// Their names.
    pub fn tracks(&self) -> &[String] {
        &self.sounding
    }

    /// The item with all tracks but this one muted, and the track's name added to its title.
    pub fn sound(&self, track: &str) -> Result<Sound> {
        let mut sound = Sound { end: self.end, ..Sound::of_entry(self.entry, &self.playback)? };
        sound.mute(&self.all.iter().filter(|it| *it != track).cloned().collect::<Vec<_>>())?;
        for (_, title) in
            sound.labels.credits.iter_mut().filter(|(credit, _)| *credit == Credit::Title)
        {
            *title = format!("{title} ({track})");
        }
        Ok(sound)
    }
}
