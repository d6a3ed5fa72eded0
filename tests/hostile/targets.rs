//! What is done with arbitrary bytes. The fuzzers call these, and so do CI's seeded tests. Any
//! result or error is right; a panic, a hang or a large allocation is a fault.

use std::io::{self, Cursor, Write};
use std::sync::LazyLock;
use std::time::Duration;

use earwitness::Result;
use earwitness::apple2::{MachineOptions, ProgramOptions};
use earwitness::audio::Decoder;
use earwitness::cd::{SECTOR_BYTES, Sector};
use earwitness::cpu::arm::CoreKind;
use earwitness::cpu::mos6502::Model;
use earwitness::doom::DoomOptions;
use earwitness::duet;
use earwitness::engine::{
    Driver, Export, File, FromPowerOn, Game, Length, Overviews, Platform, Registry, Scenario,
    Setup, Span, StandIn,
};
use earwitness::gba::{FRAME_CYCLES, Gba, Machine, Rom};
use earwitness::harness::{Library, Playback, Sound};
use earwitness::mp2k::Mp2k;
use earwitness::opl::{Capture, Changes, Levels};
use earwitness::redguard::RedguardOptions;
use earwitness::report::{Filter, TextFormat};
use earwitness::trace::{
    Align, Criteria, Digested, EngineKind, Header, Level, Plain, Reader, Rules, Source, diff,
    for_each_event,
};

use crate::wad::Wad;

pub const DEMO_WAD: &[u8] = include_bytes!("../../roms/doom/demo.wad");
/// The bytes of a song bank ahead of its songs.
pub const BANK_HEADER: usize = 24;
pub const RANDOM_SONGS: &[u8] = include_bytes!("../../roms/gba/random.bin");
/// Splits an input that stands for several files.
pub const SEPARATOR: &[u8] = b"\0<next>\0";
const HEARD: Duration = Duration::from_millis(250);

/// Of each revision of MP2K, so that its native driver runs without a game.
const GOLDENS: [&[u8]; 3] = [
    include_bytes!("../../traces/firered/calls.jsonl.zst"),
    include_bytes!("../../traces/golden-sun/calls.jsonl.zst"),
    include_bytes!("../../traces/mono/calls.jsonl.zst"),
];
static HEADERS: LazyLock<[Header; 3]> =
    LazyLock::new(|| GOLDENS.map(|it| Reader::new("golden", it).unwrap().header().clone()));

fn parts<const N: usize>(mut data: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|_| {
        let end =
            data.windows(SEPARATOR.len()).position(|it| it == SEPARATOR).unwrap_or(data.len());
        let part = &data[..end];
        data = data.get(end + SEPARATOR.len()..).unwrap_or_default();
        part
    })
}

fn hear(source: Box<dyn Source>, time: Duration) -> Result<()> {
    let playback =
        Playback { length: Some(Span::Time(time)), rate: Some(8_000), ..Playback::default() };
    drain(Sound::of_trace(source, &[], &playback)?)
}

fn drain(mut sound: Sound) -> Result<()> {
    while sound.read(&mut Vec::new())? {}
    Ok(())
}

/// Runs an item briefly on each engine.
fn run(game: &dyn Game, id: &str, time: Duration) {
    for engine in [EngineKind::Emulated, EngineKind::Native] {
        let started = game.start(id, engine, Length::Cycles(game.clock().cycles(time)));
        let _ = started.and_then(|mut it| for_each_event(&mut *it, |_| Ok(())));
    }
}

/// Lists the files, and runs their first item for `time`.
fn open(files: &[File], setup: &Setup, time: Duration) -> Result<Library> {
    let library = Library::open(files, setup)?;
    for game in library.games() {
        let _ = (game.about(), game.abilities().overview.map(Overviews::overview));
    }
    if let Some(entry) = library.entries().first() {
        let _ = (entry.name(), entry.game.tags(&entry.id));
        run(entry.game, &entry.id, time);
    }
    Ok(library)
}

/// As [`open`], and measures and hears the first item too.
fn play(files: &[File], setup: &Setup) -> Result<Library> {
    let library = open(files, setup, HEARD)?;
    if let Some(entry) = library.entries().first() {
        let playback = Playback { length: Some(Span::Time(HEARD / 10)), ..Playback::default() };
        drain(Sound::of_entry(entry, &playback)?)?;
    }
    Ok(library)
}

fn following(text: &[u8]) -> Result<Setup> {
    Ok(Setup::default().with(Scenario::new(&File::new("scenario", text))?))
}

pub fn cartridge(data: &[u8]) -> Result<()> {
    open(&[File::new("game.gba", data)], &Setup::default(), HEARD / 4).map(drop)
}

