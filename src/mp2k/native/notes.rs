//! Notes: finding a channel for one, and each track's list of the channels that it holds.

use std::cmp::Reverse;

use super::{NativeEngine, pitch};
use crate::error::{Result, bail};
use crate::gba::midi_key_to_frequency;
use crate::mp2k::data::Voice;
use crate::mp2k::player::Control;
use crate::mp2k::quirk::Quirk;
use crate::mp2k::state::{
    Channel, ChannelLink, PCM_CHANNELS, PSG_CHANNELS, PsgState, Track, TrackId, TrackLink,
};

/// Orders claims on a channel: by priority, and then the track at the lower address wins.
type Strength = (u8, Reverse<u32>);

/// A voice once key splits and rhythms are resolved.
pub struct ResolvedVoice {
    pub voice: Voice,
    pub key: u8,
    pub drum_pan: Option<i8>,
}

impl NativeEngine {
    pub(super) fn start_note(&mut self, id: TrackId) -> Result<()> {
        let Some(ResolvedVoice { voice, key, mut drum_pan }) = self.resolve_voice(id)? else {
            return Ok(());
        };
        let priority =
            self.state.players[id.player].priority.saturating_add(self.state.track(id).priority);
        let strength = (priority, Reverse(self.profile.track_address(id)));
        let found = match usize::from(voice.kind & Voice::PSG) {
            0 => self.find_pcm_channel(id, strength),
            number @ ..=PSG_CHANNELS => self.find_psg_channel(PCM_CHANNELS + number - 1, strength),
            number => {
                bail!("the voice names PSG channel {number}; the original corrupts its memory")
            }
        };
        let Some(index) = found else { return Ok(()) };
        self.unlink(index);
        self.link(index, id);

        let track = &mut self.state.tracks[id.player][id.track];
        track.lfo_delay_count = track.lfo_delay;
        if track.lfo_delay != 0 {
            track.reset_lfo();
        }
        if let Some(pan) = drum_pan.take_if(|_| self.library.pans_track_for_drums) {
            track.control(Control::Pan, pan.into());
        }
        track.recompute();
        if self.quirks.keeps(Quirk::NoteClearsDirtyFlags) {
            track.flags &= !(Track::PITCH_DIRTY | Track::VOLUME_DIRTY);
        }
        let [attack, decay, sustain, release] = voice.envelope.to_le_bytes();
        self.state.channels[index] = Channel {
            status: Channel::STARTING,
            gate: track.gate,
            written_key: track.key,
            velocity: track.velocity,
            echo_volume: track.echo_volume,
            echo_length: track.echo_length,
            voice_type: voice.kind,
            wave: voice.wave,
            priority,
            key,
            drum_pan: drum_pan.unwrap_or(0),
            attack,
            decay,
            sustain,
            release,
            ..self.state.channels[index]
        };
        if let Some(psg) = index.checked_sub(PCM_CHANNELS) {
            // The byte is a drum's pan if bit 7 is set, and a sweep only if it has a pace.
            let is_sweep = voice.pan_sweep & 0x80 == 0 && voice.pan_sweep & 0x70 != 0;
            self.state.psg[psg].sweep = if is_sweep { voice.pan_sweep } else { 0x08 };
            self.state.psg[psg].length = voice.length;
        } else if self.library.has_extra_commands {
            // The first envelope step takes the starting offset from here.
            self.state.pcm[index].samples_left = track.sample_offset as i32;
        }
        self.follow_volume(index, id);
        self.follow_pitch(index, id);
        Ok(())
    }

    fn resolve_voice(&self, id: TrackId) -> Result<Option<ResolvedVoice>> {
        let track = &self.state.tracks[id.player][id.track];
        let outer = Voice {
            kind: track.voice_type,
            key: track.voice_key,
            length: track.voice_length,
            pan_sweep: track.voice_pan_sweep,
            wave: track.voice_wave,
            envelope: u32::from_le_bytes([
                track.voice_attack,
                track.voice_decay,
                track.voice_sustain,
                track.voice_release,
            ]),
        };
        self.resolve(outer, track.key)
    }

