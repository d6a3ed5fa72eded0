#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("apple2_file"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::apple2_file(data);
});
