#![no_main]

libfuzzer_sys::fuzz_target!(init: earwitness_fuzz::prepare("mos6502"), |data: &[u8]| {
    let _ = earwitness_fuzz::targets::mos6502(data);
});
