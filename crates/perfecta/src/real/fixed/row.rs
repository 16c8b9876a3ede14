//! Vectors of fixed-point numbers, eight to a word.

use super::{LIMB_BITS, RADIX};
use crate::real::elementary::power_of_two;
use crate::simd::*;

/// The numbers of one chunk.
pub(super) const LANES: usize = 8;
/// An approximation takes further limbs until it is this large.
const ENOUGH: f64 = (1u64 << 60) as f64;
/// A *size* is a binary logarithm in these units, exact at the powers of two and linear between them. Numbers differ
/// by more than `f64` could hold, and sizes compare them all.
pub(super) const BIT: i64 = 1 << 32;
/// The size of zero.
pub(super) const NO_SIZE: i64 = -(1 << 56);

/// One digit of each number of a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub(super) struct Digits(pub [f64; LANES]);

impl Digits {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::simd_from(simd, self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, word: f64x8<S>) {
        self.0 = word.into();
    }
}

/// The limb and the digit of `2^exponent`, which must be less than 1.
pub(super) fn power(exponent: i64) -> (usize, f64) {
    let limb = (-exponent - 1) as usize / LIMB_BITS;
    (limb, power_of_two(exponent + ((limb + 1) * LIMB_BITS) as i64))
}

/// The nearest whole number, for sizes below 2^51.
#[inline(always)]
fn nearest<S: Simd>(word: f64x8<S>) -> f64x8<S> {
    const WHOLE: f64 = (3u64 << 51) as f64;
    (word + WHOLE) - WHOLE
}

/// Carries the numbers of one chunk, which leaves their values as they are.
#[inline(always)]
pub(super) fn carry<S: Simd>(simd: S, chunk: &mut [Digits]) {
    let mut carried = f64x8::splat(simd, 0.0);
    for digits in chunk[1..].iter_mut().rev() {
        let sum = digits.load(simd) + carried;
        carried = nearest(sum * (1.0 / RADIX));
        digits.store(carried.mul_add(-RADIX, sum));
    }
    let first = chunk[0].load(simd) + carried;
    chunk[0].store(first);
}

/// Some numbers, with approximations from when they were last [measured](Row::measure).
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub limbs: usize,
    /// All limbs of one chunk, and then those of the next.
    pub digits: Vec<Digits>,
    /// For each chunk, the numbers to 51 bits: their mantissas, and their powers of two.
    approximations: Vec<[Digits; 2]>,
    pub sizes: Vec<i64>,
    pub largest: i64,
}

impl Row {
    /// The mantissa of a number and its power of two.
    #[inline]
    pub fn approximate(&self, slot: usize) -> (f64, i64) {
        let [mantissas, twos] = &self.approximations[slot / LANES];
        (mantissas.0[slot % LANES], twos.0[slot % LANES] as i64)
    }

    /// The digits of one number.
    #[inline]
    pub fn digits_mut(&mut self, slot: usize) -> impl Iterator<Item = &mut f64> {
        let chunk = &mut self.digits[slot / LANES * self.limbs..][..self.limbs];
        chunk.iter_mut().map(move |digits| &mut digits.0[slot % LANES])
    }

    /// Sets a number that is zero to `sign * 2^exponent`.
    pub fn set_power(&mut self, slot: usize, sign: f64, exponent: i64) {
        let (limb, digit) = power(exponent);
        self.digits_mut(slot).nth(limb).into_iter().for_each(|own| *own = sign * digit);
    }

    /// Carries the numbers and approximates them.
    pub fn measure(&mut self, level: SimdLevel) {
        dispatch!(level, simd => self.measure_with(simd));
    }

    #[inline(always)]
    fn measure_with<S: Simd>(&mut self, simd: S) {
        self.approximations.clear();
        self.sizes.clear();
        for chunk in self.digits.chunks_exact_mut(self.limbs) {
            carry(simd, chunk);
            let mut mantissas = f64x8::splat(simd, 0.0);
            let mut twos = mantissas;
            for digits in &*chunk {
                let is_short = mantissas.abs().simd_lt(ENOUGH);
                mantissas = is_short.select(mantissas.mul_add(RADIX, digits.load(simd)), mantissas);
                twos = is_short.select(twos - LIMB_BITS as f64, twos);
            }
            let [mantissas, twos] = [Digits(mantissas.into()), Digits(twos.into())];
            for (&mantissa, &twos) in mantissas.0.iter().zip(&twos.0) {
                let size = (mantissa.abs().to_bits() >> 20) as i64 + (twos as i64 - 1023) * BIT;
                self.sizes.push(if mantissa == 0.0 { NO_SIZE } else { size });
            }
            self.approximations.push([mantissas, twos]);
        }
        self.largest = self.sizes.iter().copied().max().unwrap_or(NO_SIZE);
    }

    /// Multiplies carried numbers by `2^bits`, exactly. The results must be less than 1/4.
    pub fn shift(&mut self, bits: usize, level: SimdLevel) {
        dispatch!(level, simd => self.shift_with(simd, bits));
    }

    #[inline(always)]
    fn shift_with<S: Simd>(&mut self, simd: S, bits: usize) {
        let factor = power_of_two((bits % LIMB_BITS) as i64);
        for chunk in self.digits.chunks_exact_mut(self.limbs) {
            for limb in 0..chunk.len() {
                let lower = chunk.get(limb + bits / LIMB_BITS).copied().unwrap_or_default();
                chunk[limb].store(lower.load(simd) * factor);
            }
            carry(simd, chunk);
        }
    }

    /// Divides carried numbers by a carried one that is at least as large, by long division.
    pub fn divide(&mut self, divisor: &[f64], level: SimdLevel) {
        let zeros = divisor.iter().take_while(|&&digit| digit == 0.0).count();
        let divisor = &divisor[zeros..];
        let inverse = 1.0 / divisor.iter().take(4).rev().fold(0.0, |value, digit| value / RADIX + digit);
        dispatch!(level, simd => {
            for chunk in self.digits.chunks_exact_mut(self.limbs) {
                divide(simd, chunk, divisor, inverse);
            }
        });
    }
}

/// Each digit of the quotient replaces a digit of the remainder that has moved into `head`.
#[inline(always)]
fn divide<S: Simd>(simd: S, chunk: &mut [Digits], divisor: &[f64], inverse: f64) {
    let zeros = chunk.len() - divisor.len();
    let mut head = f64x8::splat(simd, 0.0);
    for digits in &chunk[..=zeros] {
        head = head.mul_add(RADIX, digits.load(simd));
    }
    for limb in 0..divisor.len() - 1 {
        let (quotient, tail) = chunk.split_at_mut(limb + zeros + 2);
        head = head.mul_add(RADIX, quotient[limb + zeros + 1].load(simd));
        let mut fraction = f64x8::splat(simd, 0.0);
        for digits in tail.iter().take(2).rev() {
            fraction = (fraction + digits.load(simd)) * (1.0 / RADIX);
        }
        let digit = nearest((head + fraction) * inverse);
        head = digit.mul_add(-divisor[0], head);
        for (digits, &factor) in tail.iter_mut().zip(&divisor[1..]) {
            digits.store(digit.mul_add(-factor, digits.load(simd)));
        }
        quotient[limb].store(digit);
    }
    chunk[divisor.len() - 1..].fill(Digits::default());
    carry(simd, chunk);
}
