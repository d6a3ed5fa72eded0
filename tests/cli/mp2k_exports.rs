//! MP2K songs as MIDI with a SoundFont, which FluidSynth plays, and as a GSF set.

use std::process::Command;

use midly::{MetaMessage, MidiMessage, Smf, TrackEventKind};
use serde_json::Value;

use crate::support::{Cartridge, Scratch};

const FRAME_SECONDS: f64 = 280_896.0 / 16_777_216.0;
/// A trace's time of a song's first tick, which follows the driver's initialisation.
const FIRST_TICK_SECONDS: f64 = (2.0 + 160.0 / 228.0) * FRAME_SECONDS;
const SQUARE: [u8; 12] = [2, 60, 0, 0, 2, 0, 0, 0, 0, 0, 15, 0];
const VOICE_AND_VOLUME: [u8; 4] = [0xBD, 0, 0xBE, 127];
/// Key 69 for a whole note, and the end.
const WHOLE_A: [u8; 5] = [0xFF, 69, 127, 0xB0, 0xB1];

/// Makes song 0 of `game.gba` one track with this voice.
fn write_song(scratch: &Scratch, mut game: Cartridge, voice: [u8; 12], commands: &[u8]) {
    let track = game.append(&[&VOICE_AND_VOLUME, commands].concat());
    game.set_song_with_voice(0, &[track], voice);
    scratch.write("game.gba", game.image);
}

/// A PCM voice with no envelope. `header` is its wave's: flags, rate, loop start and length.
fn pcm(game: &mut Cartridge, kind: u8, header: [u32; 4], samples: &[u8]) -> [u8; 12] {
    let wave = game.append(&[&header.map(u32::to_le_bytes).concat(), samples].concat());
    let [a, b, c, d] = wave.to_le_bytes();
    [kind, 60, 0, 0, a, b, c, d, 255, 0, 255, 0]
}

/// The events of all tracks with their seconds, as a player would time them.
fn timed(file: &[u8]) -> Vec<(f64, TrackEventKind<'_>)> {
    let mut events = Vec::new();
    for track in Smf::parse(file).unwrap().tracks {
        let mut tick = 0;
        for event in track {
            tick += event.delta.as_int();
            events.push((tick, event.kind));
        }
    }
    events.sort_by_key(|event| event.0);
    let (mut last, mut seconds, mut beat) = (0, 0.0, 0.5);
    let time = |(tick, kind): (u32, _)| {
        seconds += f64::from(tick - std::mem::replace(&mut last, tick)) * beat / 24.0;
        if let TrackEventKind::Meta(MetaMessage::Tempo(micros)) = kind {
            beat = f64::from(micros.as_int()) / 1e6;
        }
        (seconds, kind)
    };
    events.into_iter().map(time).collect()
}

/// The left side of FluidSynth's rendering, at 48 kHz.
fn fluidsynth(scratch: &Scratch, font: &str, midi: &str) -> Vec<f64> {
    let mut command = Command::new("fluidsynth");
    command.args("-niq -R 0 -C 0 -g 1 -r 48000 -F fluid.wav".split(' ')).args([font, midi]);
    let ran = command.current_dir(scratch.path("")).output().expect("run .ci/install test");
    let complaints = String::from_utf8_lossy(&ran.stderr);
    // At its start it looks for General MIDI's piano and drums on every channel.
    let is_harmless = |line: &str| {
        line.contains("[bank=128 prog=0]")
            || line.ends_with("[bank=0 prog=0]") && line.contains("No preset found")
    };
    assert!(ran.status.success() && complaints.lines().all(is_harmless), "{complaints}");
    left(scratch, "fluid.wav")
}

fn left(scratch: &Scratch, name: &str) -> Vec<f64> {
    scratch.samples(name).into_iter().step_by(2).map(f64::from).collect()
}

