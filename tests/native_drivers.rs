//! The native drivers, driven from bytes, give the same events as the harness does.

use earwitness::doom::{ChannelMessage, DmxPlayer, DmxScore, DmxSettings, Genmidi, read_lump};
use earwitness::duet::{DuetToggles, Song};
use earwitness::scumm::{NoiseTable, SoundToggles, TimingTable, parse_hex};
use earwitness::trace::{Body, End, Event, Reader, for_each_event};

const WAD: &[u8] = include_bytes!("../roms/doom/demo.wad");

fn player() -> DmxPlayer {
    let bank = Genmidi::parse(&read_lump(WAD, "genmidi").unwrap()).unwrap();
    DmxPlayer::new(bank, DmxSettings::default())
}

/// The trace that the command line records for a demo item.
fn record(item: &str) -> (Vec<Event>, End) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.jsonl");
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_earwitness"))
        .args(["record", "-i", item, "-o"])
        .arg(&path)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let (mut reader, mut events) = (Reader::open(&path).unwrap(), Vec::new());
    let end = for_each_event(&mut reader, |event| {
        events.push(event.clone());
        Ok(())
    });
    (events, end.unwrap())
}

#[test]
fn the_dmx_player_makes_the_writes_of_a_recorded_song() {
    let mut player = player();
    let mut writes: Vec<_> = player.take_writes().map(|write| (0, write)).collect();
    for event in DmxScore::parse(&read_lump(WAD, "D_DM2TTL").unwrap()).unwrap().events {
        player.send(event.channel, event.message);
        writes.extend(player.take_writes().map(|write| (event.micros, write)));
    }
    let (events, _) = record("D_DM2TTL");
    let recorded = events.iter().filter_map(|event| match event.body {
        Body::Write(write) => Some((event.t?, (write.addr as u16, write.value as u8))),
        _ => None,
    });
    assert_eq!(writes, recorded.collect::<Vec<_>>());
}

#[test]
fn the_dmx_player_ignores_bits_that_midi_has_no_room_for() {
    let writes = |channel, byte, wheel| {
        let mut player = player();
        player.send(channel, ChannelMessage::Program(byte));
        player.send(channel, ChannelMessage::Controller { number: 7, value: byte });
        player.send(channel, ChannelMessage::Press { key: byte, velocity: byte });
        player.send(channel, ChannelMessage::Bend(wheel));
        player.send(channel, ChannelMessage::Release { key: byte });
        player.take_writes().collect::<Vec<_>>()
    };
    assert_eq!(writes(255, 255, 0xFFFF), writes(15, 127, 0x3FFF));
}

#[test]
fn the_wrong_bytes_are_an_error() {
    assert!(read_lump(b"MUS\x1A", "WAD").is_err());
    assert!(read_lump(WAD, "D_ABSENT").is_err());
    assert!(Genmidi::parse(b"#OPL_II#").is_err());
    assert!(DmxScore::parse(WAD).is_err());
    assert!(parse_hex("no bytes here").unwrap().is_empty());
}

#[test]
fn sound_toggles_are_those_of_the_emulated_routine() {
    let sounds = parse_hex(include_str!("../roms/apple2/sounds.hex")).unwrap();
    let noise = sounds.into_iter().find(|sound| sound.number == Some(105)).unwrap().resource;
    let mut toggles = SoundToggles::new(noise, TimingTable::DEFAULT, NoiseTable::stand_in());
    let (events, end) = record("105");
    assert!(toggles.by_ref().eq(events.iter().filter_map(|event| event.t)));
    assert_eq!(Some(toggles.now()), end.t);
}

#[test]
fn a_duet_song_may_lack_its_end_mark_and_a_key_ends_it() {
    let play = |bytes: &[u8], key| {
        let mut toggles = DuetToggles::new(Song::new(bytes, 0x2000).unwrap(), key);
        (toggles.by_ref().count(), toggles.now())
    };
    let whole = play(&[2, 40, 60, 0, 0, 0], None);
    assert!(whole.0 > 500);
    assert_eq!(play(&[2, 40, 60], None), whole);
    assert_eq!(play(&[2, 40, 60, 0], None), whole);
    assert!((1_000..1_100).contains(&play(&[2, 40, 60], Some(1_000)).1));
    for (bytes, address) in
        [(&[2, 40][..], 0x2000), (&[], 0x2000), (b"A text", 0x2000), (&[2, 40, 60], 0xBFFC)]
    {
        assert!(Song::new(bytes, address).is_err());
    }
}
