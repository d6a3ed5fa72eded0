//! The native driver for users of the library, who run it a frame at a time.

use super::data::Data;
use super::detect::{self, Overrides};
use super::mute::Mutes;
use super::native::NativeEngine;
use super::profile::Profile;
use super::run::FrameEngine;
use super::script::{self, GameAction, Script};
use super::state::Recorder;
use crate::error::{Place, Result};
use crate::gba::Rom;
use crate::trace::{Body, Event};

/// Our MP2K driver, playing the songs of one cartridge. The [module](super) has an example.
pub struct NativeDriver {
    data: Data,
    profile: Profile,
    engine: NativeEngine,
    recorder: Recorder,
    /// What the next frame does before its VSync.
    pending: Vec<GameAction>,
    next_frame: u32,
    events: Vec<Event>,
}

impl NativeDriver {
    /// Finds MP2K in `rom`, and sets the driver up as the game does.
    ///
    /// Finding the driver runs some of the game's code on an emulated machine; playing runs none.
    /// It fails if the game has no MP2K, or has a library version or a mixer that we do not model.
    /// Of several song tables, it takes the one with the most songs.
    pub fn new(rom: Rom) -> Result<Self> {
        let profile =
            detect::find_in_cartridge(&rom, &Overrides::default())?.profiles.swap_remove(0);
        profile.check_is_modelled()?;
        let data = Data::new(rom);
        Ok(Self {
            engine: NativeEngine::new(data.clone(), &profile),
            recorder: Recorder::new(&profile.players),
            data,
            profile,
            pending: Vec::new(),
            next_frame: 0,
            events: Vec::new(),
        })
    }

    /// The number of entries in the song table. Songs are numbered from 0.
    pub fn song_count(&self) -> u32 {
        self.profile.song_count
    }

    /// The rate of [`samples`](Self::samples), to the nearest hertz.
    pub fn sample_rate_hz(&self) -> u32 {
        self.profile.mode.rate_hz()
    }

    /// Starts a song in the next frame, as the game would. Songs on other players play on.
    ///
    /// It fails if the song table has no such entry, or if the entry is not a song.
    pub fn start_song(&mut self, number: u16) -> Result<()> {
        script::song(&self.data, &self.profile, number)?;
        let actions = Script::of_song(&self.profile, number).actions;
        self.pending.extend(actions.into_iter().map(|(_, action)| action));
        Ok(())
    }

    /// Runs one frame, and returns its `write`, `mix` and `state` events as a trace has them. A `read`
    /// event says that the song read an address with no memory, which was taken to hold 0.
    ///
    /// The first frame is the driver's initialisation, which mixes nothing. A frame fails on song
    /// data with which the original would crash or hang.
    pub fn run_frame(&mut self) -> Result<&[Event]> {
        let (frame, actions) = (self.next_frame, std::mem::take(&mut self.pending));
        self.next_frame += 1;
        self.events.clear();
        let done = self
            .engine
            .run(frame, &actions, &Mutes::default(), &mut self.events)
            .at(format_args!("frame {frame}"))?;
        self.recorder.record(self.engine.state(), |body| self.events.push(Event::at(done, body)));
        self.events.iter_mut().for_each(|event| event.frame = Some(frame));
        Ok(&self.events)
    }

    /// The PCM samples that the latest frame mixed, as `[left, right]`.
    ///
    /// The four PSG channels are hardware, so they are not in the mix. To hear them too, feed the
    /// events to a [`SoundChip`](crate::gba::SoundChip).
    pub fn samples(&self) -> impl Iterator<Item = [i8; 2]> {
        let mixes = self.events.iter().filter_map(|event| match &event.body {
            Body::Mix(mix) => Some(mix),
            _ => None,
        });
        let pairs = mixes.flat_map(|mix| mix.left.iter().zip(&mix.right));
        pairs.map(|(&left, &right)| [left as i8, right as i8])
    }

    /// Whether no song is playing or about to start, and no note sounds. Reverb may still ring.
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.engine.state().is_idle()
    }
}
