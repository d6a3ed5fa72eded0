//! The cartridge's contents.

use std::sync::Arc;

use super::Bios;
use crate::engine::File;
use crate::error::{Result, bail};

/// Where the cartridge begins. It appears again at 0x0A00_0000 and 0x0C00_0000.
pub const ROM_BASE: u32 = 0x0800_0000;
/// The most bytes that a cartridge can address.
pub const ROM_LIMIT: usize = 32 << 20;

const HEADER_BYTES: usize = 0xC0;
const TITLE_OFFSET: usize = 0xA0;
const TITLE_BYTES: usize = 12;
const FIXED_OFFSET: usize = 0xB2;
const FIXED_VALUE: u8 = 0x96;
/// The checksum covers the bytes from the title up to itself.
const CHECKSUM_OFFSET: usize = 0xBD;
/// The title in the header of the cartridge in `roms/`.
const STAND_IN_TITLE: &[u8] = b"EARWITNESS";

/// A cartridge image, and the BIOS that it is to run on. Clones share the bytes.
#[derive(Clone)]
pub struct Rom {
    bytes: Arc<Vec<u8>>,
    bios: Option<Bios>,
}

impl Rom {
    /// Wraps a cartridge image. The emulated CPU cannot reach bytes beyond [`ROM_LIMIT`].
    pub fn new(bytes: impl Into<Arc<Vec<u8>>>) -> Self {
        Self { bytes: bytes.into(), bios: None }
    }

    /// Reads a cartridge from a file. It fails if the file is too large, or has neither a cartridge
    /// header nor an ARM instruction at its start.
    pub fn of_cartridge(file: &File) -> Result<Self> {
        if !Self::can_boot(file.head()) {
            bail!(
                "this is no GBA cartridge: it lacks the header, and does not begin with ARM code"
            );
        }
        if file.size() > ROM_LIMIT as u64 {
            bail!("a GBA cartridge holds at most {} MiB", ROM_LIMIT >> 20);
        }
        Ok(Self::new(file.bytes()?.clone()))
    }

    /// Makes every machine that runs this cartridge use `bios`, or the substitute if `bios` is
    /// `None`.
    #[must_use]
    pub fn with_bios(self, bios: Option<Bios>) -> Self {
        Self { bios, ..self }
    }

    /// The user's BIOS that the cartridge runs on, if any.
    pub fn bios(&self) -> Option<&Bios> {
        self.bios.as_ref()
    }

    /// The title in the cartridge's header.
    pub fn title(&self) -> String {
        let field = self.bytes.get(TITLE_OFFSET..TITLE_OFFSET + TITLE_BYTES).unwrap_or_default();
        String::from_utf8_lossy(field).trim_end_matches(['\0', ' ']).to_owned()
    }

    /// Whether this is our own demo cartridge, whose driver proves nothing about any game.
    pub fn is_stand_in(&self) -> bool {
        self.bytes.get(TITLE_OFFSET..).is_some_and(|title| title.starts_with(STAND_IN_TITLE))
    }

    /// Whether a file begins with a cartridge header.
    ///
    /// Two of three signs are required: an ARM branch at the entry, the fixed 0x96 at 0xB2, and the
    /// start of the logo. Homebrew has no logo, and patched games often have a wrong header
    /// checksum.
    pub fn is_cartridge(bytes: &[u8]) -> bool {
        bytes.first_chunk::<HEADER_BYTES>().is_some_and(|header| {
            let signs = [
                header[3] == 0xEA,
                header[FIXED_OFFSET] == FIXED_VALUE,
                header[4..8] == [0x24, 0xFF, 0xAE, 0x51],
            ];
            signs.into_iter().filter(|&sign| sign).count() >= 2
        })
    }

    /// Whether a file is a cartridge, or could be one whose header is blank. A console refuses those,
    /// but emulators run them, and so some homebrew has no header.
    pub(crate) fn can_boot(bytes: &[u8]) -> bool {
        // The top four bits of an ARM instruction that always runs.
        Self::is_cartridge(bytes) || (bytes.len() >= HEADER_BYTES && bytes[3] >> 4 == 0xE)
    }

    /// Whether a file has a cartridge's header, or has a blank one and is named as a cartridge is.
    pub(crate) fn is_cartridge_file(file: &File) -> bool {
        let is_named_so = file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("gba"));
        Self::is_cartridge(file.head()) || (is_named_so && Self::can_boot(file.head()))
    }

    /// The whole image.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The byte at any cartridge address.
    #[inline]
    pub fn read8(&self, addr: u32) -> u8 {
        let offset = offset(addr);
        // Address and data share pins, so past the end each halfword reads as its own index.
        self.bytes.get(offset).copied().unwrap_or((offset >> 1 >> (8 * (offset & 1))) as u8)
    }

    /// The two bytes from `addr` on, which need not be aligned.
    #[inline]
    pub fn read16(&self, addr: u32) -> u16 {
        u16::from_le_bytes(self.read(addr))
    }

    /// The four bytes from `addr` on, which need not be aligned.
    #[inline]
    pub fn read32(&self, addr: u32) -> u32 {
        u32::from_le_bytes(self.read(addr))
    }

    /// Whether the image reaches as far as a cartridge address.
    pub(super) fn covers(&self, addr: u32) -> bool {
        offset(addr) < self.bytes.len()
    }

    #[inline]
    fn read<const N: usize>(&self, addr: u32) -> [u8; N] {
        let reachable = &self.bytes[..self.bytes.len().min(ROM_LIMIT)];
        match reachable.get(offset(addr)..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => *bytes,
            None => std::array::from_fn(|i| self.read8(addr.wrapping_add(i as u32))),
        }
    }
}

/// Sets the header's fixed byte and its checksum, by which emulators recognise a cartridge. Rips and
/// hacks often lack them. An image that has something else in the header's place is left alone.
pub(crate) fn complete_header(image: &mut [u8]) {
    let is_blank = |fields: &[u8]| fields.iter().all(|&byte| byte == 0);
    if Rom::is_cartridge(image) || image.get(TITLE_OFFSET..HEADER_BYTES).is_some_and(is_blank) {
        image[FIXED_OFFSET] = FIXED_VALUE;
        let summed = image[TITLE_OFFSET..CHECKSUM_OFFSET].iter();
        image[CHECKSUM_OFFSET] =
            summed.fold(0x19u8.wrapping_neg(), |sum, &it| sum.wrapping_sub(it));
    }
}

fn offset(addr: u32) -> usize {
    addr as usize % ROM_LIMIT
}
