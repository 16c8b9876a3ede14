mod audit;
mod count;
mod divergence;
mod marginals;

use crate::{Ising, LabelledGraph, Model, Rows, Values};

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn ising(text: &str, coupling: f64) -> Model {
    Model::ising(&graph(text), &Ising { coupling, ..Ising::default() }).unwrap()
}

fn table(rows: &[Vec<i32>]) -> Rows {
    Rows::new(rows[0].len(), Values::I32(rows.concat())).unwrap()
}
