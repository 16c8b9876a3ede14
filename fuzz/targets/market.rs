//! Matrix Market files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::graph(".mtx", bytes);
    perfecta_fuzz::matrix(".mtx", bytes);
});
