//! Makes Apple II disk images, with code that shares nothing with the readers.

pub const BYTES: usize = 143_360;
/// 10 toggles, 510 cycles apart, and an RTS. It runs at any address.
pub const TONE: [u8; 14] = *b"\xA2\x0A\xA0\x64\x88\xD0\xFD\x2C\x30\xC0\xCA\xD0\xF5\x60";

const DISK_BYTES: &[u8; 64] = b"\
    \x96\x97\x9A\x9B\x9D\x9E\x9F\xA6\xA7\xAB\xAC\xAD\xAE\xAF\xB2\xB3\
    \xB4\xB5\xB6\xB7\xB9\xBA\xBB\xBC\xBD\xBE\xBF\xCB\xCD\xCE\xCF\xD3\
    \xD6\xD7\xD9\xDA\xDB\xDC\xDD\xDE\xDF\xE5\xE6\xE7\xE9\xEA\xEB\xEC\
    \xED\xEE\xEF\xF2\xF3\xF4\xF5\xF6\xF7\xF9\xFA\xFB\xFC\xFD\xFE\xFF";
/// The DOS sector that each physical sector holds.
pub const DOS_SECTORS: [usize; 16] = [0, 7, 14, 6, 13, 5, 12, 4, 11, 3, 10, 2, 9, 1, 8, 15];

pub fn sector(image: &mut [u8], track: usize, sector: usize) -> &mut [u8] {
    &mut image[(16 * track + sector) * 256..][..256]
}

/// A disk whose boot sector runs `code` at $0801.
pub fn bootable(code: &[u8]) -> Vec<u8> {
    let mut image = [&[1], code].concat();
    image.resize(BYTES, 0);
    image
}

/// Turns either order of sectors into the other.
pub fn other_order(image: &[u8]) -> Vec<u8> {
    let place = |n: usize| if matches!(n % 16, 0 | 15) { n } else { n / 16 * 16 + 15 - n % 16 };
    (0..560).flat_map(|n| image[256 * place(n)..][..256].to_vec()).collect()
}

/// `format` is 0 for DOS order, 1 for ProDOS order and 2 for a .nib.
pub fn two_mg(format: u32, data: &[u8]) -> Vec<u8> {
    let words = [64 | 1 << 16, format, 0, 280, 64, data.len() as u32, 0, 0, 0, 0, 0, 0, 0, 0];
    [b"2IMGTEST", words.map(u32::to_le_bytes).as_flattened(), data].concat()
}

/// The 6,656 disk bytes of a track, of which those that are `true` are sync bytes.
fn track_bytes(image: &[u8], track: usize) -> Vec<(u8, bool)> {
    let mut bytes = Vec::new();
    for (physical, logical) in DOS_SECTORS.into_iter().enumerate() {
        let data = &image[(16 * track + logical) * 256..][..256];
        let low = |at: usize| data.get(at).map_or(0, |byte| (byte << 6).reverse_bits());
        let lows = (0..86).map(|at| low(at) | low(at + 86) << 2 | low(at + 172) << 4);
        let values: Vec<u8> =
            [0].into_iter().chain(lows).chain(data.iter().map(|it| it >> 2)).chain([0]).collect();
        let field: Vec<u8> =
            values.windows(2).map(|it| DISK_BYTES[usize::from(it[0] ^ it[1])]).collect();
        let address = [0xFE, track, physical, 0xFE ^ track ^ physical]
            .map(|it| [(it >> 1) as u8 | 0xAA, it as u8 | 0xAA]);
        for (gap, mark, body) in [(20, 0x96, address.as_flattened()), (7, 0xAD, &field)] {
            bytes.extend(vec![(0xFF, true); gap]);
            bytes.extend(
                [&[0xD5, 0xAA, mark], body, &[0xDE, 0xAA, 0xEB]]
                    .concat()
                    .into_iter()
                    .map(|it| (it, false)),
            );
        }
    }
    bytes.resize(6656, (0xFF, true));
    // A real track begins anywhere, also within a sector.
    bytes.rotate_left(100 + 37 * track);
    bytes
}

pub fn nib(image: &[u8]) -> Vec<u8> {
    (0..35).flat_map(|track| track_bytes(image, track)).map(|(byte, _)| byte).collect()
}

