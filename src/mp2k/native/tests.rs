//! Shows that the comparator can fail, and that each quirk is the original's. With one rule
//! changed, the native driver differs from the golden at the first frame that the rule affects, in
//! the right field. It also differs at each looser level at which the rule can be heard.

use std::path::Path;

use super::NativeEngine;
use crate::engine::{Game, Length, Platform};
use crate::gba::{Gba, Rom};
use crate::mp2k::NativeDriver;
use crate::mp2k::game::Cartridge;
use crate::mp2k::quirk::Quirk;
use crate::mp2k::recognise::reopen;
use crate::trace::{Criteria, Divergence, Event, Level, Reader, Rules, Source, diff};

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

/// The first field that differs under `criteria` when a quirk is turned off. The goldens have no
/// notes, so at that level the faithful driver is the reference.
fn differing_field(song: &str, quirk: Quirk, criteria: Criteria) -> Option<String> {
    let (golden, game, id) = golden(song);
    let (length, is_of_notes) =
        (Length::from_options(&golden.header().options), criteria.level == Level::Notes);
    let mut changed =
        game.native(&id, length, |driver| driver.quirks.disabled = Some(quirk)).unwrap();
    let mut reference: Box<dyn Source> = if is_of_notes {
        Box::new(game.native(&id, length, |_| {}).unwrap())
    } else {
        Box::new(golden)
    };
    let timebase = Some(Gba.timebase());
    let rules = Rules {
        criteria,
        timebase,
        candidate_may_run_on: true,
        has_frames: Some(true),
        ..Rules::default()
    };
    let outcome = diff(&mut *reference, &mut changed, &rules, &*game.event_names()).unwrap();
    outcome.divergence.map(|it| it.field.unwrap_or("note".to_owned()))
}

/// Each quirk with the song that shows it, how it differs at the level `exact`, and the field that
/// differs at the level `audible`, with a tolerance for `mix`, and at the level `notes`.
macro_rules! quirks {
    ($($test:ident: $quirk:ident in $song:literal is $difference:ident in $field:literal, $heard:expr,)*) => {$(
        #[test]
        fn $test() {
            let divergence = divergence($song, |driver| driver.quirks.disabled = Some(Quirk::$quirk));
            assert!(divergence.field.as_ref().unwrap().contains($field), "{}", divergence.summary);
            assert_eq!(divergence.difference, crate::trace::Difference::$difference);

            let levels = [(Level::Audible, None), (Level::Audible, Some(-60.0)), (Level::Notes, None)];
            let heard = levels.map(|(level, tolerance_db)| {
                let criteria = Criteria { level, tolerance_db, ..Criteria::default() };
                differing_field($song, Quirk::$quirk, criteria).unwrap_or_default()
            });
            assert_eq!(heard, $heard);
        }
    )*};
}

/// It is in how a voice is set up, and leaves the notes as they are.
const fn in_a_voice(field: &str) -> [&str; 3] {
    [field, field, ""]
}

/// It is in the arithmetic of the mixer.
const IN_THE_MIX: [&str; 3] = ["", "mix", ""];

quirks! {
    unknown_command_ends_track: UnknownCommandEndsTrack in "unassigned-opcodes" is Value in "track0.cursor", ["psg1.sounding", "psg1.sounding", "note"],
    lfo_sum_is_not_wrapped: LfoSumIsNotWrapped in "unwrapped-lfo-sum" is Value in "track0.lfo_output", in_a_voice("psg1.period"),
    lfo_runs_during_rests: LfoRunsDuringRests in "lfo-during-rests" is Value in ".lfo_phase", in_a_voice("psg1.period"),
    wave_level_reads_past_its_table: WaveLevelReadsPastItsTable in "psg-peak-overflow" is Value in "NR32", in_a_voice("psg3.sounding"),
    note_clears_dirty_flags: NoteClearsDirtyFlags in "note-on-clears-dirty-flags" is Value in "psg1.right", in_a_voice("psg1.period"),
    // In this song it changes no write and no sample, as a test below shows.
    psg_level_is_stale: PsgLevelIsStale in "stale-psg-level" is Value in ".peak", ["", "", ""],
    centred_psg_peak_overflows: CentredPsgPeakOverflows in "psg-peak-overflow" is Value in "psg1.peak", in_a_voice("psg3.sounding"),
    // The second trigger comes a few cycles after the first, and changes nothing that can be heard.
    square_one_triggers_twice: SquareOneTriggersTwice in "squares" is Missing in "NR14", ["", "", ""],
    reverb_adds_one_if_negative: ReverbAddsOneIfNegative in "reverb-rounding" is Value in "mix.left[", IN_THE_MIX,
    product_is_stale: ProductIsStale in "golden-sun/0" is Value in "mix.", IN_THE_MIX,
    clipping_keeps_low_bits: ClippingKeepsLowBits in "golden-sun/28" is Value in "mix.", IN_THE_MIX,
    mixer_wraps: MixerWraps in "mixer-wrap-around" is Value in "mix.", IN_THE_MIX,
    interpolation_reads_past_the_end: InterpolationReadsPastTheEnd in "interpolation-past-end" is Value in "mix.", IN_THE_MIX,
    large_step_leaves_residue: LargeStepLeavesResidue in "step-of-128-samples" is Value in "pcm0.samples_left", IN_THE_MIX,
    instant_note_is_silent: InstantNoteIsSilent in "released-in-first-frame" is Value in "pcm0.status", in_a_voice("pcm.sounding"),
}

#[test]
fn a_stale_psg_peak_shows_only_in_the_state() {
    let criteria = Criteria { ignore: vec!["state".parse().unwrap()], ..Criteria::default() };
    assert_eq!(differing_field("stale-psg-level", Quirk::PsgLevelIsStale, criteria), None);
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

#[test]
fn a_loud_wave_note_reads_what_this_build_has_after_the_volume_table() {
    let divergence = divergence("psg-peak-overflow", |driver| {
        driver.profile.after_wave_volumes = Some(vec![0xD7; 49]);
    });
    assert!(divergence.field.unwrap().contains("NR32"));
}