/// Song 0 of `game.gba`, as FluidSynth and as the driver play it.
fn both_ways(scratch: &Scratch) -> [Vec<f64>; 2] {
    for output in ["a.mid", "a.sf2"] {
        scratch.run(&format!("export game.gba -i 0 --force -o {output}")).exits(0);
    }
    scratch.run("render game.gba -i 0 --force -o a.wav").exits(0);
    [fluidsynth(scratch, "a.sf2", "a.mid"), left(scratch, "a.wav")]
}

/// Of a steady tone, over the second from 0.25 s.
fn hertz(sound: &[f64]) -> f64 {
    let sound = &sound[12_000..60_000];
    let threshold = sound.iter().copied().fold(0.0, f64::max) / 2.0;
    let mut signs: Vec<bool> =
        sound.iter().filter(|it| it.abs() > threshold).map(|&it| it > 0.0).collect();
    signs.dedup();
    signs.len() as f64 / 2.0
}

#[test]
fn ten_minutes_of_clicks_do_not_drift_even_if_the_tempo_keeps_changing() {
    let scratch = Scratch::new();
    for tempos in [[61, 61], [23, 127]] {
        let clicks = tempos.map(|tempo| [0xBB, tempo, 0xD0, 60, 127, 0x98]).concat().repeat(600);
        write_song(&scratch, Cartridge::new(&scratch), SQUARE, &[&clicks[..], &[0xB1]].concat());
        scratch.run("export game.gba -i 0 --force -o a.mid").exits(0);
        let listed = scratch.run("list game.gba -i 0 --json").item()["seconds"].as_f64().unwrap();
        let early = listed - FIRST_TICK_SECONDS - timed(&scratch.read("a.mid")).last().unwrap().0;
        assert!(listed > 590.0 && (-0.001..FRAME_SECONDS + 0.001).contains(&early), "{early}");
    }
}

#[test]
fn loop_markers_agree_with_list() {
    let scratch = Scratch::new();
    scratch.write("game.gba", Cartridge::new(&scratch).image);
    scratch.run("export game.gba --to midi -o out").exits(0);
    for item in scratch.run("list game.gba --json").json()["items"].as_array().unwrap() {
        let file = scratch.read(&format!("out/{}.mid", item["id"].as_str().unwrap()));
        let events = timed(&file);
        let marker = |name| {
            let kind = TrackEventKind::Meta(MetaMessage::Marker(name));
            events.iter().find(|event| event.1 == kind).map(|event| event.0 + FIRST_TICK_SECONDS)
        };
        let start = item["loop"]["start"].as_f64();
        let end = start.and(item["seconds"].as_f64());
        for (marked, listed) in [(marker(b"loopStart"), start), (marker(b"loopEnd"), end)] {
            assert_eq!(marked.is_some(), listed.is_some());
            assert!((marked.unwrap_or(0.0) - listed.unwrap_or(0.0)).abs() < FRAME_SECONDS);
        }
    }
}

#[test]
fn running_commands_repeats_and_ties_become_notes() {
    let scratch = Scratch::new();
    let game = Cartridge::new(&scratch);
    let again = (game.end() + 4).to_le_bytes();
    // Twice two short notes, the second by the running command; then a tie of 24 ticks.
    let notes = [0xD1, 60, 127, 0x84, 62, 0x84, 0xB5, 2];
    write_song(&scratch, game, SQUARE, &[&notes[..], &again, b"\xCF\x40\x98\xCE\x98\xB1"].concat());
    scratch.run("export game.gba -i 0 -o a.mid").exits(0);
    let note = |(seconds, kind): (f64, _)| match kind {
        TrackEventKind::Midi {
            message: MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. },
            ..
        } => Some(((seconds / FRAME_SECONDS).round() as u32, key.as_int())),
        _ => None,
    };
    let (ticks, keys): (Vec<_>, Vec<_>) =
        timed(&scratch.read("a.mid")).into_iter().filter_map(note).unzip();
    assert_eq!(ticks, [0, 2, 4, 6, 8, 10, 12, 14, 16, 40]);
    assert_eq!(keys, [60, 60, 62, 62, 60, 60, 62, 62, 64, 64]);
}

