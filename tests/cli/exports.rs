//! Exports of traces and of Doom's songs, and the labels of rendered files. Programs that we did
//! not write open each; `.ci/install test` installs them.

use serde_json::json;

use crate::support::{Cartridge, Scratch};

fn rows(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().map(|row| row.split(',').collect()).collect()
}

#[test]
fn one_tracks_vibrato_is_a_row_a_frame_in_cents() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    // VOICE 0, VOL 100, then on the second track LFOS 16, MOD 16; a whole note, and FINE.
    let plain = cartridge.append(&[0xBD, 0, 0xBE, 100, 0xB0, 0xB1]);
    let shaken =
        cartridge.append(&[0xBD, 0, 0xBE, 100, 0xC2, 16, 0xC4, 16, 0xFF, 69, 100, 0xB0, 0xB1]);
    cartridge.set_song(0, &[plain, shaken]);
    scratch.write("a.gba", cartridge.image);
    let ran =
        scratch.run("export a.gba -i 0 --track 1 --field pitch --until 1 --to csv -o -").exits(0);
    let rows = rows(&ran.out);
    assert_eq!(rows[0], ["seconds", "frame", "player0.track1.pitch_cents"]);
    assert!(rows[1..].iter().zip(0..).all(|(row, frame)| row[1] == frame.to_string()));
    // Each unit of depth is a sixteenth of a semitone.
    let cents = rows[2..].iter().map(|row| row[2].parse::<i32>().unwrap());
    assert_eq!((cents.clone().min(), cents.max(), rows.len()), (Some(6800), Some(7000), 60));

    scratch
        .run("export a.gba -i 0 --track 7 --to csv -o a.csv")
        .fails_with("no track `7`; the trace has player0.track0, player0.track1");
    scratch.run("export a.gba -i 0 --field wobble -o a.csv").fails_with("no field `wobble`");
    assert_eq!(scratch.names(""), ["a.gba"]);
}

#[test]
fn events_are_listed_by_track_kind_and_time_from_an_item_or_its_trace() {
    let scratch = Scratch::new();
    scratch.run("record -i D_STALKS -o a.jsonl").exits(0);
    let filter = "--track 9 --from 1 --until 2 --to csv -o -";
    let ran = scratch.run(&format!("export a.jsonl {filter}")).exits(0);
    scratch.run(&format!("export -i D_STALKS {filter}")).says(&ran.out);
    let rows = rows(&ran.out);
    assert!(
        rows.len() > 10
            && rows[1..].iter().all(|row| row[0].starts_with("1.") && row[4] == "channel9")
    );

    let listing = scratch
        .run("export -i 0 --length 1 --kinds write --to text -o -")
        .exits(0)
        .says("SOUNDCNT_X = 0x008f enable=1")
        .out;
    assert!(listing.lines().skip(1).all(|line| line.find("write") == listing.find("kind")));
}

#[test]
fn a_name_in_a_trace_stays_text() {
    let scratch = Scratch::new();
    let header = json!({ "earwitness": 1, "system": "redguard", "timing": "cycle" });
    let cue = |item| json!({ "kind": "cue", "t": 0, "action": "play", "item": item });
    scratch.write_lines("a.jsonl", &[header, cue("=1+1"), cue("a,\"b\"\n\u{1b}[2J $end")]);
    scratch
        .run("export a.jsonl --to csv -o -")
        .says(",'=1+1\n")
        .says(r#","a,""b""\n\u{1b}[2J $end""#);
    assert!(!scratch.run("export a.jsonl --to text -o -").out.contains('\u{1b}'));
    scratch
        .shell("earwitness export a.jsonl -o a.vcd && vcd2fst a.vcd a.fst && fst2vcd a.fst")
        .exits(0)
        .says(&"[2J $end".bytes().fold(String::new(), |bits, byte| bits + &format!("{byte:08b}")));
}

#[test]
fn gtkwave_reads_every_systems_dump_and_times_come_from_whole_cycles() {
    let scratch = Scratch::new();
    for (id, signal) in
        [("2", "lfo_phase"), ("101", "toggle"), ("D_DM2TTL", "attenuation"), ("CDTOUR", "action")]
    {
        let command = format!(
            "earwitness export -i {id} --length 2 -o {id}.vcd && vcd2fst {id}.vcd a.fst && fst2vcd a.fst"
        );
        let dump = scratch.shell(&command).exits(0).says(signal).out;
        assert!(dump.lines().filter(|line| line.starts_with('#')).count() > 3, "{id}");
    }
    let lines = scratch.record("-i 101");
    let (clock, last) = (&lines[0]["clock"], lines[lines.len() - 2]["t"].as_u64().unwrap());
    let nanos = u128::from(last) * 1_000_000_000 * u128::from(clock[1].as_u64().unwrap())
        / u128::from(clock[0].as_u64().unwrap());
    assert!(String::from_utf8(scratch.read("101.vcd")).unwrap().contains(&format!("#{nanos}\n1v")));
}

#[test]
fn a_dump_has_only_what_ieee_1364_has_and_keeps_text_as_bytes() {
    let scratch = Scratch::new();
    let is_identifier = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut texts = Vec::new();
    for id in ["2", "101", "D_DM2TTL", "CDTOUR"] {
        let dump = scratch.run(&format!("export -i {id} --length 2 --to vcd -o -")).exits(0).out;
        let mut text_bits = std::collections::HashMap::new();
        for line in dump.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["$var", kind @ ("wire" | "integer" | "reg"), bits, code, name, "$end"] => {
                    assert!(is_identifier(name), "{line}");
                    text_bits.extend((kind == "reg").then(|| (code, bits.parse().unwrap())));
                }
                ["$scope", "module", name, "$end"] => assert!(is_identifier(name), "{line}"),
                ["$version" | "$timescale" | "$upscope" | "$enddefinitions", .., "$end"] => {}
                [value, code] if text_bits.contains_key(code) => {
                    let bits = value.strip_prefix('b').unwrap().as_bytes();
                    assert!(bits.len() <= text_bits[code], "{line}");
                    let byte = |bits: &[u8]| bits.iter().fold(0, |sum, bit| sum << 1 | bit & 1);
                    texts.push(String::from_utf8(bits.chunks(8).map(byte).collect()).unwrap());
                }
                [value, _] => assert!(value.starts_with('b'), "{line}"),
                _ => assert!(line.starts_with(['#', '0', '1']), "{line}"),
            }
        }
    }
    let cues = scratch.record("-i CDTOUR --length 2");
    let first = cues.iter().find(|line| line["item"].is_string() && line["kind"] == "cue").unwrap();
    for field in ["action", "item"] {
        assert!(texts.iter().any(|text| first[field] == **text), "{first} {texts:?}");
    }
}

