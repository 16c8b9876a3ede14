//! dimod's COO text.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::model(".coo", bytes);
});
