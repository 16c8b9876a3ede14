//! The joint law of two variables, and the figures that summarise it.

use serde::Serialize;

use super::bars;
use crate::model::Columns;

/// The means that get a bound of their own in an estimated pair: the agreement, the moment, and the five that make
/// up the correlation.
pub(super) const BOUNDED_MEANS: usize = 7;

/// The joint law of two variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pair {
    /// Their labels.
    pub labels: [String; 2],
    /// A row for each value of the first, and a column for each value of the second.
    pub probabilities: Vec<Vec<f64>>,
    /// For an estimate, how far each probability can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<Vec<f64>>>,
    /// The chance that the two have the same value, or states of the same name.
    pub agreement: f64,
    /// For an estimate, how far that can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement_error: Option<f64>,
    /// The mean of the product of their values.
    pub moment: f64,
    /// For an estimate, how far that can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moment_error: Option<f64>,
    /// Pearson's correlation of their values, unless one is constant.
    pub correlation: Option<f64>,
    /// For an estimate, how far that can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correlation_error: Option<f64>,
}

/// A law on pairs of values, in which the second changes fastest.
struct Joint<'a> {
    down: &'a [i32],
    across: &'a [i32],
    law: &'a [f64],
}

impl Pair {
    /// For an estimate, `entropy` is as in [`bars::of_share`].
    pub(super) fn new(columns: &Columns, [u, v]: [usize; 2], law: &[f64], entropy: Option<f64>) -> Self {
        let joint = Joint { down: columns.values(u), across: columns.values(v), law };
        let table = |cell: &dyn Fn(f64) -> f64| -> Vec<Vec<f64>> {
            law.chunks(joint.across.len()).map(|row| row.iter().copied().map(cell).collect()).collect()
        };
        let agreement = if columns.has_names() {
            joint.mean(|x, y| f64::from(columns.spell(u, x as i32) == columns.spell(v, y as i32)))
        } else {
            joint.mean(|x, y| f64::from(x == y))
        };
        let correlation = joint.correlation();
        let correlation_error = |(own, entropy): (f64, f64)| {
            let [low, high] = joint.correlation_bounds(entropy);
            (own - low).max(high - own)
        };
        Self {
            labels: [u, v].map(|column| columns.labels().get(column).into()),
            probabilities: table(&|share| share),
            errors: entropy.map(|entropy| table(&|share| bars::of_share(share, entropy))),
            agreement,
            agreement_error: entropy.map(|entropy| bars::of_mean(agreement, [0.0, 1.0], entropy)),
            moment: joint.mean(|x, y| x * y),
            moment_error: entropy.map(|entropy| joint.error(|x, y| x * y, entropy)),
            correlation,
            correlation_error: correlation.zip(entropy).map(correlation_error),
        }
    }
}

fn extremes(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    numbers.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
}

/// Bounds on a product, from bounds on its factors.
fn product([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    extremes([a * c, a * d, b * c, b * d])
}

impl Joint<'_> {
    fn each(&self, of: impl Fn(f64, f64) -> f64) -> impl Iterator<Item = f64> {
        let cells = self.down.iter().flat_map(|&x| self.across.iter().map(move |&y| (x, y)));
        cells.map(move |(x, y)| of(x.into(), y.into()))
    }

    fn mean(&self, of: impl Fn(f64, f64) -> f64) -> f64 {
        self.each(of).zip(self.law).map(|(number, chance)| chance * number).sum()
    }

    fn error(&self, of: impl Fn(f64, f64) -> f64, entropy: f64) -> f64 {
        bars::of_mean(self.mean(&of), extremes(self.each(&of)), entropy)
    }

    fn correlation(&self) -> Option<f64> {
        let Self { down, across, law } = self;
        // Measuring from the likeliest cell gives a constant a variance of exactly zero.
        let mode = (0..law.len()).max_by(|&a, &b| law[a].total_cmp(&law[b])).unwrap_or(0);
        let (x0, y0) = (f64::from(down[mode / across.len()]), f64::from(across[mode % across.len()]));
        let (dx, dy) = (self.mean(|x, _| x - x0), self.mean(|_, y| y - y0));
        let spreads =
            [self.mean(|x, _| (x - x0 - dx).powi(2)), self.mean(|_, y| (y - y0 - dy).powi(2))].map(f64::sqrt);
        let correlation = self.mean(|x, y| (x - x0 - dx) * (y - y0 - dy)) / spreads[0] / spreads[1];
        correlation.is_finite().then(|| correlation.clamp(-1.0, 1.0))
    }

    /// Interval arithmetic on the bounds of five means, with each variable measured from the middle of its range.
    fn correlation_bounds(&self, entropy: f64) -> [f64; 2] {
        let [x0, y0] = [self.down, self.across].map(|values| {
            let [low, high] = extremes(values.iter().copied().map(f64::from));
            (low + high) / 2.0
        });
        let bounds = |of: &dyn Fn(f64, f64) -> f64| {
            let centred = |x, y| of(x - x0, y - y0);
            let error = self.error(centred, entropy);
            [-error, error].map(|shift| self.mean(centred) + shift)
        };
        let covariance = |moment: [f64; 2], first, second| {
            let [low, high] = product(first, second);
            [moment[0] - high, moment[1] - low]
        };
        let [first, second] = [bounds(&|x, _| x), bounds(&|_, y| y)];
        let variances = [
            covariance(bounds(&|x, _| x * x), first, first),
            covariance(bounds(&|_, y| y * y), second, second),
        ];
        if variances.iter().any(|[low, _]| *low <= 0.0) {
            return [-1.0, 1.0];
        }
        let scale = product(variances[0], variances[1]).map(|square| square.sqrt().recip());
        product(covariance(bounds(&|x, y| x * y), first, second), scale).map(|end| end.clamp(-1.0, 1.0))
    }
}
