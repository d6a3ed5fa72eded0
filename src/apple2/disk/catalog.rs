//! The binary files on a disk, whatever its file system.

use crate::apple2::Binary;
use crate::error::{Result, bail};

/// A 5.25-inch disk has room for about 100.
const MAX_FILES: usize = 1024;

/// A binary file on a disk.
#[derive(Clone, Debug)]
pub struct CatalogEntry {
    /// Its name, after those of its folders. No two files of a disk have the same one.
    pub name: String,
    /// Its contents, or why they cannot be read. One damaged file does not spoil the others.
    pub binary: Result<Binary>,
}

#[derive(Default)]
pub(super) struct Catalog(pub Vec<CatalogEntry>);

impl Catalog {
    /// Adds a file. A catalog can be edited to hold any name, and to hold one twice.
    pub fn add(&mut self, name: &str, binary: Result<Binary>) -> Result<()> {
        if self.0.len() == MAX_FILES {
            bail!(Limit, "the disk has more than the limit of {MAX_FILES} binary files");
        }
        let is_taken = self.0.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        let name = if is_taken || name.is_empty() {
            format!("{name}#{}", self.0.len() + 1)
        } else {
            name.to_owned()
        };
        self.0.push(CatalogEntry { name, binary });
        Ok(())
    }
}

/// A name as a catalog holds it, where the top bit of a character may be set.
pub(super) fn name_of(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| char::from(byte & 0x7F)).collect::<String>().trim().to_owned()
}
