//! The page that `--report` writes, as text and in Chromium.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Scratch;

const HOSTILE: &str = "<script>document.title='ran'</script>\"><img src=x>\u{1b}[31m";
const CANCELS: &str = "A and B cancel exactly";
const LEAVES: &str = "the residual is at";
/// The start of a page's last section, which names the page itself.
const REPRODUCE: &str = "<section id=\"reproduce\">";

/// The page for `arguments`, which must exit with `status`.
#[track_caller]
fn report(scratch: &Scratch, arguments: &str, status: i32) -> String {
    scratch.shell(&format!("{arguments} --report report.html --force")).exits(status);
    String::from_utf8(scratch.read("report.html")).unwrap()
}

#[track_caller]
fn shows(page: &str, texts: &[&str]) {
    texts.iter().for_each(|text| assert!(page.contains(text), "`{text}` is not in the page"));
}

/// What `report.js` finds in `report.html`.
fn browse(scratch: &Scratch) -> Value {
    scratch.write("probe.js", include_str!("report.js"));
    scratch.write("probe.html", "<!doctype html><body><script src=probe.js></script>");
    let is_root = scratch.shell("id -u").out.trim() == "0";
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                 --disable-background-networking --disable-component-update \
                 --allow-file-access-from-files --enable-logging=stderr";
    let mut browser = Command::new("chromium")
        .args(flags.split(' ').chain(is_root.then_some("--no-sandbox")))
        .arg(format!("--user-data-dir={}", scratch.path("profile").display()))
        .arg(scratch.path("probe.html"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("chromium is not on the path; `.ci/install test` installs it");
    let (sender, found) = mpsc::channel();
    let log = BufReader::new(browser.stderr.take().unwrap());
    std::thread::spawn(move || {
        let mut lines = log.lines().map_while(Result::ok);
        sender.send(lines.find_map(|line| Some(line.split("FOUND").nth(1)?.to_owned())))
    });
    let found = found.recv_timeout(Duration::from_mins(2));
    browser.kill().unwrap();
    browser.wait().unwrap();
    let found: Value = serde_json::from_str(&found.unwrap().expect("Chromium stopped")).unwrap();
    assert_eq!(found["error"], Value::Null);
    found
}

/// Writes `port.jsonl`: half a second of the first GBA song, in which `slip` may alter each event.
fn write_port(scratch: &Scratch, slip: impl FnMut(&mut Value)) {
    let mut lines = scratch.record("-i 0 --length 0.5 --engine native");
    lines.iter_mut().for_each(slip);
    scratch.write_foreign("port.jsonl", &lines);
}

fn swap_sides_in_frame_20(event: &mut Value) {
    if event["kind"] == "mix" && event["frame"] == 20 {
        (event["left"], event["right"]) = (event["right"].take(), event["left"].take());
    }
}

const AGAINST_PORT: &str = "earwitness compare -i 0 --length 0.5 --against port.jsonl";

#[test]
fn a_difference_is_drawn_and_played_on_a_phone_and_its_title_stays_text() {
    let scratch = Scratch::new();
    let mut lines = scratch.record("-i 0 --length 0.5");
    lines.pop();
    lines[0]["sealed"] = json!(false);
    lines[0]["inputs"] = json!([{ "name": HOSTILE, "sha256": HOSTILE }]);
    scratch.write_lines("a.jsonl", &lines);
    write_port(&scratch, swap_sides_in_frame_20);
    let name = HOSTILE.replace('/', "");
    scratch.write(&name, scratch.read("port.jsonl"));
    let page = report(&scratch, "earwitness diff a.jsonl '<'*", 1);
    assert!(!page.contains('\u{1b}'));

    let found = browse(&scratch);
    let spelled = |text: &str| text.replace('\u{1b}', "\\u{1b}");
    assert_eq!(found["title"], format!("{}: different · Earwitness", spelled(&name)));
    shows(found["text"].as_str().unwrap(), &[&spelled(HOSTILE), "first divergence", LEAVES]);
    assert_eq!(found["scripts"], 1);
    assert_eq!(found["overflows"], false);
    assert_eq!(found["playhead"], 50);
    let pictures = found["pictures"].as_array().unwrap();
    assert!(pictures.len() >= 3 && pictures.iter().all(|width| *width == 500), "{pictures:?}");
    // The mixer's come first: A, B and the residual.
    for clip in &found["clips"].as_array().unwrap()[..3] {
        assert!((0.5..0.7).contains(&clip["seconds"].as_f64().unwrap()), "{clip}");
        assert!(clip["peak"].as_f64().unwrap() > 0.01, "{clip}");
    }
}

#[test]
fn a_batch_is_filtered_and_only_its_first_differences_get_plots() {
    let scratch = Scratch::new();
    let mut lines = scratch.record("-i 8");
    lines.pop();
    lines[0]["sealed"] = json!(false);
    scratch.write_lines("set/good.jsonl", &lines);
    lines[2]["t"] = json!(lines[2]["t"].as_u64().unwrap() + 1);
    (1..=9).for_each(|number| scratch.write_lines(&format!("set/{number}.jsonl"), &lines));
    let page = report(&scratch, "earwitness verify set", 1);
    shows(&page, &["10 items: 1 same, 9 different", "<code>set/9.jsonl</code> as the only golden"]);
    assert_eq!(page.matches("<details").count(), 8);

    let filtered = browse(&scratch)["filtered"].take();
    assert_eq!(filtered.as_array().unwrap().len(), 9);
    assert!(!filtered.to_string().contains("good"));
}

#[test]
fn what_is_the_same_cancels_exactly_in_the_mixer_and_the_psg_and_gives_the_same_bytes() {
    let scratch = Scratch::new();
    let command = "earwitness compare -i 2 --length 0.5";
    let page = report(&scratch, command, 0);
    shows(&page, &["Item 2: same", "Sound of the PSG", "player0.track0", "demo.gba", command]);
    shows(&page, &["a match with it says nothing of any game", "default-src 'none'"]);
    assert_eq!(page.matches(CANCELS).count(), 2);
    assert!(page == report(&scratch, command, 0));
}

#[test]
fn a_match_has_clips_only_if_they_are_asked_for() {
    let scratch = Scratch::new();
    scratch.run("render -i 2 --length 0.5 -o a.wav").exits(0);
    for command in ["compare -i 2 --length 0.5", "compare -i 8 -i 9", "diff a.wav a.wav"] {
        assert!(!report(&scratch, &format!("earwitness {command}"), 0).contains("data:audio"));
        assert!(
            report(&scratch, &format!("earwitness {command} --clips"), 0).contains("data:audio")
        );
    }
}

#[test]
fn only_the_kinds_compared_make_the_residual() {
    let scratch = Scratch::new();
    write_port(&scratch, swap_sides_in_frame_20);
    shows(&report(&scratch, AGAINST_PORT, 1), &[LEAVES, "where the residual begins, at 0:00.3"]);
    let page = report(&scratch, &format!("{AGAINST_PORT} --kinds write"), 0);
    assert!(!page.contains(LEAVES) && !page.contains("Sound of the mixer"));
    let page = report(&scratch, &format!("{AGAINST_PORT} --kinds state"), 0);
    shows(&page, &["There is no sound to show", "Notes of player0.track"]);
}

#[test]
fn a_pipe_that_runs_on_is_shown_as_far_as_it_was_compared() {
    let scratch = Scratch::new();
    scratch.write_foreign("long.jsonl", &scratch.record("-i 0 --length 5 --engine native"));
    let line = "cat long.jsonl | earwitness compare -i 0 --length 0.5 --against -";
    let page = report(&scratch, line, 0);
    assert!(page.contains(CANCELS) && !page.contains(LEAVES) && !page.contains("a side stopped"));
}

#[test]
fn recordings_show_their_alignment_and_depths() {
    let scratch = Scratch::new();
    scratch.run("render -i 2 --length 1 -o a.wav").exits(0);
    scratch.shell("sox -R a.wav b.wav pad 100s vol 0.5").exits(0);
    let page = report(&scratch, "earwitness diff a.wav b.wav", 1);
    shows(
        &page,
        &["+100.00 samples", "-6.02 dB", "Depth of the null", "Clip of A − B", "<td>b.wav"],
    );
    let page = report(&scratch, "earwitness diff a.wav a.wav", 0);
    assert!(page.contains("bit-exact") && !page.contains("Depth of the null"));
}

#[test]
fn a_digest_has_events_and_no_sound() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 0.5 --digest -o digest.jsonl").exits(0);
    write_port(&scratch, swap_sides_in_frame_20);
    let page = report(&scratch, "earwitness diff digest.jsonl port.jsonl", 1);
    let events = page.split("Events around it").nth(1).unwrap().split(REPRODUCE).next().unwrap();
    shows(events, &["mix digest", "mix of 224 samples", "a trace of digests holds no sound"]);
}

#[test]
fn events_are_lined_up_and_shown_even_where_nothing_can_be_heard() {
    let scratch = Scratch::new();
    let far = 1u64 << 62;
    for (system, first, cause) in
        [("c64", 0, "is unknown"), ("redguard", 0, "only cues"), ("redguard", far, "longer than")]
    {
        for (name, items) in [("a", &["1", "2", "3"][..]), ("b", &["1", "3"])] {
            let header = json!({ "earwitness": 1, "system": system, "timing": "cycle" });
            let cue = |item: &&str| {
                let t = first + item.parse::<u64>().unwrap();
                json!({ "kind": "cue", "t": t, "action": "play", "item": item })
            };
            let lines: Vec<Value> = [header].into_iter().chain(items.iter().map(cue)).collect();
            scratch.write_lines(name, &lines);
        }
        let page = report(&scratch, "earwitness diff a b", 1);
        shows(&page, &["cue: play 2</td><td><i>nothing</i>", "There is no sound to show", cause]);
        assert_eq!(page.matches("</small>cue: play 3").count(), 2);
    }
}
