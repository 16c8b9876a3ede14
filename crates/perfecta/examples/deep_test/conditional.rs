//! The oracle for models that are too large to enumerate.
//!
//! Given all other variables, those of an independent set are independent, with laws that are easy to write down.
//! Line up a variable's values, give each a stretch as long as its chance, and pick a uniform point in the stretch of
//! the value that was drawn. For exact rows these points are independent and uniform, whatever the neighbours hold.
//! Wherever single-site moves connect the states, no other law has that property.

use std::ops::Range;

use perfecta::Rows;

use crate::evidence::{Binomial, Finding};
use crate::judge::{Ledger, Oracle};
use crate::pairwise::Pairwise;

/// Points are counted in equal steps, and in octaves below the first of those, where the rare values lie.
const OCTAVES: usize = 100;
const STEPS: usize = 256;
const BINS: usize = OCTAVES + STEPS - 1;
/// Opposite errors could cancel in the total, so points are also counted by degree and by the chance of the first value.
const DEGREES: usize = 20;
const CHANCES: usize = 8;
const STRATA: usize = 1 + DEGREES + CHANCES;

pub struct Conditional {
    model: Pairwise,
    links: Vec<Vec<(usize, f64)>>,
    /// Independent sets that together hold every tested variable.
    sets: Vec<Vec<usize>>,
}

impl Conditional {
    /// Tests the variables that have at least this degree. In a window, the others have neighbours outside.
    pub fn new(model: Pairwise, least_degree: usize) -> Self {
        let links = model.links();
        let tested = || (0..links.len()).filter(|&v| links[v].len() >= least_degree);
        let (mut covered, mut sets) = (vec![false; links.len()], Vec::new());
        while tested().any(|v| !covered[v]) {
            let mut member = vec![false; links.len()];
            for v in tested().filter(|&v| !covered[v]).chain(tested()) {
                member[v] = links[v].iter().all(|&(u, _)| !member[u]);
            }
            sets.push(tested().filter(|&v| member[v]).inspect(|&v| covered[v] = true).collect());
        }
        Self { model, links, sets }
    }
}

fn bin(point: f64) -> usize {
    match (point * STEPS as f64) as usize {
        0 => ((point * STEPS as f64).to_bits() as usize >> 52).saturating_sub(1023 - OCTAVES),
        step => OCTAVES - 1 + step.min(STEPS - 1),
    }
}

/// The chance of the bins before this one.
fn lower_end(bin: usize) -> f64 {
    let steps = if bin < OCTAVES { 0.5f64.powi((OCTAVES - bin) as i32) } else { (bin + 1 - OCTAVES) as f64 };
    if bin == 0 { 0.0 } else { steps / STEPS as f64 }
}

impl Oracle for Conditional {
    fn draws_per_row(&self) -> usize {
        self.sets.iter().map(Vec::len).max().expect("some variable is tested")
    }

    /// The values in their own order, which shows a wrong field, and rarest first, which shows a wrong coupling.
    fn views(&self) -> usize {
        2
    }

    fn cells(&self) -> usize {
        2 * STRATA * BINS
    }

    fn read(&self, rows: &Rows, range: Range<usize>, ledger: &mut Ledger) -> Result<(), String> {
        let (view, set) = (ledger.turn % 2, &self.sets[ledger.turn / 2 % self.sets.len()]);
        let (values, mut weights) = (self.model.values(), Vec::new());
        for (row, &v) in range.flat_map(|row| set.iter().map(move |v| (row, v))) {
            let neighbors = self.links[v].iter().map(|&(u, coupling)| (rows.get(row, u), coupling));
            self.model.weigh(v, neighbors, &mut weights);
            let value = rows.get(row, v);
            let Some(own) = values.binary_search(&value).ok().filter(|&own| weights[own] > 0.0) else {
                return Err(format!(
                    "variable {v} holds {value}, which its neighbours or its clamp rule out"
                ));
            };
            let (mut before, mut total) = (0.0, 0.0);
            for (other, &weight) in weights.iter().enumerate() {
                let by_weight = view == 1 && weight != weights[own];
                let is_before = if by_weight { weight < weights[own] } else { other < own };
                (before, total) = (before + weight * f64::from(is_before), total + weight);
            }
            let point = (before + weights[own] * ledger.noise.between(0.0, 1.0)) / total;
            let chance = ((weights[0] / total * CHANCES as f64) as usize).min(CHANCES - 1);
            for stratum in [0, 1 + self.links[v].len().min(DEGREES - 1), 1 + DEGREES + chance] {
                ledger.counts[(view * STRATA + stratum) * BINS + bin(point)] += 1;
            }
            ledger.coins.push(point >= 0.5);
        }
        Ok(())
    }

    fn weigh(&self, counts: &[u64]) -> Finding {
        let spans = counts.chunks(BINS).enumerate().flat_map(|(table, bins)| {
            let trials = bins.iter().sum();
            let span = move |hits, ends: [usize; 2]| {
                let [low, high] = ends.map(lower_end);
                ((table, low, high), Binomial { hits, trials, chance: high - low })
            };
            let both = move |sum: &mut u64, (bin, &count): (usize, &u64)| {
                *sum += count;
                Some([span(count, [bin, bin + 1]), span(*sum, [0, bin + 1])])
            };
            bins.iter().enumerate().scan(0, both).flatten()
        });
        Finding::among(spans, |(table, low, high)| {
            let among = match table % STRATA {
                0 => "all variables".into(),
                stratum @ ..=DEGREES => format!("degree {}", stratum - 1),
                stratum => format!("a first value of chance {}/{CHANCES}", stratum - 1 - DEGREES),
            };
            format!("points from {low:.3e} to {high:.3e} in view {}, for {among}", table / STRATA)
        })
    }
}
