//! The native player equals the stand-in, cycle for cycle, on random resources of all types.

use earwitness::engine::{File, Length, Setup};
use earwitness::harness::{Library, compare};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Three seconds. A longer sound, or an endless one, is compared that far.
const CUT_CYCLES: u64 = 3_000_000;

/// Small values keep most sounds short enough to be compared to their end.
fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![3 => 0..5u8, 2 => any::<u8>(), 1 => 127..130u8, 2 => 250..=255u8]
}

/// The type and parameters.
fn sound() -> impl Strategy<Value = (u8, Vec<u8>)> {
    let list = prop_oneof![9 => vec(byte(), 1..8), 1 => vec(240..=253u8, 250..300).prop_map(|it| [vec![1], it].concat())];
    let chords = vec((byte(), byte(), 0..4u8), 0..5)
        .prop_map(|it| it.into_iter().flat_map(<[u8; 3]>::from).chain([1]).collect());
    prop_oneof![
        1 => (prop_oneof![Just(0), Just(6)], Just(Vec::new())),
        4 => (Just(1), vec(byte(), 5)),
        8 => (2..=3u8, list.prop_map(|it| [it, vec![0xFF]].concat())),
        4 => (Just(4), chords),
        2 => (Just(5), vec(byte(), 1)),
    ]
}

fn check(cases: u32) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(6502),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let [whole, endless] = [0, 0].map(std::cell::Cell::new);
    let passes = prop_oneof![9 => 1..4u8, 1 => Just(0)];
    TestRunner::new(config)
        .run(&(sound(), passes), |((kind, parameters), passes)| {
            let length = (parameters.len() as u16 + 6).to_le_bytes();
            let checksum = parameters.iter().fold(kind ^ passes, |sum, byte| sum ^ byte);
            let file = File::new(
                "random",
                [&length[..], &[0, checksum, kind, passes], &parameters].concat(),
            );
            let library =
                Library::open(&[file], &Setup::default().with(earwitness::engine::StandIn))
                    .unwrap();
            let entry = library.entry("0").unwrap();
            let length = match entry.game.item("0", 1) {
                Ok(item) if item.cycles < CUT_CYCLES => Length::DEFAULT,
                Ok(_) => Length::Cycles(CUT_CYCLES),
                Err(error) => {
                    prop_assert!(kind == 1 && error.to_string().contains("never ends"), "{error}");
                    endless.update(|count| count + 1);
                    Length::Cycles(CUT_CYCLES)
                }
            };
            whole.update(|count| count + u32::from(length == Length::DEFAULT));
            match compare(&entry, length, None) {
                Ok(outcome) => {
                    prop_assert!(outcome.divergence.is_none(), "{:#?}", outcome.divergence);
                }
                // Only a rest longer than the cut has no event at all.
                Err(error) => prop_assert!(
                    length != Length::DEFAULT && error.to_string().contains("no events"),
                    "{error}"
                ),
            }
            Ok(())
        })
        .unwrap();
    println!("{cases} resources: {} compared to their end, {} endless", whole.get(), endless.get());
    assert!(whole.get() > cases / 2 && endless.get() > 0);
}

#[test]
fn three_hundred_resources() {
    check(300);
}

#[test]
#[ignore = "takes a minute"]
fn ten_thousand_resources() {
    check(10_000);
}
