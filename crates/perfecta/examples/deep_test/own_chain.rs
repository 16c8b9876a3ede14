//! A user's chain with extreme weights.

use std::ops::Range;
use std::rc::Rc;

use perfecta::custom::{self, Chain, Mixing, Natural, Promise, Random, Rational, ratio};
use perfecta::testing::Law;
use perfecta::{Control, Result, Rows, Tally, Values};
use serde_json::json;

use crate::enumerated::Enumerated;
use crate::roll::Roll;
use crate::setup::Setup;
use crate::source::{Sink, Source};
use crate::trial::Trial;

const STATES: usize = 5;
/// A chain's rows cannot be streamed, so each seed gives this many.
const ROWS: u64 = 256;

/// Metropolis with a uniform proposal. Every state is left for the target with chance at least `1 / STATES`.
struct Metropolis {
    weights: Vec<Rational>,
    has_step: bool,
}

impl Metropolis {
    fn acceptance(&self, from: usize, to: usize) -> Rational {
        (&self.weights[to] / &self.weights[from]).min(Rational::ONE)
    }
}

impl Chain for Metropolis {
    type State = usize;
    type Error = perfecta::Error;

    fn start(&self) -> Result<usize> {
        Ok(0)
    }

    fn transitions(&self, &from: &usize) -> Result<Vec<(usize, Rational)>> {
        let moves = |to| [(to, self.acceptance(from, to)), (from, Rational::ONE - self.acceptance(from, to))];
        Ok((0..STATES).flat_map(moves).map(|(to, chance)| (to, chance * ratio(1, STATES as u64))).collect())
    }

    fn weight(&self, &state: &usize) -> Result<Rational> {
        Ok(self.weights[state].clone())
    }

    fn step(&self, state: &mut usize, random: &mut Random) -> Result<bool> {
        if self.has_step {
            let to = random.below(STATES);
            *state = if random.chance(&self.acceptance(*state, to)) { to } else { *state };
        }
        Ok(self.has_step)
    }
}

pub fn trial(roll: &mut Roll, setup: Setup, has_step: bool) -> Result<Trial> {
    // Whole numbers of up to 96 bits, which `f64` holds exactly.
    let weight = |_| (1 + roll.dice.below(1 << 16), roll.field(1.0).min(80.0) as usize);
    let (weights, rounded): (Vec<Rational>, Vec<f64>) = (0..STATES)
        .map(weight)
        .map(|(digits, shift)| {
            ((Natural::from(digits) << shift).into(), digits as f64 * (shift as f64).exp2())
        })
        .unzip();
    let law = Law::from_weights((0..).map(|state| vec![state]).zip(rounded));
    let total = weights.iter().fold(Rational::ZERO, |sum, weight| sum + weight);
    let least_probability = weights.iter().min().expect("there are states") / total;
    let promise = Promise { mixing: Mixing::Gap(0.99 / STATES as f64), least_probability };
    let about = format!("a chain with the weights {weights:?}");
    let job = Rc::new((Metropolis { weights, has_step }, promise, setup.options));
    let plan = move |_: &Control| {
        let job = job.clone();
        let draw = move |seed, range: Range<u64>, control: &Control, sink: Sink| {
            let (chain, promise, options) = &*job;
            let draws = custom::sample_with(chain, promise, range.end, seed, options, control)?;
            let states = draws.states[range.start as usize..].iter().map(|&state| state as i8);
            sink(Rows::new(1, Values::I8(states.collect()))?)?;
            Ok(Tally { corrections: draws.receipt.corrections, ..Tally::default() })
        };
        Ok(Source {
            rows: ROWS,
            block: 32,
            block_seconds: 0.0,
            parts: json!([{ "chain": "custom" }]),
            draw: Box::new(draw),
        })
    };
    Ok(Trial { plan: Box::new(plan), oracle: Box::new(Enumerated::new(&law, 1)), about })
}
