//! `note` events, `--level notes`, and MIDI files as candidates.

use serde_json::{Value, json};

use crate::support::{Cartridge, DEMO, Scratch};

const FRAME_SECONDS: f64 = 280_896.0 / 16_777_216.0;
const AGAINST: &str = "compare -i 0 --length 20 --against player.jsonl --level notes";

fn notes(trace: &[Value]) -> Vec<[u64; 4]> {
    let notes = trace.iter().filter(|line| line["kind"] == "note");
    notes
        .map(|it| ["frame", "track", "key", "velocity"].map(|name| it[name].as_u64().unwrap()))
        .collect()
}

/// Writes the demo's first song as a player would, in milliseconds of its own, with its tracks numbered
/// backwards. Its frames last `frame_seconds`.
fn write_player(scratch: &Scratch, frame_seconds: f64, edit: impl FnOnce(&mut Vec<[u64; 4]>)) {
    let mut notes = notes(&scratch.record("-i 0 --length 22 --kinds note"));
    edit(&mut notes);
    notes.sort_by_key(|&[frame, ..]| frame);
    let header = json!({ "earwitness": 1, "system": "gba", "timing": "cycle", "clock": [1000, 1] });
    let line = |[frame, track, key, velocity]: [u64; 4]| {
        let t = (frame as f64 * frame_seconds * 1000.0) as u64 + 500;
        json!({ "kind": "note", "t": t, "track": 20 - track, "key": key, "velocity": velocity })
    };
    let lines: Vec<Value> = [header].into_iter().chain(notes.into_iter().map(line)).collect();
    scratch.write_lines("player.jsonl", &lines);
}

/// The indexes of the start of some long note in the middle of the song, and of its release.
fn a_note(notes: &[[u64; 4]]) -> [usize; 2] {
    let release =
        |start: usize| (start + 1..notes.len()).find(|&it| notes[it][1..3] == notes[start][1..3]);
    let starts = (notes.len() / 2..notes.len()).filter(|&it| notes[it][3] > 0);
    starts
        .filter_map(|it| Some([it, release(it)?]))
        .find(|&[start, end]| notes[end][0] > notes[start][0] + 12)
        .unwrap()
}

#[test]
fn both_engines_give_every_note_of_the_song_even_if_it_gets_no_channel() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    // A note of 6 ticks and a tie that ends after 4; and a second track, which never gets the square.
    let first = cartridge
        .append(&[0xBD, 0, 0xBE, 100, 0xD5, 60, 100, 0x88, 0xCF, 62, 90, 0x84, 0xCE, 0x82, 0xB1]);
    let second = cartridge.append(&[0xBD, 0, 0xBE, 100, 0x81, 0xCF, 72, 80, 0x82, 0xB1]);
    cartridge.set_song(0, &[first, second]);
    scratch.write("game.gba", &cartridge.image);
    for engine in ["emulated", "native"] {
        let trace = scratch.record(&format!("game.gba -i 0 --kinds note --engine {engine}"));
        let expected = [
            [1, 0, 60, 100],
            [2, 1, 72, 80],
            [4, 1, 72, 0],
            [7, 0, 60, 0],
            [9, 0, 62, 90],
            [13, 0, 62, 0],
        ];
        assert_eq!(notes(&trace), expected, "{engine}");
    }
    assert!(notes(&scratch.record("game.gba -i 0")).is_empty());
}

#[test]
fn goldens_with_notes_verify_and_those_without_say_how_to_get_them() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 -i D_STALKS --length 3 --kinds write,note -o goldens/").exits(0);
    scratch.run("record -i 1 --length 3 --kinds note --digest -o digests/").exits(0);
    scratch.run("verify goldens").exits(0).says("note, write");
    scratch.run("verify digests").exits(0);
    scratch.run("verify goldens --level notes").exits(0).says("2 same");
    scratch.run("export goldens/0.jsonl.zst -o a.csv").exits(0);
    scratch.run("record -i 0 --length 3 -o plain/").exits(0);
    scratch.run("verify plain --level notes").fails_with("record --kinds note");
    scratch.run("compare -i 8 --level notes").fails_with("no `note` events");
}

#[test]
fn a_player_with_its_own_clock_and_track_numbers_is_the_same_and_its_tempo_is_reported() {
    let scratch = Scratch::new();
    write_player(&scratch, FRAME_SECONDS, |_| {});
    let item = scratch.run(&format!("{AGAINST} --json --report a.html")).exits(0).item();
    assert_eq!(
        (&item["level"], &item["note_fit"]["faster_percent"]),
        (&json!("notes"), &json!(0.0))
    );
    write_player(&scratch, 1.0 / 60.0, |_| {});
    scratch.run(AGAINST).exits(0).says("% faster, as if it ran at 60 frames a second");
    write_player(&scratch, 1.0 / 50.0, |_| {});
    scratch.run(AGAINST).exits(1).says("note.tempo: the candidate takes 1.19");
}

