//! A driver for a made-up Apple II game, written outside the library. It registers itself, and
//! then lists, compares, records, verifies and renders: `cargo run --example chime`.
//!
//! The game's file is a signature, a 6502 player, and tunes. A tune is pairs of a count of toggles
//! and a delay between them, and ends with a count of 0.

use std::path::Path;

use earwitness::apple2::{Apple2, Emulation, Machine, RoutineCall, StopCondition};
use earwitness::audio::AudioFormat;
use earwitness::engine::{
    Driver, File, Game, Item, Length, Options, Platform, Registry, Setup, header_of,
};
use earwitness::harness::{
    CompareOptions, Library, Output, Playback, Sound, Verdict, Verification, compare,
};
use earwitness::trace::{
    self, Body, Encoding, End, EngineKind, Event, Events, Header, Kind, Source,
};
use earwitness::{Error, ErrorKind, Result};

const SIGNATURE: &[u8] = b"CHIME";
const DRIVER_NAME: &str = "Chime";
const PLAYER_ADDRESS: u16 = 0x0300;
const TUNE_ADDRESS: u16 = 0x0400;

/// The game's own code, with the cycles of each instruction.
#[rustfmt::skip]
const PLAYER: [u8; 28] = [
    0xA0, 0x00,       //       LDY #0        2
    0xB9, 0x00, 0x04, // note: LDA $0400,Y   4
    0xF0, 0x14,       //       BEQ done      2, or 3 if taken
    0x85, 0x00,       //       STA $00       3
    0xBE, 0x01, 0x04, // wave: LDX $0401,Y   4
    0xCA,             // wait: DEX           2
    0xD0, 0xFD,       //       BNE wait      3, or 2 at the end
    0xAD, 0x30, 0xC0, //       LDA $C030     4, of which the last toggles the speaker
    0xC6, 0x00,       //       DEC $00       5
    0xD0, 0xF3,       //       BNE wave      3, or 2 at the end
    0xC8, 0xC8,       //       INY, INY      4
    0x4C, 0x02, 0x03, //       JMP note      3
    0x60,             // done: RTS           6
];

/// The native model: the cycle of each toggle of `tune`, and the cycle at which it ends.
fn toggles(tune: &[u8], extra_cycles: u64) -> (Vec<u64>, u64) {
    let (mut now, mut toggles) = (2, Vec::new());
    for &[count, delay] in tune.as_chunks().0 {
        now += 4 + 2 + 3;
        for _ in 0..count {
            let turns = u64::from(delay.wrapping_sub(1)) + 1;
            now += 4 + 5 * turns - 1 + extra_cycles;
            toggles.push(now + 3);
            now += 4 + 5 + 3;
        }
        now += 4 + 3 - 1;
    }
    (toggles, now + 4 + 3 + 6)
}

/// The driver's own options.
#[derive(Clone, Copy, Debug, Default)]
struct ChimeOptions {
    /// Makes the native model wrong by this many cycles for each toggle, to show a difference.
    extra_cycles: u64,
}

impl Options for ChimeOptions {
    fn first_given(&self) -> Option<&'static str> {
        (self.extra_cycles > 0).then_some("extra_cycles")
    }
}

struct Chime;

impl Driver for Chime {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn accepts(&self) -> &'static str {
        "a Chime game"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let [file] = files else { return Ok(None) };
        if !file.head().starts_with(SIGNATURE) {
            return Ok(None);
        }
        setup.allow_only::<(ChimeOptions,)>("a Chime game")?;
        let Some((player, tunes)) = file.bytes()?[SIGNATURE.len()..].split_at_checked(PLAYER.len())
        else {
            return Err(Error::new("the player is cut short").at(file.path().display()));
        };
        let tunes = tunes.split(|&byte| byte == 0).filter(|tune| !tune.is_empty());
        let (player, tunes) = (player.to_vec(), tunes.map(<[u8]>::to_vec).collect());
        Ok(Some(Box::new(ChimeGame {
            file: file.clone(),
            player,
            tunes,
            options: setup.options(),
        })))
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        match File::find_all(files, &header.inputs) {
            Some(found) if header.driver.as_deref() == Some(DRIVER_NAME) => {
                self.open(&found, &Setup::default())
            }
            _ => Ok(None),
        }
    }
}

struct ChimeGame {
    file: File,
    player: Vec<u8>,
    tunes: Vec<Vec<u8>>,
    options: ChimeOptions,
}

