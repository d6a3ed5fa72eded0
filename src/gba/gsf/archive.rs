//! The files in a zip.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::psf::SIGNATURE;
use crate::engine::File;
use crate::error::{Error, Place, Result, bail};
use crate::text::decode_unlabelled;

/// GSF files are already compressed, and a whole set is smaller than its 32 MiB cartridge.
const MAX_BYTES: u64 = 128 << 20;
/// The largest games have about a thousand songs and effects.
const MAX_MEMBERS: usize = 10_000;

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Each member of the zip, with a path below the zip's own. If a member is not a GSF, only its
/// first bytes are unpacked, which is enough to refuse it as a library.
pub fn members(zip: &File) -> Result<Vec<File>> {
    let mut archive = ZipArchive::new(Cursor::new(&zip.bytes()?[..])).map_err(Error::new)?;
    if archive.len() > MAX_MEMBERS {
        bail!(Limit, "the zip holds more than the limit of {MAX_MEMBERS} files");
    }
    let (mut files, mut room) = (Vec::new(), MAX_BYTES);
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(Error::new);
        let mut member = member.at(format_args!("member {}", index + 1))?;
        let name = decode_unlabelled(member.name_raw()).replace(char::is_control, "\u{FFFD}");
        let mut bytes = Vec::new();
        member.by_ref().take(SIGNATURE.len() as u64).read_to_end(&mut bytes).at(&name)?;
        if bytes == SIGNATURE {
            // The stated size allows a quick refusal, but it may be wrong.
            let stated = member.size();
            if stated <= room {
                member.take(room).read_to_end(&mut bytes).at(&name)?;
            }
            let Some(left) = room.checked_sub(stated.max(bytes.len() as u64)) else {
                bail!(
                    Limit,
                    "{name}: the zip unpacks to more than the limit of {} MiB",
                    MAX_BYTES >> 20
                )
            };
            room = left;
        }
        let mut path = zip.path().to_owned();
        path.extend(name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")));
        files.push(File::new(path, bytes));
    }
    Ok(files)
}
