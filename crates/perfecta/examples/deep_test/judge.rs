//! Testing a stream of rows in constant memory.
//!
//! An [`Oracle`] finds independent *draws* in each row, counts them to test their law, and turns each into a fair
//! coin. The coins test independence: at any fixed distance, whether two of them agree is again a sequence of fair
//! and independent coins, although the pairs overlap.

use std::ops::Range;

use perfecta::Rows;
use perfecta::testing::Dice;

use crate::evidence::{Binomial, Finding};

/// The greatest distance within a row that is tested.
const FARTHEST: usize = 1 << 15;

/// Knows what exact rows look like.
pub trait Oracle {
    /// About how many draws a row holds.
    fn draws_per_row(&self) -> usize;
    /// The number of ways of making coins. Each sees another kind of dependence, and they take turns.
    fn views(&self) -> usize;
    /// The length of [`Ledger::counts`].
    fn cells(&self) -> usize;
    /// Enters some rows, or says why one is impossible. Within a turn, all rows have equally many draws.
    fn read(&self, rows: &Rows, range: Range<usize>, ledger: &mut Ledger) -> Result<(), String>;
    /// Tests the law.
    fn weigh(&self, counts: &[u64]) -> Finding;
}

/// What an oracle writes to.
pub struct Ledger {
    /// Its remainder by [`Oracle::views`] is the view.
    pub turn: usize,
    pub counts: Vec<u64>,
    /// The coins of this turn.
    pub coins: Vec<bool>,
    /// Splits the one outcome that straddles a half.
    pub noise: Dice,
}

#[derive(Clone, Copy)]
enum Distance {
    /// Between draws, which are the lanes of a word where a row has many.
    Draws(usize),
    Rows(usize),
}

pub struct Judge<'a> {
    oracle: &'a dyn Oracle,
    ledger: Ledger,
    /// The rows of a whole turn, and of this one so far.
    turn_rows: usize,
    filled: usize,
    distances: Vec<Distance>,
    /// For each view: the pairs that differ at each distance, and the heads in each row of a block.
    pairs: Vec<Vec<Binomial>>,
    lanes: Vec<Vec<Binomial>>,
    /// The pairs that differ at every distance within a row, from 1 on, in the first turn.
    far: Vec<Binomial>,
    pub draws: u64,
}

impl<'a> Judge<'a> {
    /// A judge of rows that come in blocks of `block`.
    pub fn new(oracle: &'a dyn Oracle, block: usize, seed: u64) -> Self {
        let block_draws = block * oracle.draws_per_row();
        let blocks = ((1 << 19) / block_draws).clamp(8, 64).max(1024 / block_draws);
        let in_block = (1..block).filter(|&rows| rows <= 64 || rows % 64 == 0);
        let rows = in_block.chain((1..=16).map(|blocks| blocks * block)).map(Distance::Rows);
        let draws =
            (1..=64).chain([128, 256, 512]).filter(|_| oracle.draws_per_row() > 1).map(Distance::Draws);
        let distances: Vec<Distance> = rows.chain(draws).collect();
        Self {
            oracle,
            ledger: Ledger {
                turn: 0,
                counts: vec![0; oracle.cells()],
                coins: Vec::new(),
                noise: Dice::new(!seed),
            },
            turn_rows: blocks * block,
            filled: 0,
            pairs: vec![vec![Binomial::FAIR; distances.len()]; oracle.views()],
            lanes: vec![vec![Binomial::FAIR; block]; oracle.views()],
            distances,
            far: Vec::new(),
            draws: 0,
        }
    }

    /// Takes the next rows, or says why one is impossible.
    pub fn read(&mut self, rows: &Rows) -> Result<(), String> {
        let mut first = 0;
        while first < rows.len() {
            let count = (rows.len() - first).min(self.turn_rows - self.filled);
            self.oracle.read(rows, first..first + count, &mut self.ledger)?;
            (first, self.filled) = (first + count, self.filled + count);
            if self.filled == self.turn_rows {
                self.end_turn();
            }
        }
        Ok(())
    }

    fn end_turn(&mut self) {
        let (coins, view) = (&self.ledger.coins, self.ledger.turn % self.oracle.views());
        let (per_row, lanes) = (coins.len() / self.filled, &mut self.lanes[view]);
        for block in coins.chunks(per_row * lanes.len()) {
            for (lane, row) in lanes.iter_mut().zip(block.chunks(per_row)) {
                lane.add(row.iter().map(|&coin| u64::from(coin)).sum(), per_row as u64);
            }
        }
        let pack = |coins: &[bool]| coins.iter().rev().fold(0, |word, &coin| word << 1 | u64::from(coin));
        let words: Vec<u64> = coins.chunks_exact(64).map(pack).collect();
        for (pairs, distance) in self.pairs[view].iter_mut().zip(&self.distances) {
            let lag = match *distance {
                Distance::Draws(draws) => draws,
                Distance::Rows(rows) => rows * per_row,
            };
            count_differing(&words, lag, usize::MAX, pairs);
        }
        // Parts and segments of a row could share their numbers at any distance. That would show at once.
        if self.ledger.turn == 0 {
            self.far = vec![Binomial::FAIR; per_row.min(FARTHEST)];
            self.far.iter_mut().zip(1..).for_each(|(pairs, lag)| count_differing(&words, lag, 256, pairs));
        }
        self.draws += coins.len() as u64;
        self.ledger.coins.clear();
        (self.ledger.turn, self.filled) = (self.ledger.turn + 1, 0);
    }

    /// Tests all rows so far. It must be the last call.
    pub fn finish(&mut self) -> Finding {
        if self.filled > 0 {
            self.end_turn();
        }
        let mut overall = vec![Binomial::FAIR; self.distances.len()];
        for view in &self.pairs {
            overall.iter_mut().zip(view).for_each(|(sum, pairs)| sum.add(pairs.hits, pairs.trials));
        }
        let pairs =
            self.pairs.iter().chain([&overall]).flat_map(|view| self.distances.iter().zip(view.clone()));
        let lanes = self.lanes.iter().flat_map(|view| view.iter().copied().enumerate());
        Finding::worst([
            self.oracle.weigh(&self.ledger.counts),
            Finding::among(pairs, |distance| match distance {
                Distance::Draws(draws) => format!("pairs that differ, {draws} draws apart"),
                Distance::Rows(rows) => format!("pairs that differ, {rows} rows apart"),
            }),
            Finding::among((1..).zip(self.far.clone()), |lag| {
                format!("pairs that differ, {lag} draws apart")
            }),
            Finding::among(lanes, |lane| format!("heads in row {lane} of the blocks")),
        ])
    }
}

/// Adds the pairs of coins that lie `lag` apart, 64 to a word and up to `most` words.
fn count_differing(words: &[u64], lag: usize, most: usize, pairs: &mut Binomial) {
    let (later, shift) = (words.get(lag / 64..).unwrap_or_default(), lag % 64);
    let count = later.len().saturating_sub(1).min(most);
    let shifted = later.windows(2).map(|two| two[0] >> shift | two[1] << 1 << (63 - shift));
    let differing = words[..count].iter().zip(shifted).map(|(a, b)| u64::from((a ^ b).count_ones()));
    pairs.add(differing.sum(), 64 * count as u64);
}
