//! What plays when in Freedoom, and in Helion's test map for MUSINFO.

use std::process::Command;

use serde_json::{Value, json};

const HELION: [&str; 2] = ["doom/freedoom2.wad", "doom/musinfo/helion-test-nomusic.wad"];

fn run(command: &str, wads: &[&str], options: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_earwitness"))
        .arg(command)
        .args(wads.iter().map(|name| crate::path(name)))
        .args(options)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn overview(wads: &[&str]) -> Value {
    serde_json::from_str(&run("list", wads, &["--json"])).unwrap()
}

fn cues(scenario: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, scenario).unwrap();
    let trace = run("record", &HELION, &["--scenario", file.path().to_str().unwrap(), "-o", "-"]);
    let events = trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|it| it["kind"] == "cue").map(|it| json!([it["frame"], it["item"]])).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn helions_changer_cues_d_stalks_on_tic_130() {
    let cues = cues("0 map MAP01\n100t goto -384 -96\n30 end");
    assert_eq!(cues, json!([[0, "D_RUNNIN"], [130, "D_STALKS"]]));
}

#[test]
#[ignore = "needs the corpus"]
fn helions_second_map_has_its_own_numbers() {
    let cues = cues("0 map MAP02\n10t goto -128 -96\n100t goto -256 -96\n5 end");
    assert_eq!(cues, json!([[0, "D_STALKS"], [40, "D_BETWEE"], [130, "D_STALKS"]]));
    assert_eq!(overview(&HELION)["findings"], json!([]));
}

#[test]
#[ignore = "needs the corpus"]
fn every_freedoom_map_is_reached_and_has_its_song() {
    for (wad, episodes, maps, title) in
        [("doom/freedoom1.wad", 4, 36, "D_INTROA"), ("doom/freedoom2.wad", 1, 32, "D_DM2TTL")]
    {
        let overview = overview(&[wad]);
        let count = |key: &str| overview[key].as_array().unwrap().len();
        assert_eq!(["episodes", "maps", "findings", "warnings"].map(count), [episodes, maps, 0, 0]);
        assert_eq!(overview["screens"][0]["song"], title);
    }
}
