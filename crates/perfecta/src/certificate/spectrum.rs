//! Rigorous bounds on the extreme eigenvalues of a sparse symmetric matrix with a zero diagonal.
//!
//! Lanczos' iteration, in arithmetic that is the same on every machine, says where to look. A Cholesky factorisation
//! then proves a bound some way beyond that. Its entries are never used, only the fact that it ran to the end.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::sparse::linalg::cholesky::{SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Mat, Par, Side};

use super::CertificateRequest;
use crate::choice::Answer;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::random::{Bits, Key, Purpose};
use crate::real::bisect;
use crate::real::lanczos::Lanczos;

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
    pub fn certify(
        &self,
        weights: [f64; 2],
        request: &CertificateRequest,
        failure: impl Fn(f64) -> String,
    ) -> Result<Answer<f64>> {
        let combined = |ends: [f64; 2]| weights[0] * ends[0] + weights[1] * ends[1];
        let estimates = self.estimate(combined, request.control)?;
        let room = 1.0 - combined(estimates);
        let rows = self.graph.vertex_count();
        if room.is_nan() || room < 1e-6 {
            return Ok(Answer::No(failure(combined(estimates))));
        }
        // Without a sparse pattern, the zeros are stored too.
        let sparse = (rows <= MOST_ROWS && !is_dense(self.graph)).then(|| SparsePattern::new(self)).flatten();
        let size = sparse.as_ref().map_or((rows as f64).powi(2), |sparse| sparse.symbolic.len_val() as f64);
        if rows > MOST_ROWS || 24.0 * size > request.memory as f64 {
            return Ok(Answer::No("the matrix is too large to certify its eigenvalues".into()));
        } else if Self::cost(self.graph, size) > request.budget {
            return Ok(Answer::needs(Self::cost(self.graph, size)));
        }
        // Whether `shift * I + sign * matrix` can be factorised.
        let factorises = |shift: f64, sign: f64| match &sparse {
            Some(sparse) => sparse.factorises(shift, sign),
            None => self.factorises(shift, sign),
        };
        for margin in MARGINS {
            let shifts = estimates.map(|end| end + margin * room / combined([1.0; 2]));
            request.control.check()?;
            if (0..2).all(|end| weights[end] == 0.0 || factorises(shifts[end], [1.0, -1.0][end])) {
                // The computed factor is exact for a matrix within (rows + 1) roundings times the trace, whatever the
                // order of the sums (Higham, Accuracy and Stability of Numerical Algorithms, Theorem 10.3).
                let rounding = 4.0 * ((rows + 2) * rows) as f64 * f64::EPSILON;
                let bound = combined(shifts.map(|shift| shift * (1.0 + rounding) + self.error));
                return Ok(if bound < 1.0 { Answer::Yes(bound) } else { Answer::No(failure(bound)) });
            }
        }
        Ok(Answer::No("the estimates of the eigenvalues could not be certified".into()))
    }

    /// The entries of a row, with their columns.
    fn row(&self, v: usize) -> impl Iterator<Item = (u32, f64)> {
        self.graph.neighbors(v).iter().copied().zip(self.entries[self.graph.arcs(v)].iter().copied())
    }

    /// The dense factorisation, in place.
    fn factorises(&self, shift: f64, sign: f64) -> bool {
        let rows = self.graph.vertex_count();
        let mut matrix = Mat::<f64>::zeros(rows, rows);
        for v in 0..rows {
            let column = matrix.col_as_slice_mut(v);
            self.row(v).for_each(|(u, entry)| column[u as usize] = sign * entry);
            column[v] = shift;
        }
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(rows, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(matrix.as_mut(), Default::default(), Par::Seq, stack, Default::default()).is_ok()
    }

    /// Estimates, from within, of minus the least eigenvalue and of the greatest.
    fn estimate(&self, combined: impl Fn([f64; 2]) -> f64, control: &Control) -> Result<[f64; 2]> {
        let rows = self.graph.vertex_count();
        let mut bits = Bits::new(Key::PILOT.address(Purpose::Graph, 0, 0), control.simd);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut lanczos = Lanczos::new((0..rows).map(|_| bits.unit() - 0.5).collect(), dot);

        let operator = |vector: &[f64], image: &mut [f64]| {
            (0..rows).for_each(|v| image[v] = self.row_times(v, vector));
            control.check()
        };
        let mut estimates = [0.0; 2];
        for iteration in 1..=MOST_ITERATIONS {
            lanczos.step(operator)?;
            let is_spent = lanczos.length.is_nan() || lanczos.length < 1e-9;
            if iteration % 8 == 0 || is_spent {
                let before =
                    std::mem::replace(&mut estimates, [-1.0, 1.0].map(|sign| greatest(&lanczos.rows, sign)));
                let value = combined(estimates);
                let gain = combined(estimates) - combined(before);
                if is_spent || value > 1.25 || gain < 1e-3 * (1.0 - value).abs() {
                    break;
                }
            }
        }
        Ok(estimates)
    }

    fn row_times(&self, v: usize, vector: &[f64]) -> f64 {
        let places = self.graph.neighbors(v).as_chunks::<4>();
        let entries = self.entries[self.graph.arcs(v)].as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (places, entries) in places.0.iter().zip(entries.0) {
            (0..4).for_each(|lane| sums[lane] += entries[lane] * vector[places[lane] as usize]);
        }
        places.1.iter().zip(entries.1).map(|(&u, entry)| entry * vector[u as usize]).chain(sums).sum()
    }
}

