//! The terms of a system as tables of logarithms, on the values that arc consistency leaves.

use std::sync::Arc;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Factor, System, Table};
use crate::real::Weight;

/// A clause on more variables gets no table. It is bounded by 1, and an attempt that breaks it is rejected at its end.
const LONGEST_CLAUSE: usize = 12;

/// Where a term comes from.
#[derive(Clone, Copy)]
enum Origin {
    Site(usize),
    /// A variable, and a place among its links.
    Bond(usize, usize),
    Factor(usize),
}

pub(super) struct Term {
    pub scope: Vec<u32>,
    /// The last variable changes fastest. Each is as accurate as [`Weight::ln`].
    pub logs: Vec<f64>,
    origin: Origin,
}

/// A system whose values are named by their *ranks* among those that are allowed.
pub(super) struct Terms {
    pub system: Arc<System>,
    pub terms: Vec<Term>,
    /// The allowed values of each variable.
    pub values: Vec<Vec<u16>>,
    /// Their numbers.
    pub sizes: Vec<u16>,
}

fn has_table(factor: &Factor) -> bool {
    matches!(factor.table, Table::Dense(_)) || factor.scope.len() <= LONGEST_CLAUSE
}

/// The entries of the tables of a system's terms.
pub(super) fn cells(system: &System) -> f64 {
    let size = |v: usize| system.size(v) as f64;
    let factor = |factor: &Factor| factor.scope.iter().map(|&v| size(v as usize)).product::<f64>();
    (0..system.len()).map(size).sum::<f64>()
        + system.graph().edges().map(|(u, v)| size(u) * size(v)).sum::<f64>()
        + system.factors().iter().filter(|factor| has_table(factor)).map(factor).sum::<f64>()
}

/// Shows `visit` each assignment of ranks to a scope, the last changing fastest.
fn each_assignment(scope: &[u32], values: &[Vec<u16>], mut visit: impl FnMut(&[usize])) {
    let mut ranks = vec![0; scope.len()];
    loop {
        visit(&ranks);
        let can_rise = |&slot: &usize| ranks[slot] + 1 < values[scope[slot] as usize].len();
        let Some(slot) = (0..scope.len()).rfind(can_rise) else { return };
        ranks[slot] += 1;
        ranks[slot + 1..].fill(0);
    }
}

impl Terms {
    /// Fails if some variable is left no value.
    pub fn new(system: &Arc<System>, control: &Control) -> Result<Self> {
        let term = |scope: Vec<u32>, origin| Term { scope, logs: Vec::new(), origin };
        let mut terms = Vec::new();
        for v in 0..system.len() {
            terms.push(term(vec![v as u32], Origin::Site(v)));
            for (place, link) in system.links(v).enumerate().filter(|(_, link)| link.neighbor > v) {
                terms.push(term(vec![v as u32, link.neighbor as u32], Origin::Bond(v, place)));
            }
        }
        let factors = system.factors().iter().enumerate().filter(|(_, factor)| has_table(factor));
        terms.extend(factors.map(|(index, factor)| term(factor.scope.to_vec(), Origin::Factor(index))));
        let values = system.sites().iter().map(|site| site.support().collect()).collect();
        let mut all = Self { system: system.clone(), terms, values, sizes: Vec::new() };
        all.tabulate_consistently(control)?;
        all.sizes = all.values.iter().map(|values| values.len() as u16).collect();
        // A variable with one value needs no room in a table, but every term must belong to some variable.
        for term in &mut all.terms {
            let first = term.scope[0];
            term.scope.retain(|&v| all.sizes[v as usize] > 1);
            term.scope.extend(term.scope.is_empty().then_some(first));
        }
        Ok(all)
    }