/// A whole file, such as a zip; or a program, its tags, and a library's two, to be wrapped.
pub fn gsf(data: &[u8]) -> Result<()> {
    let [program, tags, library, library_tags] = parts(data);
    let files = if tags.is_empty() {
        vec![File::new("a.gsf", data)]
    } else {
        vec![
            File::new("a.minigsf", psf(program, tags)),
            File::new("b.gsflib", psf(library, library_tags)),
        ]
    };
    open(&files, &Setup::default(), HEARD / 25).map(drop)
}

pub fn psf(program: &[u8], tags: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(program).unwrap();
    let stream = encoder.finish().unwrap();
    let header = [0, stream.len() as u32, crc32fast::hash(&stream)].map(u32::to_le_bytes);
    [b"PSF\x22", header.as_flattened(), &stream, b"[TAG]", tags].concat()
}

/// A container's header, the index, and the start of both sides, which are otherwise blank.
pub fn disk(data: &[u8]) -> Result<()> {
    let [container, index, start] = parts(data);
    let side = |mark: &[u8], at: usize| {
        let mut image = [start, &vec![0; 143_360]].concat();
        image.splice(at..at, mark.iter().copied());
        [container, &image[..143_360]].concat()
    };
    let rooms = [("00.LFL", index), ("01.LFL", start)]
        .map(|(name, it)| File::new(name, it.iter().map(|byte| !byte).collect::<Vec<u8>>()));
    let setup = Setup::default().with(StandIn);
    let _ = open(&rooms, &setup, HEARD / 10);
    open(
        &[File::new("a.dsk", side(index, 142_080)), File::new("b.dsk", side(&[0x32, 0], 143_104))],
        &setup,
        HEARD / 10,
    )
    .map(drop)
}

/// As pasted text, and as a resource whose length and checksum are right.
pub fn resource(data: &[u8]) -> Result<()> {
    let setup = Setup::default().with(StandIn);
    let _ = open(&[File::new("a.hex", data)], &setup, HEARD);
    let [low, high] = (data.len() as u16).wrapping_add(4).to_le_bytes();
    let checksum = data.iter().fold(0, |sum, byte| sum ^ byte);
    open(&[File::new("a.bin", [&[low, high, 0, checksum], data].concat())], &setup, HEARD).map(drop)
}

const WALK: &[u8] = b"0 map MAP01\n1t goto 300 100\n2t save\n3t sector 0\n40t load\n80t exit\n81t continue\n82t exit\n83t continue\n84t continue";

fn walk(wads: &[File]) -> Result<()> {
    open(wads, &Setup::default(), HEARD)?;
    open(wads, &following(WALK)?, HEARD).map(drop)
}

fn over_demo(pwad: &Wad) -> [File; 2] {
    [File::new("demo.wad", DEMO_WAD), File::new("a.wad", pwad.bytes())]
}

pub fn wad(data: &[u8]) -> Result<()> {
    walk(&[File::new("a.wad", data)])
}

/// A PWAD over the demo, whose seeds are small maps of each form.
pub fn map(data: &[u8]) -> Result<()> {
    walk(&[File::new("demo.wad", DEMO_WAD), File::new("a.wad", data)])
}

pub fn musinfo(data: &[u8]) -> Result<()> {
    walk(&over_demo(&Wad::new().lump("MUSINFO", data)))
}

/// DMAPINFO, UMAPINFO, DEHACKED and a MAPINFO that is not read.
pub fn dmapinfo(data: &[u8]) -> Result<()> {
    let lumps = ["DMAPINFO", "UMAPINFO", "DEHACKED", "MAPINFO"].into_iter().zip(parts::<4>(data));
    walk(&over_demo(
        &lumps
            .filter(|it| !it.1.is_empty())
            .fold(Wad::new(), |wad, (name, text)| wad.lump(name, text)),
    ))
}

/// MUS or MIDI, and then a bank, on the DMX driver.
pub fn song(data: &[u8]) -> Result<()> {
    let [song, bank] = parts(data);
    let bank: Vec<u8> = bank.iter().chain(&[0]).copied().cycle().take(6_308).collect();
    let wad = Wad::iwad().lump("GENMIDI", bank).lump("D_A", song).bytes();
    let setup = Setup::default()
        .with(DoomOptions { opl3: data.len().is_multiple_of(2), ..DoomOptions::default() });
    let library = open(&[File::new("a.wad", wad)], &setup, 20 * HEARD)?;
    let exported = library
        .games()
        .map(|game| game.abilities().exports.unwrap().export(Export::Midi, &game.ids()));
    exported.flatten().flatten().try_for_each(|artifact| artifact.bytes.map(drop))
}

