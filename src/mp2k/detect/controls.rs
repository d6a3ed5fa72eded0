//! Finds the library's calls on a player, each by its effect.

use std::collections::BTreeMap;

use super::code::ThumbCode;
use crate::mp2k::guest::{Guest, IDENT, PLAYER_IDENT, PLAYER_STATUS};
use crate::mp2k::player::{Control, PlayerCall, PlayerSlot, first_used};
use crate::mp2k::state::{MusicPlayer, NoLinks, Track};

/// The argument of each trial call. It differs from every default, and is not a valid address.
const VALUE: u8 = 0x54;

/// Tries each routine that checks a lock as each call, on a player with one live track. Those nearest
/// to `init` are tried first.
pub fn find(
    booted: &Guest,
    players: &[PlayerSlot],
    code: &ThumbCode,
    init: u32,
) -> BTreeMap<Control, u32> {
    let routines = code.routines_loading(IDENT, init);
    let mut playing = booted.clone();
    let (slot, used) = (first_used(players), players.iter().filter(|it| it.is_used()));
    used.clone().for_each(|it| playing.machine.poke(it.address + PLAYER_STATUS, 4, 1));
    playing.machine.poke(slot.tracks, 1, Track::LIVE.into());
    let acts_as = |control: Control, routine: u32| {
        let mut guest = playing.clone();
        let call = PlayerCall { control, player: 0, tracks: 1, value: VALUE.into() };
        guest.call(routine, &call.arguments(slot), 1).ok()?;
        let player = MusicPlayer::load(guest.ram(slot.address, MusicPlayer::BYTES).ok()?, &NoLinks);
        let track = Track::load(guest.ram(slot.tracks, Track::BYTES).ok()?, &NoLinks);
        let has_acted = match control {
            Control::Stop => player.status == MusicPlayer::PAUSED | 1,
            // The other fade routines fade in or keep the tracks, and they set flags in the level.
            Control::Fade => (player.fade_interval, player.fade_level) == (u16::from(VALUE), 256),
            Control::Tempo => player.tempo_scale == u16::from(VALUE),
            Control::Volume => track.api_volume == VALUE / 4,
            Control::Pitch => track.api_fine == VALUE,
            Control::Pan => track.api_pan == VALUE as i8,
            Control::ModDepth => track.lfo_depth == VALUE,
            Control::LfoSpeed => track.lfo_speed == VALUE,
        };
        let is_unlocked = guest.word(slot.address + PLAYER_IDENT) == IDENT;
        // `m4aMPlayAllStop` stops this player too. The Minish Cap's library has it ahead of the right one.
        let spares_others =
            used.clone().skip(1).all(|it| guest.word(it.address + PLAYER_STATUS) == 1);
        (has_acted && spares_others && is_unlocked && guest.machine.is_stack_balanced())
            .then_some((control, routine))
    };
    let find = |control| routines.iter().find_map(|&routine| acts_as(control, routine));
    Control::ALL.into_iter().filter_map(find).collect()
}
