//! Runs with more toggles than are kept between a program's first run and its trace.

use earwitness::engine::{File, Length, Setup};
use earwitness::harness::Library;
use earwitness::trace::for_each_event;

#[test]
fn no_toggle_is_lost_or_moved() {
    const TOGGLES: u64 = 17_000_000;
    // WAIT(255), and then a toggle every 7 cycles for ever.
    let program = File::new("a#060300", b"\xA9\xFF\x20\xA8\xFC\x2C\x30\xC0\xB0\xFB");
    let library = Library::open(&[program], &Setup::default()).unwrap();
    let first = 2 + 166_018 + 3;
    let end = first + 7 * TOGGLES;
    let mut run = library.entries()[0].start(None, Length::Cycles(end)).unwrap();
    let mut next = first;
    for_each_event(&mut *run, |event| {
        assert_eq!(event.t, Some(next));
        next += 7;
        Ok(())
    })
    .unwrap();
    assert_eq!(next, end);
}
