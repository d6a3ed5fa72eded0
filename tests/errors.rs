//! A program can tell errors apart by their kind, without reading their messages.

use std::io::Cursor;
use std::time::Duration;

use earwitness::apple2::{Apple2Options, ProgramOptions};
use earwitness::engine::{File, Length, Registry, Setup};
use earwitness::harness::{
    CompareOptions, Library, Output, Playback, Port, Program, Sound, Verdict, Verification,
    compare, verify_port,
};
use earwitness::trace::{EngineKind, Events, Header, IntoEvents, Kind, Reader, Source};
use earwitness::{ErrorKind, Result};

const GOLDEN: &str = "traces/apple2/8.jsonl.zst";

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

    // JMP $F000, where the substitute ROM has nothing.
    let program =
        Setup::default().with(ProgramOptions { load: vec![0x300], ..ProgramOptions::default() });
    let crashes = open(&[0x4C, 0x00, 0xF0], &program).unwrap();
    assert_eq!(
        kind(crashes.entry("0").unwrap().start(None, Length::DEFAULT)),
        ErrorKind::Emulation
    );

    assert_eq!(kind(Reader::new("trace", Cursor::new("{"))), ErrorKind::InvalidInput);
    let next_format = Cursor::new(r#"{"earwitness":2}"#);
    assert_eq!(kind(Reader::new("trace", next_format)), ErrorKind::Unsupported);
    let no_driver = [&demo[..0xC0], &[0; 0x1000]].concat();
    assert_eq!(kind(open(&no_driver, &none)), ErrorKind::NotRecognised);
    assert_eq!(kind(Output::new("Cargo.toml".as_ref(), false, &[])), ErrorKind::OutputRefused);
    let port = Program {
        command: "exit 3".into(),
        timeout: Duration::from_mins(1),
        registry: Registry::builtin(),
    };
    let result = verify_port(GOLDEN.as_ref(), &port, CompareOptions::default());
    assert_eq!(result.error.unwrap().kind(), ErrorKind::PortFailed);
}

#[test]
fn values_that_the_command_line_refuses_are_refused_here_too() {
    let demos = Library::open(&[], &Setup::default()).unwrap();
    let song = demos.entry("0").unwrap();
    assert_eq!(kind(song.start(Some(EngineKind::Foreign), Length::DEFAULT)), ErrorKind::Usage);
    for playback in [
        Playback { rate: Some(0), ..Playback::default() },
        Playback { volume: Some(f32::NAN), ..Playback::default() },
    ] {
        assert_eq!(kind(Sound::of_entry(&song, &playback)), ErrorKind::Usage);
    }
}

#[test]
fn a_verification_refuses_an_option_that_it_would_ignore() {
    let mut verification = Verification::default();
    verification.setup = Setup::default().with(Apple2Options { pal: true });
    let result = verification.verify(GOLDEN.as_ref(), CompareOptions::default());
    assert_eq!(result.error.unwrap().kind(), ErrorKind::Usage);
}

#[test]
fn a_golden_says_whether_its_platform_or_its_driver_is_not_registered() {
    let mut verification = Verification::default();
    verification.registry = Registry::empty();
    let result = verification.verify(GOLDEN.as_ref(), CompareOptions::default());
    assert_eq!(result.error.unwrap().kind(), ErrorKind::NotRecognised);

    verification.registry = Registry::empty().with_platform(&earwitness::apple2::Apple2);
    let result = verification.verify(GOLDEN.as_ref(), CompareOptions::default());
    assert_eq!(result.verdict(), Verdict::Skipped);
    assert!(result.remarks[0].contains("no driver of `apple2` is registered"));
}

#[test]
fn a_port_that_copies_the_goldens_header_is_still_foreign() {
    struct Replay;
    impl Port for Replay {
        fn play(&self, golden: &Header) -> Result<Box<dyn Source>> {
            let trace = Reader::new(GOLDEN, Cursor::new(std::fs::read(GOLDEN)?))?;
            let events = trace.events().collect::<Result<Vec<_>>>()?;
            Ok(Box::new(Events::new(golden.clone(), events)))
        }
    }
    let result = verify_port(GOLDEN.as_ref(), &Replay, CompareOptions::default());
    assert_eq!(result.verdict(), Verdict::Same);
    assert_eq!(result.outcomes[0].candidate, EngineKind::Foreign);
}
