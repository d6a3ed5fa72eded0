//! `diff` and `compare --against` on audio files. The copies are made by `sox`.

use crate::support::Scratch;

fn rendered() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("render -i 0 --length 2 --fade 0.5 -o a.wav").exits(0);
    scratch
}

#[test]
fn a_late_quiet_fast_copy_is_recognised_and_nulls() {
    let scratch = rendered();
    // At 100 times the rate, 100.37 samples are a whole number.
    scratch.shell("sox a.wav -b 24 b.flac gain -3 speed 1.00005 rate -v -b 99 4800000 pad 10037s rate -v -b 99 48000").exits(0);
    scratch
        .run("diff a.wav b.flac")
        .exits(1)
        .says("+100.37 samples")
        .says("-3.00 dB, same polarity")
        .says("+50.00 ppm: B is fast");
    let item = scratch.run("diff a.wav b.flac --tolerance -60 --json").exits(0).item();
    assert!(item["null"]["depth_db"].as_f64().unwrap() < -75.0, "{item}");
    assert_eq!(item["null"]["is_exact"], false);
}

#[test]
fn every_report_names_60_frames_a_second_as_the_cause() {
    let scratch = rendered();
    scratch.shell("sox a.wav -b 24 b.flac gain -3 speed 1.004562378 rate -v -b 99 48000").exits(0);
    let cause = "B seems to run at 60 frames a second, and A at 59.7275";
    let ran = scratch.run("diff a.wav b.flac --report report.html").exits(1);
    ran.says("+4562.38 ppm: B is fast").says(cause);
    assert!(String::from_utf8(scratch.read("report.html")).unwrap().contains(cause));
    // A verdict that forgives the drift still says so on its own line.
    let ran = scratch.run("diff b.flac a.wav --tolerance -50").exits(0);
    ran.says("A is 0.46% fast, as at 60 frames a second instead of 59.7275; null");
    for (files, cause) in [("a.wav b.flac", "b_at_60_fps"), ("b.flac a.wav", "a_at_60_fps")] {
        let item = scratch.run(&format!("diff {files} --json")).exits(1).item();
        assert_eq!(item["null"]["alignment"]["drift_cause"], cause);
    }
}

#[test]
fn only_equal_samples_are_the_same_whatever_their_container() {
    let scratch = rendered();
    scratch.shell("sox a.wav -b 24 a.flac && sox -D a.wav -b 24 b.flac vol 1.00001").exits(0);
    scratch.run("diff a.wav a.flac").exits(0).says("bit-exact; ");
    scratch.run("diff a.wav b.flac").exits(1).says("not bit-exact");
    scratch.run("compare -i 0 --length 2 --fade 0.5 --against a.flac").exits(0).says("bit-exact; ");
}

#[test]
fn silence_and_swapped_sides_are_named_and_nothing_is_an_error() {
    let scratch = rendered();
    scratch.shell("sox -D a.wav silent.wav vol 0 && sox a.wav swapped.wav remix 2 1").exits(0);
    scratch.shell("sox a.wav empty.wav trim 0 0").exits(0);
    let diff = |name: &str| scratch.run(&format!("diff a.wav {name}.wav --tolerance -1"));
    diff("silent").exits(1).says("no alignment was found; B is silent");
    diff("swapped").exits(1).says("left and right are swapped");
    scratch.run("diff empty.wav empty.wav").fails_with("empty.wav: it has no samples");
}

#[test]
fn one_huge_float_sample_in_both_files_hides_no_other_music() {
    let scratch = rendered();
    scratch.run("render -i 1 --length 2 --fade 0.5 -o other.wav").exits(0);
    let (own, other) = (scratch.samples("a.wav"), scratch.samples("other.wav"));
    let spec = hound::WavReader::open(scratch.path("a.wav")).unwrap().spec();
    let spec =
        hound::WavSpec { bits_per_sample: 32, sample_format: hound::SampleFormat::Float, ..spec };
    for (name, rest) in [("x.wav", &own), ("y.wav", &other)] {
        let mut file = hound::WavWriter::create(scratch.path(name), spec).unwrap();
        for (n, &sample) in own.iter().chain(rest).enumerate() {
            file.write_sample(if n == 48_000 { 1e6 } else { f32::from(sample) / 32_768.0 })
                .unwrap();
        }
    }
    scratch.run("diff x.wav y.wav --tolerance -60").exits(1);
}
