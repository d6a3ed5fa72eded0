//! Cue sheets and the tracks that they describe.

use std::fs;
use std::io::{Cursor, Read};

use earwitness::audio::{AudioFormat, Labels};
use earwitness::cd::{Disc, SECTOR_BYTES, msf};
use earwitness::engine::File;
use tempfile::TempDir;

const SECTOR: i64 = SECTOR_BYTES as i64;
const TWO_TRACKS: &str = "FILE \"My Game.bin\" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n\
                          TRACK 02 AUDIO\nINDEX 01 00:00:02\n";

/// Bytes in which a slip of any length shows.
fn noise(length: usize) -> Vec<u8> {
    (1..=length as u32)
        .map(|at| (at.wrapping_mul(at).wrapping_mul(0x9E37_79B1) >> 24) as u8)
        .collect()
}

fn sectors(count: usize) -> Vec<u8> {
    noise(count * SECTOR_BYTES)
}

/// `sheet` has `|` between its lines.
fn open(sheet: &str, files: &[(&str, &[u8])]) -> earwitness::Result<Disc> {
    let files: Vec<File> = files.iter().map(|&(name, bytes)| File::new(name, bytes)).collect();
    Disc::open(&File::new("a.cue", sheet.replace('|', "\n")), &files)
}

/// A folder with one sparse file.
fn folder(name: &str, size: u64) -> TempDir {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::File::create(path).unwrap().set_len(size).unwrap();
    folder
}

fn open_in(folder: &TempDir, name: &str, sheet: impl AsRef<[u8]>) -> earwitness::Result<Disc> {
    let path = folder.path().join(name);
    fs::write(&path, sheet).unwrap();
    let cue = File::open(&path).unwrap();
    assert!(Disc::recognises(&cue));
    Disc::open(&cue, &[])
}

fn all(mut input: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).unwrap();
    bytes
}

#[track_caller]
fn audio(disc: &Disc, number: u8) -> Vec<u8> {
    let bytes = all(disc.audio(number).unwrap());
    assert_eq!(bytes.len() as u64, disc.track(number).unwrap().samples * 4);
    bytes
}

fn addresses(disc: &Disc) -> Vec<u32> {
    disc.tracks.iter().map(|track| track.lba).chain([disc.lead_out]).collect()
}

#[track_caller]
fn fails(result: earwitness::Result<Disc>, text: &str) {
    let message = result.map(|disc| disc.tracks).unwrap_err().to_string();
    assert!(message.contains(text), "`{text}` is not in: {message}");
}

