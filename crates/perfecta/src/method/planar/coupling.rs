//! Exact states from inexact chances, by a maximal coupling.
//!
//! The descent proposes a state `x` whose chance `q(x)` is known exactly, as the product of the chances that were used.
//! Accepting it with chance `min(1, p(x) / q(x))` yields `min(p, q)`. Otherwise the *correction* draws states `y` from `p`
//! itself, slowly, until one is accepted with chance `1 - min(1, q(y) / p(y))`, which yields the rest of `p`.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::inference::pfaffian::{CERTAIN, Descent, Dissection};
use crate::method::Tally;
use crate::random::Coins;
use crate::real::{Bounds, Enclosure, Exact, Interval, Weight, ln};

/// The nominal nanoseconds after which a correction gives up, and the run fails.
const LONGEST_CORRECTION: f64 = 6e11;
/// The bits to which the correction first encloses a chance, and the links of all the prefixes that it remembers.
const ROUGH_BITS: usize = 32;
const REMEMBERED_LINKS: usize = 1 << 22;
/// The relative error of a logarithm of a weight, a chance or a bound, with room to spare.
const LN_ERROR: f64 = 1024.0 * f64::EPSILON;

/// Draws the states of one network.
pub(super) struct Coupling {
    descent: Descent,
    memory: u64,
    /// For each link, the logarithms of the numerator and the denominator of its odds.
    ln_odds: Vec<[f64; 2]>,
    ln_sum: [f64; 2],
    /// The chance that the next link is on, given the first ones.
    rough_chances: Mutex<FxHashMap<Vec<bool>, Interval>>,
}

/// A state, and the chances with which the descent makes each of its choices.
pub(super) struct Path {
    pub is_on: Vec<bool>,
    chances: Vec<u128>,
}

impl Coupling {
    pub fn new(dissection: Arc<Dissection>, memory: u64, control: &Control) -> Result<Self> {
        let ln_odds = dissection.network.odds.iter().map(|odds| odds.each_ref().map(Weight::ln)).collect();
        let descent = Descent::new(dissection, memory, control)?;
        let ln_sum = descent.sum(0, control)?.each_ref().map(Exact::ln);
        Ok(Self { descent, memory, ln_odds, ln_sum, rough_chances: Mutex::default() })
    }

    /// Which links are on, in a state with exactly the network's law.
    pub fn draw(&self, coins: &mut Coins, tally: &mut Tally) -> Result<Vec<bool>> {
        if let Some(is_on) = self.accepted_proposal(coins)? {
            return Ok(is_on);
        }
        tally.corrections += 1;
        self.correct(coins)
    }

    /// A state from `min(p, q)`, or with the remaining chance none.
    pub fn accepted_proposal(&self, coins: &mut Coins) -> Result<Option<Vec<bool>>> {
        let Some(path) = self.propose(coins)? else { return Ok(None) };
        let control = coins.control();
        let [low, high] = self.ln_ratio(&path);
        let ratio = |precision| self.ratio(&path, precision, control);
        Ok(flip(coins, Interval::exp_between(low, high), ratio)?.then_some(path.is_on))
    }

    /// A state from `q`, unless the descent goes astray.
    pub fn propose(&self, coins: &mut Coins) -> Result<Option<Path>> {
        let control = coins.control();
        let mut uniform = || (u128::from(coins.bits.u64()) << 64 | u128::from(coins.bits.u64())) % CERTAIN;
        let path = self.descend(|_, chance| uniform() < chance, control)?;
        Ok(path.filter(|path| self.descent.dissection.network.allows(&path.is_on)))
    }

    fn descend(
        &self,
        mut choose: impl FnMut(usize, u128) -> bool,
        control: &Control,
    ) -> Result<Option<Path>> {
        let mut chances = Vec::with_capacity(self.ln_odds.len());
        let record = |link, chance| {
            let chance = if control.coarse { crippled(chance) } else { chance };
            let is_on = choose(link, chance);
            chances.push(if is_on { chance } else { CERTAIN - chance });
            is_on
        };
        let is_on = self.descent.walk(record, control)?;
        Ok(is_on.filter(|_| !chances.contains(&0)).map(|is_on| Path { is_on, chances }))
    }

