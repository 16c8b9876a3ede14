//! DIMACS formulas.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::model(".cnf", bytes);
});
