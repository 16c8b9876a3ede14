//! States in Parquet.

#![no_main]

libfuzzer_sys::fuzz_target!(init: allow_library_panics(), |bytes: &[u8]| {
    perfecta_fuzz::samples(".parquet", bytes);
});

/// The reader turns the Parquet library's panics into errors, but the fuzzer's hook would abort first. A panic
/// that is not caught still counts as a crash.
fn allow_library_panics() {
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
}
