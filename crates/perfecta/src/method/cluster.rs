//! Coupling from the past on the random-cluster model, for ferromagnets at any temperature.

use std::sync::Arc;

use super::cftp::{deferred_offer, pilot};
use super::{Method, Problem, Verdict};
use crate::error::Result;
use crate::kernel::{Ferromagnet, Kernel, RandomCluster};
use crate::real::ln;

pub(super) const METHOD: Method = Method { name: "cluster", consider, advise: |_| None };

/// With fewer rows than this, a pilot would be a large share of the job.
const FEW_ROWS: u64 = 16;

fn consider(problem: &Problem) -> Result<Verdict> {
    let (variables, edges) = (problem.system.len() as f64, problem.system.graph().edge_count() as f64);
    let sweeps = 2.0 + 0.8 * ln(variables);
    let least = problem.rows as f64 * (500.0 + 10.0 * variables + 20.0 * edges);
    // Reading the signs takes exact arithmetic on every distinct weight.
    let reading =
        500.0 * (problem.system.sites().items().len() + problem.system.bonds().items().len()) as f64;
    if least > problem.ceiling()
        || problem.budget == 0.0 && reading > 0.05 * problem.ceiling().min(least) + 1000.0
    {
        let so_far = "not tried: another method is cheaper".into();
        return Ok(if least > problem.ceiling() {
            Verdict::Refusal(so_far)
        } else {
            Verdict::Undecided { needs: reading, so_far }
        });
    }
    let magnet = match Ferromagnet::new(problem.system) {
        Ok(magnet) => Arc::new(magnet),
        Err(reason) => return Verdict::refusal(reason),
    };
    let sweep_cost = RandomCluster::usual_sweep_cost(&magnet);
    let kernel = move || Arc::new(RandomCluster::new(magnet.clone())) as Arc<dyn Kernel>;
    // With two values the chain mixes rapidly on every graph (Guo and Jerrum). With more it can be exponentially slow.
    if problem.system.max_size() == 2 && problem.rows < FEW_ROWS {
        return Ok(Verdict::Offer(deferred_offer(
            problem,
            ("random-cluster", 1, sweep_cost),
            sweeps,
            None,
            kernel,
        )));
    }
    if problem.budget < sweeps * sweep_cost {
        return Ok(Verdict::Undecided {
            needs: 1.5 * sweeps * sweep_cost,
            so_far: "not tried: a pilot would cost too much".into(),
        });
    }
    pilot(problem, &kernel())
}

#[cfg(test)]
mod tests {
    use crate::testing::{Dice, assert_exact, assert_reproducible};
    use crate::*;

    fn check(model: Result<Model>) {
        assert_exact(&model.unwrap(), &Options::method("cluster"), 40_000);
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
            let error = sample_with(&model.unwrap(), 1, 0, &Options::method("cluster"), &Control::default())
                .unwrap_err();
            assert!(matches!(&error, Error::OutOfReach(message) if message.contains(reason)), "{error}");
        }
    }

    #[test]
    fn rows_are_the_same_everywhere() {
        let model =
            Model::potts(&LabelledGraph::generate("triangular:12x13").unwrap(), &Potts::new(3, 0.6)).unwrap();
        assert_reproducible(&model, &Options::method("cluster"), 100);
    }
}
