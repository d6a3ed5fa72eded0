//! The smallest inputs for faults that hostile input has shown.

use crate::targets;

#[test]
fn a_midi_time_code_of_minus_128_frames_is_refused() {
    let error = targets::song(b"MThd\0\0\0\x06\0\0\0\x01\x80\x04MTrk\0\0\0\0").unwrap_err();
    assert!(error.to_string().contains("no valid time code"), "{error}");
}

#[test]
fn a_decoder_that_panics_gives_an_error() {
    // PCM in 40,000 channels of 16 bits, whose product overflows.
    let format = [1, 40_000, 8_000, 0, 32_000, 0, 4, 16].map(u16::to_le_bytes);
    let wav =
        [b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0", format.as_flattened(), b"data\0\0\0\0"].concat();
    assert!(targets::recording(&wav).unwrap_err().to_string().contains("the recording is damaged"));
}

#[test]
fn the_extremes_of_clocks_stamps_and_fields_overflow_nothing() {
    let most = u64::MAX;
    for (clock, t) in
        [([1, most], most), ([most, 1], most), ([1 << 24, 1], most), ([1 << 24, 1], 5)]
    {
        let header = serde_json::json!({ "earwitness": 1, "system": "gba", "timing": "cycle", "clock": clock });
        let state = serde_json::json!({ "kind": "state", "t": t, "unit": "pcm0", "set": { "newer": i64::MIN } });
        let heard = targets::trace(format!("{header}\n{state}").as_bytes());
        assert_eq!(heard.is_ok(), clock == [1 << 24, 1]);
    }
}