impl ChimeGame {
    fn tune(&self, id: &str) -> Result<&[u8]> {
        let tune = id.parse().ok().and_then(|number: usize| self.tunes.get(number));
        let missing = || Error::of_kind(ErrorKind::NoSuchItem, format!("there is no tune `{id}`"));
        tune.map(Vec::as_slice).ok_or_else(missing)
    }
}

impl Game for ChimeGame {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn driver(&self) -> String {
        DRIVER_NAME.to_owned()
    }

    fn ids(&self) -> Vec<String> {
        (0..self.tunes.len()).map(|number| number.to_string()).collect()
    }

    fn item(&self, id: &str, _loops: u32) -> Result<Item> {
        Ok(Item { cycles: toggles(self.tune(id)?, 0).1, looping: None })
    }

    fn check_engine(&self, _: EngineKind) -> Result<()> {
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        let (tune, cut) = (self.tune(id)?, length.cycles());
        let header = header_of(self, id, engine, &[Kind::Toggle], [&self.file])?;
        let header = Header { options: length.to_options(), ..header };
        let (toggles, last_cycle) = toggles(tune, self.options.extra_cycles);
        if engine == EngineKind::Emulated {
            let call = RoutineCall::new(PLAYER_ADDRESS)
                .with_load(PLAYER_ADDRESS, &self.player[..])
                .with_load(TUNE_ADDRESS, [tune, &[0]].concat());
            let stop =
                cut.map_or(StopCondition::ReturnedBy(2 * last_cycle), StopCondition::AtCycle);
            return Ok(Box::new(Emulation::new(header, Machine::new(), vec![call], stop)));
        }
        let kept = toggles.into_iter().take_while(move |&t| cut.is_none_or(|cut| t < cut));
        let end = End { t: cut.or(Some(last_cycle)), is_final: cut.is_none(), ..End::default() };
        Ok(Box::new(Events::new(header, kept.map(|t| Event::at(t, Body::Toggle))).ending(end)))
    }
}

fn run(folder: &Path) -> Result<()> {
    let tunes: &[u8] = &[200, 190, 250, 150, 0, 120, 100, 120, 126, 240, 150, 0];
    let game = File::new("doorbell.chime", [SIGNATURE, &PLAYER, tunes].concat());
    let files = [game];
    let registry = Registry::builtin().with_driver(&Chime);
    let library = Library::open_in(&registry, &files, &Setup::default())?;
    let mut verification = Verification::new(files.to_vec());
    verification.registry = registry.clone();

    for entry in library.entries() {
        let id = &entry.id;
        let seconds = entry.game.clock().seconds(entry.game.item(id, 1)?.cycles);
        println!("tune {id} lasts {seconds:.3} s");

        let outcome = compare(&entry, Length::DEFAULT, None)?;
        println!(
            "  {} in {} events against the {}",
            Verdict::of(&outcome),
            outcome.events,
            outcome.reference
        );
        assert_eq!(Verdict::of(&outcome), Verdict::Same);

        let golden = folder.join(format!("{id}.jsonl.zst"));
        let mut original = entry.start(Some(EngineKind::Emulated), Length::DEFAULT)?;
        Output::new(&golden, false, &[])?
            .write(|file| trace::write(&mut original, None, Encoding::Zstd, file))?;
        let result = verification.verify(&golden, CompareOptions::default());
        println!("  its golden is {} on {} engines", result.verdict(), result.outcomes.len());
        assert_eq!((result.verdict(), result.outcomes.len()), (Verdict::Same, 2));

        let mut sound = Sound::of_entry(&entry, &Playback::default())?;
        let (labels, wav) = (sound.labels().clone(), folder.join(format!("{id}.wav")));
        let samples = Output::new(&wav, false, &[])?
            .write(|file| AudioFormat::Wav.write(file, &labels, |pcm| sound.read(pcm)))?;
        println!("  it renders to {samples} samples");
        assert!(samples.abs_diff((seconds * f64::from(labels.rate)) as u64) <= 1);
    }

    let slow = Setup::default().with(ChimeOptions { extra_cycles: 1 });
    let library = Library::open_in(&registry, &files, &slow)?;
    let outcome = compare(&library.entry("0")?, Length::DEFAULT, None)?;
    let divergence = outcome.divergence.ok_or(Error::new("a wrong model was not noticed"))?;
    println!("with a wrong model, {}", divergence.summary);
    Ok(())
}

fn main() -> Result<()> {
    run(tempfile::tempdir()?.path())
}
