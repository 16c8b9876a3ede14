//! Factors `I - Q` without subtraction, for the moves `Q` of a chain that sooner or later leaves a set of states.
//!
//! States go in a minimum-degree order, in groups that share their neighbours, each group in a dense front.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use super::gth::{self, Halt};
use super::{Extended, Sparse, dot};
use crate::control::Control;

/// The most multiplications of one elimination: those of 10,000 dense states.
const MAX_WORK: f64 = 3.4e11;
/// The most entries of one triangular factor.
const MAX_FILL: f64 = 1e8;

/// The two triangular factors.
pub(crate) struct Factorization {
    /// The turn of each state. The root, if there is one, has none.
    turn: Vec<Option<u32>>,
    fronts: Vec<Front>,
}

struct Front {
    /// The turns of its states, ascending. The first `pivots` are eliminated here.
    turns: Vec<u32>,
    pivots: usize,
    /// The rows of the pivots in full, then the first `pivots` entries of the other rows.
    entries: Vec<f64>,
}

impl Front {
    /// Row `i` of the lower factor, left of the diagonal and negated.
    fn lower(&self, i: usize) -> &[f64] {
        let (pivots, width) = (self.pivots, self.turns.len() + 1);
        let start = i.min(pivots) * width + i.saturating_sub(pivots) * pivots;
        &self.entries[start..start + i.min(pivots)]
    }

    /// Pivot `i`, and the later turns with the negated chances of moving on to them.
    fn upper(&self, i: usize) -> (f64, impl Iterator<Item = (usize, f64)>) {
        let row = &self.entries[i * (self.turns.len() + 1) + i..];
        (row[0], self.turns[i + 1..].iter().map(|&turn| turn as usize).zip(row[1..].iter().copied()))
    }
}

/// The rates among the states that outlive a front, with their turns.
type RemainingChain = (Vec<u32>, Vec<f64>);

impl Factorization {
    /// Eliminates all states but the `root`, a move to which counts as leaving. `None` if that costs too much.
    pub fn new(moves: &Sparse, root: Option<usize>, control: &Control) -> Result<Option<Self>, Halt> {
        let Some(mut order) = cheap_order(moves) else { return Ok(None) };
        order.retain(|&x| Some(x) != root);
        let (count, mut turn) = (order.len(), vec![None; moves.len()]);
        order.iter().zip(0..).for_each(|(&x, own)| turn[x] = Some(own));
        let whole = moves.is_dense();
        // A move from a later state enters the front of the state that it leads to.
        let mut arrivals = vec![Vec::new(); count];
        for (own, &x) in order.iter().enumerate().filter(|_| !whole) {
            for (earlier, p) in moves.row(x).filter_map(|(y, p)| Some((turn[y]? as usize, p))) {
                arrivals[earlier].extend((earlier < own).then_some((own as u32, p)));
            }
        }
        let mut waiting: Vec<Vec<RemainingChain>> = vec![Vec::new(); count];
        let (mut fronts, mut first) = (Vec::new(), 0);
        let (mut member_of, mut slot) = (vec![usize::MAX; count], vec![0; count]);
        while first < count {
            control.check().map_err(Halt::Failed)?;
            let touched = |own: usize| {
                let onward = moves.columns(order[own]).iter().filter_map(|&y| turn[y as usize]);
                let inherited = waiting[own].iter().flat_map(|remainder| remainder.0.iter().copied());
                let all = onward.chain(arrivals[own].iter().map(|arrival| arrival.0)).chain(inherited);
                all.filter(move |&other| other as usize > own).chain([own as u32])
            };
            let mut turns: Vec<u32> =
                if whole { (0..count as u32).collect() } else { touched(first).collect() };
            turns.retain(|&own| std::mem::replace(&mut member_of[own as usize], first) != first);
            turns.sort_unstable();
            turns.iter().enumerate().for_each(|(place, &own)| slot[own as usize] = place);
            let fits = |&own: &usize| whole || touched(own).all(|other| member_of[other as usize] == first);
            let pivots = (first..count).take_while(fits).count();
            let width = turns.len() + 1;
            let mut entries = vec![0.0; turns.len() * width];
            for own in first..first + pivots {
                let row = &mut entries[slot[own] * width..][..width];
                row[width - 1] -= moves.leak[order[own]];
                for (y, p) in moves.row(order[own]) {
                    match turn[y].map(|other| other as usize) {
                        None => row[width - 1] -= p,
                        Some(other) if whole || other > own => row[slot[other]] -= p,
                        Some(_) => {}
                    }
                }
                for (later, p) in std::mem::take(&mut arrivals[own]) {
                    entries[slot[later as usize] * width + slot[own]] -= p;
                }
                for (turns, rates) in std::mem::take(&mut waiting[own]) {
                    let slots: Vec<usize> =
                        turns.iter().map(|&other| slot[other as usize]).chain([width - 1]).collect();
                    for (&i, rates) in slots.iter().zip(rates.chunks(slots.len())) {
                        slots.iter().zip(rates).for_each(|(&j, rate)| entries[i * width + j] += rate);
                    }
                }
            }
            gth::eliminate(&mut entries, width, pivots, control).map_err(|halt| match halt {
                Halt::Trapped(i) => Halt::Trapped(order[first + i]),
                failed => failed,
            })?;
            if let Some(&next) = turns.get(pivots) {
                let (rest, mut rates) = (entries.split_off(pivots * width), Vec::new());
                for row in rest.chunks(width) {
                    entries.extend_from_slice(&row[..pivots]);
                    rates.extend_from_slice(&row[pivots..]);
                }
                entries.shrink_to_fit();
                waiting[next as usize].push((turns[pivots..].to_vec(), rates));
            }
            fronts.push(Front { turns, pivots, entries });
            first += pivots;
        }
        Ok(Some(Self { turn, fronts }))
    }

