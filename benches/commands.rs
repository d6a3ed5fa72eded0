//! Every command on every system, small and large, through the command line and the library. It
//! prints the table in `docs/evidence.md`. The inputs are in `EARWITNESS_CORPUS`, or made here.

mod support;

use std::hint::black_box;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use earwitness::audio::AudioFormat;
use earwitness::engine::{File, Length, Overviews, Scenario, Setup, Span};
use earwitness::harness::{
    CompareOptions, Comparison, Entry, Library, Playback, Sound, StoredTrace, Verdict, Verification,
};
use earwitness::report::{Filter, TextFormat};
use earwitness::trace::{self, Encoding};
use support::least_of;

const GOLDEN: &str = "golden.jsonl.zst";
const SECONDS: [u64; 2] = [30, 300];

struct Case {
    system: &'static str,
    files: Vec<PathBuf>,
    scenario: Option<PathBuf>,
    id: &'static str,
}

impl Case {
    fn open(&self) -> Library {
        let files: Vec<File> = self.files.iter().map(|path| File::open(path).unwrap()).collect();
        let scenario =
            self.scenario.as_ref().map(|path| Scenario::new(&File::open(path).unwrap()).unwrap());
        Library::open(&files, &Setup::default().with_some(scenario)).unwrap()
    }

    fn with_entry(&self, work: impl FnOnce(&Entry)) {
        work(&self.open().entry(self.id).unwrap());
    }

    /// The command line's arguments for `command`, and the same work as library calls.
    fn job(&self, command: &str, seconds: u64) -> (String, Box<dyn Fn() + '_>) {
        let time = Duration::from_secs(seconds);
        let length = move |entry: &Entry| Length::Cycles(entry.game.clock().cycles(time));
        let files =
            self.files.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" ");
        let scenario = self
            .scenario
            .as_ref()
            .map(|path| format!(" --scenario {}", path.display()))
            .unwrap_or_default();
        let item = format!("{files}{scenario} -i {} --length {seconds}", self.id);
        let golden = || StoredTrace::open(Path::new(GOLDEN)).unwrap();
        let render = move |format: AudioFormat| {
            self.with_entry(|entry| {
                let playback = Playback { length: Some(Span::Time(time)), ..Playback::default() };
                let mut sound = Sound::of_entry(entry, &playback).unwrap();
                format
                    .write(Cursor::new(Vec::new()), &sound.labels().clone(), |pcm| sound.read(pcm))
                    .unwrap();
            })
        };
        let is_emulated = self.open().games().all(|game| game.platform().is_emulated());
        match command {
            "list" => (format!("list {files}"), Box::new(move || self.list())),
            "record" => (
                format!("record {item} -o {GOLDEN} --force"),
                Box::new(move || {
                    self.with_entry(|entry| {
                        trace::write(
                            &mut *entry.start(None, length(entry)).unwrap(),
                            None,
                            Encoding::Zstd,
                            io::sink(),
                        )
                        .unwrap();
                    })
                }),
            ),
            "compare" if is_emulated => (
                format!("compare {item}"),
                Box::new(move || {
                    self.with_entry(|entry| {
                        Comparison::of_engines(entry, length(entry))
                            .run(CompareOptions::default())
                            .unwrap();
                    })
                }),
            ),
            "compare" => (
                format!("compare {item} --against {GOLDEN}"),
                Box::new(move || {
                    self.with_entry(|entry| {
                        Comparison::against(entry, &golden(), length(entry))
                            .run(CompareOptions::default())
                            .unwrap();
                    })
                }),
            ),
            "verify" => (
                format!("verify {GOLDEN} {files}"),
                Box::new(move || {
                    let verification = Verification::new(
                        self.files.iter().map(|path| File::open(path).unwrap()).collect(),
                    );
                    assert_eq!(
                        verification.verify(Path::new(GOLDEN), CompareOptions::default()).verdict(),
                        Verdict::Same
                    );
                }),
            ),
            "diff" => (
                format!("diff {GOLDEN} {GOLDEN}"),
                Box::new(move || {
                    drop(
                        Comparison::between(&golden(), &golden())
                            .run(CompareOptions::default())
                            .unwrap(),
                    )
                }),
            ),
            "render WAV" => (
                format!("render {item} -o a.wav --force"),
                Box::new(move || render(AudioFormat::Wav)),
            ),
            "render FLAC" => (
                format!("render {item} -o a.flac --force"),
                Box::new(move || render(AudioFormat::Flac)),
            ),
            _ => (
                format!("export {GOLDEN} -o a.csv --force"),
                Box::new(|| {
                    let mut source = earwitness::harness::open_trace(Path::new(GOLDEN)).unwrap();
                    TextFormat::Csv
                        .write(&mut *source, &Filter::default(), &mut io::sink())
                        .unwrap();
                }),
            ),
        }
    }

    fn list(&self) {
        let library = Self { scenario: None, files: self.files.clone(), ..*self }.open();
        library.entries().iter().for_each(|entry| drop(black_box(entry.game.item(&entry.id, 1))));
        for game in library.games() {
            drop(black_box(game.abilities().overview.map(Overviews::overview)));
        }
    }
}

