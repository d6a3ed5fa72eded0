//! `--ignore`, `--only`, `--rules`, `--from` and `--all`.

use serde_json::{Value, json};

use crate::support::Scratch;

const NR22: u32 = 0x0400_0069;
const RUN: &str = "-i 1 --length 4";

/// Writes `port.jsonl`: the demo's second song, with the events for which `edit` returns true.
pub fn write_port(scratch: &Scratch, mut edit: impl FnMut(&mut Value) -> bool) {
    let mut trace = scratch.record(&format!("{RUN} --kinds state,write,mix"));
    trace.retain_mut(|line| line["kind"].is_string() && edit(line));
    scratch.write_foreign("port.jsonl", &trace);
}

pub fn compare(options: &str) -> String {
    format!("compare {RUN} --against port.jsonl {options}").trim_end().to_owned()
}

fn add(value: &mut Value, amount: i64) {
    if let Some(number) = value.as_i64() {
        *value = json!(number + amount);
    }
}

/// A port with no DMA, other fractions, and square 2 one step too loud in frames 100 to 150.
fn with_faults() -> Scratch {
    let scratch = Scratch::new();
    write_port(&scratch, |event| {
        if let Some(fraction) = event.pointer_mut("/set/fraction") {
            add(fraction, 3);
        }
        if event["addr"] == NR22 && (100..=150).contains(&event["frame"].as_u64().unwrap()) {
            add(&mut event["value"], 0x10);
        }
        !(0x0400_00BC..0x0400_00D4).contains(&event["addr"].as_u64().unwrap_or(0))
    });
    scratch
}

#[test]
fn each_pattern_uncovers_the_next_difference_and_the_verdict_says_what_was_left_out() {
    let scratch = with_faults();
    scratch.run(&compare("")).exits(1).says("never writes DMA1CNT_H").says("--level audible");
    scratch.run(&compare("--ignore DMA*")).exits(1).says(".fraction");
    let ran = scratch.run(&compare("--ignore dma*,pcm*.fraction")).exits(1);
    ran.says("value differs in NR22.volume").says("against stand-in").says(" ran `");
    let options = "--ignore DMA* --ignore pcm.fraction --ignore NR22.volume";
    let reports = format!("{options} --report a.html --junit a.xml --json");
    let item = scratch.run(&compare(&reports)).exits(0).item();
    assert_eq!(item["left_out"], json!(["DMA*", "pcm.fraction", "NR22.volume"]));
    for file in ["a.html", "a.xml"] {
        let text = String::from_utf8(scratch.read(file)).unwrap();
        assert!(text.contains("left out: DMA*, pcm.fraction, NR22.volume"), "{file}");
    }
    // The other fields of an ignored one's register still count.
    scratch.run(&compare(&options.replace("volume", "pace"))).exits(1).says("NR22.volume");
}

#[test]
fn only_what_is_named_is_compared_and_the_song_is_still_decoded() {
    let scratch = with_faults();
    scratch
        .run(&compare("--only player* --only mix"))
        .exits(0)
        .says("left out: all but player* and mix");
    scratch
        .run(&compare("--only NR2? --report a.html"))
        .exits(1)
        .says("NR22.volume")
        .says(" ran `");
    scratch.run(&compare("--only NR* --ignore NR22")).exits(0);
}

#[test]
fn a_pattern_that_can_match_nothing_or_that_leaves_nothing_is_an_error() {
    let scratch = with_faults();
    scratch.run(&compare("--ignore NR99")).fails_with("`NR99` matches nothing");
    scratch.run(&compare("--ignore fraction")).fails_with("as in `pcm.fraction`");
    scratch.run(&compare("--level audible --ignore NR22")).fails_with("at the level `audible`");
    for options in [
        "--ignore *",
        "--ignore state,write,mix",
        "--only toggle",
        "--only mix --ignore mix",
        "--from 5",
        "--level audible --ignore p*",
        "--kinds mix --ignore mix",
    ] {
        scratch.run(&compare(options)).fails_with("no events to compare");
    }
    // This song has no such channel, but another might.
    scratch.run(&format!("compare {RUN} --ignore pcm15.fraction,TM1CNT_L")).exits(0);
}

#[test]
fn a_field_that_the_port_never_sets_is_named_with_the_option_that_leaves_it_out() {
    let scratch = Scratch::new();
    write_port(&scratch, |event| {
        event.get_mut("set").and_then(Value::as_object_mut).map(|set| set.remove("dma_countdown"));
        true
    });
    scratch.run(&compare("")).exits(1).says("--ignore 'driver.dma_countdown'");
    scratch.run(&compare("--ignore driver.dma_countdown")).exits(0);
}

#[test]
fn a_rules_file_is_read_as_people_save_it_and_the_command_line_adds_to_it() {
    let scratch = with_faults();
    scratch.write("port.rules", "\u{FEFF}# No DMA on a PC\r\n\r\nIgnore = \"DMA*\"\r\n--ignore pcm*.fraction, mix  # ours\r\n");
    scratch.run(&compare("--rules port.rules")).exits(1).says("NR22.volume");
    scratch
        .run(&compare("--rules port.rules --ignore NR22"))
        .exits(0)
        .says("DMA*, pcm*.fraction, mix, NR22");
    for (text, cause) in [
        ("level audible\nskip mix", "port.rules: line 2: `skip` is no rule"),
        ("level loud", "line 1: unknown variant `loud`"),
        ("level notes\nlevel audible", "line 2: `level` is given twice"),
        ("ignore", "`ignore` needs a value"),
    ] {
        scratch.write("port.rules", text);
        scratch.run(&compare("--rules port.rules")).fails_with(cause);
    }
}