#[test]
fn the_soundfont_states_the_version_whose_velocity_filter_it_turns_off() {
    let scratch = Scratch::new();
    write_song(&scratch, Cartridge::new(&scratch), SQUARE, &[0xFF, 69, 20, 0xB0, 0xB1]);
    let [soft, _] = both_ways(&scratch);
    let font = scratch.read("a.sf2");
    let has = |bytes: &[u8]| memchr::memmem::find(&font, bytes).is_some();
    assert!(has(b"ifil\x04\0\0\0\x02\0\x04\0"));
    // From velocity to the filter's cutoff, by an amount of 0, with no amount source.
    assert!(has(&[0x0102, 8, 0, 0, 0].map(u16::to_le_bytes).concat()));

    write_song(&scratch, Cartridge::new(&scratch), SQUARE, &WHOLE_A);
    let brightness = |sound: &[f64]| {
        let edges: f64 = sound.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        edges / sound.iter().map(|it| it * it).sum::<f64>()
    };
    let ratio = brightness(&soft) / brightness(&both_ways(&scratch)[0]);
    assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
}

#[test]
fn fluidsynth_plays_each_kind_of_voice_at_the_drivers_pitch_and_level() {
    let scratch = Scratch::new();
    let cycle = [[100; 16], [156; 16]].concat();
    let looped = [0x4000_0000, 8000 << 10, 0, 32];
    // A bend of 6 semitones, a tuning of half a semitone, and a shift down by 3.
    let bent = [0xC1, 12, 0xC0, 96, 0xC8, 96, 0xBC, 253];
    let mut ratios = Vec::new();
    for (kind, controls) in [
        (0, &[][..]),
        (0, &bent),
        (0, &[0xBE, 48, 0xBF, 20]),
        (0x08, &bent[..4]),
        (0x10, &[]),
        (0x20, &[]),
        (2, &bent),
        (3, &[]),
    ] {
        let mut game = Cartridge::new(&scratch);
        let voice = match kind {
            2 => SQUARE,
            3 => {
                let [a, b, c, d] = game.append(&[[0xFF; 8], [0; 8]].concat()).to_le_bytes();
                [3, 60, 0, 0, a, b, c, d, 0, 0, 15, 0]
            }
            0x10 => pcm(&mut game, kind, [0, 8000 << 10, 0, 32_000], &cycle.repeat(1000)),
            0x20 => {
                // From 49, down by 98 in the middle of the block.
                let block = [&[49][..], &[0; 15], &[0x09, 0x90], &[0; 15]].concat();
                pcm(&mut game, kind, [0x4000_0001, 8000 << 10, 0, 64], &block.repeat(2))
            }
            _ => pcm(&mut game, kind, looped, &cycle.repeat(2)),
        };
        write_song(&scratch, game, voice, &[controls, &WHOLE_A].concat());
        let sounds = both_ways(&scratch);
        let [theirs, ours] = sounds.each_ref().map(|sound| hertz(sound));
        assert!(ours > 100.0 && (theirs - ours).abs() < 3.0, "{kind}: {theirs} and {ours} Hz");
        let power = sounds.map(|it| it[12_000..60_000].iter().map(|it| it * it).sum::<f64>());
        ratios.push(10.0 * (power[0] / power[1]).log10());
    }
    assert!(ratios.iter().all(|ratio| (ratio - ratios[0]).abs() < 1.0), "{ratios:?} dB");
}

#[test]
fn a_sixteenth_track_is_no_drum() {
    let scratch = Scratch::new();
    let mut game = Cartridge::new(&scratch);
    let mute = game.append(&[0xBD, 0, 0xD0, 60, 127, 0x81, 0xB1]);
    let mut tracks = [mute; 16];
    tracks[15] = game.append(&[&VOICE_AND_VOLUME[..], &[0x82], &WHOLE_A].concat());
    game.set_song(0, &tracks);
    scratch.write("game.gba", game.image);
    assert!((hertz(&both_ways(&scratch)[0]) - 440.0).abs() < 2.0);
}

