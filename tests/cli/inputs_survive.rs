//! Every command that writes, with each of its inputs as the output, under several spellings.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::gsf::gsf;
use crate::support::{DEMO, Scratch};

/// Commands in which `OUT` is the output and `.X` the ending that it needs, with their inputs.
/// Every input that can be is made with that ending, since files are recognised by content.
const GAMES: [(&str, &[&str]); 9] = [
    ("game.X -i 0", &["game.X"]),
    ("game.X --scenario play.X", &["game.X", "play.X"]),
    ("--driver game.X --bios bios.X -i 0", &["game.X", "bios.X"]),
    ("song.X", &["song.X", "library.X"]),
    ("sounds.X -i 8 --timing table.X", &["sounds.X", "table.X"]),
    ("doom.X -i D_RUNNIN", &["doom.X"]),
    ("cd/disc.cue", &["cd/track.X"]),
    ("cd", &["cd/track.X"]),
    ("trace.X", &["trace.X"]),
];

fn with_inputs(ending: &str) -> Scratch {
    let scratch = Scratch::new();
    let write = |name: &str, bytes: &[u8]| scratch.write(&format!("{name}.{ending}"), bytes);
    write("game", DEMO);
    write("roms/game", DEMO);
    write("play", b"0 start 0\n0.1 end");
    // Every vector returns at once, which is enough for a driver that calls no service.
    write("bios", &0xE1B0_F00E_u32.to_le_bytes().repeat(0x1000));
    write("library", &gsf(0, DEMO, ""));
    write("song", &gsf(0, &[], format!("_lib=library.{ending}")));
    write("sounds", include_bytes!("../../roms/apple2/sounds.hex"));
    write("table", b"tones.note = 49");
    write("doom", include_bytes!("../../roms/doom/demo.wad"));
    write("cd/track", &vec![1; 2352 * 75]);
    let cue = format!("FILE \"track.{ending}\" BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n");
    scratch.write("cd/disc.cue", cue);
    let trace = scratch.run("record -i 0 --length 0.1 -o -").exits(0).out;
    for name in ["trace", "other", "goldens/golden"] {
        write(name, trace.as_bytes());
    }
    scratch.run("render -i 0 --length 0.1 -o made.wav").exits(0);
    write("sound", &scratch.read("made.wav"));
    scratch
}

fn contents(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(scratch.path("")).into_iter().map(Result::unwrap);
    entries.map(|it| (it.path().to_owned(), fs::read(it.path()).unwrap_or_default())).collect()
}

/// Other names of `input`, for which this makes links.
fn spellings(scratch: &Scratch, input: &str, ending: &str) -> Vec<String> {
    let _ = fs::remove_dir_all(scratch.path("links"));
    fs::create_dir(scratch.path("links")).unwrap();
    let [soft, hard, roundabout] =
        ["soft", "hard", "roundabout"].map(|it| format!("links/{it}.{ending}"));
    symlink(format!("../{input}"), scratch.path(&soft)).unwrap();
    symlink(format!("missing/../../{input}"), scratch.path(&roundabout)).unwrap();
    symlink("..", scratch.path("links/up")).unwrap();
    fs::hard_link(scratch.path(input), scratch.path(&hard)).unwrap();
    let absolute = scratch.path(input).display().to_string();
    let others =
        ["", "./", "new/../", "links/up/", "links/up/new/../"].map(|it| format!("{it}{input}"));
    others.into_iter().chain([absolute, soft, hard, roundabout]).collect()
}

