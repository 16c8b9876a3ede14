//! Lanczos' process, which estimates the outer eigenvalues of a symmetric operator.

use crate::error::Result;

/// It keeps two vectors only: lost orthogonality repeats eigenvalues, but does not move the outer ones.
pub(crate) struct Lanczos {
    previous: Vec<f64>,
    current: Vec<f64>,
    image: Vec<f64>,
    /// The inner product. If it gives the same bits on every machine, so does the process.
    dot: fn(&[f64], &[f64]) -> f64,
    /// The length of `current`. The process is exhausted once that is rounding noise.
    pub length: f64,
    /// The tridiagonal projection: each diagonal entry with the one to its left.
    pub rows: Vec<(f64, f64)>,
}

impl Lanczos {
    pub fn new(start: Vec<f64>, dot: fn(&[f64], &[f64]) -> f64) -> Self {
        let length = dot(&start, &start).sqrt();
        let zeros = vec![0.0; start.len()];
        Self { previous: zeros.clone(), image: zeros, current: start, dot, length, rows: Vec::new() }
    }

    /// Adds a row to the projection. `operator` sets its second argument to the image of its first.
    pub fn step(&mut self, operator: impl FnOnce(&[f64], &mut [f64]) -> Result<()>) -> Result<()> {
        let Self { previous, current, image, length, dot, rows } = self;
        current.iter_mut().for_each(|entry| *entry /= *length);
        operator(current, image)?;
        previous.iter_mut().zip(image).for_each(|(next, image)| *next = *image - *length * *next);
        let diagonal = dot(previous, current);
        previous.iter_mut().zip(&*current).for_each(|(next, own)| *next -= diagonal * own);
        rows.push((diagonal, if rows.is_empty() { 0.0 } else { *length }));
        std::mem::swap(current, previous);
        *length = dot(current, current).sqrt();
        Ok(())
    }
}
