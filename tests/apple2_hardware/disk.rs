//! Disk containers and sector orders.

use earwitness::apple2::disk::{BYTES, PHYSICAL_SECTORS, SectorOrder, image, in_dos_order};

/// Every sector is filled with its track and its place in the track.
fn flat() -> Vec<u8> {
    (0..35).flat_map(|track| (0..16).flat_map(move |sector| [track, sector].repeat(128))).collect()
}

/// A valid 2MG, but for the header words in `changes`.
fn two_mg(changes: &[(usize, u32)]) -> Vec<u8> {
    let mut header = [0; 64];
    header[..12].copy_from_slice(b"2IMGTEST\x40\x00\x01\x00");
    for &(at, word) in [(24, 64), (28, BYTES as u32)].iter().chain(changes) {
        header[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
    [&header[..], &flat(), b"a comment"].concat()
}

fn error(file: &[u8]) -> String {
    image(file).map(|it| it.map(<[u8]>::len)).unwrap_err().to_string()
}

#[test]
fn flat_and_2mg_images_give_their_sectors() {
    let flat = flat();
    for file in [&flat, &two_mg(&[]), &two_mg(&[(12, 1)]), &two_mg(&[(12, 1), (20, 280), (28, 0)])]
    {
        assert!(image(file).unwrap() == Some(&flat));
    }
    assert!(image(&two_mg(&[(24, 66)])).unwrap().unwrap().starts_with(&flat[2..]));
}

#[test]
fn other_files_are_no_disks() {
    for file in [&[][..], b"2IM", b"WOZ2 is a format", &flat()[1..], &vec![0; BYTES + 1]] {
        assert!(image(file).unwrap().is_none());
    }
}

#[test]
fn a_cut_or_lying_2mg_is_refused() {
    for (file, cause) in [
        (two_mg(&[])[..63].to_vec(), "header is cut short"),
        (two_mg(&[])[..BYTES + 63].to_vec(), "143359 of 143360"),
        (two_mg(&[(24, u32::MAX)]), ": 0 of 143360"),
        (two_mg(&[(24, 8)]), "inside itself"),
        (two_mg(&[(28, 819_200)]), "819200 bytes"),
        (two_mg(&[(12, 1), (20, u32::MAX), (28, 0)]), "a 5.25-inch disk has"),
        (two_mg(&[(12, 3)]), "unknown format, 3"),
    ] {
        assert!(error(&file).contains(cause), "{}", error(&file));
    }
}

#[test]
fn raw_track_formats_are_named_with_a_way_to_convert_them() {
    for (file, format) in [
        (vec![0xFF; 232_960], ".nib"),
        (b"WOZ1\xFF\n\r\n".to_vec(), "WOZ 1"),
        (b"WOZ2\xFF\n\r\n".to_vec(), "WOZ 2"),
        (two_mg(&[(12, 2)]), "nibble 2MG"),
    ] {
        let error = error(&file);
        assert!(error.contains(format) && error.contains("cp2 copy-sectors"), "{error}");
    }
}

#[test]
fn both_orders_agree_on_where_a_sector_physically_is() {
    assert!(in_dos_order(&flat(), SectorOrder::Dos) == flat());
    for (n, sector) in in_dos_order(&flat(), SectorOrder::ProDos).chunks(256).enumerate() {
        // ProDOS takes the even physical sectors and then the odd ones.
        let physical = PHYSICAL_SECTORS[n % 16];
        assert_eq!(sector, [(n / 16) as u8, physical / 2 + physical % 2 * 8].repeat(128));
    }
    assert_eq!(in_dos_order(&flat()[..1_000], SectorOrder::ProDos), flat()[..1_000]);
}
