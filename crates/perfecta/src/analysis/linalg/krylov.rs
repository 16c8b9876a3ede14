//! Outer eigenvalues of an operator that is known only by its action.

use faer::{Mat, c64};

use super::{add_multiple, dot};
use crate::error::Result;
use crate::real::bisect;
use crate::real::lanczos::Lanczos;

/// Sets its second argument to the image of its first.
pub(crate) type Operator<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]) -> Result<()>;

/// A new direction this much shorter than the image that it came from is rounding noise.
const EXHAUSTED: f64 = 1e-13;

/// Scales a vector to length 1, unless it is zero, and returns its former length.
pub(crate) fn normalize(vector: &mut [f64]) -> f64 {
    let length = faer::ColRef::from_slice(vector).norm_l2();
    if length > 0.0 {
        vector.iter_mut().for_each(|entry| *entry /= length);
    }
    length
}

/// Arnoldi's process: estimates of eigenvalues with the lengths of their residuals, the largest modulus first.
/// `vector` starts the process, and is replaced by the estimate of the first eigenvector's real part.
pub(crate) fn arnoldi(operator: Operator<'_>, vector: &mut [f64], steps: usize) -> Result<Vec<(c64, f64)>> {
    normalize(vector);
    let (mut basis, mut projection) = (vec![vector.to_vec()], Mat::<f64>::zeros(steps + 1, steps));
    for j in 0..steps {
        let mut image = vec![0.0; vector.len()];
        operator(&basis[j], &mut image)?;
        // The second pass removes what rounding left of the earlier directions.
        for (i, direction) in basis.iter().enumerate().chain(basis.iter().enumerate()) {
            let overlap = dot(direction, &image);
            add_multiple(&mut image, -overlap, direction);
            projection[(i, j)] += overlap;
        }
        projection[(j + 1, j)] = normalize(&mut image);
        if j + 1 == steps || projection[(j + 1, j)] <= EXHAUSTED * projection.col(j).norm_l2() {
            break;
        }
        basis.push(image);
    }
    let (size, scale) = (basis.len(), projection.norm_max().max(f64::MIN_POSITIVE));
    let scaled = Mat::from_fn(size, size, |i, j| projection[(i, j)] / scale);
    let Some(eigen) = scaled.is_all_finite().then(|| scaled.eigen().ok()).flatten() else {
        return Ok(Vec::new());
    };
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&i, &j| eigen.S()[j].norm().total_cmp(&eigen.S()[i].norm()));
    vector.fill(0.0);
    for (i, direction) in basis.iter().enumerate() {
        add_multiple(vector, eigen.U()[(i, order[0])].re, direction);
    }
    let residual =
        |i| projection[(size, size - 1)] * eigen.U()[(size - 1, i)].norm() / eigen.U().col(i).norm_l2();
    Ok(order.into_iter().map(|i| (eigen.S()[i] * scale, residual(i))).collect())
}

/// Goes on to a total of `steps` steps, and returns the largest modulus of an eigenvalue found so far. The operator
/// is symmetric and has a norm of at most 1.
pub(crate) fn lanczos_radius(lanczos: &mut Lanczos, operator: Operator<'_>, steps: usize) -> Result<f64> {
    while lanczos.rows.len() < steps && lanczos.length > EXHAUSTED {
        lanczos.step(&mut *operator)?;
    }
    Ok(tridiagonal_radius(&lanczos.rows, 0))
}

/// The largest modulus of an eigenvalue, leaving out the `skipped` greatest, of a symmetric tridiagonal matrix of norm
/// at most 1. Each row is its diagonal entry and the one to the left.
pub(crate) fn tridiagonal_radius(rows: &[(f64, f64)], skipped: usize) -> f64 {
    // By Sylvester's law, each negative pivot is an eigenvalue above the level.
    let above = |sign: f64, level: f64| {
        let pivots = rows.iter().scan(1.0, |pivot: &mut f64, &(diagonal, link)| {
            *pivot = level - sign * diagonal - link * link / *pivot;
            *pivot = if *pivot == 0.0 { f64::MIN_POSITIVE } else { *pivot };
            Some(*pivot)
        });
        pivots.filter(|&pivot| pivot < 0.0).count()
    };
    bisect([0.0, 1.0], 54, |level| above(1.0, level) > skipped || above(-1.0, level) > 0)[0]
}
