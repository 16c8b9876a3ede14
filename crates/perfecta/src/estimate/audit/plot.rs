//! The numbers behind a picture of an audit.

use serde::Serialize;

/// The most bins of a histogram, and the most points of a scatter plot.
const BINS: usize = 40;
const POINTS: usize = 2000;

/// The audited rows beside exact ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plot {
    /// The distribution of the energy.
    pub energy: Histogram,
    /// The distribution of the magnetisation.
    pub magnetization: Histogram,
    /// `[audited, exact]` shares of the variables' values: all of them, or the furthest apart and a spread of the rest.
    pub marginals: Vec<[f64; 2]>,
    /// The same for the events on edges.
    pub correlations: Vec<[f64; 2]>,
    /// The autocorrelation of the audited energy at some lags.
    pub autocorrelation: Vec<(usize, f64)>,
}

/// Two samples of a number in the same bins.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Histogram {
    /// The ends of the bins, one more than there are bins.
    pub edges: Vec<f64>,
    /// The share of the audited rows in each bin.
    pub audited: Vec<f64>,
    /// The share of the exact rows in each bin.
    pub exact: Vec<f64>,
}

impl Histogram {
    pub(super) fn new(samples: [&[f64]; 2]) -> Self {
        let mut pool = samples.concat();
        pool.sort_unstable_by(f64::total_cmp);
        let (least, range) = (pool[0], pool[pool.len() - 1] - pool[0]);
        // On a lattice of values, bins that hold different numbers of them would show a comb.
        let gaps = pool.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 1e-7 * range);
        let spacing = gaps.reduce(f64::min).unwrap_or(1.0);
        let width = spacing * ((range / spacing + 1.0) / BINS as f64).ceil();
        let bin = |number: f64| ((number - least + spacing / 2.0) / width) as usize;
        let bins = bin(least + range) + 1;
        let [audited, exact] = samples.map(|sample| {
            let mut shares = vec![0.0; bins];
            sample.iter().for_each(|&number| shares[bin(number).min(bins - 1)] += 1.0 / sample.len() as f64);
            shares
        });
        Self {
            edges: (0..=bins).map(|edge| least - spacing / 2.0 + edge as f64 * width).collect(),
            audited,
            exact,
        }
    }
}

/// At most [`POINTS`] of the pairs, among them those that differ most.
pub(super) fn thin(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    if points.len() > POINTS {
        points.sort_by(|a, b| (b[0] - b[1]).abs().total_cmp(&(a[0] - a[1]).abs()));
        let rest = points.split_off(POINTS / 20);
        points.extend(rest.iter().step_by(rest.len().div_ceil(POINTS - POINTS / 20)));
    }
    points
}
