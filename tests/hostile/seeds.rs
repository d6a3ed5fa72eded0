//! Each target, with inputs that it reads without an error, from which others are made.

use std::io::{Cursor, Write};

use earwitness::audio::{AudioFormat, Labels};
use earwitness::engine::{File, Length, Setup};
use earwitness::harness::{Library, vgm};
use earwitness::trace::{self, Digested, Encoding, Source};

use crate::disks::{self, TONE};
use crate::targets::{self, BANK_HEADER, DEMO_WAD, RANDOM_SONGS, SEPARATOR, psf};
use crate::wad::{Form, Nodes, Thing, Wad};

const DEMO: &[u8] = include_bytes!("../../roms/gba/demo.gba");

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> earwitness::Result<()>,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident),*) => {
        [$(Target { name: stringify!($name), run: targets::$name, seeds: $name }),*]
    };
}

pub const TARGETS: [Target; 20] = targets!(
    cartridge,
    gsf,
    disk,
    resource,
    wad,
    map,
    musinfo,
    dmapinfo,
    song,
    recording,
    cue,
    capture,
    scenario,
    rules,
    trace,
    arm,
    mos6502,
    apple2_file,
    duet,
    mp2k
);

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts
        .iter()
        .map(|text| text.split('|').map(str::as_bytes).collect::<Vec<_>>().join(SEPARATOR))
        .collect()
}

fn demo_run(id: &str, seconds: f64) -> Box<dyn Source> {
    let library = Library::open(&[], &Setup::default()).unwrap();
    let entry = library.entry(id).unwrap();
    entry
        .start(
            None,
            Length::Cycles(entry.game.clock().cycles(std::time::Duration::from_secs_f64(seconds))),
        )
        .unwrap()
}

fn cartridge() -> Vec<Vec<u8>> {
    vec![DEMO.to_vec()]
}

fn gsf() -> Vec<Vec<u8>> {
    let program = |code: &[u8]| {
        [[0x0800_0000, 0x0800_0000, code.len() as u32].map(u32::to_le_bytes).as_flattened(), code]
            .concat()
    };
    let (small, tags) = (
        program(&[0xFE, 0xFF, 0xFF, 0xEA]),
        b"_lib=b.gsflib\nlength=1:02.5\nfade=3\nvolume=0.5\ntitle=A\nutf8=1",
    );
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, tags) in [("a.minigsf", &tags[..]), ("b.gsflib", b"")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&psf(&small, tags)).unwrap();
    }
    let linked = |library: &[u8]| [&program(&[]), &tags[..], library, b"game=B"].join(SEPARATOR);
    vec![linked(&small), psf(&small, b"title=A"), zip.finish().unwrap().into_inner()]
}

