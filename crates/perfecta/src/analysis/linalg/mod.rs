//! Sparse and dense linear algebra for matrices of chances.

mod extended;
mod factorization;
mod gth;
pub(super) mod krylov;
mod row_batch;
mod sparse;

pub(super) use extended::Extended;
pub(super) use factorization::Factorization;
pub(super) use gth::Halt;
pub(super) use row_batch::{RowBatch, largest};
pub(super) use sparse::{Sparse, add_multiple, dot, probe};
