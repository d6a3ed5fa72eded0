//! DRO captures and VGM logs as references, made here as DOSBox and VGM loggers make them.

use std::io::Write as _;

use crate::support::{Ran, Scratch};

/// Microseconds, address and value.
type Writes = Vec<(u64, usize, u8)>;

/// One pass of a demo song, which is also left in `ours.jsonl`.
fn demo(scratch: &Scratch, options: &str) -> Writes {
    let lines = scratch.record(&format!("-i D_RUNNIN --loops 1{options}"));
    scratch.run(&format!("record -i D_RUNNIN --loops 1{options} -o ours.jsonl --force")).exits(0);
    writes_of(&lines)
}

fn writes_of(lines: &[serde_json::Value]) -> Writes {
    let writes = lines.iter().filter(|line| line["kind"] == "write");
    let numbers =
        writes.map(|line| ["t", "addr", "value"].map(|name| line[name].as_u64().unwrap()));
    numbers.map(|[t, addr, value]| (t, addr as usize, value as u8)).collect()
}

fn is_key_on(&(_, addr, value): &(u64, usize, u8)) -> bool {
    (0xB0..0xB9).contains(&(addr & 0xFF)) && value & 0x20 != 0
}

/// What DOSBox keeps: the registers at the first note, and then the changes.
fn captured(writes: &Writes) -> Writes {
    let first = writes.iter().position(is_key_on).unwrap();
    let (mut cache, mut kept) = ([0; 512], Vec::new());
    for (index, &(t, addr, value)) in writes.iter().enumerate() {
        if index == first {
            kept.extend(
                (0..256)
                    .flat_map(|low| [low, low + 256])
                    .filter(|&at| cache[at] != 0)
                    .map(|at| (0, at, cache[at])),
            );
        }
        if std::mem::replace(&mut cache[addr], value) != value && index >= first {
            kept.push((t - writes[first].0, addr, value));
        }
    }
    kept
}

/// Has `put` write each, after the wait ahead of it in units of 1 / `rate` seconds.
fn timed(writes: &Writes, rate: u64, mut put: impl FnMut(u64, usize, u8)) {
    let mut now = 0;
    for &(t, addr, value) in writes {
        let wait = (t * rate / 1_000_000).saturating_sub(now);
        now += wait;
        put(wait, addr, value);
    }
}

fn dro2(writes: &Writes) -> Vec<u8> {
    let (mut table, mut pairs) = (Vec::new(), Vec::new());
    timed(&captured(writes), 1000, |wait, addr, value| {
        pairs.extend((wait >= 256).then(|| [0x7F, (wait / 256 - 1) as u8]));
        pairs.extend((wait % 256 > 0).then(|| [0x7E, (wait % 256 - 1) as u8]));
        table.extend((!table.contains(&(addr as u8))).then_some(addr as u8));
        let code = table.iter().position(|&it| it == addr as u8).unwrap();
        pairs.push([(code | addr >> 8 << 7) as u8, value]);
    });
    let count = (pairs.len() as u32).to_le_bytes();
    [
        b"DBRAWOPL\x02\0\0\0",
        &count[..],
        &[0, 0, 0, 0, 2, 0, 0, 0x7E, 0x7F, table.len() as u8],
        &table,
        pairs.as_flattened(),
    ]
    .concat()
}

fn dro1(writes: &Writes) -> Vec<u8> {
    let mut body = Vec::new();
    timed(&captured(writes), 1000, |wait, addr, value| {
        body.extend(
            wait.checked_sub(1).map(|it| [1, it as u8, (it >> 8) as u8]).into_iter().flatten(),
        );
        body.extend([2 + (addr >> 8) as u8, 4, addr as u8, value]);
    });
    [b"DBRAWOPL\0\0\x01\0\0\0\0\0", &(body.len() as u32).to_le_bytes()[..], &[1, 0, 0, 0], &body]
        .concat()
}

