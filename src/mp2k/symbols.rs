//! The names in a game's ELF file.

use std::collections::HashMap;

use object::{Object, ObjectSymbol};

use crate::engine::File;
use crate::error::{Error, Place, Result};

#[derive(Default)]
pub struct Symbols {
    addresses: HashMap<String, u32>,
    names: HashMap<u32, String>,
}

impl Symbols {
    pub fn new(file: &File) -> Result<Self> {
        let elf = object::File::parse(&file.bytes()?[..]).map_err(Error::new);
        let elf = elf.at("not an ELF file").at(file.path().display())?;
        // A song's header often shares its address with a local label, so global names come first.
        let (global, local): (Vec<_>, Vec<_>) = elf.symbols().partition(ObjectSymbol::is_global);
        let mut symbols = Self::default();
        for symbol in global.iter().chain(&local).filter(|it| !it.is_undefined()) {
            // Names such as `$d` and `.gcc2_compiled.` are the tools' own marks.
            let Some(name) =
                symbol.name().ok().filter(|it| !it.is_empty() && !it.starts_with(['$', '.']))
            else {
                continue;
            };
            let address = symbol.address() as u32;
            symbols.addresses.entry(name.to_owned()).or_insert(address);
            symbols.names.entry(address).or_insert_with(|| name.to_owned());
        }
        Ok(symbols)
    }

    pub fn address(&self, name: &str) -> Option<u32> {
        self.addresses.get(name).copied()
    }

    /// The name of what begins exactly at `address`.
    pub fn name(&self, address: u32) -> Option<&str> {
        self.names.get(&address).map(String::as_str)
    }
}
