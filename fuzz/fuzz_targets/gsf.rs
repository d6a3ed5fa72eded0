#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("gsf"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::gsf(data);
});
