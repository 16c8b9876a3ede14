//! Exactly uniform permutations by random transpositions.
//!
//! A step picks two places independently and swaps their cards. Diaconis and Shahshahani, "Generating a random
//! permutation with random transpositions", give the eigenvalues: the second is `1 - 2/n` and the last `-1 + 2/n`.

use perfecta::custom::{self, Chain, Mixing, Natural, Promise, Random, Rational};
use perfecta::{Error, Result};

const CARDS: usize = 52;

struct Transpositions;

impl Chain for Transpositions {
    type State = Vec<u8>;
    type Error = Error;

    fn start(&self) -> Result<Vec<u8>> {
        Ok((0..CARDS as u8).collect())
    }

    fn transitions(&self, deck: &Vec<u8>) -> Result<Vec<(Vec<u8>, Rational)>> {
        let swapped = |pair: usize| {
            let mut next = deck.clone();
            next.swap(pair / CARDS, pair % CARDS);
            (next, Rational::ONE)
        };
        Ok((0..CARDS * CARDS).map(swapped).collect())
    }

    fn weight(&self, _: &Vec<u8>) -> Result<Rational> {
        Ok(Rational::ONE)
    }

    fn step(&self, deck: &mut Vec<u8>, random: &mut Random) -> Result<bool> {
        deck.swap(random.below(CARDS), random.below(CARDS));
        Ok(true)
    }
}

fn main() -> Result<()> {
    let orders: Natural = (1..=CARDS).map(Natural::from).product();
    let least_probability = Rational::from_parts(1.into(), orders);
    let promise = Promise { mixing: Mixing::Gap(2.0 / CARDS as f64), least_probability };
    let draws = custom::sample(&Transpositions, &promise, 2000, 1)?;
    println!("{:?}", draws.states[0]);
    let fixed =
        draws.states.iter().flat_map(|deck| deck.iter().zip(0..).filter(|&(&card, place)| card == place));
    println!("mean number of cards in their own place: {:.2}, against 1", fixed.count() as f64 / 2000.0);
    println!("{:#}", draws.receipt.parts[0]);
    Ok(())
}
