//! Sparse and dense linear algebra for matrices of chances.

pub(super) mod factorization;
pub(super) mod gth;
pub(super) mod krylov;
pub(super) mod row_batch;
pub(super) mod sparse;
pub(super) mod wide;
