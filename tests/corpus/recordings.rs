//! Other programs' renderings of FireRed's song 278, compared with ours.

use std::process::Command;

use serde_json::Value;

use crate::path;

fn null_against(recording: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_earwitness"));
    command.arg("compare").arg(path("firered.gba")).args(["-i", "278", "--length", "30", "--json"]);
    let output = command.arg("--against").arg(path(recording)).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["items"][0]["null"].take()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, within: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= within, "{value} is not {expected}");
}

#[test]
#[ignore = "needs firered.gba and firered-278-mgba.wav"]
fn mgba_lines_up_to_the_sample() {
    let null = null_against("firered-278-mgba.wav");
    assert_eq!(null["alignment"]["is_rough"], false);
    // A plain cross-correlation in numpy peaks at -436 or -437 in each of 14 places.
    assert_near(&null["alignment"]["offset_samples"], -436.5, 0.5);
    assert_near(&null["alignment"]["drift_ppm"], 0.0, 0.5);
    assert_near(&null["alignment"]["gain_db"], 0.0, 0.3);
    assert_near(&null["depth_db"], -9.1, 1.0);
}

#[test]
#[ignore = "needs firered.gba and firered-278-agbplay.wav"]
fn agbplay_lines_up_only_in_loudness() {
    let null = null_against("firered-278-agbplay.wav");
    assert_eq!(null["alignment"]["is_rough"], true);
    assert_near(&null["alignment"]["offset_seconds"], -0.054, 0.01);
    assert_near(&null["alignment"]["gain_db"], 3.0, 0.5);
    assert_near(&null["depth_db"], 3.0, 1.0);
}
