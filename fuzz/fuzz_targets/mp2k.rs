#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::sow("mp2k"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::mp2k(data);
});
