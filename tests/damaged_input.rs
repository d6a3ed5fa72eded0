//! Damaged files give a result or an error, never a panic.

use std::io::Cursor;
use std::path::Path;

use earwitness::engine::{Driver, File, Length, Setup};
use earwitness::gba::FRAME_CYCLES;
use earwitness::harness::{Library, Playback, Sound};
use earwitness::mp2k::Mp2k;
use earwitness::trace::{self, Encoding, EngineKind, Plain, Reader, Rules, Source, diff};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const RANDOM_SONGS: &[u8] = include_bytes!("../roms/gba/random.bin");
const SOUNDS: &[u8] = include_bytes!("../roms/apple2/sounds.hex");

fn damage(most: usize) -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec((any::<Index>(), any::<u8>()), 1..most)
}

fn damaged(bytes: &[u8], damage: &[(Index, u8)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (index, byte) in damage {
        *index.get_mut(&mut bytes) = *byte;
    }
    bytes
}

fn golden(name: &str) -> Reader {
    Reader::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("traces/{name}.jsonl.zst")))
        .unwrap()
}

/// Hears a source out. An error must say something.
fn hear(source: earwitness::Result<Box<dyn Source>>) -> Result<(), TestCaseError> {
    let playback = Playback {
        length: Some(earwitness::engine::Span::Cycles(40 * FRAME_CYCLES)),
        rate: Some(4_000),
        ..Playback::default()
    };
    let heard = source.and_then(|source| {
        let mut sound = Sound::of_trace(source, &[], &playback)?;
        while sound.read(&mut Vec::new())? {}
        Ok(())
    });
    prop_assert!(heard.err().is_none_or(|error| error.to_string().len() > 10));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn songs_on_each_native_driver(damage in damage(1_500), first in 0..100u32) {
        let bank = File::new("bank", [&RANDOM_SONGS[..24], &damaged(&RANDOM_SONGS[24..], &damage)].concat());
        for driver in ["firered", "golden-sun", "lost-age", "mono"] {
            let mut header = golden(&format!("{driver}/calls")).header().clone();
            header.options.clear();
            header.inputs[1] = bank.identity().unwrap();
            let game = Mp2k.reopen(&header, std::slice::from_ref(&bank), &Setup::default()).unwrap().unwrap();
            for song in first..first + 10 {
                hear(game.start(&song.to_string(), EngineKind::Native, Length::Endless))?;
            }
        }
    }

    #[test]
    fn pasted_hex(damage in damage(4)) {
        let text = damage.iter().map(|(index, byte)| (*index, b"0123456789ABCDEF \n"[usize::from(*byte) % 18]));
        let file = File::new("sounds.hex", damaged(SOUNDS, &text.collect::<Vec<_>>()));
        match Library::open(&[file], &Setup::default()) {
            Ok(library) => prop_assert!(library.entries().len() >= 6),
            Err(error) => prop_assert!(error.to_string().contains("sound") || error.to_string().contains("line")),
        }
    }

    /// Digits keep the text valid JSON, so only the seal can notice.
    #[test]
    fn a_trace_is_never_same(damage in damage(4)) {
        let mut text = Vec::new();
        trace::write(&mut golden("firered/calls"), None, Encoding::Plain, &mut text).unwrap();
        let seal = text[..text.len() - 1].iter().rposition(|&byte| byte == b'\n').unwrap();
        let digits: Vec<usize> = (0..seal).filter(|&at| text[at].is_ascii_digit()).collect();
        let mut changed = text.clone();
        damage.iter().for_each(|(index, byte)| changed[*index.get(&digits)] = b'0' + byte % 10);
        prop_assume!(changed != text);
        let open = |text: &[u8]| Reader::new("trace", Cursor::new(text.to_vec()));
        let compared = open(&changed).and_then(|mut changed| diff(&mut open(&text)?, &mut changed, &Rules::default(), &Plain));
        prop_assert!(compared.is_err());
        hear(open(&changed).map(|reader| Box::new(reader) as Box<dyn Source>))?;
    }
}
