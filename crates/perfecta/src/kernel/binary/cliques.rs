//! Heat-bath bounds on cliques of up to four binary variables, in eight rows at once.
//!
//! On a graph with many triangles the single-site bound stalls, because it lets two adjacent unknowns both block a
//! third. Here the members of a clique are drawn in turn, each given the earlier ones with the later ones summed out.
//! That chance is monotone in every member's outside odds, so the corners of their ranges bound it.

use std::sync::Arc;

use crate::chain::conditional;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::{Kernel, Lanes, Start, Sweep, lanes_of};
use crate::model::{Block, LogOdds, System};
use crate::random::{Key, Purpose, Stream};
use crate::real::{Weight, exp};
use crate::simd::*;

const LANES: usize = 8;
const MOST_MEMBERS: usize = 4;
/// The most that the log-odds at one variable may add up to, so that no product in a clique leaves the range of `f64`.
const MOST_LOG_ODDS: f64 = 150.0;

pub(crate) struct Cliques {
    system: Arc<System>,
    cliques: Vec<Clique>,
    /// The odds of a 1 from each view, when the neighbour holds 0 and when it holds 1.
    views: Vec<[f64; 2]>,
    /// A bound on the relative error of any chance.
    margin: f64,
}

struct Clique {
    members: Vec<usize>,
    /// For each member, the neighbour and the view of each link that leaves the clique.
    outside: Vec<Vec<[u32; 2]>>,
    /// The weight of the sites and the inner bonds, relative to all zeros. Member `i` is bit `i`.
    table: Vec<f64>,
}

/// Cliques that together hold every edge, and every isolated vertex.
fn cover(graph: &Graph) -> Vec<Vec<usize>> {
    let mut covered = rustc_hash::FxHashSet::default();
    let mut cliques: Vec<Vec<usize>> =
        (0..graph.vertex_count()).filter(|&v| graph.degree(v) == 0).map(|v| vec![v]).collect();
    for (u, v) in graph.edges() {
        if covered.contains(&(u, v)) {
            continue;
        }
        let mut members = vec![u, v];
        let mut candidates: Vec<usize> = graph
            .neighbors(if graph.degree(u) < graph.degree(v) { u } else { v })
            .iter()
            .map(|&w| w as usize)
            .collect();
        while members.len() < MOST_MEMBERS {
            candidates.retain(|&w| members.iter().all(|&member| graph.has_edge(member, w)));
            let used = |&&w: &&usize| {
                members.iter().filter(|&&member| covered.contains(&(member.min(w), member.max(w)))).count()
            };
            let Some(&next) = candidates.iter().min_by_key(used) else { break };
            members.push(next);
        }
        covered.extend(
            members.iter().flat_map(|&a| members.iter().filter(move |&&b| a < b).map(move |&b| (a, b))),
        );
        cliques.push(members);
    }
    cliques
}

impl Cliques {
    /// About what [`Cliques::new`] costs, unless it gives up at once.
    pub fn building_cost(system: &System) -> f64 {
        if system.is_binary_pairwise() { 800.0 * system.graph().edge_count() as f64 } else { 0.0 }
    }

