#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("duet"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::duet(data);
});
