//! A user's chain as the lazy sampler's proposal.

use std::sync::{Mutex, OnceLock};

use serde_json::json;

use super::table::{Moves, StateTable};
use super::{Chain, Mixing, Promise, Random, Rational};
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::job::{PartReceipt, Receipt};
use crate::limits::check_rows;
use crate::method::lazy::{Enumerate, Laws, Lazy, Proposal};
use crate::method::{Epsilon, Method, Options, Tally};
use crate::random::Key;
use crate::real::{Bounds, Exact};

/// A chain that is promised to have at most this many states is checked before it runs, if its table fits these bytes.
const FEW_STATES: u32 = 1 << 14;
const SMALL_TABLE: u64 = 1 << 25;
/// That check follows the chain's law too, if it takes no more multiplications than this.
const QUICK_PUSH: f64 = 3e7;
/// About how many steps a thread is given at a time.
const TASK_STEPS: u64 = 1 << 16;
/// A guess at a step's nominal nanoseconds, which decides only whether threads are started.
const STEP_COST: f64 = 100.0;

/// States and the record of how they were made.
#[derive(Clone, Debug)]
pub struct Draws<S> {
    /// The independent samples.
    pub states: Vec<S>,
    /// The record.
    pub receipt: Receipt,
}

/// Draws `count` exact, independent states, on all cores.
pub fn sample<C: Chain>(
    chain: &C,
    promise: &Promise,
    count: u64,
    seed: u64,
) -> Result<Draws<C::State>, C::Error> {
    sample_with(chain, promise, count, seed, &Options::default(), &Control::default())
}

/// Like [`sample`], with a say in eps, in the memory of brute force, and in how the work is carried out.
///
/// With one thread, the chain's methods are called on the calling thread alone.
pub fn sample_with<C: Chain>(
    chain: &C,
    promise: &Promise,
    count: u64,
    seed: u64,
    options: &Options,
    control: &Control,
) -> Result<Draws<C::State>, C::Error> {
    check_rows(count)?;
    require!(
        options.chain.is_none() && options.method.is_none_or(|method| method == Method::LAZY),
        "a chain of your own runs by the lazy sampler, and takes no other method or chain"
    );
    promise.check()?;
    let epsilon = promise.epsilon(options.epsilon)?;
    let steps = promise.steps(&epsilon)?;
    let start = chain.start()?;
    let weight = chain.weight(&start)?;
    require!(weight > Rational::ZERO, "the start must have a positive weight, not {weight}");
    let failure = Mutex::new(None);
    let late = OnceLock::new();
    let memory = options.memory;
    let walk = CustomWalk { chain, promise, start, steps, memory, ready: None, late, failure: &failure };
    let draws = run(walk, epsilon, count, seed, control);
    let own = failure.into_inner().expect("no code panics under this lock");
    draws.map_err(|error| own.unwrap_or_else(|| error.into()))
}

fn run<C: Chain>(
    mut walk: CustomWalk<C>,
    epsilon: Exact,
    count: u64,
    seed: u64,
    control: &Control,
) -> Result<Draws<C::State>> {
    if epsilon.to_f64() > Epsilon::NEGLIGIBLE {
        let refusal = "an epsilon above 2^-64 needs brute force, and the chain's states do not fit in memory; \
                       leave epsilon at its default";
        walk.ready = Some(walk.explore(walk.memory, control)?.ok_or(Error::out_of_reach(refusal))?);
    } else if walk.promise.most_states() <= FEW_STATES.into() {
        walk.ready = walk.explore(walk.memory.min(SMALL_TABLE), control)?;
    }
    let (part, steps) = (walk.part_receipt(&epsilon), walk.steps);
    let is_quick = |table: &StateTable<_>| table.move_count() as f64 * steps as f64 <= QUICK_PUSH;
    let lazy = Lazy::new(walk, epsilon);
    if lazy.proposal.ready.as_ref().is_some_and(is_quick) {
        lazy.rough_thresholds(control)?;
    }
    let (mut states, mut tally) = (Vec::new(), Tally::default());
    require!(states.try_reserve_exact(count as usize).is_ok(), "{count} samples do not fit in memory");
    let size = TASK_STEPS.div_ceil(steps);
    let task = |index: u64, control: &Control| {
        let (mut states, mut tally) = (Vec::new(), Tally::default());
        for row in index * size..count.min((index + 1) * size) {
            states.extend(lazy.draw(Key::new(seed, 0).block(row), 1, &mut tally, control)?);
        }
        Ok((states, tally))
    };
    let cost = count as f64 * steps as f64 * STEP_COST;
    control.in_order(0..count.div_ceil(size), cost, usize::MAX, task, |(more, counted)| {
        states.extend(more);
        tally += counted;
        Ok::<(), Error>(())
    })?;
    Ok(Draws { states, receipt: Receipt::new(seed, count, tally, vec![part]) })
}

