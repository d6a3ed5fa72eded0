//! Public Apple II programs and disks, and a freely licensed ROM.

use earwitness::apple2::{MachineOptions, ProgramOptions};
use earwitness::cpu::mos6502::Model;
use earwitness::engine::{File, FromPowerOn, Length, Scenario, Setup};
use earwitness::harness::Library;
use earwitness::trace::{Body, for_each_event};

fn file(name: &str) -> File {
    File::open(&crate::path(&format!("apple2/{name}"))).unwrap()
}

/// The cycles of the toggles in the first 40 s or so.
fn toggles(files: &[File], setup: &Setup) -> Vec<u64> {
    let library = Library::open(files, setup).unwrap();
    let mut run = library.entries()[0].start(None, Length::Cycles(40_000_000)).unwrap();
    run.header().check_whole().unwrap();
    let mut cycles = Vec::new();
    for_each_event(&mut *run, |event| {
        cycles.extend(event.t.filter(|_| event.body == Body::Toggle));
        Ok(())
    })
    .unwrap();
    cycles
}

/// A file under `mame/` has the cycle of each toggle on MAME, counted from the first, one to a line.
fn assert_as_on_mame(name: &str, ours: &[u64]) {
    let theirs = file(&format!("mame/{name}.txt"));
    let theirs: Vec<u64> = theirs.text().unwrap().lines().map(|it| it.parse().unwrap()).collect();
    let ours: Vec<u64> = ours.iter().map(|cycle| cycle - ours[0]).collect();
    assert!(ours.len() > 100 && theirs.starts_with(&ours), "{name}");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn booted_disks_toggle_as_on_mame() {
    for name in ["rr.woz", "second_d1.dsk", "monster_splash.dsk"] {
        let setup = Setup::default().with(FromPowerOn);
        assert_as_on_mame(name, &toggles(&[file(&format!("disks/{name}"))], &setup));
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn programs_toggle_as_on_mame() {
    for (name, load) in [("TINY", 0x1000), ("BOOP", 0x1000), ("TEST_PQ", 0x0C00)] {
        let setup =
            Setup::default().with(ProgramOptions { load: vec![load], ..ProgramOptions::default() });
        assert_as_on_mame(name, &toggles(&[file(&format!("programs/{name}"))], &setup));
    }
}

fn typing(text: &str, from_seconds: f64) -> Scenario {
    let line = |(index, key): (usize, u8)| {
        format!("{:.1} key {key:#x}\n", from_seconds + index as f64 / 5.0)
    };
    Scenario::new(&File::new("keys", text.bytes().enumerate().map(line).collect::<String>()))
        .unwrap()
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn prodos_boots_to_its_menu_and_starts_what_is_chosen() {
    let setup = Setup::default().with(FromPowerOn).with(typing("\r", 15.0));
    let library = Library::open(&[file("disks/ProDOS_2_4_2.dsk")], &setup).unwrap();
    // The first file is in BASIC, so the menu loads BASIC.SYSTEM, which needs the real ROM.
    let failure =
        library.entries()[0].start(None, Length::Cycles(40_000_000)).err().unwrap().to_string();
    let cycle = failure.strip_prefix("emulated engine, cycle ").and_then(|it| it.split(':').next());
    assert!(
        cycle.unwrap().parse::<u64>().unwrap() > 15_000_000 && failure.contains("--rom FILE"),
        "{failure}"
    );
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn a_basic_program_can_be_typed_into_another_rom() {
    let setup = Setup::default()
        .with(FromPowerOn)
        .with(MachineOptions { cpu: Some(Model::Cmos), roms: vec![file("apple2a.rom")] })
        .with(typing("10 FOR I=1 TO 25\r20 POKE 49200,0\r30 NEXT I\rRUN\r", 1.0));
    assert_eq!(toggles(&[file("disks/rr.woz")], &setup).len(), 25);
}
