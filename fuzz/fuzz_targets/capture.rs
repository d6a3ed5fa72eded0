#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("capture"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::capture(data);
});
