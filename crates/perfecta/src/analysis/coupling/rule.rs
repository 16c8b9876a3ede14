//! How two copies of a chain update one variable together.

use crate::analysis::variation::optimal_pairs;
use crate::chain::{SWEEP, conditional_logs};
use crate::error::{Error, Result, require};
use crate::model::System;

/// A way to share randomness between two copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RuleKind {
    /// Metropolis proposals, with the two colours of each neighbour that disagrees exchanged.
    Swap,
    /// The same proposal and the same uniform number.
    Identity,
    /// The optimal coupling of the two heat-bath laws.
    Optimal,
}

/// A coupling of single-site updates. Both copies always pick the same variable.
pub(super) struct CouplingRule<'a> {
    pub system: &'a System,
    pub kind: RuleKind,
    is_metropolis: bool,
    is_coloring: bool,
}

/// The new values of the two copies, and the chance of that.
pub(super) type JointMove = ([u16; 2], f64);

impl<'a> CouplingRule<'a> {
    /// The named coupling of a chain, or by default the best that applies.
    pub fn new(system: &'a System, chain: &str, name: Option<&str>) -> Result<Self> {
        let (is_metropolis, is_coloring) = (chain == "metropolis", system.is_coloring());
        require!(
            is_metropolis || chain == "glauber" || chain == SWEEP,
            "there is no coupling of the {chain} chain; choose metropolis, glauber or sweep"
        );
        let kind = match name.map(str::to_lowercase).as_deref() {
            Some("swap") => RuleKind::Swap,
            Some("identity") => RuleKind::Identity,
            Some("optimal") => RuleKind::Optimal,
            Some(other) => {
                return Err(Error::Invalid(format!(
                    "there is no coupling {other:?}; choose swap, identity or optimal"
                )));
            }
            None if !is_metropolis => RuleKind::Optimal,
            None if is_coloring => RuleKind::Swap,
            None => RuleKind::Identity,
        };
        require!(
            kind != RuleKind::Swap || is_metropolis && is_coloring,
            "the swap coupling is for the metropolis chain on colourings"
        );
        require!(
            kind != RuleKind::Optimal || !is_metropolis,
            "the optimal coupling is for the glauber and sweep chains"
        );
        Ok(Self { system, kind, is_metropolis, is_coloring })
    }

    pub fn name(&self) -> &'static str {
        match self.kind {
            RuleKind::Swap => "swap",
            RuleKind::Identity => "identity",
            RuleKind::Optimal => "optimal",
        }
    }

    /// Whether renaming the colours leaves the chance of a disagreement unchanged.
    pub fn is_symmetric(&self) -> bool {
        let is_flat = |site: &crate::model::Site| site.support_size() == self.system.max_size();
        self.is_coloring
            && self.system.sites().items().iter().all(is_flat)
            && (self.is_metropolis || self.kind == RuleKind::Optimal)
    }

    /// The number of equally likely proposals at a variable.
    pub fn proposals(&self, v: usize) -> u16 {
        if self.is_metropolis { self.system.size(v) as u16 } else { 1 }
    }

    /// About how many terms [`CouplingRule::outcomes`] reads.
    pub fn work(&self, v: usize) -> f64 {
        let terms = 4 + self.system.graph().degree(v) + 4 * self.system.factors_at(v).len();
        let values = if self.is_metropolis { 1 } else { 2 + self.system.size(v) };
        (terms * values * if self.is_coloring { 1 } else { 3 }) as f64
    }

    /// Sets `outcomes` to the joint law of the new values at `v`, given the first copy's proposal.
    #[inline]
    pub fn outcomes(&self, states: [&[u16]; 2], v: usize, proposal: u16, outcomes: &mut Vec<JointMove>) {
        outcomes.clear();
        if !self.is_metropolis {
            return self.heat_bath(states.map(|state| self.law(state, v)), outcomes);
        }
        let partner = if self.kind == RuleKind::Swap { self.swapped(states, v, proposal) } else { proposal };
        let proposed = [proposal, partner];
        let chances = [0, 1].map(|copy| self.acceptance(states[copy], v, proposed[copy]));
        // One uniform number decides both acceptances.
        let mut low = 0.0;
        for high in [chances[0].min(chances[1]), chances[0].max(chances[1]), 1.0] {
            if high > low {
                let value =
                    |copy: usize| if high <= chances[copy] { proposed[copy] } else { states[copy][v] };
                outcomes.push(([0, 1].map(value), high - low));
            }
            low = high;
        }
    }

    /// The second copy's proposal. The path from one colouring to the other recolours the vertices in ascending
    /// order, and each link of it at a neighbour of `v` exchanges that neighbour's two colours.
    #[inline]
    fn swapped(&self, [x, y]: [&[u16]; 2], v: usize, color: u16) -> u16 {
        self.system.graph().neighbors(v).iter().fold(color, |color, &u| {
            let (a, b) = (x[u as usize], y[u as usize]);
            if (color == a) | (color == b) { color ^ a ^ b } else { color }
        })
    }

    #[inline]
    fn acceptance(&self, state: &[u16], v: usize, value: u16) -> f64 {
        if self.is_coloring {
            return f64::from(self.system.is_available(state, v, value));
        }
        let [new, old] = [value, state[v]].map(|value| self.system.local_ln(state, v, value).0);
        if new == f64::NEG_INFINITY { 0.0 } else { crate::real::exp((new - old).min(0.0)) }
    }

    /// The law of `v` given the rest. If no value is possible, `v` keeps its own.
    fn law(&self, state: &[u16], v: usize) -> Vec<f64> {
        let mut law: Vec<f64>;
        if self.is_coloring {
            law = vec![0.0; self.system.size(v)];
            self.system.sites()[v].support().for_each(|color| law[color as usize] = 1.0);
            self.system.graph().neighbors(v).iter().for_each(|&u| law[state[u as usize] as usize] = 0.0);
        } else {
            law = conditional_logs(self.system, state, v);
            let top = law.iter().copied().fold(f64::MIN, f64::max);
            law.iter_mut()
                .for_each(|log| *log = if log.is_finite() { crate::real::exp(*log - top) } else { 0.0 });
        }
        if law.iter().all(|&weight| weight == 0.0) {
            law[state[v] as usize] = 1.0;
        }
        let total: f64 = law.iter().sum();
        law.iter_mut().for_each(|weight| *weight /= total);
        law
    }

    fn heat_bath(&self, mut laws: [Vec<f64>; 2], outcomes: &mut Vec<JointMove>) {
        if self.kind == RuleKind::Optimal {
            return optimal_pairs(&laws[0], &laws[1], |a, b, chance| {
                outcomes.push(([a as u16, b as u16], chance))
            });
        }
        // One uniform number goes through both cumulative distributions.
        let (mut a, mut b) = (0, 0);
        while a < laws[0].len() && b < laws[1].len() {
            let chance = laws[0][a].min(laws[1][b]);
            outcomes.extend((chance > 0.0).then_some(([a as u16, b as u16], chance)));
            laws[0][a] -= chance;
            laws[1][b] -= chance;
            if laws[0][a] == 0.0 { a += 1 } else { b += 1 }
        }
    }
}
