//! Reads maps in the Doom and Hexen formats: their things, and the sectors beside each linedef.

use super::elements::{LinedefSides, Thing};
use super::lumps::{MapFormat, MapLumps, Record};
use crate::error::Result;

const SIDEDEF_BYTES: usize = 30;
const SECTOR_BYTES: usize = 26;
const DOOM_NETWORK_ONLY: u32 = 0x10;
const HEXEN_SINGLE_PLAYER: u32 = 0x100;

pub fn things(lumps: &MapLumps) -> Result<Vec<Thing>> {
    match lumps.format() {
        MapFormat::Hexen => lumps.records("THINGS", 0, 20, hexen_thing),
        _ => lumps.records("THINGS", 0, 10, doom_thing),
    }
}

/// Shorts: x, y, angle, kind, flags.
fn doom_thing(record: Record) -> Thing {
    let flags = record.short(8);
    Thing {
        kind: record.short(6),
        x: record.units(0),
        y: record.units(2),
        argument: None,
        skills: skills(flags),
        in_single_player: flags & DOOM_NETWORK_ONLY == 0,
    }
}

/// Shorts: id, x, y, height, angle, kind, flags. Bytes: special, five arguments.
fn hexen_thing(record: Record) -> Thing {
    let flags = record.short(12);
    Thing {
        kind: record.short(10),
        x: record.units(2),
        y: record.units(4),
        argument: Some(record.byte(15) as i32),
        skills: skills(flags),
        in_single_player: flags & HEXEN_SINGLE_PLAYER != 0,
    }
}

/// The two easiest skills share a bit, as do the two hardest.
fn skills(flags: u32) -> [bool; 5] {
    [1, 1, 2, 4, 4].map(|bit| flags & bit != 0)
}

pub fn sector_count(lumps: &MapLumps) -> Result<usize> {
    Ok(lumps.records("SECTORS", 0, SECTOR_BYTES, |_| ())?.len())
}

/// Reads the sectors beside each linedef. A side whose sidedef or sector does not exist gets
/// `None`. The game plays maps with such stray linedefs, so they cause an error only when a point's
/// subsector depends on one.
pub fn linedefs(lumps: &MapLumps, sectors: usize) -> Result<Vec<LinedefSides>> {
    let sidedefs = lumps.records("SIDEDEFS", 0, SIDEDEF_BYTES, |it| it.short(28))?;
    let size = if lumps.format() == MapFormat::Hexen { 16 } else { 14 };
    // In both formats a linedef ends with its two sidedefs.
    lumps.records("LINEDEFS", 0, size, |linedef| {
        [size - 4, size - 2].map(|offset| {
            let sector = *sidedefs.get(linedef.optional_short(offset)? as usize)?;
            ((sector as usize) < sectors).then_some(sector)
        })
    })
}
