//! One heat-bath update of a binary variable, decided from as few of its neighbours as possible.
//!
//! The variable becomes 1 when `logit U` is below the sum of its log-odds. Margins cover every rounding, so an
//! update that [`Visit::verdict`] decides comes out the same whatever the unread neighbours hold.

use std::sync::Arc;

use crate::chain::conditional;
use crate::error::{Error, Result};
use crate::model::{Interned, Link, LogOdds, System};
use crate::random::{Coins, Uniform, shares};
use crate::real::{Interval, Weight, ln};

/// The quick part of the test in [`Odds::required`].
pub(super) fn check_binary(system: &System) -> Result<(), &'static str> {
    system.is_binary_pairwise().then_some(()).ok_or("needs variables of two values that interact in pairs")
}

/// The log-odds of a binary pairwise system.
pub(crate) struct Odds {
    system: Arc<System>,
    sites: Interned<LogOdds>,
    views: Vec<LinkOdds>,
    /// The value that no constraint forbids.
    safe: bool,
}

/// What a link adds to the log-odds, and the range of the finite part of that.
struct LinkOdds {
    odds: LogOdds,
    range: [f64; 2],
    is_hard: bool,
}

/// An update under way.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    /// The prefix of `U`.
    pub u: Interval,
    /// Lower bounds on how far the log-odds lie below `logit U`, and above it, if no neighbour forces the value.
    leads: [f64; 2],
    /// The unread neighbours that could force the safe value.
    threats: u32,
    forced: bool,
    safe: bool,
}

impl Odds {
    /// The odds of a system whose sites allow both values, if it has [`System::log_odds`].
    pub fn new(system: &Arc<System>) -> Option<Self> {
        let views = system.log_odds()?;
        let safe = views.iter().any(|view| view.given.contains(&f64::INFINITY));
        let pull = |odds: LogOdds| {
            let finite = odds.given.into_iter().filter(|log| log.is_finite());
            let range = [f64::min, f64::max].map(|pick| finite.clone().reduce(pick).unwrap_or(0.0));
            LinkOdds { odds, range, is_hard: finite.count() < 2 }
        };
        let (sites, views) = (system.sites().map(LogOdds::of_site), views.into_iter().map(pull).collect());
        Some(Self { system: system.clone(), sites, views, safe })
    }

    /// Like [`Odds::new`], with a refusal in place of `None`.
    pub fn required(system: &Arc<System>) -> Result<Self> {
        Self::new(system)
            .ok_or_else(|| Error::OutOfReach("needs one value that no constraint forbids".into()))
    }

    /// The cost of [`Odds::new`].
    pub fn cost(system: &System) -> f64 {
        60.0 * (system.sites().items().len() + system.bonds().items().len()) as f64
    }

    pub fn system(&self) -> &Arc<System> {
        &self.system
    }

    /// A feasible state.
    pub fn safe_state(&self) -> Vec<bool> {
        vec![self.safe; self.system.len()]
    }

    /// Starts an update of `v`, and reads the neighbours whose `value` is known.
    #[inline]
    pub fn visit(&self, v: usize, u: Interval, value: impl Fn(usize) -> Option<bool>) -> Visit {
        let logit = |u: f64| if u < 1.0 { ln(u / (1.0 - u)) } else { f64::INFINITY };
        let visit = self.visit_at_even_odds(v, value);
        Visit { u, leads: [visit.leads[0] + logit(u.low), visit.leads[1] - logit(u.high)], ..visit }
    }

    /// Encloses the chance of a 1 at `v`, whatever the neighbours hold whose `value` is not known.
    #[inline]
    pub fn chance(&self, v: usize, value: impl Fn(usize) -> Option<bool>) -> Interval {
        let Visit { leads, threats, forced, .. } = self.visit_at_even_odds(v, value);
        let certainty = f64::from(self.safe);
        if forced {
            return Interval::point(certainty);
        }
        let odds = Interval::exp_between(leads[1], -leads[0]);
        let low = (odds.low / (1.0 + odds.low) * (1.0 - 4.0 * f64::EPSILON) - f64::MIN_POSITIVE).max(0.0);
        let high = ((1.0 + 4.0 * f64::EPSILON) / (1.0 + 1.0 / odds.high) + f64::MIN_POSITIVE).min(1.0);
        if threats == 0 {
            Interval { low, high }
        } else {
            Interval { low: low.min(certainty), high: high.max(certainty) }
        }
    }

