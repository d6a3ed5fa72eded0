#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("rules"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::rules(data);
});
