//! The native DMX driver against Chocolate Doom's, and the readers of captures on real ones.

use std::fmt::Write as _;

use earwitness::doom::DoomOptions;
use earwitness::engine::{File, Length, Setup};
use earwitness::harness::{CompareOptions, Comparison, Library, StoredTrace};
use earwitness::trace::Body;
use sha2::{Digest, Sha256};

use crate::{path, read};

/// A row is a song, its writes in one pass, and the start of the SHA-256 of those writes, each as
/// a line `tick addr value`. Returns the number of rows.
fn check(table: &str, opl3: bool) -> usize {
    let table = String::from_utf8(read(&format!("doom/{table}.tsv"))).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    for row in &rows {
        let id = row[0].strip_suffix(".mus");
        let names = ["doom/freedoom1.wad".to_owned()]
            .into_iter()
            .chain(id.map(|_| format!("doom/mus/{}", row[0])));
        let files: Vec<File> = names.map(|name| File::open(&path(&name)).unwrap()).collect();
        let library = Library::open(
            &files,
            &Setup::default().with(DoomOptions { opl3, ..DoomOptions::default() }),
        )
        .unwrap();
        let mut run =
            library.entry(id.unwrap_or(row[0])).unwrap().start(None, Length::Loops(1)).unwrap();
        let (mut events, mut text) = (Vec::new(), String::new());
        while run.advance(&mut events).unwrap().is_none() {}
        for event in &events {
            let Body::Write(write) = event.body else { panic!("{event:?}") };
            writeln!(text, "{} {} {}", write.tick.unwrap(), write.addr, write.value).unwrap();
        }
        let digest = hex::encode(&Sha256::digest(text)[..8]);
        assert_eq!([row[0], &events.len().to_string(), &digest], row[..]);
    }
    rows.len()
}

#[test]
#[ignore = "needs the corpus"]
fn every_song_matches_write_for_write() {
    assert_eq!(
        [check("freedoom1", false), check("freedoom1-opl3", true), check("mus", false)],
        [32, 32, 30]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn real_captures_are_read_to_their_ends() {
    for name in
        ["doofus.dro", "dro_v2.dro", "samurai.dro", "YsBattle.vgm", "BeyondSN.vgm", "Sonic.vgz"]
    {
        let capture = StoredTrace::open(&path(&format!("doom/captures/{name}"))).unwrap();
        let outcome =
            Comparison::between(&capture, &capture).run(CompareOptions::default()).unwrap();
        assert!(outcome.notes > Some(100) && outcome.seconds > Some(10.0), "{name}");
    }
}