#[test]
fn one_wrong_note_is_found_and_named_also_at_another_tempo() {
    type Edit = fn(&mut Vec<[u64; 4]>, [usize; 2]);
    let scratch = Scratch::new();
    let edits: [(Edit, &str, &str); 7] = [
        (|notes, note| note.into_iter().for_each(|it| notes[it][2] += 12), "note.key", "value"),
        (|notes, [start, _]| notes[start][3] -= 1, "note.velocity", "value"),
        (|notes, note| note.into_iter().for_each(|it| notes[it][0] += 3), "note.time", "value"),
        (|notes, [_, end]| notes[end][0] -= 3, "note.length", "value"),
        (
            |notes, [start, end]| [end, start].into_iter().for_each(|it| _ = notes.remove(it)),
            "note",
            "missing",
        ),
        (
            |notes, note| {
                note.into_iter()
                    .for_each(|it| notes.push([notes[it][0], notes[it][1], 5, notes[it][3]]))
            },
            "note",
            "extra",
        ),
        (
            |notes, [_, end]| notes.retain(|it| it[0] < 700 || it[3] == 0 && end > 0),
            "note",
            "missing",
        ),
    ];
    for (index, (edit, what, difference)) in edits.into_iter().enumerate() {
        write_player(&scratch, 1.0 / 60.0, |notes| {
            let note = a_note(notes);
            edit(notes, note);
        });
        let groups =
            scratch.run(&format!("{AGAINST} --all --json")).exits(1).item()["differences"].take();
        assert_eq!(
            json!([groups[0]["what"], groups[0]["difference"], groups[1]]),
            json!([what, difference, null])
        );
        assert_eq!(groups[0]["count"] == 1, index < 6, "{groups}");
        if what != "note" {
            scratch
                .run(&format!("{AGAINST} --ignore {what}"))
                .exits(0)
                .says(&format!("left out: {what}"));
        }
    }
    scratch.run(&format!("{AGAINST} --ignore note")).fails_with("no events to compare");
}

#[test]
fn another_song_no_notes_or_a_note_on_the_wrong_track_is_different() {
    let scratch = Scratch::new();
    write_player(&scratch, FRAME_SECONDS, |notes| {
        a_note(notes).into_iter().for_each(|it| notes[it][1] = 15)
    });
    scratch.run(AGAINST).exits(1);
    scratch.run(&format!("{AGAINST} --ignore note.track")).exits(0);
    write_player(&scratch, FRAME_SECONDS, |notes| {
        notes.iter_mut().for_each(|it| (it[0], it[1]) = (it[0] + 2400, 0))
    });
    scratch.run(&format!("{AGAINST} --ignore note.track")).exits(0).says("offset by +40.");
    write_player(&scratch, FRAME_SECONDS, |notes| {
        *notes = notes.iter().flat_map(|&it| [it, it]).collect()
    });
    scratch.run(&format!("{AGAINST} --all")).exits(1).says("first       extra event");
    scratch.run(&AGAINST.replace("-i 0", "-i 1")).exits(1);
    write_player(&scratch, FRAME_SECONDS, Vec::clear);
    scratch.run(AGAINST).exits(1).says("has no note");
    scratch.write_foreign("port.jsonl", &scratch.record("-i 0 --length 1 --kinds note"));
    scratch
        .run("compare -i 0 --length 1 --against port.jsonl")
        .exits(1)
        .says("--level notes compares those");
}

#[test]
fn our_own_midi_is_the_same_apart_from_its_velocities() {
    let scratch = Scratch::new();
    for item in ["0", "1", "2"] {
        scratch.run(&format!("export -i {item} -o {item}.mid")).exits(0);
        let against = format!("compare -i {item} --against {item}.mid");
        let groups =
            scratch.run(&format!("{against} --all --json")).exits(1).item()["differences"].take();
        assert_eq!(json!([groups[0]["what"], groups[1]]), json!(["note.velocity", null]));
        scratch.run(&format!("{against} --ignore note.velocity")).exits(0);
    }
    // It holds one pass of the loop.
    scratch
        .run("compare -i 0 --against 0.mid --ignore note.velocity --loops 2")
        .exits(1)
        .says("ended early");
    scratch.run("compare -i 1 --against 0.mid --ignore note.velocity").exits(1);
    scratch
        .run("compare -i 0 --against 0.mid --level audible")
        .fails_with("only at the level `notes`");
    scratch.run("diff 0.mid 0.mid").exits(0);
    scratch.run("diff 0.mid 1.mid").exits(1);
    scratch.run("export -i D_RUNNIN -o doom.mid").exits(0);
    scratch
        .shell("earwitness compare -i D_RUNNIN --against - < doom.mid")
        .exits(0)
        .says("within 5 ms");
}

#[test]
fn a_midi_file_may_keep_its_running_status_past_a_tempo_and_may_not_add_notes_at_its_end() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let track = cartridge.append(&[0xBD, 0, 0xBE, 100, 0xE7, 60, 100, 0x98, 0xE7, 64, 0x98, 0xB1]);
    cartridge.set_song(0, &[track]);
    scratch.write("game.gba", &cartridge.image);
    // 24 ticks a beat, and a beat of 400 ms.
    let song =
        [0, 0x90, 60, 100, 0, 0xFF, 0x51, 3, 0x06, 0x1A, 0x80, 24, 60, 0, 0, 64, 100, 24, 64, 0];
    for (more, status) in [(&[][..], 0), (&[0x87, 0, 67, 100, 24, 67, 0], 1)] {
        let events = [&song, more, &[0, 0xFF, 0x2F, 0]].concat();
        let head = b"MThd\0\0\0\x06\0\0\0\x01\0\x18MTrk\0\0\0";
        scratch.write("song.mid", [&head[..], &[events.len() as u8], &events].concat());
        scratch.run("compare game.gba -i 0 --against song.mid").exits(status);
    }
    let mut slow = scratch.read("song.mid");
    slow[13] = 1;
    slow[30] = 0xFF;
    scratch.write("song.mid", slow);
    scratch
        .run("compare game.gba -i 0 --against song.mid")
        .fails_with("past the limit of 10 minutes");
}

#[test]
fn a_gsf_and_a_game_with_an_unknown_mixer_have_notes() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", crate::gsf::gsf(0, DEMO, "length=2"));
    scratch.run("compare a.gsf --level notes").exits(0);
    scratch.write("game.gba", crate::mp2k_hacks::with_another_mixer());
    scratch.run("compare game.gba --length 2 --level notes").exits(0).says("3 same");
}
