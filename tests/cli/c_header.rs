//! `include/earwitness.h`, compiled as C and as C++.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::Scratch;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const C: &str = "cc -std=c99";
const CPP: &str = "c++ -std=c++11 -x c++";

/// Compiles `source` as `./port`. Any warning is an error, since users copy the header into builds
/// that have their own flags.
fn compile(scratch: &Scratch, compiler: &str, source: &str) {
    scratch.write("earwitness.h", include_str!("../../include/earwitness.h"));
    scratch.write("port.h", include_str!("c_header/port.h"));
    scratch.write("port.c", source);
    let warnings = "-Wall -Wextra -Werror -pedantic -Wconversion -Wshadow";
    scratch.shell(&format!("{compiler} -O1 {warnings} port.c -o port")).exits(0);
}

/// What the statements print, which must be the same in both languages. It is also in `out.jsonl`.
fn printed(scratch: &Scratch, statements: &str) -> String {
    let source = format!(
        "#include <math.h>\n#include \"earwitness.h\"\n\
         int main(void) {{ ew_trace trace, *t = &trace; {statements} return ew_end(t); }}\n"
    );
    let [c, cpp] = [C, CPP].map(|compiler| {
        compile(scratch, compiler, &source);
        scratch.shell("./port").exits(0).out
    });
    assert_eq!(c, cpp);
    scratch.write("out.jsonl", &c);
    c
}