#[test]
fn from_looks_at_a_later_difference() {
    let scratch = with_faults();
    let frame = |from| {
        let ran = scratch.run(&compare(&format!("--only NR22 --json --from {from}"))).exits(1);
        ran.item()["divergence"]["frame"].as_u64().unwrap()
    };
    assert!(frame("0") < 120 && frame("2.1") > 120);
    scratch.run(&compare("--only NR22 --from 2.7")).exits(0).says("all before 0:02.700");
    // State that went wrong earlier is still wrong then.
    scratch.run(&compare("--only state --from 2.7")).exits(1).says(".fraction");
}

#[test]
fn all_lists_each_distinct_difference_with_its_count_first_frame_and_size() {
    let scratch = with_faults();
    let item = scratch.run(&compare("--all --ignore DMA2* --json")).exits(1).item();
    let groups = item["differences"].as_array().unwrap();
    let names: Vec<&str> = groups.iter().map(|it| it["what"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        ["DMA1CNT_H", "DMA1CNT_L", "DMA1DAD", "DMA1SAD", "pcm.fraction", "NR22.volume"]
    );
    let trace = scratch.record(RUN);
    let frames =
        trace.iter().filter(|it| it["addr"] == NR22).map(|it| it["frame"].as_u64().unwrap());
    let frames: std::collections::BTreeSet<u64> =
        frames.filter(|it| (100..=150).contains(it)).collect();
    let summary = |it: &Value| json!([it["count"], it["first_frame"], it["largest_error"]]);
    assert_eq!(summary(&groups[5]), json!([frames.len(), frames.first(), 1]));
    assert_eq!(
        (&groups[0]["difference"], &groups[4]["largest_error"]),
        (&json!("missing"), &json!(3))
    );
}

#[test]
fn a_batch_sums_its_differences_over_the_songs() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 -i 1 -i 2 --length 1 --kinds state -o goldens/").exits(0);
    for song in 0..3 {
        let mut trace = scratch.record(&format!("-i {song} --length 1 --kinds state"));
        let envelopes = trace.iter_mut().filter(|it| it["unit"] == "pcm0" && song > 0);
        envelopes.filter_map(|it| it.pointer_mut("/set/envelope")).for_each(|it| add(it, 1));
        scratch.write_foreign(&format!("{song}.jsonl"), &trace);
    }
    let verify = "earwitness verify goldens --exec 'cat {id}.jsonl' --all";
    let line = "pcm.envelope differs in 2 of 3 items, first in item 1";
    scratch.shell(&format!("{verify} --report a.html")).exits(1).says(line);
    assert!(String::from_utf8(scratch.read("a.html")).unwrap().contains(line));
    assert_eq!(scratch.shell(&format!("{verify} --json")).json()["differences"][0]["items"], 2);
}

#[test]
fn digests_are_narrowed_only_by_kind() {
    let scratch = with_faults();
    scratch.run(&format!("record {RUN} --digest --kinds state,write,mix -o golden.jsonl")).exits(0);
    let diff = |options: &str| scratch.run(&format!("diff golden.jsonl port.jsonl {options}"));
    diff("--only mix").exits(0);
    diff("--only write --from 3.99").exits(0);
    diff("--ignore state --all").exits(1).says("write differs in");
    diff("--ignore DMA*").fails_with("only by kind");
    diff("--level audible").fails_with("only be compared exactly");
}

#[test]
fn patterns_and_the_list_apply_to_doom_and_the_apple_ii() {
    let scratch = Scratch::new();
    let mut doom = scratch.record("-i D_RUNNIN --length 2");
    doom.pop();
    doom[0] = json!({ "earwitness": 1, "system": "doom", "timing": "cycle" });
    doom.iter_mut().filter(|it| it["addr"] == 0x43).for_each(|it| it["value"] = json!(1));
    scratch.write_lines("doom.jsonl", &doom);
    let against = "compare -i D_RUNNIN --length 2 --against doom.jsonl";
    scratch
        .run(&format!("{against} --all"))
        .exits(1)
        .says("voice.carrier.level.attenuation differs in");
    scratch.run(&format!("{against} --ignore voice0.carrier.level")).exits(0);

    let mut apple = scratch.record("-i 8");
    apple.pop();
    apple[0] = json!({ "earwitness": 1, "system": "apple2", "timing": "cycle" });
    apple[11..14].iter_mut().for_each(|it| add(&mut it["t"], 2));
    scratch.write_lines("apple.jsonl", &apple);
    let against = "compare -i 8 --against apple.jsonl";
    let ran = scratch.run(&format!("{against} --all")).exits(1);
    ran.says("toggle comes at another time in 3 events").says("by up to 2 cycles");
    scratch.run(&format!("{against} --level audible")).exits(1);
    scratch.run(&format!("{against} --align order")).exits(0).says("offset by +0 to +2 cycles");
}