fn wav(pcm: &[u8], sample_rate: u32) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 2, sample_rate, bits_per_sample: 16, sample_format };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    pcm.as_chunks().0.iter().for_each(|&it| writer.write_sample(i16::from_le_bytes(it)).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

#[test]
fn redguards_sheet_gives_its_positions_and_ids() {
    let times =
        ["00:00:00", "51:59:71", "57:45:00", "58:51:36", "61:01:16", "63:59:17", "67:38:04"];
    let mut lines = vec!["FILE \"game.gog\" BINARY\r\n".to_owned()];
    for (number, time) in (1..).zip(times) {
        let mode = if number == 1 { "MODE1/2352" } else { "AUDIO" };
        lines.push(format!("  TRACK {number:02} {mode}\r\n    INDEX 01 {time}\r\n"));
    }
    let sheet = lines.concat();
    // The published checksum of GOG's game.ins.
    assert_eq!(crc32fast::hash(sheet.as_bytes()), 0xC0A5_2FCD);
    let disc = open_in(&folder("game.gog", 725_634_336), "game.ins", &sheet).unwrap();
    assert_eq!(
        addresses(&disc),
        [0, 233_996, 259_875, 264_861, 274_591, 287_942, 304_354, 308_518]
    );
    let lengths: Vec<u64> = disc.tracks.iter().map(|track| track.samples).collect();
    assert_eq!(lengths, [233_996, 25_879, 4_986, 9_730, 13_351, 16_412, 4_164].map(|it| it * 588));
    assert_eq!(disc.musicbrainz_id(), "FkP1pgZdTtSVcG2iKf9xXSk.2HI-");
    assert_eq!(disc.cddb_id(), "57101107");
    let short = open_in(&folder("game.gog", 700_000_000), "game.ins", &sheet);
    fails(short, "game.ins: line 15: INDEX 01 of track 7 at 67:38:04 is past the end of");
}

#[test]
fn musicbrainz_leaves_out_a_trailing_data_track() {
    let sheet = "FILE a BINARY|TRACK 01 AUDIO|INDEX 01 00:00:00";
    let plain = open(sheet, &[("a", &sectors(2))]).unwrap();
    let sheet = format!("{sheet}|TRACK 02 MODE2/2352|PREGAP 02:32:00|INDEX 01 00:00:02");
    let enhanced = open(&sheet, &[("a", &sectors(3))]).unwrap();
    assert_eq!(enhanced.musicbrainz_id(), plain.musicbrainz_id());
    assert_eq!(enhanced.cddb_id(), "0c009802");
}

/// 86Box/86Box#1035.
#[test]
fn a_gap_at_the_start_of_a_file_ends_the_track_before() {
    let sheet = "FILE a BINARY|TRACK 01 AUDIO|INDEX 01 00:00:00|\
                 FILE b BINARY|TRACK 02 AUDIO|INDEX 00 00:00:00|INDEX 01 00:00:02|\
                 FILE c BINARY|TRACK 03 MODE1/2352|INDEX 00 00:00:00|INDEX 01 00:00:01";
    let image = sectors(8);
    let (a, b, c) = (&image[..2352], &image[2352..6 * 2352], &image[6 * 2352..]);
    let disc = open(sheet, &[("a", a), ("b", b), ("c", c)]).unwrap();
    assert_eq!(addresses(&disc), [0, 3, 7, 8]);
    assert_eq!(audio(&disc, 1), image[..3 * 2352]);
    assert_eq!(audio(&disc, 2), b[2 * 2352..]);
    let (begins, bytes) = disc.surroundings(2, i64::MIN).unwrap();
    assert_eq!((begins, &all(bytes)[..]), (-2 * SECTOR, b));
}

/// BlueSCSI/BlueSCSI-v2#354.
#[test]
fn unstored_gaps_move_addresses_but_not_file_offsets() {
    let sheet = "FILE a BINARY|TRACK 01 AUDIO|INDEX 01 00:00:00|POSTGAP 00:00:10|\
                 TRACK 02 AUDIO|PREGAP 00:02:00|INDEX 00 00:00:01|INDEX 01 00:00:02|INDEX 02 00:00:03";
    let image = sectors(4);
    let disc = open(sheet, &[("a", &image)]).unwrap();
    assert_eq!(addresses(&disc), [0, 162, 164]);
    assert_eq!([audio(&disc, 1), audio(&disc, 2)], [&image[..2 * 2352], &image[2 * 2352..]]);
}

/// ZuluSCSI/ZuluSCSI-firmware#422.
#[test]
fn the_table_of_contents_counts_a_pregap() {
    let sheet = TWO_TRACKS.replace("INDEX 01 00:00:02", "PREGAP 00:02:00\nINDEX 01 01:06:19");
    let disc = open_in(&folder("My Game.bin", 605_908_128), "a.cue", sheet).unwrap();
    assert_eq!([msf(disc.tracks[1].lba + 150), msf(disc.lead_out + 150)], ["01:10:19", "57:18:64"]);
}

/// schellingb/dosbox-pure#18.
#[test]
fn an_ins_file_finds_its_image_in_any_letter_case() {
    let disc = open_in(&folder("MY GAME.BIN", 3 * 2352), "GAME.INS", TWO_TRACKS).unwrap();
    assert_eq!(disc.files()[0].name(), "MY GAME.BIN");
}

/// hessu/bchunk#17.
#[test]
fn a_cdrdao_toc_is_named() {
    let toc = "// Made by cdrdao\nCD_ROM\n\nTRACK MODE1_RAW\nDATAFILE \"a.bin\" 00:00:03\n";
    fails(open_in(&folder("a.bin", 0), "a.cue", toc), "a.cue: line 2: this is a cdrdao TOC");
}

#[test]
fn eac_gaps_lie_in_the_file_before() {
    let sheet = "TITLE \"Disc\"|FILE a.wav WAVE|TRACK 01 AUDIO|TITLE \"A \"B\"\"|INDEX 01 00:00:00|\
                 TRACK 02 AUDIO|PERFORMER Some One|INDEX 00 00:00:02|FILE b.wav WAVE|INDEX 01 00:00:00";
    let (a, b) = (sectors(3), noise(4000));
    let disc = open(sheet, &[("a.wav", &wav(&a, 44_100)), ("b.wav", &wav(&b, 44_100))]).unwrap();
    assert_eq!(addresses(&disc), [0, 3, 5]);
    assert_eq!([audio(&disc, 1), audio(&disc, 2)], [a, b]);
    let texts = [&disc.title, &disc.tracks[0].title, &disc.tracks[1].performer];
    assert_eq!(texts.map(|it| it.as_deref().unwrap()), ["Disc", "A \"B\"", "Some One"]);
}

#[test]
fn sector_sizes_mix_in_one_file() {
    let sheet = "FILE a BINARY|TRACK 01 MODE1/2048|INDEX 01 00:00:00|TRACK 02 MODE2/2336|\
                 INDEX 01 00:00:01|TRACK 03 MODE1/2448|INDEX 01 00:00:02|TRACK 04 CDG|\
                 INDEX 01 00:00:03|TRACK 05 AUDIO|INDEX 01 00:00:05";
    let raw = sectors(4);
    let sector = |at: usize| &raw[at * 2352..][..2352];
    let code = &[7; 96][..];
    let image = [&[1; 2048 + 2336], sector(0), code, sector(1), code, sector(2), code, sector(3)];
    let disc = open(sheet, &[("a", &image.concat())]).unwrap();
    assert_eq!(addresses(&disc), [0, 1, 2, 3, 5, 6]);
    assert_eq!([audio(&disc, 4), audio(&disc, 5)], [&raw[2352..3 * 2352], sector(3)]);
    let data: Vec<_> =
        (0..7).filter_map(|lba| Some((lba, disc.data_sector(lba).unwrap()?))).collect();
    assert_eq!(data, [(2, sector(0).try_into().unwrap())]);
    for (asked, begins) in [(-9999, -SECTOR), (-5, -5), (4705, 4705), (i64::MAX, 3 * SECTOR)] {
        let (offset, bytes) = disc.surroundings(4, asked).unwrap();
        assert_eq!((offset, &all(bytes)[..]), (begins, &raw[(begins + SECTOR) as usize..]));
    }
    assert_eq!(disc.audio(1).err().unwrap().to_string(), "track 1 is data, not audio");
}

#[test]
fn motorola_is_big_endian() {
    let pcm = sectors(3);
    let image: Vec<u8> = pcm.chunks(2).flat_map(|it| [it[1], it[0]]).collect();
    let disc = open(&TWO_TRACKS.replace("BINARY", "MOTOROLA"), &[("my game.bin", &image)]).unwrap();
    assert_eq!(audio(&disc, 2), pcm[2 * 2352..]);
    assert_eq!(all(disc.surroundings(2, -3).unwrap().1), pcm[2 * 2352 - 3..]);
}

#[test]
fn recordings_are_known_by_content() {
    let sheet = |kind| format!("FILE a {kind}|TRACK 01 AUDIO|INDEX 01 00:00:00");
    let tones = [&include_bytes!("data/tone.ogg")[..], include_bytes!("data/tone.mp3")];
    for (kind, tone) in [("MP3", tones[0]), ("BINARY", tones[0]), ("WAVE", tones[1])] {
        let pcm = audio(&open(&sheet(kind), &[("a", tone)]).unwrap(), 1);
        assert_eq!(pcm.len(), 17_640 * 4);
        assert!(pcm.iter().any(|&byte| byte != 0));
    }
    let raw = [&[0xFF, 0xFB, 0x90, 0x00], &noise(2348)[..]].concat();
    assert_eq!(audio(&open(&sheet("BINARY"), &[("a", &raw)]).unwrap(), 1), raw);
    fails(open(&sheet("WAVE"), &[("a", &wav(&raw, 48_000))]), "line 1: a: its rate is 48000 Hz");
}

#[test]
fn one_flac_file_holds_several_tracks() {
    let pcm = sectors(20);
    let mut flac = Cursor::new(Vec::new());
    let options = flac_codec::encode::Options::default();
    let mut writer =
        flac_codec::encode::FlacSampleWriter::new(&mut flac, options, 44_100, 16, 2, None).unwrap();
    let samples: Vec<i32> =
        pcm.as_chunks().0.iter().map(|&it| i16::from_le_bytes(it).into()).collect();
    writer.write(&samples).unwrap();
    writer.finalize().unwrap();
    let sheet = "FILE a WAVE|TRACK 01 AUDIO|INDEX 01 00:00:01|TRACK 02 AUDIO|INDEX 01 00:00:09";
    let disc = open(sheet, &[("a", flac.get_ref())]).unwrap();
    assert_eq!([audio(&disc, 1), audio(&disc, 2)], [&pcm[2352..9 * 2352], &pcm[9 * 2352..]]);
}

#[test]
fn sheets_as_people_have_them_read_like_clean_ones() {
    let folder = folder("My Game.bin", 3 * 2352);
    let clean = open_in(&folder, "a.cue", TWO_TRACKS).unwrap();
    let changes = [
        ("FILE", "\u{FEFF}FILE"),
        ("FILE", "REM\nREM \"free text\n\nCATALOG 0000000000000\nFILE"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\t"),
        (" 0", "\t0"),
        (" 0", " "),
        ("\"", ""),
        ("\" ", "\""),
        (":02\n", ":02\r\n\x1A"),
        (":02\n", ":02\x1A"),
        ("My", "C:\\new\\My"),
        ("My", ".\\My"),
    ];
    let mut sheets = changes.map(|(from, to)| TWO_TRACKS.replace(from, to).into_bytes()).to_vec();
    sheets.push(TWO_TRACKS.to_lowercase().into_bytes());
    sheets.push([b"REM caf\xE9\n", TWO_TRACKS.as_bytes()].concat());
    sheets
        .push(format!("\u{FEFF}{TWO_TRACKS}").encode_utf16().flat_map(u16::to_le_bytes).collect());
    for sheet in sheets {
        let disc = open_in(&folder, "a.cue", &sheet).unwrap();
        assert_eq!(disc.tracks, clean.tracks, "{}", sheet.escape_ascii());
    }
}

#[test]
fn names_reach_below_the_sheets_folder_but_not_out_of_it() {
    let folder = folder("Music/my game.BIN", 3 * 2352);
    let sheet = |prefix: &str| TWO_TRACKS.replace("My Game.bin", &format!("{prefix}my game.BIN"));
    assert_eq!(open_in(&folder, "a.cue", sheet("MUSIC\\")).unwrap().lead_out, 3);
    fs::create_dir(folder.path().join("Music/cue")).unwrap();
    for prefix in ["../".to_owned(), format!("{}/Music/", folder.path().display())] {
        let cause =
            format!("no regular file `{prefix}my game.BIN`; the sheet's folder holds a.cue");
        fails(open_in(&folder, "Music/cue/a.cue", sheet(&prefix)), &cause);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened() {
    let folder = TempDir::new().unwrap();
    let made = std::process::Command::new("mkfifo").arg(folder.path().join("My Game.bin")).status();
    assert!(made.unwrap().success());
    fails(open_in(&folder, "a.cue", TWO_TRACKS), "line 1: there is no regular file `My Game.bin`");
}

#[test]
fn an_image_that_shrinks_is_an_error() {
    let folder = folder("My Game.bin", 3 * 2352);
    let disc = open_in(&folder, "a.cue", TWO_TRACKS).unwrap();
    fs::write(disc.files()[0].path(), noise(7000)).unwrap();
    let error = disc.audio(2).unwrap().read_to_end(&mut Vec::new()).unwrap_err();
    assert!(error.to_string().ends_with("My Game.bin: it ends 56 bytes early"), "{error}");
}

#[test]
fn mistakes_are_named_with_their_line() {
    let image = sectors(3);
    for (from, to, cause) in [
        ("My ", "", "line 1: there is no file `Game.bin`; the files given are My Game.bin"),
        (" BINARY", "", "line 1: FILE needs a name and then a type"),
        ("00:00:02", "00:00:03", "line 5: INDEX 01 of track 2 at 00:00:03 is past the end"),
        ("00:00:02", "00:00:00", "line 5: INDEX 01 is out of order: 00:00:00 is not after"),
        ("00:00:02", "00:00:75", "line 5: `00:00:75` is not a time"),
        ("01 00:00:02", "02 00:00:02", "line 5: INDEX 02 is out of order: INDEX 01 is due"),
        ("01 00:00:02", "00 00:00:02", "line 4: track 2 has no INDEX 01"),
        ("TRACK 02", "TRACK 03", "line 4: track 3 follows track 1"),
        ("TRACK 02", "TRAK 02", "line 4: `TRAK` is not a cue sheet command"),
        ("AUDIO", "MUSIC", "line 4: `MUSIC` is not a track mode"),
        ("/2352", "/2048", "line 5: My Game.bin is cut short, or a track's mode is wrong"),
        ("INDEX", "PREGAP 999:00:00|INDEX", "the disc is longer than the limit of 1000 minutes"),
        (TWO_TRACKS, "", "the cue sheet has no TRACK"),
    ] {
        let result = open(&TWO_TRACKS.replace(from, to), &[("My Game.bin", &image)]);
        fails(result, &format!("a.cue: {cause}"));
    }
    let short = open(TWO_TRACKS, &[("My Game.bin", &image[..5000])]);
    fails(short, "track 2 ends 296 bytes into a sector of 2352");
}

#[test]
fn other_files_are_not_taken_for_sheets() {
    let archive = format!("PK\x03\x04\0\0\n{TWO_TRACKS}");
    for text in ["", "track 2\nfile names follow\n", "[world]\nstart_world=0\n", &archive] {
        assert!(!Disc::recognises(&File::new("a.cue", text)), "{text}");
    }
}

#[test]
fn each_track_of_one_flac_or_wav_file_begins_on_its_sample() {
    let audio = sectors(90);
    for format in [AudioFormat::Flac, AudioFormat::Wav] {
        let (mut file, labels) =
            (Cursor::new(Vec::new()), Labels { rate: 44_100, ..Labels::default() });
        let samples = |pcm: &mut Vec<_>| {
            pcm.extend(
                audio
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[a, b, c, d]| [[a, b], [c, d]].map(i16::from_le_bytes)),
            );
            Ok(false)
        };
        format.write(&mut file, &labels, samples).unwrap();
        let sheet = "FILE a WAVE|TRACK 01 AUDIO|INDEX 01 00:00:00|TRACK 02 AUDIO|INDEX 01 00:00:31|TRACK 03 AUDIO|INDEX 01 00:01:14";
        let (disc, mut read) = (open(sheet, &[("a", file.get_ref())]).unwrap(), Vec::new());
        (1..=3).for_each(|number| drop(disc.audio(number).unwrap().read_to_end(&mut read)));
        assert!(read == audio);
    }
}
