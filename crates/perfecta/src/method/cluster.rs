//! Coupling from the past on the random-cluster model, for ferromagnets at any temperature.

use std::sync::Arc;

use super::cftp::{Pilot, deferred_offer};
use super::{Candidate, Offer, Problem};
use crate::choice::Answer;
use crate::error::Result;
use crate::kernel::{Ferromagnet, Kernel, RandomCluster};
use crate::real::ln;

/// With fewer rows than this, a pilot would be a large share of the run.
const FEW_ROWS: u64 = 16;
/// The least cost of a row: a fixed amount, and so much for each variable and each edge.
const ROW_COST: f64 = 500.0;
const VARIABLE_COST: f64 = 10.0;
const EDGE_COST: f64 = 20.0;
/// The cost of reading the signs of one distinct term, which takes exact arithmetic.
const TERM_COST: f64 = 500.0;
/// Without a budget, the signs are read if that takes at most this share of the run, plus a fixed amount.
const READING_SHARE: f64 = 0.05;
const FREE_READING: f64 = 1000.0;
/// A graph of more vertices is drawn for a pilot only if that pays within the pilot, since the method may not be chosen.
const QUICKLY_DRAWN: usize = 4096;
/// A pilot asks for this many times its usual cost.
const PILOT_MARGIN: f64 = 1.5;

#[derive(Default)]
pub(super) struct Cluster {
    magnet: Option<Arc<Ferromagnet>>,
    pilot: Option<Pilot>,
}

impl Candidate for Cluster {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let system = problem.system;
        let variables = system.len() as f64;
        let row_cost = ROW_COST + VARIABLE_COST * variables + EDGE_COST * system.graph().edge_count() as f64;
        let least_cost = problem.rows as f64 * row_cost;
        if least_cost > problem.ceiling() {
            return Ok(Answer::slower());
        }
        let reading = TERM_COST * (system.sites().items().len() + system.bonds().items().len()) as f64;
        if problem.budget == 0.0 && reading > READING_SHARE * least_cost + FREE_READING {
            return Ok(Answer::needs(reading));
        }
        let magnet = match self.magnet.take().map_or_else(|| Ferromagnet::new(system).map(Arc::new), Ok) {
            Ok(magnet) => self.magnet.insert(magnet).clone(),
            Err(reason) => return Ok(Answer::NotApplicable(reason.into())),
        };
        let sweeps = usual_sweeps(variables);
        let sweep_cost = RandomCluster::usual_sweep_cost(&magnet);
        let rows = problem.rows;
        let kernel = move |rows| Arc::new(RandomCluster::new(magnet.clone(), rows)) as Arc<dyn Kernel>;
        // With two values the chain mixes rapidly on every graph (Guo and Jerrum). With more it can be exponentially slow.
        if system.max_size() == 2 && problem.rows < FEW_ROWS {
            return Ok(Answer::Yes(deferred_offer(
                problem,
                ("random-cluster", 1, sweep_cost),
                sweeps,
                None,
                move || kernel(rows),
            )));
        }
        if problem.budget < sweeps * sweep_cost {
            return Ok(Answer::needs(PILOT_MARGIN * sweeps * sweep_cost));
        }
        let pilot_rows = if system.len() <= QUICKLY_DRAWN { rows } else { 1 };
        self.pilot
            .get_or_insert_with(|| Pilot::with_kernels(kernel(rows), kernel(pilot_rows)))
            .run(problem, false)
    }
}

/// The sweeps that the bound takes away from a critical point.
fn usual_sweeps(variables: f64) -> f64 {
    2.0 + 0.8 * ln(variables)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dice, assert_exact, assert_reproducible};
    use crate::*;

    fn check(model: Result<Model>) {
        assert_exact(&model.unwrap(), &Options::method(Method::CLUSTER), 40_000);
    }

    #[test]
    fn ferromagnets_in_every_disguise_have_their_law() {
        let mut dice = Dice::new(30);
        let graph = dice.graph(6, 6, 0.1, 0.9);
        let field = dice.numbers(6, -0.5, 0.0).into();
        check(Model::ising(&graph, &Ising { field, ..Ising::default() }));
        check(Model::ising(&graph, &Ising { field: 0.1.into(), spins: Spins::ZeroOne, ..Ising::default() }));
        check(Model::two_spin(&LabelledGraph::generate("complete:10").unwrap(), 1.3, 1.2, 0.8));
        let ladder = LabelledGraph::generate("grid:2x3").unwrap();
        let staggered = vec![0.3, -0.2, 0.0, 0.0, 0.4, -0.1].into();
        check(Model::ising(&ladder, &Ising { coupling: -0.6, field: staggered, ..Ising::default() }));
        check(Model::potts(&dice.graph(4, 3, 0.3, 1.5), &Potts::new(4, 1.0)));
        check(Model::potts(&ladder, &Potts::new(3, 0.9)).unwrap().given([(1, 2)]));
    }

    #[test]
    fn other_models_are_refused_with_the_reason() {
        let triangle = LabelledGraph::generate("cycle:3").unwrap();
        let cases = [
            (Model::ising(&triangle, &Ising { coupling: -1.0, ..Ising::default() }), "frustrated"),
            (
                Model::ising(
                    &triangle,
                    &Ising { field: vec![1e-300, 0.0, -1e-300].into(), ..Ising::default() },
                ),
                "both directions",
            ),
            (Model::coloring(&triangle, 4), "hard constraints"),
            (Model::potts(&triangle, &Potts::new(3, -1.0)), "positive couplings"),
        ];
        for (model, reason) in cases {
            let error =
                sample_with(&model.unwrap(), 1, 0, &Options::method(Method::CLUSTER), &Control::default())
                    .unwrap_err();
            assert!(
                matches!(&error, Error::OutOfReach(message) if message.to_string().contains(reason)),
                "{error}"
            );
        }
    }

    #[test]
    fn rows_are_the_same_everywhere() {
        let model =
            Model::potts(&LabelledGraph::generate("triangular:12x13").unwrap(), &Potts::new(3, 0.6)).unwrap();
        assert_reproducible(&model, &Options::method(Method::CLUSTER), 100);
    }
}
