//! WAD stacks, loose and recorded songs, and files that are damaged.

use crate::doom_driver::{bank, midi, mus, with_song};
use crate::support::Scratch;
use crate::wad::Wad;

fn ids(scratch: &Scratch, files: &str) -> Vec<String> {
    let listing = scratch.run(&format!("list {files} --json")).exits(0).json();
    listing["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].as_str().unwrap().into())
        .collect()
}

/// A ramp of 1,000 samples, as a mono WAV file.
fn ramp() -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 8_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut wav = hound::WavWriter::new(&mut file, spec).unwrap();
    (0..1000i16).for_each(|sample| wav.write_sample(sample).unwrap());
    wav.finalize().unwrap();
    file.into_inner()
}

#[test]
fn the_last_lump_wins_and_the_iwad_goes_first() {
    let scratch = with_song(&mus(&[0x90, 60, 70]));
    scratch.write("b.wad", Wad::new().lump("d_a", mus(&[0x90, 60, 35])).bytes());
    for files in ["a.wad b.wad", "b.wad a.wad"] {
        assert_eq!(scratch.run(&format!("list {files} --json")).item()["seconds"], 0.255);
    }
}

#[test]
fn loose_songs_are_the_items_and_need_a_bank() {
    let scratch = with_song(&mus(&[]));
    scratch.write("my_long_tune.mus", mus(&[0x90, 60, 70]));
    scratch.write("b.mid", midi(&[&[0, 0x90, 60, 127]]));
    assert_eq!(ids(&scratch, "a.wad my_long_tune.mus b.mid"), ["B", "MY_LONG_TUNE"]);
    scratch.run("list b.mid").fails_with("give a WAD that has GENMIDI");
    scratch.write("bare.wad", Wad::new().lump("D_A", mus(&[])).bytes());
    scratch.run("record bare.wad -o -").fails_with("give the game's IWAD too");
}

#[test]
fn a_lumps_name_stays_a_name_in_a_folder() {
    let scratch = Scratch::new();
    scratch.write(
        "a.wad",
        Wad::iwad().lump("GENMIDI", bank()).lump("../X", mus(&[])).lump("007", mus(&[])).bytes(),
    );
    scratch.run("record a.wad -o out/").exits(0);
    assert_eq!(scratch.names("out"), ["%2E.%2FX.jsonl.zst", "007.jsonl.zst"]);
    scratch.run("list a.wad -i 007").exits(0);
}

#[test]
fn a_recorded_song_loops_sample_for_sample() {
    let scratch = with_song(&ramp());
    scratch.run("render a.wad --rate 8000 --fade 0 -o a.wav").exits(0);
    let expected: Vec<i16> = (0..1000).chain(0..1000).flat_map(|sample| [sample; 2]).collect();
    assert_eq!(scratch.samples("a.wav"), expected);

    scratch.run("record a.wad -o a.jsonl").exits(0);
    scratch.run("render a.jsonl -o b.wav").fails_with("give its WADs with it");
    scratch.run("render a.jsonl a.wad --rate 8000 -o b.wav").exits(0);
    assert!(scratch.samples("b.wav").starts_with(&expected[..3990]));
}

#[test]
fn ogg_mp3_and_flac_lumps_play_and_effects_are_no_songs() {
    let scratch = with_song(&mus(&[0x90, 57, 70]));
    scratch.run("render a.wad --length 0.4 -o tone.flac").exits(0);
    let wad = Wad::new()
        .lump("D_FLAC", scratch.read("tone.flac"))
        .lump("D_MP3", include_bytes!("../data/tone.mp3"))
        .lump("D_OGG", include_bytes!("../data/tone.ogg"))
        .lump("DSPISTOL", ramp());
    scratch.write("b.wad", wad.bytes());
    assert_eq!(ids(&scratch, "b.wad"), ["D_FLAC", "D_MP3", "D_OGG"]);
    scratch.run("render b.wad --loops 1 --fade 0 -o out").exits(0);
    for name in ["D_FLAC.wav", "D_MP3.wav", "D_OGG.wav"] {
        let left: Vec<i16> =
            scratch.samples(&format!("out/{name}")).into_iter().step_by(2).collect();
        let rises = left[4_800..16_800].windows(2).filter(|it| it[0] <= 0 && it[1] > 0).count();
        assert_eq!(left.len(), 19_200, "{name}");
        assert!((109..=111).contains(&rises), "{name}: {rises}");
    }
}

