//! Edge lists and adjacency matrices.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::graph(".txt", bytes);
});
