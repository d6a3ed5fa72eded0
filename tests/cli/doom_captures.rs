//! DRO captures and VGM logs as references, made here as DOSBox and VGM loggers make them.

use std::io::Write as _;

use crate::support::Scratch;

/// Microseconds, address and value.
type Writes = Vec<(u64, usize, u8)>;

/// One pass of a demo song, which is also left in `ours.jsonl`.
fn demo(scratch: &Scratch, options: &str) -> Writes {
    let lines = scratch.record(&format!("-i D_RUNNIN --loops 1{options}"));
    scratch.run(&format!("record -i D_RUNNIN --loops 1{options} -o ours.jsonl --force")).exits(0);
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
fn a_capture_at_another_music_volume_is_named_as_that() {
    let scratch = Scratch::new();
    scratch.write("capture", dro2(&demo(&scratch, " --music-volume 64")));
    demo(&scratch, "");
    scratch
        .run("compare -i D_RUNNIN --against capture")
        .exits(1)
        .says("the same with --music-volume 64");
    scratch.run("compare -i D_RUNNIN --against capture --music-volume 64").exits(0);
    scratch.run("diff capture ours.jsonl").exits(1).says("as with another music volume");
    assert!(
        !scratch.run("compare -i D_STALKS --against capture").exits(1).out.contains("music volume")
    );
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