    /// Follows a key split or rhythm to the voice that plays `key`. Returns `None` for a split
    /// within a split, where the original drops the note.
    pub fn resolve(&self, outer: Voice, key: u8) -> Result<Option<ResolvedVoice>> {
        const SPLITS: u8 = Voice::KEY_SPLIT | Voice::RHYTHM;
        let mut sound = ResolvedVoice { voice: outer, key, drum_pan: None };
        if outer.kind & Voice::KEY_SPLIT != 0 {
            self.check_in_cartridge("key map", outer.envelope)?;
            let index = self.data.byte(outer.envelope.wrapping_add(key.into()));
            sound.voice = self.data.voice(outer.wave, index);
        } else if outer.kind & Voice::RHYTHM != 0 {
            sound.voice = self.data.voice(outer.wave, key);
        }
        if outer.kind & Voice::RHYTHM != 0 {
            sound.key = sound.voice.key;
            if sound.voice.pan_sweep & 0x80 != 0 {
                sound.drum_pan = Some((sound.voice.pan_sweep.wrapping_sub(0xC0) << 1) as i8);
            }
        }
        Ok((sound.voice.kind & SPLITS == 0).then_some(sound))
    }

    /// The original would read RAM or open bus, which a native driver cannot know.
    fn check_in_cartridge(&self, what: &str, address: u32) -> Result<()> {
        if !self.data.contains(address) {
            bail!("the voice's {what} is at {address:#010x}, outside the cartridge");
        }
        Ok(())
    }

    fn strength(&self, channel: &Channel) -> Strength {
        (
            channel.priority,
            Reverse(channel.track.get().map_or(0, |id| self.profile.track_address(id))),
        )
    }

    /// Picks a free channel, or else the weakest released one, or else the weakest that is no
    /// stronger than the new note. The library takes the first free channel, and the last among
    /// equally weak ones. Camelot's sequencer takes the first among those.
    fn find_pcm_channel(&self, id: TrackId, strength: Strength) -> Option<usize> {
        let channels = &self.state.channels[..self.state.globals.channel_count.into()];
        let rank = |&i: &usize| (!channels[i].is(Channel::RELEASED), self.strength(&channels[i]));
        let chosen = if self.library.has_camelots_sequencer {
            camelots_spare_channel(channels, id).or_else(|| (0..channels.len()).min_by_key(rank))
        } else {
            let free = channels.iter().position(|channel| !channel.in_use());
            free.or_else(|| (0..channels.len()).rev().min_by_key(rank))
        };
        chosen.filter(|&index| self.yields(&channels[index], strength))
    }

    fn find_psg_channel(&self, index: usize, strength: Strength) -> Option<usize> {
        self.yields(&self.state.channels[index], strength).then_some(index)
    }

    fn yields(&self, channel: &Channel, to: Strength) -> bool {
        !channel.in_use() || channel.is(Channel::RELEASED) || self.strength(channel) <= to
    }

    /// Pushes a track's changed volume and pitch to its notes.
    pub(super) fn refresh_notes(&mut self, id: TrackId) {
        const DIRTY: u8 = Track::PITCH_DIRTY | Track::VOLUME_DIRTY;
        let track = self.state.track(id);
        if !track.is_live() || track.flags & DIRTY == 0 {
            return;
        }
        track.recompute();
        let flags = track.flags;
        track.flags &= !DIRTY;
        self.for_each_note(id, |driver, index| {
            let mut dirty = 0;
            if flags & Track::VOLUME_DIRTY != 0 {
                driver.follow_volume(index, id);
                dirty |= PsgState::VOLUME_DIRTY;
            }
            if flags & Track::PITCH_DIRTY != 0 {
                driver.follow_pitch(index, id);
                dirty |= PsgState::PITCH_DIRTY;
            }
            if let Some(psg) = index.checked_sub(PCM_CHANNELS) {
                driver.state.psg[psg].dirty |= dirty;
            }
        });
    }

