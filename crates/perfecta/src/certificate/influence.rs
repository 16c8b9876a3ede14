//! How much one variable can sway the heat-bath update of another.
//!
//! Every bound holds for all configurations, infeasible ones too, and whichever neighbours are absent.

use std::sync::Arc;

use crate::model::{Bond, Interned, Link, LogOdds, Site, System};
use crate::real::{exp, ln};

/// The influence on a variable `v` of one neighbour `u`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Influence {
    /// The total variation distance between `v`'s laws under two values of `u`.
    pub variation: f64,
    /// Birkhoff's contraction coefficient of the bond, or 1.
    pub birkhoff: f64,
    /// The most that `u` can change the logarithm of the sum of `v`'s weights.
    pub insertion: f64,
}

/// The influences in a system whose every variable keeps a possible value whatever its neighbours hold.
pub(crate) struct Influences {
    pub(super) system: Arc<System>,
    pub(super) table: InfluenceTable,
}

pub(super) enum InfluenceTable {
    /// The number of colours of each variable. With `k` neighbours present, each has influence `1 / (colours - k)`.
    Coloring(Interned<usize>),
    /// For each variable its links' influences, when some neighbours may be absent and when none is.
    General(Interned<Vec<[Influence; 2]>>),
}

impl Influences {
    /// The influences, or the reason that the system has none that are of use.
    pub fn new(system: &Arc<System>) -> Result<Self, &'static str> {
        const CORNERED: &str = "the neighbours of some variable can rule out all of its values";
        let bonds = system.bonds().items();
        let table = if system.is_coloring() {
            let colors = system.sites().map(Site::support_size);
            if (0..system.len()).any(|v| colors[v] <= system.graph().degree(v)) {
                return Err(CORNERED);
            }
            InfluenceTable::Coloring(colors)
        } else if let Some(views) = system.log_odds() {
            let contractions: Vec<f64> =
                views.iter().map(|view| tanh_quarter((view.given[0] - view.given[1]).abs())).collect();
            InfluenceTable::General(system.by_neighborhood(|v| binary(system, v, &views, &contractions)))
        } else if !system.factors().is_empty() {
            return Err("no certificate covers factors on more than two variables");
        } else if !bonds.iter().all(Bond::is_positive) {
            return Err(CORNERED);
        } else if bonds.iter().all(|bond| matches!(bond, Bond::Equal(_))) {
            InfluenceTable::General(system.by_neighborhood(|v| potts(system, v)))
        } else if Self::table_cost(system) > 2e9 {
            return Err("the tables are too large to bound their influences");
        } else {
            let views: Vec<Influence> =
                system.views().map(|link| positive(link, system.max_size())).collect();
            InfluenceTable::General(
                system.by_neighborhood(|v| system.links(v).map(|link| [views[link.view]; 2]).collect()),
            )
        };
        Ok(Self { system: system.clone(), table })
    }

    /// The cost of bounding the influences of general tables, which is cubic in the number of values.
    pub fn table_cost(system: &System) -> f64 {
        let shapes = system.bonds().items().iter().map(|bond| bond.table_shape().map(|size| size as f64));
        shapes.map(|[rows, columns]| 10.0 * rows * columns * (rows + columns - 4.0).max(0.0)).sum()
    }

    /// The sum over `v`'s neighbours of their influence times their entry, up to a rounding per neighbour.
    #[inline]
    pub(super) fn weighted_sum(&self, v: usize, entry: impl Fn(usize) -> f64) -> f64 {
        let entries = self.system.graph().neighbors(v).iter().map(|&u| entry(u as usize));
        match &self.table {
            InfluenceTable::Coloring(colors) => {
                entries.clone().sum::<f64>() / (colors[v] - entries.len()) as f64
            }
            InfluenceTable::General(table) => {
                entries.zip(&table[v]).map(|(entry, [_, full])| entry * full.variation).sum()
            }
        }
    }

    /// The least and the greatest total influence on one variable. The spectral radius lies between them.
    pub fn totals(&self) -> (f64, f64) {
        let totals = (0..self.system.len()).map(|v| self.weighted_sum(v, |_| 1.0));
        totals.fold((f64::INFINITY, 0.0), |(least, most), total| (total.min(least), total.max(most)))
    }
}

/// `tanh(x / 4)`, where a quotient of infinities counts as 1.
fn tanh_quarter(x: f64) -> f64 {
    if x < 100.0 { 1.0 - 2.0 / (exp(x / 2.0) + 1.0) } else { 1.0 }
}

/// `ln(e^a + e^b)`.
pub(super) fn ln_sum(a: f64, b: f64) -> f64 {
    a.max(b) + ln(1.0 + exp(-(a - b).abs()))
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + exp(-x))
}

impl Influence {
    /// Covers the rounding of logarithms whose magnitudes add up to `scale`, over `terms` terms. The three quantities
    /// have slopes of at most 2 in each logarithm.
    fn padded(self, scale: f64, terms: usize) -> Self {
        let pad = (1.0 + scale) * (terms + 1024) as f64 * 4.0 * f64::EPSILON;
        let Self { variation, birkhoff, insertion } = self;
        Self { variation: variation + pad, birkhoff: birkhoff + pad, insertion: insertion + pad }
    }
}

