//! A drive that plays the tracks of a disc as `cue` events tell it to.

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::sync::Arc;

use super::{CLOCK, Disc, Leaks, RATE};
use crate::audio::{Resampler, Stereo, attenuate};
use crate::engine::Synth;
use crate::error::{Result, bail};
use crate::trace::{Action, Body, Cue, Event};

/// The most that a drive's volume call accepts, and the level before any call.
pub const FULL_VOLUME: u32 = 127;

/// Plays a disc. At 44,100 Hz and full volume, every sample that is not muted is the disc's own.
pub struct Drive {
    resampler: Resampler,
    rate: u32,
    samples: u64,
    transport: Transport,
}

/// The playback state of the drive. It runs at the disc's own sample rate.
struct Transport {
    disc: Arc<Disc>,
    /// The leaked data to mute, by track number.
    muted: Arc<BTreeMap<u8, Leaks>>,
    cues: VecDeque<(u64, Cue)>,
    now: u64,
    playing: Option<PlayingTrack>,
    is_paused: bool,
    volume: u32,
}

struct PlayingTrack {
    number: u8,
    audio: Box<dyn Read + Send>,
    /// The position and the length are in samples.
    position: u64,
    length: u64,
}

impl Drive {
    /// Creates a stopped drive with an output of `rate` samples a second. The proved leaks in
    /// `muted` are played as silence.
    pub fn new(disc: Arc<Disc>, muted: Arc<BTreeMap<u8, Leaks>>, rate: u32) -> Self {
        let transport = Transport {
            disc,
            muted,
            cues: VecDeque::new(),
            now: 0,
            playing: None,
            is_paused: false,
            volume: FULL_VOLUME,
        };
        Self { resampler: Resampler::new(RATE, rate), rate, samples: 0, transport }
    }
}

impl Transport {
    fn obey(&mut self, cue: Cue) -> Result<()> {
        match cue.action {
            Action::Play => {
                let item = cue.item.unwrap_or_default();
                let Some(track) = item.parse().ok().and_then(|number| self.disc.track(number))
                else {
                    bail!("the trace cues track `{item}`, which the disc does not have")
                };
                // A real drive outputs silence for a data track.
                let audio = track.is_audio.then(|| self.disc.audio(track.number)).transpose()?;
                self.playing = audio.map(|audio| PlayingTrack {
                    number: track.number,
                    audio,
                    position: 0,
                    length: track.samples,
                });
                self.is_paused = false;
            }
            Action::Stop => self.playing = None,
            Action::Pause | Action::Resume => self.is_paused = cue.action == Action::Pause,
            Action::Volume => {
                self.volume = cue.value.filter(|&it| it <= FULL_VOLUME).unwrap_or(self.volume)
            }
            Action::StopEffects => {}
        }
        Ok(())
    }

    /// Fills `pcm`, which the caller has zeroed and which must not span a cue.
    fn play(&mut self, pcm: &mut [Stereo]) -> Result<()> {
        let Some(playing) = self.playing.as_mut().filter(|_| !self.is_paused) else {
            return Ok(());
        };
        let count = (playing.length - playing.position).min(pcm.len() as u64);
        let samples = pcm[..count as usize].as_flattened_mut();
        let bytes = bytemuck::cast_slice_mut(samples);
        playing.audio.read_exact(bytes)?;
        if let Some(leaks) = self.muted.get(&playing.number) {
            leaks.mute(playing.position * size_of::<Stereo>() as u64, bytes);
        }
        samples.iter_mut().for_each(|sample| *sample = i16::from_le(*sample));
        attenuate(samples, self.volume as u8);
        playing.position += count;
        Ok(())
    }

    fn read(&mut self, count: usize, pcm: &mut Vec<Stereo>) -> Result<()> {
        let start = pcm.len();
        pcm.resize(start + count, [0; 2]);
        let mut rest = &mut pcm[start..];
        while !rest.is_empty() {
            while let Some((_, cue)) = self.cues.pop_front_if(|(t, _)| *t <= self.now) {
                self.obey(cue)?;
            }
            let free =
                self.cues.front().map_or(u64::MAX, |(t, _)| t - self.now).min(rest.len() as u64);
            let (now, later) = rest.split_at_mut(free as usize);
            self.play(now)?;
            (rest, self.now) = (later, self.now + free);
        }
        Ok(())
    }
}

impl Synth for Drive {
    fn lookahead_cycles(&self) -> u64 {
        CLOCK.cycles(Resampler::LOOKAHEAD)
    }

    fn feed(&mut self, event: &Event) {
        if let (Body::Cue(cue), Some(t)) = (&event.body, event.t) {
            self.transport.cues.push_back((t, cue.clone()));
        }
    }

    fn render(&mut self, until: u64, _: bool, pcm: &mut Vec<Stereo>) -> Result<()> {
        let end = CLOCK.samples(until, self.rate);
        let count = end - std::mem::replace(&mut self.samples, end);
        self.resampler.pull(count as usize, pcm, |count, pcm| self.transport.read(count, pcm))
    }
}