/// WAV, FLAC, Ogg or MP3.
pub fn recording(data: &[u8]) -> Result<()> {
    let decoder = || Decoder::new("a".to_owned(), Cursor::new(data.to_vec()));
    let (_, mut decoder) = (decoder()?.measure(), decoder()?);
    while decoder.read::<i16>(&mut Vec::new())? {}
    Ok(())
}

/// A cue sheet, bytes for its image, the two INI files, and a scenario.
pub fn cue(data: &[u8]) -> Result<()> {
    static LEAK: LazyLock<Vec<u8>> =
        LazyLock::new(|| (0..2).flat_map(|lba| Sector::new(lba, &[0; _]).scrambled()).collect());
    let [sheet, audio, system, world, scenario] = parts(data);
    let mut image = [audio, &LEAK].concat();
    image.resize(image.len().next_multiple_of(SECTOR_BYTES).max(8 * SECTOR_BYTES), 0);
    let others = [
        ("b.ogg", &include_bytes!("../data/tone.ogg")[..]),
        ("SYSTEM.INI", system),
        ("WORLD.INI", world),
    ];
    let is_wanted = |it: &(&str, &[u8])| {
        if it.0 == "b.ogg" {
            sheet.windows(5).any(|name| name == b"b.ogg")
        } else {
            !it.1.is_empty()
        }
    };
    let mut files = vec![File::new("a.cue", sheet), File::new("a.bin", image)];
    files.extend(others.into_iter().filter(is_wanted).map(|(name, bytes)| File::new(name, bytes)));
    play(
        &files,
        &following(scenario)
            .unwrap_or_default()
            .with(RedguardOptions { hashes: true, ..RedguardOptions::default() }),
    )
    .map(drop)
}

/// DRO, VGM or VGZ.
pub fn capture(data: &[u8]) -> Result<()> {
    let start = || {
        Ok::<_, earwitness::Error>(
            Box::new(Capture::new("a", Cursor::new(data.to_vec()))?) as Box<dyn Source>
        )
    };
    let changes = || start().map(|it| Changes::new(it, Levels::Compared));
    let _ = diff(&mut changes()?, &mut changes()?, &Rules::default(), &earwitness::opl::OplNames);
    hear(start()?, HEARD / 25)
}

/// On each system in turn, until one can follow it.
pub fn scenario(data: &[u8]) -> Result<()> {
    let setup = following(data)?;
    let disc = [
        File::new("a.cue", "FILE a BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00"),
        File::new("a", [0; SECTOR_BYTES]),
        File::new("WORLD.INI", include_bytes!("../../roms/redguard/WORLD.INI")),
    ];
    let sounds = File::new("a.hex", include_bytes!("../../roms/apple2/sounds.hex"));
    if [&[File::new("demo.wad", DEMO_WAD)][..], &[sounds], &disc]
        .iter()
        .any(|files| open(files, &setup, HEARD).is_ok())
    {
        return Ok(());
    }
    let mut header = HEADERS[data.len() % 3].clone();
    header.options = setup.get::<Scenario>().into_iter().map(Scenario::to_option).collect();
    Mp2k.reopen(&header, &[], &Setup::default())?.inspect(|game| run(&**game, Scenario::ID, HEARD));
    Ok(())
}

/// Two traces, which are compared; the first is also hashed, exported and heard.
pub fn rules(data: &[u8]) -> Result<()> {
    let criteria = Criteria::of_file(&File::new("rules", data))?;
    let golden = || Reader::new("golden", GOLDENS[0]);
    let rules = Rules { criteria, ..Rules::default() };
    diff(&mut golden()?, &mut golden()?, &rules, &*Registry::builtin().event_names(&HEADERS[0]))
        .map(drop)
}

pub fn trace(data: &[u8]) -> Result<()> {
    let [a, b] = parts(data);
    let read = |text: &[u8]| Reader::new("a", Cursor::new(text.to_vec()));
    let _ = read(b).and_then(|mut b| {
        diff(
            &mut read(a)?,
            &mut b,
            &Rules::default(),
            &*Registry::builtin()
                .event_names(&Header::new("gba", earwitness::trace::Timing::Frame)),
        )
    });
    for (level, align, tolerance_db) in [
        (Level::Audible, Align::Time, Some(-20.0)),
        (Level::Notes, Align::Time, None),
        (Level::Exact, Align::Order, None),
    ] {
        let criteria =
            Criteria { level, align, tolerance_db, lists_all: true, ..Criteria::default() };
        let timebase = Some(Gba.timebase());
        let (mut a, rules) = (read(a)?, Rules { criteria, timebase, ..Rules::default() });
        let event_names = Registry::builtin().event_names(a.header());
        let _ = read(b).and_then(|mut b| diff(&mut a, &mut b, &rules, &*event_names));
    }
    let (mut whole, clock) = (read(a)?, read(a)?.header().clock);
    let _ = diff(&mut Digested::new(&mut whole, clock), &mut read(a)?, &Rules::default(), &Plain);
    for (format, fields) in
        [(TextFormat::Text, 0), (TextFormat::Csv, 0), (TextFormat::Csv, 1), (TextFormat::Vcd, 0)]
    {
        let filter = Filter {
            fields: vec!["pitch".to_owned(); fields],
            time: Duration::ZERO..HEARD,
            ..Filter::default()
        };
        let _ = format.write(&mut read(a)?, &filter, &mut io::sink());
    }
    let _ = earwitness::harness::vgm(&mut read(a)?, None, &[], false);
    hear(Box::new(read(a)?), HEARD / 5)
}

