//! An estimate of the total variation distance that a run of a given length leaves.
//!
//! It is the larger of two estimates of upper bounds. One is that of Biswas, Jacob and Vanetti ("Estimating
//! convergence of Markov chains with L-lag couplings"), whose two chains begin at the run's start. A few such pairs
//! seldom see a mode that the start hides, so the other is the share of chains from a distant start that have not met
//! the run's. Both use a fixed key, so they belong to the plan and touch no row.

use std::sync::Arc;

use super::coupled::Coupling;
use super::starts;
use super::walk::Walker;
use crate::control::Control;
use crate::error::Result;
use crate::kernel;
use crate::model::{Block, System};

/// The share of the run's cost that is spent, and the cost that may be spent on any run.
const SHARE: f64 = 0.1;
const LEAST_BUDGET: f64 = 6e7;
/// The cost of the starts and the tables, for each variable and edge.
const SETUP_COST: f64 = 200.0;
/// The numbers of pairs that are tried, and the sweeps that each should be able to run if the run is longer.
const PAIRS: [usize; 4] = [64, 16, 4, 1];
const WANTED_SWEEPS: u64 = 1024;
/// The streams of the distant starts, of the lag, and of the lagged pairs.
const STREAMS: [u32; 3] = [0, 1, 2];
/// The lags that the lagged pairs are followed for. Those still apart then count as meeting in the next.
const LAGS_FOLLOWED: u64 = 3;
/// From this estimate on, the user is warned.
const ALARMING: f64 = 0.1;

/// What coupled chains showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Distance {
    pub estimate: f64,
    pub pairs: usize,
    /// The moves that the estimate is for. It holds for any longer run too.
    pub moves: u64,
}

/// A run to be judged.
pub(super) struct Subject<'a> {
    pub system: &'a Arc<System>,
    pub chain: &'a str,
    pub walker: &'a Walker,
    pub start: &'a [u16],
    pub moves: u64,
    pub moves_per_sweep: u64,
    /// What a move is called.
    pub unit: &'a str,
    pub cost: f64,
}

