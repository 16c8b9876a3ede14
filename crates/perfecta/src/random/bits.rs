//! The stream read one number at a time.

use super::{Address, Stream};
use crate::simd::{SimdLevel, dispatch};

/// Random numbers for scalar code. Starting a stream costs about as much as a hundred numbers.
pub struct Bits {
    stream: Stream,
    used: usize,
    level: SimdLevel,
}

impl Bits {
    /// The numbers at an address. The level changes only the speed.
    pub fn new(address: Address, level: SimdLevel) -> Self {
        Self { stream: Stream::new(address), used: usize::MAX, level }
    }

    /// Continues from the start of another stream.
    pub fn seek(&mut self, address: Address) {
        self.stream.seek(address);
        self.used = usize::MAX;
    }

    /// 32 random bits.
    #[inline]
    pub fn u32(&mut self) -> u32 {
        if self.used >= self.stream.buffer().len() {
            self.refill();
        }
        self.used += 1;
        self.stream.buffer()[self.used - 1]
    }

    #[cold]
    fn refill(&mut self) {
        dispatch!(self.level, simd => self.stream.refill(simd));
        self.used = 0;
    }

    /// 64 random bits.
    #[inline]
    pub fn u64(&mut self) -> u64 {
        u64::from(self.u32()) << 32 | u64::from(self.u32())
    }

    /// An exactly uniform number below `count`, by Lemire's multiplication with rejection.
    #[inline]
    pub fn below(&mut self, count: u32) -> u32 {
        loop {
            let product = u64::from(self.u32()) * u64::from(count);
            if product as u32 >= count || product as u32 >= count.wrapping_neg() % count {
                return (product >> 32) as u32;
            }
        }
    }

    /// Puts the items in an exactly uniform order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            self.shuffle_into_place(items, last);
        }
    }

    /// One step of [`Bits::shuffle`]: moves a uniform one of the items up to `last` there.
    pub fn shuffle_into_place<T>(&mut self, items: &mut [T], last: usize) {
        items.swap(last, self.below(last as u32 + 1) as usize);
    }

    /// A number in (0, 1) with 52 random bits. It is rounded, so it must never decide a row.
    pub fn unit(&mut self) -> f64 {
        ((self.u64() >> 12) as f64 + 0.5) * f64::EPSILON
    }
}