/// A WOZ file of `version` 1 or 2, with the first `tracks` tracks and no checksum.
pub fn woz(version: u8, image: &[u8], tracks: usize) -> Vec<u8> {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let mut info = [0; 60];
    (info[0], info[1], info[39]) = (version, 1, 32 * (version - 1));
    let map: Vec<u8> = (1..=160)
        .map(|it| if it % 4 == 3 || it / 4 >= tracks { 255 } else { it as u8 / 4 })
        .collect();
    let (mut entries, mut stored) = (vec![0; if version == 1 { 0 } else { 1280 }], Vec::new());
    for track in 0..tracks {
        let bits = |(byte, is_sync): (u8, bool)| {
            (0..if is_sync { 10 } else { 8 })
                .map(move |bit| (u16::from(byte) << bit >> 7) as u8 & 1)
        };
        let mut bytes = track_bytes(image, track);
        // The long gap at the end of a .nib's track would not fit.
        let gap = bytes.windows(300).position(|it| it.iter().all(|it| it.1)).unwrap();
        bytes.drain(gap..gap + 290);
        let mut bits: Vec<u8> = bytes.into_iter().flat_map(bits).collect();
        bits.rotate_left(3);
        let mut packed: Vec<u8> = bits
            .chunks(8)
            .map(|it| it.iter().enumerate().map(|(at, bit)| bit << (7 - at)).sum())
            .collect();
        packed.resize(6656, 0);
        if version == 1 {
            packed[6648..6650].copy_from_slice(&(bits.len() as u16).to_le_bytes());
        } else {
            let entry =
                [(3 + 13 * track as u32) | 13 << 16, bits.len() as u32].map(u32::to_le_bytes);
            entries[8 * track..][..8].copy_from_slice(entry.as_flattened());
        }
        stored.extend(packed);
    }
    let chunks =
        [chunk(b"INFO", &info), chunk(b"TMAP", &map), chunk(b"TRKS", &[entries, stored].concat())];
    [b"WOZ", &[b'0' + version][..], b"\xFF\n\r\n\0\0\0\0", &chunks.concat()].concat()
}

/// A name, a ProDOS type (6 is binary), an address and the contents.
pub type Stored<'a> = (&'a str, u8, u16, &'a [u8]);

/// A DOS 3.3 disk. File n lies on track n + 1, so it has less than 3,836 bytes.
pub fn dos33(files: &[Stored]) -> Vec<u8> {
    let mut image = vec![0; BYTES];
    let vtoc = sector(&mut image, 17, 0);
    (vtoc[1], vtoc[2], vtoc[0x27], vtoc[0x35]) = (17, 15, 122, 16);
    (2..16).for_each(|it| sector(&mut image, 17, it)[1..3].copy_from_slice(&[17, it as u8 - 1]));
    for (index, &(name, kind, address, bytes)) in files.iter().enumerate() {
        let track = index + 1;
        let entry = &mut sector(&mut image, 17, 15 - index / 7)[11 + 35 * (index % 7)..];
        entry[..3].copy_from_slice(&[track as u8, 15, if kind == 6 { 0x84 } else { 2 }]);
        entry[3..33]
            .iter_mut()
            .zip(format!("{name:30}").bytes())
            .for_each(|(to, it)| *to = it | 0x80);
        let contents =
            [&address.to_le_bytes(), &(bytes.len() as u16).to_le_bytes(), bytes].concat();
        for (place, part) in contents.chunks(256).enumerate() {
            sector(&mut image, track, 15)[12 + 2 * place..][..2]
                .copy_from_slice(&[track as u8, 14 - place as u8]);
            sector(&mut image, track, 14 - place)[..part.len()].copy_from_slice(part);
        }
    }
    image
}

/// A ProDOS volume of `blocks` blocks, in ProDOS order. A name may begin with `DIR/`.
pub fn prodos(files: &[Stored], blocks: usize) -> Vec<u8> {
    let mut image = vec![0; 512 * blocks];
    let entry = |storage: u8, name: &str, kind: u8, key: usize, length: usize, address: u16| {
        let mut entry = [&[storage << 4 | name.len() as u8], name.as_bytes()].concat();
        entry.resize(39, 0);
        entry[0x10] = kind;
        entry[0x11..0x13].copy_from_slice(&(key as u16).to_le_bytes());
        entry[0x15..0x18].copy_from_slice(&length.to_le_bytes()[..3]);
        entry[0x1F..0x21].copy_from_slice(&address.to_le_bytes());
        entry
    };
    let header = |storage| [vec![0; 4], entry(storage, "DIR", 0, 0, 0, 0x0D27)].concat();
    let mut folders = [[header(0xF), entry(0xD, "DIR", 0x0F, 3, 512, 0)].concat(), header(0xE)];
    let mut free = 7;
    for &(name, kind, address, bytes) in files {
        let (key, is_indexed) = (free, bytes.len() > 512);
        free += usize::from(is_indexed);
        for (place, part) in bytes.chunks(512).enumerate() {
            if is_indexed {
                [image[512 * key + place], image[512 * key + 256 + place]] =
                    (free as u16).to_le_bytes();
            }
            image[512 * free..][..part.len()].copy_from_slice(part);
            free += 1;
        }
        let (folder, name) = name.strip_prefix("DIR/").map_or((0, name), |name| (1, name));
        folders[folder].extend(entry(
            1 + u8::from(is_indexed),
            name,
            kind,
            key,
            bytes.len(),
            address,
        ));
    }
    for (block, folder) in (2..).zip(folders) {
        image[512 * block..][..folder.len()].copy_from_slice(&folder);
    }
    image
}

pub fn apple_single(kind: u8, address: u16, bytes: &[u8]) -> Vec<u8> {
    let head = [0x5_1600, 0x2_0000, 0, 0, 0, 0].map(u32::to_be_bytes);
    let entries = [1, 58, bytes.len() as u32, 11, 50, 8].map(u32::to_be_bytes);
    let info = [0, 0xC3, 0, kind, 0, 0];
    [head.as_flattened(), &[0, 2], entries.as_flattened(), &info, &address.to_be_bytes(), bytes]
        .concat()
}