#[test]
fn a_song_sounds_the_same_with_its_own_font_and_the_cartridges() {
    let scratch = Scratch::new();
    let mut game = Cartridge::new(&scratch);
    let track = game.append(&[&VOICE_AND_VOLUME[..], &WHOLE_A].concat());
    game.set_song(0, &[track]);
    scratch.write("game.gba", game.image);
    for arguments in ["-i 2 -o a.mid", "-i 2 -o own.sf2", "-o all.sf2"] {
        scratch.run(&format!("export game.gba {arguments}")).exits(0);
    }
    let own = fluidsynth(&scratch, "own.sf2", "a.mid");
    assert!(own.iter().any(|&sample| sample > 1000.0));
    assert!(own == fluidsynth(&scratch, "all.sf2", "a.mid"));
}

#[test]
fn junk_is_an_error_for_its_song_alone() {
    let scratch = Scratch::new();
    for (header, cause) in [
        ([0, 8000 << 10, 0, u32::MAX], "claims 4294967295 samples"),
        ([0x4000_0000, 8000 << 10, 9, 4], "starts past its end"),
        ([0, 0, 0, 4], "has a rate of 0"),
    ] {
        let mut game = Cartridge::new(&scratch);
        let voice = pcm(&mut game, 0, header, &[0; 4]);
        write_song(&scratch, game, voice, &WHOLE_A);
        scratch.run("export game.gba --to sf2 --force -o fonts").fails_with(cause);
        assert_eq!(scratch.names("fonts"), ["EARWITNESS.sf2"]);
    }
    let mut game = Cartridge::new(&scratch);
    game.set_entry(1, 0x00AA_AAAA, 0);
    scratch.write("game.gba", game.image);
    for (format, files) in [("midi", 2), ("gsf", 3)] {
        let arguments = format!("export game.gba --to {format} -o {format}");
        scratch.run(&arguments).fails_with("outside the cartridge");
        assert_eq!(scratch.names(format).len(), files);
    }
}

#[test]
fn a_gsf_set_mixes_and_exports_as_its_cartridge_does() {
    let scratch = Scratch::new();
    let mut game = Cartridge::new(&scratch);
    // Still the stand-in's title, with a line break that must not end a tag.
    game.image[0xAA..0xAC].copy_from_slice(b"\n/");
    scratch.write("game.gba", game.image);
    scratch.run("export game.gba --to gsf -o set").exits(0);
    assert_eq!(
        scratch.names("set"),
        ["0.minigsf", "1.minigsf", "2.minigsf", "EARWITNESS__.gsflib"]
    );
    let tags = "_lib=EARWITNESS__.gsflib\ngame=EARWITNESS /\nlength=0:38.001\nfade=10\n";
    let file = String::from_utf8_lossy(&scratch.read("set/0.minigsf")).into_owned();
    assert!(file.ends_with(tags), "{file}");
    let mix = |input: &str| -> Vec<[Value; 2]> {
        let lines = scratch.record(&format!("{input} --length 2 --kinds mix"));
        let mixes = lines.iter().filter(|line| line["kind"] == "mix").take(100);
        mixes.map(|line| [line["left"].clone(), line["right"].clone()]).collect()
    };
    for song in 0..3 {
        let expected = mix(&format!("game.gba -i {song}"));
        assert!(expected.iter().any(|frame| *frame != expected[0]));
        assert_eq!(mix(&format!("set/{song}.minigsf")), expected);
    }
    scratch.run("export set/2.minigsf -o rip.sf2").exits(0);
    scratch.run("export game.gba -i 2 -o game.sf2").exits(0);
    assert!(scratch.read("rip.sf2") == scratch.read("game.sf2"));
}
