//! Shows that the comparator can fail, and that each quirk is the original's. With one rule
//! changed, the native driver differs from the golden at the first frame that the rule affects, in
//! the right field.

use std::path::Path;

use super::NativeEngine;
use crate::engine::{Game, Length};
use crate::gba::Rom;
use crate::mp2k::NativeDriver;
use crate::mp2k::game::Cartridge;
use crate::mp2k::quirk::Quirk;
use crate::mp2k::recognise::reopen;
use crate::trace::{Divergence, Event, Reader, Rules, Source, diff};

/// A golden and its song: one of ours on FireRed's driver by name, or any by its path.
fn golden(song: &str) -> (Reader, Cartridge, String) {
    let open = |name: &str| {
        let path = format!("traces/{name}.jsonl.zst");
        Reader::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
    };
    let game_of = |golden: &Reader| reopen(golden.header(), &[]).unwrap().unwrap();
    let named = game_of(&open("firered/0"));
    let id = named.ids().into_iter().find(|id| named.tags(id).name.unwrap() == song);
    let golden = open(&id.map_or(song.to_owned(), |id| format!("firered/{id}")));
    let (game, id) = (game_of(&golden), golden.header().item.clone().unwrap());
    (golden, game, id)
}

fn next_frame(source: &mut impl Source) -> Vec<Event> {
    let mut events = Vec::new();
    source.advance(&mut events).unwrap();
    events
}

fn divergence(song: &str, change: impl Fn(&mut NativeEngine)) -> Divergence {
    let (mut golden, game, id) = golden(song);
    let changed = || game.native(&id, Length::Endless, &change).unwrap();
    let rules = Rules { candidate_may_run_on: true, ..Rules::default() };
    let outcome = diff(&mut golden, &mut changed(), &rules, &*game.event_names()).unwrap();
    let divergence = outcome.divergence.expect("the change went unnoticed");

    // The right frame, found without the comparator.
    let (mut faithful, mut changed) =
        (game.native(&id, Length::Endless, |_| {}).unwrap(), changed());
    let first = (0..1000).find(|_| next_frame(&mut faithful) != next_frame(&mut changed));
    assert_eq!(divergence.frame, first);
    divergence
}

macro_rules! quirks {
    ($($test:ident: $quirk:ident in $song:literal is $difference:ident in $field:literal,)*) => {$(
        #[test]
        fn $test() {
            let divergence = divergence($song, |driver| driver.quirks.disabled = Some(Quirk::$quirk));
            assert!(divergence.field.as_ref().unwrap().contains($field), "{}", divergence.summary);
            assert_eq!(divergence.difference, crate::trace::Difference::$difference);
        }
    )*};
}

quirks! {
    lfo_sum_is_not_wrapped: LfoSumIsNotWrapped in "unwrapped-lfo-sum" is Value in "track0.lfo_output",
    lfo_runs_during_rests: LfoRunsDuringRests in "lfo-during-rests" is Value in ".lfo_phase",
    wave_level_reads_past_its_table: WaveLevelReadsPastItsTable in "psg-peak-overflow" is Value in "NR32",
    note_clears_dirty_flags: NoteClearsDirtyFlags in "note-on-clears-dirty-flags" is Value in "psg1.right",
    psg_level_is_stale: PsgLevelIsStale in "stale-psg-level" is Value in ".peak",
    centred_psg_peak_overflows: CentredPsgPeakOverflows in "psg-peak-overflow" is Value in "psg1.peak",
    square_one_triggers_twice: SquareOneTriggersTwice in "squares" is Missing in "NR14",
    reverb_adds_one_if_negative: ReverbAddsOneIfNegative in "reverb-rounding" is Value in "mix.left[",
    product_is_stale: ProductIsStale in "golden-sun/0" is Value in "mix.",
    clipping_keeps_low_bits: ClippingKeepsLowBits in "golden-sun/28" is Value in "mix.",
    mixer_wraps: MixerWraps in "mixer-wrap-around" is Value in "mix.",
    interpolation_reads_past_the_end: InterpolationReadsPastTheEnd in "interpolation-past-end" is Value in "mix.",
    large_step_leaves_residue: LargeStepLeavesResidue in "step-of-128-samples" is Value in "pcm0.samples_left",
    instant_note_is_silent: InstantNoteIsSilent in "released-in-first-frame" is Value in "pcm0.status",
}

#[test]
fn a_tracks_state_is_named_ahead_of_the_pitch_and_the_samples_that_follow_from_it() {
    let divergence = divergence("unwrapped-lfo-sum", |driver| {
        driver.quirks.disabled = Some(Quirk::LfoSumIsNotWrapped);
    });
    let fields: Vec<&str> = divergence.fields.iter().map(|it| it.field.as_str()).collect();
    assert!(fields[0] == "lfo_output" && fields.contains(&"frequency"), "{fields:?}");
    assert_eq!(divergence.origins[0].track, "player0.track0");
}

#[test]
fn the_public_driver_gives_the_events_of_the_native_engine() {
    let (_, game, id) = golden("stand-in/2");
    let mut engine = game.native(&id, Length::Endless, |_| {}).unwrap();
    let rom = Rom::new(include_bytes!("../../../roms/gba/demo.gba").to_vec());
    let mut driver = NativeDriver::new(rom).unwrap();
    assert!(driver.start_song(driver.song_count() as u16).is_err() && driver.is_idle());
    driver.start_song(id.parse().unwrap()).unwrap();
    for frame in 0..120 {
        assert_eq!(driver.run_frame().unwrap(), next_frame(&mut engine));
        assert_eq!(driver.samples().count() > 0, frame > 0);
    }
}
