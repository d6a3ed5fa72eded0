//! How the comparator names each way in which two traces can part.

use std::io::Cursor;

use earwitness::trace::{Difference, Divergence, Kind, Plain, Reader, Rules, diff};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn compare(timing: &str, a: &[String], b: &[String]) -> Option<Divergence> {
    let [mut a, mut b] = [a, b].map(|lines| {
        let text = format!(
            "{{\"earwitness\":1,\"system\":\"x\",\"timing\":\"{timing}\"}}\n{}",
            lines.join("\n")
        );
        Reader::new("test", Cursor::new(text)).unwrap()
    });
    diff(&mut a, &mut b, &Rules::default(), &Plain).unwrap().divergence
}

/// Writes as (frame, address, value).
fn writes(writes: &[(u32, u32, u8)]) -> Vec<String> {
    let line = |(frame, addr, value): &(u32, u32, u8)| {
        format!(r#"{{"kind":"write","frame":{frame},"addr":{addr},"size":1,"value":{value}}}"#)
    };
    writes.iter().map(line).collect()
}

fn toggles(cycles: &[u64]) -> Vec<String> {
    cycles.iter().map(|t| format!(r#"{{"kind":"toggle","t":{t}}}"#)).collect()
}

fn state(frame: u32, set: &str) -> String {
    format!(r#"{{"kind":"state","frame":{frame},"unit":"u","set":{{{set}}}}}"#)
}

#[test]
fn each_difference_between_frames_has_its_name() {
    let reference = [(0, 1, 1), (1, 1, 2), (1, 2, 3), (1, 3, 4), (2, 4, 5), (5, 1, 6)];
    let changed = |change: fn(&mut Vec<(u32, u32, u8)>)| {
        let mut candidate = reference.to_vec();
        change(&mut candidate);
        let divergence = compare("frame", &writes(&reference), &writes(&candidate)).unwrap();
        (divergence.difference, divergence.frame.unwrap(), divergence.afterwards.rejoin_frame)
    };
    assert_eq!(changed(|it| it[2].2 = 9), (Difference::Value, 1, Some(2)));
    assert_eq!(changed(|it| it.swap(1, 2)), (Difference::Order, 1, Some(2)));
    assert_eq!(changed(|it| _ = it.remove(2)), (Difference::Missing, 1, Some(2)));
    assert_eq!(changed(|it| it.insert(2, (1, 9, 9))), (Difference::Extra, 1, Some(2)));
    assert_eq!(changed(|it| it[4].0 = 3), (Difference::Timing, 2, Some(5)));
    assert_eq!(changed(|it| it[5].0 = 4), (Difference::Timing, 4, None));
    assert_eq!(changed(|it| it.truncate(4)), (Difference::EndedEarly, 2, None));
}

#[test]
fn timing_to_the_cycle_is_an_offset_or_drift() {
    let reference = toggles(&[100, 200, 300, 400]);
    let offsets = |cycles: &[u64]| {
        let divergence = compare("cycle", &reference, &toggles(cycles)).unwrap();
        assert_eq!((divergence.difference, divergence.t), (Difference::Timing, Some(200)));
        divergence.afterwards.offset_cycles.unwrap()
    };
    assert_eq!(offsets(&[100, 201, 301, 401]), (1, 1));
    assert_eq!(offsets(&[100, 199, 298, 397]), (-3, -1));
}

#[test]
fn a_dropped_or_added_toggle_is_not_called_timing() {
    let (all, fewer) = (toggles(&[100, 200, 300, 400]), toggles(&[100, 300, 400]));
    let missing = compare("cycle", &all, &fewer).unwrap();
    assert_eq!((missing.difference, missing.afterwards.rejoin_t), (Difference::Missing, Some(300)));
    assert_eq!(missing.last_match.unwrap().event.t, Some(100));
    assert_eq!(compare("cycle", &fewer, &all).unwrap().difference, Difference::Extra);
}

#[test]
fn an_extra_toggle_does_not_hide_behind_a_kind_that_the_reference_lacks() {
    let cue = vec![r#"{"kind":"cue","t":110,"action":"stop"}"#.to_owned()];
    let with = |extra: &[u64]| {
        [toggles(&[100]), cue.clone(), toggles(extra), toggles(&[300, 400])].concat()
    };
    let reference = toggles(&[100, 300, 400]);
    assert!(compare("cycle", &reference, &with(&[])).is_none());
    assert_eq!(compare("cycle", &reference, &with(&[200])).unwrap().t, Some(200));
}

#[test]
fn state_is_compared_by_where_it_stands_at_the_end_of_a_frame() {
    let changes = [state(0, r#""a":1,"b":2"#), state(1, r#""a":3"#)];
    let dumps =
        [state(0, r#""b":2,"a":1,"c":0"#), state(1, r#""a":9"#), state(1, r#""a":3,"b":2"#)];
    assert!(compare("frame", &changes, &dumps).is_none());
}

#[test]
fn state_is_named_ahead_of_its_effects_in_the_same_frame() {
    let side =
        |value: u8| [writes(&[(3, 1, value)]), vec![state(3, &format!("\"a\":{value}"))]].concat();
    let divergence = compare("frame", &side(1), &side(2)).unwrap();
    assert_eq!((divergence.kind, divergence.field.as_deref()), (Some(Kind::State), Some("u.a")));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Few values and long lists, so that near misses and batch boundaries are common.
    #[test]
    fn traces_are_same_exactly_when_they_are_equal(
        mut a in prop::collection::vec((0..60u32, 0..2u32, 0..2u8), 1..200),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::option::of((0..60u32, 0..2u32, 0..2u8))), 0..3),
    ) {
        a.sort_by_key(|write| write.0);
        let mut b = a.clone();
        for (index, write) in edits {
            match write {
                Some(write) => b.insert(index.index(b.len() + 1), write),
                None if b.is_empty() => {}
                None => _ = b.remove(index.index(b.len())),
            }
        }
        b.sort_by_key(|write| write.0);
        prop_assert_eq!(compare("frame", &writes(&a), &writes(&b)).is_none(), a == b);
        let by_cycle = |side| writes(side).iter().map(|line| line.replace("frame", "t")).collect::<Vec<_>>();
        prop_assert_eq!(compare("cycle", &by_cycle(&a), &by_cycle(&b)).is_none(), a == b);
    }
}
