//! The outermost eigenvalue of a class, from the matrix itself. Its error is absolute, so tiny gaps need more.

use faer::Mat;

use super::gap::{GapEstimate, NOISE, SETTLED};
use super::resolvent::wedge;
use super::stationary::{ITERATION_BUDGET, Weights};
use crate::analysis::linalg::krylov::{arnoldi, lanczos_radius, normalize, tridiagonal_radius};
use crate::analysis::linalg::{Extended, Sparse, add_multiple, dot, probe};
use crate::control::Control;
use crate::error::Result;
use crate::real::lanczos::Lanczos;

/// The matrix in coordinates scaled by the square roots of the weights. There a reversible chain is symmetric, and
/// no closed class has a norm above 1, which keeps a drift from making its eigenvalues ill-conditioned.
pub(crate) struct ScaledMatrix<'a> {
    scaled: Sparse,
    /// The left and right eigenvector of a closed class's 1.
    top: Option<Vec<f64>>,
    symmetric: bool,
    control: &'a Control,
}

impl<'a> ScaledMatrix<'a> {
    pub fn new(moves: &Sparse, weights: &Weights, closed: bool, control: &'a Control) -> Self {
        let roots: Vec<Extended> = weights.shares.iter().map(|share| share.sqrt()).collect();
        let plain: Vec<f64> = roots.iter().map(|root| root.to_f64()).collect();
        let scaled = if plain.iter().all(|&root| root > 1e-150) {
            moves.map(|x, y, p| p * (plain[x] / plain[y]))
        } else {
            // A weight that underflowed to zero belongs to a state that the chain all but never visits.
            moves.map(|x, y, p| {
                Some((roots[x] / roots[y] * p.into()).to_f64()).filter(|p| *p <= 2.0).unwrap_or(0.0)
            })
        };
        Self { scaled, top: closed.then_some(plain), symmetric: weights.balanced, control }
    }

    fn apply(&self, vector: &[f64], image: &mut [f64]) -> Result<()> {
        self.scaled.times(vector, image);
        self.top.iter().for_each(|top| add_multiple(image, -dot(top, image), top));
        self.control.check()
    }

    fn start(&self) -> Vec<f64> {
        let mut start = probe(self.scaled.len());
        if let Some(top) = &self.top {
            let overlap = dot(top, &start);
            add_multiple(&mut start, -overlap, top);
        }
        start
    }

    /// The gap, and a lower bound on that of the eigenvalues that are not close to 1.
    pub fn all_eigenvalues(&self) -> (GapEstimate, f64) {
        let (n, unknown) = (self.scaled.len(), (GapEstimate::from_radius(1.0, 1.0), 0.0));
        let mut dense = Mat::from_fn(n, n, |x, y| self.top.as_ref().map_or(0.0, |top| -top[x] * top[y]));
        (0..n).for_each(|x| self.scaled.row(x).for_each(|(y, p)| dense[(x, y)] += p));
        if self.symmetric {
            let found = dense.self_adjoint_eigenvalues(faer::Side::Lower);
            return found
                .map_or(unknown, |all| (GapEstimate::from_radius(all[n - 1].max(-all[0]), 0.0), 0.0));
        }
        // Eigenvalues of a matrix that is far from normal move with the last bit of its entries. This shows how far.
        let jitter = probe(n * n);
        let shaken = Mat::from_fn(n, n, |x, y| dense[(x, y)] + jitter[x * n + y] * 1e-15);
        let (Ok(mut found), Ok(moved)) = (dense.eigenvalues(), shaken.eigenvalues()) else { return unknown };
        let radius = |all: &[faer::c64]| all.iter().fold(0.0, |most, z| z.norm().max(most));
        let gap = GapEstimate::from_radius(radius(&found), 4.0 * (radius(&found) - radius(&moved)).abs());
        found.retain(|z| (1.0 - z).norm() > wedge(n));
        (gap, 1.0 - radius(&found) - gap.error)
    }

    pub fn iterate(&self, patient: bool) -> Result<GapEstimate> {
        let n = self.scaled.len();
        let entry = |x, y| self.scaled.get(x, y);
        // A drifting birth-and-death chain has its eigenvalues too crowded for iteration, and needs none.
        if self.symmetric && (0..n).all(|x| self.scaled.row(x).all(|(y, _)| x.abs_diff(y) <= 1)) {
            let link = |x: usize| x.checked_sub(1).map_or(0.0, |y| (entry(x, y) * entry(y, x)).sqrt());
            let rows: Vec<_> = (0..n).map(|x| (entry(x, x), link(x))).collect();
            return Ok(GapEstimate::from_radius(tridiagonal_radius(&rows, self.top.iter().len()), 0.0));
        }
        let work = self.scaled.entry_count() + 4 * self.scaled.len();
        let steps = if patient { (2 * ITERATION_BUDGET / work).clamp(512, 1 << 17) } else { 256 };
        if self.symmetric { self.lanczos(steps) } else { self.powers(steps) }
    }

    /// The error is taken to be the change over the second half of the steps.
    fn lanczos(&self, most: usize) -> Result<GapEstimate> {
        let mut start = self.start();
        normalize(&mut start);
        let mut process = Lanczos::new(start, dot);
        let mut steps = 16;
        let mut radius = lanczos_radius(&mut process, &mut |from, to| self.apply(from, to), steps)?;
        loop {
            steps *= 2;
            let next = lanczos_radius(&mut process, &mut |from, to| self.apply(from, to), steps)?;
            let gap = GapEstimate::from_radius(next, (next - radius).abs());
            let wanted = if steps < 4096 { 1e-3 * SETTLED } else { SETTLED };
            if gap.error <= wanted * gap.value + 2.0 * NOISE || 2 * steps > most {
                return Ok(gap);
            }
            radius = next;
        }
    }

    /// Arnoldi's process on ever higher powers, which keep the order of the moduli and pull them apart.
    fn powers(&self, most: usize) -> Result<GapEstimate> {
        const WIDTH: usize = 40;
        let (mut vector, mut spare) = (self.start(), self.start());
        let mut power = 1;
        let mut radius = 1.0;
        let mut gap = GapEstimate::from_radius(1.0, 1.0);
        while WIDTH * power * 3 / 2 <= most && gap.error > 1e-3 * SETTLED * gap.value + 2.0 * NOISE {
            let mut raised = |from: &[f64], to: &mut [f64]| {
                to.copy_from_slice(from);
                for _ in 0..power {
                    self.apply(to, &mut spare)?;
                    to.iter_mut().zip(&spare).for_each(|(entry, image)| *entry = image / radius);
                }
                Ok(())
            };
            let Some(&(outer, residual)) = arnoldi(&mut raised, &mut vector, WIDTH)?.first() else { break };
            let next = radius * outer.norm().powf(1.0 / power as f64);
            let doubt = (residual / outer.norm().max(f64::MIN_POSITIVE)).min(1.0);
            // A small residual alone can mislead when the matrix is far from normal, so two rounds must agree too.
            let change = (next - radius).abs();
            gap = GapEstimate::from_radius(next, (next * doubt / power as f64).max(change));
            if next < NOISE && power == 1 || next == 0.0 {
                return Ok(GapEstimate::from_radius(next, 0.0));
            }
            // Fresh noise gives every eigenvector another chance.
            normalize(&mut vector);
            add_multiple(&mut vector, 0.1 / (spare.len() as f64).sqrt(), &self.start());
            (power, radius) = (power * 3, next);
        }
        Ok(gap)
    }
}
