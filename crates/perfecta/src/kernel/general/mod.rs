//! Heat-bath for any system, by an exponential race, in sixteen rows at once.
//!
//! Value `c` scores its log-weight plus `-ln(-ln U_c)`, and the best score wins. A bound keeps each value whose
//! highest possible score reaches the best of the lowest possible ones. Scores are computed in `f32` with a margin
//! that covers every rounding, and a lane whose neighbours are all known is settled exactly if the margins overlap.

mod across;
mod score;
mod stars;

use std::sync::Arc;

use score::{FORBIDDEN, Span, exact_winner, exponential, gumbel, prefix_length, rounding_margin};
pub(crate) use stars::Stars;

use super::layout::is_huge;
use super::{Kernel, Lanes, Start, Sweep, empty_bound, lanes_of};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::model::{Block, Bond, Factor, Interned, System, Table};
use crate::random::{Key, Purpose, Stream};
use crate::real::Weight;
use crate::simd::*;

const LANES: usize = 16;

pub(super) fn kernel(system: &Arc<System>, rows: u64) -> Arc<dyn Kernel> {
    let Some(across) = across::kernel(system) else { return across_rows(system) };
    if is_huge(system.graph()) || rows < LANES as u64 / 2 {
        return across;
    }
    let by_rows = across_rows(system);
    if across.cost(rows) < by_rows.cost(rows) { across } else { by_rows }
}

fn across_rows(system: &Arc<System>) -> Arc<dyn Kernel> {
    let sites = system.sites().map(|site| Logs::new((0..site.size() as u16).map(|value| site.ln(value))));
    let view = |link: crate::model::Link| match link.bond {
        Bond::Equal(weight) => Logs::new([weight.ln()].into_iter()),
        bond => {
            let [first, second] = bond.table_shape();
            let (own, other) = if link.view % 2 == 1 { (second, first) } else { (first, second) };
            Logs::new((0..own * other).map(|index| link.ln((index / other) as u16, (index % other) as u16)))
        }
    };
    let views: Vec<Logs> = system.views().map(view).collect();
    let dense = |factor: &Factor| {
        if let Table::Dense(entries) = &factor.table { &entries[..] } else { &[] }
            .iter()
            .map(Weight::ln)
            .collect::<Vec<_>>()
    };
    let factors: Vec<Logs> =
        system.factors().iter().map(|factor| Logs::new(dense(factor).into_iter())).collect();
    let (mut starts, mut margins, mut sweep_cost) = (vec![0], Vec::new(), 60.0);
    for v in 0..system.len() {
        let links = system.links(v).map(|link| &views[link.view]);
        let terms = links
            .chain(system.factors_at(v).iter().map(|&index| &factors[index as usize]))
            .chain([&sites[v]]);
        margins.push(rounding_margin(terms.clone().count(), terms.clone().map(|logs| logs.magnitude).sum()));
        starts.push(starts[v] + system.size(v));
        let scopes: usize =
            system.factors_at(v).iter().map(|&index| system.factors()[index as usize].scope.len()).sum();
        sweep_cost += 12.0 + 12.0 * system.size(v) as f64 + scopes as f64;
        sweep_cost += terms.map(|logs| 1.0 + 0.7 * logs.logs.len().max(system.size(v)) as f64).sum::<f64>();
    }
    let scan = system.graph().scan();
    Arc::new(Race { system: system.clone(), scan, sites, views, factors, starts, margins, sweep_cost })
}

/// The logarithms of a term's weights.
struct Logs {
    logs: Vec<f32>,
    /// The largest magnitude that is finite.
    magnitude: f32,
}

impl Logs {
    fn new(logs: impl Iterator<Item = f64>) -> Self {
        let logs: Vec<f32> = logs.map(|log| log as f32).collect();
        Self {
            magnitude: logs.iter().filter(|log| log.is_finite()).fold(0.0, |most, log| log.abs().max(most)),
            logs,
        }
    }
}

struct Race {
    system: Arc<System>,
    scan: Arc<Scan>,
    sites: Interned<Logs>,
    views: Vec<Logs>,
    factors: Vec<Logs>,
    /// Where each variable's values begin in [`RaceLanes::may`].
    starts: Vec<usize>,
    margins: Vec<f32>,
    sweep_cost: f64,
}

