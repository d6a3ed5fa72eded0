//! Ctrl-C, `kill -9`, a full disk and a closed pipe leave what was there, and nothing else.

use std::process::Command;
use std::time::Duration;

use crate::support::{BINARY, Scratch};

/// Each would write far more than a test waits for.
const LONG_RUNS: [(&str, &str); 4] = [
    ("record -i 0 --length 5:00:00", "out/a.jsonl"),
    ("render -i 0 --length 5:00:00", "out/a.wav"),
    ("render -i D_RUNNIN --length 5:00:00", "out/a.flac"),
    ("export -i 0 --length 5:00:00", "out/a.csv"),
];

/// A well-sealed golden that says that it lasts five hours, which `--update` would record anew.
fn stale_golden(scratch: &Scratch) -> String {
    scratch.resealed("-i 0 --length 0.1", |body| {
        body.replace(r#""cycles":1677722"#, r#""cycles":300000000000"#).replacen(
            r#""value":143"#,
            r#""value":0"#,
            1,
        )
    })
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_halfway_leaves_only_the_old_file() {
    let scratch = Scratch::new();
    let golden = stale_golden(&scratch);
    let runs = LONG_RUNS.map(|(command, path)| (format!("{command} -o {path} --force"), path));
    for (command, path) in
        runs.into_iter().chain([("verify out --update".to_owned(), "out/0.jsonl")])
    {
        for signal in ["-INT", "-KILL"] {
            scratch.write(path, &golden);
            let mut child = Command::new(BINARY)
                .args(command.split(' '))
                .current_dir(scratch.path(""))
                .spawn()
                .unwrap();
            let written = || {
                std::fs::read_to_string(format!("/proc/{}/io", child.id()))
                    .unwrap()
                    .split_whitespace()
                    .nth(3)
                    .unwrap()
                    .parse::<u64>()
                    .unwrap()
            };
            assert!((0..6_000).any(|_| {
                std::thread::sleep(Duration::from_millis(10));
                written() > 100_000
            }));
            scratch.shell(&format!("kill {signal} {}", child.id())).exits(0);
            // Where the tests run in the background, the shell has had them ignore Ctrl-C.
            std::thread::sleep(Duration::from_millis(50));
            child.kill().unwrap();
            assert!(!child.wait().unwrap().success());
            assert!(
                scratch.read(path) == golden.as_bytes() && scratch.names("out").len() == 1,
                "{command}"
            );
            std::fs::remove_file(scratch.path(path)).unwrap();
        }
    }
}

#[test]
fn a_full_disk_is_an_error_that_names_the_file_and_leaves_the_old_one() {
    let scratch = Scratch::new();
    let golden = stale_golden(&scratch);
    let runs = LONG_RUNS.map(|(command, path)| (format!("{command} -o {path} --force"), path));
    for (command, path) in
        runs.into_iter().chain([("verify out --update".to_owned(), "out/0.jsonl")])
    {
        scratch.write(path, &golden);
        // A limit on the size of files makes writes fail as a full disk does.
        scratch
            .shell(&format!("trap '' XFSZ; ulimit -f 200; earwitness {command}"))
            .fails_with(&format!("{path}: "));
        assert!(
            scratch.read(path) == golden.as_bytes() && scratch.names("out").len() == 1,
            "{command}"
        );
        std::fs::remove_file(scratch.path(path)).unwrap();
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_what_got_through_is_not_whole() {
    let scratch = Scratch::new();
    for command in ["export -i 0 --to csv", "export -i 0 --to text", "record -i 0"] {
        let ran = scratch.shell(&format!(
            "(earwitness {command} --length 5:00:00 -o -; echo $? >&2) | head -50 > cut.jsonl"
        ));
        assert_eq!(ran.err, "2\n", "{command}");
    }
    scratch.run("diff cut.jsonl cut.jsonl").fails_with("cut short");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions() {
    let scratch = Scratch::new();
    let line = "umask 022; earwitness record -i 8 -o a.jsonl && ls -l a.jsonl && chmod 600 a.jsonl && earwitness record -i 9 -o a.jsonl --force && ls -l a.jsonl";
    scratch.shell(line).exits(0).says("-rw-r--r--").says("-rw-------");
}