#[test]
fn a_scenario_moves_between_the_chip_and_a_recording() {
    let scratch = Scratch::new();
    let wad = Wad::iwad()
        .lump("GENMIDI", bank())
        .lump("D_RUNNIN", mus(&[0x90, 57, 0x82, 0]))
        .lump("D_DM2TTL", ramp());
    scratch.write("a.wad", wad.map("MAP01", 1, &[(1, 0)]).bytes());
    scratch.write("walk.txt", "0 map MAP01\n1 title\n2 end");
    scratch.run("render a.wad --scenario walk.txt --rate 8000 -o a.wav").exits(0);
    let left: Vec<i16> = scratch.samples("a.wav").into_iter().step_by(2).collect();
    assert!(left[7_000..8_000].iter().any(|&sample| sample > 1_000));
    // The note is released, and the title plays once. An idle chip gives 0 or -1 for each voice.
    assert!((0..200).all(|n| left[8_800 + n as usize].abs_diff(800 + n) < 20));
    assert!(left[9_000..].iter().all(|sample| sample.abs() < 20));
}

#[test]
fn a_cut_or_lying_wad_is_refused() {
    let whole = with_song(&mus(&[])).read("a.wad");
    let with_word = |offset: usize, word: u32| {
        [&whole[..offset], &word.to_le_bytes(), &whole[offset + 4..]].concat()
    };
    let cases = [
        (whole[..8].to_vec(), "it ends within its header"),
        (whole[..whole.len() - 1].to_vec(), "its directory of 2 lumps should lie at"),
        (with_word(4, u32::MAX), "its directory of 4294967295 lumps"),
        (with_word(whole.len() - 12, 1 << 31), "lump D_A should lie at"),
    ];
    for (bytes, cause) in cases {
        let scratch = Scratch::new();
        scratch.write("a.wad", bytes);
        scratch.run("list a.wad").fails_with(cause);
    }
}

#[test]
fn a_broken_song_names_its_lump_place_and_cause() {
    let cut = |song: Vec<u8>| song[..song.len() - 1].to_vec();
    let cases = [
        (cut(mus(&[0x10, 60])), "a.wad: lump D_A: byte 18: the MUS song is cut short"),
        (mus(&[0x50]), "byte 16: MUS has no event of type 5"),
        (mus(&[0x40, 10, 0]), "MUS has no controller 10"),
        (mus(&[0x90, 60, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0]), "longer than the limit of 6 hours"),
        (cut(midi(&[&[0, 0x90, 60, 127]])), "the MIDI song is cut short or damaged"),
        (b"OggS and nothing more".to_vec(), "lump D_A: the recording is damaged"),
    ];
    for (song, cause) in cases {
        with_song(&song).run("record a.wad -o -").fails_with(cause);
    }
}

#[test]
fn a_users_wad_has_no_original_and_the_demo_has_its_golden() {
    with_song(&mus(&[])).run("compare a.wad").fails_with("--against");
    let item = Scratch::new().run("compare -i D_RUNNIN --json").exits(0).item();
    assert_eq!(item["reference"], "own-recording");
    let short = Scratch::new().run("compare -i D_RUNNIN --length 1.01 --json").exits(0).item();
    assert!(short["events"].as_u64() < item["events"].as_u64());
    Scratch::new().run("compare -i D_RUNNIN --opl3").fails_with("--against");
}
