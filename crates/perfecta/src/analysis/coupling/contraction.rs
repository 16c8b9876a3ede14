//! The path-coupling check: the worst expected Hamming distance one step after a single disagreement.
//!
//! Only updates at the variable that disagrees and at its neighbours can change the distance, and they read nothing
//! beyond two edges from it. So it is enough to go through the values of that ball, infeasible ones included.
//! Once the neighbours have values, updates that read no variable in common beyond them reach their worst apart.

use super::rule::{CouplingRule, JointMove};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// The most terms that the check reads: a few seconds.
const BUDGET: f64 = 2.5e9;
/// The values of more neighbours than this are past any budget.
const MAX_DEGREE: usize = 32;

/// Updates that depend on each other through variables two edges from the disagreement.
struct Group {
    updated: Vec<usize>,
    /// The variables at that distance which they read.
    rim: Vec<usize>,
}

/// Splits the updates at `v` and at its neighbours into groups with disjoint rims.
fn groups(graph: &Graph, v: usize) -> Vec<Group> {
    let mut groups = vec![Group { updated: vec![v], rim: Vec::new() }];
    for u in graph.neighbors(v).iter().map(|&u| u as usize) {
        let rim = graph.neighbors(u).iter().map(|&w| w as usize).filter(|&w| w != v && !graph.has_edge(v, w));
        let mut group = Group { updated: vec![u], rim: rim.collect() };
        for other in groups.extract_if(.., |other| other.rim.iter().any(|&w| graph.has_edge(u, w))) {
            group.updated.extend(other.updated);
            group.rim.extend(other.rim);
        }
        group.rim.sort_unstable();
        group.rim.dedup();
        groups.push(group);
    }
    groups
}

/// The worst expected distance and the variable where it occurs, or `None` if there are too many pairs.
pub(super) fn worst_contraction(rule: &CouplingRule, control: &Control) -> Result<Option<(f64, usize)>> {
    let (system, symmetric) = (rule.system, rule.is_symmetric());
    let Ok(graph) = system.interactions() else { return Ok(None) };
    if graph.max_degree() > MAX_DEGREE {
        return Ok(None);
    }
    let neighbors = |v: usize| graph.neighbors(v).iter().map(|&u| u as usize);
    let values = |u: usize| system.sites()[u].support_size() as f64;
    let mut work = 0.0;
    for v in 0..system.len() {
        control.check()?;
        for Group { updated, rim } in groups(graph, v) {
            let pairs = if symmetric {
                patterns(graph.degree(v) + rim.len(), system.max_size())
            } else {
                neighbors(v).chain(rim).map(values).product::<f64>() * values(v) * (values(v) - 1.0)
            };
            work += pairs * updated.iter().map(|&u| f64::from(rule.proposals(u)) * rule.work(u)).sum::<f64>();
        }
        if work > BUDGET {
            return Ok(None);
        }
    }
    let states = [0, 1].map(|_| vec![0; system.len()]);
    let mut search = PairSearch { rule, symmetric, states, outcomes: Vec::new(), control };
    let mut worst = None::<(f64, usize)>;
    for v in 0..system.len() {
        let (near, groups) = (neighbors(v).collect::<Vec<_>>(), groups(graph, v));
        let support = system.sites()[v].support();
        let pairs =
            support.clone().flat_map(|a| support.clone().filter(move |&b| a != b).map(move |b| (a, b)));
        for (a, b) in pairs.take(if symmetric { 1 } else { usize::MAX }) {
            (search.states[0][v], search.states[1][v]) = (a, b);
            let updated = search.worst(&near, 2, &|search, used| search.worst_apart(&groups, used))?;
            // Unless v itself is updated, it still disagrees.
            let expected = (system.len() as f64 - 1.0 + updated) / system.len() as f64;
            worst = worst.filter(|worst| worst.0 >= expected).or(Some((expected, v)));
        }
    }
    Ok(worst)
}

/// The colourings of some vertices, up to renaming all of `q` colours but two.
fn patterns(vertices: usize, q: usize) -> f64 {
    // So many vertices are past any budget.
    let vertices = vertices.min(64);
    let mut by_used = vec![0.0; q.min(vertices + 2) + 1];
    by_used[2] = 1.0;
    for _ in 0..vertices {
        (2..by_used.len())
            .rev()
            .for_each(|used| by_used[used] = by_used[used] * used as f64 + by_used[used - 1]);
    }
    by_used.iter().sum()
}

struct PairSearch<'a> {
    rule: &'a CouplingRule<'a>,
    symmetric: bool,
    states: [Vec<u16>; 2],
    outcomes: Vec<JointMove>,
    control: &'a Control,
}

impl PairSearch<'_> {
    /// The sum over the groups of the most disagreements that each one's updates can be expected to leave.
    fn worst_apart(&mut self, groups: &[Group], used: usize) -> Result<f64> {
        let worst = |Group { updated, rim }: &Group| {
            self.worst(rim, used, &|search, _| Ok(updated.iter().map(|&u| search.disagreement(u)).sum()))
        };
        groups.iter().map(worst).sum()
    }

    /// The largest `score` as the `open` variables take all values. Under symmetry, `used` colours have appeared.
    fn worst(
        &mut self,
        open: &[usize],
        used: usize,
        score: &impl Fn(&mut Self, usize) -> Result<f64>,
    ) -> Result<f64> {
        let Some((&u, open)) = open.split_first() else {
            self.control.check()?;
            return score(self, used);
        };
        let mut worst = 0.0f64;
        for value in
            self.rule.system.sites()[u].support().take(if self.symmetric { used + 1 } else { usize::MAX })
        {
            self.states.iter_mut().for_each(|state| state[u] = value);
            worst = worst.max(self.worst(open, used.max(value as usize + 1), score)?);
        }
        Ok(worst)
    }

    /// The chance that an update at `u` leaves the copies apart there.
    fn disagreement(&mut self, u: usize) -> f64 {
        let mut chance = 0.0;
        for proposal in 0..self.rule.proposals(u) {
            self.rule.outcomes([&self.states[0], &self.states[1]], u, proposal, &mut self.outcomes);
            chance += self.outcomes.iter().filter(|([a, b], _)| a != b).map(|outcome| outcome.1).sum::<f64>();
        }
        chance / f64::from(self.rule.proposals(u))
    }
}