/// With every write, after a second of silence.
fn vgm(writes: &Writes) -> Vec<u8> {
    let mut log =
        [b"Vgm \0\0\0\0\x51\x01", &[0; 0x2A][..], &[0x4C], &[0; 0x4B], &[0x61, 0x44, 0xAC]]
            .concat();
    timed(writes, 44_100, |wait, addr, value| {
        log.extend([
            0x61,
            wait as u8,
            (wait >> 8) as u8,
            0x5E + (addr >> 8) as u8,
            addr as u8,
            value,
        ]);
    });
    [log, vec![0x66]].concat()
}

fn vgz(writes: &Writes) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&vgm(writes)).unwrap();
    packed.finish().unwrap()
}

/// The note-ons that start a voice which was off, by their place in `writes`.
fn notes(writes: &Writes) -> Vec<usize> {
    let was_off = |index: usize| {
        !writes[..index].iter().rfind(|it| it.1 == writes[index].1).is_some_and(is_key_on)
    };
    (0..writes.len()).filter(|&index| is_key_on(&writes[index]) && was_off(index)).collect()
}

#[test]
fn every_format_of_capture_is_the_same_on_both_chips() {
    let scratch = Scratch::new();
    for options in ["", " --opl3"] {
        let writes = demo(&scratch, options);
        for format in [dro1, dro2, vgm, vgz] {
            scratch.write("capture", format(&writes));
            scratch
                .run(&format!("compare -i D_RUNNIN --against capture{options}"))
                .exits(0)
                .says("within 5 ms against foreign");
            scratch.run("diff capture ours.jsonl").exits(0);
            scratch.run("diff ours.jsonl capture").exits(0);
        }
    }
    scratch
        .run("compare -i D_RUNNIN --against capture")
        .exits(1)
        .says("only the capture is of an OPL3");
    scratch.run("render capture --length 1 -o capture.wav").exits(0);
}

#[test]
fn jitter_is_allowed_but_a_note_that_is_one_tick_late_is_not() {
    let scratch = Scratch::new();
    let writes = demo(&scratch, "");
    let at = writes[notes(&writes)[40]].0;
    for (micros, status) in [(3_000, 0), (7_143, 1)] {
        let moved = writes
            .iter()
            .map(|&(t, addr, value)| (if t == at { t + micros } else { t }, addr, value));
        scratch.write("capture", dro2(&moved.collect()));
        let ran = scratch.run("compare -i D_RUNNIN --against capture").exits(status);
        assert_eq!(ran.out.contains("timing differs"), status == 1, "{}", ran.out);
    }
}

#[test]
fn a_dropped_retrigger_or_a_silent_ending_is_a_difference() {
    let scratch = Scratch::new();
    let writes = demo(&scratch, "");
    let note = notes(&writes)[40];
    let release = writes[..note].iter().rposition(|it| it.1 == writes[note].1).unwrap();
    scratch.write("capture", dro2(&[&writes[..release], &writes[release + 1..]].concat()));
    scratch.run("compare -i D_RUNNIN --against capture").exits(1).says("key_block");

    // A capture may stop anywhere, but where it goes on in silence the song must be silent too.
    let start = &writes[..note];
    scratch.write("capture", vgm(&start.to_vec()));
    scratch.run("compare -i D_RUNNIN --against capture").exits(0);
    scratch.run("diff capture ours.jsonl").exits(1).says("ended early");
    scratch.write("capture", vgm(&[start, &[(writes[note].0 + 900_000, 0x06, 0)]].concat()));
    scratch.run("compare -i D_RUNNIN --against capture").exits(1);
    scratch.run("compare -i D_RUNNIN --against capture --length 0.5").exits(0);
}

