//! Initialises a driver that has no routine for that. Link-time optimisation merges the routine into
//! the game's start-up code, as in release builds of pokeemerald-expansion.

use crate::error::{Error, Result, bail};
use crate::gba::{FRAME_CYCLES, LINE_CYCLES};
use crate::mp2k::guest::{
    DMA1_SOURCE, Guest, IDENT, PLAYER_IDENT, PLAYER_MEMORY_POINTER, SOUND_INFO_POINTER,
    START_UP_FRAMES, sound_info,
};
use crate::mp2k::player::PlayerSlot;
use crate::trace::{Body, Event};

const PLAYER_CHECKS_PRIORITY: u32 = 0x0B;
/// The first register that the driver writes.
const DMA1_CONTROL: u32 = 0x0400_00C6;

/// Boots the game until it has opened `players`, and leaves only the driver's own events pending.
pub fn run_inlined_init(guest: &mut Guest, players: &[PlayerSlot]) -> Result<()> {
    let is_open = |guest: &Guest, player: &PlayerSlot| {
        guest.word(player.address + PLAYER_IDENT) == IDENT
            && guest.word(player.address + PLAYER_MEMORY_POINTER) != 0
            && (guest.byte(player.address + PLAYER_CHECKS_PRIORITY) != 0) == player.checks_priority
    };
    let (mut deadline, mut has_player) = (START_UP_FRAMES * FRAME_CYCLES, false);
    guest.machine.begin_boot();
    while guest.sound_info().is_none()
        || players.iter().any(|it| it.is_used() && !is_open(guest, it))
    {
        let (now, info) = (guest.machine.now(), guest.word(SOUND_INFO_POINTER));
        if now >= deadline {
            bail!(Emulation, "the game does not initialise its sound when it starts");
        }
        if info != 0 {
            // The game's interrupt handlers would call the driver.
            guest.disable_interrupts();
        }
        // The players are opened last, and quickly. Nothing of the game's may run after that.
        if !has_player && guest.word(info.wrapping_add(sound_info::NEWEST_PLAYER)) != 0 {
            (deadline, has_player) = (now + FRAME_CYCLES, true);
        }
        let cycles = if has_player { 1 } else { LINE_CYCLES / 8 };
        guest.machine.run(now + cycles).map_err(Error::from)?;
    }
    let writes_to =
        |addr| move |event: &Event| matches!(event.body, Body::Write(it) if it.addr == addr);
    let events = guest.machine.pending_events();
    let source = events.iter().rposition(writes_to(DMA1_SOURCE)).unwrap_or(0);
    let first = events[..source].iter().rposition(writes_to(DMA1_CONTROL)).unwrap_or(0);
    guest.machine.forget_events(first);
    Ok(())
}
