//! Several uniform choices from one random word.

use crate::random::Bits;

/// Exactly uniform, independent numbers below some counts whose product fits 64 bits.
///
/// They are the digits of one number below that product, by Lemire's multiplication with rejection (Brackett-Rozinsky
/// and Lemire, "Batched Ranged Random Integer Generation").
pub(super) struct Choices<const N: usize> {
    counts: [u64; N],
    /// 2^64 modulo the product.
    surplus: u64,
}

impl<const N: usize> Choices<N> {
    pub fn new(counts: [u64; N]) -> Self {
        let product = counts.iter().try_fold(1u64, |product, &count| product.checked_mul(count));
        let product = product.expect("the limits on a model keep the product small").max(1);
        Self { counts, surplus: product.wrapping_neg() % product }
    }

    #[inline(always)]
    pub fn draw(&self, bits: &mut Bits) -> [u64; N] {
        loop {
            let mut rest = bits.u64();
            let digits = self.counts.map(|count| {
                let product = u128::from(rest) * u128::from(count);
                rest = product as u64;
                (product >> 64) as u64
            });
            if rest >= self.surplus {
                return digits;
            }
        }
    }
}
