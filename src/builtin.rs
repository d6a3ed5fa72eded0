//! The platforms and drivers that come with Earwitness.

use crate::engine::Registry;
use crate::{apple2, cd, duet, gba, mp2k, opl, scumm};

impl Registry {
    /// Every platform, and the drivers that this build's features include.
    pub fn builtin() -> Self {
        // Drivers are asked in the opposite order. The Apple II's files have no signature, so they
        // come last, and a cartridge is booted only if the user says so.
        let registry = Self::empty().with_platform(&opl::OplCard).with_platform(&cd::CdPlayer);
        let registry = registry
            .with_driver(&scumm::Scumm)
            .with_driver(&apple2::AnyProgram)
            .with_driver(&duet::Duet);
        #[cfg(feature = "redguard")]
        let registry = registry.with_driver(&crate::redguard::Redguard);
        #[cfg(feature = "doom")]
        let registry = registry.with_driver(&crate::doom::Doom);
        registry.with_driver(&mp2k::Mp2k).with_driver(&gba::AnyCartridge)
    }
}

impl Default for Registry {
    /// [`Registry::builtin`].
    fn default() -> Self {
        Self::builtin()
    }
}
