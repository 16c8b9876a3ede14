//! Bayesian networks in BIF.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::model(".bif", bytes);
});