fn parsed(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The events that the statements print in a GBA trace, after the reader has accepted them.
fn gba_events(statements: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    let text =
        printed(&scratch, &format!(r#"ew_begin(t, stdout, "gba", EW_BY_FRAME); {statements}"#));
    scratch.run("diff out.jsonl out.jsonl").exits(0);
    parsed(&text).split_off(1)
}

fn samples(side: &Value) -> Vec<i8> {
    BASE64_STANDARD.decode(side.as_str().unwrap()).unwrap().into_iter().map(|it| it as i8).collect()
}

#[test]
fn the_example_is_the_same_as_the_original() {
    let scratch = Scratch::new();
    for compiler in [C, CPP] {
        compile(&scratch, compiler, include_str!("../../examples/sweep.c"));
        let compare = "./port | earwitness compare -i 101 --against -";
        scratch.shell(compare).exits(0).says("1599 events");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_trace_that_cannot_be_written_is_a_failure() {
    let scratch = Scratch::new();
    compile(&scratch, C, include_str!("../../examples/sweep.c"));
    scratch.shell("./port > /dev/full").exits(1);
}

#[test]
fn writes_state_and_mixes_are_the_same_as_those_of_the_original() {
    let scratch = Scratch::new();
    let call = |event: &Value| {
        let list = |side| format!("{:?}", samples(&event[side])).replace(['[', ']'], "");
        let call = match event["kind"].as_str()? {
            "write" => {
                format!("ew_write(t, {}, {}, {}u);", event["addr"], event["size"], event["value"])
            }
            "mix" => format!(
                "int8_t l[] = {{{}}}, r[] = {{{}}}; ew_mix_s8(t, l, r, sizeof l, 13379);",
                list("left"),
                list("right")
            ),
            _ => (event["set"].as_object()?.iter())
                .map(|(name, value)| format!("ew_state(t, {}, {name:?}, {value});", event["unit"]))
                .collect::<Vec<_>>()
                .concat(),
        };
        Some(format!("{{ ew_frame(t, {}); {call} }}\n", event["frame"]))
    };
    let run = "-i 0 --length 0.1 --kinds write,state,mix";
    let calls: String = scratch.record(run).iter().filter_map(call).collect();
    assert!(["ew_write", "ew_state", "ew_mix_s8"].iter().all(|name| calls.contains(name)));
    printed(&scratch, &format!(r#"ew_begin(t, stdout, "gba", EW_BY_FRAME); {calls}"#));
    scratch.run(&format!("compare {run} --against out.jsonl")).exits(0);
}

#[test]
fn a_note_has_its_frame_its_cycle_or_both() {
    let statements = r#"
        ew_begin(t, stdout, "gba", EW_BY_FRAME);
        ew_frame(t, 12);
        ew_note(t, 0, 60, 100);
        ew_begin_clock(t, stdout, "gba", 240, 1);
        ew_cycle(t, 5000000000);
        ew_note(t, 255, 255, 0);
        ew_frame(t, 3);
        ew_note(t, 1, 0, 255);"#;
    let expected = r#"{"earwitness":1,"system":"gba","timing":"frame"}
{"kind":"note","frame":12,"track":0,"key":60,"velocity":100}
{"earwitness":1,"system":"gba","timing":"cycle","clock":[240,1]}
{"kind":"note","t":5000000000,"track":255,"key":255,"velocity":0}
{"kind":"note","t":5000000000,"frame":3,"track":1,"key":0,"velocity":255}
"#;
    assert_eq!(printed(&Scratch::new(), statements), expected);
}

#[test]
fn a_cue_may_lack_its_item_or_its_value_and_its_strings_are_escaped() {
    let scratch = Scratch::new();
    let statements = r#"
        ew_begin(t, stdout, "redguard", EW_BY_CYCLE);
        ew_cue(t, "play", "a\"b\\c\n\037 %s é", EW_NO_VALUE);
        ew_cycle(t, 7);
        ew_cue(t, "volume", NULL, 0);"#;
    let expected = [
        json!({ "kind": "cue", "t": 0, "action": "play", "item": "a\"b\\c\n\x1F %s é" }),
        json!({ "kind": "cue", "t": 7, "action": "volume", "value": 0 }),
    ];
    assert_eq!(parsed(&printed(&scratch, statements))[1..], expected);
    scratch.run("diff out.jsonl out.jsonl").exits(0);
}

#[test]
fn a_write_keeps_only_the_bits_that_fit() {
    let events = gba_events(
        "for (unsigned size = 1; size <= 4; size *= 2) ew_write(t, 0x04000090, size, 0xFEDCBA98);",
    );
    let values: Vec<_> = events.iter().map(|event| event["value"].as_u64().unwrap()).collect();
    assert_eq!(values, [0x98, 0xBA98, 0xFEDC_BA98]);
}

#[test]
fn wide_samples_are_rounded_and_clipped_at_any_rate() {
    let events = gba_events(
        "int16_t words[] = { 32767, -32768, 127, 128, -128, -129, 256, -256 };
         float floats[] = { 1, -1, 0.5f, -0.5f, 0.006f, -0.006f, NAN, 1e30f, 0.003f, -INFINITY };
         ew_mix_s16(t, words, 4, 48000);
         ew_frame(t, 1);
         ew_mix_float(t, floats, 5, 44100);
         ew_frame(t, 2);
         ew_mix_float(t, NULL, 0, 13378.96);",
    );
    let mix = |it: &Value| (it["period"].as_u64(), samples(&it["left"]), samples(&it["right"]));
    assert_eq!(mix(&events[0]), (Some(350), vec![127, 0, 0, 1], vec![-128, 1, -1, -1]));
    assert_eq!(
        mix(&events[1]),
        (Some(380), vec![127, 64, 1, 0, 0], vec![-128, -64, -1, 127, -128])
    );
    assert_eq!(mix(&events[2]), (Some(1254), vec![], vec![]));
}

#[test]
fn an_array_of_registers_gives_its_changes_and_every_trigger() {
    let events = gba_events(
        "static uint8_t io[0x100];
         io[0x5F] = io[0xA0] = 1;
         io[0x62] = 0x80, io[0x65] = 0x87, io[0x66] = 2, io[0x80] = 0x77, io[0x84] = 0x80;
         io[0x9F] = 3;
         ew_gba_registers(t, io + 0x60);
         if (io[0x65] != 7 || io[0x62] != 0x80) return 4;
         ew_frame(t, 1);
         ew_gba_registers(t, io + 0x60);
         ew_frame(t, 2);
         io[0x65] = 0x87, io[0x6D] = io[0x75] = io[0x7D] = 0x80;
         ew_gba_registers(t, io + 0x60);
         ew_frame(t, 3);
         io[0x62] = 0, io[0x65] = 6;
         ew_gba_registers(t, io + 0x60);",
    );
    let frames: [&[(u32, u8)]; 4] = [
        &[(0x84, 0x80), (0x80, 0x77), (0x9F, 3), (0x62, 0x80), (0x66, 2), (0x65, 0x87)],
        &[],
        &[(0x65, 0x87), (0x6D, 0x80), (0x75, 0x80), (0x7D, 0x80)],
        &[(0x62, 0), (0x65, 6)],
    ];
    let expected = frames.iter().enumerate().flat_map(|(frame, writes)| {
        writes.iter().map(move |(offset, value)| {
            let addr = 0x0400_0000 + offset;
            json!({ "kind": "write", "frame": frame, "addr": addr, "size": 1, "value": value })
        })
    });
    assert_eq!(events, expected.collect::<Vec<_>>());
}

#[test]
fn skipped_changes_are_not_printed_but_a_trigger_is_never_lost() {
    let events = gba_events(
        "static uint8_t nr10[0x40];
         nr10[4] = 37, nr10[5] = 0x83;
         ew_gba_registers_skip(t, nr10);
         ew_gba_registers(t, nr10);",
    );
    let trigger =
        json!({ "kind": "write", "frame": 0, "addr": 0x0400_0065, "size": 1, "value": 0x83 });
    assert_eq!(events, [trigger]);
}

/// A state field, as the table in `docs/mp2k.md` gives it.
#[derive(Clone)]
struct Field {
    name: String,
    type_name: &'static str,
    offset: usize,
}

impl Field {
    fn bytes(&self) -> usize {
        self.type_name[1..].parse().map_or(4, |bits: usize| bits / 8)
    }
}

/// The manual's fields, by the first word of their unit's cell.
fn documented_fields() -> BTreeMap<&'static str, Vec<Field>> {
    let page = include_str!("../../docs/mp2k.md");
    let table = page.split("| Unit | Type | Fields and offsets |").nth(1).unwrap();
    let (mut units, mut unit) = (BTreeMap::<_, Vec<_>>::new(), "");
    for row in table.lines().skip(2).take_while(|row| !row.starts_with("| `memory`")) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        unit = cells[1].split('`').nth(1).unwrap_or(unit);
        units.entry(unit).or_default().extend(cells[3].split(", ").map(|entry| {
            let (name, offset) = entry[1..].split_once("` ").unwrap();
            let offset = usize::from_str_radix(offset, 16).unwrap();
            Field { name: name.to_owned(), type_name: cells[2], offset }
        }));
    }
    units
}

#[test]
fn the_manual_gives_each_fields_type_and_offset() {
    let declared = include_str!("../../src/mp2k/state/layout.rs").lines().map(str::trim);
    let declared = declared.filter(|line| line.contains(" = 0x") && line.ends_with(','));
    let mut declared: Vec<_> = declared
        .map(|line| line.replace("ChannelLink", "link").replace("TrackLink", "link"))
        .collect();
    let mut documented: Vec<_> = (documented_fields().into_values().flatten())
        .map(|it| {
            let type_name = it.type_name.replace("address", "u32");
            format!("{}: {type_name} = {:#04X},", it.name, it.offset)
        })
        .collect();
    declared.sort();
    documented.sort();
    assert_eq!(documented, declared);
}

/// One of the structures that `port.h` reads, in the GBA's layout.
struct Unit {
    name: String,
    fields: Vec<Field>,
    bytes: Vec<u8>,
}

/// They are in the order in which `port.h` reads them.
fn units() -> Vec<Unit> {
    let documented = documented_fields();
    let unit = |name: String, rows: &[&str], size| {
        let fields = rows.iter().flat_map(|row| documented[row].clone()).collect();
        Unit { name, fields, bytes: vec![0; size] }
    };
    let byte = |offset| Field { name: format!("byte{offset}"), type_name: "u8", offset };
    let mut units = vec![
        unit("driver".into(), &["driver"], 0x10),
        Unit { fields: (0..16).map(byte).collect(), ..unit("memory".into(), &[], 0x10) },
    ];
    for player in 0..4 {
        units.push(unit(format!("player{player}"), &["player0"], 0x40));
        let track = |track| unit(format!("player{player}.track{track}"), &["player0.track0"], 0x50);
        units.extend((0..16).map(track));
    }
    units.extend((0..16).map(|it| unit(format!("pcm{it}"), &["pcm0", "pcm"], 0x40)));
    units.extend((1..=4).map(|it| unit(format!("psg{it}"), &["pcm0", "psg"], 0x40)));
    units
}

/// The structures as they stand after each frame up to `last_frame`.
fn memory_images(events: &[Value], last_frame: u64) -> Vec<u8> {
    let (mut units, mut images) = (units(), Vec::new());
    let mut events = events.iter().filter(|event| event["kind"] == "state").peekable();
    for frame in 0..=last_frame {
        while let Some(event) = events.next_if(|event| event["frame"] == frame) {
            let unit = units.iter_mut().find(|unit| event["unit"] == unit.name).unwrap();
            for (name, value) in event["set"].as_object().unwrap() {
                let field = unit.fields.iter().find(|field| field.name == *name).unwrap();
                let value = value.as_i64().unwrap().to_le_bytes();
                unit.bytes[field.offset..][..field.bytes()]
                    .copy_from_slice(&value[..field.bytes()]);
            }
        }
        images.extend(units.iter().flat_map(|unit| &unit.bytes));
    }
    images
}

fn manuals_adapter() -> &'static str {
    let page = include_str!("../../docs/c-header.md");
    page.split("```c\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_manuals_adapter_gives_the_state_of_a_real_driver() {
    assert!(manuals_adapter().lines().count() < 30);
    let scratch = Scratch::new();
    compile(&scratch, C, manuals_adapter());
    for song in ["0", "2", "40", "41", "calls"] {
        let golden = std::fs::read(format!("{ROOT}/traces/firered/{song}.jsonl.zst")).unwrap();
        let text = String::from_utf8(zstd::decode_all(&*golden).unwrap()).unwrap();
        let lines = parsed(&text);
        let last_frame = lines.last().unwrap()["frame"].as_u64().unwrap();
        scratch.write("golden.jsonl", text);
        scratch.write("images", memory_images(&lines, last_frame));
        scratch.shell(&format!("./port 0 {last_frame} < images > out.jsonl")).exits(0);
        scratch.run("diff golden.jsonl out.jsonl --kinds state").exits(0);
    }
}

/// Events that give each field a value of its own, since no song uses every field, channel and link.
fn every_field(frame: u64) -> Vec<Value> {
    let mut count = 0_u32;
    let mut value = |field: &Field| -> i64 {
        count += 1;
        let noise = count.wrapping_mul(0x9E37_79B1);
        match (field.type_name, field.name.as_str()) {
            ("link", "track") => (1 + noise % 64).into(),
            ("link", _) => (1 + noise % 20).into(),
            ("address", _) => (0x0800_0000 + (noise >> 7)).into(),
            // This makes a key split's map an address in the cartridge.
            (_, "voice_release") => 8,
            ("i8" | "i32", _) => (noise as i32 >> (32 - 8 * field.bytes())).into(),
            _ => (noise >> (32 - 8 * field.bytes())).into(),
        }
    };
    let event = |unit: Unit| {
        let set: BTreeMap<_, _> = unit.fields.iter().map(|it| (&it.name, value(it))).collect();
        json!({ "kind": "state", "frame": frame, "unit": unit.name, "set": set })
    };
    units().into_iter().map(event).collect()
}

/// Runs `./port` for two frames in which nothing changes, and checks its `state` events.
fn assert_state_of_two_frames(scratch: &Scratch, mut expected: Vec<Value>) {
    scratch.write("images", memory_images(&every_field(0), 1));
    let mut events = parsed(&scratch.shell("./port 0 1 < images").exits(0).out);
    events.retain(|event| event["kind"] == "state");
    for list in [&mut events, &mut expected] {
        list.sort_by_key(|event| (event["frame"].as_u64(), event["unit"].to_string()));
    }
    assert_eq!(events.len(), expected.len());
    events.iter().zip(&expected).for_each(|(event, expected)| assert_eq!(event, expected));
}

#[test]
fn every_field_is_printed_with_either_set_of_names() {
    let scratch = Scratch::new();
    let source = manuals_adapter().replace("mp2k.context =", "mp2k.everything = 1; mp2k.context =");
    for compiler in [C, CPP] {
        for names in ["", "-DEW_MP2K_SA2_NAMES"] {
            compile(&scratch, &format!("{compiler} {names}"), &source);
            assert_state_of_two_frames(&scratch, [every_field(0), every_field(1)].concat());
        }
    }
}

#[test]
fn only_changes_are_printed_by_default() {
    let scratch = Scratch::new();
    compile(&scratch, C, manuals_adapter());
    let mut expected = every_field(0);
    for event in &mut expected {
        event["set"].as_object_mut().unwrap().retain(|_, value| *value != 0);
    }
    assert_state_of_two_frames(&scratch, expected);
}