/// The upper triangle by columns, with the diagonal last in each, and the pattern of its factor.
struct SparsePattern {
    starts: Vec<u32>,
    places: Vec<u32>,
    entries: Vec<f64>,
    symbolic: SymbolicCholesky<u32>,
}

impl SparsePattern {
    fn new(matrix: &Symmetric) -> Option<Self> {
        let rows = matrix.graph.vertex_count();
        let mut starts = vec![0];
        let mut places = Vec::new();
        let mut entries = Vec::new();
        for v in 0..rows as u32 {
            for (u, entry) in matrix.row(v as usize).take_while(|&(u, _)| u < v).chain([(v, 0.0)]) {
                places.push(u);
                entries.push(entry);
            }
            starts.push(places.len() as u32);
        }
        let pattern = SymbolicSparseColMatRef::new_checked(rows, rows, &starts, None, &places);
        let symbolic =
            factorize_symbolic_cholesky(pattern, Side::Upper, SymmetricOrdering::Amd, Default::default())
                .ok()?;
        Some(Self { starts, places, entries, symbolic })
    }

    fn factorises(&self, shift: f64, sign: f64) -> bool {
        let Self { starts, places, entries, symbolic } = self;
        let mut values: Vec<f64> = entries.iter().map(|entry| sign * entry).collect();
        starts[1..].iter().for_each(|&end| values[end as usize - 1] = shift);
        let rows = symbolic.nrows();
        let pattern = SymbolicSparseColMatRef::new_checked(rows, rows, starts, None, places);
        let mut scratch =
            MemBuffer::new(symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()));
        let matrix = SparseColMatRef::new(pattern, &values);
        let stack = MemStack::new(&mut scratch);
        let mut factor = vec![0.0; symbolic.len_val()];
        let plain = Default::default();
        symbolic
            .factorize_numeric_llt(
                &mut factor,
                matrix,
                Side::Upper,
                plain,
                Par::Seq,
                stack,
                Default::default(),
            )
            .is_ok()
    }
}

/// The greatest eigenvalue of `sign` times a tridiagonal matrix, or 0 if that is more, by bisection on the pivots.
fn greatest(tridiagonal: &[(f64, f64)], sign: f64) -> f64 {
    let high = tridiagonal.iter().fold(0f64, |most, (a, b)| most.max(a.abs()).max(*b)) * 3.0;
    let is_reached = |level: f64| {
        let next = |pivot: f64, &(a, b): &(f64, f64)| {
            Some(level - sign * a - b * b / pivot).filter(|&next| next > 0.0)
        };
        tridiagonal.iter().try_fold(1.0, next).is_none()
    };
    bisect([0.0, high], 30, is_reached)[1]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LabelledGraph;

    /// The estimates are so good that no other test sees a factorisation fail.
    #[test]
    fn factorisations_fail_just_inside_the_spectrum() {
        // The least and the greatest eigenvalue of each adjacency matrix.
        for (name, ends) in
            [("petersen", [2.0, 3.0]), ("complete:200", [1.0, 199.0]), ("torus:20x20", [4.0, 4.0])]
        {
            let graph = LabelledGraph::generate(name).unwrap();
            let graph = graph.graph();
            let matrix = Symmetric { graph, entries: vec![1.0; 2 * graph.edge_count()], error: 0.0 };
            let sparse = SparsePattern::new(&matrix).unwrap();
            for (end, sign) in ends.into_iter().zip([1.0, -1.0]) {
                for (shift, is_definite) in [(end - 1e-8, false), (end + 1e-8, true), (f64::NAN, false)] {
                    assert_eq!(
                        [matrix.factorises(shift, sign), sparse.factorises(shift, sign)],
                        [is_definite; 2]
                    );
                }
            }
        }
    }
}
