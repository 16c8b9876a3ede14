//! The path that adds the variables a few at a time, for colourings and other systems with hard constraints.
//!
//! The model at a place has that many variables, and the terms among them. The variables of one step share no term,
//! so given a row of the others each can be summed out alone. For a colouring that sum is the number of colours left,
//! which varies far less than whether an added edge is proper, as in Jerrum's reduction.

use std::sync::Arc;

use super::path::{Path, relative_variance};
use crate::error::Result;
use crate::graph::{Graph, Scan};
use crate::model::{Bond, Factor, Interned, Model, Rows, System};
use crate::real;

/// The relative variance of a row's estimate at which a step ends.
const STEP_VARIANCE: f64 = 1.0;

/// A path of this kind. A variable's place in the scan is its column in every model.
pub(super) struct Growth<'a> {
    system: &'a System,
    scan: Arc<Scan>,
}

impl<'a> Growth<'a> {
    pub fn new(system: &'a System) -> Result<Self> {
        Ok(Self { system, scan: system.interactions()?.scan() })
    }

    /// Adds to each row's sum the logarithm of the total weight of the values of the variable at a place.
    fn add_variable(&self, place: usize, value: impl Fn(usize, usize) -> u16, sums: &mut [f64]) {
        let (system, v) = (self.system, self.scan.order[place] as usize);
        let place_of = |u: usize| self.scan.places[u] as usize;
        let site: Vec<f64> = (0..system.size(v) as u16).map(|a| system.sites()[v].ln(a)).collect();
        let links: Vec<_> = system.links(v).filter(|link| place_of(link.neighbor) < place).collect();
        let is_complete = |factor: &&Factor| factor.scope.iter().all(|&u| place_of(u as usize) <= place);
        let factors: Vec<&Factor> = system.factors_holding(v).filter(is_complete).collect();
        let mut logs = site.clone();
        for (row, sum) in sums.iter_mut().enumerate() {
            logs.copy_from_slice(&site);
            for link in &links {
                let other = value(row, place_of(link.neighbor));
                match link.bond {
                    Bond::Equal(weight) => {
                        logs.iter_mut().skip(other.into()).take(1).for_each(|log| *log += weight.ln())
                    }
                    _ => logs.iter_mut().zip(0..).for_each(|(log, own)| *log += link.ln(own, other)),
                }
            }
            for factor in &factors {
                for (log, own) in logs.iter_mut().zip(0..) {
                    let state = |u: usize| if u == v { own } else { value(row, place_of(u)) };
                    *log += factor.weight(|u| system.size(u), state).ln();
                }
            }
            let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let share = |&log: &f64| if log == top { 1.0 } else { real::exp(log - top) };
            *sum += top + real::ln(logs.iter().filter(|log| log.is_finite()).map(share).sum());
        }
    }

    /// For each row, the logarithm of the total weight of the variables at some places.
    fn weights(&self, places: std::ops::Range<usize>, rows: &Rows) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for place in places {
            self.add_variable(place, |row, column| rows.get(row, column) as u16, &mut sums);
        }
        sums
    }
}

impl Path for Growth<'_> {
    fn name(&self) -> &'static str {
        "growth"
    }

    fn start(&self) -> (f64, [f64; 2]) {
        let (first, mut ln) = (self.scan.classes[0].clone(), [0.0]);
        first.clone().for_each(|place| self.add_variable(place, |_, _| 0, &mut ln));
        (first.end as f64, [ln[0]; 2])
    }

    fn end(&self) -> f64 {
        self.system.len() as f64
    }

    fn model(&self, place: f64) -> Result<Model> {
        let (system, count) = (self.system, place as u32);
        let edges = system.graph().edges().map(|(u, v)| (self.scan.places[u], self.scan.places[v])).zip(0..);
        // A table's rows belong to the end with the smaller number, so its ends may have to change places.
        let mut edges: Vec<_> = edges
            .filter(|((u, v), _)| *u.max(v) < count)
            .map(|((u, v), edge)| ((u.min(v), u.max(v)), (system.bonds().id(edge), u > v)))
            .collect();
        edges.sort_unstable();
        let is_table = |id: usize| matches!(system.bonds().items()[id], Bond::Table { .. });
        let views = edges.iter().map(|&(_, (id, turned))| (id, turned && is_table(id)));
        let bonds = Interned::keyed(views, |&(id, turned)| match &system.bonds().items()[id] {
            Bond::Table { columns, entries } if turned => {
                let column = |column| entries.iter().skip(column).step_by(*columns).cloned();
                Bond::Table {
                    columns: entries.len() / columns,
                    entries: (0..*columns).flat_map(column).collect(),
                }
            }
            bond => bond.clone(),
        });
        let factors = system.factors().iter().filter_map(|factor| {
            let scope: Box<[u32]> = factor.scope.iter().map(|&v| self.scan.places[v as usize]).collect();
            scope.iter().all(|&place| place < count).then(|| Factor { scope, table: factor.table.clone() })
        });
        let graph = Arc::new(Graph::from_pairs(count as usize, edges.iter().map(|edge| edge.0)));
        let sites = system.sites().select(self.scan.order[..count as usize].iter().map(|&v| v as usize));
        Model::from_system(System::pairwise(graph, sites, bonds).with_factors(factors))
    }

    fn next(&self, _: f64, place: f64, rows: &Rows) -> Result<f64> {
        let (first, mut sums) = (place as usize, vec![0.0; rows.len()]);
        let class = self.scan.classes.iter().find(|class| class.contains(&first)).expect("the path goes on");
        let overshoots = |&place: &usize| {
            self.add_variable(place, |row, column| rows.get(row, column) as u16, &mut sums);
            relative_variance(&sums) > STEP_VARIANCE
        };
        Ok((first..class.end).find(overshoots).map_or(class.end, |place| place.max(first + 1)) as f64)
    }

    fn ratios(&self, places: [f64; 3], rows: &Rows) -> Result<[Vec<f64>; 2]> {
        let [before, place, after] = places.map(|place| place as usize);
        let backward = self.weights(before..place, rows).into_iter().map(|log| -log).collect();
        Ok([backward, self.weights(place..after, rows)])
    }
}
