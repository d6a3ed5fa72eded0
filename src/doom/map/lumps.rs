//! Which lumps make up a map, and the fixed-size records that most of them hold.

use std::collections::HashSet;

use crate::doom::wad::{Lump, WadStack};
use crate::error::{Result, bail};

/// The most bytes that are read from one lump, or inflated from one. A 16-bit index reaches only 2
/// MiB of sidedefs, but text maps and extended nodes have no natural bound. This limit only
/// protects memory.
pub const MAX_BYTES: u64 = 256 << 20;

const BINARY_LUMPS: [&str; 11] = [
    "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT",
    "BLOCKMAP", "BEHAVIOR",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapFormat {
    Doom,
    Hexen,
    Udmf,
}

/// A marker and the lumps that belong to it.
pub struct MapLumps<'a> {
    stack: &'a WadStack,
    marker: &'a Lump,
    members: &'a [Lump],
}

/// Lists every map's name once, in order of first appearance. A map's marker lump may have any
/// name, so it is recognised by the THINGS or TEXTMAP lump that follows it.
pub fn names(stack: &WadStack) -> Vec<String> {
    let (lumps, mut seen) = (stack.lumps(), HashSet::new());
    let markers = (0..lumps.len()).filter(|&index| is_marker(lumps, index));
    markers.map(|index| &lumps[index].name).filter(|&name| seen.insert(name)).cloned().collect()
}

fn is_marker(lumps: &[Lump], index: usize) -> bool {
    lumps.get(index + 1).is_some_and(|next| {
        next.file == lumps[index].file && matches!(&*next.name, "THINGS" | "TEXTMAP")
    })
}

impl<'a> MapLumps<'a> {
    pub fn find(stack: &'a WadStack, name: &str) -> Result<Self> {
        let lumps = stack.lumps();
        // A later lump that only shares the name, such as a title picture, does not hide the map.
        let index = stack.position(name).and_then(|last| {
            (0..=last).rfind(|&it| lumps[it].name == lumps[last].name && is_marker(lumps, it))
        });
        let Some(index) = index else { bail!("no WAD has a map called {name}") };
        let (marker, rest) = (&lumps[index], &lumps[index + 1..]);
        let later =
            rest[1..].iter().take_while(|it| it.file == marker.file && it.name != rest[0].name);
        let count = if rest[0].name == "TEXTMAP" {
            let Some(count) = later.into_iter().position(|it| it.name == "ENDMAP") else {
                bail!("{}: no ENDMAP closes this UDMF map", stack.place(marker));
            };
            count
        } else {
            later.take_while(|it| BINARY_LUMPS.contains(&&*it.name)).count()
        };
        Ok(Self { stack, marker, members: &rest[..=count] })
    }

    pub fn format(&self) -> MapFormat {
        match (&*self.members[0].name, self.get("BEHAVIOR")) {
            ("TEXTMAP", _) => MapFormat::Udmf,
            (_, Some(_)) => MapFormat::Hexen,
            (_, None) => MapFormat::Doom,
        }
    }

    fn get(&self, name: &str) -> Option<&Lump> {
        self.members.iter().find(|it| it.name == name)
    }

    /// Whether the lump is there and not empty.
    pub fn is_filled(&self, name: &str) -> bool {
        self.get(name).is_some_and(|it| it.size > 0)
    }

    /// The lump's first four bytes, or `None` if it is shorter or cannot be read.
    pub fn signature(&self, name: &str) -> Option<[u8; 4]> {
        let lump = self.get(name).filter(|it| it.size >= 4)?;
        self.stack.read(&Lump { size: 4, ..lump.clone() }).ok()?.try_into().ok()
    }

    /// The lump's file, name and map, as the prefix of an error message.
    pub fn place(&self, name: &str) -> String {
        let path = self.stack.files()[self.marker.file].path().display();
        format!("{path}: lump {name} of {}", self.marker.name)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let Some(lump) = self.get(name) else { bail!("{}: it is missing", self.place(name)) };
        if lump.size > MAX_BYTES {
            bail!(
                Limit,
                "{}: it is larger than the limit of {} MiB",
                self.place(name),
                MAX_BYTES >> 20
            );
        }
        self.stack.read(lump)
    }

    /// Parses each record of `size` bytes that follows the lump's `header` bytes.
    pub fn records<T>(
        &self,
        name: &str,
        header: usize,
        size: usize,
        parse: impl Fn(Record) -> T,
    ) -> Result<Vec<T>> {
        let bytes = self.read(name)?;
        let Some(body) = bytes.get(header..).filter(|body| body.len() % size == 0) else {
            let (place, length) = (self.place(name), bytes.len());
            bail!(
                "{place}: cut short or damaged: its {length} bytes end within a record of {size}"
            );
        };
        Ok(body.chunks_exact(size).map(|it| parse(Record(it))).collect())
    }
}

/// Little-endian fields, by their offsets in bytes.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub fn byte(self, offset: usize) -> u32 {
        self.0[offset].into()
    }

    /// Reads 16 bits as unsigned, as ports do for indices. The DOS game stops at 32767.
    pub fn short(self, offset: usize) -> u32 {
        self.byte(offset) | self.byte(offset + 1) << 8
    }

    pub fn long(self, offset: usize) -> u32 {
        self.short(offset) | self.short(offset + 2) << 16
    }

    /// Reads a signed 16-bit number of map units, and converts it to 16.16.
    pub fn units(self, offset: usize) -> i32 {
        (self.short(offset) << 16) as i32
    }

    /// A 16-bit index in which all ones means none.
    pub fn optional_short(self, offset: usize) -> Option<u32> {
        Some(self.short(offset)).filter(|&index| index != 0xFFFF)
    }
}
