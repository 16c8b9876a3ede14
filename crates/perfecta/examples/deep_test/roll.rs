//! Random models, from moderate to extreme. All are feasible.

use perfecta::testing::Dice;
use perfecta::{BlumeCapel, Cnf, FactorGraph, LabelledGraph, Labels, Model, Result, Spins};

use crate::graphs::Graph;
use crate::pairwise::{Kind, Pairwise, Site};

/// How far parameters may stray from the usual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Usual,
    /// Any size from 1e-9 to 1e3, and clamps.
    Extreme,
    /// The same, but a coupling is stronger than usual only if a field tames it, so that more methods apply.
    ExtremeFields,
    /// Nothing is stronger than usual.
    Faint,
}

/// How the couplings and fields of a model vary.
#[derive(Clone, Copy, PartialEq)]
pub enum Terms {
    /// One coupling and one field.
    Alike,
    /// One size of coupling with both signs, and one field.
    Signed,
    /// One coupling, and fields that differ.
    Fields,
    /// All differ, and have either sign.
    Distinct,
    /// All differ, and are positive. A Potts field favours the first value.
    Positive,
}

pub struct Roll {
    pub dice: Dice,
    pub mood: Mood,
    /// The chance that a parameter is extreme.
    wildness: f64,
}

impl Roll {
    pub fn new(seed: u64, mood: Mood) -> Self {
        let mut dice = Dice::new(seed);
        let wildness = if mood == Mood::Usual { 0.0 } else { [0.2, 0.5, 1.0][dice.below(3)] };
        Self { dice, mood, wildness }
    }

    fn chance(&mut self, p: f64) -> bool {
        self.dice.between(0.0, 1.0) < p
    }

    fn size(&mut self, usual: f64, may_be_large: bool) -> f64 {
        if !self.chance(self.wildness) {
            return usual * self.dice.between(0.7, 1.0);
        }
        // Most decades are all but zero, so the large ones get half of the rolls.
        let decades =
            if may_be_large && self.chance(0.5) { [usual.log10(), 3.0] } else { [-9.0, usual.log10()] };
        10f64.powf(self.dice.between(decades[0], decades[1]))
    }

    fn sign(&mut self) -> f64 {
        [-1.0, 1.0][self.dice.below(2)]
    }

    pub fn coupling(&mut self, usual: f64) -> f64 {
        self.size(usual, self.mood == Mood::Extreme)
    }

    pub fn field(&mut self, usual: f64) -> f64 {
        if self.chance(0.1 * self.wildness) { 0.0 } else { self.size(usual, self.mood != Mood::Faint) }
    }

    /// A weight near the usual one, or as far from it as `f64` allows.
    pub fn weight(&mut self, usual: f64) -> f64 {
        // Odds of 1 and 3 give chances whose binary expansions end.
        if self.chance(0.1 * self.wildness) {
            return [1.0, 3.0][self.dice.below(2)];
        }
        (usual.ln() + self.sign() * self.field(0.2)).clamp(-740.0, 700.0).exp()
    }

    pub fn ising(&mut self, graph: Graph, usual: f64, terms: Terms) -> Pairwise {
        let spins = if self.chance(self.wildness / 2.0) { Spins::ZeroOne } else { Spins::PlusMinus };
        self.coupled(Kind::Ising(spins), 1, graph, usual, terms)
    }

    pub fn potts(&mut self, graph: Graph, q: usize, usual: f64, terms: Terms) -> Pairwise {
        self.coupled(Kind::Potts(q), q, graph, usual, terms)
    }

    fn coupled(&mut self, kind: Kind, width: usize, graph: Graph, usual: f64, terms: Terms) -> Pairwise {
        let (vertices, pairs) = graph.edges(&mut self.dice);
        let fields = |roll: &mut Self| {
            let field = |value| match terms {
                Terms::Positive => roll.field(0.1) * f64::from(value == 0),
                _ => roll.sign() * roll.field(0.3),
            };
            (0..width).map(field).collect::<Vec<f64>>()
        };
        let (coupling, common) = (self.coupling(usual), fields(self));
        let edge = |(u, v)| match terms {
            Terms::Alike | Terms::Fields => (u, v, coupling),
            Terms::Signed => (u, v, self.sign() * coupling),
            Terms::Distinct => (u, v, self.sign() * self.coupling(usual)),
            Terms::Positive => (u, v, self.coupling(usual)),
        };
        let edges = pairs.into_iter().map(edge).collect();
        let is_common = matches!(terms, Terms::Alike | Terms::Signed);
        let site =
            |_| Site { fields: if is_common { common.clone() } else { fields(self) }, ..Site::default() };
        let mut model = Pairwise { kind, edges, sites: (0..vertices).map(site).collect() };
        if terms == Terms::Distinct
            && matches!(self.mood, Mood::Extreme | Mood::ExtremeFields)
            && self.chance(0.5)
        {
            self.add_cancelling_terms(&mut model);
        }
        if terms == Terms::Positive { model } else { self.clamped(model) }
    }