    /// The same, for callers that have no better root to offer if a state traps the chain.
    pub fn attempt(moves: &Sparse, root: Option<usize>, control: &Control) -> crate::Result<Option<Self>> {
        match Self::new(moves, root, control) {
            Ok(factors) => Ok(factors),
            Err(Halt::Trapped(_)) => Ok(None),
            Err(Halt::Failed(error)) => Err(error),
        }
    }

    /// The expected sum of `reward` over the steps before the chain leaves, from each state.
    pub fn expected_total(&self, reward: &[f64]) -> Vec<f64> {
        let mut totals = self.by_turn(reward);
        for front in &self.fronts {
            let first = front.turns[0] as usize;
            for (i, own) in front.turns.iter().map(|&own| own as usize).enumerate() {
                let earlier = front.lower(i);
                totals[own] -= dot(earlier, &totals[first..first + earlier.len()]);
                if i < front.pivots {
                    totals[own] /= front.upper(i).0;
                }
            }
        }
        for front in self.fronts.iter().rev() {
            for i in (0..front.pivots).rev() {
                let onward: f64 = front.upper(i).1.map(|(later, chance)| chance * totals[later]).sum();
                totals[front.turns[i] as usize] -= onward;
            }
        }
        self.turn.iter().map(|turn| turn.map_or(0.0, |own| totals[own as usize])).collect()
    }

    /// The expected number of visits to each state before the chain leaves, from the law `start`.
    pub fn expected_visits(&self, start: &[f64]) -> Vec<Extended> {
        let mut entering = self.by_turn(start);
        for front in &self.fronts {
            for i in 0..front.pivots {
                let mass = entering[front.turns[i] as usize];
                front.upper(i).1.for_each(|(later, chance)| entering[later] -= mass * chance);
            }
        }
        let mut visits: Vec<Extended> = entering.into_iter().map(Extended::from).collect();
        for front in self.fronts.iter().rev() {
            for (i, own) in front.turns.iter().map(|&own| own as usize).enumerate().rev() {
                if i < front.pivots {
                    visits[own] = visits[own] / front.upper(i).0.into();
                }
                let source = visits[own];
                for (earlier, &rate) in visits[front.turns[0] as usize..].iter_mut().zip(front.lower(i)) {
                    *earlier = *earlier + source * (-rate).into();
                }
            }
        }
        self.turn.iter().map(|turn| turn.map_or(Extended::ZERO, |own| visits[own as usize])).collect()
    }

    fn by_turn(&self, by_state: &[f64]) -> Vec<f64> {
        let mut ordered = vec![0.0; by_state.len()];
        for (turn, &value) in self.turn.iter().zip(by_state) {
            turn.iter().for_each(|&own| ordered[own as usize] = value);
        }
        ordered
    }
}

/// An order of the states that keeps the factors within the limits, if one is found.
fn cheap_order(moves: &Sparse) -> Option<Vec<usize>> {
    let n = moves.len();
    let mut order: Vec<usize> = (0..n).collect();
    if moves.is_dense() {
        return ((n as f64).powi(3) / 3.0 <= MAX_WORK).then_some(order);
    }
    let (mut starts, mut columns) = (vec![0], Vec::with_capacity(moves.entry_count()));
    for x in 0..n {
        columns.extend(moves.columns(x).iter().map(|&y| y as usize));
        starts.push(columns.len());
    }
    let pattern = SymbolicSparseColMatRef::new_checked(n, n, &starts, None, &columns);
    let mut scratch = MemBuffer::new(amd::order_scratch::<usize>(n, columns.len()));
    let cost =
        amd::order(&mut order, &mut vec![0; n], pattern, Default::default(), MemStack::new(&mut scratch))
            .ok()?;
    (cost.n_mult_subs_lu <= MAX_WORK && cost.n_div <= MAX_FILL).then_some(order)
}
