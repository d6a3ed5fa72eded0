//! The native Electric Duet player against Paul Lutus's own.

use earwitness::engine::{File, Length, Scenario, Setup};
use earwitness::harness::{CompareOptions, Entry, Library, Verdict, Verification, compare};
use earwitness::trace::{EngineKind, Reference, for_each_event};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

fn file(name: &str) -> File {
    File::open(&crate::path(&format!("apple2/duet/{name}"))).unwrap()
}

/// Returns how many songs there were.
fn all_are_same(files: &[File], setup: &Setup, length: Length) -> usize {
    let library = Library::open(files, setup).unwrap();
    let check = |entry: &Entry| {
        let outcome = compare(entry, length, None).unwrap();
        assert_eq!(outcome.reference, Reference::Original);
        assert!(outcome.divergence.is_none(), "{}: {:#?}", entry.id, outcome.divergence);
        let ends = [EngineKind::Emulated, EngineKind::Native].map(|engine| {
            for_each_event(&mut *entry.start(Some(engine), length).unwrap(), |_| Ok(())).unwrap().t
        });
        assert_eq!(ends[0], ends[1], "{}", entry.id);
    };
    library.entries().par_iter().map(check).count()
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn public_songs() {
    let (none, whole) = (Setup::default(), Length::DEFAULT);
    assert_eq!(all_are_same(&[file("eduet.dsk")], &none, whole), 5);
    let files = [vec![file("ED")], File::within(&[file("songs")])].concat();
    assert_eq!(all_are_same(&files, &none, whole), files.len() - 1);
    assert!(files.len() > 10);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn random_songs_at_random_addresses() {
    (0..1000_u32).into_par_iter().for_each(|seed| {
        let mut bytes = (0_u32..)
            .flat_map(|count| Sha256::digest([seed, count].map(u32::to_le_bytes).concat()));
        let mut next = || bytes.next().unwrap();
        let address = u16::from_le_bytes([next(), 0x10 + next() % 0xA0]);
        let mut song = Vec::new();
        for _ in 0..=next() % 40 {
            let first = match next() % 32 {
                0..10 => 1,
                10 => next().max(2),
                _ => 2 + next() % 4,
            };
            // Half of the operands are small, and many of those 0.
            song.extend([first, 0, 0]);
            for operand in song.iter_mut().rev().take(2) {
                *operand = if next() & 1 == 0 { next() } else { (next() % 12).saturating_sub(2) };
            }
        }
        song.extend([0, next() % 2, next()]);
        let time = u64::from(next()) << 12 | u64::from(next());
        let key = (seed % 8 == 0)
            .then(|| Scenario::new(&File::new("keys", format!("{time}t key"))).unwrap());
        let length = if seed % 8 == 1 { Length::Cycles(time + 1_000) } else { Length::DEFAULT };
        let files = [file("ED"), File::new(format!("song{seed}#06{address:04X}"), song)];
        assert_eq!(all_are_same(&files, &Setup::default().with_some(key), length), 1);
    });
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn the_goldens_are_the_originals() {
    let verification = Verification::new(vec![file("ED")]);
    for song in ["round", "widths", "pages"] {
        let path = format!("{}/traces/duet/{song}.ed.jsonl.zst", env!("CARGO_MANIFEST_DIR"));
        let result = verification.verify(path.as_ref(), CompareOptions::default());
        assert_eq!((result.verdict(), result.outcomes.len()), (Verdict::Same, 2), "{result:?}");
    }
}