    /// Huge terms mostly leave one likely state, which hides any rounding. Here a huge field holds one end of a huge
    /// bond, and the other end's field cancels the bond, so that its chances are moderate and hard to compute.
    fn add_cancelling_terms(&mut self, model: &mut Pairwise) {
        for _ in 0..model.sites.len().div_ceil(10) {
            let edge = self.dice.below(model.edges.len());
            let (u, v, coupling) = &mut model.edges[edge];
            *coupling = self.sign() * self.dice.between(30.0, 1e3);
            model.sites[*u].fields[0] += 3.0 * coupling.abs();
            model.sites[*v].fields[0] -= *coupling;
        }
    }

    pub fn hard_core(&mut self, graph: Graph, usual: f64, terms: Terms) -> Pairwise {
        self.weighted(Kind::TwoSpin(0.0, 1.0), graph, usual, terms)
    }

    pub fn two_spin(&mut self, graph: Graph, usual: f64, terms: Terms) -> Pairwise {
        let [beta, gamma] = [(); 2].map(|()| (self.sign() * self.coupling(usual)).clamp(-700.0, 700.0).exp());
        self.weighted(Kind::TwoSpin(beta, gamma), graph, 1.0, terms)
    }

    /// An antiferromagnetic two-spin model without a field.
    pub fn antiferromagnet(&mut self, graph: Graph, usual: f64) -> Pairwise {
        let equal = (-self.coupling(usual)).max(-700.0).exp();
        let mut model = self.weighted(Kind::TwoSpin(equal, equal), graph, 1.0, Terms::Alike);
        model.sites.iter_mut().for_each(|site| site.fields = vec![1.0]);
        model
    }

    /// An Ising model without a field, and with one clamp at most.
    pub fn glass(&mut self, graph: Graph, usual: f64, terms: Terms) -> Pairwise {
        let mut model = self.coupled(Kind::Ising(Spins::PlusMinus), 1, graph, usual, terms);
        model.sites.fill(Site { fields: vec![0.0], ..Site::default() });
        let clamped = self.dice.below(model.sites.len());
        model.sites[clamped].clamp = self.chance(0.5).then_some(-1);
        model
    }

    /// Perfect matchings with a weight per edge.
    pub fn dimers(&mut self, graph: Graph) -> Result<Model> {
        let (vertices, pairs) = graph.edges(&mut self.dice);
        let edges = pairs.into_iter().map(|(u, v)| (u, v, self.weight(1.0)));
        Model::dimers(&LabelledGraph::from_weighted_edges(vertices, edges)?)
    }

    /// A Potts model without a field, whose usual coupling is critical on the square lattice.
    pub fn critical(&mut self, graph: Graph, q: usize) -> Pairwise {
        let mut model = self.coloring(graph, q);
        let coupling =
            (q as f64).sqrt().ln_1p() * if self.mood == Mood::Usual { 1.0 } else { self.coupling(1.0) };
        model.edges.iter_mut().for_each(|edge| edge.2 = coupling);
        model.sites.iter_mut().for_each(|site| site.fields = vec![0.0; q]);
        Pairwise { kind: Kind::Potts(q), ..model }
    }

    /// Hard-core with a fugacity just within Dobrushin's condition at degree 4.
    pub fn near_threshold(&mut self, graph: Graph) -> Pairwise {
        let mut model = self.hard_core(graph, 1.0, Terms::Alike);
        model.sites.iter_mut().for_each(|site| site.fields = vec![0.31]);
        model
    }

    fn weighted(&mut self, kind: Kind, graph: Graph, usual: f64, terms: Terms) -> Pairwise {
        let (vertices, pairs) = graph.edges(&mut self.dice);
        let common = self.weight(usual);
        let fugacity = |_| if terms == Terms::Alike { common } else { self.weight(usual) };
        let sites = (0..vertices).map(fugacity).map(|odds| Site { fields: vec![odds], ..Site::default() });
        let model = Pairwise { kind, edges: uncoupled(pairs), sites: sites.collect() };
        if terms == Terms::Alike { model } else { self.clamped(model) }
    }

