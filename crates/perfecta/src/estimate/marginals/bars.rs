//! Error bars on means of independent rows. None rests on a normal approximation.

/// The furthest that the mean of a number between 0 and 1 can be from its average `share`, when their relative
/// entropy is at most `entropy`. Over n rows, each side fails with chance at most exp(-n `entropy`).
///
/// That entropy is at least Hoeffding's `2 d^2`, and at least Bernstein's `d^2 / (2 p (1 - p) + 2 d / 3)`.
pub(super) fn of_share(share: f64, entropy: f64) -> f64 {
    let (a, b) = (1.0 + 2.0 * entropy, entropy * ((1.0 - 2.0 * share).abs() + 1.0 / 3.0));
    let bernstein = (b + (b * b + 2.0 * a * entropy * share * (1.0 - share)).sqrt()) / a;
    bernstein.min((entropy / 2.0).sqrt())
}

/// The same for a number between any two bounds.
pub(super) fn of_mean(mean: f64, [low, high]: [f64; 2], entropy: f64) -> f64 {
    if low == high {
        return 0.0;
    }
    (high - low) * of_share(((mean - low) / (high - low)).clamp(0.0, 1.0), entropy)
}

/// Maurer and Pontil's empirical Bernstein bound, for a number whose values differ by at most `range`. It fails
/// with chance at most `risk`.
pub(super) fn by_variance(variance: f64, range: f64, rows: f64, risk: f64) -> f64 {
    let surprise = crate::real::ln(4.0 / risk);
    let bound = (2.0 * variance * surprise / rows).sqrt() + 7.0 * range * surprise / (3.0 * (rows - 1.0));
    // With one row there is no variance, and this gives the range.
    bound.min(range)
}