/// Files of our own for the two systems that have no public input.
fn write_inputs() {
    let write = |name: &str, text: &[u8]| std::fs::write(name, text).unwrap();
    write("sounds.hex", include_bytes!("../roms/apple2/sounds.hex"));
    let starts: Vec<String> =
        (0..100).map(|n| format!("{} start {}\n", 3 * n, [104, 39, 101][n % 3])).collect();
    write("apple.txt", starts.concat().as_bytes());
    let sample =
        |n: u32| ((n % 370 * 50 + (n.wrapping_mul(2_654_435_761) >> 23)) as i16).to_le_bytes();
    write("disc.bin", &(0..2 * 44_100 * SECONDS[1] as u32).flat_map(sample).collect::<Vec<u8>>());
    write("disc.cue", b"FILE disc.bin BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00");
}

fn main() {
    let corpus = std::env::var_os("EARWITNESS_CORPUS").expect("EARWITNESS_CORPUS names no folder");
    let (corpus, folder) =
        (Path::new(&corpus).canonicalize().unwrap(), tempfile::tempdir().unwrap());
    std::env::set_current_dir(folder.path()).unwrap();
    write_inputs();
    let cases = [
        Case { system: "GBA", files: vec![corpus.join("ruby.gba")], scenario: None, id: "365" },
        Case {
            system: "Apple II",
            files: vec!["sounds.hex".into()],
            scenario: Some("apple.txt".into()),
            id: Scenario::ID,
        },
        Case {
            system: "Doom",
            files: vec![corpus.join("doom/freedoom2.wad")],
            scenario: None,
            id: "D_SHAWN",
        },
        Case { system: "CD", files: vec!["disc.cue".into()], scenario: None, id: "1" },
    ];
    println!(
        "| Command | Size | {} |\n|{}",
        cases.each_ref().map(|it| it.system).join(" | "),
        "---|".repeat(6)
    );
    let commands =
        ["record", "compare", "verify", "diff", "render WAV", "render FLAC", "export CSV"];
    let rows =
        SECONDS.into_iter().flat_map(|seconds| commands.map(|command| (command, Some(seconds))));
    for (command, seconds) in [("list", None)].into_iter().chain(rows) {
        let cell = |case: &Case| {
            let run = |command: &str| {
                let arguments = case.job(command, seconds.unwrap_or(1)).0;
                let mut line = Command::new(env!("CARGO_BIN_EXE_earwitness"));
                line.args(arguments.split(' ')).args(["--jobs", "1"]);
                move || line.output().map(|it| assert!(it.status.success(), "{arguments}")).unwrap()
            };
            run("record")();
            let (line, library) =
                (std::cell::RefCell::new(run(command)), case.job(command, seconds.unwrap_or(1)).1);
            let [line, library] = least_of(2, [&|| line.borrow_mut()(), &*library]);
            format!("{:.0} / {:.0}", 1000.0 * line, 1000.0 * library)
        };
        let size = seconds.map_or("all".to_owned(), |seconds| format!("{seconds} s"));
        println!("| `{command}` | {size} | {} |", cases.each_ref().map(cell).join(" | "));
    }
}