impl Subject<'_> {
    /// The estimate, or why there is none.
    pub fn distance(&self, control: &Control) -> Result<Result<Distance, String>> {
        let system = self.system;
        let terms = system.len() + system.graph().edge_count() + system.factors().len();
        let budget = (SHARE * self.cost).max(LEAST_BUDGET) - SETUP_COST * terms as f64;
        if budget <= 0.0 {
            return Ok(Err("it would take more than a small share of this run".into()));
        }
        let others = starts::distant(system, self.start, control)?;
        if others.is_empty() {
            return Ok(Err("no distant start was found".into()));
        }
        let (coupling, pairs) = self.coupling(budget);
        let affordable = (budget / (2.0 * coupling.cost(pairs))) as u64;
        let reach = self.moves.min(affordable);
        let mut own = repeated(&[self.start], pairs);
        let mut distant = repeated(&others, pairs);

        // Doubling the time finds early meetings at little cost.
        let mut time = 0;
        while time < reach && own != distant {
            let next = (2 * time).max(self.moves_per_sweep).min(reach);
            coupling.advance(&mut own, STREAMS[0], time..next, control)?;
            coupling.advance(&mut distant, STREAMS[0], time..next, control)?;
            time = next;
        }
        let is_apart = apart(&own, &distant);
        let share_of = |start: usize| {
            let group = is_apart.iter().skip(start).step_by(others.len());
            group.clone().filter(|&&is_apart| is_apart).count() as f64 / group.count().max(1) as f64
        };
        let mut estimate = (0..others.len()).map(share_of).fold(0.0, f64::max);
        if time < self.moves && estimate >= ALARMING {
            let unit = self.unit;
            return Ok(Err(format!(
                "coupled chains were still apart at {unit} {time}, where their share of the run ended"
            )));
        }

        // The time that those took is the lag. Lagged pairs meet about as fast, and if they have met by some time,
        // following them to the end of the run would change nothing.
        let lag = time;
        let spare = affordable.saturating_sub(time + lag.div_ceil(2));
        if estimate < 1.0 && lag > 0 && spare >= 2 * lag {
            time = self.moves.min(spare / 2).min(2 * lag);
            let mut lagged = self.lagged(&coupling, pairs, lag, time, spare, control)?;
            let later = self.moves.min(spare / 2);
            if lagged > 0.0 && later > time {
                time = later;
                lagged = self.lagged(&coupling, pairs, lag, time, spare, control)?;
            }
            estimate = estimate.max(lagged);
        }
        Ok(Ok(Distance { estimate: estimate.min(1.0), pairs, moves: time }))
    }

    /// The coupling with the most pairs that the budget can take far enough.
    fn coupling(&self, budget: f64) -> (Coupling<'_>, usize) {
        let wanted = self.moves.min(WANTED_SWEEPS * self.moves_per_sweep) as f64;
        let with = |pairs: usize| {
            let coupling = match self.walker {
                Walker::Sweeps(_) => Coupling::Sweeps(kernel::bounding(self.system, pairs as u64)),
                Walker::Steps(chain) => Coupling::of_steps(self.system, self.chain, &**chain),
            };
            let pairs = pairs.min(coupling.lanes());
            (coupling, pairs)
        };
        let [more @ .., fewest] = PAIRS;
        let fits = |(coupling, pairs): &(Coupling, usize)| 2.0 * coupling.cost(*pairs) * wanted <= budget;
        more.into_iter().map(with).find(fits).unwrap_or_else(|| with(fewest))
    }

    /// The mean of max(0, ceil((meeting - lag - time) / lag)), which counts the times `time`, `time + lag` and so on
    /// at which the later chain has not met the earlier. The pairs take no more than `most` moves.
    fn lagged(
        &self,
        coupling: &Coupling,
        pairs: usize,
        lag: u64,
        time: u64,
        most: u64,
        control: &Control,
    ) -> Result<f64> {
        let mut behind = repeated(&[self.start], pairs);
        let mut ahead = behind.clone();
        coupling.advance(&mut ahead, STREAMS[1], 0..lag, control)?;
        let mut total = 0;
        let mut now = 0;
        for next in (0..LAGS_FOLLOWED).map(|lags| time + lags * lag).take_while(|&next| next <= most) {
            coupling.advance(&mut ahead, STREAMS[2], now..next, control)?;
            coupling.advance(&mut behind, STREAMS[2], now..next, control)?;
            now = next;
            total += apart(&ahead, &behind).into_iter().filter(|&is_apart| is_apart).count();
            if ahead == behind {
                break;
            }
        }
        Ok(total as f64 / pairs as f64)
    }
}

/// A block whose rows go through the states again and again.
fn repeated(states: &[impl AsRef<[u16]>], rows: usize) -> Block {
    let mut block = Block::new(states[0].as_ref().len(), rows);
    for (row, state) in (0..rows).zip(states.iter().cycle()) {
        block.set_row(row, state.as_ref().iter().copied());
    }
    block
}

fn apart(first: &Block, second: &Block) -> Vec<bool> {
    (0..first.rows()).map(|row| first.row(row).ne(second.row(row))).collect()
}

impl Distance {
    /// The words of the closing line.
    pub fn describe(&self, unit: &str) -> String {
        let Self { estimate, pairs, moves } = *self;
        let pairs = if pairs == 1 { "1 coupled pair".into() } else { format!("{pairs} coupled pairs") };
        if estimate == 0.0 {
            return format!("estimated distance 0: {pairs} met by {unit} {moves}");
        }
        format!("estimated distance up to {estimate:.2}, from {pairs}")
    }

    /// The warning, if one is due.
    pub fn note(&self, unit: &str) -> Option<String> {
        (self.estimate >= ALARMING).then(|| {
            format!(
                "the chain may not have mixed: by an estimate from coupled chains, its rows are up to {:.2} from \
                 the model in total variation; run more {unit}s, or draw exact samples",
                self.estimate
            )
        })
    }
}
