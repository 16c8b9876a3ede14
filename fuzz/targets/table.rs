//! Delimited tables of numbers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::matrix(".csv", bytes);
    perfecta_fuzz::fields(".csv", bytes);
});
