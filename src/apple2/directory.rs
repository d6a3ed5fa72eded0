//! What a program may call and read in the substitute ROM, as the ROM's own directory lists it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::rom::SUBSTITUTE;

/// The offset of $C400. `roms/apple2/rom.s` describes the records.
const DIRECTORY: usize = 0x400;

#[derive(Clone, Copy)]
pub(super) struct Routine {
    pub name: &'static str,
    /// Whether it takes the real routine's cycles.
    pub is_exact: bool,
}

#[derive(Default)]
pub(super) struct Directory {
    pub routines: BTreeMap<u16, Routine>,
    /// The bytes that programs may read, in order.
    data: Vec<u16>,
    /// The names of some parts that are left out.
    pub missing: BTreeMap<u16, &'static str>,
}

impl Directory {
    pub fn get() -> &'static Self {
        static PARSED: LazyLock<Directory> = LazyLock::new(Directory::parse);
        &PARSED
    }

    pub fn is_readable(&self, address: u16) -> bool {
        self.data.binary_search(&address).is_ok()
    }

    fn parse() -> Self {
        let (mut directory, mut rest) = (Self::default(), &SUBSTITUTE[DIRECTORY..]);
        while let [low, high @ 1..=0xFF, kind, text @ ..] = rest {
            let address = u16::from_le_bytes([*low, *high]);
            let length = text.iter().position(|&byte| byte == 0).expect("a name ends in 0");
            let name = str::from_utf8(&text[..length]).expect("a name is ASCII");
            match kind {
                0 | 1 => {
                    _ = directory.routines.insert(address, Routine { name, is_exact: *kind == 0 })
                }
                2 => directory.data.push(address),
                _ => _ = directory.missing.insert(address, name),
            }
            rest = &text[length + 1..];
        }
        directory.data.sort_unstable();
        directory
    }
}
