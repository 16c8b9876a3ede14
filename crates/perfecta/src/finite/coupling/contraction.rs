//! The path-coupling check: the worst expected Hamming distance one step after a single disagreement.
//!
//! Only updates at the variable that disagrees and at its neighbours can change the distance, and they read nothing
//! beyond two edges from it. So it is enough to go through the values of that ball, infeasible ones included.

use super::rule::{Outcome, Rule};
use crate::control::Control;
use crate::error::Result;

/// The most terms that the check reads: a few seconds.
const BUDGET: f64 = 2.5e9;

/// The worst expected distance and the variable where it occurs, or `None` if there are too many pairs.
pub(super) fn worst_contraction(rule: &Rule, control: &Control) -> Result<Option<(f64, usize)>> {
    let (system, symmetric) = (rule.system, rule.is_symmetric());
    let Ok(graph) = system.interactions() else { return Ok(None) };
    let near = |v: usize| std::iter::once(v).chain(graph.neighbors(v).iter().map(|&u| u as usize));
    let (mut balls, mut work) = (Vec::new(), 0.0);
    for v in 0..system.len() {
        let mut ball: Vec<usize> = near(v).flat_map(near).filter(|&u| u != v).collect();
        ball.sort_unstable();
        ball.dedup();
        let values = |u: usize| system.sites()[u].support_size() as f64;
        let pairs = if symmetric {
            patterns(ball.len(), system.max_size())
        } else {
            ball.iter().map(|&u| values(u)).product::<f64>() * values(v) * (values(v) - 1.0)
        };
        work += pairs * near(v).map(|u| f64::from(rule.proposals(u)) * rule.work(u)).sum::<f64>();
        if work > BUDGET {
            return Ok(None);
        }
        balls.push(ball);
    }
    let mut search = Search {
        rule,
        symmetric,
        states: [0, 1].map(|_| vec![0; system.len()]),
        outcomes: Vec::new(),
        control,
    };
    let mut worst = None::<(f64, usize)>;
    for (v, ball) in balls.iter().enumerate() {
        let (near, support) = (near(v).collect::<Vec<_>>(), system.sites()[v].support());
        let pairs =
            support.clone().flat_map(|a| support.clone().filter(move |&b| a != b).map(move |b| (a, b)));
        for (a, b) in pairs.take(if symmetric { 1 } else { usize::MAX }) {
            (search.states[0][v], search.states[1][v]) = (a, b);
            // Unless v itself is updated, it still disagrees.
            let expected = (system.len() as f64 - 1.0 + search.worst(&near, ball, 2)?) / system.len() as f64;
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

struct Search<'a> {
    rule: &'a Rule<'a>,
    symmetric: bool,
    states: [Vec<u16>; 2],
    outcomes: Vec<Outcome>,
    control: &'a Control,
}

impl Search<'_> {
    /// The largest sum, over the variables `near`, of the chance that an update there ends in a disagreement, as
    /// the `open` variables take all values. Under symmetry, `used` colours have appeared so far.
    fn worst(&mut self, near: &[usize], open: &[usize], used: usize) -> Result<f64> {
        let Some((&u, open)) = open.split_first() else {
            self.control.check()?;
            return Ok(near.iter().map(|&u| self.disagreement(u)).sum());
        };
        let mut worst = 0.0f64;
        for value in
            self.rule.system.sites()[u].support().take(if self.symmetric { used + 1 } else { usize::MAX })
        {
            self.states.iter_mut().for_each(|state| state[u] = value);
            worst = worst.max(self.worst(near, open, used.max(value as usize + 1))?);
        }
        Ok(worst)
    }

    fn disagreement(&mut self, u: usize) -> f64 {
        let mut chance = 0.0;
        for proposal in 0..self.rule.proposals(u) {
            self.rule.outcomes([&self.states[0], &self.states[1]], u, proposal, &mut self.outcomes);
            chance += self.outcomes.iter().filter(|([a, b], _)| a != b).map(|outcome| outcome.1).sum::<f64>();
        }
        chance / f64::from(self.rule.proposals(u))
    }
}
