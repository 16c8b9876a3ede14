//! Making a trial from a model.

use perfecta::testing::Law;

use perfecta::{Epsilon, Method, Model, Options, Plan, Request, Result, chain_names};

use crate::conditional::Conditional;
use crate::enumerated::Enumerated;
use crate::graphs::Graph;
use crate::judge::Oracle;
use crate::pairwise::Pairwise;
use crate::roll::{Mood, Roll};
use crate::source::Source;
use crate::trial::Trial;

/// The rows that a plan is made for, unless a case needs few. It is just over the most that a pass takes.
pub const MANY: u64 = 1 << 27;

/// The options and the number of rows that a case plans with.
pub struct Setup {
    pub options: Options,
    pub rows: u64,
}

impl Setup {
    /// Forces the method and the chain that an aim names.
    pub fn new(aim: &str, mood: Mood) -> Self {
        let named = |name: &&str| aim.split(' ').any(|word| word == *name);
        let options = Options {
            method: Method::all().find(|method| named(&method.name())),
            chain: chain_names().find(named).map(Into::into),
            epsilon: if named(&"corrections") { Epsilon::Fixed(0.3) } else { Epsilon::default() },
            // Refusals are common among extreme models, and should be quick.
            effort: if mood == Mood::Usual { 1.0 } else { 0.1 },
            ..Options::default()
        };
        Self { options, rows: MANY }
    }

    /// Plans runs of this many rows, and goes on with the next seed after each.
    pub fn rows(self, rows: u64) -> Self {
        Self { rows, ..self }
    }

    pub fn memory(self, memory: u64) -> Self {
        Self { options: Options { memory, ..self.options }, ..self }
    }

    pub fn effort(self, effort: f64) -> Self {
        Self { options: Options { effort, ..self.options }, ..self }
    }

    pub fn epsilon(self, epsilon: Epsilon) -> Self {
        Self { options: Options { epsilon, ..self.options }, ..self }
    }

    pub fn trial(self, model: Model, oracle: impl Oracle + 'static) -> Result<Trial> {
        let about = model.to_string();
        let plan =
            move |control: &_| Plan::new(&model, self.rows, &self.options, control).map(Source::of_plan);
        Ok(Trial { plan: Box::new(plan), oracle: Box::new(oracle), about })
    }

    /// Tests the whole law of a model.
    pub fn whole(self, model: Result<Model>) -> Result<Trial> {
        let model = model?;
        let oracle = Enumerated::new(&Law::of(&model), 1);
        self.trial(model, oracle)
    }

    pub fn small(self, model: Pairwise) -> Result<Trial> {
        Ok(Trial { about: format!("{model:?}"), ..self.whole(model.model())? })
    }

    /// Tests the whole law of each of many copies in a row. They fill more than one part of a plan.
    pub fn copies(self, model: Pairwise) -> Result<Trial> {
        const COPIES: usize = 2003;
        let oracle = Enumerated::new(&Law::of(&model.model()?), COPIES);
        Ok(Trial {
            about: format!("copies of {model:?}"),
            ..self.trial(model.repeated(COPIES).model()?, oracle)?
        })
    }

    /// Tests that the first variable of each copy has a uniform colour. This sees a bias among adjacent colours that
    /// the bins of [`Conditional`] are too wide for.
    pub fn uniform(self, model: Pairwise, copies: usize) -> Result<Trial> {
        let law = Law::from_weights(model.values().into_iter().map(|color| (vec![color], 1.0)));
        self.trial(model.repeated(copies).model()?, Enumerated::new(&law, copies))
    }

    /// Tests each variable given its neighbours.
    pub fn large(self, model: Pairwise) -> Result<Trial> {
        self.trial(model.model()?, Conditional::new(model, 0))
    }

    /// The same for a model and its twin on a graph.
    pub fn twins(self, (model, twin): (Model, Pairwise)) -> Result<Trial> {
        self.trial(model, Conditional::new(twin, 0))
    }

    /// Tests one of many copies, drawn without the others.
    pub fn only(self, model: Pairwise) -> Result<Trial> {
        let (all, oracle) = (model.repeated(500).model()?, Enumerated::new(&Law::of(&model.model()?), 1));
        let about = format!("one of many copies of {model:?}");
        let columns: Vec<usize> = (0..model.sites.len()).map(|v| 7 * model.sites.len() + v).collect();
        let request = Request::new(&all).rows(self.rows).options(self.options).only(columns);
        let plan = move |control: &_| Source::of_request(&request, control);
        Ok(Trial { plan: Box::new(plan), oracle: Box::new(oracle), about })
    }

    /// Tests the inner sites of a window at a random place. `model` gives the terms, on one edge.
    pub fn window(
        self,
        roll: &mut Roll,
        lattice: &str,
        sides: &'static [usize],
        model: fn(&mut Roll) -> Pairwise,
    ) -> Result<Trial> {
        let mut edge = model(roll);
        edge.sites.iter_mut().for_each(|site| site.clamp = None);
        let shape = sides.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
        let (vertices, mut pairs) = Graph::Named(&format!("grid:{shape}")).edges(&mut roll.dice);
        let is_triangular = lattice == "infinite:triangular";
        if is_triangular {
            let corners = (0..vertices - sides[1]).filter(|v| (v + 1) % sides[1] != 0);
            pairs.extend(corners.map(|v| (v, v + sides[1] + 1)));
        }
        let edges = pairs.into_iter().map(|(u, v)| (u, v, edge.edges[0].2)).collect();
        let patch = Pairwise { kind: edge.kind, edges, sites: vec![edge.sites[0].clone(); vertices] };
        let oracle = Conditional::new(patch, 2 * (sides.len() + usize::from(is_triangular)));
        let offset: Vec<i64> = sides.iter().map(|_| roll.dice.below(2000) as i64 - 1000).collect();
        let about = format!("{lattice} at {offset:?}, with the terms of {edge:?}");
        let model = perfecta::testing::on_lattice(edge.model()?, lattice.parse()?);
        let request = Request::new(&model).rows(self.rows).options(self.options).window(sides).offset(offset);
        let plan = move |control: &_| Source::of_request(&request, control);
        Ok(Trial { plan: Box::new(plan), oracle: Box::new(oracle), about })
    }
}
