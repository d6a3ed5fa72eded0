//! Maps, read as far as music needs them: their things, and the sector that holds a point.
//!
//! Coordinates are 16.16 fixed-point map units. Sectors are numbered from 0, as in editors.

mod binary;
mod bsp;
mod elements;
mod lumps;
mod nodes;
mod ray;
mod scanner;
mod udmf;

use self::bsp::BspTree;
use self::lumps::{MapFormat, MapLumps};
use self::ray::Walls;
use super::wad::WadStack;
use crate::error::{Error, Place, Result};

pub use self::elements::Thing;
pub use self::lumps::names;

/// A map in any format.
#[derive(Debug)]
pub struct Map {
    /// In spawn order.
    pub things: Vec<Thing>,
    /// The number of sectors.
    pub sectors: usize,
    /// An error in the nodes is reported only when a point is looked up, because the rest of the
    /// map is still useful.
    locator: Result<Locator>,
    /// The lump that `locator` came from, as the prefix of its errors.
    place: String,
}

#[derive(Debug)]
enum Locator {
    Tree(BspTree),
    Walls(Walls),
}

/// The things of the last map called `name`, in spawn order. No geometry is read.
pub fn things(stack: &WadStack, name: &str) -> Result<Vec<Thing>> {
    let lumps = MapLumps::find(stack, name)?;
    match lumps.format() {
        MapFormat::Doom | MapFormat::Hexen => binary::things(&lumps),
        MapFormat::Udmf => udmf::things(&lumps.read("TEXTMAP")?).at(lumps.place("TEXTMAP")),
    }
}

impl Map {
    /// Reads the last map called `name`, in any letter case.
    pub fn read(stack: &WadStack, name: &str) -> Result<Self> {
        let lumps = MapLumps::find(stack, name)?;
        if lumps.format() != MapFormat::Udmf {
            let (things, sectors) = (binary::things(&lumps)?, binary::sector_count(&lumps)?);
            let tree = nodes::of_binary_map(&lumps, binary::linedefs(&lumps, sectors)?);
            let place = lumps.place(nodes::home(&lumps));
            return Ok(Self { things, sectors, locator: tree.map(Locator::Tree), place });
        }
        let text = udmf::read(&lumps.read("TEXTMAP")?).at(lumps.place("TEXTMAP"))?;
        let (locator, place) = if lumps.is_filled("ZNODES") {
            let linedefs = text.walls.iter().map(|wall| wall.sides).collect();
            (nodes::extended(&lumps, "ZNODES", linedefs).map(Locator::Tree), lumps.place("ZNODES"))
        } else {
            (Ok(Locator::Walls(Walls(text.walls))), lumps.place("TEXTMAP"))
        };
        Ok(Self { things: text.things, sectors: text.sectors, locator, place })
    }

    /// Finds the sector that the game would put a point in. With nodes, even a point outside the
    /// map has a sector. In a UDMF map without nodes, such a point is an error.
    pub fn sector_at(&self, x: i32, y: i32) -> Result<usize> {
        let sector = match self.locator.as_ref().map_err(Error::clone)? {
            Locator::Tree(tree) => tree.sector_at(x, y),
            Locator::Walls(walls) => walls.sector_at(x, y),
        };
        Ok(sector.at(&self.place)? as usize)
    }
}