impl Kernel for Race {
    fn name(&self) -> &'static str {
        "race"
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn sweep_cost(&self) -> f64 {
        self.sweep_cost
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let variables = self.system.len();
        let mut lists = RaceLanes {
            kernel: self,
            may: vec![0; self.starts[variables]],
            vague: vec![0; variables],
            present: vec![true; variables],
        };
        for v in 0..variables {
            let may = &mut lists.may[self.starts[v]..];
            match start {
                Start::Absent => lists.present[v] = false,
                Start::Unknown => {
                    self.system.sites()[v].support().for_each(|value| may[value as usize] = u16::MAX);
                    lists.vague[v] = u16::MAX;
                }
                Start::Rows(_) => {
                    (0..LANES).for_each(|lane| may[start.value(v, lane).unwrap_or(0) as usize] |= 1 << lane)
                }
            }
        }
        Box::new(lists)
    }
}

struct RaceLanes<'a> {
    kernel: &'a Race,
    /// For each variable and value, the lanes that may hold it.
    may: Vec<u16>,
    /// For each variable, the lanes that may hold more than one value.
    vague: Vec<u16>,
    present: Vec<bool>,
}

impl RaceLanes<'_> {
    #[inline(always)]
    fn list(&self, v: usize) -> &[u16] {
        &self.may[self.kernel.starts[v]..self.kernel.starts[v + 1]]
    }

    fn value(&self, v: usize, lane: usize) -> u16 {
        self.list(v).iter().take_while(|&&lanes| lanes >> lane & 1 == 0).count() as u16
    }

    /// Adds the bonds at `v` to the spans of its values, and returns the lanes in which a neighbour is vague.
    #[inline(always)]
    fn add_bonds<S: Simd>(&self, simd: S, v: usize, spans: &mut [Span<S>]) -> u16 {
        let mut vague = 0;
        for link in self.kernel.system.links(v) {
            let (u, logs) = (link.neighbor, &self.kernel.views[link.view].logs);
            if !self.present[u] {
                continue;
            }
            vague |= self.vague[u];
            if let Bond::Equal(_) = link.bond {
                for (span, &may) in spans.iter_mut().zip(self.list(u)) {
                    span.add_where(simd, logs[0], may & !self.vague[u], may);
                }
                continue;
            }
            for (span, line) in spans.iter_mut().zip(logs.chunks_exact(self.list(u).len())) {
                let mut term = Span::empty(simd);
                for (&log, &may) in line.iter().zip(self.list(u)) {
                    term.include(simd, log, may);
                }
                span.add(term);
            }
        }
        vague
    }

    /// The same for the larger factors. `terms` and `entries` are scratch space.
    #[inline(always)]
    fn add_factors<S: Simd>(
        &self,
        simd: S,
        v: usize,
        spans: &mut [Span<S>],
        terms: &mut [Span<S>],
        entries: &mut Vec<[u16; 2]>,
    ) -> u16 {
        let mut vague = 0;
        for &index in self.kernel.system.factors_at(v) {
            let Factor { scope, table } = &self.kernel.system.factors()[index as usize];
            let others = scope.iter().map(|&u| u as usize).enumerate().filter(|&(_, u)| u != v);
            if !others.clone().all(|(_, u)| self.present[u]) {
                continue;
            }
            let open = others.clone().fold(0, |open, (_, u)| open | self.vague[u]);
            vague |= open;
            if let Table::Clause(forbidden) = table {
                let possible = others
                    .fold(u16::MAX, |lanes, (place, u)| lanes & self.list(u)[forbidden[place] as usize]);
                let own = forbidden[scope.iter().take_while(|&&u| u as usize != v).count()];
                spans[own as usize].add_where(simd, FORBIDDEN, possible & !open, possible);
                continue;
            }
            // For each entry of the table: v's value, and the lanes in which the other variables may match.
            entries.clear();
            entries.push([0, u16::MAX]);
            for u in scope.iter().rev().map(|&u| u as usize) {
                let (shorter, list) = (entries.len(), self.list(u));
                entries.resize(shorter * list.len(), [0, 0]);
                for (value, &may) in list.iter().enumerate().rev() {
                    for entry in 0..shorter {
                        let [own, lanes] = entries[entry];
                        entries[value * shorter + entry] =
                            if u == v { [value as u16, lanes] } else { [own, lanes & may] };
                    }
                }
            }
            terms[..spans.len()].fill(Span::empty(simd));
            for (&log, &[own, lanes]) in self.kernel.factors[index as usize].logs.iter().zip(entries.iter()) {
                terms[own as usize].include(simd, log, lanes);
            }
            for (span, &term) in spans.iter_mut().zip(terms.iter()) {
                span.add(term);
            }
        }
        vague
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, sweep: &Sweep) -> Result<u64> {
        let kernel = self.kernel;
        let mut stream = Stream::new(sweep.key.address(Purpose::Update, sweep.index, 0));
        let (most, length) = (kernel.system.max_size(), prefix_length(sweep));
        let (mut spans, mut entries, mut prefixes) =
            (vec![Span::empty(simd); 2 * most], Vec::new(), vec![Word::default(); most]);
        let mut times = vec![f32x16::splat(simd, 0.0); most];
        let (spans, terms) = spans.split_at_mut(most);
        let mut undecided = 0;
        for (step, v) in kernel.scan.order.iter().map(|&v| v as usize).enumerate() {
            sweep.poll(step)?;
            if !sweep.visits(v) {
                continue;
            }
            let own = &kernel.sites[v].logs;
            for (prefix, time) in prefixes[..own.len()].iter_mut().zip(&mut times) {
                let bits = stream.word(simd) >> (32 - length);
                *prefix = Word(bits.to_array());
                *time = exponential(simd, bits, length);
            }
            let spans = &mut spans[..own.len()];
            for (span, &log) in spans.iter_mut().zip(own) {
                *span = Span(f32x16::splat(simd, log), f32x16::splat(simd, log));
            }
            let vague =
                self.add_bonds(simd, v, spans) | self.add_factors(simd, v, spans, terms, &mut entries);
            let mut best = f32x16::splat(simd, f32::MIN);
            for ((span, prefix), &time) in spans.iter_mut().zip(&prefixes).zip(&times) {
                span.add(gumbel(simd, prefix.load(simd), length, time));
                best = best.max(span.0 - kernel.margins[v]);
            }
            let may = &mut self.may[kernel.starts[v]..];
            let (mut some, mut several) = (0, 0);
            for (span, may) in spans.iter().zip(may) {
                *may = span.1.simd_ge(best).to_bitmask() as u16;
                (some, several) = (some | *may, several | some & *may);
            }
            if some != u16::MAX {
                return Err(empty_bound());
            }
            if several & !vague != 0 {
                self.settle(v, several & !vague, &prefixes, sweep);
            }
            (self.vague[v], self.present[v]) = (several & vague, true);
            undecided += u64::from(self.vague[v].count_ones());
        }
        Ok(undecided)
    }

    /// Runs the exact race in lanes whose neighbours are all known.
    #[cold]
    fn settle(&mut self, v: usize, lanes: u16, prefixes: &[Word], sweep: &Sweep) {
        for lane in lanes_of(lanes.into()) {
            let listed =
                self.list(v).iter().zip(prefixes).enumerate().filter(|(_, (may, _))| *may >> lane & 1 == 1);
            let runners = listed.map(|(value, (_, prefix))| (value, prefix.0[lane])).collect();
            let winner = exact_winner(
                &self.kernel.system,
                (v, lane),
                |u| self.present[u].then(|| self.value(u, lane)),
                runners,
                sweep,
            );
            for (value, may) in
                self.may[self.kernel.starts[v]..self.kernel.starts[v + 1]].iter_mut().enumerate()
            {
                *may &= !(u16::from(value != winner) << lane);
            }
        }
    }
}

impl Lanes for RaceLanes<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        dispatch!(sweep.control.simd, simd => self.run(simd, &sweep))
    }

    fn rows(&self, rows: usize, _: Key, _: &Control) -> Block {
        let mut block = Block::new(self.present.len(), rows);
        for v in 0..self.present.len() {
            let mut values = [0; LANES];
            for (&lanes, value) in self.list(v).iter().zip(0..) {
                (0..LANES).for_each(|lane| values[lane] += (lanes >> lane & 1) * value);
            }
            block.column_mut(v).copy_from_slice(&values[..rows]);
        }
        block
    }
}
