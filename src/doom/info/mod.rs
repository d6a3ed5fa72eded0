//! Reads the text lumps that affect the music: MUSINFO, DMAPINFO, UMAPINFO and DEHACKED.

mod blocks;
mod data;
mod dehacked;
mod dmapinfo;
mod musinfo;
mod tokens;
mod umapinfo;
mod unread;

use self::data::{DMAPINFO, UMAPINFO};
pub use self::data::{
    Dialect, DmapinfoKeys, EndSequence, Episode, GameEnding, Info, LAST_NUMBER, MapInfo,
    UmapinfoKeys, Warnings,
};
use super::wad::{Lump, WadStack};
use crate::error::{Place, Result, bail};

const MAX_INFO_BYTES: u64 = 1 << 20;
/// Patches that add monsters and weapons are far longer than any map list.
const MAX_PATCH_BYTES: u64 = 16 << 20;
/// The most lumps that may share one name. A stack usually has at most one for each file.
const MAX_LUMPS: usize = 64;

impl Info {
    /// `slots` is the game's table of songs, which DEHACKED can rename.
    pub fn read(stack: &WadStack, slots: &[&str]) -> Result<Self> {
        let mut info = Self::default();
        for lump in named(stack, dehacked::LUMP)? {
            // A patch counts its strings in bytes, so each byte has to stay one character.
            let bytes = contents(stack, lump, MAX_PATCH_BYTES).at(stack.place(lump))?;
            let text = encoding_rs::WINDOWS_1252.decode(&bytes).0;
            info.noting(stack, lump, |info| dehacked::read(&text, slots, info))?;
        }
        if let Some(lump) = info.last(stack, musinfo::LUMP)? {
            info.noting(stack, lump, |info| musinfo::read(&text(stack, lump)?, info))?;
        }
        // As the ID24 specification says, DMAPINFO is read only if there is no UMAPINFO.
        let universal = named(stack, UMAPINFO)?;
        for lump in &universal {
            info.noting(stack, lump, |info| umapinfo::read(&text(stack, lump)?, info))?;
        }
        match info.last(stack, DMAPINFO)? {
            Some(lump) if universal.is_empty() => {
                info.noting(stack, lump, |info| dmapinfo::read(&text(stack, lump)?, stack, info))?
            }
            Some(lump) => info.warnings.add(format!(
                "{}: not read, since UMAPINFO takes its place; a port that prefers DMAPINFO may \
                 play other songs",
                stack.place(lump)
            )),
            None => {}
        }
        for name in unread::LUMPS {
            for lump in named(stack, name)? {
                if let Some(warning) = unread::warning(text(stack, lump)) {
                    info.warnings.add(format!("{}: {warning}", stack.place(lump)));
                }
            }
        }
        Ok(info)
    }

    /// Runs `read`, and prefixes its error and its warnings with the file and name of `lump`.
    fn noting(
        &mut self,
        stack: &WadStack,
        lump: &Lump,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (place, earlier) = (stack.place(lump), std::mem::take(&mut self.warnings));
        read(self).at(&place)?;
        for warning in std::mem::replace(&mut self.warnings, earlier).0 {
            self.warnings.add(format!("{place}: {warning}"));
        }
        Ok(())
    }

    /// Finds the last lump of this name, and adds a warning for each earlier lump that it hides.
    fn last<'a>(&mut self, stack: &'a WadStack, name: &str) -> Result<Option<&'a Lump>> {
        let mut lumps = named(stack, name)?;
        let last = lumps.pop();
        for lump in lumps {
            self.warnings
                .add(format!("{}: not read, since a later one hides it", stack.place(lump)));
        }
        Ok(last)
    }
}

fn named<'a>(stack: &'a WadStack, name: &str) -> Result<Vec<&'a Lump>> {
    let lumps: Vec<&Lump> = stack.lumps().iter().filter(|lump| lump.name == name).collect();
    if let Some(lump) = lumps.get(MAX_LUMPS) {
        bail!(
            Limit,
            "{}: more than the limit of {MAX_LUMPS} lumps have this name",
            stack.place(lump)
        );
    }
    Ok(lumps)
}

fn contents(stack: &WadStack, lump: &Lump, max_bytes: u64) -> Result<Vec<u8>> {
    if lump.size > max_bytes {
        bail!(Limit, "it is larger than the limit of {} MiB", max_bytes >> 20);
    }
    stack.read(lump)
}

fn text(stack: &WadStack, lump: &Lump) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&contents(stack, lump, MAX_INFO_BYTES)?).0.into_owned())
}
