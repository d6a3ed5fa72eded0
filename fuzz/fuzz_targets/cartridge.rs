#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("cartridge"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::cartridge(data);
});
