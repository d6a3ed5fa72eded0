//! Finds the driver of a program that calls it by itself, as a GSF does.

use super::code::ThumbCode;
use super::watch::{Watch, player_chain};
use super::{camelot, controls, set_up, tables};
use crate::cpu::arm::LR;
use crate::error::{Result, bail};
use crate::gba::Image;
use crate::mp2k::data::Data;
use crate::mp2k::emulated::{PATIENCE_FRAMES, Role};
use crate::mp2k::guest::{Guest, IDENT};
use crate::mp2k::player::PlayerSlot;
use crate::mp2k::profile::{LostAgeCode, Profile, Routines};
use crate::mp2k::revision::Revision;

pub struct ProgramDriver {
    pub profile: Profile,
    /// The entry of each routine that the program may call.
    pub routines: Vec<(u32, Role)>,
}

pub fn find_in_program(
    image: &Image,
    data: &Data,
    assumed: Option<Revision>,
) -> Result<ProgramDriver> {
    if data.find(&IDENT.to_le_bytes()).next().is_none() {
        bail!(NotRecognised, "it has no MP2K driver");
    }
    let found = camelot::find(data);
    let known = found
        .iter()
        .flat_map(|it| [(it.init, Role::Init), (it.vsync, Role::VSync), (it.main, Role::Main)]);
    let watch = Watch::run(Guest::of_machine(image.machine()), &known.collect::<Vec<_>>())?;
    let (init, vsync) = (watch.needed(Role::Init)?, watch.needed(Role::VSync)?);
    let (song_start, main) = (watch.needed(Role::Start)?, watch.needed(Role::Main)?);
    let booted = &initialised(image, init)?;
    let Some((table, players)) = players(booted, data) else {
        bail!(NotRecognised, "its players are in no player table");
    };
    // A rip of Golden Sun may call the library's own mixer, which the game never does.
    let camelot = found.filter(|it| it.main == main).map(|it| it.camelot);
    let beside = tables::candidates(data).player_tables.into_iter().find(|it| it.address == table);
    let mut song_tables = beside.into_iter().flat_map(|it| it.song_tables);
    let song_table = match watch.numbered_song {
        None => song_tables.next().unwrap_or(0),
        Some((number, header)) => {
            let table = song_tables.find(|&it| data.song_entry(it, number).header == header);
            let Some(table) = table else { bail!(NotRecognised, "its song is in no song table") };
            table
        }
    };
    let controls =
        controls::find(booted, &players, &ThumbCode::new(data.rom.bytes(), data.base()), init);

    let mut routines = watch.routines.clone();
    routines.extend(controls.iter().map(|(&control, &entry)| (entry, Role::Control(control))));
    routines.extend(camelot.map(|it| (it.request, Role::Request)));
    if let Some(LostAgeCode { ramps, output, .. }) = camelot.and_then(|it| it.lost_age) {
        routines.extend([ramps, output].map(|entry| (entry, Role::FrameStep)));
    }
    let code = Routines {
        init,
        is_init_inlined: false,
        song_start,
        vsync,
        main,
        song_table,
        controls,
        camelot,
        copied: None,
    };
    let profile = set_up::profile(booted, data, players, code, assumed, watch.has_own_start)?;
    let song_count = profile.songs(data).entries();
    Ok(ProgramDriver { profile: Profile { song_count, ..profile }, routines })
}

/// The program's machine as `init` leaves it, with only the events of that pending.
fn initialised(image: &Image, init: u32) -> Result<Guest> {
    let mut guest = Guest::of_machine(image.machine());
    guest.run_to(Some(init), PATIENCE_FRAMES.into())?;
    guest.machine.forget_events(guest.machine.pending_events().len());
    // The program's interrupt handler would call the driver, now or in the middle of our trials.
    guest.disable_interrupts();
    guest.run_to(Some(guest.machine.register(LR)), PATIENCE_FRAMES.into())?;
    Ok(guest)
}

/// The table that begins with the player that was opened first, and its players.
fn players(booted: &Guest, data: &Data) -> Option<(u32, Vec<PlayerSlot>)> {
    let first = player_chain(booted).last()?;
    let tables = data
        .find(&first.to_le_bytes())
        .map(|it| (it, set_up::opened(booted, &tables::players(data, it))));
    tables.filter(|(_, players)| !players.is_empty()).max_by_key(|(_, players)| players.len())
}