    /// The kernel for [`Start::Unknown`] and [`Start::Rows`], if the system is binary and pairwise, never forbids a 0,
    /// has moderate weights, and has a triangle.
    pub fn new(system: &Arc<System>) -> Option<Self> {
        let views = system
            .log_odds()
            .filter(|views| views.iter().flat_map(|view| view.given).all(|log| log < f64::INFINITY))?;
        let terms =
            |v| system.links(v).map(|link| views[link.view]).chain([LogOdds::of_site(&system.sites()[v])]);
        let largest = |size: fn(LogOdds) -> f64| {
            (0..system.len()).map(|v| terms(v).map(size).sum()).fold(0.0, f64::max)
        };
        let sparse = system.graph().edge_count() <= 16 * system.len();
        let cliques =
            (sparse && largest(|term| term.magnitude()) <= MOST_LOG_ODDS).then(|| cover(system.graph()))?;
        cliques.iter().find(|members| members.len() > 2)?;
        // A hub's links are read once for each of its cliques.
        let reads: usize = cliques.iter().flatten().map(|&v| system.graph().degree(v)).sum();
        (reads <= 256 * (system.len() + system.graph().edge_count())).then_some(())?;
        let clique = |members: Vec<usize>| {
            let leaving = |&v: &usize| system.links(v).filter(|link| !members.contains(&link.neighbor));
            let outside = members
                .iter()
                .map(|v| leaving(v).map(|link| [link.neighbor as u32, link.view as u32]).collect())
                .collect();
            let logs: Vec<f64> = weights(system, &members, |_| None).iter().map(Weight::ln).collect();
            Clique { table: logs.iter().map(|log| exp(log - logs[0])).collect(), members, outside }
        };
        Some(Self {
            system: system.clone(),
            cliques: cliques.into_iter().map(clique).collect(),
            views: views.iter().map(|view| view.given.map(exp)).collect(),
            margin: 1e-11 * largest(|term| term.scale),
        })
    }
}

/// The weight of each assignment to the members, given the variables outside.
fn weights(system: &System, members: &[usize], outside: impl Fn(usize) -> Option<u16>) -> Vec<Weight> {
    let mut weights = vec![Weight::ONE];
    for (turn, &v) in members.iter().enumerate() {
        // A later member is absent, so each inner bond counts once.
        let value = |bits: usize, u| match members.iter().position(|&member| member == u) {
            Some(place) => (place < turn).then_some((bits >> place & 1) as u16),
            None => outside(u),
        };
        let given: Vec<_> =
            (0..weights.len()).map(|bits| conditional(system, v, |u| value(bits, u))).collect();
        weights = (0..2)
            .flat_map(|own| weights.iter().zip(&given).map(move |(before, given)| before * &given[own]))
            .collect();
    }
    weights
}

impl Kernel for Cliques {
    fn name(&self) -> &'static str {
        "cliques"
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn sweep_cost(&self) -> f64 {
        let cost = |clique: &Clique| {
            10.0 + 1.2 * clique.table.len().pow(2) as f64
                + 1.5 * clique.outside.iter().map(Vec::len).sum::<usize>() as f64
        };
        100.0 + self.cliques.iter().map(cost).sum::<f64>()
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let lanes = |v, value| {
            (0..LANES).fold(0, |mask, lane| {
                mask | u8::from(start.value(v, lane).is_none_or(|own| own == value)) << lane
            })
        };
        Box::new(Masks {
            kernel: self,
            may: (0..self.system.len()).map(|v| [lanes(v, 0), lanes(v, 1)]).collect(),
        })
    }
}

struct Masks<'a> {
    kernel: &'a Cliques,
    /// For each variable, the lanes that may hold 0 and those that may hold 1.
    may: Vec<[u8; 2]>,
}

