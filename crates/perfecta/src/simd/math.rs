//! Arithmetic on lanes that the portable layer lacks.

use super::*;

/// The upper half of each lane's 32-bit product.
#[inline(always)]
pub(crate) fn mul_high<S: Simd>(simd: S, a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    let (a, b) = (a.to_array(), b.to_array());
    let mut high = [0; 32];
    // The compiler turns this loop into the one instruction that does it.
    for lane in 0..32 {
        high[lane] = ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16;
    }
    u16x32::simd_from(simd, high)
}

/// Sixteen bytes, each in a lane of its own.
#[inline(always)]
pub(crate) fn widen_bytes<S: Simd>(simd: S, bytes: &[u8; 16]) -> u32x16<S> {
    let mut lanes = [0; 16];
    for lane in 0..16 {
        lanes[lane] = bytes[lane].into();
    }
    u32x16::simd_from(simd, lanes)
}

/// The low byte of each lane.
#[inline(always)]
pub(crate) fn low_bytes<S: Simd>(numbers: u16x32<S>) -> u8x32<S> {
    let (first, second) = numbers.split();
    first.narrow(second)
}

/// At least `1 / x` and at most an eighth more, for `x` between 2^-126 and 2^126. It takes no division.
///
/// For `x = 2^e (1 + f)` the result is `2^-e (1 - f / 2)`, and their product is `1 + f (1 - f) / 2`.
#[inline(always)]
pub(crate) fn reciprocal_above<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    (u32x16::splat(simd, 2 * 1f32.to_bits()) - x.bitcast::<u32x16<S>>()).bitcast()
}

/// A bound on the absolute error of [`ln`] between 2^-24 and 2^24. A test tries every `f32` there.
pub(crate) const LN_ERROR: f32 = 4e-6;

/// The natural logarithm of positive normal numbers, without fused operations so that all levels agree.
#[inline(always)]
pub(crate) fn ln<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    const ROOT_HALF: i32 = 0x3f35_04f3;
    // x = 2^exponent m with m in [1/sqrt 2, sqrt 2), and ln m = 2 atanh((m - 1)/(m + 1)).
    let shifted = x.bitcast::<i32x16<S>>() - ROOT_HALF;
    let exponent: f32x16<S> = (shifted >> 23).to_float();
    let m: f32x16<S> = ((shifted & 0x007f_ffff) + ROOT_HALF).bitcast();
    let z = (m - 1.0) / (m + 1.0);
    let square = z * z;
    let series = (square * 0.412_875 + 0.666_534_3) * square + f32x16::splat(simd, 2.0);
    exponent * std::f32::consts::LN_2 + z * series
}

/// A bound on the relative error of [`exp`]. The series leaves out 1.7e-7, and the roundings add under 2e-7.
pub(crate) const EXP_ERROR: f32 = 4e-7;

/// `e^x` for `x` between -80 and 80, without fused operations so that all levels agree.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // Adding this rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // The first part of ln 2 has nine bits, so that its multiples are exact.
    const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let rest = (x - twos * LN_2_PARTS[0]) - twos * LN_2_PARTS[1];
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + term;
    }
    (series.bitcast::<i32x16<S>>() + (rounded.bitcast::<i32x16<S>>() << 23)).bitcast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_keeps_its_bound_on_every_input() {
        let (first, last) = (2f32.powi(-24).to_bits(), 2f32.powi(24).to_bits());
        let mut worst = 0f64;
        for bits in (first..last).step_by(16) {
            let x: [f32; 16] = std::array::from_fn(|lane| f32::from_bits(bits + lane as u32));
            let y = dispatch!(SimdLevel::best(), simd => ln(simd, f32x16::simd_from(simd, x)).to_array());
            // Sixteen neighbouring floats lie on the tangent to within 1e-12.
            let (origin, base) = (f64::from(x[0]), f64::from(x[0]).ln());
            for lane in 0..16 {
                let truth = base + (f64::from(x[lane]) - origin) / origin;
                worst = worst.max((f64::from(y[lane]) - truth).abs());
            }
        }
        assert!(worst + 1e-11 < f64::from(LN_ERROR), "{worst}");
    }

    #[test]
    fn a_reciprocal_is_above_the_true_one_and_near_it() {
        for x in (2f32.powi(-126).to_bits()..=2f32.powi(126).to_bits()).step_by(4096).map(f32::from_bits) {
            let y = dispatch!(SimdLevel::best(), simd => reciprocal_above(simd, f32x16::splat(simd, x))[0]);
            assert!((1.0..=1.125).contains(&(f64::from(x) * f64::from(y))), "{x}");
        }
    }

    #[test]
    fn exp_keeps_its_bound() {
        let mut worst = 0f64;
        for bits in (2f32.powi(-12).to_bits()..80f32.to_bits()).step_by(509) {
            let sign = |lane: usize| if lane.is_multiple_of(2) { 1.0 } else { -1.0 };
            let x: [f32; 16] =
                std::array::from_fn(|lane| sign(lane) * f32::from_bits(bits + 31 * lane as u32));
            let y = dispatch!(SimdLevel::best(), simd => exp(simd, f32x16::simd_from(simd, x)).to_array());
            for lane in 0..16 {
                worst = worst.max((f64::from(y[lane]) / f64::from(x[lane]).exp() - 1.0).abs());
            }
        }
        assert!(1.25 * worst < f64::from(EXP_ERROR), "{worst}");
    }
}