    /// Matchings with a fugacity per edge, and the same law as a hard-core model on the edges.
    pub fn matchings(&mut self, graph: Graph, usual: f64) -> Result<(Model, Pairwise)> {
        let graph = graph.labelled(&mut self.dice);
        let ends: Vec<[usize; 2]> = graph.graph().edges().map(|(u, v)| [u, v]).collect();
        let pairs = (0..ends.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let edges =
            uncoupled(pairs.filter(|&(a, b)| ends[a].iter().any(|end| ends[b].contains(end))).collect());
        let fugacities: Vec<f64> = ends.iter().map(|_| self.weight(usual)).collect();
        let sites = fugacities.iter().map(|&odds| Site { fields: vec![odds], ..Site::default() }).collect();
        Ok((Model::matching(&graph, fugacities)?, Pairwise { kind: Kind::TwoSpin(0.0, 1.0), edges, sites }))
    }

    /// Colourings without lists or clamps.
    pub fn coloring(&mut self, graph: Graph, q: usize) -> Pairwise {
        let (vertices, pairs) = graph.edges(&mut self.dice);
        Pairwise { kind: Kind::Coloring(q), edges: uncoupled(pairs), sites: vec![Site::default(); vertices] }
    }

    /// Colourings in which about half of the vertices lack up to `missing` colours.
    pub fn list_coloring(&mut self, graph: Graph, q: usize, missing: usize) -> Pairwise {
        let mut model = self.coloring(graph, q);
        for site in model.sites.iter_mut().step_by(2) {
            let absent: Vec<usize> = (0..missing).map(|_| self.dice.below(q)).collect();
            site.list = Some((0..q).filter(|color| !absent.contains(color)).collect());
        }
        self.clamped(model)
    }

    /// Half of the unusual models have clamps. No two are adjacent, so they cannot contradict each other.
    fn clamped(&mut self, mut model: Pairwise) -> Pairwise {
        if self.mood == Mood::Usual || self.chance(0.5) {
            return model;
        }
        let (links, values) = (model.links(), model.values());
        for _ in 0..links.len().div_ceil(50) {
            let (v, index) = (self.dice.below(links.len()), self.dice.below(values.len()));
            let is_listed = model.sites[v].list.as_ref().is_none_or(|list| list.contains(&index));
            if is_listed && links[v].iter().all(|&(u, _)| model.sites[u].clamp.is_none()) {
                model.sites[v].clamp = Some(values[index]);
            }
        }
        model
    }

    /// Tables on up to three variables of up to four values. Some entries are zero, but never the first.
    pub fn factor_graph(&mut self, variables: usize) -> Result<Model> {
        let sizes: Vec<usize> = (0..variables).map(|_| 2 + self.dice.below(3)).collect();
        let mut factors = FactorGraph::new(Labels::numbered(0, variables), &sizes)?;
        for v in 0..variables {
            let scope = self.scope(v, variables);
            let entry = |index| {
                let is_zero = index > 0 && self.mood == Mood::Extreme && self.chance(0.05);
                if is_zero { 0.0 } else { (self.sign() * self.coupling(0.25)).clamp(-740.0, 700.0).exp() }
            };
            let entries: Vec<f64> = (0..scope.iter().map(|&v| sizes[v]).product()).map(entry).collect();
            factors.add_table(&scope, &entries)?;
            factors.add_table(&[v], &Vec::from_iter((0..sizes[v]).map(|_| self.weight(1.0))))?;
        }
        factors.build()?.given((self.mood != Mood::Usual && self.chance(0.3)).then_some((0, 0)))
    }

    /// Clauses that all zeros satisfy, and a weight on each variable.
    pub fn formula(&mut self, variables: usize) -> Result<Model> {
        let mut formula = FactorGraph::new(Labels::numbered(0, variables), &vec![2; variables])?;
        for v in (0..variables).step_by(2) {
            let scope = self.scope(v, variables);
            formula.add_clause(&Vec::from_iter(scope.iter().map(|&u| (u, u != v && self.chance(0.5)))))?;
        }
        (0..variables).try_for_each(|v| formula.add_table(&[v], &[1.0, self.weight(1.0)]))?;
        formula.build()
    }

    /// Clauses, gates and an XOR clause. About this share of the variables is in the sampling set, a few with weights.
    pub fn circuit(&mut self, variables: usize, shown: f64) -> Result<Model> {
        let mut formula = Cnf::new(variables)?;
        let mut literal = |v: usize| (1 + v as i32) * [-1, 1][self.dice.below(2)];
        for v in (0..variables).step_by(3) {
            let [output, a, b] = [0, 1, 5].map(|step| literal((v + step) % variables));
            let clause = [1, 2, 7].map(|step| literal((v + step) % variables));
            for clause in [&[output, -a, -b][..], &[-output, a], &[-output, b], &clause] {
                formula.add_clause(clause)?;
            }
        }
        formula.add_xor(&Vec::from_iter((0..variables - 2).map(literal)))?;
        for v in 1..=variables {
            if v == 2 || self.chance(shown) {
                formula.add_to_sampling_set(v)?;
                if self.chance(0.3) {
                    formula.add_weights(v, 1.0, self.weight(1.0))?;
                }
            }
        }
        formula.build()
    }

    fn scope(&mut self, v: usize, variables: usize) -> Vec<usize> {
        [v, v + 1, v + 2 + self.dice.below(variables - 2)].map(|u| u % variables).into()
    }

    pub fn blume_capel(&mut self, vertices: usize, usual: f64) -> Result<Model> {
        let (graph, coupling) = (self.dice.graph(vertices, 2, -1.0, 1.0), self.coupling(usual));
        let [field, quadratic] =
            [(); 2].map(|()| Vec::from_iter((0..vertices).map(|_| self.sign() * self.field(0.2))));
        let (values, field, quadratic) = (vec![2, -1, 0, 1], field.into(), quadratic.into());
        Model::blume_capel(&graph, &BlumeCapel { values, coupling, field, quadratic })
    }
}

fn uncoupled(pairs: Vec<(usize, usize)>) -> Vec<(usize, usize, f64)> {
    pairs.into_iter().map(|(u, v)| (u, v, 0.0)).collect()
}
