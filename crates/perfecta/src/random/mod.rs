//! The seekable ChaCha8 stream, and the coins and choices that no rounding decides.

mod address;
mod bits;
mod choice;
mod coins;
mod stream;
mod uniform;

pub use address::{Address, Key, Purpose};
pub use bits::Bits;
pub(crate) use choice::{race, shares};
pub use coins::Coins;
pub(crate) use stream::{GROUP, Stream};
pub use uniform::Uniform;

/// A seed from the operating system. It has 53 bits, so that a receipt survives any JSON reader.
pub fn fresh_seed() -> crate::Result<u64> {
    let bits = getrandom::u64().map_err(|error| crate::Error::Invalid(format!("no random seed: {error}")))?;
    Ok(bits >> 11)
}
