//! The machine's ROM and the disk controller's: the user's own, or our substitutes in `roms/apple2/`.

use crate::cpu::mos6502::Model;
use crate::engine::File;
use crate::error::{Result, bail};

/// $C000-$FFFF, as a IIe has it.
pub(super) const BYTES: usize = 0x4000;
/// $D000-$FFFF, which is all that a II or a II+ has.
const II_PLUS_BYTES: usize = 0x3000;
const BOOT_BYTES: usize = 0x100;

pub(super) const SUBSTITUTE: &[u8; BYTES] = include_bytes!("../../roms/apple2/rom.bin");
const BOOT_SUBSTITUTE: &[u8; BOOT_BYTES] = include_bytes!("../../roms/apple2/boot.bin");

/// The offsets of $FBB3 and $FBC0, by which programs tell the machines apart.
const FAMILY_BYTE: usize = 0x3BB3;
const VERSION_BYTE: usize = 0x3BC0;
const IIE_FAMILY: u8 = 0x06;
const ENHANCED_IIE: u8 = 0xE0;
const IIC: u8 = 0x00;
const RESET_VECTOR_HIGH: usize = 0x3FFD;

/// The ROMs of a [`Machine`](super::Machine). The default is our substitutes.
#[derive(Clone, Debug, Default)]
pub struct Roms {
    /// $C000-$FFFF, and whether it is a IIe's.
    main: Option<(Vec<u8>, bool)>,
    boot: Option<Vec<u8>>,
}

impl Roms {
    /// Takes the user's ROM of a II, a II+ or a IIe, a Disk II controller's, or one of each.
    pub fn from_files(files: &[File]) -> Result<Self> {
        let mut roms = Self::default();
        for file in files {
            let name = file.path().display();
            let is_second = if file.size() == BOOT_BYTES as u64 {
                roms.boot.replace(file.bytes()?.to_vec()).is_some()
            } else {
                roms.main.replace(main_rom(file)?).is_some()
            };
            if is_second {
                bail!(Usage, "{name}: --rom was already given a ROM of this kind");
            }
        }
        Ok(roms)
    }

    /// The processor that goes with the ROM. The enhanced IIe's has 65C02 code.
    pub fn model(&self) -> Model {
        match &self.main {
            Some((rom, true)) if rom[VERSION_BYTE] == ENHANCED_IIE => Model::Cmos,
            _ => Model::Nmos,
        }
    }

    pub(super) fn main(&self, model: Model) -> Vec<u8> {
        if let Some((rom, _)) = &self.main {
            return rom.clone();
        }
        let mut rom = SUBSTITUTE.to_vec();
        if model == Model::Cmos {
            rom[VERSION_BYTE] = ENHANCED_IIE;
        }
        rom
    }

    pub(super) fn boot(&self) -> &[u8] {
        self.boot.as_deref().unwrap_or(BOOT_SUBSTITUTE)
    }

    pub(super) fn has_own_main(&self) -> bool {
        self.main.is_some()
    }

    pub(super) fn has_own_boot(&self) -> bool {
        self.boot.is_some()
    }

    pub(super) fn is_iie(&self) -> bool {
        self.main.as_ref().is_none_or(|&(_, is_iie)| is_iie)
    }
}

/// Whether a dump of $D000-$FFFF holds a Monitor, and not only a program's own use of the language
/// card. Every Monitor has an RTS at $FF58, and a reset vector that leads into it.
pub(super) fn has_monitor(dump: &[u8; II_PLUS_BYTES]) -> bool {
    dump[0x2F58] == 0x60 && dump[0x2FFD] >= 0xF8
}

/// Emulators' files end at $FFFF. Those of 20 KiB are of a II+, and those of 32 KiB of a IIe, each
/// after some padding.
fn main_rom(file: &File) -> Result<(Vec<u8>, bool)> {
    let (name, size) = (file.path().display(), file.size() as usize);
    if ![II_PLUS_BYTES, BYTES, 0x5000, 0x8000].contains(&size) {
        bail!(
            "{name}: a ROM has 12, 16, 20 or 32 KiB, and a Disk II controller's has 256 bytes, \
             but this has {size} bytes"
        );
    }
    let padded = [&[0; BYTES][..], file.bytes()?].concat();
    let (rom, first) = (padded[size..].to_vec(), &padded[BYTES..]);
    let is_of_iic =
        |rom: &[u8]| rom.get(VERSION_BYTE) == Some(&IIC) && rom[FAMILY_BYTE] == IIE_FAMILY;
    if is_of_iic(&rom) || size == 0x8000 && is_of_iic(first) {
        bail!(Unsupported, "{name}: this is a IIc's ROM; only the II, II+ and IIe are emulated");
    }
    if rom[RESET_VECTOR_HIGH] < 0xC1 {
        bail!("{name}: this is no Apple II ROM, as its reset vector does not lead into it");
    }
    let is_iie = size == 0x8000 || size == BYTES && rom[FAMILY_BYTE] == IIE_FAMILY;
    Ok((rom, is_iie))
}
