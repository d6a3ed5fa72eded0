//! Reads the mode and the layout from a driver that has just been initialised.

use super::{library, mixer, tables};
use crate::error::{Error, Result, bail};
use crate::mp2k::command::LENGTHS;
use crate::mp2k::data::Data;
use crate::mp2k::guest::{DMA1_SOURCE, Guest, IDENT, PLAYER_IDENT, SOUND_INFO_POINTER, sound_info};
use crate::mp2k::layout::{Layout, USUAL_RING_SAMPLES};
use crate::mp2k::library::LibraryVersion;
use crate::mp2k::mode::Mode;
use crate::mp2k::native::WAVE_VOLUMES;
use crate::mp2k::player::PlayerSlot;
use crate::mp2k::profile::{Profile, Routines};
use crate::mp2k::revision::Revision;
use crate::mp2k::state::{Globals, NoLinks};
use crate::trace::Body;

const SOUNDBIAS_HIGH: u32 = 0x0400_0089;
const DMA2_SOURCE: u32 = 0x0400_00C8;
const TM0CNT_L: u32 = 0x0400_0100;

/// The first of `players` that the initialisation has opened, with any unused ones among them.
/// It is empty if none was opened.
pub fn opened(booted: &Guest, players: &[PlayerSlot]) -> Vec<PlayerSlot> {
    let is_open = |player: &PlayerSlot| booted.word(player.address + PLAYER_IDENT) == IDENT;
    let opened = players.iter().take_while(|it| !it.is_used() || is_open(it));
    let opened = tables::without_padding(opened.copied());
    if opened.iter().any(PlayerSlot::is_used) { opened } else { Vec::new() }
}

/// The profile of a driver, apart from its song table. `booted` has just returned from the
/// initialisation, and has its events pending. `has_own_start` is whether its song start was seen
/// to do what no known library's does.
pub fn profile(
    booted: &Guest,
    data: &Data,
    players: Vec<PlayerSlot>,
    code: Routines,
    assumed: Option<Revision>,
    has_own_start: bool,
) -> Result<Profile> {
    let mode = mode(booted);
    mode.check()?;
    let mut profile = Profile {
        library: LibraryVersion::UNKNOWN,
        revision: Revision::UNKNOWN,
        is_revision_assumed: assumed.is_some(),
        mode,
        layout: layout(booted, mode)?,
        sound_info: booted.word(SOUND_INFO_POINTER),
        players,
        song_table: code.song_table,
        song_count: 0,
        after_wave_volumes: after_wave_volumes(data, code.init),
        code,
    };
    profile.check()?;
    profile.revision = assumed.unwrap_or_else(|| mixer::identify(booted, &profile));
    if !has_own_start {
        profile.library = library::identify(booted, data, &profile);
    }
    Ok(profile)
}

/// A linker puts constants after code, so among several games the table is the next one from `init`.
fn after_wave_volumes(data: &Data, init: u32) -> Option<Vec<u8>> {
    let table = data.find(&WAVE_VOLUMES).find(|&table| table > init)?;
    let bytes = data.from(table).get(WAVE_VOLUMES.len()..)?.get(..LENGTHS.len())?;
    (bytes != LENGTHS).then(|| bytes.to_vec())
}

fn last_write(booted: &Guest, addr: u32) -> Option<u32> {
    booted.machine.pending_events().iter().rev().find_map(|event| match event.body {
        Body::Write(write) if write.addr == addr => Some(write.value),
        _ => None,
    })
}

fn mode(booted: &Guest) -> Mode {
    let info = booted.word(SOUND_INFO_POINTER);
    let globals = booted.ram(info, 0x10).map(|it| Globals::load(it, &NoLinks)).unwrap_or_default();
    Mode {
        channels: globals.channel_count,
        master_volume: globals.master_volume,
        reverb: globals.reverb,
        max_lines: booted.byte(info + sound_info::MAX_LINES),
        rate_index: booted.byte(info + sound_info::RATE_INDEX),
        dac_bits: 9 - (last_write(booted, SOUNDBIAS_HIGH).unwrap_or(0) as u8 >> 6),
    }
}

/// The rings are wherever the DMAs were pointed.
fn layout(booted: &Guest, mode: Mode) -> Result<Layout> {
    let Some(right) = last_write(booted, DMA1_SOURCE) else {
        bail!("the driver does not play through DMA 1");
    };
    let frames = booted.byte(booted.word(SOUND_INFO_POINTER) + sound_info::RING_FRAMES);
    let byte_cycles = last_write(booted, TM0CNT_L).map(|reload| (reload as u16).wrapping_neg());
    let usual = Layout {
        right,
        left: last_write(booted, DMA2_SOURCE),
        ring_samples: USUAL_RING_SAMPLES,
        bytes_per_sample: if byte_cycles == Some(mode.sample_cycles() as u16 / 2) { 2 } else { 1 },
    };
    // A ring may have room to spare, which shows only if the rate is changed.
    let gap = usual.left.map(|left| left.wrapping_sub(right) / u32::from(usual.bytes_per_sample));
    let used = u32::from(frames) * mode.samples_per_frame() as u32;
    let sizes = gap
        .into_iter()
        .chain([USUAL_RING_SAMPLES.into(), used])
        .filter_map(|it| it.try_into().ok());
    let mut layouts = sizes.map(|ring_samples| Layout { ring_samples, ..usual });
    let layout = layouts.find(|it| it.check(mode).is_ok() && it.ring_frames(mode) == frames);
    layout.ok_or_else(|| Error::new(format!("the driver's buffers cannot hold {frames} frames")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_this_games_volume_table_is_kept_unless_it_is_the_note_lengths() {
        const BASE: u32 = 0x0800_0000;
        let game = |after: &[u8]| [&[0; 4][..], &WAVE_VOLUMES, after, &[0; 3]].concat();
        let (first, second) = (game(&LENGTHS), game(&[0xD7; 49]));
        let second_init = BASE + first.len() as u32;
        let data = Data::at(BASE, [first, second].concat());
        assert_eq!(after_wave_volumes(&data, BASE), None);
        assert_eq!(after_wave_volumes(&data, second_init), Some(vec![0xD7; 49]));
    }
}
