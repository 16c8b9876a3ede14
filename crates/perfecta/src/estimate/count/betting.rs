//! A lower confidence bound on the mean of a non-negative variable, which assumes nothing else of its law.
//!
//! If `m` is at least the mean, a gambler who stakes a fixed share of their wealth on each `X / m` holds a
//! non-negative supermartingale. By Ville's inequality it ever reaches `1 / risk` with chance at most `risk`, so the
//! bound also holds when sampling goes on until it is tight enough. See Waudby-Smith and Ramdas, "Estimating means of
//! bounded random variables by betting".

/// `ln(e^a + e^b)`.
pub(super) fn ln_sum(a: f64, b: f64) -> f64 {
    if a.min(b) == f64::NEG_INFINITY { a.max(b) } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

/// The logarithm of the bound, from the logarithms of independent draws. The stake lies between 0 and 1.
pub(super) fn lower_bound(logs: &[f64], stake: f64, risk: f64) -> f64 {
    let (kept, staked) = ((1.0 - stake).ln(), stake.ln());
    let is_refuted =
        |mean: f64| logs.iter().map(|log| ln_sum(kept, staked + log - mean)).sum::<f64>() >= -risk.ln();
    let high = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let below = (0..60).map(|doublings| high - 2f64.powi(doublings));
    let refuted = below.take_while(|mean| mean.is_finite()).find(|&mean| is_refuted(mean));
    refuted.map_or(f64::NEG_INFINITY, |low| crate::real::bisect([low, high], 30, is_refuted)[0])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn the_bound_holds_at_its_rate_for_a_skewed_law_and_is_close() {
        let mut dice = Dice::new(1);
        // The square of an exponential variable has mean 2.
        let mut bound = || {
            let logs: Vec<f64> = dice.numbers(400, 0.0, 1.0).iter().map(|u| 2.0 * (-u.ln()).ln()).collect();
            lower_bound(&logs, 0.06, 0.1).exp()
        };
        let bounds: Vec<f64> = (0..500).map(|_| bound()).collect();
        assert!(bounds.iter().filter(|&&bound| bound > 2.0).count() <= 50);
        assert!(bounds.iter().sum::<f64>() > 500.0 * 1.5);
    }
}