/// Both cores, on a cartridge of these bytes that is also in both RAMs.
pub fn arm(data: &[u8]) -> Result<()> {
    for core in [CoreKind::Interpreter, CoreKind::Armv4tEmu] {
        let mut machine = Machine::new(Rom::new(data.to_vec())).with_core(core);
        for (offset, &word) in (0..).step_by(4).zip(data.as_chunks().0) {
            machine.poke(0x0200_0000 + offset, 4, u32::from_le_bytes(word));
            machine.poke(0x0300_0000 + offset, 4, u32::from_le_bytes(word));
        }
        // The length picks the memory and the instruction set. The arguments point at the hardware.
        let entry = [0x0800_0000, 0x0300_0000, 0x0200_0000, 0x0300_0000][data.len() / 2 % 4]
            + data.len() as u32 % 2;
        machine.begin_call(entry, &[0x0400_0060, 0x0400_00BC, 0x0400_0100, 0x0400_0200]);
        let _ = machine.run(FRAME_CYCLES / 4);
        let mut events = Vec::new();
        machine.take_events(&mut events);
        let header = Header::new("gba", earwitness::trace::Timing::Cycle);
        hear(Box::new(earwitness::trace::Events::new(header, events)), HEARD / 25)?;
    }
    Ok(())
}

/// Memory from $0000, on each processor.
pub fn mos6502(data: &[u8]) -> Result<()> {
    [Model::Nmos, Model::Cmos].into_iter().try_for_each(|cpu| {
        let setup = Setup::default()
            .with(ProgramOptions { load: vec![0], ..ProgramOptions::default() })
            .with(MachineOptions { cpu: Some(cpu), roms: Vec::new() });
        open(&[File::new("a.bin", data)], &setup, HEARD / 10).map(drop)
    })
}

/// A file in any container, such as WOZ, 2MG or AppleSingle. A second part goes to the start of a
/// flat image and to its catalog track, and a third to the start of a .nib.
pub fn apple2_file(data: &[u8]) -> Result<()> {
    let [container, sectors, nibbles] = parts(data);
    let mut file = container.to_vec();
    if !sectors.is_empty() {
        let mut image = sectors.to_vec();
        image.resize(17 * 4096, 0);
        image.extend(sectors);
        image.resize(143_360, 0);
        file.extend(image);
    } else if !nibbles.is_empty() {
        file.extend(nibbles.iter().chain(std::iter::repeat(&0xFF)).take(232_960));
    }
    let files = [File::new("a.dsk", file)];
    let booted = open(&files, &Setup::default().with(FromPowerOn), 3 * HEARD);
    open(&files, &Setup::default(), HEARD / 10).or(booted).map(drop)
}

/// A song on the native Electric Duet player, after its address and the cycle of a key.
pub fn duet(data: &[u8]) -> Result<()> {
    let [low, high, key, song @ ..] = data else { return Ok(()) };
    let song = duet::Song::new(song, u16::from_le_bytes([*low, *high]))?;
    let key = Some(u64::from(*key) << 12);
    assert!(duet::DuetToggles::new(song, key).is_sorted());
    Ok(())
}

/// Songs, voices and samples on each revision of the native MP2K driver.
pub fn mp2k(data: &[u8]) -> Result<()> {
    let [driver, song, songs @ ..] = data else { return Ok(()) };
    let bank = File::new("bank", [&RANDOM_SONGS[..BANK_HEADER], songs].concat());
    let mut header = HEADERS[usize::from(*driver) % 3].clone();
    header.options.clear();
    header.inputs[1] = bank.identity()?;
    let (Some(game), id) =
        (Mp2k.reopen(&header, &[bank], &Setup::default())?, (song % 110).to_string())
    else {
        return Ok(());
    };
    hear(game.start(&id, EngineKind::Native, Length::Endless)?, 2 * HEARD)?;
    let format = if driver & 0x80 == 0 { Export::Midi } else { Export::SoundFont };
    game.abilities().exports.unwrap().export(format, &[id]).map(drop)
}
