//! Recognises a disk image, and gives its contents in the form that is needed.

use super::catalog::{Catalog, CatalogEntry};
use super::prodos::{BLOCK_BYTES, VOLUME_BLOCK};
use super::sectors::{BYTES, SectorOrder, Sectors, TRACKS};
use super::surface::Surface;
use super::{dos33, encoding, prodos, two_mg, woz};
use crate::engine::File;
use crate::error::{Error, Place, Result, bail};

/// A .nib has no header, only this many disk bytes for each track.
const NIB_TRACK_BYTES: usize = 6656;
const NIB_BYTES: usize = TRACKS * NIB_TRACK_BYTES;
/// The largest ProDOS volume, with room for a header.
const MAX_BYTES: u64 = 33 << 20;
/// The volume number that DOS 3.3 gives a disk by default.
const DEFAULT_VOLUME: u8 = 254;

/// A disk, from an image file.
#[derive(Clone, Debug)]
pub struct DiskImage(Contents);

#[derive(Clone, Debug)]
enum Contents {
    Floppy {
        sectors: Sectors,
        surface: Surface,
    },
    /// The blocks of a ProDOS volume that is not on a 5.25-inch disk.
    Volume(Vec<u8>),
}

impl DiskImage {
    /// Opens a .dsk, .do, .po, .2mg, .nib or .woz file. Returns `None` if it is none of those.
    ///
    /// Flat and .nib images have no signature, so any file of their size is taken for one. The
    /// order of a flat image's sectors is that in which its catalog can be read. Without a catalog,
    /// it is ProDOS order if the name ends in .po, and otherwise DOS order.
    pub fn open(file: &File) -> Result<Option<Self>> {
        let (head, size) = (file.head(), file.size());
        let is_sized = [BYTES, NIB_BYTES].contains(&(size as usize));
        if !(is_sized || is_volume(head) || woz::recognises(head) || two_mg::recognises(head)) {
            return Ok(None);
        }
        let name = file.path().display();
        if size > MAX_BYTES {
            bail!(
                Limit,
                "{name}: the disk image is larger than the limit of {} MiB",
                MAX_BYTES >> 20
            );
        }
        let is_po = file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("po"));
        Self::read(file.bytes()?, is_po).at(name).map(Some)
    }

    fn read(file: &[u8], is_po: bool) -> Result<Self> {
        if woz::recognises(file) {
            return Ok(Self::of_surface(woz::read(file)?));
        }
        let two_mg::Contents { data, order, volume, is_locked } = if two_mg::recognises(file) {
            two_mg::read(file)?
        } else {
            let order = if is_po { SectorOrder::ProDos } else { SectorOrder::Dos };
            let order = (file.len() != NIB_BYTES).then_some(order);
            two_mg::Contents { data: file, order, volume: None, is_locked: false }
        };
        let mut image = match (order, data.len()) {
            (None, NIB_BYTES) => {
                let tracks = data.chunks_exact(NIB_TRACK_BYTES).map(encoding::track_of_nibbles);
                Self::of_surface(Surface::of_tracks(tracks.collect()))
            }
            (Some(order), BYTES) => {
                let sectors = in_likeliest_order(data, order);
                let surface = encoding::encode(&sectors, volume.unwrap_or(DEFAULT_VOLUME));
                Self(Contents::Floppy { sectors, surface })
            }
            _ if is_volume(data) => Self(Contents::Volume(data.to_vec())),
            (_, length) => bail!(
                "the 2MG header gives {length} bytes of data, which are no ProDOS volume; \
                 a 5.25-inch disk has {BYTES}"
            ),
        };
        if let Contents::Floppy { surface, .. } = &mut image.0 {
            surface.is_write_protected = is_locked;
        }
        Ok(image)
    }

    fn of_surface(surface: Surface) -> Self {
        Self(Contents::Floppy { sectors: encoding::decode(&surface), surface })
    }

    /// Its sectors, if it is a 5.25-inch disk.
    pub fn sectors(&self) -> Option<&Sectors> {
        if let Contents::Floppy { sectors, .. } = &self.0 { Some(sectors) } else { None }
    }

    /// Its bits, if it is a 5.25-inch disk.
    pub fn surface(&self) -> Option<&Surface> {
        if let Contents::Floppy { surface, .. } = &self.0 { Some(surface) } else { None }
    }

    /// The binary files in its DOS 3.3 or ProDOS catalog. ProDOS's system programs are among them,
    /// and so are its files of music, which have no address.
    pub fn binaries(&self) -> Result<Vec<CatalogEntry>> {
        let mut catalog = Catalog::default();
        match &self.0 {
            Contents::Floppy { sectors, .. } => {
                dos33::add_binaries(sectors, &mut catalog)?;
                prodos::add_binaries(&|number| sectors.block(number), &mut catalog)?;
            }
            Contents::Volume(bytes) => {
                let block = |number| {
                    let found = bytes.chunks_exact(BLOCK_BYTES).nth(number).map(<[u8]>::to_vec);
                    found.ok_or_else(|| Error::new(format!("the image has no block {number}")))
                };
                prodos::add_binaries(&block, &mut catalog)?;
            }
        }
        Ok(catalog.0)
    }
}

/// Whether `blocks` begin as a ProDOS volume does.
fn is_volume(blocks: &[u8]) -> bool {
    blocks.get(VOLUME_BLOCK * BLOCK_BYTES..).is_some_and(prodos::is_volume_block)
}

/// Many images are misnamed, so a catalog counts for more than the `stated` order.
fn in_likeliest_order(image: &[u8], stated: SectorOrder) -> Sectors {
    let evidence = |sectors: &Sectors| {
        let is_prodos = sectors.block(VOLUME_BLOCK).is_ok_and(|it| prodos::is_volume_block(&it));
        (is_prodos, dos33::catalog_sectors(sectors).count())
    };
    let other = if stated == SectorOrder::Dos { SectorOrder::ProDos } else { SectorOrder::Dos };
    let [stated, other] = [stated, other].map(|order| Sectors::of_flat(image, order));
    // In the wrong order a catalog's chain still has its first sector, and one more.
    let (is_prodos, length) = evidence(&other);
    if (is_prodos || length > 2) && (is_prodos, length) > evidence(&stated) {
        other
    } else {
        stated
    }
}