impl Masks<'_> {
    #[inline(always)]
    fn update<S: Simd, const K: usize>(
        &mut self,
        simd: S,
        index: usize,
        stream: &mut Stream,
        sweep: &Sweep,
    ) -> Result<()> {
        let Clique { members, outside, table } = &self.kernel.cliques[index];
        let (mut odds, mut vague) = ([[f64x8::splat(simd, 1.0); 2]; K], 0);
        for (odds, links) in odds.iter_mut().zip(outside) {
            for &[u, view] in links {
                let (may, [zero, one]) = (self.may[u as usize], self.kernel.views[view as usize]);
                let (zero, one) = (f64x8::splat(simd, zero), f64x8::splat(simd, one));
                let a = mask64x8::from_bitmask(simd, may[0].into()).select(zero, one);
                let b = mask64x8::from_bitmask(simd, may[1].into()).select(one, zero);
                *odds = [odds[0] * a.min(b), odds[1] * a.max(b)];
                vague |= may[0] & may[1];
            }
        }
        let length = sweep.trusted_bits(31);
        let (mut prefixes, unit) = ([[0; LANES]; MOST_MEMBERS], 1.0 / f64::from(1u32 << length));
        for pair in prefixes[..K.next_multiple_of(2)].chunks_exact_mut(2) {
            (stream.word(simd) >> (32 - length)).store_slice(pair.as_flattened_mut());
        }
        for turn in 0..K {
            let u = f64x8::from_fn(simd, |lane| f64::from(prefixes[turn][lane] as i32));
            let (u_low, u_high) =
                (u * (unit * (1.0 - self.kernel.margin)), (u + 1.0) * (unit * (1.0 + self.kernel.margin)));
            let mut may = [0, 0];
            for earlier in 0..1 << turn {
                let possible = (0..turn)
                    .fold(u8::MAX, |lanes, place| lanes & self.may[members[place]][earlier >> place & 1]);
                if possible == 0 || table[earlier] == 0.0 {
                    continue;
                }
                for corner in 0..1 << (K - 1 - turn) {
                    let mut sums = [f64x8::splat(simd, 0.0); 1 << MOST_MEMBERS];
                    for rest in 0..1 << (K - turn) {
                        sums[rest] = f64x8::splat(simd, table[earlier | rest << turn]);
                    }
                    for later in (1..K - turn).rev() {
                        for rest in 0..1 << later {
                            sums[rest] +=
                                sums[rest | 1 << later] * odds[turn + later][corner >> (later - 1) & 1];
                        }
                    }
                    let (least, most) = (sums[1] * odds[turn][0], sums[1] * odds[turn][1]);
                    may[0] |= possible & (u_high * (sums[0] + least)).simd_gt(least).to_bitmask() as u8;
                    may[1] |= possible & (u_low * (sums[0] + most)).simd_lt(most).to_bitmask() as u8;
                }
            }
            for lane in lanes_of((may[0] & may[1] & !vague).into()) {
                may[usize::from(!self.settle(
                    index,
                    turn,
                    lane,
                    (prefixes[turn][lane], length),
                    sweep,
                )?)] &= !(1 << lane);
            }
            self.may[members[turn]] = may;
            vague |= may[0] & may[1];
        }
        Ok(())
    }

    /// Whether a member becomes 1 in a lane where all that it depends on is known.
    #[cold]
    fn settle(
        &self,
        index: usize,
        turn: usize,
        lane: usize,
        (prefix, length): (u32, u32),
        sweep: &Sweep,
    ) -> Result<bool> {
        let rest = &self.kernel.cliques[index].members[turn..];
        let all = weights(&self.kernel.system, rest, |u| Some(u16::from(self.may[u][1] >> lane & 1)));
        let ones_first: Vec<Weight> =
            all[1..].iter().step_by(2).chain(all.iter().step_by(2)).cloned().collect();
        sweep.uniform(prefix, length, [index, lane, turn]).is_below_share(&ones_first, all.len() / 2)
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, sweep: &Sweep) -> Result<u64> {
        let mut stream = Stream::new(sweep.key.address(Purpose::Update, sweep.index, 0));
        for (index, clique) in self.kernel.cliques.iter().enumerate() {
            sweep.poll(index)?;
            match clique.members.len() {
                1 => self.update::<S, 1>(simd, index, &mut stream, sweep)?,
                2 => self.update::<S, 2>(simd, index, &mut stream, sweep)?,
                3 => self.update::<S, 3>(simd, index, &mut stream, sweep)?,
                _ => self.update::<S, MOST_MEMBERS>(simd, index, &mut stream, sweep)?,
            }
        }
        Ok(self.may.iter().map(|may| u64::from((may[0] & may[1]).count_ones())).sum())
    }
}

impl Lanes for Masks<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        dispatch!(sweep.control.simd, simd => self.run(simd, &sweep))
    }

    fn rows(&self, rows: usize, _: Key, _: &Control) -> Block {
        let mut block = Block::new(self.may.len(), rows);
        for (v, may) in self.may.iter().enumerate() {
            block
                .column_mut(v)
                .iter_mut()
                .enumerate()
                .for_each(|(lane, value)| *value = (may[1] >> lane & 1).into());
        }
        block
    }
}
