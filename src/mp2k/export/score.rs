//! What the native sequencer does in a song's introduction and one pass of its loop.

use std::collections::HashMap;

use super::controls::Controls;
use super::piece::{FRAME_SECONDS, Piece};
use crate::error::{Result, bail};
use crate::mp2k::command as op;
use crate::mp2k::native::{ExecutedCommand, NativeEngine, TICK};
use crate::mp2k::run::FrameEngine;
use crate::mp2k::survey::{SongForm, survey};

/// Bounds the memory that a junk song can take. Real ones have some thousands.
const MAX_EVENTS: usize = 1 << 21;

pub struct Score {
    pub parts: Vec<ScoreTrack>,
    /// When each tick is due, in seconds, up to and including the tick at which the score ends.
    /// The driver runs it in the first frame from then on.
    pub times: Vec<f64>,
    /// The tick to which the song loops back from its end.
    pub loop_start: Option<u32>,
    pub reverb: u8,
}

/// The notes and controls of one track.
#[derive(Default)]
pub struct ScoreTrack {
    /// Every note in the song data, whether or not the console has a channel free for it.
    pub notes: Vec<ScoreNote>,
    /// Each with the tick from which it holds.
    pub controls: Vec<(u32, Controls)>,
    program: Option<u8>,
    /// The index of each key's latest note.
    latest: HashMap<u8, usize>,
    ends_at: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct ScoreNote {
    pub start: u32,
    pub end: u32,
    pub program: u8,
    pub key: u8,
    pub velocity: u8,
}

impl Score {
    pub fn of(piece: &Piece) -> Result<Self> {
        let Piece { data, profile, song, .. } = piece;
        let (loop_start, last_tick) = match survey(data, profile, song, 1)? {
            SongForm::Ends(_) => (None, usize::MAX),
            SongForm::Loops { ticks: [start, end], .. } => (Some(start as u32), end as usize),
        };
        let mut driver = NativeEngine::new(data.clone(), profile);
        driver.start_song(song);
        driver.take_commands();
        let mut parts: Vec<ScoreTrack> =
            song.tracks.iter().map(|_| ScoreTrack::default()).collect();
        let is_mono = profile.layout.is_mono();
        let mut times = Vec::new();
        for frame in 0u32.. {
            // A change of tempo counts only from the next frame.
            let tempo = f64::from(driver.state().players[song.player].tempo);
            let is_over = driver.run_silently(song.player, |state| {
                let (player, tick) = (&state.players[song.player], times.len() as u32);
                let frames_late = (f64::from(player.tempo_sum) - f64::from(TICK)) / tempo;
                times.push((f64::from(frame) - frames_late) * FRAME_SECONDS);
                for (part, track) in parts.iter_mut().zip(&state.tracks[song.player]) {
                    part.see(tick, Controls::of(track, player.tempo, is_mono));
                    if !track.is_live() {
                        part.ends_at.get_or_insert(tick);
                    }
                }
            })?;
            for ran in driver.take_commands() {
                let argument = data.byte(ran.track.cursor.wrapping_sub(1));
                parts[ran.id.track].follow(&ran, argument)?;
            }
            let events: usize = parts.iter().map(|it| it.notes.len() + it.controls.len()).sum();
            if events > MAX_EVENTS {
                bail!("the song has over {MAX_EVENTS} notes and changes of controls");
            }
            if is_over || times.len() > last_tick {
                break;
            }
        }
        times.truncate(last_tick.saturating_add(1));
        let mut score = Self { parts, times, loop_start, reverb: driver.state().globals.reverb };
        let end = score.end();
        score.parts.iter_mut().for_each(|part| part.close(end));
        Ok(score)
    }

    /// The tick at which the score ends.
    pub fn end(&self) -> u32 {
        self.times.len().saturating_sub(1) as u32
    }
}

impl ScoreTrack {
    fn see(&mut self, tick: u32, controls: Controls) {
        if self.controls.last().is_none_or(|(_, last)| *last != controls) {
            self.controls.push((tick, controls));
        }
    }

    /// `argument` is the command's last byte.
    fn follow(
        &mut self,
        &ExecutedCommand { tick, command, track, .. }: &ExecutedCommand,
        argument: u8,
    ) -> Result<()> {
        if command == op::VOICE {
            self.program = Some(argument);
        }
        // MIDI holds a key once on a channel, so a new note ends the last as an end of tie does.
        if command >= op::EOT
            && let Some(index) = self.latest.remove(&track.key)
        {
            self.notes[index].end = self.notes[index].end.min(tick);
        }
        // Until it selects a voice, a track is silent.
        if let (op::TIE.., Some(program), 1..) = (command, self.program, track.velocity) {
            if program > 127 {
                bail!("the song plays voice {program}, but MIDI's programs end at 127");
            }
            let end = if track.gate == 0 { u32::MAX } else { tick + u32::from(track.gate) };
            let (key, velocity) = (track.key, track.velocity);
            self.latest.insert(key, self.notes.len());
            self.notes.push(ScoreNote { start: tick, end, program, key, velocity });
        }
        Ok(())
    }

    /// Releases all notes at the end of the track or the score. Notes of no length never sound, and
    /// are dropped.
    fn close(&mut self, end: u32) {
        let last = self.ends_at.map_or(end, |tick| tick.min(end));
        self.notes.iter_mut().for_each(|note| note.end = note.end.min(last));
        self.notes.retain(|note| note.start < note.end);
        self.controls.retain(|&(tick, _)| tick < end);
    }
}