#[test]
fn a_vgm_log_is_the_same_as_its_song_and_libgme_opens_it() {
    let scratch = Scratch::new();
    scratch.write(
        "info.c",
        r#"#include <gme/gme.h>
        #include <stdio.h>
        int main(int count, char **arguments) {
            Music_Emu *emu; gme_info_t *info;
            if (gme_open_file(arguments[1], &emu, 44100) || gme_track_info(emu, &info, 0)) return 1;
            printf("%s, loop of %d ms\n", info->song, info->loop_length);
        }"#,
    );
    scratch.shell("cc info.c -o info $(pkg-config --cflags --libs libgme)").exits(0);
    for (name, options) in [("a.vgm", ""), ("b.vgz", " --opl3")] {
        scratch.run(&format!("export -i D_RUNNIN -o {name}{options}")).exits(0);
        scratch.run(&format!("compare -i D_RUNNIN --against {name}{options}")).exits(0);
        scratch.shell(&format!("./info {name}")).exits(0).says("D_RUNNIN, loop of 6862 ms");
    }
    scratch.run("export -i 0 -o c.vgm").fails_with("VGM has no chip for this trace of `gba`");
}

#[test]
fn mus_as_midi_plays_write_for_write() {
    let scratch = Scratch::new();
    scratch.write("demo.wad", include_bytes!("../../roms/doom/demo.wad"));
    scratch.run("export demo.wad --to midi -o midi").exits(0);
    for id in ["D_RUNNIN", "D_STALKS"] {
        scratch.run(&format!("record demo.wad midi/{id}.mid -o {id}.jsonl")).exits(0);
        scratch.run(&format!("compare demo.wad -i {id} --against {id}.jsonl")).exits(0);
    }
    scratch.run("export demo.wad -o a.sf2").fails_with("only from MP2K");
}

#[test]
fn a_rendered_loop_has_its_points_and_other_programs_read_the_files() {
    let scratch = Scratch::new();
    let looping = scratch.run("list -i 0 --json").item()["loop"].take();
    let [start, length] = ["start", "seconds"].map(|name| looping[name].as_f64().unwrap() * 8000.0);
    for name in ["a.flac", "a.wav"] {
        scratch
            .run(&format!("render -i 0 --engine native --rate 8000 --loops 1 --fade 1 -o {name}"))
            .exits(0);
    }
    let tags = scratch
        .shell("flac -t a.flac && sox a.wav -n stat && metaflac --export-tags-to=- a.flac")
        .exits(0)
        .says("TITLE=")
        .out;
    let tag = |name| {
        tags.lines().find_map(|line| line.strip_prefix(name)).unwrap().parse::<u32>().unwrap()
    };
    let (first, count) = (tag("LOOPSTART="), tag("LOOPLENGTH="));
    assert!((f64::from(first) - start).abs() <= 1.0 && (f64::from(count) - length).abs() <= 1.0);

    let wav = scratch.read("a.wav");
    let points = &wav[wav.windows(4).rposition(|it| it == b"smpl").unwrap() + 52..][..8];
    assert_eq!(points, [first.to_le_bytes(), (first + count - 1).to_le_bytes()].concat());
    scratch.run("render -i 0 --length 1 -o cut.wav").exits(0);
    assert!(!scratch.read("cut.wav").windows(4).any(|it| it == b"smpl"));
}

#[test]
fn a_broken_song_does_not_keep_the_rest_out_of_a_soundfont() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    cartridge.set_entry(1, 0x00AA_AAAA, 0);
    scratch.write("a.gba", cartridge.image);
    scratch.run("export a.gba -o a.sf2").fails_with("item 1: ");
    assert!(scratch.read("a.sf2").starts_with(b"RIFF"));
    scratch.run("export a.gba -i 0 --to gsf -o a.minigsf").fails_with("give a folder");
}