    /// The visit whose `logit U` is 0. Its margin leaves room for the rounding of any other.
    #[inline]
    fn visit_at_even_odds(&self, v: usize, value: impl Fn(usize) -> Option<bool>) -> Visit {
        let (site, links) = (&self.sites[v], self.system.links(v));
        let (u, leads) = (Interval::point(0.5), [-site.given[0], site.given[0]]);
        let mut visit = Visit { u, leads, threats: 0, forced: false, safe: self.safe };
        let (error, mut scale) = (1e-13 + 1e-15 * links.len() as f64, site.scale + 32.0);
        for link in links {
            let LinkOdds { odds, range, is_hard } = &self.views[link.view];
            visit.leads = [visit.leads[0] - range[1], visit.leads[1] + range[0]];
            visit.threats += u32::from(*is_hard);
            scale += odds.scale;
            if let Some(value) = value(link.neighbor) {
                self.read(&mut visit, link, value);
            }
        }
        Visit { leads: visit.leads.map(|lead| lead - error * scale), ..visit }
    }

    /// A fresh heat-bath draw of `v`, whose [`Odds::chance`] in this state is given.
    #[inline]
    pub fn redraw(&self, v: usize, chance: Interval, state: &[bool], coins: &mut Coins) -> Result<bool> {
        coins.flip(chance, |precision| shares(&self.weights(v, |u| state[u]), precision).swap_remove(0))
    }

    /// The link to the neighbour of `v` in a slot, without walking past the others.
    #[inline]
    pub fn link(&self, v: usize, slot: usize) -> Link<'_> {
        let (graph, bonds) = (self.system.graph(), self.system.bonds());
        let neighbor = graph.neighbors(v)[slot] as usize;
        let edge = || graph.arc_edges()[graph.arcs(v).start + slot] as usize;
        let id = if bonds.items().len() > 1 { bonds.id(edge()) } else { 0 };
        Link { neighbor, bond: &bonds.items()[id], view: 2 * id + usize::from(neighbor < v) }
    }

    /// Takes the value of an unread neighbour into account.
    #[inline]
    pub fn read(&self, visit: &mut Visit, link: Link, value: bool) {
        let LinkOdds { odds, range, is_hard } = &self.views[link.view];
        let log = odds.given[usize::from(value)];
        visit.threats -= u32::from(*is_hard);
        if log.is_finite() {
            visit.leads = [visit.leads[0] + (range[1] - log), visit.leads[1] + (log - range[0])];
        } else {
            visit.forced = true;
        }
    }

    /// The weights of 1 and of 0 at `v`, in that order, given all its neighbours.
    pub fn weights(&self, v: usize, value: impl Fn(usize) -> bool) -> Vec<Weight> {
        let mut weights = conditional(&self.system, v, |u| Some(value(u).into()));
        weights.reverse();
        weights
    }

    /// The exact update, for a visit that has read every neighbour and has no verdict.
    #[cold]
    pub fn settle(&self, v: usize, u: &Uniform, value: impl Fn(usize) -> bool) -> Result<bool> {
        u.is_below_share(&self.weights(v, value), 1)
    }
}

impl Visit {
    /// The new value, if the neighbours read so far decide it.
    #[inline]
    pub fn verdict(&self) -> Option<bool> {
        if self.forced || self.leads[usize::from(self.safe)] >= 0.0 {
            return Some(self.safe);
        }
        (self.threats == 0 && self.leads[usize::from(!self.safe)] >= 0.0).then_some(!self.safe)
    }
}
