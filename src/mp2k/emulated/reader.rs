//! Reads the driver's state and its latest mix from the original's RAM.

use crate::error::{Result, bail};
use crate::mp2k::guest::{Guest, PLAYER_MEMORY_POINTER, sound_info};
use crate::mp2k::player::first_used;
use crate::mp2k::profile::Profile;
use crate::mp2k::state::{
    Channel, DriverState, Globals, Links, MEMORY_BYTES, MusicPlayer, PCM_CHANNELS, PSG_CHANNELS,
    Pcm, PsgState, Track, TrackId, Wrapper,
};
use crate::trace::Mix;

/// Knows where the driver's structures lie in RAM.
#[derive(Clone)]
pub struct StateReader {
    pub profile: Profile,
    /// Each channel's index and address. Of the PCM channels it has only those that the driver has
    /// ever been set to use, since a game may have room for more or fewer than the usual twelve.
    pub channels: Vec<(usize, u32)>,
}

impl Links for StateReader {
    fn channel(&self, address: u32) -> Option<usize> {
        self.channels.iter().find(|&&(_, known)| known == address).map(|&(index, _)| index)
    }

    fn track(&self, address: u32) -> Option<TrackId> {
        self.profile.players.iter().enumerate().find_map(|(player, slot)| {
            let offset = address.wrapping_sub(slot.tracks) as usize;
            let track = offset / Track::BYTES;
            let is_track = offset.is_multiple_of(Track::BYTES) && track < slot.track_count.into();
            is_track.then_some(TrackId { player, track })
        })
    }
}

impl StateReader {
    /// Finds the channels and the rate, after a call that may have set the driver's mode.
    pub fn follow_mode(&mut self, guest: &Guest) -> Result<()> {
        let info = self.profile.sound_info;
        if guest.sound_info() != Some(info) {
            bail!("the initialisation did not set up the driver at {info:#010x}");
        }
        let channels = Globals::load(guest.ram(info, 0x10)?, self).channel_count;
        let mode = &mut self.profile.mode;
        mode.channels = mode.channels.max(channels);
        mode.rate_index = guest.byte(info + sound_info::RATE_INDEX);
        self.profile.check()?;
        let pcm = 0..usize::from(self.profile.mode.channels);
        let first_psg = guest.word(info + sound_info::PSG_CHANNELS);
        let psg = (0..PSG_CHANNELS)
            .map(|it| (PCM_CHANNELS + it, first_psg.wrapping_add((it * Channel::BYTES) as u32)));
        self.channels = pcm.map(|it| (it, self.profile.channel_address(it))).chain(psg).collect();
        Ok(())
    }

    pub fn pcm_channels(&self) -> &[(usize, u32)] {
        &self.channels[..self.channels.len().saturating_sub(PSG_CHANNELS)]
    }

    pub fn read_state(&self, guest: &Guest, state: &mut DriverState) -> Result<()> {
        let profile = &self.profile;
        if profile.library.has_game_wrapper {
            let address = profile.sound_info.wrapping_sub(Wrapper::BYTES as u32);
            state.wrapper = profile.golden_sun().variables(guest.ram(address, Wrapper::BYTES)?);
        }
        state.globals = Globals::load(guest.ram(profile.sound_info, 0x10)?, self);
        for (index, slot) in profile.players.iter().enumerate() {
            if !slot.is_used() {
                state.players[index].status = MusicPlayer::PAUSED;
                continue;
            }
            state.players[index] =
                MusicPlayer::load(guest.ram(slot.address, MusicPlayer::BYTES)?, self);
            let tracks = guest.ram(slot.tracks, usize::from(slot.track_count) * Track::BYTES)?;
            for (track, bytes) in state.tracks[index].iter_mut().zip(tracks.chunks(Track::BYTES)) {
                *track = Track::load(bytes, self);
            }
        }
        let memory = guest.word(first_used(&profile.players).address + PLAYER_MEMORY_POINTER);
        state.memory.copy_from_slice(guest.ram(memory, MEMORY_BYTES)?);
        for &(index, address) in &self.channels {
            let bytes = guest.ram(address, Channel::BYTES)?;
            state.channels[index] = Channel::load(bytes, self);
            match index.checked_sub(PCM_CHANNELS) {
                Some(psg) => state.psg[psg] = PsgState::load(bytes, self),
                None => state.pcm[index] = Pcm::load(bytes, self),
            }
        }
        Ok(())
    }

    /// What the mixer wrote when the DMA countdown had this value.
    pub fn read_mix(&self, guest: &Guest, dma_countdown: u8) -> Result<Mix> {
        let Profile { mode, layout, .. } = self.profile;
        let segment = layout.segment(mode, dma_countdown);
        let side = |ring: u32| {
            guest.ram(ring.wrapping_add(segment.start as u32), segment.len()).map(<[u8]>::to_vec)
        };
        Ok(Mix {
            right: side(layout.right)?,
            left: side(layout.left.unwrap_or(layout.right))?,
            period: layout.byte_cycles(mode),
        })
    }
}
