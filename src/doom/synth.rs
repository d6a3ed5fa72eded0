//! The sound of a Doom trace: the OPL, and the lumps of recorded sound that it cues.

use std::collections::VecDeque;
use std::sync::Arc;

use super::wad::{Lump, SongFormat, WadStack};
use crate::Result;
use crate::audio::{Decoder, Resampler, Stereo, attenuate};
use crate::engine::Synth;
use crate::opl::{CLOCK, OplSynth};
use crate::trace::{Action, Body, Event};

/// What is needed to play recorded songs.
pub struct Recordings {
    pub stack: Arc<WadStack>,
    /// The times, in microseconds, of the cues whose songs do not loop.
    pub played_once: Vec<u64>,
    /// The music volume, from 0 to 127.
    pub volume: u8,
}

/// A lump of recorded sound that is playing.
struct RecordedSong {
    lump: Lump,
    loops: bool,
    /// `None` once the song has ended.
    decoder: Option<Decoder>,
    resampler: Resampler,
    decoded: Vec<Stereo>,
}

impl RecordedSong {
    fn read(&mut self, stack: &WadStack, count: usize, pcm: &mut Vec<Stereo>) -> Result<()> {
        self.resampler.pull(count, pcm, |count, pcm| {
            let mut at_restart = None;
            while self.decoded.len() < count
                && let Some(decoder) = &mut self.decoder
            {
                if !decoder.read(&mut self.decoded)? {
                    // Do not repeat a pass that gave no samples, or this loop would never end.
                    let is_empty =
                        at_restart.replace(self.decoded.len()) == Some(self.decoded.len());
                    self.decoder =
                        (self.loops && !is_empty).then(|| stack.decoder(&self.lump)).transpose()?;
                }
            }
            self.decoded.resize(count.max(self.decoded.len()), [0; 2]);
            pcm.extend(self.decoded.drain(..count));
            Ok(())
        })
    }
}

pub struct SoundCard {
    opl: OplSynth,
    rate: u32,
    samples: u64,
    recordings: Option<Recordings>,
    /// The time of each cue and the song that it starts. `None` stops the music.
    cues: VecDeque<(u64, Option<String>)>,
    stream: Option<RecordedSong>,
    streamed: Vec<Stereo>,
}

impl SoundCard {
    pub fn new(recordings: Option<Recordings>, rate: u32) -> Self {
        Self {
            opl: OplSynth::new(rate),
            rate,
            samples: 0,
            recordings,
            cues: VecDeque::new(),
            stream: None,
            streamed: Vec::new(),
        }
    }

    /// Adds the recorded songs to `pcm`, which begins at `self.samples`.
    fn add_recordings(&mut self, mut pcm: &mut [Stereo]) -> Result<()> {
        let Some(Recordings { stack, played_once, volume }) = &self.recordings else {
            return Ok(());
        };
        let end = self.samples + pcm.len() as u64;
        loop {
            let cue = self.cues.pop_front_if(|&mut (t, _)| CLOCK.samples(t, self.rate) < end);
            let after = cue.as_ref().map_or(0, |&(t, _)| end - CLOCK.samples(t, self.rate));
            let (now, later) = pcm.split_at_mut(pcm.len().saturating_sub(after as usize));
            if let Some(stream) = &mut self.stream {
                self.streamed.clear();
                stream.read(stack, now.len(), &mut self.streamed)?;
                attenuate(self.streamed.as_flattened_mut(), *volume);
                for (sum, &sample) in
                    now.as_flattened_mut().iter_mut().zip(self.streamed.as_flattened())
                {
                    *sum = sum.saturating_add(sample);
                }
            }
            let Some((t, name)) = cue else { return Ok(()) };
            (pcm, self.stream) = (later, None);
            if let Some(lump) = name.and_then(|name| stack.find(&name))
                && matches!(stack.song_format(lump)?, Some(SongFormat::Sampled(_)))
            {
                let decoder = stack.decoder(lump)?;
                self.stream = Some(RecordedSong {
                    lump: lump.clone(),
                    loops: !played_once.contains(&t),
                    resampler: Resampler::new(decoder.rate(), self.rate),
                    decoder: Some(decoder),
                    decoded: Vec::new(),
                });
            }
        }
    }
}

impl Synth for SoundCard {
    fn lookahead_cycles(&self) -> u64 {
        self.opl.lookahead_cycles()
    }

    fn feed(&mut self, event: &Event) {
        self.opl.feed(event);
        if let (Body::Cue(cue), Some(t), Some(_)) = (&event.body, event.t, &self.recordings)
            && matches!(cue.action, Action::Play | Action::Stop)
        {
            self.cues.push_back((t, cue.item.clone().filter(|_| cue.action == Action::Play)));
        }
    }

    fn mute(&mut self, tracks: &[String]) -> bool {
        self.opl.mute(tracks)
    }

    fn render(&mut self, until: u64, is_end: bool, pcm: &mut Vec<Stereo>) -> Result<()> {
        let (start, end) = (pcm.len(), CLOCK.samples(until, self.rate));
        self.opl.render(until, is_end, pcm)?;
        self.add_recordings(&mut pcm[start..])?;
        self.samples = end;
        Ok(())
    }
}
