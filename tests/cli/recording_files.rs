//! A recording is never `same` with sound in it that was not read.

use crate::support::Scratch;

const MP3: &[u8] = include_bytes!("../data/tone.mp3");
/// Its first frame has no sound. It counts the 17 others, in the byte at this place.
const MP3_INFO_BYTES: usize = 417;
const MP3_COUNT: usize = 0x2F;
/// In that frame's LAME header: the padding, in 12 bits, and a checksum for which 0 means "none".
const MP3_PADDING: usize = 0xB2;
const MP3_CHECKSUM: usize = 0xBE;

/// `a.wav`, `a.flac` and `a.ogg` have 4 s of noise, in 32,000 samples.
fn recorded() -> Scratch {
    let scratch = Scratch::new();
    let make = "sox -R -r 8000 -c 2 -n -b 16 a.wav synth 4 noise vol 0.5";
    scratch.shell(&format!("{make} && sox a.wav a.flac && sox -R a.wav a.ogg")).exits(0);
    scratch.write("a.mp3", MP3);
    scratch
}

fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

fn patched(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

fn flipped(file: &[u8], at: usize) -> Vec<u8> {
    patched(file, at, &[!file[at]])
}

fn id3v1() -> Vec<u8> {
    [&b"TAG"[..], &[b' '; 125]].concat()
}

const ID3V2: &[u8] = b"ID3\x03\0\0\0\0\0\x0cTIT2\0\0\0\x02\0\0\0a";

#[track_caller]
fn assert_exact(scratch: &Scratch, extension: &str, bytes: &[u8]) {
    scratch.write("b", bytes);
    scratch.run(&format!("diff a.{extension} b")).exits(0).says("bit-exact; ");
}

/// Not even against itself.
#[track_caller]
fn assert_refused(scratch: &Scratch, bytes: &[u8], cause: &str) {
    scratch.write("b", bytes);
    for files in ["a.wav b", "b a.wav --tolerance -60", "b b"] {
        let ran = scratch.run(&format!("diff {files}"));
        assert!(ran.err.contains("b: "), "{}{}", ran.out, ran.err);
        ran.fails_with(cause);
    }
}

#[test]
fn a_wav_with_sound_after_its_data_chunk_is_an_error() {
    let scratch = recorded();
    let wav = scratch.read("a.wav");
    let (samples, end) = (&wav[44..], wav.len());
    let longer = [&wav, samples].concat();
    let cause = format!("b: byte {end}: the last 128000 bytes are no chunk or tag");
    assert_refused(&scratch, &longer, &cause);
    // The size of the RIFF is right, and only that of `data` is not.
    assert_refused(
        &scratch,
        &patched(&longer, 4, &(longer.len() as u32 - 8).to_le_bytes()),
        &cause,
    );
    assert_refused(&scratch, &patched(&wav, 40, &[0; 4]), "byte 44: the last 128000 bytes");
    for (tail, cause) in [
        (samples[..4].to_vec(), "the last 4 bytes"),
        (vec![0; 4000], "the last 4000 bytes"),
        ([samples, &id3v1()].concat(), "the last 128128 bytes"),
        ([&chunk("LIST", b"INFO"), samples].concat(), "the last 128000 bytes"),
        (chunk("data", samples), "a `data` chunk holds more sound"),
        (chunk("LIST", &[b"wavl", &chunk("data", samples)[..]].concat()), "a `LIST` chunk holds"),
        (wav.clone(), "a `RIFF` chunk holds more sound"),
    ] {
        assert_refused(&scratch, &[&wav[..], &tail].concat(), cause);
    }
    assert_refused(&scratch, &wav[..end - 4], "the `data` chunk states 4 bytes more");
    let ragged = patched(&wav, 40, &127_998_u32.to_le_bytes());
    assert_refused(&scratch, &ragged, "ends in the middle of a sample");
    scratch.shell("sox a.wav three.wav remix 1 2 1").exits(0);
    assert_refused(&scratch, &scratch.read("three.wav"), "it has 3 channels");
}

#[test]
fn metadata_after_the_samples_changes_nothing() {
    let scratch = recorded();
    let wav = scratch.read("a.wav");
    let ape = [&b"APETAGEX"[..], &[2000, 32, 0, 0, 0, 0].map(u32::to_le_bytes).concat()].concat();
    let tags = [id3v1(), [&ape[..], b"LYRICSBEGIN000011LYRICS200", &id3v1()].concat(), ape];
    let list = chunk("LIST", &[b"INFO", &chunk("INAM", b"a\0")[..]].concat());
    let chunks = [
        [&list[..], &chunk("cue ", &[0; 4]), &chunk("id3 ", ID3V2), &id3v1()].concat(),
        // An odd size, with its pad byte and without.
        [&chunk("note", b"a")[..], &[0], &chunk("note", b"b"), &list].concat(),
        ID3V2.to_vec(),
    ];
    for tail in chunks.iter().chain(&tags) {
        assert_exact(&scratch, "wav", &[&wav[..], tail].concat());
    }
    for extension in ["flac", "ogg", "mp3"] {
        let file = scratch.read(&format!("a.{extension}"));
        tags.iter().for_each(|tag| assert_exact(&scratch, extension, &[&file[..], tag].concat()));
        assert_exact(&scratch, extension, &[ID3V2, &file].concat());
    }
    scratch.shell("sox a.wav -b 8 odd.wav remix 1 trim 0 101s").exits(0);
    assert_eq!(scratch.read("odd.wav").len(), 44 + 101 + 1);
    scratch.run("diff odd.wav odd.wav").exits(0).says("101 samples");
}

#[test]
fn a_flac_with_a_wrong_total_or_a_frame_that_is_passed_over_is_an_error() {
    let scratch = recorded();
    let flac = scratch.read("a.flac");
    let with_total = |samples: u32| patched(&flac, 22, &samples.to_be_bytes());
    assert_refused(&scratch, &with_total(8000), "b: sample 8000: the sound goes on past");
    // A total of 0 means that it is not known, so the count does not show what is missing.
    let open = with_total(0);
    assert_exact(&scratch, "wav", &open);
    for damaged in [
        flipped(&open, open.len() / 2),
        flipped(&open, open.len() - 9),
        [&open[..], &open].concat(),
    ] {
        assert_refused(&scratch, &damaged, "no FLAC frame can be decoded here");
    }
}

#[test]
fn an_ogg_with_a_second_stream_or_a_lost_page_is_an_error() {
    let scratch = recorded();
    let ogg = scratch.read("a.ogg");
    let pages: Vec<usize> = memchr::memmem::find_iter(&ogg, b"OggS").collect();
    let chained = [&ogg[..], include_bytes!("../data/tone.ogg")].concat();
    assert_refused(&scratch, &chained, &format!("byte {}: a second Ogg stream", ogg.len()));
    let cause = format!("byte {}: there is no whole Ogg page", pages[3]);
    assert_refused(&scratch, &flipped(&ogg, pages[4] - 1), &cause);
    assert_refused(&scratch, &[&ogg[..pages[3]], &ogg[pages[4]..]].concat(), "4 follows page 2");
}

#[test]
fn an_mp3_is_not_cut_at_a_wrong_length() {
    let (scratch, frames) = (recorded(), &MP3[MP3_INFO_BYTES..]);
    assert_refused(&scratch, &[MP3, frames].concat(), "the sound goes on past the length");
    let broken = [frames, &flipped(frames, 0)].concat();
    let cause = format!("byte {}: no MP3 frame can be decoded here", frames.len());
    assert_refused(&scratch, &broken, &cause);
    let samples = |file: &[u8]| {
        scratch.write("b", file);
        scratch.run("diff b b --json").exits(0).item()["null"]["samples"][0].take()
    };
    // A wrong count spoils the checksum of the encoder's padding too, so nothing is trimmed.
    assert_eq!(samples(&patched(MP3, MP3_COUNT, &[9])), 17 * 1152);
    let unchecked = patched(MP3, MP3_CHECKSUM, &[0, 0]);
    assert_refused(&scratch, &patched(&unchecked, MP3_COUNT, &[16]), "the sound goes on past");
    // Padding may span two frames. The encoder's delay is 576 samples.
    let padded = patched(&unchecked, MP3_PADDING, &2000_u16.to_be_bytes());
    assert_eq!(samples(&padded), 17 * 1152 - 576 - 2000);
    // With no count, the length is guessed from the first frames: here silence at 320 kbit/s.
    let silence = patched(&[0; 1044], 0, &[0xFF, 0xFB, 0xE0, 0x64]);
    assert_eq!(samples(&[&silence.repeat(20), frames].concat()), (20 + 17) * 1152);
}

#[test]
fn a_panic_of_the_decoder_is_printed_only_as_an_error() {
    // PCM in 40,000 channels of 16 bits, whose product overflows.
    let format = [1, 40_000, 8_000, 0, 32_000, 0, 4, 16].map(u16::to_le_bytes);
    let chunks = [chunk("fmt ", format.as_flattened()), chunk("data", &[])].concat();
    let scratch = Scratch::new();
    scratch.write("a.wav", chunk("RIFF", &[b"WAVE", &chunks[..]].concat()));
    let ran = scratch.run("diff a.wav a.wav").exits(2);
    let printed = format!("{}{}", ran.out, ran.err);
    assert!(
        printed.contains("the recording is damaged") && !printed.contains("panicked"),
        "{printed}"
    );
}
