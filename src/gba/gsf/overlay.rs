//! Lays the programs of a song's files over one another. Inflated, each is three words (entry
//! point, load address, length) and its data.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::bufread::ZlibDecoder;

use super::psf::{Psf, words};
use crate::error::{Place, Result, bail};
use crate::gba::{Image, ROM_LIMIT, Rom};

const MULTIBOOT_LIMIT: usize = 256 << 10;
/// Bounds the time that one song can take to load: four full cartridges.
const MAX_TOTAL_BYTES: u64 = 4 * ROM_LIMIT as u64;

#[derive(Clone, Default)]
struct Overlay {
    /// The entry point of the first program loaded.
    entry: Option<u32>,
    bytes: Vec<u8>,
    inflated: u64,
}

/// The library that a set's latest song loaded first, inflated. The next song usually has the same.
#[derive(Default)]
pub struct LibraryCache(Mutex<Option<(Arc<Psf>, Arc<Overlay>)>>);

impl LibraryCache {
    fn inflated(&self, library: &Arc<Psf>) -> Result<Arc<Overlay>> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, overlay)) = latest.as_ref().filter(|(known, _)| Arc::ptr_eq(known, library))
        {
            return Ok(Arc::clone(overlay));
        }
        let overlay = Arc::new(Overlay::default().with(library)?);
        *latest = Some((Arc::clone(library), Arc::clone(&overlay)));
        Ok(overlay)
    }
}

/// Later data overwrites earlier. Each stream is inflated straight into the one image.
pub fn assemble(loads: &[Arc<Psf>], cache: &LibraryCache) -> Result<Image> {
    let (first, rest) = match loads {
        [library, rest @ ..] if !rest.is_empty() => {
            (Overlay::clone(&*cache.inflated(library)?), rest)
        }
        _ => (Overlay::default(), loads),
    };
    let overlay = rest.iter().try_fold(first, |overlay, psf| overlay.with(psf))?;
    let Overlay { entry: Some(entry), mut bytes, .. } = overlay else {
        bail!("neither the file nor a library holds a program")
    };
    if is_multiboot(entry) {
        return Ok(Image { rom: Rom::new(Vec::new()), ewram: bytes, entry });
    }
    // An optimised set may have lost the zeros at its end, which must not read as an empty bus.
    bytes.resize(bytes.len().next_power_of_two(), 0);
    Ok(Image { rom: Rom::new(bytes), ewram: Vec::new(), entry })
}

fn is_multiboot(entry: u32) -> bool {
    entry >> 24 == 0x02
}

impl Overlay {
    fn with(mut self, psf: &Psf) -> Result<Self> {
        if !psf.stream().is_empty() {
            self.add(psf.stream()).at(format_args!("program of {}", psf.file.name()))?;
        }
        Ok(self)
    }

    fn add(&mut self, stream: &[u8]) -> Result<()> {
        const DAMAGED: &str = "the compressed program is damaged";
        let (mut program, mut header) = (ZlibDecoder::new(stream), [0; 12]);
        program.read_exact(&mut header).at(DAMAGED)?;
        let [entry, address, length] = words(&header);
        let entry = *self.entry.get_or_insert(entry);
        let (limit, limit_name) = match entry >> 24 {
            _ if is_multiboot(entry) => (MULTIBOOT_LIMIT as u64, "256 KiB for multiboot"),
            0x08 | 0x09 => (ROM_LIMIT as u64, "32 MiB"),
            _ => bail!("the entry point {entry:#010x} is neither in the cartridge nor in EWRAM"),
        };
        // Only the entry point says which memory is meant.
        let start = address as usize % ROM_LIMIT;
        if start as u64 + u64::from(length) > limit {
            bail!(Limit, "{length} bytes at {address:#010x} pass the limit of {limit_name}");
        }
        let end = start + length as usize;
        self.bytes.resize(self.bytes.len().max(end), 0);
        let mut data = program.by_ref().take(length.into());
        let loaded = io::copy(&mut data, &mut &mut self.bytes[start..end]).at(DAMAGED)?;
        // Reading to the end checks the stream's own checksum.
        let spare = io::copy(&mut program.take(limit - loaded + 1), &mut io::sink()).at(DAMAGED)?;
        if loaded + spare > limit {
            bail!(Limit, "the program inflates past the limit of {limit_name}");
        }
        self.inflated += loaded + spare;
        if self.inflated > MAX_TOTAL_BYTES {
            bail!(
                Limit,
                "the song's files inflate past the limit of {} MiB in all",
                MAX_TOTAL_BYTES >> 20
            );
        }
        Ok(())
    }
}
