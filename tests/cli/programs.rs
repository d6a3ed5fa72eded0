//! A program given to `--exec` neither hangs the run nor outlives it, and its failure counts.

use std::process::Command;
use std::time::Duration;

use crate::support::{BINARY, Scratch};

/// With a short golden, and in `long.jsonl` a right trace that goes on past it.
fn with_golden() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 0.2 --kinds write -o goldens/").exits(0);
    scratch.write_foreign("long.jsonl", &scratch.record("-i 0 --length 20 --engine native"));
    scratch
}

fn verify(scratch: &Scratch, options: &str, script: &str) -> crate::support::Ran {
    scratch.write("port.sh", script);
    scratch.shell(&format!("earwitness verify goldens {options} --exec 'sh port.sh'"))
}

#[test]
fn a_failure_counts_however_far_the_program_printed() {
    let scratch = with_golden();
    verify(&scratch, "", "cat long.jsonl").exits(0);
    for script in [
        "cat long.jsonl; exit 3",
        "cat long.jsonl; sleep 1.5; echo; exit 3",
        "cat long.jsonl; exec >&-; sleep 0.2; exit 3",
    ] {
        verify(&scratch, "", script).fails_with(": the program failed (exit status: 3)");
    }
}

#[test]
fn output_that_does_not_advance_the_trace_does_not_hold_the_timeout_off() {
    let scratch = with_golden();
    let event = r#"{"kind":"write","frame":0,"addr":1,"size":1,"value":0}"#;
    for (script, cause) in [
        ("yes ''".to_owned(), "of blank lines"),
        ("head -1 long.jsonl; yes ' '".to_owned(), "of blank lines"),
        ("while sleep 0.05; do echo; done".to_owned(), "--timeout allows more"),
        (
            "head -9 long.jsonl; while sleep 0.05; do printf .; done".to_owned(),
            "--timeout allows more",
        ),
        (
            format!("head -1 long.jsonl; while sleep 0.05; do echo '{event}'; done"),
            "--timeout allows more",
        ),
        ("cat long.jsonl; sleep 600".to_owned(), "did not end"),
        ("cat long.jsonl; while sleep 0.05; do echo; done".to_owned(), "did not end"),
    ] {
        let timeout = if cause.contains("blank") { "" } else { "--timeout 1" };
        verify(&scratch, timeout, &script).fails_with(cause);
    }
}

#[test]
fn a_program_that_promises_a_seal_is_not_waited_for_for_ever() {
    let scratch = with_golden();
    let script = r#"echo "$EARWITNESS_HEADER"; n=0
        while sleep 0.01; do
            n=$((n + 1)); echo "{\"kind\":\"write\",\"t\":$n,\"frame\":$n,\"addr\":1,\"size\":1,\"value\":0}"
        done"#;
    verify(&scratch, "--timeout 1", script).fails_with("it printed no seal");
}

#[test]
fn a_small_file_of_endless_blank_lines_is_refused() {
    let scratch = with_golden();
    let frame = zstd::encode_all(&vec![b'\n'; 1 << 24][..], 1).unwrap();
    scratch.write("blank.zst", frame.repeat(10_000));
    scratch.run("diff blank.zst long.jsonl").fails_with("the limit of 1 MiB of blank lines");
}

/// Waits for the process whose id is in the file `pid` to end.
#[cfg(target_os = "linux")]
fn has_ended(scratch: &Scratch) -> bool {
    let id = String::from_utf8(scratch.read("pid")).unwrap();
    (0..1_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        // In a container nobody may be there to collect what has died.
        std::fs::read_to_string(format!("/proc/{}/stat", id.trim()))
            .map_or(true, |it| it.contains(") Z "))
    })
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_that_a_program_started_outlives_the_run() {
    let scratch = with_golden();
    let start = "sleep 600 >/dev/null 2>&1 & echo $! >id; mv id pid";
    verify(&scratch, "--timeout 1", &format!("{start}; wait")).exits(2);
    assert!(has_ended(&scratch));
    verify(&scratch, "", &format!("{start}; cat long.jsonl")).exits(0);
    assert!(has_ended(&scratch));

    std::fs::remove_file(scratch.path("pid")).unwrap();
    let mut run = Command::new(BINARY)
        .args(["verify", "goldens", "--exec", &format!("{start}; wait")])
        .current_dir(scratch.path(""))
        .spawn()
        .unwrap();
    assert!((0..6_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        scratch.path("pid").exists()
    }));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(has_ended(&scratch));
}
