//! Disks: their image files, their file systems, and the Disk II drive that reads them.
//!
//! [`DiskImage`] opens a .dsk, .do, .po, .2mg, .nib or .woz file. From it come the [`Sectors`], the
//! binary files in its catalog, or the [`Surface`] that a [`Machine`](super::Machine) can boot.

mod catalog;
mod controller;
mod dos33;
mod encoding;
mod image;
mod prodos;
mod sectors;
mod surface;
mod two_mg;
mod woz;

pub use catalog::CatalogEntry;
pub(super) use controller::Controller;
pub use image::DiskImage;
pub use sectors::{BYTES, PHYSICAL_SECTORS, SectorOrder, Sectors, in_dos_order};
pub use surface::Surface;
