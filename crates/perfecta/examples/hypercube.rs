//! Exact samples from a law on the hypercube in which a string with `k` ones has weight `k + 1`.
//!
//! The chain is heat-bath at a random coordinate, which has no negative eigenvalues. For uniform weights its gap is
//! `1 / n`. These weights are within a factor `n + 1` of uniform ones, so comparing variances leaves a gap of at least
//! `1 / (n (n + 1))`.

use perfecta::custom::{self, Chain, Mixing, Promise, Random, Rational, ratio};
use perfecta::{Error, Result};

const BITS: u64 = 24;

struct Hypercube;

fn weight(state: u64) -> u64 {
    u64::from(state.count_ones()) + 1
}

impl Chain for Hypercube {
    type State = u64;
    type Error = Error;

    fn start(&self) -> Result<u64> {
        Ok(0)
    }

    fn transitions(&self, &state: &u64) -> Result<Vec<(u64, Rational)>> {
        let update = |bit: u64| {
            let pair = [state, state ^ 1 << bit];
            pair.map(|next| (next, ratio(weight(next), BITS * (weight(pair[0]) + weight(pair[1])))))
        };
        Ok((0..BITS).flat_map(update).collect())
    }

    fn weight(&self, &state: &u64) -> Result<Rational> {
        Ok(weight(state).into())
    }

    fn step(&self, state: &mut u64, random: &mut Random) -> Result<bool> {
        let flipped = *state ^ 1 << random.below(BITS as usize);
        if random.below((weight(*state) + weight(flipped)) as usize) < weight(flipped) as usize {
            *state = flipped;
        }
        Ok(true)
    }
}

fn main() -> Result<()> {
    // The weights sum to 2^n (n/2 + 1), and the lightest is 1.
    let least_probability = ratio(2, (BITS + 2) << BITS);
    let promise = Promise { mixing: Mixing::Gap(1.0 / (BITS * (BITS + 1)) as f64), least_probability };
    let draws = custom::sample(&Hypercube, &promise, 2000, 1)?;
    draws.states.iter().take(5).for_each(|state| println!("{state:024b}"));
    let ones: u32 = draws.states.iter().map(|state| state.count_ones()).sum();
    let expected = (BITS * (BITS + 3)) as f64 / (2 * BITS + 4) as f64;
    println!("mean number of ones: {:.2}, against {expected:.2}", f64::from(ones) / 2000.0);
    println!("{:#}", draws.receipt.parts[0]);
    Ok(())
}
