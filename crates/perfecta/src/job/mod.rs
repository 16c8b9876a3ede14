//! All that a front end calls for rows: a request, its plan, a run and a receipt.

mod compare;
mod impute;
mod many;
mod plan;
mod receipt;
mod report;
mod request;
mod run;
#[cfg(test)]
mod tests;

pub use compare::{Comparison, Timing, compare};
pub use impute::Imputation;
pub use many::{run_many, sample_many};
pub use plan::Plan;
pub use receipt::{PartReceipt, Receipt, Shard};
pub use request::{Draws, Request, sample, sample_with};
pub use run::Run;
