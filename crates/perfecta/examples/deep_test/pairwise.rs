//! Models on graphs, written down apart from the library, so that its lowering is under test too.

use perfecta::{Ising, LabelledGraph, Model, Potts, Result, Spins};

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Ising(Spins),
    /// The weights of a 1-1 edge and of a 0-0 edge.
    TwoSpin(f64, f64),
    Potts(usize),
    Coloring(usize),
}

#[derive(Clone, Debug)]
pub struct Pairwise {
    pub kind: Kind,
    /// With their couplings, which only Ising and Potts models use.
    pub edges: Vec<(usize, usize, f64)>,
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Default)]
pub struct Site {
    /// One Ising field, one fugacity, or a Potts field per value.
    pub fields: Vec<f64>,
    pub list: Option<Vec<usize>>,
    pub clamp: Option<i32>,
}

impl Pairwise {
    pub fn model(&self) -> Result<Model> {
        let (vertices, edges) = (self.sites.len(), self.edges.iter().copied());
        let graph = match self.kind {
            Kind::Ising(_) | Kind::Potts(_) => LabelledGraph::from_weighted_edges(vertices, edges)?,
            _ => LabelledGraph::from_edges(vertices, edges.map(|(u, v, _)| (u, v)))?,
        };
        let fields: Vec<f64> = self.sites.iter().flat_map(|site| site.fields.iter().copied()).collect();
        let lists: Vec<_> = self.sites.iter().map(|site| site.list.clone()).collect();
        let model = match self.kind {
            Kind::Ising(spins) => {
                Model::ising(&graph, &Ising { field: fields.into(), spins, ..Ising::default() })
            }
            Kind::TwoSpin(beta, gamma) => Model::two_spin(&graph, beta, gamma, fields),
            Kind::Potts(q) => Model::potts(&graph, &Potts { field: Some(fields), ..Potts::new(q, 1.0) }),
            Kind::Coloring(q) => Model::list_coloring(&graph, q, &lists),
        };
        model?.given(self.sites.iter().enumerate().filter_map(|(v, site)| Some((v, site.clamp?.into()))))
    }

    /// Copies side by side, without an edge between them.
    pub fn repeated(&self, copies: usize) -> Self {
        let shifts = (0..copies).map(|copy| copy * self.sites.len());
        let edges =
            shifts.flat_map(|by| self.edges.iter().map(move |&(u, v, weight)| (u + by, v + by, weight)));
        let sites = (0..copies).flat_map(|_| self.sites.iter().cloned());
        Self { kind: self.kind, edges: edges.collect(), sites: sites.collect() }
    }

    /// Each variable's neighbours, with the couplings.
    pub fn links(&self) -> Vec<Vec<(usize, f64)>> {
        let mut links = vec![Vec::new(); self.sites.len()];
        for &(u, v, coupling) in &self.edges {
            links[u].push((v, coupling));
            links[v].push((u, coupling));
        }
        links
    }

    /// The values of a variable, ascending.
    pub fn values(&self) -> Vec<i32> {
        match self.kind {
            Kind::Ising(Spins::PlusMinus) => vec![-1, 1],
            Kind::Ising(Spins::ZeroOne) | Kind::TwoSpin(..) => vec![0, 1],
            Kind::Potts(q) | Kind::Coloring(q) => (0..q as i32).collect(),
        }
    }

    /// The weights of a variable's values, given each neighbour's value and coupling. The largest is 1.
    pub fn weigh(&self, v: usize, neighbors: impl Iterator<Item = (i32, f64)>, weights: &mut Vec<f64>) {
        let (Site { fields, list, clamp }, logs) = (&self.sites[v], weights);
        logs.clear();
        match self.kind {
            Kind::Ising(spins) => {
                let field = neighbors.fold(fields[0], |sum, (x, coupling)| sum + coupling * f64::from(x));
                logs.extend([if spins == Spins::PlusMinus { -field } else { 0.0 }, field]);
            }
            Kind::TwoSpin(beta, gamma) => {
                let equal = [gamma.ln(), beta.ln()];
                logs.extend([0.0, fields[0].ln()]);
                neighbors.for_each(|(x, _)| logs[x as usize] += equal[x as usize]);
            }
            Kind::Potts(_) => {
                logs.extend(fields);
                neighbors.for_each(|(x, coupling)| logs[x as usize] += coupling);
            }
            Kind::Coloring(q) => {
                logs.resize(q, if list.is_some() { f64::NEG_INFINITY } else { 0.0 });
                list.iter().flatten().for_each(|&color| logs[color] = 0.0);
                neighbors.for_each(|(x, _)| logs[x as usize] = f64::NEG_INFINITY);
            }
        }
        if let &Some(clamp) = clamp {
            // A clamp may hold a value whose weight would underflow.
            let held = logs.iter_mut().zip(self.values());
            held.for_each(|(log, value)| *log = if value == clamp { *log } else { f64::NEG_INFINITY });
        }
        let top = logs.iter().copied().fold(f64::MIN, |top, log| if log > top { log } else { top });
        for log in logs {
            *log = match *log - top {
                0.0 => 1.0,
                f64::NEG_INFINITY => 0.0,
                below => below.exp(),
            };
        }
    }
}
