//! Disk images and their file systems.

use earwitness::apple2::Binary;
use earwitness::apple2::disk::{BYTES, DiskImage};
use earwitness::engine::File;

use crate::disks::{Stored, dos33, nib, other_order, prodos, sector, two_mg, woz};

/// Every sector is different, and every value of a byte occurs.
pub fn patterned() -> Vec<u8> {
    (0..BYTES).map(|at| (at / 256 * 7 + at % 256 * (at / 4096 * 2 + 1)) as u8).collect()
}

fn open(name: &str, file: &[u8]) -> DiskImage {
    DiskImage::open(&File::new(name, file)).unwrap().unwrap()
}

fn error(file: &[u8]) -> String {
    DiskImage::open(&File::new("a", file)).map(drop).unwrap_err().to_string()
}

fn changed(mut file: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    file[at..][..bytes.len()].copy_from_slice(bytes);
    file
}

#[test]
fn every_container_gives_the_same_sectors() {
    let flat = patterned();
    let other = other_order(&flat);
    for (name, file) in [
        ("a.dsk", flat.clone()),
        ("A.PO", other.clone()),
        ("a.po", two_mg(0, &flat)),
        ("a", two_mg(1, &other)),
        ("a", changed(two_mg(1, &other), 28, &[0; 4])),
        ("a", two_mg(2, &nib(&flat))),
        ("a", nib(&flat)),
        ("a", woz(1, &flat, 35)),
        ("a", woz(2, &flat, 35)),
    ] {
        let image = open(name, &file);
        let sectors = image.sectors().unwrap();
        assert!(sectors.bytes == flat && sectors.unreadable.is_empty(), "{name}, {}", file.len());
    }
}

#[test]
fn other_files_are_no_disks() {
    for file in [&[][..], b"2IM", b"WOZ2 is a format", &patterned()[1..], &vec![0; BYTES + 1]] {
        assert!(DiskImage::open(&File::new("a.dsk", file)).unwrap().is_none());
    }
}

#[test]
fn a_cut_or_lying_container_is_refused() {
    let (container, tracks) = (two_mg(0, &patterned()), woz(2, &patterned(), 2));
    for (file, cause) in [
        (container[..63].to_vec(), "header is cut short"),
        (container[..BYTES + 63].to_vec(), "143359 of 143360"),
        (changed(container.clone(), 24, &[0xFF; 4]), ": 0 of 143360"),
        (changed(container.clone(), 24, &[8]), "inside itself"),
        (changed(container.clone(), 28, &[0, 1, 0]), "a 5.25-inch disk has"),
        (changed(container, 12, &[3]), "unknown format, 3"),
        (tracks[..8].to_vec(), "header is cut short"),
        (tracks[..3000].to_vec(), "no whole TRKS chunk"),
        (changed(tracks.clone(), 8, &[1]), "checksum does not match"),
        (changed(tracks.clone(), 21, &[2]), "3.5-inch"),
        (changed(tracks.clone(), 256, &[200]), "track 0 lies past the end"),
        (changed(tracks.clone(), 262, &[9]), "limit of 262144 bits"),
        ([&tracks[..], b"FLUX\x01\0\0\0\x05"].concat(), "flux timings"),
    ] {
        assert!(
            error(&file).starts_with("a: ") && error(&file).contains(cause),
            "{}",
            error(&file)
        );
    }
}

#[test]
fn a_short_info_chunk_is_enough() {
    let mut file = changed(woz(1, &patterned(), 35), 16, &[46]);
    file.drain(66..80);
    assert!(open("a", &file).sectors().unwrap().bytes == patterned());
}

#[test]
fn a_damaged_or_missing_sector_is_listed() {
    let mut file = nib(&patterned());
    let field = file.windows(3).position(|it| it == [0xD5, 0xAA, 0xAD]).unwrap();
    file[field + 50] = if file[field + 50] == 0x96 { 0x97 } else { 0x96 };
    assert_eq!(open("a", &file).sectors().unwrap().unreadable, [(0, 7)]);
    assert_eq!(open("a", &woz(2, &patterned(), 33)).sectors().unwrap().unreadable.len(), 32);
}

fn catalog(name: &str, file: &[u8]) -> Vec<(String, Result<Binary, String>)> {
    let entries = open(name, file).binaries().unwrap().into_iter();
    entries.map(|it| (it.name, it.binary.map_err(|error| error.to_string()))).collect()
}

fn expected(files: &[Stored]) -> Vec<(String, Result<Binary, String>)> {
    let entry = |&(name, _, address, bytes): &Stored| {
        (name.to_owned(), Ok(Binary { address: Some(address), bytes: bytes.to_vec() }))
    };
    files.iter().map(entry).collect()
}

#[test]
fn a_catalog_decides_the_order_of_a_misnamed_image() {
    let long = &patterned()[..3000];
    let files =
        [("DIR/LONG", 6, 0x4000, long), ("A", 6, 0x300, b"\x60"), ("HELLO", 0xFC, 0x801, b"basic")];
    for image in [dos33(&files), other_order(&prodos(&files, 280))] {
        for name in ["a.dsk", "a.po"] {
            for file in [&image, &other_order(&image), &nib(&image)] {
                assert_eq!(catalog(name, file), expected(&files[..2]));
            }
        }
    }
    let large = prodos(&files, 1600);
    assert_eq!(catalog("a.hdv", &large), expected(&files[..2]));
    assert_eq!(catalog("a.2mg", &two_mg(1, &large)), expected(&files[..2]));
}

#[test]
fn a_damaged_catalog_spoils_only_the_damaged_files() {
    let file = |name| (name, 6, 0x300, &b"\x60"[..]);
    let mut image = dos33(&["LOST", "GONE", "SAME", "same", "SHORT"].map(file));
    sector(&mut image, 1, 15)[12] = 40;
    sector(&mut image, 17, 15)[11 + 35] = 0xFF;
    sector(&mut image, 5, 14)[3] = 9;
    // The catalog and a list of sectors both lead back to themselves.
    sector(&mut image, 17, 1)[1..3].copy_from_slice(&[17, 15]);
    sector(&mut image, 5, 15)[1..3].copy_from_slice(&[5, 15]);
    let found = catalog("a.dsk", &image);
    let names: Vec<_> =
        found.iter().map(|(name, binary)| (name.as_str(), binary.is_ok())).collect();
    assert_eq!(names, [("LOST", false), ("SAME", true), ("same#3", true), ("SHORT", false)]);
    assert_eq!(found[0].1, Err("the disk has no track 40, sector 14".to_owned()));

    let mut image = prodos(&[file("A")], 280);
    image[1024 + 2] = 2;
    image[1024 + 4 + 39 + 0x11] = 2;
    assert_eq!(catalog("a.po", &image), expected(&[file("A")]));
}