    /// Bounds on `ln(p / q)`.
    fn ln_ratio(&self, path: &Path) -> [f64; 2] {
        let on = self.ln_odds.iter().zip(&path.is_on).filter(|(_, is_on)| **is_on);
        let weights = on.flat_map(|(&[numerator, denominator], _)| [numerator, -denominator]);
        let chances = path.chances.iter().map(|&chance| -ln(chance as f64 / CERTAIN as f64));
        let mut sum = 0.0;
        let mut slack = 0.0;
        for term in weights.chain(chances).chain([-self.ln_sum[0]]) {
            sum += term;
            slack += LN_ERROR * (1.0 + term.abs()) + f64::EPSILON * sum.abs();
        }
        slack += (self.ln_sum[1] - self.ln_sum[0]).abs() + LN_ERROR * (1.0 + self.ln_sum[1].abs());
        [sum - slack, sum + slack]
    }

    /// Encloses `p / q`.
    pub fn ratio(&self, path: &Path, precision: usize, control: &Control) -> Result<Enclosure> {
        let on = self.descent.dissection.network.odds.iter().zip(&path.is_on).filter(|(_, is_on)| **is_on);
        let [numerator, denominator] =
            [0, 1].map(|side| Enclosure::product(on.clone().map(|(odds, _)| &odds[side]), precision));
        let [low, high] = self.descent.sum(precision, control)?;
        let unit = -(CERTAIN.ilog2() as isize);
        let chances =
            path.chances.iter().map(|&chance| Enclosure::of(&Exact::dyadic(chance.into(), unit), precision));
        let divisor =
            chances.fold(Enclosure::between(&low, &high, precision), |product, chance| product.mul(&chance));
        Ok(numerator.div(&divisor.mul(&denominator)))
    }

    /// A state from what `min(p, q)` leaves of `p`.
    fn correct(&self, coins: &mut Coins) -> Result<Vec<bool>> {
        let control = coins.control();
        let dissection = &self.descent.dissection;
        let try_cost =
            2.0 * self.ln_odds.len() as f64 * dissection.pass_cost(dissection.usual_limbs(ROUGH_BITS));
        for _ in 0..(LONGEST_CORRECTION / try_cost) as u64 {
            let is_on = self.draw_slowly(coins)?;
            let Some(path) = self.descend(|link, _| is_on[link], control)? else { return Ok(is_on) };
            let [low, high] = self.ln_ratio(&path);
            let inverse =
                |precision| Ok(Enclosure::whole(1, precision).div(&self.ratio(&path, precision, control)?));
            if !flip(coins, Interval::exp_between(-high, -low), inverse)? {
                return Ok(is_on);
            }
        }
        let reason = "a row of the planar method needs the correction for rounding, which would take too long; \
                      this should all but never happen, so please report the model and the seed";
        Err(Error::OutOfReach(reason.to_string().into()))
    }

    /// A state from `p`, link by link, each by the quotient of two enclosed sums.
    fn draw_slowly(&self, coins: &mut Coins) -> Result<Vec<bool>> {
        let control = coins.control();
        let remembered = || self.rough_chances.lock().expect("no code panics under this lock");
        let mut is_on = Vec::new();
        while is_on.len() < self.ln_odds.len() {
            let known = remembered().get(&is_on).copied();
            let rough = match known {
                Some(rough) => rough,
                None => self.exact_chance(&is_on, ROUGH_BITS, control)?.interval(),
            };
            if known.is_none() && remembered().len() * self.ln_odds.len() < REMEMBERED_LINKS {
                remembered().insert(is_on.clone(), rough);
            }
            let next = flip(coins, rough, |precision| self.exact_chance(&is_on, precision, control))?;
            is_on.push(next);
        }
        Ok(is_on)
    }

    fn exact_chance(&self, given: &[bool], precision: usize, control: &Control) -> Result<Enclosure> {
        let dissection = &self.descent.dissection;
        let all = dissection.accurate_pass(precision, given, self.memory, control)?;
        let on = dissection.pass(all.limbs, &[given, &[true]].concat(), control)?;
        let [low, high] = on.map_or_else(|| [Exact::ZERO, all.sum[1].clone()], |on| on.sum);
        Ok(Enclosure::between(&low, &high, precision).div(&Enclosure::between(
            &all.sum[0],
            &all.sum[1],
            precision,
        )))
    }
}

/// A coin of chance `min(1, p)`, where refining `p` may fail.
fn flip(coins: &mut Coins, rough: Interval, refined: impl FnMut(usize) -> Result<Enclosure>) -> Result<bool> {
    let prefix = coins.prefix();
    coins.refine(prefix).is_below(rough, refined)
}

/// For tests: a chance so wrong that impossible states are proposed, and some possible ones never are.
fn crippled(chance: u128) -> u128 {
    let thirty_seconds = [1, 4, 12, 12, 16, 24, 28, 32, 32];
    CERTAIN / 32 * thirty_seconds[(chance / (CERTAIN / 8)) as usize]
}
