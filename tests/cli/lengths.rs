//! How much of an item a trace must hold, and what may follow its end.

use serde_json::{Value, json};

use crate::support::Scratch;

/// The lines that a port of `system` would print for the run that `arguments` name.
fn port(scratch: &Scratch, system: &str, arguments: &str) -> Vec<Value> {
    let header = json!({ "earwitness": 1, "system": system, "timing": "cycle" });
    let events = scratch.record(arguments).into_iter().filter(|line| line["kind"].is_string());
    [header].into_iter().chain(events).collect()
}

/// `lines`, and their events once more from cycle `t` and from `frames` on.
fn twice(lines: &[Value], t: u64, frames: u64) -> Vec<Value> {
    let mut again = lines[1..].to_vec();
    for (name, shift) in [("t", t), ("frame", frames)] {
        for event in again.iter_mut().filter(|event| !event[name].is_null()) {
            event[name] = (event[name].as_u64().unwrap() + shift).into();
        }
    }
    [lines, &again].concat()
}

#[test]
fn a_trace_in_the_originals_place_must_last_as_long_as_was_asked() {
    let scratch = Scratch::new();
    let whole = port(&scratch, "doom", "-i D_RUNNIN --length 20");
    let against = |lines: &[Value], options: &str| {
        scratch.write_lines("port.jsonl", lines);
        scratch.run(&format!("compare -i D_RUNNIN --against port.jsonl{options}"))
    };
    let until = |t: u64| &whole[..whole.partition_point(|line| line["t"].as_u64() < Some(t))];
    for options in ["", " --length 20", " --loops 1", " --cycles 300000"] {
        against(&whole, options).exits(0);
        against(until(1), options).exits(1).says("the reference stops").says("asks for less");
    }
    against(&whole, " --length 21").exits(1);
    against(&whole, " --loops 3").exits(1);
    // One pass lasts 6.857 s.
    against(until(6_860_000), " --loops 1").exits(0).says("0:06.857");
    against(until(6_860_000), "").exits(1);

    scratch.run("record -i D_RUNNIN --loops 1 -o sealed.jsonl").exits(0);
    scratch.run("compare -i D_RUNNIN --against sealed.jsonl").exits(1).says("asks for less");

    // A trace cannot shorten the run by what its header says.
    let mut short = until(1_000_000).to_vec();
    short[0]["options"] = json!({ "cycles": 1_000_000 });
    against(&short, " --length 1").exits(0);
    against(&short, " --length 2").exits(1);
}

#[test]
fn what_lies_past_the_default_length_is_compared_unless_a_length_is_given() {
    let scratch = Scratch::new();
    let mut lines = port(&scratch, "doom", "-i D_RUNNIN --loops 3");
    lines.last_mut().unwrap()["addr"] = json!(1);
    scratch.write_lines("port.jsonl", &lines);
    scratch.run("compare -i D_RUNNIN --against port.jsonl").exits(1);
    scratch.run("compare -i D_RUNNIN --against port.jsonl --loops 2").exits(0);
}

#[test]
fn digests_and_traces_timed_by_frame_are_held_to_the_length_too() {
    let scratch = Scratch::new();
    scratch.run("record -i D_STALKS --length 3.01 --digest -o digest.jsonl").exits(0);
    let mut lines = port(&scratch, "doom", "-i D_STALKS --length 3.01");
    lines[0]["timing"] = json!("frame");
    lines.iter_mut().for_each(|line| drop(line.as_object_mut().unwrap().remove("t")));
    scratch.write_lines("frames.jsonl", &lines);
    for trace in ["digest.jsonl", "frames.jsonl"] {
        for (length, status) in [("0.5", 0), ("1.51", 0), ("2.26", 0), ("3.01", 0), ("4", 1)] {
            let command = format!("compare -i D_STALKS --length {length} --against {trace}");
            scratch.run(&command).exits(status);
        }
    }
}

