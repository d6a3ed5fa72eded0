//! Leaked sectors are cut to the sample, and music is never touched.

use earwitness::cd::{Disc, Leaks, SECTOR_BYTES, Sector};
use earwitness::engine::File;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DATA_SECTORS: usize = 24;
/// The sectors from here on are scrambled and displaced, over the top of the plain ones.
const FIRST_SCRAMBLED: usize = 12;
const START: usize = DATA_SECTORS * SECTOR_BYTES;
const SYNC: [u8; 12] = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0];

fn noise(seed: u64) -> impl Iterator<Item = u8> {
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(Some(seed), next).skip(1).map(|state| (state >> 56) as u8)
}

fn sector(lba: usize, has_data: bool) -> Sector {
    let mut data = noise(lba as u64).map(|byte| byte * u8::from(has_data));
    Sector::new(lba as i32, &std::array::from_fn(|_| data.next().unwrap()))
}

/// An image whose sectors are displaced by `displacement` bytes and run `length` into track 2.
fn image(
    displacement: usize,
    length: usize,
    has_data: bool,
    then: impl Iterator<Item = u8>,
) -> Vec<u8> {
    let mut image: Vec<u8> = (0..DATA_SECTORS).flat_map(|lba| sector(lba, has_data).0).collect();
    let plain = FIRST_SCRAMBLED * SECTOR_BYTES + displacement;
    image.truncate(plain);
    let scrambled = (FIRST_SCRAMBLED..).flat_map(|lba| sector(lba, has_data).scrambled());
    image.extend(scrambled.take(START + length - plain));
    let end = (START + length).next_multiple_of(SECTOR_BYTES) + 4 * SECTOR_BYTES;
    image.extend(then.take(end - image.len()));
    image
}

fn find_in(cue: &str, image: &[u8]) -> Leaks {
    let disc = Disc::open(
        &File::new("a.cue", format!("FILE a.bin BINARY\n{cue}")),
        &[File::new("a.bin", image)],
    )
    .unwrap();
    Leaks::find(&disc, disc.tracks.iter().find(|track| track.is_audio).unwrap()).unwrap()
}

fn find(image: &[u8]) -> Leaks {
    find_in("TRACK 01 MODE1/2352\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:00:24", image)
}

fn find_alone(track: &[u8]) -> Leaks {
    let padded =
        [track, &vec![0; track.len().next_multiple_of(SECTOR_BYTES) - track.len()]].concat();
    find_in("TRACK 02 AUDIO\nINDEX 01 00:00:00", &padded)
}

fn cuts(leaks: &Leaks) -> Vec<(usize, usize)> {
    leaks.proved.iter().map(|leak| (leak.bytes.start as usize, leak.bytes.end as usize)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_cut_is_exact(words in 0..2 * SECTOR_BYTES, samples in 0..2_400usize, is_loud: bool, is_swapped: bool, seed: u64) {
        let mut image = image(2 * words, 4 * samples, false, noise(seed).map(|byte| byte * u8::from(is_loud)));
        if is_swapped {
            image.as_chunks_mut::<2>().0.iter_mut().for_each(|word| word.reverse());
        }
        let leaks = find(&image);
        prop_assert_eq!(cuts(&leaks), Vec::from_iter((samples > 0).then_some((0, 4 * samples))));
        prop_assert!(leaks.proved.iter().all(|it| (it.displacement, it.is_swapped) == (2 * words as i64, is_swapped)));
    }

    #[test]
    fn nothing_but_the_leak_is_cut_when_its_data_is_unknown(words in 0..SECTOR_BYTES, samples in 1..2_400usize, seed: u64) {
        let leaks = find(&image(2 * words, 4 * samples, true, noise(seed)));
        let cut = cuts(&leaks).first().map_or(0, |cut| cut.1);
        prop_assert!(cut <= 4 * samples);
        prop_assert!(cut == 4 * samples || leaks.unproved.iter().any(|it| it.bytes.start as usize <= cut && it.bytes.end as usize >= 4 * samples));
    }

    #[test]
    fn music_with_sync_marks_and_dither_is_never_touched(seed: u64, marks in prop::collection::vec(0..9_000usize, 1..6), is_dither: bool) {
        let dither = noise(seed).flat_map(|byte| [if byte < 200 { 0xFF } else { 0 }; 2]);
        let mut music: Vec<u8> = if is_dither { dither.take(16_000).collect() } else { noise(seed).take(16_000).collect() };
        for at in marks.into_iter().flat_map(|at| [at, at + SECTOR_BYTES]) {
            music[at..][..12].copy_from_slice(&SYNC);
        }
        prop_assert_eq!(cuts(&find_alone(&music)), []);
    }
}

#[test]
fn every_length_up_to_two_sectors_is_cut_exactly() {
    for length in (4..=4_732).step_by(4) {
        assert_eq!(cuts(&find(&image(24, length, false, noise(length as u64)))), [(0, length)]);
    }
}

#[test]
fn a_long_leak_is_followed_to_its_end() {
    let length = 700 * SECTOR_BYTES + 100;
    assert_eq!(cuts(&find(&image(24, length, false, noise(1)))), [(0, length)]);
}

#[test]
fn a_cut_sector_with_data_is_proved_by_its_twin_in_the_data_track() {
    let mut image: Vec<u8> = (0..DATA_SECTORS).flat_map(|lba| sector(lba, true).0).collect();
    image.extend((4..8).flat_map(|lba| sector(lba, true).scrambled()).skip(1_000).take(7_000));
    image.extend(noise(1).take(4 * SECTOR_BYTES - 7_000));
    let leaks = find(&image);
    assert_eq!((cuts(&leaks), leaks.unproved.len()), (vec![(0, 7_000)], 0));
}

#[test]
fn a_track_in_a_file_of_its_own_has_its_cut_first_sector_proved() {
    let track = &image(24, 4_600, false, noise(1))[START..];
    assert_eq!(cuts(&find_alone(track)), [(0, 4_600)]);

    let leaks = find_alone(&image(24, 4_600, true, noise(1))[START..]);
    assert_eq!(cuts(&leaks), [(24, 2_376)]);
    assert_eq!(leaks.unproved.iter().map(|it| it.bytes.start).collect::<Vec<_>>(), [0, 2_376]);
}

#[test]
fn a_sector_that_fails_its_ecc_is_reported_and_left_alone() {
    let mut sector = sector(5, false).scrambled();
    sector[SECTOR_BYTES - 1] ^= 1;
    let leaks = find_alone(&sector);
    assert_eq!((cuts(&leaks), leaks.unproved.len()), (vec![], 1));
}

#[test]
fn data_at_the_end_of_a_track_is_found_where_a_data_track_follows() {
    let mut image: Vec<u8> = noise(1).take(400 * SECTOR_BYTES - 3_000).collect();
    image.extend(
        (400..404).flat_map(|lba| sector(lba, false).scrambled()).take(3_000 + 2 * SECTOR_BYTES),
    );
    let leaks = find_in(
        "TRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 MODE1/2352\nINDEX 01 00:05:25",
        &image,
    );
    assert_eq!(cuts(&leaks), [(400 * SECTOR_BYTES - 3_000, 400 * SECTOR_BYTES)]);
    assert_eq!(leaks.proved[0].displacement, -3_000);
}