fn binary(system: &System, v: usize, views: &[LogOdds], contractions: &[f64]) -> Vec<[Influence; 2]> {
    // An infinite term is cut off where its chance is far below the padding, so that it can be subtracted again.
    let own = LogOdds::of_site(&system.sites()[v]);
    let terms = || system.links(v).map(|link| views[link.view]);
    let scale = own.scale + terms().map(|term| term.scale).sum::<f64>();
    let infinity = 2.0 * scale + 50.0;
    let given = |term: LogOdds| term.given.map(|log| log.clamp(-infinity, infinity));
    let range = |term: LogOdds, absent: bool| {
        let [a, b] = given(term);
        let also = if absent { 0.0 } else { given(term)[0] };
        [a.min(b).min(also), a.max(b).max(also)]
    };
    let totals = [true, false].map(|absent| {
        terms()
            .map(|term| range(term, absent))
            .fold(own.given, |sum, range| [sum[0] + range[0], sum[1] + range[1]])
    });
    let hard = terms().filter(|term| term.given.iter().any(|log| log.is_infinite())).count();
    let influence = |link: Link, full: usize| {
        let [zero, one] = given(views[link.view]);
        let [low, high] = [0, 1].map(|end| totals[full][end] - range(views[link.view], full == 0)[end]);
        let worst = (-(zero + one) / 2.0).max(low).min(high);
        // The logarithm of the sum of v's weights, when u holds `other` and the rest gives log-odds x.
        let sum = |other: u16, x: f64| ln_sum(link.ln(0, other), link.ln(1, other) + x);
        let change = |x: f64| (sum(1, x) - sum(0, x)).abs();
        let variation = (logistic(worst + zero) - logistic(worst + one)).abs();
        let insertion = change(low).max(change(high));
        let influence = Influence { variation, birkhoff: contractions[link.view], insertion };
        influence.padded(scale + hard as f64 * infinity, system.graph().degree(v))
    };
    system.links(v).map(|link| [influence(link, 0), influence(link, 1)]).collect()
}

/// A bond of weight `B` on equal values mixes `v`'s law with a point mass, whose share is bounded through the largest
/// probability `p` that any value can have without that bond.
fn potts(system: &System, v: usize) -> Vec<[Influence; 2]> {
    let site = &system.sites()[v];
    let logs: Vec<f64> = site.support().map(|value| site.ln(value)).collect();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    let others = logs.iter().map(|log| exp(log - top)).sum::<f64>() - 1.0;
    let couplings = || system.links(v).map(|link| link.ln(0, 0));
    let loss = |coupling: f64| 1.0 - exp(coupling.min(0.0));
    let (gains, losses) = couplings()
        .fold((0.0, 0.0), |(gains, losses), coupling| (gains + coupling.max(0.0), losses + loss(coupling)));
    let scale = top.abs() + others + couplings().map(|coupling| 1.0 + coupling.abs()).sum::<f64>();
    let influence = |coupling: f64| {
        let rest =
            (others - (losses - loss(coupling)) - 1e-9 * scale).max(0.0) * exp(coupling.max(0.0) - gains);
        let weight = exp(coupling.clamp(-300.0, 300.0));
        let birkhoff = tanh_quarter(2.0 * coupling.abs());
        // With p = 1 / (1 + rest), these are |B - 1| p / (1 + (B - 1) p) and |ln(1 + (B - 1) p)|.
        let variation = ((weight - 1.0).abs() / (rest + weight)).min(birkhoff);
        let insertion =
            if coupling.abs() < 300.0 { ln((rest + weight) / (rest + 1.0)).abs() } else { coupling.abs() };
        [Influence { variation, birkhoff, insertion }.padded(scale, system.graph().degree(v)); 2]
    };
    couplings().map(influence).collect()
}

/// The bounds that hold for any positive table, from its largest cross ratio.
fn positive(link: Link, most_values: usize) -> Influence {
    let mut shape = link.bond.table_shape().map(|size| if size == 0 { most_values } else { size } as u16);
    shape.rotate_left(link.view % 2);
    let mut cross = 0f64;
    let mut insertion = 0f64;
    let mut scale = 0f64;
    for (c, d) in (0..shape[1]).flat_map(|c| (0..c).map(move |d| (c, d))) {
        let mut least = f64::MAX;
        let mut most = f64::MIN;
        for [a, b] in (0..shape[0]).map(|own| [link.ln(own, c), link.ln(own, d)]) {
            least = least.min(a - b);
            most = most.max(a - b);
            scale = scale.max(a.abs() + b.abs());
        }
        cross = cross.max(most - least);
        insertion = insertion.max(most).max(-least);
    }
    Influence { variation: tanh_quarter(cross), birkhoff: tanh_quarter(cross), insertion }.padded(scale, 0)
}
