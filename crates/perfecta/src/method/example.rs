//! The method that CONTRIBUTING.md starts from. It draws variables that do not interact, and only tests compile it.

use std::sync::Arc;

use super::{Candidate, Offer, Problem, Sampler, Tally};
use crate::chain::heat_bath;
use crate::choice::Answer;
use crate::control::Control;
use crate::error::Result;
use crate::model::{Block, System};
use crate::random::{Coins, Key};

/// The nominal nanoseconds that one variable takes.
const SITE_COST: f64 = 50.0;

#[derive(Default)]
pub(super) struct Example;

impl Candidate for Example {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        if problem.system.graph().edge_count() > 0 || !problem.system.factors().is_empty() {
            return Ok(Answer::NotApplicable("the variables interact".into()));
        }
        let system = problem.system.clone();
        let row_cost = SITE_COST * system.len() as f64;
        let cost = row_cost * problem.rows as f64;
        let block_rows = problem.scalar_block_rows(row_cost);
        let build = move |_: &Control| Ok(Product(system.clone()));
        Ok(Answer::Yes(Offer::new(cost, block_rows, "each variable on its own".into(), build)))
    }
}

struct Product(Arc<System>);

impl Sampler for Product {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let (mut block, state) = (Block::new(self.0.len(), rows), vec![0; self.0.len()]);
        // One stream serves the whole block, since its rows are always drawn together.
        let (mut coins, mut scratch) = (Coins::new(key, 0, control), Vec::new());
        for v in 0..self.0.len() {
            control.check()?;
            for value in block.column_mut(v) {
                *value = heat_bath(&self.0, &state, v, &mut coins, &mut scratch)?;
            }
        }
        Ok(block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Dice, Law, assert_exact, assert_reproducible};
    use crate::{LabelledGraph, Model, Options, Plan, Potts, Run};

    /// Three variables of three values, with random fields and no edge.
    fn model() -> Model {
        let (graph, field) = (LabelledGraph::from_edges(3, []).unwrap(), Dice::new(1).numbers(9, -1.0, 1.0));
        Model::potts(&graph, &Potts { field: Some(field), ..Potts::new(3, 1.0) }).unwrap()
    }

    #[test]
    #[ignore = "it needs the method in the registry"]
    fn rows_are_exact_and_reproducible() {
        let options = Options::method("example".parse().unwrap());
        assert_exact(&model(), &options, 100_000);
        assert_reproducible(&model(), &options, 100_000);
    }

    /// Stands in for the test above, and for the planner.
    #[test]
    fn the_example_is_exact_outside_the_registry() {
        let (model, rows, options, control) = (model(), 100_000, &Options::default(), &Control::default());
        let (reduced, memory) = (model.reduced().unwrap(), options.memory);
        let problem = Problem {
            system: &reduced.system,
            rows,
            options,
            parts: 1,
            memory,
            budget: 0.0,
            best: None,
            control,
        };
        let Ok(Answer::Yes(offer)) = Example.consider(&problem) else { panic!("no offer") };
        let partition = crate::plan::Partition::of_one_part("example", offer, 3, None);
        let plan =
            Plan::of_piece(crate::Request::new(&model).rows(rows), crate::window::Piece::whole(partition));
        let (drawn, _) = Run::new(plan, 1, control).unwrap().collect(0..rows, control, |_| {}).unwrap();
        assert_eq!(Law::of(&model).test(&drawn), Ok(()));
    }
}
