#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("song"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::song(data);
});
