//! The options of MP2K games.

use crate::engine::{File, Options, first_given};

/// The options of MP2K games.
#[derive(Clone, Debug, Default)]
pub struct Mp2kOptions {
    /// A cartridge on whose driver to play our own songs.
    pub driver: Option<File>,
    /// An ELF file that names the driver's routines and tables.
    pub symbols: Option<File>,
    /// Addresses by name, which override both detection and `symbols`.
    pub addresses: Vec<(String, u32)>,
    /// The name of a mixer to assume, in place of the one that detection finds.
    pub revision: Option<String>,
}

impl Options for Mp2kOptions {
    fn first_given(&self) -> Option<&'static str> {
        first_given([
            ("--driver", self.driver.is_some()),
            ("--symbols", self.symbols.is_some()),
            ("--address", !self.addresses.is_empty()),
            ("--revision", self.revision.is_some()),
        ])
    }
}