    fn follow_volume(&mut self, index: usize, id: TrackId) {
        let track = &self.state.tracks[id.player][id.track];
        let channel = &mut self.state.channels[index];
        let (pan, velocity) = (i32::from(channel.drum_pan), i32::from(channel.velocity));
        let side = |weight: i32, volume: u8| {
            if self.library.pans_track_for_drums {
                return ((velocity * i32::from(volume)) >> 7) as u8;
            }
            ((weight * velocity * i32::from(volume)) >> 14).min(255) as u8
        };
        channel.right = side(128 + pan, track.right);
        let centre = if self.library.has_camelots_sequencer { 128 } else { 127 };
        channel.left = side(centre - pan, track.left);
    }

    fn follow_pitch(&mut self, index: usize, id: TrackId) {
        let track = &self.state.tracks[id.player][id.track];
        let channel = &mut self.state.channels[index];
        let whole_key = (i32::from(channel.key) + i32::from(track.pitch_semitones)).max(0) as u32;
        let (key, rate) = (whole_key as u8, || self.data.wave(channel.wave).rate);
        channel.frequency = match channel.voice_type & Voice::PSG {
            0 if self.library.has_camelots_sequencer => {
                pitch::camelots_frequency(rate(), whole_key, track.pitch_fraction)
            }
            // The library's formula is the BIOS's.
            0 => midi_key_to_frequency(rate(), key, track.pitch_fraction),
            4 => pitch::noise_period(key),
            _ => pitch::psg_period(key, track.pitch_fraction),
        };
    }

    /// Releases the newest held note with the track's key.
    pub(super) fn end_tie(&mut self, id: TrackId) {
        let Track { key, newest_channel: mut link, .. } = *self.state.track(id);
        while let Some(index) = link.get() {
            let channel = &mut self.state.channels[index];
            let held =
                channel.is(Channel::STARTING | Channel::STAGE) && !channel.is(Channel::RELEASED);
            if held && channel.written_key == key {
                channel.status |= Channel::RELEASED;
                return;
            }
            link = channel.older;
        }
    }

    /// Lets the track's notes ring out on their own.
    pub(super) fn end_track(&mut self, id: TrackId) {
        self.for_each_note(id, |driver, index| {
            driver.state.channels[index].status |= Channel::RELEASED;
            driver.unlink(index);
        });
        self.state.track(id).flags = 0;
    }

    /// Visits a track's sounding channels, newest first, and unlinks those that have died.
    pub(super) fn for_each_note(&mut self, id: TrackId, mut visit: impl FnMut(&mut Self, usize)) {
        let mut link = self.state.track(id).newest_channel;
        while let Some(index) = link.get() {
            if self.state.channels[index].in_use() {
                visit(self, index);
            } else {
                self.unlink(index);
            }
            link = self.state.channels[index].older;
        }
    }

    fn link(&mut self, index: usize, id: TrackId) {
        let older =
            std::mem::replace(&mut self.state.track(id).newest_channel, ChannelLink::to(index));
        if let Some(older) = older.get() {
            self.state.channels[older].newer = ChannelLink::to(index);
        }
        let channel = &mut self.state.channels[index];
        (channel.newer, channel.older, channel.track) =
            (ChannelLink::NONE, older, TrackLink::to(id));
    }

    /// The channel keeps its own two links, as in the original.
    fn unlink(&mut self, index: usize) {
        let Channel { track, newer, older, .. } = self.state.channels[index];
        let Some(id) = track.get() else { return };
        match newer.get() {
            Some(newer) => self.state.channels[newer].older = older,
            None => self.state.track(id).newest_channel = older,
        }
        if let Some(older) = older.get() {
            self.state.channels[older].newer = newer;
        }
        self.state.channels[index].track = TrackLink::NONE;
    }
}

/// The third free channel. If only one or two are free, it is the last channel on which the track
/// has a released note, or else the last free one.
fn camelots_spare_channel(channels: &[Channel], id: TrackId) -> Option<usize> {
    let free = (0..channels.len()).filter(|&index| !channels[index].in_use());
    let last_free = free.clone().next_back()?;
    let is_own_tail =
        |channel: &Channel| channel.is(Channel::RELEASED) && channel.track.get() == Some(id);
    free.clone().nth(2).or_else(|| channels.iter().rposition(is_own_tail)).or(Some(last_free))
}