fn disk() -> Vec<Vec<u8>> {
    // Sound 0 is at the start of room 1, which is at the start of disk 1.
    let mut index = [&[0x31, 0x0A][..], &[0; 1186]].concat();
    (index[0x103], index[0x3D2]) = (b'1', 1);
    let words =
        [64 | 1 << 16, 0, 0, 280, 64, 143_360, 0, 0, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    let sound = [9, 0, 0, 0x14, 2, 1, 0x64, 0x8C, 0xFF];
    [&[][..], &[b"2IMGTEST", words.as_flattened()].concat()]
        .map(|container| [container, &index, &sound].join(SEPARATOR))
        .into()
}

fn resource() -> Vec<Vec<u8>> {
    let sounds: [&[u8]; 5] = [
        &[1, 3, 4, 12, 200, 40, 128],
        &[2, 1, 20, 130, 0xFF],
        &[3, 1, 5, 30, 100, 0xFF],
        &[4, 1, 74, 186, 24, 1],
        &[5, 2, 60],
    ];
    sounds
        .into_iter()
        .chain([
            &include_bytes!("../../roms/apple2/sounds.hex")[..],
            b"*4000.4008\n00/4000:09 00 00 14 02 01 64 8C-......d.\n4008- FF 00  ..",
            b"click: .word 9 ; size\n .res 1\nA DB $14,%10,1\n HEX 648CFF",
        ])
        .map(Vec::from)
        .collect()
}

fn wad() -> Vec<Vec<u8>> {
    vec![DEMO_WAD.to_vec()]
}

fn map() -> Vec<Vec<u8>> {
    let binary = [
        Nodes::Classic,
        Nodes::Deep,
        Nodes::Extended("XNOD"),
        Nodes::Extended("ZNOD"),
        Nodes::Extended("XGLN"),
    ];
    let text = [Nodes::Unbuilt, Nodes::Extended("XGL2"), Nodes::Extended("XGL3")];
    let forms = binary
        .map(|it| (Form::Doom, it))
        .into_iter()
        .chain(text.map(|it| (Form::Udmf, it)))
        .chain([(Form::Hexen, Nodes::Classic)]);
    let things =
        [Thing::new(1, 0), Thing::new(14101, 1), Thing { argument: 1, ..Thing::new(14165, 2) }];
    forms.map(|(form, nodes)| Wad::new().map_in(form, nodes, "MAP01", 3, &things).bytes()).collect()
}

fn musinfo() -> Vec<Vec<u8>> {
    texts(&["MAP01 // a\r\n1 D_STALKS /* b */ 064 \"D_RUNNIN\"\n; c\nMAP02 0 D_A"])
}

fn dmapinfo() -> Vec<Vec<u8>> {
    let dmapinfo = include_str!("../../roms/doom/dmapinfo.txt");
    texts(&[
        dmapinfo,
        "|map MAP01 { music = \"D_STALKS\" next = \"MAP02\" nextsecret = \"MAP01\" intertext = \"a\", \"b\" intermusic = \"D_RUNNIN\" episode = \"P\", \"N\", \"k\" }\nmap MAP02 { endgame = true episode = clear }",
        "||Text 6 6\nrunninstalks\n[MUSIC]\nstalks = runnin\n|map MAP01 { music = \"A\" }",
    ])
}

fn song() -> Vec<Vec<u8>> {
    let mus = b"MUS\x1A\0\0\x10\0\x01\0\0\0\0\0\0\0\x40\0\x05\x10\xBC\x7F\x1F\x24\xA0\x90\x05\x40\x04\x10\x30\x0B\x80\x3C\x05\x60";
    let library = Library::open(&[File::new("demo.wad", DEMO_WAD)], &Setup::default()).unwrap();
    let midi = library
        .games()
        .next()
        .unwrap()
        .abilities()
        .exports
        .unwrap()
        .export(earwitness::engine::Export::Midi, &["D_STALKS".to_owned()]);
    [&mus[..], &midi.unwrap().remove(0).bytes.unwrap()]
        .map(|song| [song, &[4, 1, 130, 60, 0x21, 0xF0, 7]].join(SEPARATOR))
        .into()
}

fn recording() -> Vec<Vec<u8>> {
    let file = |format: AudioFormat| {
        let (mut file, labels) =
            (Cursor::new(Vec::new()), Labels { rate: 8_000, ..Labels::default() });
        let samples = |pcm: &mut Vec<_>| {
            pcm.extend((0..300).map(|n| [n * 7 % 100, -n]));
            Ok(false)
        };
        format.write(&mut file, &labels, samples).map(|_| file.into_inner()).unwrap()
    };
    vec![
        file(AudioFormat::Wav),
        file(AudioFormat::Flac),
        include_bytes!("../data/tone.ogg").into(),
        include_bytes!("../data/tone.mp3").into(),
    ]
}

fn cue() -> Vec<Vec<u8>> {
    texts(&[
        "FILE \"a.bin\" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nPREGAP 00:02:00\nINDEX 00 00:00:01\nINDEX 01 00:00:02|abcd|\
         [system]\nredbook=on\nsound=1\nanimation_drive=D:\\\nredbook_volume=90\nworld_ini=WORLD.INI|[world]\nworld_redbook[0]=2\nworld_redbook[1]=0|\
         0 book\n0.1 new-game\n1 movie 1\n3 world 1\n4 end",
        "REM a\nTITLE \"b\"\nFILE a.bin MOTOROLA\nTRACK 01 AUDIO\nINDEX 01 00:00:00\nPOSTGAP 00:00:01\nFILE b.ogg MP3\nTRACK 02 AUDIO\nINDEX 01 00:00:03",
    ])
}

fn capture() -> Vec<Vec<u8>> {
    let log = |is_packed| vgm(&mut *demo_run("D_DM2TTL", 0.1), None, &[], is_packed).unwrap();
    let first = b"DBRAWOPL\0\0\x01\0\0\0\0\0\x0B\0\0\0\x01\0\0\0\x03\xB0\x21\x00\x05\x01\x01\x00\x04\x01\x20";
    let second =
        b"DBRAWOPL\x02\0\0\0\x03\0\0\0\0\0\0\0\0\0\0\x7E\x7F\x02\xB0\x43\x00\x21\x7E\x05\x81\x07";
    vec![log(false), log(true), first.into(), second.into()]
}

fn scenario() -> Vec<Vec<u8>> {
    texts(&[
        "0 start 0\n2t tempo 0 0x200\n3t fade 0 2\n3t pan 0 0xFF -3\n4t stop 0\n1 end",
        "0 start 8 # a\n0.1 key\n0:01 end",
        "0 title\n1t map MAP01\n2t goto 300 100\n3t save\n4t secret-exit\n5t continue\n6t load",
        include_str!("../../roms/redguard/tour.txt"),
    ])
}

fn rules() -> Vec<Vec<u8>> {
    texts(&[
        "level audible # a\nignore pcm.wave, psg?.duty\ntolerance -20",
        "only NR* DMA1CNT_H\nalign = order",
    ])
}

fn trace() -> Vec<Vec<u8>> {
    let text = |source: &mut dyn Source| {
        let mut text = Vec::new();
        trace::write(source, None, Encoding::Plain, &mut text).unwrap();
        // With no seal, a change is more than damage. Of each kind, a few lines are enough.
        let text =
            String::from_utf8(text).unwrap().replace(r#""sealed":true"#, r#""sealed":false"#);
        let lines: Vec<&str> =
            text.lines().filter(|line| !line.starts_with(r#"{"events""#)).collect();
        let kept: Vec<&str> = lines
            .chunk_by(|a, b| a[..12] == b[..12])
            .flat_map(|run| run.iter().take(3).copied())
            .take(16)
            .collect();
        [kept.join("\n").as_bytes(); 2].join(SEPARATOR)
    };
    let mut seeds: Vec<_> =
        ["0", "8", "D_RUNNIN"].into_iter().map(|id| text(&mut *demo_run(id, 0.08))).collect();
    seeds.extend(texts(&[concat!(
        r#"{"earwitness":1,"system":"gba","timing":"frame"}"#,
        "\n",
        r#"{"kind":"call","frame":0,"routine":"start","arguments":[0,134217728]}"#,
        "\n",
        r#"{"kind":"read","frame":0,"addr":67108996,"value":129}"#,
        "\n",
        r#"{"kind":"cutoff","frame":0,"channel":1}"#,
        "\n",
        r#"{"kind":"note","frame":0,"track":1,"key":60,"velocity":100}"#,
        "\n",
        r#"{"kind":"cue","frame":0,"action":"play","item":"2"}"#,
        "\n",
        r#"{"kind":"dac","frame":1,"fifo":"a","start":5,"period":512,"samples":"AAEC"}"#,
        "\n",
        r#"{"kind":"mix","frame":1,"period":1254,"left":"AAEC","right":"AP/+"}"#
    )]));
    seeds.push(text(&mut Digested::new(&mut *demo_run("0", 0.08), None)));
    seeds
}

fn arm() -> Vec<Vec<u8>> {
    // Stretches of the demo's own code, with lengths that pick each memory and instruction set.
    (0..8).map(|index| DEMO[0xC0 + 0x280 * index..][..512 + index].to_vec()).collect()
}

fn mos6502() -> Vec<Vec<u8>> {
    vec![b"\xA2\x10\xAD\x30\xC0\x2C\x83\xC0\xAD\x00\xC0\xF8\x69\x19\xCA\xD0\xF1\x60".into()]
}

fn apple2_file() -> Vec<Vec<u8>> {
    let files = [("A", 6, 0x300, &TONE[..]), ("DIR/B", 0xFF, 0, &[0x60; 600])];
    let bootable = disks::bootable(&TONE);
    // Its one track is both the first and the catalog's, and holds a file in sector 2.
    let mut dos33 = disks::dos33(&files[..1]);
    let mut track = dos33[17 * 4096..][..4096].to_vec();
    track[0xF0B..0xF0D].copy_from_slice(&[17, 1]);
    track[0x10C..0x10E].copy_from_slice(&[17, 2]);
    track[0x200..0x300].copy_from_slice(disks::sector(&mut dos33, 1, 14));
    vec![
        disks::apple_single(6, 0x300, &TONE),
        [&[0, 3, 14, 0], &TONE[..]].concat(),
        disks::woz(1, &bootable, 1),
        disks::woz(2, &bootable, 1),
        disks::prodos(&files, 12),
        disks::two_mg(1, &disks::prodos(&files, 12)),
        [&disks::two_mg(0, &bootable)[..64], &track].join(SEPARATOR),
        [&[][..], &bootable[..256]].join(SEPARATOR),
        [&[][..], &[], &disks::nib(&bootable)[..6656].repeat(2)].join(SEPARATOR),
    ]
}

fn duet() -> Vec<Vec<u8>> {
    vec![[&[0xFE, 0x20, 200], &include_bytes!("../../roms/apple2/duet/widths.ed")[..]].concat()]
}

fn mp2k() -> Vec<Vec<u8>> {
    [[0, 0], [1, 7], [0x80, 20]]
        .map(|choice| [&choice, &RANDOM_SONGS[BANK_HEADER..]].concat())
        .into()
}