#[test]
fn a_captures_music_volume_is_found_and_stated_unless_one_is_given() {
    let scratch = Scratch::new();
    for volume in [40, 51, 64] {
        scratch.write("capture", dro2(&demo(&scratch, &format!(" --music-volume {volume}"))));
        let item = scratch.run("compare -i D_RUNNIN --against capture --json").exits(0).item();
        assert_eq!(item["capture"]["music_volume"], volume);
    }
    scratch
        .shell("cat capture | earwitness compare -i D_RUNNIN --against -")
        .exits(0)
        .says("; music volume 64");
    scratch
        .run("compare -i D_RUNNIN --against capture --music-volume 127")
        .exits(1)
        .says("the same with --music-volume 64");
    scratch.run("compare -i D_RUNNIN --against capture --music-volume 64").exits(0);
    demo(&scratch, "");
    scratch.run("diff capture ours.jsonl").exits(1).says("as with another music volume");
    assert!(!scratch.run("compare -i D_STALKS --against capture").exits(1).out.contains("cause"));

    // A fault is reported where it is, and not at the first note's level.
    let mut writes = demo(&scratch, " --music-volume 64");
    let note = notes(&writes)[40];
    writes[note].2 ^= 1;
    scratch.write("capture", dro2(&writes));
    scratch
        .run("compare -i D_RUNNIN --against capture")
        .exits(1)
        .says("music volume 64")
        .says("fnum_high");
    // Muted notes are no match.
    scratch.write("capture", dro2(&demo(&scratch, " --music-volume 0")));
    scratch.run("compare -i D_RUNNIN --against capture").exits(1);
}

/// Compares two minutes of `song` with a capture of it whose times `retime` has changed.
fn against_retimed(scratch: &Scratch, song: &str, retime: impl Fn(u64) -> u64) -> Ran {
    let writes = writes_of(&scratch.record(&format!("-i {song} --length 120")));
    scratch.write(
        "capture",
        dro2(&writes.into_iter().map(|(t, addr, value)| (retime(t), addr, value)).collect()),
    );
    scratch.run(&format!("compare -i {song} --against capture --json"))
}

fn drifted(t: u64, ppm: i64) -> u64 {
    t.checked_add_signed(t as i64 * ppm / 1_000_000).unwrap()
}

#[test]
fn one_steady_drift_is_taken_out_and_stated() {
    let scratch = Scratch::new();
    for ppm in [0, 100, -84, 900] {
        // Up to 3 ms late, and by the same for all writes of one moment.
        let jitter = |t: u64| t.wrapping_mul(2_654_435_761) % 3_001;
        let item =
            against_retimed(&scratch, "D_RUNNIN", |t| drifted(t, ppm) + jitter(t)).exits(0).item();
        let found = item["capture"]["drift_ppm"].as_f64().unwrap();
        assert!((found - ppm as f64).abs() < 3.0, "{found} for {ppm}");
    }
    scratch.run("compare -i D_RUNNIN --against capture").says("a steady drift of +");
    against_retimed(&scratch, "D_RUNNIN", |t| drifted(t, 4_500)).exits(1).says("another tempo");
}

#[test]
fn a_drift_hides_no_late_note_lost_tick_or_change_of_speed() {
    let scratch = Scratch::new();
    let writes = writes_of(&scratch.record("-i D_RUNNIN --length 120"));
    for ppm in [0, 100, -100] {
        for from in [10_000_000, 60_000_000, 119_000_000] {
            let at = writes.iter().find(|it| it.0 >= from && is_key_on(it)).unwrap().0;
            let late_note = |t| drifted(t, ppm) + if t == at { 7_143 } else { 0 };
            let lost_tick = |t| drifted(t, ppm) + if t >= at { 7_143 } else { 0 };
            for retime in [&late_note as &dyn Fn(u64) -> u64, &lost_tick] {
                let item = against_retimed(&scratch, "D_RUNNIN", retime).exits(1).item();
                let seconds = item["divergence"]["seconds"].as_f64().unwrap();
                assert!((seconds - at as f64 / 1e6).abs() < 0.02, "{seconds} for {at} at {ppm}");
            }
        }
    }
    let speeds_up = |t: u64| t - t.saturating_sub(60_000_000) / 2_000;
    against_retimed(&scratch, "D_RUNNIN", speeds_up).exits(1);
}

