//! The checks of the law of one row.

use super::Check;
use super::family::Family;
use super::summary::Summary;
use super::two_sample::{Event, Means};
use crate::model::Model;

/// The quantiles of the pooled sample at which the distributions of a number are compared.
const CUTS: [f64; 13] = [0.001, 0.01, 0.05, 0.15, 0.25, 0.375, 0.5, 0.625, 0.75, 0.85, 0.95, 0.99, 0.999];

/// No exact row is infeasible, so one such row is proof of a fault.
pub(super) fn feasibility(own: &Summary) -> Check {
    let infeasible = || own.energy.iter().enumerate().filter(|(_, energy)| !energy.is_finite());
    let first = infeasible().next().map(|(row, _)| row + 1);
    let finding = first.map_or_else(
        || "every row has positive weight".into(),
        |row| format!("{} of the rows have weight zero, the first being row {row}", infeasible().count()),
    );
    // A share of 2.3 / rows goes unseen one time in ten.
    let unseen = Some((std::f64::consts::LN_10 / own.rows() as f64).min(1.0));
    let (passed, unit) = (first.is_none(), "in the chance of an infeasible row");
    Check { name: "feasibility", passed, p_value: f64::from(passed), finding, unseen, unit }
}

/// Compares the mean and the distribution of a number. Also returns the means.
pub(super) fn distribution(name: &'static str, samples: [&[f64]; 2], false_alarm: f64) -> (Check, Means) {
    let (mut family, means) = (Family::new(name, false_alarm), Means::of(samples));
    let mut pool = samples.concat();
    pool.sort_unstable_by(f64::total_cmp);
    let mut cuts = CUTS.map(|share| pool[(share * pool.len() as f64) as usize]).to_vec();
    cuts.dedup();
    family.add_means(&means, || format!("the mean {name}"));
    for &cut in &cuts {
        let hits = samples.map(|sample| sample.iter().filter(|&&number| number <= cut).count() as u64);
        let event = Event { hits, trials: samples.map(|sample| sample.len() as u64) };
        family.add_event(event, || format!("the {name} is at most {}", (cut * 1e4).round() / 1e4));
    }
    let unseen = family.detectable() * means.standard_error;
    (family.finish(unseen, "in the mean"), means)
}

/// A family of tests of events, with what its power and the plot need to know of them.
struct Events {
    family: Family,
    /// The shares of each event in the audited and in the exact rows.
    shares: Vec<[f64; 2]>,
    widest: f64,
}

impl Events {
    fn new(name: &'static str, false_alarm: f64) -> Self {
        Self { family: Family::new(name, false_alarm), shares: Vec::new(), widest: 0.0 }
    }

    fn add(&mut self, event: Event, name: impl FnOnce() -> String) {
        self.family.add_event(event, name);
        self.shares.push(event.shares());
        self.widest = self.widest.max(event.standard_error());
    }

    fn finish(self) -> (Check, Vec<[f64; 2]>) {
        let unseen = (self.family.detectable() * self.widest).min(1.0);
        (self.family.finish(unseen, "in one probability"), self.shares)
    }
}

/// Compares the chance of each value of each variable.
pub(super) fn marginals(model: &Model, sides: [&Summary; 2], false_alarm: f64) -> (Check, Vec<[f64; 2]>) {
    let mut events = Events::new("marginals", false_alarm);
    let tables = sides[0].counts.tables().zip(sides[1].counts.tables());
    for (v, (own, exact)) in tables.take(model.labels().len()).enumerate() {
        // Of two values, the second tells all.
        for index in usize::from(own.len() <= 2)..own.len() {
            let event = Event { hits: [own[index], exact[index]], trials: sides.map(Summary::rows) };
            let name = || format!("variable {} is {}", model.labels().get(v), model.values(v)[index]);
            events.add(event, name);
        }
    }
    events.finish()
}

/// Compares how often the ends of the edges agree, together and one by one, and each pair of values on some.
pub(super) fn correlations(
    model: &Model,
    [edges, tabled]: [&[[usize; 2]]; 2],
    sides: [&Summary; 2],
    false_alarm: f64,
) -> (Check, Vec<[f64; 2]>) {
    let mut events = Events::new("edge correlations", false_alarm);
    let trials = sides.map(Summary::rows);
    let label = |v: usize| model.labels().get(v);
    if !edges.is_empty() {
        let means = Means::of(sides.map(|side| &side.agreement[..]));
        events.family.add_means(&means, || "the share of edges whose ends agree".into());
    }
    for (edge, &[u, v]) in edges.iter().enumerate() {
        let event = Event { hits: sides.map(|side| side.edge_hits[edge]), trials };
        events.add(event, || format!("variables {} and {} agree", label(u), label(v)));
    }
    let tables = sides[0].counts.tables().zip(sides[1].counts.tables()).skip(model.labels().len());
    for (&[u, v], (own, exact)) in tabled.iter().zip(tables) {
        let cells = model.values(u).iter().flat_map(|a| model.values(v).iter().map(move |b| (a, b)));
        for (index, (a, b)) in cells.enumerate() {
            let event = Event { hits: [own[index], exact[index]], trials };
            events.add(event, || format!("variables {} and {} are {a} and {b}", label(u), label(v)));
        }
    }
    events.finish()
}
