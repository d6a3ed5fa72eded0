//! One pass through a song on all its engines, in step, so that a switch leaves no gap.

use std::time::Duration;

use rayon::prelude::*;

use super::song::{Song, SongInput};
use crate::Result;
use crate::audio::Stereo;
use crate::harness::Sound;
use crate::trace::{EngineKind, Listener, Note};

/// A shorter block is not worth waking other threads for. Only a seek makes longer ones.
const PARALLEL_BLOCK: Duration = Duration::from_millis(100);

/// What can be listened to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Engine(EngineKind),
    /// Emulated minus native.
    Difference {
        /// Whether both sides' events are moved to the start of their frame first.
        is_framed: bool,
    },
    Stored,
}

/// A sound, and what has been read of it but not yet used.
struct BufferedSound {
    sound: Sound,
    listener: Option<Box<dyn Listener>>,
    notes: Vec<Note>,
    pcm: Vec<Stereo>,
    has_more: bool,
    /// Why the sound stopped early. This is reported only when the user listens to it.
    fault: Option<String>,
}

impl BufferedSound {
    fn new(mut sound: Sound, has_notes: bool) -> Self {
        let listener = has_notes.then(|| sound.listen()).flatten();
        Self { sound, listener, notes: Vec::new(), pcm: Vec::new(), has_more: true, fault: None }
    }

    fn fill(&mut self, samples: usize, block: Duration) {
        self.sound.set_block(block);
        while self.has_more && self.pcm.len() < samples {
            self.has_more = self.sound.read(&mut self.pcm).unwrap_or_else(|error| {
                self.fault = Some(error.to_string());
                false
            });
            if let Some(listener) = &mut self.listener {
                self.notes = self.sound.notes(listener.as_mut());
            }
        }
    }
}

/// How a view is made from the sounds of a pass.
#[derive(Clone, Copy)]
struct Route {
    view: View,
    /// The index of the sound that is heard.
    heard: usize,
    /// The index of a sound that is subtracted from it.
    subtracted: Option<usize>,
}

impl Route {
    fn of_one_sound(view: View, heard: usize) -> Self {
        Self { view, heard, subtracted: None }
    }
}

pub struct Pass {
    sounds: Vec<BufferedSound>,
    routes: Vec<Route>,
    rate: u32,
    /// Samples read.
    pub position: u64,
}

impl Pass {
    pub fn new(song: &Song) -> Result<Self> {
        let (mut sounds, mut routes) = (Vec::new(), Vec::new());
        let first = song.sound(None)?;
        let (rate, own) = (first.rate(), first.engine());
        sounds.push(BufferedSound::new(first, true));
        if matches!(song.origin, SongInput::Trace(_)) {
            return Ok(Self {
                sounds,
                routes: vec![Route::of_one_sound(View::Stored, 0)],
                rate,
                position: 0,
            });
        }
        routes.push(Route::of_one_sound(View::Engine(own), 0));
        let engines = [EngineKind::Emulated, EngineKind::Native];
        let (emulated, native) = if own == EngineKind::Emulated { (0, 1) } else { (1, 0) };
        let other = engines[native];
        if let Ok(sound) = song.sound(Some(other)) {
            sounds.push(BufferedSound::new(sound, true));
            routes.insert(native, Route::of_one_sound(View::Engine(other), 1));
            let is_framed = sounds[native].sound.is_timed_by_frame();
            let (plus, minus) = if is_framed { (2, 3) } else { (emulated, native) };
            for engine in engines.into_iter().filter(|_| is_framed) {
                sounds.push(BufferedSound::new(song.sound(Some(engine))?.framed(), false));
            }
            routes.push(Route {
                view: View::Difference { is_framed },
                heard: plus,
                subtracted: Some(minus),
            });
        }
        Ok(Self { sounds, routes, rate, position: 0 })
    }

    pub fn views(&self) -> Vec<View> {
        self.routes.iter().map(|route| route.view).collect()
    }

    /// The route of the view `wanted` if the song has it, or else of the engine that the user asked for.
    fn route(&self, wanted: Option<View>) -> Route {
        let is_wanted = |route: &&Route| Some(route.view) == wanted;
        let own = || self.routes.iter().find(|route| route.heard == 0);
        *self.routes.iter().find(is_wanted).or_else(own).unwrap_or(&self.routes[0])
    }

    pub fn view(&self, wanted: Option<View>) -> View {
        self.route(wanted).view
    }

    pub fn mute(&mut self, tracks: &[String]) -> Result<()> {
        self.sounds.iter_mut().try_for_each(|buffered| buffered.sound.mute(tracks))
    }

    /// The next `samples` of a view, or fewer at the song's end, and the notes after them.
    pub fn read(&mut self, samples: usize, view: Option<View>) -> Result<(Vec<Stereo>, Vec<Note>)> {
        // A sound that ran further ahead than this would be late to mute.
        let block = Duration::from_secs_f64(samples.max(64) as f64 / f64::from(self.rate));
        let fill = |buffered: &mut BufferedSound| buffered.fill(samples, block);
        if block < PARALLEL_BLOCK {
            self.sounds.iter_mut().for_each(fill);
        } else {
            self.sounds.par_iter_mut().for_each(fill);
        }
        let Route { heard: plus, subtracted: minus, .. } = self.route(view);
        let heard = || [Some(plus), minus].into_iter().flatten().map(|index| &self.sounds[index]);
        if let Some(fault) = heard().find_map(|buffered| buffered.fault.as_ref()) {
            return Err(crate::Error::new(fault));
        }
        let count = heard().map(|buffered| buffered.pcm.len().min(samples)).max().unwrap_or(0);
        let sample = |buffered: Option<usize>, index: usize| {
            buffered
                .and_then(|buffered| self.sounds[buffered].pcm.get(index))
                .copied()
                .unwrap_or_default()
        };
        let difference = |index| {
            let (a, b) = (sample(Some(plus), index), sample(minus, index));
            [0, 1].map(|side| a[side].saturating_sub(b[side]))
        };
        let pcm = (0..count).map(difference).collect();
        let notes = self.sounds[if minus.is_some() { 0 } else { plus }].notes.clone();
        self.sounds
            .iter_mut()
            .for_each(|buffered| drop(buffered.pcm.drain(..count.min(buffered.pcm.len()))));
        self.position += count as u64;
        Ok((pcm, notes))
    }
}