#[test]
fn one_cue_is_not_a_tour_and_a_sealed_trace_says_where_it_stops() {
    let scratch = Scratch::new();
    let tour = port(&scratch, "redguard", "-i CDTOUR");
    scratch.write_lines("port.jsonl", &tour);
    scratch.run("compare -i CDTOUR --against port.jsonl").exits(0);
    scratch.run("compare -i CDTOUR --against port.jsonl --length 100").exits(1);
    scratch.write_lines("port.jsonl", &tour[..2]);
    scratch.run("compare -i CDTOUR --against port.jsonl").exits(1);

    // Its one cue is right, but the track lasts 1.573 s.
    scratch.run("record -i CD3 --length 1 -o cut.jsonl").exits(0);
    scratch.run("compare -i CD3 --against cut.jsonl").exits(1).says("ended early");
    scratch.run("compare -i CD3 --against cut.jsonl --length 1").exits(0);
    // Nothing can follow an item that is over.
    scratch.run("record -i CD3 -o whole.jsonl").exits(0);
    scratch.run("compare -i CD3 --against whole.jsonl --length 60").exits(0);
}

#[test]
fn a_trace_in_the_originals_place_must_have_every_kind() {
    let scratch = Scratch::new();
    scratch.write("walk.txt", "0 title\n1 map map01\n2 end");
    scratch.write_lines("cues.jsonl", &port(&scratch, "doom", "--scenario walk.txt --kinds cue"));
    let command = "compare --scenario walk.txt --against cues.jsonl";
    scratch
        .run(command)
        .exits(1)
        .says("the reference has no write (--kinds cue compares the rest)");
    scratch.run(&format!("{command} --kinds cue")).exits(0).says("cue (left out: write)");
}

#[test]
fn a_bundled_golden_is_not_taken_for_more_than_it_holds() {
    let scratch = Scratch::new();
    scratch.run("compare -i D_RUNNIN --loops 1").exits(0).says("0:06.857");
    scratch.run("compare -i D_RUNNIN --loops 3").fails_with("the bundled golden holds only");
    scratch.run("compare -i D_DM2TTL --length 60").exits(0);
}

#[test]
fn an_item_that_is_over_may_not_be_played_again() {
    let scratch = Scratch::new();
    for (system, item) in [("doom", "D_DM2TTL"), ("apple2", "101"), ("redguard", "CD3")] {
        let once = port(&scratch, system, &format!("-i {item}"));
        scratch.write_lines("once.jsonl", &once);
        scratch.write_lines("twice.jsonl", &twice(&once, 7_000_000, 245));
        for digest in ["", " --digest"] {
            scratch.run(&format!("record -i {item}{digest} -o golden.jsonl --force")).exits(0);
            let verify = |name| {
                scratch.shell(&format!("earwitness verify golden.jsonl --exec 'cat {name}'"))
            };
            verify("once.jsonl").exits(0);
            verify("twice.jsonl").exits(1).says("the reference stops");
        }
    }
}

#[test]
fn a_port_may_go_on_where_a_digest_was_cut_within_a_frame() {
    let scratch = Scratch::new();
    for item in ["104", "D_STALKS"] {
        scratch.run(&format!("record -i {item} --length 0.31 --digest -o goldens")).exits(0);
    }
    scratch.shell("earwitness verify goldens --exec 'earwitness record -i {id} -o -'").exits(0);
}

#[test]
fn a_candidates_digest_that_spans_the_end_of_the_run_is_not_blamed() {
    let scratch = Scratch::new();
    scratch.run("record -i 39 --digest -o whole.jsonl").exits(0);
    scratch.run("record -i 39 --length 0.305 --digest -o cut.jsonl").exits(0);
    let against = |name| scratch.run(&format!("compare -i 39 --length 0.305 --against {name}"));
    against("whole.jsonl").fails_with("the run ends within frame 18");
    against("cut.jsonl").exits(0);
}

#[test]
fn a_port_that_stops_is_told_its_last_match() {
    let scratch = Scratch::new();
    let lines = scratch.record("-i 0 --length 4 --engine native");
    let stop = lines.iter().position(|line| line["frame"] == 200).unwrap();
    scratch.write_foreign("port.jsonl", &lines[..stop]);
    for kinds in ["", " --kinds state", " --kinds mix"] {
        let command = format!("compare -i 0 --length 4 --against port.jsonl --json{kinds}");
        let divergence = scratch.run(&command).exits(1).item()["divergence"].take();
        assert_eq!(divergence["difference"], "ended-early");
        assert_eq!(divergence["last_match"]["event"]["frame"], 199, "{kinds}");
    }
}
