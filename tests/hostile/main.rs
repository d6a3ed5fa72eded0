//! Every parser, CPU and driver on damaged input: a quick seeded run of what the fuzzers do at
//! length, and the inputs with which they found faults.

#[path = "../cli/disks.rs"]
#[expect(dead_code, reason = "the command-line tests use the rest")]
mod disks;
mod findings;
mod seeds;
mod targets;
#[path = "../cli/wad.rs"]
#[expect(dead_code, reason = "the command-line tests use the rest")]
mod wad;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rayon::prelude::*;

use self::seeds::TARGETS;

#[test]
fn every_target_has_a_seed_that_gets_through_it() {
    for target in TARGETS {
        let errors: Vec<_> = (target.seeds)().iter().map(|seed| (target.run)(seed).err()).collect();
        assert!(errors.iter().any(Option::is_none), "{}: {errors:?}", target.name);
    }
}

#[test]
fn damage_gives_a_result_or_an_error_that_says_something() {
    TARGETS.par_iter().for_each(|target| {
        let config = Config {
            cases: 48,
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..Config::default()
        };
        let (seeds, damage) =
            ((target.seeds)(), prop::collection::vec((any::<Index>(), any::<u8>()), 1..12));
        let result = TestRunner::new(config).run(&(any::<Index>(), damage), |(seed, damage)| {
            let mut data = seed.get(&seeds).clone();
            damage.into_iter().for_each(|(index, byte)| *index.get_mut(&mut data) = byte);
            prop_assert!(
                (target.run)(&data).err().is_none_or(|error| error.to_string().len() > 10)
            );
            Ok(())
        });
        assert!(result.is_ok(), "{}: {result:?}", target.name);
    });
}
