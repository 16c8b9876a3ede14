//! The log-odds of a binary variable as a linear function of its neighbours, and the exact draw from it.

use std::sync::{Arc, LazyLock};

use crate::chain::{CELLS, conditional};
use crate::error::Result;
use crate::model::{Link, LogOdds, System};
use crate::random::Uniform;
use crate::real::{Interval, ln};

/// Covers the rounding of [`LOGITS`].
pub(super) const TABLE_ERROR: f64 = 1e-6;

/// The logit of each border between cells.
pub(super) static LOGITS: LazyLock<[f32; CELLS + 1]> =
    LazyLock::new(|| std::array::from_fn(|cell| ln(cell as f64 / (CELLS - cell) as f64) as f32));

/// A binary pairwise system in which only a pair of ones can be forbidden.
pub(crate) struct Couplings {
    pub system: Arc<System>,
    /// The log-odds of each variable when all its neighbours hold 0.
    pub bases: Vec<f64>,
    /// For each arc, what a 1 at its far end adds to them.
    pub gains: Vec<f64>,
    /// For each variable, a bound on the error of its base plus any of its gains, summed in any order.
    pub errors: Vec<f64>,
}

impl Couplings {
    /// Whether a system has couplings, and if so whether they are all finite.
    pub fn are_finite(system: &System) -> Option<bool> {
        let bonds = system.bonds().items();
        let is_loose = |bond: &crate::model::Bond| {
            bond.is_positive() || [(0, 0), (0, 1), (1, 0)].iter().all(|&(a, b)| !bond.weight(a, b).is_zero())
        };
        (system.is_binary_pairwise()
            && system.sites().items().iter().all(|site| site.support_size() == 2)
            && bonds.iter().all(is_loose))
        .then(|| bonds.iter().all(|bond| bond.is_positive()))
    }

    /// The couplings of a system that has them.
    pub fn new(system: &Arc<System>) -> Self {
        // Where most bonds differ, a table of their views would be larger than the couplings and save nothing.
        let is_tabled = 2 * system.bonds().items().len() <= system.bonds().len();
        let views = is_tabled.then(|| Vec::from_iter(system.views().map(LogOdds::of_link)));
        let odds =
            |link: Link| views.as_ref().map_or_else(|| LogOdds::of_link(link), |views| views[link.view]);
        let (sites, arcs) = (system.sites().map(LogOdds::of_site), 2 * system.graph().edge_count());
        let (mut bases, mut gains, mut errors) = (Vec::new(), Vec::with_capacity(arcs), Vec::new());
        for v in 0..system.len() {
            let (mut base, mut scale) = (sites[v].given[0], sites[v].scale);
            for LogOdds { given, scale: own } in system.links(v).map(odds) {
                gains.push(given[1] - given[0]);
                (base, scale) = (base + given[0], scale + own);
            }
            bases.push(base);
            errors.push(scale * (1024 + 4 * system.graph().degree(v)) as f64 * f64::EPSILON);
        }
        Self { system: system.clone(), bases, gains, errors }
    }

    /// The neighbours of `v` and their gains.
    #[inline]
    pub fn row(&self, v: usize) -> (&[u32], &[f64]) {
        (self.system.graph().neighbors(v), &self.gains[self.system.graph().arcs(v)])
    }

    #[inline]
    pub(super) fn log_odds(&self, v: usize, state: &[u16]) -> f64 {
        // A mask rather than a product, since a gain can be infinite.
        let term =
            |u: u32, gain: f64| f64::from_bits(gain.to_bits() & u64::from(state[u as usize]).wrapping_neg());
        let (neighbors, gains) = self.row(v);
        let ((quads, others), (gains, rest)) = (neighbors.as_chunks::<4>(), gains.as_chunks::<4>());
        let mut sums = [self.bases[v], 0.0, 0.0, 0.0];
        for (quad, gains) in quads.iter().zip(gains) {
            (0..4).for_each(|lane| sums[lane] += term(quad[lane], gains[lane]));
        }
        others.iter().zip(rest).for_each(|(&u, &gain)| sums[1] += term(u, gain));
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }

    /// The exact heat-bath draw of `v`: 1 if a uniform number, of which `u` is a prefix, is below its chance.
    /// `guess` is a first try at the log-odds, with its error beyond that of the couplings, which may spare
    /// asking for the state.
    #[cold]
    pub(super) fn settle<'a, T: AsRef<[u16]>>(
        &self,
        v: usize,
        state: impl FnOnce() -> T,
        guess: Option<(f64, f64)>,
        u: Interval,
        whole: impl FnOnce() -> Uniform<'a>,
    ) -> Result<u16> {
        let logits = [u.low, u.high].map(|u| ln(u / (1.0 - u)));
        let settled = |(log_odds, margin): (f64, f64)| {
            let (value, is_certain) = decide(log_odds, margin + 2.0 * self.errors[v] + 1e-12, logits);
            is_certain.then_some(value)
        };
        if let Some(value) = guess.and_then(settled) {
            return Ok(value);
        }
        let state = state();
        let exactly = || self.draw(v, |u| Some(state.as_ref()[u]), &whole());
        settled((self.log_odds(v, state.as_ref()), 0.0)).map_or_else(exactly, Ok)
    }

    /// The same draw in exact arithmetic, given the neighbours that are present.
    pub(super) fn draw(&self, v: usize, value: impl Fn(usize) -> Option<u16>, u: &Uniform) -> Result<u16> {
        let mut weights = conditional(&self.system, v, value);
        weights.reverse();
        u.is_below_share(&weights, 1).map(u16::from)
    }
}

/// Whether log-odds within `margin` of these give a 1 for a uniform number between two logits, and whether
/// that is certain.
#[inline(always)]
pub(super) fn decide(log_odds: f64, margin: f64, [below, above]: [f64; 2]) -> (u16, bool) {
    let (is_one, is_zero) = (log_odds - margin >= above, log_odds + margin <= below);
    (is_one.into(), is_one != is_zero)
}