#[test]
fn a_midi_song_may_be_captured_on_the_ticks_of_doss_timer() {
    let scratch = Scratch::new();
    let on_tick = |t: u64, bias: u64| (t * 140 + bias) / 1_000_000 * 1_000_000 / 140;
    let writes = writes_of(&scratch.record("-i D_STALKS --length 120"));
    let at = writes.iter().find(|it| it.0 >= 30_000_000 && is_key_on(it)).unwrap().0;
    for bias in [0, 139, 500_000, 999_999] {
        let captured = |t| drifted(on_tick(t, bias), -84);
        assert_eq!(
            against_retimed(&scratch, "D_STALKS", captured).exits(0).item()["capture"]["timer_hz"],
            140
        );
        against_retimed(&scratch, "D_STALKS", |t| captured(t) + if t == at { 7_143 } else { 0 })
            .exits(1);
    }
    assert!(
        against_retimed(&scratch, "D_STALKS", |t| t).exits(0).item()["capture"]["timer_hz"]
            .is_null()
    );
}

#[test]
fn the_timer_is_found_in_a_song_that_bends_far_more_often_than_it_ticks() {
    let scratch = Scratch::new();
    // One note, bent to and fro every 0.5 ms for a second.
    let bends = (0..2_000).flat_map(|step| [1, 0xE0, 0, if step % 2 == 0 { 0x20 } else { 0x60 }]);
    let track: Vec<u8> =
        [0, 0x90, 60, 100].into_iter().chain(bends).chain([0, 0xFF, 0x2F, 0]).collect();
    let head = b"MThd\0\0\0\x06\0\0\0\x01\x03\xE8MTrk";
    scratch.write("bent.mid", [&head[..], &(track.len() as u32).to_be_bytes(), &track].concat());
    scratch.write("demo.wad", include_bytes!("../../roms/doom/demo.wad"));
    let writes = writes_of(&scratch.record("demo.wad bent.mid --loops 1"));
    let on_tick = |(t, addr, value)| (t * 140 / 1_000_000 * 1_000_000 / 140, addr, value);
    scratch.write("capture", dro2(&writes.into_iter().map(on_tick).collect()));
    scratch.run("compare demo.wad bent.mid --against capture").exits(0).says("a timer of 140 Hz");
}

#[test]
fn only_by_default_may_a_capture_be_short_and_it_must_cover_a_note() {
    let scratch = Scratch::new();
    let writes = demo(&scratch, "");
    let until = |t| writes.iter().copied().filter(|it| it.0 <= t).collect::<Writes>();
    scratch.write("capture", dro2(&until(3_500_000)));
    let against =
        |options: &str| scratch.run(&format!("compare -i D_RUNNIN --against capture{options}"));
    against("").exits(0).says("the capture covers 49% of the item's 0:06.857");
    against(" --length 3").exits(0);
    against(" --length 5").exits(1).says("ended early");
    against(" --loops 1").exits(1);
    scratch.write("capture", dro2(&writes));
    against(" --loops 1").exits(0);
    scratch.write("capture", dro2(&until(0)));
    against("").fails_with("covers no note");
}

#[test]
fn a_damaged_or_empty_capture_is_never_the_same() {
    let scratch = Scratch::new();
    let writes = demo(&scratch, "");
    for format in [dro1, dro2, vgm, vgz] {
        let whole = format(&writes);
        scratch.write("capture", &whole[..whole.len() - 1]);
        scratch.run("compare -i D_RUNNIN --against capture").fails_with("the capture is cut short");
    }
    scratch.write("capture", vgm(&writes[..239].to_vec()));
    scratch.run("compare -i D_RUNNIN --against capture").fails_with("no events to compare");
    scratch.write("capture", [&vgm(&Vec::new())[..0x80], &[0x50, 0, 0x66]].concat());
    scratch.run("diff capture capture").fails_with("command 0x50 is for another chip");
}
