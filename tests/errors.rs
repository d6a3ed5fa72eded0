//! A program can tell errors apart by their kind, without reading their messages.

use std::io::Cursor;
use std::time::Duration;

use earwitness::apple2::{Apple2Options, ProgramOptions};
use earwitness::engine::{File, Length, Registry, Setup};
use earwitness::harness::{CompareOptions, Library, Output, Program, compare, verify_port};
use earwitness::trace::{EngineKind, IntoEvents, Kind, Reader};
use earwitness::{ErrorKind, Result};

#[track_caller]
fn kind<T>(result: Result<T>) -> ErrorKind {
    result.err().expect("there is no error").kind()
}

#[test]
fn each_sort_of_failure_has_its_kind() {
    let (none, demo) = (Setup::default(), include_bytes!("../roms/gba/demo.gba"));
    let open = |bytes: &[u8], setup: &Setup| Library::open(&[File::new("file", bytes)], setup);
    assert_eq!(kind(open(b"a shopping list", &none)), ErrorKind::NotRecognised);
    assert_eq!(
        kind(open(demo, &Setup::default().with(Apple2Options { pal: true }))),
        ErrorKind::Usage
    );
    assert_eq!(
        kind(Library::open_in(&Registry::empty(), &[File::new("a", demo)], &none)),
        ErrorKind::NotRecognised
    );

    let demos = Library::open(&[], &none).unwrap();
    assert_eq!(kind(demos.entry("7777")), ErrorKind::NoSuchItem);
    let song = demos.entry("D_RUNNIN").unwrap();
    assert_eq!(
        kind(song.start(Some(EngineKind::Emulated), Length::DEFAULT)),
        ErrorKind::Unsupported
    );
    assert_eq!(kind(song.start(None, Length::Loops(1_000_000))), ErrorKind::Limit);
    assert_eq!(kind(compare(&song, Length::DEFAULT, Some(&[Kind::Mix]))), ErrorKind::NotComparable);

    // JMP $F000, where there is no ROM.
    let program = Setup::default().with(ProgramOptions { load: Some(0x300), entry: None });
    let crashes = open(&[0x4C, 0x00, 0xF0], &program).unwrap();
    let run = crashes.entry("0").unwrap().start(None, Length::DEFAULT).unwrap();
    assert_eq!(kind(run.events().collect::<Result<Vec<_>>>()), ErrorKind::Emulation);

    assert_eq!(kind(Reader::new("trace", Cursor::new("{"))), ErrorKind::InvalidInput);
    assert_eq!(kind(Output::new("Cargo.toml".as_ref(), false, &[])), ErrorKind::OutputRefused);
    let port = Program {
        command: "exit 3".into(),
        timeout: Duration::from_mins(1),
        registry: Registry::builtin(),
    };
    let result =
        verify_port("traces/apple2/8.jsonl.zst".as_ref(), &port, CompareOptions::default());
    assert_eq!(result.error.unwrap().kind(), ErrorKind::PortFailed);
}
