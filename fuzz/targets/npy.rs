//! NumPy arrays.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    perfecta_fuzz::matrix(".npy", bytes);
    perfecta_fuzz::fields(".npy", bytes);
    perfecta_fuzz::samples(".npy", bytes);
});
