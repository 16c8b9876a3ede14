//! Rigorous bounds on the extreme eigenvalues of a sparse symmetric matrix with a zero diagonal.
//!
//! Lanczos' iteration, in arithmetic that is the same on every machine, says where to look. A Cholesky factorisation
//! then proves a bound some way beyond that. Its entries are never used, only the fact that it ran to the end.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{SymmetricOrdering, factorize_symbolic_cholesky};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Par, Side};

use super::{Inquiry, Proof};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::random::{Bits, Key, Purpose};

/// Past this many rows, even finding out what a factorisation would cost can take too long.
const MOST_ROWS: usize = 1 << 15;
const MOST_ITERATIONS: usize = 256;
/// How far beyond the estimates a proof is tried, as shares of the room that they leave.
const MARGINS: [f64; 3] = [1.0 / 256.0, 1.0 / 16.0, 0.5];

/// A matrix with an entry for each arc of a graph.
pub(super) struct Symmetric<'a> {
    pub graph: &'a Graph,
    pub entries: Vec<f64>,
    /// A bound on the norm of the difference from the matrix that is meant.
    pub error: f64,
}

fn is_dense(graph: &Graph) -> bool {
    8 * graph.edge_count() > graph.vertex_count().pow(2)
}

impl Symmetric<'_> {
    /// What it takes to set up a matrix and estimate its eigenvalues, and to factorise it if it is dense.
    pub fn first_budget(graph: &Graph) -> f64 {
        Self::cost(graph, if is_dense(graph) { (graph.vertex_count() as f64).powi(2) } else { 0.0 })
    }

    /// The whole cost, if the factor has so many entries.
    fn cost(graph: &Graph, size: f64) -> f64 {
        300.0 * graph.vertex_count() as f64 + 100.0 * graph.edge_count() as f64 + 0.02 * size * size.sqrt()
    }

    /// A bound below 1 on `weights[0] * -least + weights[1] * greatest`, where those are the extreme eigenvalues.
    /// `failure` words the refusal, given a value that this sum is known to reach.
    pub fn bound(
        &self,
        weights: [f64; 2],
        inquiry: &Inquiry,
        failure: impl Fn(f64) -> String,
    ) -> Result<Proof<f64>> {
        let combined = |ends: [f64; 2]| weights[0] * ends[0] + weights[1] * ends[1];
        let estimates = self.estimate(combined, inquiry.control)?;
        let (room, rows) = (1.0 - combined(estimates), self.graph.vertex_count());
        if room.is_nan() || room < 1e-6 {
            return Ok(Proof::Fails(failure(combined(estimates))));
        }
        let too_large = || Ok(Proof::Fails("the matrix is too large to certify its eigenvalues".into()));
        if rows > MOST_ROWS {
            return too_large();
        }
        // The upper triangle by columns, with the diagonal last in each. A dense one is quickest with its zeros stored.
        let (is_dense, mut starts, mut places, mut entries) =
            (is_dense(self.graph), vec![0], Vec::new(), Vec::new());
        for v in 0..rows {
            let above = self
                .graph
                .neighbors(v)
                .iter()
                .zip(&self.entries[self.graph.arcs(v)])
                .take_while(|arc| (*arc.0 as usize) < v);
            for (&u, &entry) in above.chain([(&(v as u32), &0.0)]) {
                places.extend(if is_dense { places.len() as u32 - starts[v] } else { u }..=u);
                entries.resize(places.len() - 1, 0.0);
                entries.push(entry);
            }
            starts.push(places.len() as u32);
        }
        let pattern = SymbolicSparseColMatRef::new_checked(rows, rows, &starts, None, &places);
        let ordering = if is_dense { SymmetricOrdering::Identity } else { SymmetricOrdering::Amd };
        let Ok(symbolic) = factorize_symbolic_cholesky(pattern, Side::Upper, ordering, Default::default())
        else {
            return too_large();
        };
        let size = symbolic.len_val() as f64;
        let needs = Self::cost(self.graph, size);
        if 24.0 * size > inquiry.memory as f64 {
            return too_large();
        } else if needs > inquiry.budget {
            return Ok(Proof::Needs(needs));
        }
        let mut factor = vec![0.0; symbolic.len_val()];
        let mut scratch =
            MemBuffer::new(symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()));
        // Whether `shift * I + sign * matrix` can be factorised.
        let mut factorises = |shift: f64, sign: f64| {
            let mut values: Vec<f64> = entries.iter().map(|entry| sign * entry).collect();
            starts[1..].iter().for_each(|&end| values[end as usize - 1] = shift);
            let (matrix, stack) = (SparseColMatRef::new(pattern, &values), MemStack::new(&mut scratch));
            symbolic
                .factorize_numeric_llt(
                    &mut factor,
                    matrix,
                    Side::Upper,
                    Default::default(),
                    Par::Seq,
                    stack,
                    Default::default(),
                )
                .is_ok()
        };
        for margin in MARGINS {
            let shifts = estimates.map(|end| end + margin * room / combined([1.0; 2]));
            inquiry.control.check()?;
            if (0..2).all(|end| weights[end] == 0.0 || factorises(shifts[end], [1.0, -1.0][end])) {
                // The computed factor is exact for a matrix within (rows + 1) roundings times the trace, whatever the
                // order of the sums (Higham, Accuracy and Stability of Numerical Algorithms, Theorem 10.3).
                let rounding = 4.0 * ((rows + 2) * rows) as f64 * f64::EPSILON;
                let bound = combined(shifts.map(|shift| shift * (1.0 + rounding) + self.error));
                return Ok(if bound < 1.0 { Proof::Holds(bound) } else { Proof::Fails(failure(bound)) });
            }
        }
        Ok(Proof::Fails("the estimates of the eigenvalues could not be certified".into()))
    }

    /// Estimates, from within, of minus the least eigenvalue and of the greatest.
    fn estimate(&self, combined: impl Fn([f64; 2]) -> f64, control: &Control) -> Result<[f64; 2]> {
        let (rows, mut bits) =
            (self.graph.vertex_count(), Bits::new(Key::PILOT.address(Purpose::Graph, 0, 0), control.simd));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (mut current, mut previous) =
            (Vec::from_iter((0..rows).map(|_| bits.unit() - 0.5)), vec![0.0; rows]);
        let (mut length, mut tridiagonal, mut estimates) =
            (dot(&current, &current).sqrt(), Vec::new(), [0.0; 2]);
        for iteration in 1..=MOST_ITERATIONS {
            control.check()?;
            current.iter_mut().for_each(|entry| *entry /= length);
            (0..rows).for_each(|v| previous[v] = self.row_times(v, &current) - length * previous[v]);
            let diagonal = dot(&previous, &current);
            previous.iter_mut().zip(&current).for_each(|(next, own)| *next -= diagonal * own);
            tridiagonal.push([diagonal, if iteration == 1 { 0.0 } else { length }]);
            std::mem::swap(&mut current, &mut previous);
            length = dot(&current, &current).sqrt();
            let is_spent = length.is_nan() || length < 1e-9;
            if iteration % 8 == 0 || is_spent {
                let before =
                    std::mem::replace(&mut estimates, [-1.0, 1.0].map(|sign| greatest(&tridiagonal, sign)));
                let (value, gain) = (combined(estimates), combined(estimates) - combined(before));
                if is_spent || value > 1.25 || gain < 1e-3 * (1.0 - value).abs() {
                    break;
                }
            }
        }
        Ok(estimates)
    }

    fn row_times(&self, v: usize, vector: &[f64]) -> f64 {
        let (places, entries) =
            (self.graph.neighbors(v).as_chunks::<4>(), self.entries[self.graph.arcs(v)].as_chunks::<4>());
        let mut sums = [0.0; 4];
        for (places, entries) in places.0.iter().zip(entries.0) {
            (0..4).for_each(|lane| sums[lane] += entries[lane] * vector[places[lane] as usize]);
        }
        places.1.iter().zip(entries.1).map(|(&u, entry)| entry * vector[u as usize]).chain(sums).sum()
    }
}

/// The greatest eigenvalue of `sign` times a tridiagonal matrix, or 0 if that is more, by bisection on the pivots.
fn greatest(tridiagonal: &[[f64; 2]], sign: f64) -> f64 {
    let (mut low, mut high) =
        (0.0, tridiagonal.iter().fold(0f64, |most, [a, b]| most.max(a.abs()).max(*b)) * 3.0);
    for _ in 0..30 {
        let middle = (low + high) / 2.0;
        let next = |pivot: f64, &[a, b]: &[f64; 2]| {
            Some(middle - sign * a - b * b / pivot).filter(|&next| next > 0.0)
        };
        if tridiagonal.iter().try_fold(1.0, next).is_some() { high = middle } else { low = middle }
    }
    high
}
