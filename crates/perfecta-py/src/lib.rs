//! The extension module `perfecta._perfecta`.
//!
//! It takes plain numbers, text and contiguous arrays. The package in `python/perfecta` turns users' objects into
//! those, and `_perfecta.pyi` there states the types.

mod bounds;
mod chains;
mod custom;
mod error;
mod estimate;
mod graph;
mod labels;
mod many;
mod model;
mod reading;
mod report;
mod request;
mod run;
mod spec;
mod states;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `perfecta` program and returns its exit status.
#[pyfunction]
fn program(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| perfecta_cli::run(arguments))
}

#[pymodule]
mod _perfecta {
    #[pymodule_export]
    use super::{
        bounds::{exp_bounds, ln_bounds},
        chains::{couple, matrix_mixing, mixing, optimal_coupling, total_variation},
        custom::{Random, sample_chain},
        estimate::{audit, count, marginals, normalizer},
        graph::{Graph, Matrix},
        labels::Labels,
        many::{answer_columns, impute, sample_many},
        model::Model,
        program,
        report::{Figure, Report},
        request::{Plan, Request, compare},
        run::{Run, fresh_seed, merge_receipts, observable},
        spec::{Spec, kinds},
    };

    #[pymodule_export]
    const VERSION: &str = perfecta::VERSION;
    #[pymodule_export]
    const MAX_VALUES: usize = perfecta::limits::MAX_VALUES;
}