struct CustomWalk<'a, C: Chain> {
    chain: &'a C,
    promise: &'a Promise,
    start: C::State,
    steps: u64,
    memory: u64,
    /// The table, if it was made before the run. Steps then read it instead of asking for transitions.
    ready: Option<StateTable<C::State>>,
    /// The table, if a correction had to make it.
    late: OnceLock<Result<StateTable<C::State>>>,
    /// The chain's first error, which waits here while the sampler unwinds.
    failure: &'a Mutex<Option<C::Error>>,
}

impl<C: Chain> CustomWalk<'_, C> {
    fn ask<T>(&self, answer: Result<T, C::Error>) -> Result<T> {
        answer.map_err(|error| {
            self.failure.lock().expect("no code panics under this lock").get_or_insert(error);
            Error::Cancelled
        })
    }

    fn moves(&self, state: &C::State) -> Result<Moves<C::State>> {
        Moves::new(self.ask(self.chain.transitions(state))?)
    }

    /// The weight of a state that the chain has reached, which stationarity makes positive.
    fn weight(&self, state: &C::State) -> Result<Rational> {
        let weight = self.ask(self.chain.weight(state))?;
        require!(
            weight > Rational::ZERO,
            "the chain is not stationary for the weights: it reaches a state of weight {weight}"
        );
        Ok(weight)
    }

    fn explore(&self, memory: u64, control: &Control) -> Result<Option<StateTable<C::State>>> {
        let describe = |state: &C::State| Ok((self.weight(state)?, self.moves(state)?));
        let table = StateTable::explore(&self.start, describe, memory, control)?;
        table.map(|table| table.check(self.promise, control).map(|()| table)).transpose()
    }

    fn table(&self, control: &Control) -> Result<&StateTable<C::State>> {
        let refusal = "the lazy sampler needs its brute-force correction, which does not fit in memory";
        let make = || self.explore(self.memory, control)?.ok_or(Error::out_of_reach(refusal));
        self.ready.as_ref().map_or_else(|| self.late.get_or_init(make).as_ref().map_err(Clone::clone), Ok)
    }

    fn number(table: &StateTable<C::State>, state: &C::State) -> Result<usize> {
        let stray = || Error::Invalid("the step function reaches a state that the transitions do not".into());
        table.numbers.get(state).copied().ok_or_else(stray)
    }

    fn walk(&self, random: &mut Random, control: &Control) -> Result<C::State> {
        let mut state = self.start.clone();
        for step in 0..self.steps {
            if step % 64 == 0 {
                control.check()?;
            }
            if self.ask(self.chain.step(&mut state, random))? {
                continue;
            }
            state = match &self.ready {
                Some(table) => {
                    table.states[*table.moves[Self::number(table, &state)?].choose(random)].clone()
                }
                None => self.moves(&state)?.choose(random).clone(),
            };
        }
        match &self.ready {
            Some(table) => _ = Self::number(table, &state)?,
            None => _ = self.weight(&state)?,
        }
        Ok(state)
    }

    /// The chain's entry in a receipt.
    fn part_receipt(&self, epsilon: &Exact) -> PartReceipt {
        let bound = match self.promise.mixing {
            Mixing::Time { steps, distance } => json!({ "mixing_time": steps, "distance": distance }),
            Mixing::Gap(gap) => json!({ "spectral_gap": gap }),
        };
        let log2 = |ln: f64| (ln * std::f64::consts::LOG2_E * 1e6).round() / 1e6;
        let details = json!({
            "chain": "custom",
            "certificate": "user",
            "bound": bound,
            "log2_least_probability": log2(-self.promise.ln_rarest()),
            "steps": self.steps,
            "epsilon": epsilon.to_f64(),
            "log2_epsilon": log2(epsilon.ln()),
            "stationarity_checked": self.ready.is_some(),
            "guarantee": "exactness rests on the user's bound: the samples are exact if the chain is stationary for the \
                weights, and its bounds on mixing and on the least probability are true; about 2 epsilon of them need \
                brute force, and the run fails if that does not fit in memory",
        });
        let details = details.as_object().cloned().unwrap_or_default();
        PartReceipt { method: Method::LAZY.name().into(), variables: None, details }
    }
}

impl<C: Chain, N: Bounds> Enumerate<N> for CustomWalk<'_, C> {
    fn laws(&self, precision: usize, control: &Control) -> Result<Laws<N>> {
        self.table(control)?.laws(self.steps, precision, control)
    }
}

impl<C: Chain> Proposal for CustomWalk<'_, C> {
    type Batch = Vec<C::State>;

    fn propose(&self, key: Key, rows: usize, control: &Control) -> Result<Self::Batch> {
        (0..rows).map(|row| self.walk(&mut Random::at(key, row, control.simd), control)).collect()
    }

    fn replace(batch: &mut Self::Batch, fresh: &Self::Batch, row: usize) {
        batch[row].clone_from(&fresh[row]);
    }

    fn locate(&self, batch: &Self::Batch, row: usize) -> Result<usize> {
        Self::number(self.table(&Control::default())?, &batch[row])
    }
}