fn check(ending: &str, commands: &[(String, &[&str])]) {
    let scratch = with_inputs(ending);
    let named = |text: &str| text.replace(".X", &format!(".{ending}"));
    for (command, inputs) in commands {
        let run = |output: &str| {
            scratch.shell(&format!("earwitness {} --force", named(command).replace("OUT", output)))
        };
        // It is refused for being an input, and for nothing else.
        let fresh = run(&named("fresh.X"));
        assert!(
            fs::remove_file(scratch.path(&named("fresh.X"))).is_ok(),
            "{command}: {}",
            fresh.err
        );
        for input in *inputs {
            let spellings = spellings(&scratch, &named(input), ending);
            let before = contents(&scratch);
            for output in spellings {
                let ran = run(&output);
                assert!(
                    ran.status == 2 && ran.err.contains("also an input"),
                    "{command} to {output}: {}",
                    ran.err
                );
            }
            assert!(contents(&scratch) == before, "{command}");
        }
    }
}

fn on_games(
    command: &str,
    games: &[(&str, &'static [&'static str])],
) -> Vec<(String, &'static [&'static str])> {
    games.iter().map(|&(files, inputs)| (command.replace("FILES", files), inputs)).collect()
}

#[test]
fn record() {
    check("jsonl", &on_games("record FILES --length 0.1 -o OUT", &GAMES[..8]));
}

#[test]
fn render() {
    check("wav", &on_games("render FILES --length 0.1 -o OUT", &GAMES));
}

#[test]
fn export() {
    check("csv", &on_games("export FILES --length 0.1 -o OUT", &GAMES));
    check("mid", &on_games("export FILES -o OUT", &[GAMES[0], GAMES[5]]));
    check("sf2", &on_games("export FILES -o OUT", &GAMES[..1]));
}

#[test]
fn reports() {
    let others: [(&str, &[&str]); 11] = [
        ("compare game.X -i 0 --length 0.1 --against trace.X", &["game.X", "trace.X"]),
        ("compare game.X -i 0 --length 0.1 --against - <trace.X", &["trace.X"]),
        ("compare game.X -i 0 --length 0.1 --against /dev/stdin <trace.X", &["trace.X"]),
        ("compare game.X -i 0 --length 0.1 --against sound.X", &["sound.X"]),
        ("compare cd --against trace.X", &["cd/disc.cue", "cd/track.X"]),
        ("diff trace.X other.X", &["trace.X", "other.X"]),
        ("diff missing.X other.X", &["other.X"]),
        ("diff missing.X - <other.X", &["other.X"]),
        ("diff sound.X trace.X", &["sound.X", "trace.X"]),
        ("verify goldens roms", &["goldens/golden.X", "roms/game.X"]),
        ("verify goldens --exec 'cat trace.X'", &["goldens/golden.X", "trace.X"]),
    ];
    for option in ["--report", "--junit"] {
        let mut commands =
            on_games(&format!("compare FILES --length 0.1 {option} OUT"), &GAMES[..5]);
        commands.extend(on_games(&format!("FILES {option} OUT"), &others));
        check("dat", &commands);
    }
}

#[test]
fn a_file_in_a_folder_of_outputs() {
    let scratch = Scratch::new();
    scratch.run("render -i CD3 -o cd/1.wav").exits(0);
    scratch.write("cd/disc.cue", "FILE \"1.wav\" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n");
    scratch.run("record cd/disc.cue -o 1.jsonl").exits(0);
    scratch.write("out/0.jsonl.zst", DEMO);
    scratch.write("out/0.mid", DEMO);
    let before = contents(&scratch);
    for command in [
        "render 1.jsonl cd/disc.cue -o cd",
        "render 1.jsonl cd -o cd",
        "render cd/disc.cue -o cd",
        "record out/0.jsonl.zst -i 0 -o out",
        "export out/0.mid -i 0 --to midi -o out",
    ] {
        scratch.run(&format!("{command} --force")).fails_with("also an input");
    }
    assert!(contents(&scratch) == before);
}

#[test]
fn a_run_that_fails_before_it_has_opened_an_input_leaves_that_alone() {
    let scratch = with_inputs("dat");
    let before = contents(&scratch);
    scratch.run("compare game.dat --scenario missing --junit game.dat --force").exits(2);
    scratch.run("verify missing roms --report roms/game.dat --force").exits(2);
    assert!(contents(&scratch) == before);
}