    /// Fills in the tables, and drops values at which some table is all zero until there are none.
    fn tabulate_consistently(&mut self, control: &Control) -> Result<()> {
        let mut holders = vec![Vec::new(); self.values.len()];
        for (index, term) in self.terms.iter().enumerate() {
            term.scope.iter().for_each(|&v| holders[v as usize].push(index));
        }
        let mut pending: Vec<usize> = (0..self.terms.len()).rev().collect();
        let mut is_pending = vec![true; self.terms.len()];
        while let Some(index) = pending.pop() {
            control.check()?;
            is_pending[index] = false;
            for (v, supported) in self.tabulate(index) {
                if supported.is_empty() {
                    return Err(Error::Infeasible("the constraints leave some variable no value".into()));
                }
                self.values[v] = supported;
                let woken =
                    holders[v].iter().filter(|&&other| !std::mem::replace(&mut is_pending[other], true));
                pending.extend(woken);
            }
        }
        Ok(())
    }

    /// Fills in one table. Returns the variables with a value at which it is all zero, each with its other values.
    fn tabulate(&mut self, index: usize) -> Vec<(usize, Vec<u16>)> {
        let Term { scope, origin, .. } = &self.terms[index];
        let values = |slot: usize| &self.values[scope[slot] as usize];
        let mut is_supported: Vec<_> = (0..scope.len()).map(|slot| vec![false; values(slot).len()]).collect();
        let link = if let Origin::Bond(v, place) = *origin { self.system.links(v).nth(place) } else { None };
        let mut logs = Vec::new();
        each_assignment(scope, &self.values, |ranks| {
            let slot = |v: usize| scope.iter().position(|&u| u as usize == v).expect("in the scope");
            let log = match link {
                Some(link) => link.ln(values(0)[ranks[0]], values(1)[ranks[1]]),
                None => self.weight(index, |v| ranks[slot(v)]).ln(),
            };
            if log > f64::NEG_INFINITY {
                ranks.iter().zip(&mut is_supported).for_each(|(&rank, flags)| flags[rank] = true);
            }
            logs.push(log);
        });
        let narrowed = is_supported.iter().enumerate().filter(|(_, flags)| flags.contains(&false));
        let kept = |(slot, flags): (usize, &Vec<bool>)| {
            let supported = values(slot).iter().zip(flags).filter(|(_, flag)| **flag);
            (scope[slot] as usize, supported.map(|(&value, _)| value).collect())
        };
        let narrowed = narrowed.map(kept).collect();
        self.terms[index].logs = logs;
        narrowed
    }

    /// The exact weight of a term, given the rank of each variable that has a choice.
    pub fn weight(&self, term: usize, rank: impl Fn(usize) -> usize) -> Weight {
        let value = |v: usize| if let [only] = self.values[v][..] { only } else { self.values[v][rank(v)] };
        match self.terms[term].origin {
            Origin::Site(v) => self.system.sites()[v].weight(value(v)),
            Origin::Bond(v, place) => {
                let link = self.system.links(v).nth(place).expect("a link of the variable");
                link.weight(value(v), value(link.neighbor))
            }
            Origin::Factor(index) => self.system.factors()[index].weight(|v| self.system.size(v), value),
        }
    }

    /// The clauses that have no term.
    pub fn long_clauses(&self) -> impl Iterator<Item = &Factor> {
        self.system.factors().iter().filter(|factor| !has_table(factor))
    }

    /// The table of a term with its variables in another order.
    pub fn arranged(&self, term: usize, order: &[u32]) -> Vec<f64> {
        let Term { scope, logs, .. } = &self.terms[term];
        let stride = |v: &u32| {
            let later = scope.iter().rev().take_while(|&u| u != v);
            later.map(|&u| usize::from(self.sizes[u as usize])).product()
        };
        let strides: Vec<usize> = order.iter().map(stride).collect();
        let mut table = Vec::with_capacity(logs.len());
        each_assignment(order, &self.values, |ranks| {
            table.push(logs[ranks.iter().zip(&strides).map(|(rank, stride)| rank * stride).sum::<usize>()]);
        });
        table
    }
}
